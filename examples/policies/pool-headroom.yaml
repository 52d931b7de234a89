id: pool-headroom
summary: Every pool keeps 20% of its CPU free
fix: Add nodes to the pool, or lower the requests of its pods.
of: pool
validations:
  - expression: pool.percentFree.cpu >= 20
    messageExpression: "'only %.1f%% of its CPU is free'.format([pool.percentFree.cpu])"

examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - {name: workers, count: 2, allocatable: {cpu: 5, memory: 8Gi}}
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 9
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 1, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 8
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 1, memory: 128Mi}}
