id: cpu-cap
summary: No container requests over 2 CPUs
fix: Lower the request, and run more replicas.
of: container
variables:
  - {name: cpu, expression: "container.resources.?requests.?cpu.orValue('0')"}
validations:
  - expression: quantity(variables.cpu).compareTo(quantity('2')) <= 0
    message: over 2 CPUs
    messageExpression: "'it requests %s of CPU, and the most is 2'.format([variables.cpu])"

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
              resources: {requests: {cpu: 2001m, memory: 128Mi}}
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
              resources: {requests: {cpu: 2000m, memory: 128Mi}}
