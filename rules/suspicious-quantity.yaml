id: suspicious-quantity
severity: warning
outcome: risky
summary: A quantity is valid, but almost surely has the wrong unit
why: >-
  `memory: 512m` is about half a byte, `memory: 512` is 512 bytes, and `cpu: 500M` is 500 million cores. The API
  server accepts them all. Limit ranges, quotas, claims and volumes are checked as well as pods.
fix: >-
  Write memory and storage in `Mi` or `Gi`, and cpu in cores or `m`.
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
              resources: {requests: {cpu: 100m, memory: 512m}}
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
              resources: {requests: {cpu: 100m, memory: 512Mi}}
