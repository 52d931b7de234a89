"""Write a large, schedulable case: python -m benchmarks.make_fleet OUT --nodes N --services S --replicas R

OUT gets cluster.yaml (Node objects) and manifests/ (one file a service: Deployment, Service,
PodDisruptionBudget). Services differ in size and constraints. The output is the same on every run.
"""

from __future__ import annotations

import argparse
import random
from pathlib import Path

from benchmarks.manifests import ZONE, spread

ZONES, POOLS = 3, 5

NODE = """\
---
apiVersion: v1
kind: Node
metadata:
  name: node-{i}
  labels:
    kubernetes.io/hostname: node-{i}
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: zone-{zone}
    pool: pool-{pool}
spec:
  taints: {taints}
status:
  allocatable:
    cpu: "{cpu}"
    memory: {memory}Gi
    pods: "110"
"""
SERVICE = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
  labels:
    app: {name}
spec:
  replicas: {replicas}
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
    spec:
{constraints}      containers:
        - name: app
          image: example.com/{name}:1.0
          ports:
            - containerPort: 8080
          env:
            - name: LOG_LEVEL
              value: info
          readinessProbe:
            httpGet:
              path: /ready
              port: 8080
          resources:
            requests:
              cpu: {cpu}m
              memory: {memory}Mi
---
apiVersion: v1
kind: Service
metadata:
  name: {name}
spec:
  selector:
    app: {name}
  ports:
    - port: 80
      targetPort: 8080
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {name}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: {name}
"""
ANTI_AFFINITY = """\
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  app: {name}
              topologyKey: kubernetes.io/hostname
"""
SPREAD = spread("{name}", ZONE)
POOL = """\
      nodeSelector:
        pool: pool-{pool}
      tolerations:
        - key: dedicated
          operator: Exists
"""
DECLARED_POOL = """\
  - name: pool-{pool}
    count: {count}
    zones: [{zones}]
    labels: {{pool: pool-{pool}}}
    taints: {taints}
    allocatable: {{cpu: {cpu}, memory: {memory}Gi, pods: 110}}
"""


def pool_fields(pool: int) -> dict[str, object]:
    taints = "[{key: dedicated, value: batch, effect: NoSchedule}]" if pool == 0 else "[]"
    cpu = 16 + 8 * pool
    return {"pool": pool, "taints": taints, "cpu": cpu, "memory": 4 * cpu}


def declare(out: Path, nodes: int) -> None:
    """Gives a fleet a config, and the same nodes as a declared inventory."""
    zones = ", ".join(f"zone-{zone}" for zone in range(ZONES))
    pools = (DECLARED_POOL.format(count=nodes // POOLS, zones=zones, **pool_fields(pool)) for pool in range(POOLS))
    (out / "cluster.yaml").write_text("apiVersion: schedlint/v1\nkind: Inventory\npools:\n" + "".join(pools))
    config = "version: 1\ninventory: cluster.yaml\ntargets:\n  - {name: prod, paths: [manifests]}\n"
    (out / ".schedlint.yaml").write_text(config)


def make_fleet(out: Path, nodes: int, services: int, replicas: int) -> None:
    draw = random.Random(0)
    (out / "manifests").mkdir(parents=True, exist_ok=True)
    with (out / "cluster.yaml").open("w") as cluster:
        for i in range(nodes):
            cluster.write(NODE.format(i=i, zone=i % ZONES, **pool_fields(i // ZONES % POOLS)))
    for i in range(services):
        name = f"service-{i}"
        chosen = [part for part, odds in ((ANTI_AFFINITY, 0.3), (SPREAD, 0.4), (POOL, 0.4)) if draw.random() < odds]
        text = SERVICE.format(
            name=name,
            replicas=draw.randint(2, 2 * replicas - 2),
            constraints="".join(chosen).format(name=name, pool=draw.randrange(POOLS)),
            cpu=draw.randrange(50, 900, 10),
            memory=draw.randrange(64, 3072, 32),
        )
        (out / "manifests" / f"{name}.yaml").write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--nodes", type=int, default=500)
    parser.add_argument("--services", type=int, default=1000)
    parser.add_argument("--replicas", type=int, default=10, help="mean replicas of a service")
    args = parser.parse_args()
    make_fleet(args.out, args.nodes, args.services, args.replicas)


if __name__ == "__main__":
    main()
