# Mistake: it runs, but its next update needs a fourth zone. And its budget allows no eviction.
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: shop}
spec:
  replicas: 3
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: checkout}
              topologyKey: topology.kubernetes.io/zone
      containers:
        - name: checkout
          image: example.com/shop/checkout:1.9
          resources:
            requests: {cpu: 600m, memory: 2Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: checkout, namespace: shop}
spec:
  minAvailable: 80%
  selector:
    matchLabels: {app: checkout}
