id: notin-matches-unlabeled
severity: warning
outcome: ineffective
summary: NotIn also admits nodes that lack the label
why: >-
  `pool NotIn [batch]` reads as "the other pools", but it also matches every node with no `pool` label. This is a
  warning where the pod can reach both such nodes and nodes with an admitted value. Otherwise it is a note, since
  `compute-type NotIn [fargate]` relies on it.
fix: >-
  Add an `Exists` expression for the key to the same term, or list the wanted values with `In`.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: web
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {pool: web}
      - name: batch
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {pool: batch}
      - name: infra
        count: 1
        allocatable: {cpu: 4, memory: 8Gi}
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
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: pool, operator: NotIn, values: [batch]}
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
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: pool, operator: NotIn, values: [batch]}
                      - {key: pool, operator: Exists}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
