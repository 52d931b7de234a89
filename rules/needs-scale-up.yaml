id: needs-scale-up
severity: note
outcome: risky
summary: The pods fit only after the cluster grows
why: >-
  They stay Pending until the autoscaler has added nodes, which takes minutes and can fail on a cloud quota.
fix: >-
  Nothing, if the wait is acceptable. Otherwise raise the pool's minimum.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: {min: 1, max: 6}
        allocatable: {cpu: 4, memory: 8Gi}
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 3
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 3, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 3
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 500m, memory: 128Mi}}
