"""What amends or refuses pods as they are created."""

from __future__ import annotations

from conformance.documents import Json
from conformance.generate.cluster import PRIORITIES, TAINTS
from conformance.generate.placement import node_label
from conformance.generate.scene import Scene, make


def add_classes(scene: Scene, pod: Json) -> None:
    dice = scene.dice
    if scene.find("PriorityClass") and dice.chance(0.7):
        pod["priorityClassName"] = dice.choice([*PRIORITIES, "high"])
    elif scene.risks(0.008):
        pod["priorityClassName"] = "critical"
    if scene.risks(0.07):
        pod["runtimeClassName"] = "sandbox"
        if not scene.risks(0.08):
            scene.declare(_runtime_class(scene))


def _runtime_class(scene: Scene) -> Json:
    dice = scene.dice
    overhead = {"podFixed": {"cpu": dice.pick("100m", "250m", "500m"), "memory": "128Mi"}}
    runtime = make("RuntimeClass", "sandbox", handler="sandbox", overhead=overhead)
    if dice.chance(0.5):
        runtime["scheduling"] = {"nodeSelector": dict([node_label(scene)]), "tolerations": [dice.choice(TAINTS)]}
    return runtime


def add_limit_range(scene: Scene, namespace: str) -> None:
    dice = scene.dice
    limits: list[Json] = [
        {"type": "Container", "defaultRequest": {"cpu": dice.pick("100m", "1"), "memory": "128Mi"}},
        {"type": "Container", "default": {"cpu": dice.pick("500m", "1", "2"), "memory": "2Gi"}},
        {"type": "Container", "max": {"cpu": dice.pick("1", "2", "4")}},
        {"type": "Container", "min": {"cpu": dice.pick("50m", "200m")}},
        {"type": "Container", "default": {"cpu": "2"}, "maxLimitRequestRatio": {"cpu": dice.pick("4", "20")}},
        {"type": "Pod", "min": {"memory": dice.pick("64Mi", "256Mi")}},
    ]
    scene.declare(make("LimitRange", "limits", namespace, spec={"limits": [dice.choice(limits)]}))


def add_quota(scene: Scene, namespace: str) -> None:
    dice = scene.dice
    pods = {"pods": str(dice.randint(3, 12))}
    cpu = {"requests.cpu": str(dice.randint(2, 10))}
    by_class = {"scopeName": "PriorityClass", "operator": "In", "values": [dice.choice(list(PRIORITIES))]}
    specs: list[Json] = [
        {"hard": pods},
        {"hard": cpu},
        {"hard": {**cpu, "requests.memory": f"{dice.randint(3, 12)}Gi"}},
        {"hard": {"limits.memory": "16Gi"}},
        {"hard": pods, "scopes": [dice.pick("NotBestEffort", "BestEffort", "NotTerminating")]},
        {"hard": {"pods": str(dice.randint(1, 4))}, "scopeSelector": {"matchExpressions": [by_class]}},
    ]
    add_quota_spec(scene, namespace, dice.choices(specs, (3, 3, 2, 0.5, 2, 1))[0])


def add_quota_spec(scene: Scene, namespace: str, spec: Json) -> None:
    # Always in the cluster: a quota that is applied with the pods refuses them all until its usage is first counted.
    scene.cluster.append(make("ResourceQuota", "quota", namespace, spec=spec))
