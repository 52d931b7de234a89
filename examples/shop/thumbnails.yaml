apiVersion: apps/v1
kind: Deployment
metadata: {name: thumbnails, namespace: shop}
spec:
  replicas: 8
  selector:
    matchLabels: {app: thumbnails}
  template:
    metadata:
      labels: {app: thumbnails}
    spec:
      nodeSelector:
        lifecycle: spot
      tolerations:
        - {key: lifecycle, value: spot, effect: NoSchedule}
      containers:
        - name: thumbnails
          image: example.com/shop/thumbnails:1.1
          resources:
            requests: {cpu: "1", memory: 3Gi}
