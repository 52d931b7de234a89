id: limit-range-violation
severity: error
outcome: rejected
summary: A pod breaks its namespace's LimitRange
why: >-
  The workload is accepted, but its pods are never created, and only the controller's events say so. A default limit
  that nobody wrote in the pod can fall below its request.
fix: >-
  Bring the requests and limits within the range, or state the limit so that the default does not apply.
examples:
  failing: |
    apiVersion: v1
    kind: LimitRange
    metadata: {name: limits}
    spec:
      limits:
        - {type: Container, default: {cpu: 500m}}
    ---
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
              resources: {requests: {cpu: 1, memory: 128Mi}}
  passing: |
    apiVersion: v1
    kind: LimitRange
    metadata: {name: limits}
    spec:
      limits:
        - {type: Container, default: {cpu: 500m}}
    ---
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
              resources: {requests: {cpu: 1, memory: 128Mi}, limits: {cpu: 1}}
