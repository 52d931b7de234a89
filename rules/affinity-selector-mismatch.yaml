id: affinity-selector-mismatch
severity: warning
outcome: ineffective
summary: A pod affinity or anti-affinity selector that looks meant for its own pods matches none
why: >-
  A term that matches no pod neither attracts nor repels, so replicas that were meant to be apart may share a node.
  A selector for another application's pods is normal. It draws a warning only where it misses a known workload by
  a slip, and a note where that workload is in another namespace, or where the term may have been copied from one.
fix: >-
  Make `labelSelector` match the labels of the pod template, and `namespaces` include the workload's own.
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
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {matchLabels: {app: web-app}}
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
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {matchLabels: {app: web}}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
