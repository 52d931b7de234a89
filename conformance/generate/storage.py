"""Claims and static volumes. Nothing here needs a provisioner, since the recordings have none."""

from __future__ import annotations

from conformance.documents import HOSTNAME, ZONE, Json
from conformance.generate.scene import App, Scene, make, pod_spec


def _volume(scene: Scene, name: str, storage_class: str, mode: str, size: str, node: Json) -> Json:
    """A volume that is tied to the node, to the node's zone, or to nothing."""
    node_labels = node["metadata"]["labels"]
    spec: Json = {"capacity": {"storage": size}, "accessModes": [mode], "storageClassName": storage_class}
    spec["csi"] = {"driver": "disk.example.com", "volumeHandle": name}
    tie = scene.dice.weighted({HOSTNAME: 4, ZONE: 4, "zone label": 1, "nothing": 1})
    if tie in node_labels:
        requirement = {"key": tie, "operator": "In", "values": [node_labels[tie]]}
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [{"matchExpressions": [requirement]}]}}
    # The scheduler reads a zone label only on a volume that is bound already.
    labelled = tie == "zone label" and ZONE in node_labels and not storage_class
    return make("PersistentVolume", name, labels={ZONE: node_labels[ZONE]} if labelled else None, spec=spec)


def _claim_spec(storage_class: str, mode: str) -> Json:
    return {"accessModes": [mode], "storageClassName": storage_class, "resources": {"requests": {"storage": "5Gi"}}}


def _add_class_with_volumes(scene: Scene, app: App, mode: str, count: int, binding: str) -> str:
    dice = scene.dice
    name = f"{app.name}-disks"
    scene.cluster.append(
        make("StorageClass", name, provisioner="kubernetes.io/no-provisioner", volumeBindingMode=binding)
    )
    nodes = dice.sample(scene.nodes, len(scene.nodes))
    for index in range(count):
        size = "1Gi" if scene.risks(0.07) else dice.pick("5Gi", "10Gi")
        scene.cluster.append(_volume(scene, f"{name}-{index}", name, mode, size, nodes[index % len(nodes)]))
    return name


def add_claim(scene: Scene, app: App, document: Json, mode: str) -> None:
    """Mount one claim in all of the workload's pods."""
    dice = scene.dice
    name = f"{app.name}-data"
    pod_spec(document)["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]
    if scene.risks(0.04):
        return
    if dice.chance(0.55):
        volume = _volume(scene, name, "", mode, "5Gi", dice.choice(scene.nodes))
        volume["spec"]["claimRef"] = {"namespace": app.namespace, "name": name}
        spec = {**_claim_spec("", mode), "volumeName": name}
        scene.cluster += [volume, make("PersistentVolumeClaim", name, app.namespace, spec=spec)]
    else:
        binding, count = dice.pick(("WaitForFirstConsumer", 2), ("WaitForFirstConsumer", 1), ("Immediate", 1))
        spec = _claim_spec(_add_class_with_volumes(scene, app, mode, count, binding), mode)
        scene.manifests.append(make("PersistentVolumeClaim", name, app.namespace, spec=spec))


def add_claim_template(scene: Scene, app: App, document: Json, volumes: int) -> None:
    mode = scene.dice.pick("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod")
    storage_class = _add_class_with_volumes(scene, app, mode, volumes, "WaitForFirstConsumer")
    document["spec"]["volumeClaimTemplates"] = [
        {"metadata": {"name": "data"}, "spec": _claim_spec(storage_class, mode)}
    ]
