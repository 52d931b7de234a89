id: quota-exceeded
severity: error
outcome: rejected
summary: The namespace has too little quota for its pods or objects
why: >-
  Pods past the quota are never created, so they do not even show as Pending. A cpu or memory quota also refuses
  each pod with a container that does not state that value.
fix: >-
  Lower the requests or the replicas, or raise the quota.
examples:
  failing: |
    apiVersion: v1
    kind: ResourceQuota
    metadata: {name: compute}
    spec:
      hard: {requests.cpu: 2}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 4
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
    kind: ResourceQuota
    metadata: {name: compute}
    spec:
      hard: {requests.cpu: 2}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 4
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 250m, memory: 128Mi}}
