id: volume-conflict
severity: error
outcome: pending
summary: A pod's volumes cannot be had on any node that accepts it
why: >-
  A volume is tied to its zone or node, a ReadWriteOncePod claim serves one pod, and a node attaches only so many
  disks. A ReadWriteOnce claim that spans nodes is a warning: the pods are scheduled, but cannot all mount it.
fix: >-
  Let the pod run where its volume is, or give each replica its own claim with a StatefulSet's
  `volumeClaimTemplates`.
examples:
  inventory: |
    apiVersion: schedlint/v1
    kind: Inventory
    pools:
      - name: workers
        count: 3
        allocatable: {cpu: 4, memory: 8Gi}
    ---
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: disk}
    provisioner: disk.example.com
    volumeBindingMode: WaitForFirstConsumer
  failing: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec:
      accessModes: [ReadWriteOncePod]
      storageClassName: disk
      resources: {requests: {storage: 1Gi}}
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
          volumes:
            - {name: data, persistentVolumeClaim: {claimName: data}}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
  passing: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec:
      accessModes: [ReadWriteOncePod]
      storageClassName: disk
      resources: {requests: {storage: 1Gi}}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 1
      strategy: {type: Recreate}
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          volumes:
            - {name: data, persistentVolumeClaim: {claimName: data}}
          containers:
            - name: web
              image: example.com/web:1.0
              resources: {requests: {cpu: 100m, memory: 128Mi}}
