id: spread-unsatisfiable
severity: error
outcome: pending
summary: A hard topology spread cannot be kept
why: >-
  A domain counts even when it is tainted, cordoned or full. While one stays empty, each of the others holds at most
  `maxSkew` pods. Nodes without the key take none.
fix: >-
  Set `nodeTaintsPolicy: Honor`, raise `maxSkew`, lower `minDomains`, or use `ScheduleAnyway`.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
      - name: control
        count: 1
        allocatable: {cpu: 4, memory: 8Gi}
        taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 4
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: web}}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 4
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: web}}
              nodeTaintsPolicy: Honor
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
