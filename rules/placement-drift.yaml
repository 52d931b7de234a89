id: placement-drift
severity: note
outcome: risky
summary: A running pod is on a node that its constraints now rule out
why: >-
  Constraints are checked only when a pod is scheduled. After labels, taints or neighbours change, the scheduler
  never moves it, though a descheduler would evict it.
fix: >-
  Restart the workload so that its pods are placed afresh, or restore the node's labels and taints.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: web
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {pool: web}
      - name: batch
        count: 2
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {pool: batch}
    ---
    apiVersion: v1
    kind: Pod
    metadata:
      name: web-0
      labels: {app: web}
      ownerReferences:
        - {apiVersion: apps/v1, kind: StatefulSet, name: web, uid: web, controller: true}
    spec:
      nodeName: batch-1
      nodeSelector: {pool: web}
      tolerations:
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
      containers:
        - name: web
          image: example.com/web:1.0
          resources: {requests: {cpu: 100m, memory: 128Mi}}
    status: {phase: Running}
  failing: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: web}
    spec:
      replicas: 1
      serviceName: web
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          nodeSelector: {pool: web}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: web}
    spec:
      replicas: 1
      serviceName: web
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          nodeSelector: {pool: batch}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
