"""The pieces of which the benchmark's repositories are made."""

from __future__ import annotations

import random
from pathlib import Path

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
CONFIG = "version: 1\ninventory: cluster.yaml\n"
ONE_TARGET = CONFIG + "targets:\n  - {name: prod, paths: [apps]}\n"


def write(file: Path, *documents: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("---\n".join(documents), encoding="utf-8")


def project(root: Path, nodes: int, config: str = ONE_TARGET, more: str = "") -> None:
    write(root / ".schedlint.yaml", config)
    write(
        root / "cluster.yaml",
        f"""apiVersion: schedlint/v1
kind: Inventory
kubernetesVersion: "1.34"
pools:
  - name: workers
    count: {nodes}
    zones: [eu-1a, eu-1b, eu-1c]
    allocatable: {{cpu: 15890m, memory: 58Gi, pods: 110}}
{more}""",
    )


def spread(name: str, key: str) -> str:
    return f"""      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: {key}
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels:
              app: {name}
"""


def apart(name: str) -> str:
    return f"""      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: {HOST}
              labelSelector:
                matchLabels:
                  app: {name}
"""


def workload(name: str, replicas: int | str | None, cpu: int, memory: int, placement: str = "", space: str = "") -> str:
    """A Deployment, or with no replicas a DaemonSet. `cpu` is in thousandths and `memory` in MiB."""
    namespace = f"  namespace: {space}\n" if space else ""
    count = "" if replicas is None else f"  replicas: {replicas}\n"
    return f"""apiVersion: apps/v1
kind: {"DaemonSet" if replicas is None else "Deployment"}
metadata:
  name: {name}
{namespace}  labels:
    app: {name}
spec:
{count}  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
    spec:
{placement}      containers:
        - name: main
          image: example.com/{name}:1.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: LOG_LEVEL
              value: info
          readinessProbe:
            httpGet:
              path: /ready
              port: http
          resources:
            requests:
              cpu: {cpu}m
              memory: {memory}Mi
"""


def companion(version: str, kind: str, name: str, space: str, body: str) -> str:
    namespace = f"  namespace: {space}\n" if space else ""
    return f"apiVersion: {version}\nkind: {kind}\nmetadata:\n  name: {name}\n{namespace}{body}"


def budget(name: str, space: str) -> str:
    body = f"spec:\n  maxUnavailable: 1\n  selector:\n    matchLabels:\n      app: {name}\n"
    return companion("policy/v1", "PodDisruptionBudget", name, space, body)


def team(index: int) -> str:
    return f"team-{index // 10}"


def replicas_of(index: int) -> int:
    return random.Random(index).choice([2, 2, 3, 3, 4, 6])


def service(index: int, *, prefix: str = "svc", space: str = "", has_budget: bool = False) -> list[str]:
    """A Deployment and its Service, 1.5 cores on average. A third spread over zones, and a sixth keep apart."""
    name, dice = f"{prefix}-{index}", random.Random(-index - 1)
    placement = dice.choice(["", "", "", spread(name, ZONE), spread(name, ZONE), apart(name)])
    cpu, memory = dice.choice([100, 200, 250, 500, 650, 1000]), dice.choice([128, 256, 512, 1024, 2048])
    return [
        workload(name, replicas_of(index), cpu, memory, placement, space),
        companion("v1", "Service", name, space, f"spec:\n  selector:\n    app: {name}\n  ports:\n    - port: 80\n"),
        *([budget(name, space)] if has_budget else []),
    ]


def services(root: Path, count: int, *, has_budget: bool = False) -> None:
    for index in range(count):
        write(root / f"apps/{team(index)}/svc-{index}.yaml", *service(index, space=team(index), has_budget=has_budget))


def nodes_for(count: int, load: float = 0.6) -> int:
    """Enough nodes that `count` services ask for about `load` of their cpu."""
    return max(6, round(count * 1.5 / 15.89 / load))
