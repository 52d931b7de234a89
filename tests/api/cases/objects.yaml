kinds: [Service]
at: spec
cases:
  - {selector: {a: b c}}
  - {type: Nodeport}
  - {type: ExternalName, externalName: example.com, ports: null}
  - {type: ExternalName}
  - {ports: null}
  - {ports: null, clusterIP: None}
  - {ports: [{port: 0}]}
  - {ports: [{port: 65536}]}
  - {ports: [{port: 80, targetPort: http, name: a-name-of-more-than-fifteen}]}
  - {ports: [{port: 80, targetPort: ""}]}
  - {ports: [{port: 80, targetPort: "8080"}]}
  - {ports: [{port: 80, name: HTTP}]}
  - {ports: [{port: 80, protocol: HTTP}]}
  - {ports: [{port: 80, name: a}, {port: 81}]}
  - {ports: [{port: 80, name: a}, {port: 81, name: a}]}
  - {ports: [{port: 80, name: a}, {port: 80, name: b}]}
  - {ports: [{port: 80, name: a}, {port: 80, name: b, protocol: UDP}]}
  - {ports: [{port: 80, nodePort: 30080}]}
  - {ports: [{port: 80, nodePort: 30080}], type: NodePort}
  - {trafficDistribution: PreferClose}
---
kinds: [PodDisruptionBudget]
at: spec
cases:
  - {minAvailable: 100%, unhealthyPodEvictionPolicy: AlwaysAllow}
  - {minAvailable: 101%}
  - {minAvailable: "1"}
  - {maxUnavailable: 0, selector: null}
  - {maxUnavailable: -1}
  - {minAvailable: 1, maxUnavailable: 0}
  - {unhealthyPodEvictionPolicy: Always}
  - {unhealthyPodEvictionPolicy: ""}
  - {selector: {matchExpressions: [{key: a, operator: In, values: [b c]}]}}
---
kinds: [HorizontalPodAutoscaler, HorizontalPodAutoscalerV1]
at: spec
cases:
  - {minReplicas: 5}
  - {minReplicas: 6}
  - {minReplicas: 0}
  - {minReplicas: -1}
  - {maxReplicas: null}
  - {maxReplicas: -1}
  - {scaleTargetRef: {kind: null}}
  - {scaleTargetRef: {name: null}}
  - {scaleTargetRef: {name: deployment/web}}
  - {scaleTargetRef: {apiVersion: null}}
  - {scaleTargetRef: {apiVersion: v1}}
  - {scaleTargetRef: {apiVersion: v1, kind: ReplicationController}}
  - {scaleTargetRef: {apiVersion: null, kind: ReplicationController}}
  - {targetCPUUtilizationPercentage: 50}
---
kinds: [PriorityClass]
at: ""
cases:
  - {value: 1000000000, preemptionPolicy: Never}
  - {value: 1000000001}
  - {value: -2000000000}
  - {value: null}
  - {preemptionPolicy: Always}
  - {metadata: {name: system-web}}
---
kinds: [RuntimeClass]
at: ""
cases:
  - {handler: null}
  - {handler: a.b}
  - {overhead: {podFixed: {cpu: 100m}}, scheduling: {nodeSelector: {a: b}, tolerations: [{key: a}]}}
  - {overhead: {podFixed: {gpu: 1}}}
  - {scheduling: {nodeSelector: {a: b c}}}
  - {scheduling: {tolerations: [{value: a}]}}
---
kinds: [Node]
at: spec
cases:
  - {taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoExecute}]}
  - {taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]}
  - {taints: [{key: a}]}
  - {taints: [{effect: NoSchedule}]}
  - {taints: [{key: a, value: b c, effect: NoSchedule}]}
---
kinds: [LimitRange]
at: spec.limits.0
cases:
  - {type: container}
  - {type: example.com/Image}
  - {min: {cpu: 1}, defaultRequest: {cpu: 1}, default: {cpu: 2}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 2}}
  - {min: {cpu: 2}, max: {cpu: 1}}
  - {min: {cpu: 2}, default: {cpu: 1}}
  - {min: {cpu: 2}, defaultRequest: {cpu: 1}}
  - {defaultRequest: {cpu: 2}, default: {cpu: 1}}
  - {defaultRequest: {cpu: 2}, max: {cpu: 1}}
  - {default: {cpu: 2}, max: {cpu: 1}}
  - {maxLimitRequestRatio: {cpu: 0.5}}
  - {min: {cpu: 1}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 3}}
  - {max: {gpu: 1}}
  - {min: {example.com/gpu: 1}, max: {example.com/gpu: 2}}
  - {defaultRequest: {example.com/gpu: 1}, max: {example.com/gpu: 2}}
  - {type: Pod, max: {cpu: 1}}
  - {type: Pod, default: {cpu: 1}}
  - {type: PersistentVolumeClaim}
  - {type: PersistentVolumeClaim, max: {storage: 1Gi}}
