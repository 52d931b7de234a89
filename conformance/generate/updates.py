"""The families of old and new pairs: small manifests that run, and a change to them."""

from __future__ import annotations

from copy import deepcopy

from conformance.cases import UPDATE
from conformance.documents import HOSTNAME, Json
from conformance.generate.dice import Dice
from conformance.generate.placement import REQUIRED
from conformance.generate.scene import App, Scene, container, make, pod_spec, workload

NODE_MILLICORES = 2000
NEW_IMAGE = "example.com/app:2.0"


def update_case(dice: Dice) -> tuple[Scene, Json]:
    scene = Scene(dice, pressure=1)
    scene.nodes = [small_node(f"node-{number + 1}") for number in range(dice.pick(1, 2, 2, 3))]
    scene.cluster += scene.nodes
    change = dice.weighted({_rollout: 9, _daemon_set: 2, _controller_field: 4, _job_field: 3, _other_field: 4})
    change(scene)
    return scene, {"about": "Random objects are applied, and then changed.", "then": [{"apply": UPDATE}]}


def race_case(dice: Dice) -> tuple[Scene, Json]:
    scene = Scene(dice, pressure=1)
    scene.nodes = [small_node(f"node-{number + 1}") for number in range(dice.pick(2, 2, 3))]
    scene.cluster += scene.nodes
    if dice.chance(0.25):
        scene.cluster.append(make("ResourceQuota", "team", spec={"hard": {"requests.cpu": dice.pick("2", "3", "4")}}))
    _racer(scene, "web", dice.pick("changed", "changed", "image"))
    for name in ("api", "jobs")[: dice.pick(1, 1, 2)]:
        _racer(scene, name, dice.pick("changed", "image", "scaled", "added", "added", "kept", "shrunk"))
    return scene, {"about": "Several workloads change in one apply.", "then": [{"apply": UPDATE}]}


def _racer(scene: Scene, name: str, fate: str) -> None:
    dice = scene.dice
    kind = dice.weighted({"Deployment": 6, "StatefulSet": 1, "DaemonSet": 1})
    old, most = _workload(kind, name, replicas=dice.pick(1, 2)), 400 if kind == "DaemonSet" else 1100
    if kind == "Deployment" and dice.chance(0.4):
        old["spec"]["strategy"] = dice.pick({"type": "Recreate"}, {"rollingUpdate": {"maxUnavailable": 1}})
    _constrain(dice, old, most)
    if fate == "added":
        scene.update.append(old)
        return
    new = _pair(scene, old)
    if fate == "changed":
        _constrain(dice, new, most)
    if fate in ("changed", "image"):
        pod_spec(new)["containers"][0]["image"] = NEW_IMAGE
    if kind != "DaemonSet":
        new["spec"]["replicas"] += {"scaled": 1, "shrunk": -1, "kept": 0}.get(fate, dice.pick(0, 0, 0, 1))


def small_node(name: str) -> Json:
    room = {"cpu": f"{NODE_MILLICORES}m", "memory": "8Gi", "pods": "110"}
    labels = {HOSTNAME: name, "kubernetes.io/os": "linux"}
    return make("Node", name, labels=labels, status={"capacity": room, "allocatable": room})


def _workload(kind: str, name: str, millicores: int = 100, replicas: int = 1) -> Json:
    app = App(name, "default", {"app": name, "tier": "back"})
    return workload(kind, app, {"containers": [container("app", millicores, 128)]}, replicas)


def _pair(scene: Scene, old: Json) -> Json:
    """Add the object before and after; return the latter, to be changed."""
    scene.manifests.append(old)
    scene.update.append(deepcopy(old))
    return scene.update[-1]


def _constrain(dice: Dice, document: Json, most: int) -> None:
    """Give the pods a size, and now and then a rule that allows one to a node."""
    pod = pod_spec(document)
    pod["containers"][0] = container(
        "app", dice.choice([size for size in (100, 400, 700, 1100, 1600) if size <= most]), 128
    )
    pod.pop("affinity", None)
    if dice.chance(0.3):
        term = {"labelSelector": {"matchLabels": {"app": document["metadata"]["name"]}}, "topologyKey": HOSTNAME}
        pod["affinity"] = {"podAntiAffinity": {REQUIRED: [term]}}
    if dice.chance(0.15):
        pod["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": dice.pick(8080, 8080, 8081)}]


def _rollout(scene: Scene) -> None:
    dice, nodes = scene.dice, len(scene.nodes)
    old = _workload(dice.weighted({"Deployment": 6, "StatefulSet": 1}), "web", replicas=dice.pick(1, nodes, nodes))
    if old["kind"] == "Deployment" and dice.chance(0.5):
        surge, unavailable = dice.pick((1, 0), (2, 0), ("100%", 0), (0, 1), (1, 1))
        rolling = {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
        old["spec"]["strategy"] = {"type": "Recreate"} if dice.chance(0.15) else rolling
    _constrain(dice, old, 1600)
    new = _pair(scene, old)
    if dice.chance(0.85):
        _constrain(dice, new, 1600)
    pod_spec(new)["containers"][0]["image"] = NEW_IMAGE
    new["spec"]["replicas"] = max(1, new["spec"]["replicas"] + dice.pick(0, 0, 0, 0, 0, 1, -1))
    if dice.chance(0.4):
        neighbour = _workload("Deployment", "other", dice.pick(200, 400), dice.randint(1, nodes))
        neighbour["spec"]["strategy"] = {"type": "Recreate"}
        if dice.chance(0.5):
            _pair(scene, neighbour)
        else:
            pod_spec(neighbour)["containers"][0] = container("app", dice.pick(400, 700, 1100), 128)
            scene.update.append(neighbour)


def _daemon_set(scene: Scene) -> None:
    dice, old = scene.dice, _workload("DaemonSet", "agent", scene.dice.pick(100, 300))
    if dice.chance(0.3):
        old["spec"]["updateStrategy"] = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
    pod_spec(_pair(scene, old))["containers"][0] = container("app", dice.pick(50, 200, 500, 800), 128)
    filler = _workload("Deployment", "web", dice.pick(1100, 1400, 1700), dice.pick(1, len(scene.nodes)))
    filler["spec"]["strategy"] = {"type": "Recreate"}
    _pair(scene, filler)


def _claim_spec(size: str) -> Json:
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}


