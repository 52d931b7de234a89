id: unquoted-value
severity: error
outcome: rejected
summary: A value that must be a string is read as a boolean or a number
why: >-
  kubectl reads `true`, `yes`, `on`, `n`, `1.10`, `0123` and `1e3` as booleans and numbers. Labels, annotations,
  selectors, affinity values and tolerations hold only strings, so the object is refused.
fix: >-
  Put the value in quotes. `schedlint check --fix` does so, and keeps it as written.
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
          nodeSelector: {ssd: true}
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
          nodeSelector: {ssd: "true"}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
