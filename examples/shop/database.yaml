apiVersion: apps/v1
kind: StatefulSet
metadata: {name: database, namespace: shop}
spec:
  serviceName: database
  replicas: 3
  selector:
    matchLabels: {app: database}
  template:
    metadata:
      labels: {app: database}
    spec:
      nodeSelector:
        ssd: "true"
      tolerations:
        - {key: dedicated, value: data, effect: NoSchedule}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: database}
      containers:
        - name: database
          image: example.com/shop/database:17
          resources:
            limits: {cpu: "2", memory: 16Gi}
