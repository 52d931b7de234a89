id: toleration-mismatch
severity: warning
outcome: ineffective
summary: A toleration nearly matches a taint, and the pod is kept off those nodes
why: >-
  Key, value and effect must all match. The pods still run elsewhere, so nothing fails: a DaemonSet just skips the
  nodes.
fix: >-
  Copy the taint's key, value and effect. `operator: Exists` matches any value.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
      - name: db
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {pool: db}
        taints: ["dedicated=db:NoSchedule"]
  failing: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec:
          tolerations:
            - {key: dedicated, value: DB, effect: NoSchedule}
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
          tolerations:
            - {key: dedicated, value: db, effect: NoSchedule}
          containers:
            - name: agent
              image: example.com/agent:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
