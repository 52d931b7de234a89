id: invalid-field
severity: error
outcome: rejected
summary: A field has a type or a value that the API server refuses
why: >-
  The API server validates every object before it stores it. A refused object is not applied, while the others in
  the same apply are.
fix: >-
  Give the field a value that meets the rule in the finding.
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
              resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 1}}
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
              resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2}}
