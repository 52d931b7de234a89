id: no-matching-node
severity: error
outcome: pending
summary: No node has the labels that a pod requires
why: >-
  The scheduler considers only nodes that pass `nodeSelector` and required node affinity. With none, the pods stay
  Pending.
fix: >-
  Use a label that the nodes carry, or label the nodes.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {disktype: ssd}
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
          nodeSelector: {disktype: nvme}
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
          nodeSelector: {disktype: ssd}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
