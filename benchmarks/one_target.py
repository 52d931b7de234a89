"""Repositories of plain manifests for one cluster. Each function writes one, and returns schedlint's arguments."""

from __future__ import annotations

import subprocess
from pathlib import Path

from benchmarks.manifests import (
    ZONE,
    companion,
    nodes_for,
    project,
    replicas_of,
    service,
    services,
    spread,
    team,
    workload,
    write,
)


def plain(root: Path, size: int) -> str:
    """SIZE services, on a cluster that is 60% full."""
    project(root, nodes_for(size))
    services(root, size)
    return "check"


def handwritten(root: Path, size: int) -> str:
    """As `plain`, with comments, block scalars, flow lists and anchors."""
    project(root, nodes_for(size))
    script = """          command: ["/bin/sh", "-c"]  # the image has no entry point
          args:
            - |
              set -eu
              exec server --port 8080
"""
    for index in range(size):
        deployment, *rest = service(index, space=team(index))
        deployment = deployment.replace("\n  labels:\n", "\n  labels: &labels\n", 1)
        deployment = deployment.replace(
            f"      labels:\n        app: svc-{index}\n", "      labels:\n        <<: *labels\n"
        )
        deployment = deployment.replace("          ports:\n", script + "          ports:\n")
        write(root / f"apps/{team(index)}/svc-{index}.yaml", "# Owned by the team.\n" + deployment, *rest)
    return "check"


def one_namespace(root: Path, size: int) -> str:
    """SIZE services with budgets, all in one namespace and one file, as `kustomize build` prints them."""
    project(root, nodes_for(size))
    write(root / "apps/all.yaml", *(text for index in range(size) for text in service(index, has_budget=True)))
    return "check"


def bulky(root: Path, size: int) -> str:
    """50 services beside SIZE CRDs and SIZE dashboards in ConfigMaps, each of about 400 kB."""
    plain(root, 50)
    field = """              field{0}:
                description: |-
                  What the field holds, at the length that generated
                  descriptions have. More: https://example.com/docs
                properties:
                  name:
                    type: string
                type: object
"""
    fields = "".join(map(field.format, range(1400)))
    panels = "".join(
        f'      {{"id": {n}, "title": "Panel {n}", "expr": "sum(rate(hits[5m]))"}},\n' for n in range(5500)
    )
    for index in range(size):
        body = f"""spec:
  group: example.com
  names: {{kind: Thing{index}, plural: thing{index}s}}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
{fields}"""
        crd = companion("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"thing{index}s.example.com", "", body)
        write(root / f"apps/crds/thing-{index}.yaml", crd)
        board = f"data:\n  board.json: |\n    [\n{panels}      {{}}]\n"
        write(root / f"apps/boards/board-{index}.yaml", companion("v1", "ConfigMap", f"board-{index}", "", board))
    return "check"


def daemons(root: Path, size: int) -> str:
    """15 DaemonSets and 100 services on SIZE nodes."""
    project(root, size)
    services(root, 100)
    write(root / "apps/agents.yaml", *(workload(f"agent-{n}", None, 50, 64, space="system") for n in range(15)))
    return "check"


def tight(root: Path, size: int) -> str:
    """SIZE services that ask for about 97% of the cluster."""
    project(root, nodes_for(size, 0.97))
    services(root, size)
    return "check"


def overfull(root: Path, size: int) -> str:
    """SIZE services that ask for about 115% of the cluster."""
    project(root, nodes_for(size, 1.15))
    services(root, size)
    return "check"


def budgets(root: Path, size: int, load: float = 0.6) -> str:
    """SIZE services with budgets on a cluster that is 60% full, losing each node and zone."""
    project(root, nodes_for(size, load))
    services(root, size, has_budget=True)
    return "check --survive node --survive zone"


def budgets_tight(root: Path, size: int) -> str:
    """As `budgets`, 80% full, so that the loss of a zone strands pods."""
    return budgets(root, size, 0.8)


def captured(root: Path, size: int) -> str:
    """SIZE services that already run, as a capture has them, and whose manifests ask for a little more cpu."""
    nodes = nodes_for(size)
    running, cursor = ["running:\n"], 0
    for index in range(size):
        hosts = [f"workers-{(cursor + replica) % nodes + 1}" for replica in range(replicas_of(index))]
        cursor += len(hosts)
        running.append(f"  - {{workload: Deployment/{team(index)}/svc-{index}, nodes: [{', '.join(hosts)}]}}\n")
    old = (service(index, space=team(index))[0].replace("cpu: 200m", "cpu: 150m") for index in range(size))
    project(root, nodes, more="---\n".join(["".join(running), *old]))
    services(root, size, has_budget=True)
    return "check"


def hook(root: Path, size: int) -> str:
    """One changed file of SIZE services in one target."""
    plain(root, size)
    return "check apps/team-0/svc-0.yaml"


def hook_tight(root: Path, size: int) -> str:
    """As `hook`, on a cluster that is 97% full."""
    tight(root, size)
    return "check apps/team-0/svc-0.yaml"


def scaled(root: Path, size: int) -> str:
    """20 services and a queue worker whose autoscaler may reach SIZE replicas, on a pool that may grow to 300."""
    plain(root, 20)
    cluster = root / "cluster.yaml"
    write(cluster, cluster.read_text().replace("count: 6", "count: {min: 6, max: 300}"))
    target = "  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}\n"
    scaler = companion(
        "autoscaling/v2", "HorizontalPodAutoscaler", "worker", "", f"spec:\n{target}  maxReplicas: {size}\n"
    )
    write(root / "apps/worker.yaml", workload("worker", 2, 1000, 1024, spread("worker", ZONE)), scaler)
    return "check"


def growing(root: Path, size: int) -> str:
    """SIZE services on a pool that starts at 3 nodes, and may grow to twice what they need."""
    project(root, 3)
    cluster = root / "cluster.yaml"
    write(cluster, cluster.read_text().replace("count: 3", f"count: {{min: 3, max: {nodes_for(size, 0.5)}}}"))
    services(root, size, has_budget=True)
    return "check"


def since(root: Path, size: int) -> str:
    """SIZE services in git, one of which has asked for more memory since the last commit."""
    plain(root, size)
    author = ("-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false")
    for words in (("init", "--quiet"), ("add", "."), (*author, "commit", "--quiet", "--no-verify", "--message=Add")):
        subprocess.run(["git", *words], cwd=root, check=True)
    changed = root / "apps/team-0/svc-0.yaml"
    write(changed, changed.read_text().replace("memory: ", "memory: 1"))
    return "check --since HEAD"


def plan(root: Path, size: int) -> str:
    """The fewest nodes for SIZE services."""
    plain(root, size)
    return "plan"
