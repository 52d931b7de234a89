id: order-dependent
severity: warning
outcome: pending
summary: All the pods fit only if the scheduler takes them in a lucky order
why: >-
  The scheduler places one pod at a time and never moves it. Small pods that come first can leave no node with room
  for a large one, and the order of the files does not fix the order of scheduling.
fix: >-
  Add room, or give the pods that are hardest to place a higher priority.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: db}
    spec:
      replicas: 1
      strategy: {type: Recreate}
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec:
          containers:
            - name: db
              image: example.com/db:1.0
              resources: {requests: {cpu: 3, memory: 128Mi}}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      strategy: {type: Recreate}
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 2, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: db}
    spec:
      replicas: 1
      strategy: {type: Recreate}
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec:
          containers:
            - name: db
              image: example.com/db:1.0
              resources: {requests: {cpu: 2, memory: 128Mi}}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      strategy: {type: Recreate}
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 1, memory: 128Mi}}
