"""What the controllers add to a pod template, and how many pods they make."""

from __future__ import annotations

from schedlint.kube import labels as keys
from schedlint.kube.governance import Autoscaler
from schedlint.kube.pods import PodSpec
from schedlint.kube.taints import CONDITION_PREFIX, NO_EXECUTE, NO_SCHEDULE, NOT_READY, UNREACHABLE, Toleration
from schedlint.kube.workloads import Workload
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins import node_affinity

_DAEMON_TOLERATIONS = (
    *(Toleration(key, "Exists", "", NO_EXECUTE) for key in (NOT_READY, UNREACHABLE)),
    *(
        Toleration(CONDITION_PREFIX + condition, "Exists", "", NO_SCHEDULE)
        for condition in ("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable")
    ),
)
_HOST_NETWORK_TOLERATION = Toleration(f"{CONDITION_PREFIX}network-unavailable", "Exists", "", NO_SCHEDULE)


def revision_key(workload: Workload) -> str | None:
    if workload.controller == "Deployment":
        return keys.ROLLOUT_TEMPLATE_HASH if workload.ref.kind == "Rollout" else keys.POD_TEMPLATE_HASH
    return keys.CONTROLLER_REVISION_HASH if workload.controller in ("StatefulSet", "DaemonSet") else None


def pod_labels(workload: Workload, *, revision: int = 1, position: int = 0) -> dict[str, str]:
    """The template's labels with the controller's. A stand-in takes the place of each hash."""
    labels, name = dict(workload.pod_labels), workload.ref.name
    if key := revision_key(workload):
        labels[key] = f"{name}-revision-{revision}"
    if workload.controller == "StatefulSet":
        ordinal = workload.first_ordinal + position
        labels |= {keys.POD_NAME: f"{name}-{ordinal}", keys.POD_INDEX: str(ordinal)}
    elif workload.controller == "DaemonSet":
        labels[keys.POD_TEMPLATE_GENERATION] = str(revision)
    elif workload.controller == "Job":
        labels = dict.fromkeys(keys.JOB_KEYS, name) | labels
        if workload.indexed:
            labels[keys.JOB_COMPLETION_INDEX] = str(position)
    return labels


def pod_spec(workload: Workload) -> PodSpec:
    spec = workload.spec
    if workload.controller != "DaemonSet":
        return spec
    added = (*_DAEMON_TOLERATIONS, _HOST_NETWORK_TOLERATION) if spec.host_network else _DAEMON_TOLERATIONS
    return spec._replace(tolerations=spec.tolerations + added)


def daemon_nodes(workload: Workload, index: NodeIndex) -> int:
    """The nodes that get a pod. The controller decides before admission has added anything."""
    spec = pod_spec(workload)
    nodes = node_affinity.matching(spec, index) & ~index.repelling(spec.tolerations)
    return nodes & index.named(spec.node_name) if spec.node_name else nodes


def wanted_replicas(workload: Workload, autoscaler: Autoscaler | None) -> int:
    if workload.idle:
        return 0
    if autoscaler and not workload.replicas_written:
        return max(1, autoscaler.minimum)
    return workload.replicas
