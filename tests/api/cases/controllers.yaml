kinds: [Deployment, ReplicaSet, DaemonSet, StatefulSet]
at: spec
cases:
  - {selector: null}
  - {selector: {matchLabels: null}}
  - {selector: {matchLabels: {app: api}}}
  - {selector: {matchLabels: {tier: a}}}
  - {selector: {matchExpressions: [{key: tier, operator: NotIn, values: [a]}]}}
  - {selector: {matchExpressions: [{key: tier, operator: Exists}]}}
  - {selector: {matchExpressions: [{key: tier, operator: In}]}}
---
kinds: [Deployment, ReplicaSet, DaemonSet, StatefulSet, ReplicationController]
at: spec
cases:
  - {replicas: 0}
  - {replicas: -1}
  - {replicas: "2"}
  - {replicas: 1.5}
  - {replicas: 2147483648}
  - {minReadySeconds: -1}
  - {template: null}
  - {template: {metadata: null}}
  - {template: {metadata: {labels: {tier: a}}}}
  - {template: {metadata: {labels: {tier: a b}}}}
  - {template: {metadata: {annotations: {a b: c}}}}
  - {template: {spec: {restartPolicy: Always}}}
  - {template: {spec: {restartPolicy: Never}}}
  - {template: {spec: {activeDeadlineSeconds: 60}}}
---
kinds: [ReplicationController]
at: spec
cases: [{selector: {app: web}}, {selector: {app: api}}, {selector: {matchLabels: {app: web}}}]
---
kinds: [Deployment]
at: spec
cases:
  - {revisionHistoryLimit: -1}
  - {minReadySeconds: 599}
  - {minReadySeconds: 600}
  - {minReadySeconds: 600, progressDeadlineSeconds: 601}
  - {progressDeadlineSeconds: 0}
  - {strategy: {type: Recreate}}
  - {strategy: {type: Rolling}}
  - {strategy: {type: Recreate, rollingUpdate: {}}}
  - {replicas: 0, template: {spec: &never {containers: [{name: a, image: "a "}]}}}
  - {paused: true, template: {spec: *never}}
---
kinds: [Deployment]
at: spec.strategy.rollingUpdate
cases:
  - {maxSurge: 0}
  - {maxSurge: 1}
  - {maxUnavailable: 0}
  - {maxSurge: 0, maxUnavailable: 0}
  - {maxSurge: 0%, maxUnavailable: 0}
  - {maxSurge: 1, maxUnavailable: 0%}
  - {maxSurge: 200%, maxUnavailable: 0}
  - {maxUnavailable: 100%}
  - {maxUnavailable: 101%}
  - {maxUnavailable: "1"}
  - {maxUnavailable: 2.5%}
  - {maxUnavailable: -1}
---
kinds: [DaemonSet]
at: spec.updateStrategy.rollingUpdate
cases:
  - {maxSurge: 0}
  - {maxSurge: 1}
  - {maxUnavailable: 0}
  - {maxSurge: 1, maxUnavailable: 0%}
  - {maxSurge: 10%, maxUnavailable: 10%}
  - {maxSurge: 200%, maxUnavailable: 0}
  - {maxUnavailable: 100%}
  - {maxUnavailable: 101%}
  - {maxUnavailable: "1"}
---
kinds: [DaemonSet, StatefulSet]
at: spec
cases:
  - {updateStrategy: {type: OnDelete}}
  - {updateStrategy: {type: Recreate}}
  - {updateStrategy: {type: OnDelete, rollingUpdate: {}}}
  - {strategy: {type: RollingUpdate}}
---
kinds: [DaemonSet]
at: spec
cases: [{revisionHistoryLimit: 0}, {revisionHistoryLimit: -1}]
---
kinds: [StatefulSet]
at: spec
cases:
  - {podManagementPolicy: Parallel, ordinals: {start: 5}, serviceName: web}
  - {podManagementPolicy: Ordered}
  - {ordinals: {start: -1}}
  - {serviceName: web.shop}
  - {updateStrategy: {rollingUpdate: {partition: 2, maxUnavailable: 0}}}
  - {updateStrategy: {rollingUpdate: {partition: -1}}}
  - {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}
  - {persistentVolumeClaimRetentionPolicy: {whenScaled: Keep}}
  - {replicas: 0, template: {spec: {containers: [{name: a}]}}}
  - {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]}
  - volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
    template: {spec: {containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /a}]}], volumes: [{name: data, hostPath: {}}]}}
---
kinds: [Job, CronJob]
at: JOB
cases:
  - {template: {spec: {restartPolicy: null}}}
  - {template: {spec: {restartPolicy: Always}}}
  - {template: {spec: {restartPolicy: OnFailure, activeDeadlineSeconds: 60}}}
  - {template: {spec: {activeDeadlineSeconds: 0}}}
  - {template: {metadata: null}}
  - {template: {metadata: {labels: {a: b c}}}}
  - {template: null}
  - {podFailurePolicy: {rules: []}}
  - {podFailurePolicy: {rules: []}, template: {spec: {restartPolicy: OnFailure}}}
  - {parallelism: 0, completions: 0, backoffLimit: 0, activeDeadlineSeconds: 0, ttlSecondsAfterFinished: 0}
  - {parallelism: -1}
  - {completions: -1}
  - {backoffLimit: -1}
  - {activeDeadlineSeconds: -1}
  - {ttlSecondsAfterFinished: -1}
  - {completionMode: indexed}
  - {completionMode: Indexed}
  - {completionMode: Indexed, parallelism: 2}
  - {completionMode: Indexed, parallelism: 100000, completions: 2}
  - {completionMode: Indexed, parallelism: 100001, completions: 2}
  - {selector: {}}
  - {selector: {matchLabels: {app: web}}}
  - {manualSelector: false}
  - {manualSelector: true}
  - {manualSelector: true, selector: {matchLabels: {app: web}}}
  - {manualSelector: true, selector: {matchLabels: {app: api}}}
  - {suspend: true, template: {spec: {containers: [{name: a, image: "a "}]}}}
  - {template: {spec: {containers: [{name: a, image: "a "}]}}}
---
kinds: [CronJob]
at: spec
cases:
  - {schedule: null}
  - {schedule: "@daily"}
  - {schedule: "@every 5m"}
  - {schedule: "@reboot"}
  - {schedule: "*/90 0-23/2 1,31 JAN-DEC MON-6"}
  - {schedule: "0 0 * * * *"}
  - {schedule: "60 * * * *"}
  - {schedule: "0 1-24 * * *"}
  - {schedule: "0 0 0 * *"}
  - {schedule: "0 0 * * 7"}
  - {schedule: "TZ=UTC 0 0 * * *"}
  - {concurrencyPolicy: Forbid, startingDeadlineSeconds: 0}
  - {concurrencyPolicy: Deny}
  - {startingDeadlineSeconds: -1}
  - {successfulJobsHistoryLimit: -1}
  - {failedJobsHistoryLimit: -1}
