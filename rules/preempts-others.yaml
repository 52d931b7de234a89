id: preempts-others
severity: warning
outcome: risky
summary: A workload fits only by evicting pods of lower priority
why: >-
  The apply succeeds at the cost of other workloads. Disruption budgets do not prevent preemption.
fix: >-
  Add room, lower the requests, or use a PriorityClass with `preemptionPolicy: Never`.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 1
        allocatable: {cpu: 4, memory: 8Gi}
    ---
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
    metadata: {name: critical}
    value: 1000
    ---
    apiVersion: v1
    kind: Pod
    metadata: {name: report}
    spec:
      nodeName: workers-1
      containers:
        - name: report
          image: example.com/report:1.0
          resources: {requests: {cpu: 3, memory: 128Mi}}
    status: {phase: Running}
  failing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          priorityClassName: critical
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 2, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          priorityClassName: critical
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 250m, memory: 128Mi}}
