"""The family of cases about scores: one pod that fits, and preferences of every score plugin."""

from __future__ import annotations

from conformance.documents import HOSTNAME, ZONE, Json, object_name
from conformance.generate.cluster import SOFT_TAINTS, add_apps, add_nodes, add_running_pods
from conformance.generate.containers import sized_pod
from conformance.generate.dice import Dice
from conformance.generate.placement import PREFERRED, REQUIRED, add_preferences, affinity_of
from conformance.generate.scene import IMAGE, App, Scene, make, workload

MEBIBYTE = 2**20


def score_case(dice: Dice) -> tuple[Scene, Json]:
    scene = Scene(dice, pressure=0.15)
    add_nodes(scene, dice.randint(3, 6))
    add_apps(scene, 1)
    app = scene.apps[0]
    for running in add_running_pods(scene, dice.randint(4, 10)):
        _vary_running_pod(scene, app, running)
    if dice.chance(0.5):
        size = dice.pick(100, 400, 900, 2000) * MEBIBYTE
        for node in dice.some(scene.nodes, 1, 3):
            node["status"]["images"] = [{"names": [IMAGE], "sizeBytes": size}]
    pod = sized_pod(scene)
    add_preferences(scene, app, pod, odds=dice.pick(0.1, 0.4, 0.7))
    if dice.chance(0.25):
        pod["tolerations"] = [dice.choice(SOFT_TAINTS)]
    if dice.chance(0.4):  # a Service brings in the default spread constraints
        spec = {"selector": {"tier": app.labels["tier"]}, "ports": [{"port": 80}]}
        scene.cluster.append(make("Service", app.name, app.namespace, spec=spec))
    document = workload(dice.pick("Pod", "Pod", "Deployment"), app, pod)
    scene.manifests.append(document)
    return scene, {"about": "One pod has a choice of nodes.", "best_node_for": object_name(document)}


def _vary_running_pod(scene: Scene, app: App, running: Json) -> None:
    dice, spec = scene.dice, running["spec"]
    if dice.chance(0.15):
        del spec["containers"][0]["resources"]
    if dice.chance(0.25):
        running["metadata"]["labels"] = {**running["metadata"]["labels"], "app": app.name}
    term = {"labelSelector": {"matchLabels": {"app": app.name}}, "topologyKey": dice.pick(HOSTNAME, ZONE)}
    if dice.chance(0.15):
        weighted = {"weight": dice.randint(1, 100), "podAffinityTerm": term}
        affinity_of(spec, dice.pick("podAffinity", "podAntiAffinity"))[PREFERRED] = [weighted]
    elif dice.chance(0.06):
        affinity_of(spec, "podAffinity")[REQUIRED] = [term]
