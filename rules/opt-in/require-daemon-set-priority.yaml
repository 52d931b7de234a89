id: require-daemon-set-priority
severity: warning
summary: DaemonSets have a priority class
why: >-
  A DaemonSet's pod can run on one node only. If that node is full, the pod stays Pending unless it may preempt
  others.
fix: >-
  Set `priorityClassName`, to `system-node-critical` or a class of your own.
match:
  kinds: [DaemonSet]
schema:
  of: pod
  required: [priorityClassName]
  properties:
    priorityClassName: {minLength: 1}
examples:
  failing: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec:
          containers:
            - name: agent
              image: example.com/agent:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec:
          priorityClassName: system-node-critical
          containers:
            - name: agent
              image: example.com/agent:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
