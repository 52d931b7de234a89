# Mistake: an unquoted true is a boolean, and labels are strings.
apiVersion: apps/v1
kind: Deployment
metadata: {name: search, namespace: shop}
spec:
  replicas: 2
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      nodeSelector:
        ssd: true
      tolerations:
        - {key: dedicated, value: data, effect: NoSchedule}
      containers:
        - name: search
          image: example.com/shop/search:8.1
          resources:
            requests: {cpu: 500m, memory: 4Gi}
