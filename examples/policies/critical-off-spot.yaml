id: critical-off-spot
severity: error
summary: Critical pods stay off spot nodes
fix: Select on-demand nodes, or taint the spot nodes.
match: {labels: {tier: critical}}
placement:
  neverOn:  # any one of these marks a spot node
    karpenter.sh/capacity-type: spot
    eks.amazonaws.com/capacityType: SPOT
    cloud.google.com/gke-spot: "true"
    kubernetes.azure.com/scalesetpriority: spot

examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - {name: firm, count: 2, allocatable: {cpu: 4, memory: 8Gi}, labels: {karpenter.sh/capacity-type: on-demand}}
      - {name: spot, count: 2, allocatable: {cpu: 4, memory: 8Gi}, labels: {karpenter.sh/capacity-type: spot}}
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web, tier: critical}}
        spec:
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
        metadata: {labels: {app: web, tier: critical}}
        spec:
          nodeSelector: {karpenter.sh/capacity-type: on-demand}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