def _put(dice: Dice, document: Json, *edits: tuple[str, object]) -> None:
    """Make one of the edits, each a dotted path and a value."""
    path, value = dice.choice(edits)
    *parents, last = path.split(".")
    for step in parents:
        document = document[int(step)] if step.isdigit() else document.setdefault(step, {})  # type: ignore[index]
    document[last] = value


def _controller_field(scene: Scene) -> None:
    dice = scene.dice
    kind = dice.pick("Deployment", "DaemonSet", "ReplicaSet", "StatefulSet", "StatefulSet", "StatefulSet")
    old = _workload(kind, "web")
    edits: list[tuple[str, object]] = [
        ("spec.selector.matchLabels.tier", "back"),
        ("spec.selector", {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}),
        ("spec.selector.matchExpressions", []),
        ("spec.minReadySeconds", 1),
        ("metadata.labels.version", "2"),
    ]
    if kind == "StatefulSet":
        template = {"metadata": {"name": "data", "labels": {"chart": "db-1.0.0"}}, "spec": _claim_spec("1Gi")}
        old["spec"].update(replicas=0, serviceName="web", volumeClaimTemplates=[template])
        edits += [
            ("spec.serviceName", "other"),
            ("spec.podManagementPolicy", dice.pick("Parallel", "OrderedReady")),
            ("spec.volumeClaimTemplates", []),
            ("spec.volumeClaimTemplates.0.metadata.labels.chart", "db-1.0.1"),
            ("spec.volumeClaimTemplates.0.metadata.annotations.note", "new"),
            ("spec.volumeClaimTemplates.0.spec", _claim_spec(dice.pick("2Gi", "1024Mi", "1073741824"))),
            ("spec.volumeClaimTemplates.0.spec.volumeMode", dice.pick("Filesystem", "Block")),
            ("spec.volumeClaimTemplates.0.kind", "PersistentVolumeClaim"),
        ]
    _put(dice, _pair(scene, old), *edits)


def _job_field(scene: Scene) -> None:
    dice, old = scene.dice, _workload(scene.dice.pick("Job", "Job", "Pod"), "task")
    pod = "spec.template.spec" if old["kind"] == "Job" else "spec"
    edits: list[tuple[str, object]] = [
        (f"{pod}.containers.0.image", NEW_IMAGE),
        (f"{pod}.containers.0.args", ["--all"]),
        (f"{pod}.containers.0.imagePullPolicy", dice.pick("IfNotPresent", "Always")),
        (f"{pod}.containers.0.resources.requests.cpu", dice.pick("0.1", "200m")),
        (f"{pod}.dnsPolicy", dice.pick("ClusterFirst", "Default")),
        (f"{pod}.nodeSelector", {"kubernetes.io/os": "linux"}),
        ("metadata.labels.version", "2"),
    ]
    if old["kind"] == "Job":
        edits += [
            ("spec.template.metadata.labels.tier", "front"),
            ("spec.backoffLimit", 2),
            ("spec.completions", 3),
            ("spec.completionMode", "NonIndexed"),
        ]
    _put(dice, _pair(scene, old), *edits)


def _other_field(scene: Scene) -> None:
    dice = scene.dice
    service = {"ports": [{"port": 80}], **dice.pick({}, {"clusterIP": "None"})}
    options: list[tuple[Json, list[tuple[str, object]]]] = [
        (
            make("PriorityClass", "high", value=10),
            [("value", 20), ("description", "new"), ("preemptionPolicy", dice.pick("Never", "PreemptLowerPriority"))],
        ),
        (make("RuntimeClass", "sandbox", handler="kata"), [("handler", "gvisor"), ("overhead.podFixed.cpu", "10m")]),
        (
            make("StorageClass", "disk", provisioner="example.com/disk"),
            [
                ("provisioner", "example.com/other"),
                ("parameters.type", "fast"),
                ("reclaimPolicy", dice.pick("Delete", "Retain")),
                ("volumeBindingMode", dice.pick("Immediate", "WaitForFirstConsumer")),
                ("allowVolumeExpansion", True),
            ],
        ),
        (
            make("PersistentVolumeClaim", "data", spec={**_claim_spec("2Gi"), "storageClassName": "disk"}),
            [
                ("spec.resources.requests.storage", dice.pick("1Gi", "2048Mi")),
                ("spec.storageClassName", "other"),
                ("spec.accessModes", ["ReadWriteMany"]),
                ("spec.volumeMode", dice.pick("Filesystem", "Block")),
            ],
        ),
        (make("Service", "web", spec=service), [("spec.clusterIP", "None"), ("spec.ports.0.port", 81)]),
        (
            make("ResourceQuota", "team", spec={"hard": {"pods": "5"}}),
            [("spec.hard.pods", "6"), ("spec.scopes", ["BestEffort"])],
        ),
    ]
    old, edits = dice.choice(options)
    _put(dice, _pair(scene, old), *edits)
