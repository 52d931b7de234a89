"""The pods that an inventory lists, and the workloads that they belong to."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.kube.labels import POD_TEMPLATE_HASH, ROLLOUT_TEMPLATE_HASH
from schedlint.kube.objects import Objects
from schedlint.kube.pods import PodSpec
from schedlint.kube.refs import ObjectRef
from schedlint.kube.requests import pod_requests
from schedlint.kube.selectors import Labels
from schedlint.kube.taints import CONDITION_PREFIX, Toleration
from schedlint.kube.workloads import Workload
from schedlint.scheduler.node_index import NodeIndex

_CONTROLLERS = {"DaemonSet": "DaemonSet", "Node": "DaemonSet", "Job": "Job", "CronJob": "Job", "Pod": "Pod"}
_LONGEST_CHAIN = 8


class Running(NamedTuple):
    """Like pods of one owner, with the node of each. `workload` is the first of them, under the owner's name."""

    workload: Workload
    nodes: list[int]


def root_owner(workload: Workload, objects: Objects) -> ObjectRef:
    """The workload that a user wrote. A ReplicaSet that is not listed is seen through by its name."""
    ref, owner = workload.ref, workload.owner
    for _ in range(_LONGEST_CHAIN):
        if owner is None:
            break
        ref, listed = owner, objects.get(Workload, owner)
        owner = listed.owner if listed else None
        for key, kind in ((POD_TEMPLATE_HASH, "Deployment"), (ROLLOUT_TEMPLATE_HASH, "Rollout")):
            suffix = f"-{workload.pod_labels.get(key)}"
            if listed is None and ref.kind == "ReplicaSet" and ref.name.endswith(suffix):
                owner = ObjectRef(kind, ref.namespace, ref.name.removesuffix(suffix))
    return ref


def _by_ordinal(pod: Workload) -> tuple[int, str]:
    return len(pod.ref.name), pod.ref.name


def running_pods(objects: Objects, index: NodeIndex) -> dict[ObjectRef, list[Running]]:
    """The bound pods by their root owner. Finished and terminating ones hold nothing for long."""
    found: dict[ObjectRef, dict[frozenset[tuple[str, str]], list[Running]]] = {}
    pods = [each for each in objects.all(Workload) if each.ref.kind == "Pod" and each.spec.node_name in index.number]
    for pod in sorted(pods, key=_by_ordinal):
        if pod.finished or pod.terminating:
            continue
        root = root_owner(pod, objects)
        controller = _CONTROLLERS.get(root.kind, "ReplicaSet")
        spec = pod.spec._replace(node_name="")
        if controller == "DaemonSet":  # each has an affinity for its own node
            spec = spec._replace(required_nodes=None)
        alike = found.setdefault(root, {}).setdefault(frozenset(pod.pod_labels.items()), [])
        same = next((each for each in alike if each.workload.spec == spec), None)
        if same is None:
            same = Running(pod._replace(ref=root, controller=controller, spec=spec, finishes=controller == "Job"), [])
            alike.append(same)
        same.nodes.append(index.number[pod.spec.node_name])
    return {root: [each for alike in groups.values() for each in alike] for root, groups in found.items()}


def schedules_alike(running: Workload, spec: PodSpec, labels: Labels) -> bool:
    """Whether an update to this spec and these labels changes nothing that the scheduler filters by."""
    old = running.spec
    return (
        labels.items() <= running.pod_labels.items()
        and pod_requests(old) == pod_requests(spec)
        and old.node_selector == spec.node_selector
        and (running.controller == "DaemonSet" or old.required_nodes == spec.required_nodes)
        and {port[:3] for port in old.host_ports} == {port[:3] for port in spec.host_ports}
        and _rules(old) == _rules(spec)
        and _tolerations(old) <= _tolerations(spec)
        and {each.claim_name for each in spec.volumes} <= {"", *(each.claim_name for each in old.volumes)}
    )


def _tolerations(spec: PodSpec) -> set[Toleration]:
    """Without those for node conditions, which admission and the DaemonSet controller add."""
    return {each for each in spec.tolerations if not each.key.startswith(CONDITION_PREFIX)}


def _rules(spec: PodSpec) -> list[object]:
    # The API server merges matchLabelKeys into the selector's expressions, so only the rest can be compared.
    terms = [(term.topology_key, term.selector, term.match_label_keys) for term in spec.affinity + spec.anti_affinity]
    terms += [(rule.topology_key, rule.selector, rule.match_label_keys) for rule in spec.spread]
    return [
        *(
            (key, selector and (sorted(selector.match_labels), keys or selector.expressions))
            for key, selector, keys in terms
        ),
        *(rule._replace(selector=None) for rule in spec.spread),
    ]
