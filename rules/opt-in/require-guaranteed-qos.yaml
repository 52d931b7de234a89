id: require-guaranteed-qos
severity: warning
summary: Pods have the Guaranteed QoS class
why: >-
  Guaranteed pods never use more than they request, so they are the last to be evicted when a node runs short.
fix: >-
  Give every container cpu and memory limits, and requests that equal them or are left out.
require:
  qosClass: [Guaranteed]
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
              resources: {limits: {cpu: 100m, memory: 128Mi}}
