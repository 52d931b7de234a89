id: spread-selector-mismatch
severity: warning
outcome: ineffective
summary: A spread constraint does not count the workload's own pods
why: >-
  The scheduler evens out the pods that `labelSelector` matches. If it misses the workload's pods, or is absent or
  empty, placing a replica changes no count and all of them may land in one zone, or on one node.
fix: >-
  Make `labelSelector` match the labels of the pod template.
examples:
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
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: website}}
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
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: web}}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
