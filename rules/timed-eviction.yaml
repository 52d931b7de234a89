id: timed-eviction
severity: warning
outcome: risky
summary: A pod tolerates a standing NoExecute taint only for a time
why: >-
  The scheduler ignores `tolerationSeconds`, so it places the pod on the tainted node. When the time is up the pod
  is evicted, and its replacement may land there again.
fix: >-
  Remove `tolerationSeconds` to stay on those nodes, or the toleration to stay off them.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: db
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
        taints: ["dedicated=db:NoExecute"]
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          tolerations:
            - {key: dedicated, value: db, effect: NoExecute, tolerationSeconds: 600}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          tolerations:
            - {key: dedicated, value: db, effect: NoExecute}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
