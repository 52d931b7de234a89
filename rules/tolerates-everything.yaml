id: tolerates-everything
severity: warning
outcome: risky
summary: A workload that is no DaemonSet tolerates every taint
why: >-
  `operator: Exists` without a key also tolerates cordoned and unreachable nodes. The pods can return to a node that
  is being drained, and are never moved off one that has died. This is a note for a pod with `hostNetwork`,
  `nodeName` or a `system-` priority class, since a network operator has to start on nodes that are not ready.
fix: >-
  Name the keys of the taints that the pods need to tolerate.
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
          tolerations:
            - {operator: Exists}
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
          tolerations:
            - {key: dedicated, operator: Exists}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
