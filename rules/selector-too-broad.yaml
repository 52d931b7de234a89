id: selector-too-broad
severity: warning
outcome: ineffective
summary: A selector meant for a workload's own pods takes in others too
why: >-
  Anti-affinity then keeps other workloads off each node that holds a replica, and a spread counts their pods as its
  own. A selector of only `NotIn` or `DoesNotExist` matches almost every pod. This is a warning where it changes an
  outcome, and else a note.
fix: >-
  Add the label that tells the workloads apart. Beside `NotIn`, add `Exists` for the same key.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 3
      strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
      selector: {matchLabels: {app: shop, role: web}}
      template:
        metadata: {labels: {app: shop, role: web}}
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {matchLabels: {app: shop}}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api}
    spec:
      replicas: 2
      selector: {matchLabels: {app: shop, role: api}}
      template:
        metadata: {labels: {app: shop, role: api}}
        spec:
          containers:
            - name: api
              image: example.com/api:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 3
      strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
      selector: {matchLabels: {app: shop, role: web}}
      template:
        metadata: {labels: {app: shop, role: web}}
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {matchLabels: {app: shop, role: web}}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api}
    spec:
      replicas: 2
      selector: {matchLabels: {app: shop, role: api}}
      template:
        metadata: {labels: {app: shop, role: api}}
        spec:
          containers:
            - name: api
              image: example.com/api:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
