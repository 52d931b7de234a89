id: empty-value
severity: warning
outcome: ineffective
summary: A selector or label has no value
why: >-
  Client-side apply drops a null value, while server-side apply, `kubectl create` and Helm store an empty string.
  The same file then selects every node, or almost none. An empty `nodeSelector:` or `labelSelector:` is reported
  too, unless Helm generated it or `null` is spelt out.
fix: >-
  Write the value. For a label whose value is empty, write `""`.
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
          nodeSelector:
            disktype:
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
          nodeSelector:
            disktype: ssd
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
