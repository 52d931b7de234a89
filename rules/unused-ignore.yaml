id: unused-ignore
severity: note
outcome: risky
summary: An ignore silences no finding
why: >-
  The fault that it excused is gone, and it would hide the next one.
fix: >-
  Remove the comment, the annotation or the entry in the config.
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
            - {key: dedicated, operator: Exists}  # schedlint: ignore[tolerates-everything] must run on every node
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
            - {operator: Exists}  # schedlint: ignore[tolerates-everything] must run on every node
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
