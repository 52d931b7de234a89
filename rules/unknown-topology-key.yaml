id: unknown-topology-key
severity: warning
outcome: ineffective
summary: No node has the label that topologyKey names
why: >-
  Anti-affinity ignores nodes that lack the key, so even a required term keeps nothing apart. This is a warning for
  a required term or a near miss, and a note for a preferred one.
fix: >-
  Use a key that the nodes carry, such as `kubernetes.io/hostname` or `topology.kubernetes.io/zone`.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
        zones: [eu-1a, eu-1b, eu-1c]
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
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/zone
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
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: topology.kubernetes.io/zone
                  labelSelector: {matchLabels: {app: web}}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
