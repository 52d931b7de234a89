kinds: [Pod, Deployment]
at: POD.containers.0.resources
cases:
  - {requests: {cpu: 0.5, memory: 512m}, limits: {cpu: 500m}}
  - {requests: {cpu: 501m}, limits: {cpu: 500m}}
  - {requests: {cpu: 0.0009}, limits: {cpu: 0.0001}}
  - {requests: {memory: 1Gi}, limits: {memory: 1G}}
  - {requests: {cpu: 1}, limits: {cpu: 0}}
  - {requests: {memory: 512MB}}
  - {requests: {memory: 1K}}
  - {requests: {memory: ""}}
  - {requests: {memory: " 1e3 "}}
  - {requests: {cpu: -1}}
  - {requests: {ephemeral-storage: 1Gi}}
  - {requests: {storage: 1Gi}}
  - {limits: {gpu: 1}}
  - {limits: {"example.com/a b": 1}}
  - {limits: {requests.example.com/gpu: 1}}
  - {limits: {example.com/gpu: 1}}
  - {limits: {example.com/gpu: 0.5}}
  - {requests: {example.com/gpu: 1}}
  - {requests: {example.com/gpu: 1}, limits: {example.com/gpu: 2}}
  - {requests: {kubernetes.io/batch-cpu: 0.5}}
  - {limits: {hugepages-2Mi: 4Mi}}
  - {limits: {hugepages-2Mi: 4Mi}, requests: {cpu: 1}}
  - {limits: {hugepages-2Mi: 3Mi, cpu: 1}}
  - {limits: {hugepages-big: 4Mi, cpu: 1}}
  - {requests: {hugepages-2Mi: 4Mi, cpu: 1}}
  - {cpu: 1}
---
kinds: [Pod, Deployment]
at: POD
cases:
  - {resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}}
  - {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}
  - {resources: {requests: {cpu: -1}}}
  - {resources: {limits: {ephemeral-storage: 1Gi}}}
  - {resources: {limits: {hugepages-2Mi: 2Mi, cpu: 1}}}
  - {resources: {requests: {cpu: 2}}, containers: &asks [{name: a, image: a, resources: {requests: {cpu: 2}}}]}
  - {resources: {requests: {cpu: 1}}, containers: *asks}
  - {resources: {limits: {cpu: 1}}, containers: *asks}
  - {resources: {limits: {cpu: 1}}, initContainers: *asks}
  - {resources: {requests: {cpu: 1}}, containers: &limited [{name: a, image: a, resources: {limits: {cpu: 2}}}]}
  - {resources: {limits: {cpu: 2}}, containers: *limited}
  - {resources: {limits: {cpu: 1}}, containers: &bursts [{name: a, image: a, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}]}
  - {resources: {limits: {cpu: 1}}, initContainers: *bursts}
  - {resources: {limits: {hugepages-2Mi: 3Mi, cpu: 1}}}
  - {resources: {requests: {hugepages-2Mi: 2Mi, cpu: 1}}}
  - {resources: {requests: {hugepages-2Mi: 2Mi, cpu: 1}}, containers: &pages [{name: a, image: a, resources: {limits: {hugepages-2Mi: 2Mi, cpu: 1}}}]}
  - {resources: {limits: {hugepages-2Mi: 2Mi, cpu: 1}}, containers: *pages}
  - {resources: {limits: {hugepages-2Mi: 0, cpu: 1}}, containers: *pages}
  - {overhead: {cpu: 100m}}
  - {overhead: {cpu: -1}}
  - {containers: []}
  - {containers: null}
  - {containers: [{name: a, image: a}, {name: a, image: a}]}
  - {initContainers: [{name: app, image: a}]}
  - {initContainers: [{name: a, image: a, restartPolicy: Always, readinessProbe: {tcpSocket: {port: 80}}}]}
  - {initContainers: [{name: a, image: a, readinessProbe: {tcpSocket: {port: 80}}}]}
  - {initContainers: [{name: a, image: a, lifecycle: {preStop: {exec: {command: [a]}}}}]}
  - {initContainers: [{name: a, image: a, restartPolicy: Never}]}
  - {initContainers: [{name: a, image: a, restartPolicy: Sometimes}]}
  - {ephemeralContainers: [{name: a, image: a}]}
  - {hostname: a, subdomain: b, serviceAccountName: a.b, dnsPolicy: Default, os: {name: linux}}
  - {hostname: a.b}
  - {subdomain: a.b}
  - {serviceAccountName: A}
  - {dnsPolicy: default}
  - {os: {name: Linux}}
  - {restartPolicy: Sometimes}
  - {activeDeadlineSeconds: 0}
  - {hostUsers: false, hostnameOverride: a}
