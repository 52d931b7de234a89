id: node-name-unusable
severity: error
outcome: pending
summary: The node in nodeName does not exist, or would refuse the pod
why: >-
  The scheduler never sees a pod with `nodeName`. If the node is missing the pod never starts; if the pod does not
  fit, the kubelet fails it.
fix: >-
  Remove `nodeName`, and select nodes by label.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
  failing: |
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      nodeName: workers-9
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
