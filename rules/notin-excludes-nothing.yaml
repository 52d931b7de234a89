id: notin-excludes-nothing
severity: warning
outcome: ineffective
summary: NotIn names a label or value that no node has
why: >-
  A misspelt `In` leaves pods Pending, but a misspelt `NotIn` fails silently: the pods run on the nodes they were
  meant to avoid. This is a warning for a near miss, such as `Spot` for `spot`, and else a note. The values of the
  os, arch and spot labels are known without an inventory.
fix: >-
  Spell the key and the value as the nodes do. Both are case-sensitive.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: steady
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {lifecycle: on-demand}
      - name: cheap
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {lifecycle: spot}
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
                      - {key: lifecycle, operator: NotIn, values: [Spot]}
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
                      - {key: lifecycle, operator: NotIn, values: [spot]}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
