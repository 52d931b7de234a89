id: reserve-gpu-nodes
severity: warning
summary: Only pods that request a GPU can reach GPU nodes
why: >-
  Other pods take the cpu and memory that GPU pods need, and keep costly nodes from being scaled down. DaemonSets
  are exempt.
fix: >-
  Taint the GPU nodes, and let only GPU pods tolerate the taint.
match:
  kinds: [Pod, Deployment, StatefulSet, ReplicaSet, ReplicationController, Job, CronJob, Rollout, DeploymentConfig]
placement:
  reserve: ["*/gpu", "nvidia.com/mig-*", "gpu.intel.com/*"]
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
      - name: gpu
        count: 1
        allocatable: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}
        taints: ["nvidia.com/gpu:NoSchedule"]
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
          tolerations:
            - {key: nvidia.com/gpu, operator: Exists}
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
