id: daemon-set-matches-no-node
severity: note
outcome: ineffective
summary: A DaemonSet has no node to run on
why: >-
  It makes no pod and reports itself healthy. That is often intended, as for a GPU plugin on a cluster without GPUs.
fix: >-
  If it should run here, correct its node selector or add the toleration.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
        labels: {disktype: ssd}
  failing: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec:
          nodeSelector: {disktype: nvme}
          containers:
            - name: agent
              image: example.com/agent:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
  passing: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec:
          nodeSelector: {disktype: ssd}
          containers:
            - name: agent
              image: example.com/agent:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