---
kinds: [LimitRange]
at: spec
cases: [{limits: [{type: Pod}, {type: Container}]}, {limits: [{type: Pod}, {type: Pod}]}]
---
kinds: [ResourceQuota]
at: spec
cases:
  - hard: {cpu: 1, memory: 1, requests.cpu: 1, requests.memory: 1, limits.cpu: 1, limits.memory: 1, requests.storage: 1,
      ephemeral-storage: 1, requests.ephemeral-storage: 1, limits.ephemeral-storage: 1, hugepages-2Mi: 1, requests.hugepages-2Mi: 1,
      services: 1, services.nodeports: 1, services.loadbalancers: 1, replicationcontrollers: 1, resourcequotas: 1, secrets: 1,
      configmaps: 1, persistentvolumeclaims: 1, count/jobs.batch: 1, requests.example.com/gpu: 0.5}
  - {hard: {deployments: 1}}
  - {hard: {storage: 1Gi}}
  - {hard: {limits.hugepages-2Mi: 1}}
  - {hard: {pods: 1.5}}
  - {hard: {count/pods: 1.5}}
  - {hard: {cpu: -1}}
  - {scopes: [BestEffort, Terminating]}
  - {scopes: [BestEffort, NotBestEffort]}
  - {scopes: [Burstable]}
  - {scopes: [BestEffort], hard: {cpu: 1}}
  - {scopes: [NotBestEffort, PriorityClass, CrossNamespacePodAffinity], hard: {cpu: 1, count/secrets: 1}}
  - {scopes: [NotBestEffort], hard: {secrets: 1}}
  - {scopes: [NotBestEffort], hard: {requests.ephemeral-storage: 1}}
  - {scopes: [NotBestEffort], hard: {requests.hugepages-2Mi: 1}}
  - {scopes: [Terminating], scopeSelector: {matchExpressions: [{scopeName: NotTerminating, operator: Exists}]}}
  - {scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}}
  - {scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In}]}}
  - {scopeSelector: {matchExpressions: [{scopeName: BestEffort, operator: DoesNotExist}]}}
  - {scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: Exists}]}, hard: {pods: null}}
---
kinds: [PersistentVolumeClaim, PersistentVolume]
at: spec
cases:
  - {accessModes: []}
  - {accessModes: [RWO]}
  - {accessModes: [ReadWriteOncePod]}
  - {accessModes: [ReadWriteOncePod, ReadOnlyMany]}
  - {storageClassName: "", volumeMode: Block}
  - {storageClassName: Fast}
  - {volumeMode: block}
---
kinds: [PersistentVolumeClaim]
at: spec
cases: [{resources: null}, {resources: {requests: {storage: 0}}}, {selector: {matchLabels: {a: b c}}}]
---
kinds: [PersistentVolume]
at: spec
cases:
  - {capacity: null}
  - {capacity: {storage: 0}}
  - {persistentVolumeReclaimPolicy: Delete}
  - {persistentVolumeReclaimPolicy: Keep}
  - {csi: null}
  - {csi: {driver: null}}
  - {csi: {volumeHandle: null}}
  - {csi: null, local: {}, nodeAffinity: {required: {nodeSelectorTerms: [{}]}}}
  - {hostPath: {path: /a}}
  - {csi: null, local: {path: /a}}
  - {csi: null, local: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
  - {nodeAffinity: {}}
  - {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b c]}]}]}}}
---
kinds: [StorageClass]
at: ""
cases:
  - {provisioner: null}
  - {provisioner: Example.com/Disk, reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer}
  - {provisioner: a b}
  - {allowedTopologies: [{}]}
  - {reclaimPolicy: Recycle}
  - {volumeBindingMode: Wait}
  - {parameters: {encrypted: true}}
  - {allowedTopologies: [{matchLabelExpressions: [&zone {key: zone, values: [a, b c]}]}]}
  - {allowedTopologies: [{matchLabelExpressions: [*zone, *zone]}]}
  - {allowedTopologies: [{matchLabelExpressions: [{key: zone}]}]}
  - {allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a, a]}]}]}
  - {allowedTopologies: [{matchLabelExpressions: [{key: a b, values: [a]}]}]}
---
kinds: [CSINode]
at: spec
cases:
  - {drivers: [&driver {name: a, nodeID: a, allocatable: {count: 0}}]}
  - {drivers: [*driver, *driver]}
  - {drivers: [{name: a}]}
  - {drivers: [{nodeID: a}]}
  - {drivers: [{name: a, nodeID: a, allocatable: {count: -1}}]}
