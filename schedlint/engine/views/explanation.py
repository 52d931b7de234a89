"""Why one workload lands where it does, or nowhere."""

from __future__ import annotations

from collections.abc import Sequence

from schedlint.checks.rows import row_of
from schedlint.engine.prepare import Prepared
from schedlint.engine.result import Report
from schedlint.engine.views import attempt, outcomes
from schedlint.engine.views.naming import find_workload
from schedlint.engine.views.nodes import group_names, pods_by, zone_of
from schedlint.engine.views.pods import describe_pod
from schedlint.engine.views.words import Data
from schedlint.kube.problem import InputError
from schedlint.kube.refs import ObjectRef
from schedlint.kube.words import some
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.events import GATED
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import ANYWHERE, Admitted, Need
from schedlint.simulation.apply import Applied
from schedlint.simulation.diagnosis import Cause, diagnose
from schedlint.simulation.run import Run

_NO_INVENTORY = "there is no inventory, so no node is known: pass --inventory FILE"
_CANNOT_SCORE = "a preferred node affinity term cannot be parsed, so scoring fails wherever several nodes fit"


def choose(name: str, targets: Sequence[Prepared], namespace: str | None) -> tuple[Prepared, ObjectRef]:
    found = find_workload(name, targets, namespace)
    if len(found) > 1:
        places = some((f"{target.name} ({target.documents[ref].file})" for target, ref in found), 8)
        raise InputError(f"{name} is in several targets: {places}; choose one with --target, or give only its path")
    return found[0]


def explain(target: Prepared, ref: ObjectRef, report: Report) -> Data:
    """`report` is what `check` finds in the same input."""
    span = target.documents[ref].locate(("metadata", "name"))
    findings = [each for each in outcomes.findings_in(report, target) if ref in (each.object, *each.related)]
    view: Data = {
        "version": 1,
        "object": ref.id,
        "target": target.name,
        "file": span.file,
        "line": span.line,
        "status": "rejected",
        "desired": next((row.desired for row in report.workloads if row.object == ref), 0),
        "placed": 0,
        "remarks": [problem.message for problem in target.problems.get(ref, ())],
        "doubts": [],
        "pod": None,
        "placement": None,
        "attempt": None,
        "event": None,
        "preemptions": [],
        "scores": None,
        "best": [],
        "findings": outcomes.describe_findings(findings),
        "notChecked": outcomes.unchecked(target, report),
    }
    context = outcomes.scored_fully(target.context)
    world = context.world
    admitted = world.own.get(ref)
    if admitted is None:
        return view
    verdict = row_of(admitted, context).verdict
    view |= {
        "status": outcomes.status_of(admitted, verdict, placed=0, desired=admitted.desired),
        "desired": admitted.desired,
        "remarks": outcomes.remarks_on(admitted, world),
        "doubts": list(admitted.doubts),
        "pod": describe_pod(admitted, admitted.replica(0)),
        "event": GATED if admitted.pod.spec.gates else None,
    }
    is_refused = admitted.desired and not admitted.created
    if is_refused or admitted.unknowns or admitted.uses_other_scheduler:
        return view
    if target.cluster is None:
        return view | {"remarks": [*view["remarks"], _NO_INVENTORY]}
    return view | _scheduling(admitted, verdict, context.applied)


def _before_first_replica(admitted: Admitted, applied: Applied) -> State:
    """The cluster with the workloads that got a node before this one did, or with all others if it got none."""
    world = applied.world
    in_turn = list(dict.fromkeys(world.admitted_of[pod] for pod in applied.main.state.nodes_of))
    is_new = admitted in in_turn and not admitted.seats
    earlier = set(in_turn[: in_turn.index(admitted)] if is_new else world.scheduled) - {admitted}
    return applied.run([each for each in world.scheduled if each in earlier]).state


def _scheduling(admitted: Admitted, verdict: str, applied: Applied) -> Data:
    world, run = applied.world, applied.main
    first = Cycle(admitted.replica(0), _before_first_replica(admitted, applied))
    if admitted.runs_later:  # the main run leaves none of its pods behind
        placer = run.placer.fork()
        run = Run(placer, placer.settle(admitted.needs() if admitted.is_simulated else ()))
    own_node = admitted.daemon_nodes & -admitted.daemon_nodes
    scores = attempt.scores(first, own_node if admitted.is_daemon else ANYWHERE)
    best = {name for row in scores["rows"] if row["total"] == scores["rows"][0]["total"] for name in row["nodes"]}
    group_of = group_names(world.nodes.nodes)
    placed, desired = run.placed(admitted), run.desired(admitted)
    evictions = [each for each in run.placer.evictions if admitted.ref in (each.preemptor.owner, each.victim.owner)]
    view = {
        "status": outcomes.status_of(admitted, verdict, placed=placed, desired=desired),
        "desired": desired,
        "placed": placed,
        "placement": _placement(admitted, run, group_of),
        "preemptions": outcomes.preemptions(evictions, world),
        "scores": None if admitted.is_daemon or admitted.pod.spec.node_name else scores,
        "best": [node.name for node in world.nodes.nodes if node.name in best],
    }
    if admitted in run.waiting:
        return view | _pending(admitted, run.waiting[admitted][0], run, group_of)
    groups = attempt.filter_groups(first, group_of, world.nodes.all)
    return view | {"attempt": {"replica": 1, "pending": False, "groups": groups, "preemption": None}}


def _placement(admitted: Admitted, run: Run, group_of: Sequence[str]) -> Data:
    nodes, placed = run.state.nodes.nodes, run.state.replicas_by_node(admitted.pods)
    names, zones = [node.name for node in nodes], [zone_of(node) for node in nodes]
    places: dict[tuple[str, str], dict[str, int]] = {}
    for node, count in sorted(placed.items()):
        places.setdefault((group_of[node], zones[node]), {})[names[node]] = count
    return {
        "groups": [{"name": group, "zone": zone, "nodes": counts} for (group, zone), counts in sorted(places.items())],
        "zones": pods_by(zones, placed),
        "alreadyRunning": len(admitted.seats),
        "grown": outcomes.growth(run.placer, admitted),
        "provisioned": outcomes.left_to_provisioners(admitted, run.placer),
    }


def _pending(admitted: Admitted, need: Need, run: Run, group_of: Sequence[str]) -> Data:
    state = run.state
    cycle, diagnosis = Cycle(need.pod, state), diagnose(need, state)
    # A DaemonSet's pod is not tried on the nodes that have theirs.
    served = state.holding(need.pod) if admitted.is_daemon else 0
    cannot_score = diagnosis.cause is Cause.SCORING
    position = admitted.ordinals.index(need.pod) if need.pod in admitted.ordinals else run.placed(admitted)
    return {
        "pod": describe_pod(admitted, need.pod),
        "remarks": outcomes.remarks_on(admitted, run.placer.world) + [_CANNOT_SCORE] * cannot_score,
        "event": diagnosis.event or None,
        "attempt": {
            "replica": position + 1,
            "pending": True,
            "groups": attempt.filter_groups(cycle, group_of, state.nodes.all & ~served),
            "preemption": None if cannot_score else attempt.why_not_preempt(cycle, need.within),
        },
    }
