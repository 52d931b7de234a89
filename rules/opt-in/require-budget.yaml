id: require-budget
severity: warning
summary: Every replicated workload has a PodDisruptionBudget
why: >-
  Without a budget, a drain may evict all the replicas at once.
fix: >-
  Add a PodDisruptionBudget with the workload's selector and `maxUnavailable: 1`.
match:
  kinds: [Deployment, StatefulSet, ReplicaSet, ReplicationController, Rollout, DeploymentConfig]
  minReplicas: 2
require:
  budget: true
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
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
    ---
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web}
    spec:
      maxUnavailable: 1
      selector: {matchLabels: {app: web}}
