# Valid objects, one of each kind. The cases in cases/ and the fuzzers change them.
Pod:
  apiVersion: v1
  kind: Pod
  metadata: {name: web, labels: &labels {app: web}}
  spec: &pod
    containers: &containers [{name: app, image: app}]
Deployment:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec: &controller
    selector: {matchLabels: *labels}
    template: &template {metadata: {labels: *labels}, spec: *pod}
ReplicaSet: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: *controller}
DaemonSet: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: web}, spec: *controller}
StatefulSet: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: *controller}
ReplicationController: {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {template: *template}}
Job:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: web}
  spec: &job
    template: {metadata: {labels: *labels}, spec: {restartPolicy: Never, containers: *containers}}
CronJob: {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {schedule: "0 3 * * *", jobTemplate: {spec: *job}}}
Service: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: *labels, ports: [{port: 80}]}}
Namespace: {apiVersion: v1, kind: Namespace, metadata: {name: web}}
Node: {apiVersion: v1, kind: Node, metadata: {name: web}, spec: {}}
ConfigMap: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: b}}
Secret: {apiVersion: v1, kind: Secret, metadata: {name: web}, data: {a: YQ==}}
ServiceAccount: {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
Role: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web}}
Ingress:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: web}
  spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
NetworkPolicy: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web}, spec: {podSelector: {}}}
PodDisruptionBudget: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {matchLabels: *labels}}}
HorizontalPodAutoscaler:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: &autoscaler {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}
HorizontalPodAutoscalerV1: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: *autoscaler}
LimitRange: {apiVersion: v1, kind: LimitRange, metadata: {name: web}, spec: {limits: [{type: Container}]}}
ResourceQuota: {apiVersion: v1, kind: ResourceQuota, metadata: {name: web}, spec: {hard: {pods: 10}}}
PriorityClass: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: web}, value: 10}
RuntimeClass: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: web}, handler: runsc}
PersistentVolumeClaim:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: web}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
PersistentVolume:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: web}
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: disk.example.com, volumeHandle: a}}
StorageClass: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: web}, provisioner: disk.example.com}
CSINode: {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: web}, spec: {drivers: [{name: disk.example.com, nodeID: a}]}}
