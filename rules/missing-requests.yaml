id: missing-requests
severity: warning
outcome: risky
summary: A container requests no cpu or no memory
why: >-
  The scheduler counts the container as needing nothing, so it fills nodes past what they can run, autoscalers add
  no node for it, and it is among the first to be evicted. A limit, a LimitRange default or a pod-level value
  supplies the request too. No CPU limit is asked for. A chart's test pod draws only a note.
fix: >-
  Set `resources.requests` to what the container uses under normal load.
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
