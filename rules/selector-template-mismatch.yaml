id: selector-template-mismatch
severity: error
outcome: rejected
summary: A controller's selector does not match its own pod template
why: >-
  A controller finds its pods by `spec.selector`. The API server refuses one that would not find the pods it makes.
fix: >-
  Give the template every label that the selector asks for. A selector cannot be changed once it is applied, so
  change the template.
examples:
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: website}}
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
