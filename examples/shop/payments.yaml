# Mistake: the nodes say "spot", so this NotIn excludes nothing.
apiVersion: apps/v1
kind: Deployment
metadata: {name: payments, namespace: shop}
spec:
  replicas: 4
  selector:
    matchLabels: {app: payments}
  template:
    metadata:
      labels: {app: payments}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: lifecycle, operator: NotIn, values: [Spot]}
      tolerations:
        - {key: lifecycle, operator: Exists}
      containers:
        - name: payments
          image: example.com/shop/payments:2.0
          resources:
            requests: {cpu: 400m, memory: 1Gi}
