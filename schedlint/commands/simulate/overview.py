"""Where every pod lands, and how full each node is."""

from collections import Counter
from collections.abc import Sequence

from schedlint.commands.check import CheckResult
from schedlint.commands.result import Report
from schedlint.commands.scenarios import AnalysedScenario, analyse
from schedlint.commands.simulate.aftermath import Aftermath
from schedlint.commands.simulate.pending import pending_views
from schedlint.commands.simulate.view import (
    BeforeView,
    NodeGroupView,
    NodeView,
    PoolView,
    SimulationView,
    TargetView,
    TotalsView,
    WorkloadView,
)
from schedlint.commands.simulate.what_ifs import WhatIfs, prepare, require_nodes
from schedlint.commands.views import (
    findings_in,
    growth,
    left_to_node_pools,
    not_checked,
    pods_by,
    preemptions,
    remarks_on,
    usage,
    zone_of,
)
from schedlint.controlplane.pod_set import replicas_in
from schedlint.diagnostics.issue import InputError
from schedlint.kube.nodes import group_names
from schedlint.kube.quantity import CPU, MEMORY, PODS
from schedlint.kube.refs import ObjectRef
from schedlint.kube.requests import qos_class
from schedlint.kube.workloads import Workload
from schedlint.progress import tracked
from schedlint.project.request import Request
from schedlint.scheduler.masks import members
from schedlint.simulation.placement import Placement

_NO_INVENTORY = (
    "simulate needs an inventory: pass --inventory FILE, or set `inventory` in .schedlint.yaml "
    "(`schedlint init` writes one to start from)"
)


def simulate(request: Request, what_ifs: WhatIfs) -> tuple[SimulationView, CheckResult]:
    """With what `check` finds in the same input. Raises InputError."""
    targets, result = analyse(request)
    skipped = [target.name for target in targets if target.analysis.cluster is None]
    if len(skipped) == len(targets):
        raise InputError(_NO_INVENTORY)
    simulated = prepare(targets, what_ifs, request.namespace)
    require_nodes(what_ifs, [target.analysis.placement for target, _ in simulated])
    as_written = (target for target in targets if target.analysis.cluster is not None)
    views: list[TargetView] = []
    for (target, scalings), original in zip(tracked("simulating", simulated), as_written, strict=True):
        aftermath = Aftermath(target.analysis.placement, what_ifs)
        steps, before = scalings + aftermath.steps, None
        if steps:
            is_same = not scalings and target.analysis.cluster is original.analysis.cluster
            analysis = target.analysis if is_same else original.analysis.in_detail()
            before = _Overview(target._replace(analysis=analysis), analysis.placement).totals()
        views.append(_Overview(target, aftermath.placement).view(steps, aftermath, before, targets, result.report))
    return {"version": 1, "targets": views, "withoutInventory": skipped}, result


def leaves_pending(view: SimulationView) -> bool:
    """Whether a pod is left without a node, now or at its next restart, or a drain hangs."""
    return any(
        target["pending"]
        or target["refused"]
        or target["atRestart"]["pending"]
        or any(workload["status"] == "pending" for workload in target["workloads"])
        for target in view["targets"]
    )


