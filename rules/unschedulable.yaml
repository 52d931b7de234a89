id: unschedulable
severity: error
outcome: pending
summary: Pods stay Pending for another cause, or a mix of causes
why: >-
  No one constraint rules out every node, but together they do. The finding says what stops the pod on each group of
  nodes.
fix: >-
  Lift one of the constraints for one group of nodes. `schedlint explain KIND/NAME` shows each node against each
  filter.
examples:
  inventory: |
    apiVersion: v1
    kind: Node
    metadata: {name: worker-1}
    spec: {unschedulable: true}
    status:
      allocatable: {cpu: 4, memory: 8Gi, pods: 110}
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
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
      replicas: 1
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          tolerations:
            - {key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
