"""Workloads that mix all the constraints, and the family of cases that only applies them."""

from __future__ import annotations

from conformance.documents import Json
from conformance.generate.admission import add_classes, add_limit_range, add_quota
from conformance.generate.cluster import populate
from conformance.generate.containers import add_host_port, sized_pod
from conformance.generate.dice import Dice
from conformance.generate.placement import add_node_rules, add_pod_rules, add_preferences
from conformance.generate.scene import App, Scene, workload
from conformance.generate.storage import add_claim, add_claim_template

KINDS = {
    "Deployment": 48.0,
    "StatefulSet": 20,
    "DaemonSet": 9,
    "Job": 7,
    "Pod": 8,
    "ReplicaSet": 5,
    "ReplicationController": 3,
}


def random_pod(scene: Scene, app: App) -> Json:
    pod = sized_pod(scene)
    if scene.risks(0.1):
        add_host_port(scene, pod)
    add_node_rules(scene, pod)
    add_pod_rules(scene, app, pod)
    add_preferences(scene, app, pod, odds=0.12)
    add_classes(scene, pod)
    return pod


def add_workload(scene: Scene, app: App, kind: str) -> None:
    dice = scene.dice
    most = {"Pod": 1, "Job": 2}.get(kind, len(scene.nodes) + scene.risks(0.5))
    replicas = dice.randint(1, most)
    document = workload(kind, app, random_pod(scene, app), replicas)
    if kind == "StatefulSet" and dice.chance(0.5):
        document["spec"]["podManagementPolicy"] = "Parallel"
    if kind == "StatefulSet" and scene.risks(0.4):
        add_claim_template(scene, app, document, replicas + dice.pick(-1, 0, 0, 0, 1, 1, 2))
    elif kind != "DaemonSet" and scene.risks(0.08):
        add_claim(scene, app, document, dice.pick("ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod"))
    scene.manifests.append(document)


def apply_case(dice: Dice) -> tuple[Scene, Json]:
    apps = dice.pick(1, 2, 2, 3, 3, 4)
    # The more workloads, the lighter each, so that about half of the cases fail at any size.
    scene = Scene(dice, pressure={1: 1.6, 2: 1.0, 3: 0.75, 4: 0.6}[apps])
    populate(scene, dice.randint(2, 6), apps)
    for app in scene.apps:
        add_workload(scene, app, dice.weighted(KINDS))
    if scene.risks(0.12):
        add_limit_range(scene, dice.choice(scene.apps).namespace)
    if scene.risks(0.12):
        add_quota(scene, dice.choice(scene.apps).namespace)
    return scene, {"about": "Random workloads are applied to a random cluster."}
