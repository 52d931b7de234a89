id: require-two-zones
severity: warning
summary: Replicated workloads are spread over at least two zones
why: >-
  Replicas that share a zone fail together. The pods must be able to reach two zones, and must ask to be spread over
  them.
fix: >-
  Add a topology spread constraint on `topology.kubernetes.io/zone`, and let the pods reach nodes in a second zone.
match:
  kinds: [Deployment, StatefulSet, ReplicaSet, ReplicationController, Rollout, DeploymentConfig]
  minReplicas: 2
placement:
  minDomains: {topology.kubernetes.io/zone: 2}
schema:
  of: pod
  description: no spread constraint or anti-affinity keeps the replicas in different zones
  anyOf:
    - required: [topologySpreadConstraints]
      properties:
        topologySpreadConstraints: {contains: {$ref: "#/$defs/byZone"}}
    - required: [affinity]
      properties:
        affinity:
          required: [podAntiAffinity]
          properties:
            podAntiAffinity: {$ref: "#/$defs/anyTermByZone"}
  $defs:
    byZone:
      required: [topologyKey]
      properties:
        topologyKey: {const: topology.kubernetes.io/zone}
    anyTermByZone:
      anyOf:
        - required: [requiredDuringSchedulingIgnoredDuringExecution]
          properties:
            requiredDuringSchedulingIgnoredDuringExecution: {contains: {$ref: "#/$defs/byZone"}}
        - required: [preferredDuringSchedulingIgnoredDuringExecution]
          properties:
            preferredDuringSchedulingIgnoredDuringExecution:
              contains: {properties: {podAffinityTerm: {$ref: "#/$defs/byZone"}}}
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 4
        allocatable: {cpu: 4, memory: 8Gi}
        zones: [eu-1a, eu-1b]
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
          nodeSelector: {topology.kubernetes.io/zone: eu-1a}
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
