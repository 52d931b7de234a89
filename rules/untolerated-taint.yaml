id: untolerated-taint
severity: error
outcome: pending
summary: Every node that a pod selects has a taint that it does not tolerate
why: >-
  Selecting a node does not get a pod past its taints. A dedicated pool needs both the selector and the toleration.
fix: >-
  Add a toleration with the taint's key, value and effect.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: db
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {pool: db}
        taints: ["dedicated=db:NoSchedule"]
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
          nodeSelector: {pool: db}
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
          nodeSelector: {pool: db}
          tolerations:
            - {key: dedicated, value: db, effect: NoSchedule}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
