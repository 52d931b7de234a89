id: terms-are-alternatives
severity: warning
outcome: ineffective
summary: One node selector term admits every node, so the others do nothing
why: >-
  `nodeSelectorTerms` are joined by OR, and the expressions within a term by AND. One dash too many turns "Linux and
  SSD" into "Linux or SSD".
fix: >-
  Move the expressions into one term.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: fast
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {disktype: ssd}
      - name: slow
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {disktype: hdd}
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
                      - {key: kubernetes.io/os, operator: In, values: [linux]}
                  - matchExpressions:
                      - {key: disktype, operator: In, values: [ssd]}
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
                      - {key: kubernetes.io/os, operator: In, values: [linux]}
                      - {key: disktype, operator: In, values: [ssd]}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
