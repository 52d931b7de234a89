id: unknown-field
severity: error
outcome: rejected
summary: A field is misspelt, or is at the wrong level
why: >-
  kubectl refuses an object with an unknown field. Helm without server-side apply drops the field, so the pods run
  without the constraint.
fix: >-
  Correct the name, which is case-sensitive, or move the field to where the finding says it belongs.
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
              nodeSelector: {disktype: ssd}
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
          nodeSelector: {disktype: ssd}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
