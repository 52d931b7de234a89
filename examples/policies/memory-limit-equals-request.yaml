id: memory-limit-equals-request
summary: Each container's memory limit equals its request
fix: Set `requests.memory` and `limits.memory` to the same amount.
of: container
variables:
  - {name: request, expression: "container.resources.?requests.?memory.orValue('none')"}
  - {name: limit, expression: "container.resources.?limits.?memory.orValue('none')"}
validations:
  - expression: variables.limit != 'none' && quantity(variables.limit) == quantity(variables.request)
    message: needs a limit that equals the request
    messageExpression: "'its memory request is %s, and its limit is %s'.format([variables.request, variables.limit])"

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
              resources: {requests: {cpu: 100m, memory: 512Mi}, limits: {memory: 1Gi}}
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
              resources: {requests: {cpu: 100m, memory: 1024Mi}, limits: {memory: 1Gi}}