class _Overview:
    """Pods on a lost node count nowhere but on that node."""

    def __init__(self, target: AnalysedScenario, placement: Placement) -> None:
        self._target, self._placement, self._plane = target, placement, target.analysis.plane
        self._state, nodes = placement.state, self._plane.nodes.nodes
        self._names, self._zones = [node.name for node in nodes], [zone_of(node) for node in nodes]
        asked = {name for pod in self._plane.pods.pods for name in pod.requests}
        self._resources = [CPU, MEMORY, *sorted(asked - {CPU, MEMORY, PODS}), PODS]
        groups, number = group_names(nodes), self._plane.nodes.number
        self._groups = [groups[number[node.replaces or node.name]] for node in nodes]
        self._pools = [node.pool or group for node, group in zip(nodes, self._groups, strict=True)]

    def totals(self) -> BeforeView:
        state, present = self._state, members(self._state.present)
        qos: Counter[str] = Counter()
        for pod, nodes in state.nodes_of.items():
            qos[qos_class(pod.spec)] += sum(count for node, count in nodes.items() if not state.lost >> node & 1)
        pending = sum(map(replicas_in, self._placement.waiting.values()))
        parts: dict[tuple[str, str], list[int]] = {}
        for node in present:
            parts.setdefault((self._pools[node], self._zones[node]), []).append(node)
        return {
            "summary": {**self._totals(present), "pending": pending, "qos": dict(+qos)},
            "pools": [self._pool(*key, part) for key, part in sorted(parts.items())],
        }

    def view(
        self,
        steps: list[str],
        aftermath: Aftermath,
        before: BeforeView | None,
        targets: Sequence[AnalysedScenario],
        report: Report,
    ) -> TargetView:
        target, plane, present, totals = self._target, self._plane, members(self._state.present), self.totals()
        refused = dict.fromkeys(workload.ref for workload in target.analysis.refused.all(Workload))
        return {
            "name": target.name,
            "cluster": plane.cluster.name or None,
            "whatIfs": steps,
            "summary": totals["summary"],
            "zones": sorted(self._split(self._zones, present), key=lambda zone: zone["name"]),
            "groups": self._split(self._groups, present),
            "pools": totals["pools"],
            "nodes": list(map(self._node, present)),
            "workloads": list(map(self._workload, dict.fromkeys((*plane.subjects, *refused)))),
            "pending": pending_views(self._placement),
            "grown": growth(self._placement.queue),
            "preemptions": preemptions(self._placement.queue.evictions, plane),
            "moved": aftermath.moved,
            "refused": aftermath.refused,
            "down": aftermath.down,
            "upgrades": aftermath.upgrades,
            "atRestart": aftermath.at_restart,
            "before": before,
            "findings": findings_in(target, report),
            "notChecked": not_checked(target, targets, report),
        }

    def _totals(self, nodes: Sequence[int]) -> TotalsView:
        state = self._state
        up = [node for node in nodes if not state.lost >> node & 1]
        return {
            "nodes": len(nodes),
            "lost": len(nodes) - len(up),
            "pods": sum(sum(state.pods_on[node].values()) for node in up),
            "usage": usage(state, up, self._resources),
        }

    def _pool(self, name: str, zone: str, nodes: Sequence[int]) -> PoolView:
        first, *others = (self._state.nodes.nodes[node].taints for node in nodes)
        taints = [str(taint) for taint in first if all(taint in other for other in others)]
        return {"name": name, "zone": zone, "taints": taints, **self._totals(nodes)}

    def _split(self, keys: Sequence[str], nodes: Sequence[int]) -> list[NodeGroupView]:
        parts: dict[str, list[int]] = {}
        for node in nodes:
            parts.setdefault(keys[node], []).append(node)
        return [{"name": name, **self._totals(part)} for name, part in parts.items()]

    def _node(self, number: int) -> NodeView:
        state, index = self._state, self._state.nodes
        marks = {"lost": state.lost, "drained": state.drained, "cordoned": index.cordoned, "added": index.standby}
        pods: Counter[str] = Counter()
        for pod, count in state.pods_on[number].items():
            pods[pod.owner.id] += count
        return {
            "name": self._names[number],
            "zone": self._zones[number],
            "group": self._groups[number],
            "pool": self._pools[number],
            "state": next((mark for mark, nodes in marks.items() if nodes >> number & 1), "ready"),
            "taints": list(map(str, index.nodes[number].taints)),
            "usage": usage(state, [number], self._resources),
            "pods": dict(pods),
        }

    def _workload(self, ref: ObjectRef) -> WorkloadView:
        status, pod_sets = self._target.analysis.status(ref, self._placement), self._plane.subjects.get(ref, [])
        pods, state = [pod for pod_set in pod_sets for pod in pod_set.pods], self._state
        up = {node: count for node, count in state.replicas_by_node(pods).items() if not state.lost >> node & 1}
        classes = {qos_class(pod_set.spec) for pod_set in pod_sets}
        remarks = [remark for pod_set in pod_sets for remark in remarks_on(pod_set, self._plane)]
        if any(pod_set.runs_later for pod_set in pod_sets):
            remarks.append("its pods come and go, so they are tried last and hold no room")
        return {
            "object": ref.id,
            "status": status.state,
            "desired": status.desired,
            "placed": status.placed,
            "qosClass": classes.pop() if len(classes) == 1 else None,
            "zones": dict(sorted(pods_by(self._zones, up).items())),
            "nodes": pods_by(self._names, up),
            "provisioned": left_to_node_pools(pods, self._placement.queue),
            "remarks": self._target.refusals(ref) + remarks,
        }
