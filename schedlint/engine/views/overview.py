"""Where every pod lands, and how full each node is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap

from schedlint.checks.rows import row_of
from schedlint.engine.prepare import Prepared
from schedlint.engine.result import Report
from schedlint.engine.views import outcomes
from schedlint.engine.views.nodes import group_names, pods_by, shown_resources, usage, zone_of
from schedlint.engine.views.reasons import detail
from schedlint.engine.views.what_ifs import WhatIfs, disrupt, require_nodes, scaled, with_workloads
from schedlint.engine.views.words import Data
from schedlint.kube.problem import InputError
from schedlint.kube.requests import qos_class
from schedlint.kube.words import some
from schedlint.kube.workloads import Workload
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.events import first_rejections
from schedlint.scheduler.masks import members
from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.diagnosis import event_of
from schedlint.simulation.needs import replicas_in
from schedlint.simulation.run import Run

_NO_INVENTORY = (
    "simulate needs an inventory: pass --inventory FILE, or set `inventory` in .schedlint.yaml "
    "(`schedlint init` writes one to start from)"
)


def simulate(targets: Sequence[Prepared], what_ifs: WhatIfs, report: Report, namespace: str | None) -> Data:
    """`report` is what `check` finds in the same input, without the what-ifs."""
    if all(target.cluster is None for target in targets):
        raise InputError(_NO_INVENTORY)
    runs = [
        (target, list(changes), outcomes.scored_fully(with_workloads(target.context, list(changes.values()))))
        for target, changes in zip(targets, scaled(targets, what_ifs.scale, namespace), strict=True)
        if target.cluster is not None
    ]
    require_nodes(what_ifs, [context.applied.main.state for _, _, context in runs])
    views = []
    for target, scalings, context in runs:
        run = context.applied.main
        verdicts = {admitted: row_of(admitted, context).verdict for admitted in context.world.own.values()}
        aftermath = disrupt(run, what_ifs)
        cluster = run.placer.world.cluster
        views.append(
            {
                "name": target.name,
                "cluster": cluster.name or None,
                "whatIfs": scalings + aftermath.steps,
                **_Survey(run, aftermath.waiting).view(target, verdicts),
                "moved": aftermath.moved,
                "refused": aftermath.refused,
                "down": aftermath.down,
                "findings": outcomes.describe_findings(outcomes.findings_in(report, target)),
                "notChecked": outcomes.unchecked(target, report),
            }
        )
    skipped = [target.name for target in targets if target.cluster is None]
    return {"version": 1, "targets": views, "withoutInventory": skipped}


class _Survey:
    """Pods on a lost node count nowhere but on that node."""

    def __init__(self, run: Run, waiting: Sequence[Need]) -> None:
        self._run, self._state, self._world = run, run.state, run.placer.world
        nodes = self._world.nodes.nodes
        self._names, self._zones = [node.name for node in nodes], [zone_of(node) for node in nodes]
        self._groups, self._resources = group_names(nodes), shown_resources(self._world)
        self._waiting = self._world.by_workload(waiting)

    def view(self, target: Prepared, verdicts: Mapping[Admitted, str]) -> Data:
        state, world = self._state, self._world
        present = members(state.present)
        qos: Counter[str] = Counter()
        for pod, nodes in state.nodes_of.items():
            qos[qos_class(pod.spec)] += sum(count for node, count in nodes.items() if not state.lost >> node & 1)
        pending = [self._pending(admitted, needs) for admitted, needs in self._waiting.items()]
        return {
            "summary": self._totals(present) | {"pending": sum(each["pods"] for each in pending), "qos": dict(+qos)},
            "zones": sorted(self._split(self._zones, present), key=lambda zone: zone["name"]),
            "groups": self._split(self._groups, present),
            "nodes": list(map(self._node, present)),
            "workloads": [*starmap(self._workload, verdicts.items()), *self._refused(target)],
            "pending": pending,
            "grown": outcomes.growth(self._run.placer),
            "preemptions": outcomes.preemptions(self._run.placer.evictions, world),
        }

    def _totals(self, nodes: Sequence[int]) -> Data:
        state = self._state
        up = [node for node in nodes if not state.lost >> node & 1]
        return {
            "nodes": len(nodes),
            "lost": len(nodes) - len(up),
            "pods": sum(sum(state.pods_on[node].values()) for node in up),
            "usage": usage(state, up, self._resources),
        }

    def _split(self, keys: Sequence[str], nodes: Sequence[int]) -> list[Data]:
        parts: dict[str, list[int]] = {}
        for node in nodes:
            parts.setdefault(keys[node], []).append(node)
        return [{"name": name, **self._totals(part)} for name, part in parts.items()]

    def _node(self, number: int) -> Data:
        state, index = self._state, self._state.nodes
        marks = {"lost": state.lost, "drained": state.drained, "cordoned": index.cordoned, "added": index.standby}
        pods: Counter[str] = Counter()
        for pod, count in state.pods_on[number].items():
            pods[pod.owner.id] += count
        return {
            "name": self._names[number],
            "zone": self._zones[number],
            "group": self._groups[number],
            "state": next((mark for mark, nodes in marks.items() if nodes >> number & 1), "ready"),
            "taints": list(map(str, index.nodes[number].taints)),
            "usage": usage(state, [number], self._resources),
            "pods": dict(pods),
        }

    def _workload(self, admitted: Admitted, verdict: str) -> Data:
        run, state = self._run, self._state
        on_nodes = state.replicas_by_node(admitted.pods)
        up = {node: count for node, count in on_nodes.items() if not state.lost >> node & 1}
        placed = run.placed(admitted) - (on_nodes.total() - sum(up.values()))
        desired = run.desired(admitted) - (admitted.daemon_nodes & state.lost).bit_count()
        status = outcomes.status_of(admitted, verdict, placed=placed, desired=desired)
        is_down = status == "pending" and admitted not in self._waiting and not admitted.uses_other_scheduler
        later = ["its pods come and go, so they are tried last and hold no room"] * admitted.runs_later
        return {
            "object": admitted.ref.id,
            "status": "down" if is_down else status,
            "desired": desired,
            "placed": placed,
            "qosClass": qos_class(admitted.pod.spec),
            "zones": dict(sorted(pods_by(self._zones, up).items())),
            "nodes": pods_by(self._names, up),
            "provisioned": outcomes.left_to_provisioners(admitted, run.placer),
            "remarks": outcomes.remarks_on(admitted, self._world) + later,
        }

    def _refused(self, target: Prepared) -> Iterator[Data]:
        for workload in target.refused.all(Workload):
            yield {
                "object": workload.ref.id,
                "status": "rejected",
                "desired": 0 if workload.controller == "DaemonSet" else workload.replicas,
                "placed": 0,
                "qosClass": None,
                "zones": {},
                "nodes": {},
                "provisioned": {},
                "remarks": [problem.message for problem in target.problems.get(workload.ref, ())],
            }

    def _pending(self, admitted: Admitted, needs: Sequence[Need]) -> Data:
        state, need = self._state, needs[0]
        with state.trial():
            if admitted.runs_later:
                need = next(iter(self._run.placer.fork().settle(admitted.needs())), need)
            cycle, left = Cycle(need.pod, state), need.within & ~state.lost
            reasons = [
                {"nodes": (nodes & left).bit_count(), "detail": detail(cycle, each, nodes & left)}
                for each, nodes in first_rejections(cycle)
                if nodes & left
            ]
            event = event_of(need, state)
        if lost := need.within & state.lost:
            reasons.insert(0, {"nodes": lost.bit_count(), "detail": "lost"})
        if not need.pod.pinned and (beyond := state.present & ~need.within):
            zones = some(dict.fromkeys(self._zones[node] for node in members(state.present & need.within)))
            reasons.append(
                {"nodes": beyond.bit_count(), "detail": f"its volume was made in zone {zones}, and stays there"}
            )
            event = ""  # the scheduler would count a volume that no manifest shows
        return {"object": admitted.ref.id, "pods": replicas_in(needs), "event": event or None, "reasons": reasons}
