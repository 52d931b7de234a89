id: node-name-bypass
severity: warning
outcome: risky
summary: A pod sets nodeName, and so skips the scheduler
why: >-
  NoSchedule taints, cordons, pod affinity and spread are not consulted. If the node is full the pod fails instead
  of waiting, and if the node is replaced the pod never runs again.
fix: >-
  Select the node with `nodeSelector`, by `kubernetes.io/hostname` or, better, by a label of its pool.
examples:
  failing: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      nodeName: workers-1
      containers:
        - name: web
          image: example.com/web:1.0
          resources: {requests: {cpu: 100m, memory: 128Mi}}
  passing: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      nodeSelector: {kubernetes.io/hostname: workers-1}
      containers:
        - name: web
          image: example.com/web:1.0
          resources: {requests: {cpu: 100m, memory: 128Mi}}
