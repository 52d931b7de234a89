# Each case is a JSON merge patch, applied at `at` to each of `kinds` in bases.yaml. POD stands for the pod's spec.
kinds: [Pod, Deployment, ReplicaSet, DaemonSet, StatefulSet, ReplicationController, Job, CronJob, Service, Namespace, Node,
  ConfigMap, Secret, ServiceAccount, Role, Ingress, NetworkPolicy, PodDisruptionBudget, HorizontalPodAutoscaler, LimitRange,
  ResourceQuota, PriorityClass, RuntimeClass, PersistentVolumeClaim, PersistentVolume, StorageClass, CSINode]
at: metadata
cases:
  - {}
  - {name: Web}
  - {name: web.v1}
  - {name: 1web}
  - {name: "web:x"}
  - {name: a/b}
  - {name: null}
  - {name: null, generateName: web-}
  - {name: null, generateName: Web-}
  - {namespace: Shop}
  - {labels: {a: "b c"}}
---
kinds: [Pod, Job, CronJob, Service]
at: metadata
cases:
  - {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
  - {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
  - {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
  - {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
---
kinds: [StatefulSet]
at: metadata
cases:
  - {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
  - {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
---
kinds: [ConfigMap]
at: metadata
cases:
  - {namespace: shop}
  - {labels: {a: ""}}
  - {labels: {a: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  - {labels: {a: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  - {labels: {a: A_b.c-D}}
  - {labels: {a: -b}}
  - {labels: {a: 1.2.3+build}}
  - {labels: {a: "b\n"}}
  - {labels: {a: true}}
  - {labels: {a: 1.10}}
  - {labels: {example.com/A: b}}
  - {labels: {Example.com/a: b}}
  - {labels: {a/b/c: d}}
  - {labels: {/a: b}}
  - {labels: {a/: b}}
  - {labels: [a]}
  - {annotations: {Example.com/a: any text}}
  - {annotations: {"a b": c}}
  - {annotations: {a: 1}}
  - {creationTimestamp: "2024-01-15T10:00:00Z"}
  - {creationTimestamp: "2024-01-15"}
  - {label: {a: b}}
---
kinds: [Secret]
at: data
cases: [{a: "YWJj\nYQ=="}, {a: ""}, {a: YQ}, {a: not base64}, {a: 1234}]
---
kinds: [Deployment]
at: ""
cases:
  - {apiVersion: apps/v1beta2}
  - {apiVersion: extensions/v1beta1}
  - {apiVersion: v1}
  - {apiVersion: app/v1}
  - {apiVersion: apps/v2}
  - {kind: deployment}
  - {status: {replicas: 0}}
  - {replicas: 2}
---
kinds: [CronJob]
at: ""
cases: [{apiVersion: batch/v1beta1}]
---
kinds: [PodDisruptionBudget]
at: ""
cases: [{apiVersion: policy/v1beta1}]
---
kinds: [HorizontalPodAutoscaler]
at: ""
cases: [{apiVersion: autoscaling/v2beta2}]
---
kinds: [Role]
at: ""
cases: [{apiVersion: rbac.authorization.k8s.io/v1beta1}]