---
kinds: [Deployment]
at: POD.containers.0
cases:
  - {name: null}
  - {name: my_app}
  - {image: null}
  - {image: "app "}
  - {image: 1.10}
  - {imagePullPolicy: Always, terminationMessagePolicy: FallbackToLogsOnError}
  - {imagePullPolicy: always}
  - {terminationMessagePolicy: Logs}
  - {restartPolicy: Always}
  - {args: [--port, 80]}
  - {command: sleep}
  - {env: [{name: A, value: "1"}, {name: A}]}
  - {env: [{name: A, value: 1}]}
  - {env: [{value: a}]}
  - {env: [{name: A, value: "", valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
  - {env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
  - {ports: [{containerPort: 65535, hostPort: 0, name: h2c-web, protocol: SCTP}]}
  - {ports: [{containerPort: 65536}]}
  - {ports: [{containerPort: "80"}]}
  - {ports: [{name: web}]}
  - {ports: [{containerPort: 80, hostPort: 65536}]}
  - {ports: [{containerPort: 80, protocol: tcp}]}
  - {ports: [{containerPort: 80, name: fifteen-letters}]}
  - {ports: [{containerPort: 80, name: sixteen-letters1}]}
  - {ports: [{containerPort: 80, name: "80"}]}
  - {ports: [{containerPort: 80, name: a--b}]}
  - {ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}]}
  - {ports: [{containerPort: 80}, {containerPort: 80}]}
  - {ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80}]}
  - {ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80, hostPort: 80, protocol: UDP}]}
  - {ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80, hostIP: 0.0.0.0}]}
  - {livenessProbe: {httpGet: {port: http}, successThreshold: 1}, startupProbe: {grpc: {port: 80}}}
  - {livenessProbe: {httpGet: {port: "80"}}}
  - {livenessProbe: {httpGet: {path: /}}}
  - {livenessProbe: {}}
  - {livenessProbe: {exec: {}}}
  - {livenessProbe: {exec: {command: [a]}, tcpSocket: {port: 80}}}
  - {livenessProbe: {exec: {command: [a]}, periodSeconds: -1}}
  - {livenessProbe: {exec: {command: [a]}, successThreshold: 2}}
  - {readinessProbe: {exec: {command: [a]}, successThreshold: 2}}
---
kinds: [Pod, Deployment]
at: POD
with: {hostNetwork: true}
cases:
  - {containers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 80}]}]}
  - {containers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 81}]}]}
  - {initContainers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 81}]}]}
  - {containers: [&a {name: a, image: a, ports: [{containerPort: 80}]}, &b {name: b, image: a, ports: [{containerPort: 80}]}]}
  - {containers: [*a, {name: b, image: a, ports: [{containerPort: 80, hostPort: 80}]}]}
  - {containers: [*a], initContainers: [*b]}
  - {containers: [*a], initContainers: [{name: b, image: a, restartPolicy: Always, ports: [{containerPort: 80}]}]}
  - {initContainers: [{name: a, image: a, ports: [{containerPort: 80}, {containerPort: 80}]}]}
---
kinds: [Deployment, StatefulSet]
at: POD
with: {containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /data}]}]}
cases:
  - {}
  - {volumes: [{name: data}]}
  - {volumes: [{name: data}, {name: data}]}
  - {volumes: [{name: data}, {name: a.b}]}
  - {volumes: [{name: data}, {emptyDir: {}}]}
  - {volumes: [{name: data, emptyDir: {}, hostPath: {path: /a}}]}
  - {volumes: [{name: data, hostPath: {}}]}
  - {volumes: [{name: data, persistentVolumeClaim: {claimName: a}}]}
  - {volumes: [{name: data, persistentVolumeClaim: {}}]}
  - {volumes: [{name: data, ephemeral: {}}]}
  - {volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce]}}}}]}
  - {volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}
  - {volumes: [{name: data}], containers: [{name: a, image: a, volumeMounts: [{name: data}]}]}
  - {volumes: [{name: data}], containers: [{name: a, image: a, volumeMounts: [&mount {name: data, mountPath: /a}, *mount]}]}
