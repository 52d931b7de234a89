kinds: [Pod, Deployment, StatefulSet]
at: POD
cases:
  - {nodeSelector: {disk: ssd}}
  - {nodeSelector: {disk: "a,b"}}
  - {nodeSelector: {disk: true}}
  - {nodeName: node-1.example.com}
  - {nodeName: Node_1}
  - {priorityClassName: High}
  - {priorityClassName: ""}
  - {runtimeClassName: gvisor}
  - {runtimeClassName: ""}
  - {preemptionPolicy: Never}
  - {preemptionPolicy: never}
  - {schedulerName: Any Name}
  - {schedulingGates: [{name: example.com/a}, {name: b}]}
  - {schedulingGates: [{name: a}, {name: a}]}
  - {schedulingGates: [{name: a b}]}
  - {schedulingGates: [{name: a}], nodeName: b}
---
kinds: [Deployment]
at: POD.tolerations.0
cases:
  - {operator: Exists}
  - {effect: NoSchedule}
  - {key: a}
  - {key: a b}
  - {key: a, value: b, effect: PreferNoSchedule}
  - {key: a, value: b c}
  - {key: a, operator: Exists, value: b}
  - {key: a, operator: Exists, value: ""}
  - {key: a, operator: Equals, value: b}
  - {key: a, operator: Gt, value: "1"}
  - {key: a, effect: Noschedule}
  - {key: a, effect: NoExecute, tolerationSeconds: -1}
  - {key: a, effect: NoSchedule, tolerationSeconds: 0}
  - {key: a, tolerationSeconds: 60}
  - {key: a, effect: NoExecute, tolerationSeconds: "60"}
---
kinds: [Deployment]
at: POD.affinity.nodeAffinity
cases:
  - {}
  - {requiredDuringSchedulingIgnoredDuringExecution: {}}
  - {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}
  - {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}
  - {requiredDuringSchedulingIgnoredDuringExecution: [{nodeSelectorTerms: [{}]}]}
  - {requiredDuringSchedulingRequiredDuringExecution: {nodeSelectorTerms: [{}]}}
  - {preferredDuringSchedulingIgnoredDuringExecution: [{}]}
  - {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}
  - {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100}]}
  - {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 101}]}
  - {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: In, values: [b c]}]}}]}
  - {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: In}]}}]}
---
kinds: [Pod, Deployment]
at: POD.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.0
cases:
  - {matchExpressions: [{key: a, operator: In, values: [b, ""]}]}
  - {matchExpressions: [{key: a, operator: In, values: [b c]}]}
  - {matchExpressions: [{key: a, operator: NotIn, values: []}]}
  - {matchExpressions: [{key: a, operator: Exists, values: []}]}
  - {matchExpressions: [{key: a, operator: DoesNotExist, values: [b]}]}
  - {matchExpressions: [{key: a, operator: Equal, values: [b]}]}
  - {matchExpressions: [{key: a, operator: Gt, values: [b]}]}
  - {matchExpressions: [{key: a, operator: Gt, values: ["-1"]}]}
  - {matchExpressions: [{key: a, operator: Lt, values: ["1", "2"]}]}
  - {matchExpressions: [{operator: Exists}]}
  - {matchFields: [{key: metadata.name, operator: NotIn, values: [a]}]}
  - {matchFields: [{key: metadata.name, operator: In, values: [a, b]}]}
  - {matchFields: [{key: metadata.name, operator: In, values: [A]}]}
  - {matchFields: [{key: metadata.name, operator: Gt, values: [a]}]}
  - {matchFields: [{key: spec.podCIDR, operator: In, values: [a]}]}
---
kinds: [Pod, Deployment]
at: POD.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0
cases:
  - {topologyKey: zone}
  - {topologyKey: a b}
  - {labelSelector: {}}
  - {topologyKey: zone, labelSelector: {matchLabels: {a: b c}}}
  - {topologyKey: zone, labelSelector: {matchExpressions: [{key: a, operator: Gt, values: ["1"]}]}}
  - {topologyKey: zone, labelSelector: {matchExpressions: [{key: a, operator: In, values: [b c]}]}}
  - {topologyKey: zone, labelSelector: {app: web}}
  - {topologyKey: zone, namespaces: [shop], namespaceSelector: {}}
  - {topologyKey: zone, namespaces: ["*"]}
  - {topologyKey: zone, namespaceSelector: {matchExpressions: [{key: a, operator: In}]}}
  - {topologyKey: zone, matchLabelKeys: [app]}
  - {topologyKey: zone, mismatchLabelKeys: [app]}
  - {topologyKey: zone, labelSelector: {}, matchLabelKeys: [app, pod-template-hash]}
  - {topologyKey: zone, labelSelector: {}, matchLabelKeys: [a b]}
  - {topologyKey: zone, labelSelector: {}, matchLabelKeys: [app], mismatchLabelKeys: [app]}
  - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]}
  - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}, mismatchLabelKeys: [app]}
  - {topologyKey: zone, labelSelector: {matchLabels: {tier: a}}, matchLabelKeys: [tier]}
  - {topologyKey: zone, labelSelector: {matchExpressions: [{key: pod-template-hash, operator: Exists}]}, matchLabelKeys: [pod-template-hash]}
  - {topologyKey: zone, labelSelector: {matchLabels: {tier: a}, matchExpressions: [{key: tier, operator: Exists}]}, matchLabelKeys: [tier]}
---
kinds: [Deployment]
at: POD.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.0
cases:
  - {weight: 50, podAffinityTerm: {topologyKey: zone}}
  - {weight: 0, podAffinityTerm: {topologyKey: zone}}
  - {weight: 50}
  - {weight: 50, topologyKey: zone}
---
kinds: [Pod, Deployment]
at: POD.topologySpreadConstraints.0
with: {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}
cases:
  - {}
  - {maxSkew: 0}
  - {maxSkew: null}
  - {topologyKey: ""}
  - {topologyKey: a b}
  - {whenUnsatisfiable: null}
  - {whenUnsatisfiable: Never}
  - {minDomains: 1}
  - {minDomains: 0}
  - {minDomains: 2, whenUnsatisfiable: ScheduleAnyway}
  - {nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Honor}
  - {nodeAffinityPolicy: ""}
  - {nodeTaintsPolicy: Honour}
  - {labelSelector: {matchLabels: {a: b c}}}
  - {labelSelector: {matchExpressions: [{key: a, operator: In, values: [b c]}]}}
  - {matchLabelKeys: [app]}
  - {labelSelector: {}, matchLabelKeys: [app]}
  - {labelSelector: {}, matchLabelKeys: [a b]}
  - {labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]}
  - {labelSelector: {matchLabels: {tier: a}}, matchLabelKeys: [tier]}
  - {labelSelector: {matchLabels: {tier: a}, matchExpressions: [{key: tier, operator: Exists}]}, matchLabelKeys: [tier]}
---
kinds: [Deployment]
at: POD
with: {topologySpreadConstraints: [&zone {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}
cases:
  - {topologySpreadConstraints: [*zone, *zone]}
  - {topologySpreadConstraints: [*zone, {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]}
