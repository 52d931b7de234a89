"""Why one workload lands where it does, or nowhere."""

from collections.abc import Sequence
from typing import TypedDict

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.status import status_of
from schedlint.commands.explain.answer import Answer, answer_for
from schedlint.commands.explain.attempt import AttemptView, ScoresView, filter_groups, scores, why_not_preempt
from schedlint.commands.explain.listed import listed_subject, where_listed
from schedlint.commands.explain.pod import PodView, describe_pod
from schedlint.commands.scenarios import AnalysedScenario, analyse, find_workload
from schedlint.commands.views import (
    FindingView,
    GrowthView,
    PreemptionView,
    findings_in,
    fork_with_copy,
    growth,
    left_to_node_pools,
    not_checked,
    pods_by,
    preemptions,
    remarks_on,
    zone_of,
)
from schedlint.controlplane.pod_set import ANYWHERE, PodSet
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.words import some
from schedlint.kube.nodes import group_names
from schedlint.kube.refs import ObjectRef
from schedlint.project.request import Request
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.events import GATED
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.masks import mask_of
from schedlint.scheduler.state import State
from schedlint.simulation.apply import ApplyResult
from schedlint.simulation.diagnosis import diagnose
from schedlint.simulation.placement import Placement

NO_INVENTORY = "there is no inventory, so no node is known: pass --inventory FILE"
_CANNOT_SCORE = "a node may pass every rule and still get no pod, since the scheduler fails when it compares nodes"


class LandingView(TypedDict):
    name: str  # of a group of like nodes
    zone: str
    nodes: dict[str, int]


class PlacementView(TypedDict):
    groups: list[LandingView]
    zones: dict[str, int]
    alreadyRunning: int
    grown: list[GrowthView]
    provisioned: dict[str, int]


class AnswerView(TypedDict):
    headline: str
    cause: str
    fixes: list[str]  # the checked changes, then advice
    notes: list[str]
    rule: str | None


class ExplanationView(TypedDict):
    version: int
    object: str
    target: str
    file: str
    line: int
    status: str
    answer: AnswerView
    desired: int
    placed: int
    remarks: list[str]
    doubts: list[str]
    pod: PodView | None
    placement: PlacementView | None
    attempt: AttemptView | None
    event: str | None
    preemptions: list[PreemptionView]
    scores: ScoresView | None
    best: list[str]
    findings: list[FindingView]
    notChecked: list[str]


def explain(request: Request, name: str) -> tuple[ExplanationView, Answer]:
    """The view has the answer in words; the answer itself also has each fix's YAML.

    `name` is KIND/NAME or KIND/NAMESPACE/NAME. Raises InputError.
    """
    targets, result = analyse(request, name)
    found = find_workload(name, targets, request.namespace)
    if len(found) > 1:
        places = (f"{target.name} ({_place(target, ref)[0]})" for target, ref in found)
        advice = "choose one with --target, or give only its path"
        raise InputError(f"{name} is in several targets: {some(places, 8)}; {advice}")
    target, ref = found[0]
    analysis, remarks, (file, line) = target.analysis, list[str](), _place(target, ref)
    if ref not in target.own:
        analysis, ref, remarks = listed_subject(ref, analysis)
    analysis = analysis.in_detail()
    status = analysis.status(ref)
    pod_sets, placement = analysis.plane.subjects.get(ref, ()), analysis.placement if analysis.cluster else None
    shown = next((pod_set for pod_set in pod_sets if status_of(pod_set, placement).state == status.state), None)
    findings = [one for one in result.report.findings if target.owns(one) and ref in (one.object, *one.related)]
    answer = answer_for(ref, shown, analysis, findings)
    view: ExplanationView = {
        "version": 1,
        "object": ref.id,
        "target": target.name,
        "file": file,
        "line": line,
        "status": "pending" if status.state == "down" else status.state,
        "answer": {
            "headline": answer.headline,
            "cause": answer.cause,
            "fixes": [*(change.text for change in answer.changes), *answer.advice],
            "notes": list(answer.notes),
            "rule": answer.finding.rule if answer.finding else None,
        },
        "desired": status.desired,
        "placed": status.placed,
        "remarks": target.refusals(ref),
        "doubts": [],
        "pod": None,
        "placement": None,
        "attempt": None,
        "event": None,
        "preemptions": [],
        "scores": None,
        "best": [],
        "findings": findings_in(target, result.report, ref),
        "notChecked": not_checked(target, targets, result.report),
    }
    if shown:
        _add_pods(view, shown, analysis)
        view["remarks"] += remarks
        if len(pod_sets) > 1 and shown.from_manifests:
            view["remarks"].append(f"of its {len(pod_sets)} sets of pods, {shown.workload.name} is shown")
    return view, answer


def _place(target: AnalysedScenario, ref: ObjectRef) -> tuple[str, int]:
    if ref not in target.own:
        return where_listed(ref, target.inventory)
    span = target.analysis.scenario.manifests[ref].document.locate(("metadata", "name"))
    return span.file, span.line


def _add_pods(view: ExplanationView, pod_set: PodSet, analysis: Analysis) -> None:
    view["remarks"], view["doubts"] = remarks_on(pod_set, analysis.plane), list(pod_set.doubts)
    view["pod"], view["event"] = describe_pod(pod_set, pod_set.replica(0)), GATED if pod_set.spec.gates else None
    if (pod_set.desired and not pod_set.created) or pod_set.unknowns or pod_set.uses_other_scheduler:
        return
    if analysis.cluster is None:
        view["remarks"].append(NO_INVENTORY)
    else:
        _add_scheduling(view, pod_set, analysis.applied)
    if analysis.cluster and not pod_set.from_manifests:  # its pods may differ, and so be several sets
        placement, nodes = analysis.placement, analysis.plane.nodes.nodes
        view["placement"] = _placement(analysis.plane.subjects[pod_set.ref], placement, group_names(nodes))


def _before_first_replica(pod_set: PodSet, applied: ApplyResult) -> State:
    """The cluster with the workloads that got a node before this one did, or with all others if it got none."""
    plane = applied.plane
    if not pod_set.from_manifests:
        state = applied.main.state.copy()
        for pod in pod_set.pods:
            for node, count in list(state.nodes_of.get(pod, {}).items()):
                state.bind(pod, node, -count)
        return state
    in_turn = list(dict.fromkeys(plane.pod_set_of[pod] for pod in applied.main.state.nodes_of))
    is_new = pod_set in in_turn and not pod_set.bound_nodes
    earlier = set(in_turn[: in_turn.index(pod_set)] if is_new else plane.scheduled) - {pod_set}
    return applied.run([other for other in plane.scheduled if other in earlier]).state


def _add_scheduling(view: ExplanationView, pod_set: PodSet, applied: ApplyResult) -> None:
    placement, nodes = applied.main, applied.plane.nodes
    if pod_set.runs_later:  # the placement holds none of its pods
        queue = fork_with_copy(placement.queue)
        placement = Placement(queue, queue.settle(pod_set.replicas() if pod_set.is_simulated else ()))
    state, group_of = placement.state, group_names(nodes.nodes)
    view["placement"] = _placement([pod_set], placement, group_of)
    evictions = placement.queue.evictions
    own = (eviction for eviction in evictions if pod_set.ref in (eviction.preemptor.owner, eviction.victim.owner))
    view["preemptions"] = preemptions(own, applied.plane)

    first = Cycle(pod_set.replica(0), _before_first_replica(pod_set, applied))
    own_nodes = pod_set.daemon_nodes or mask_of(pod_set.bound_nodes)
    ranking = scores(first, own_nodes & -own_nodes if pod_set.is_daemon else ANYWHERE)
    best = {name for row in ranking["rows"] if row["total"] == ranking["rows"][0]["total"] for name in row["nodes"]}
    view["scores"] = None if pod_set.is_daemon or pod_set.spec.node_name else ranking
    view["best"] = [node.name for node in nodes.nodes if node.name in best]
    if pod_set not in placement.waiting:
        groups = filter_groups(first, group_of, nodes.all)
        view["attempt"] = {"replica": 1, "pending": False, "groups": groups, "preemption": None}
        return

    pending = placement.waiting[pod_set][0]
    cycle, diagnosis = Cycle(pending.pod, state), diagnose(pending, state)
    view["pod"], view["event"] = describe_pod(pod_set, pending.pod), diagnosis.event or None
    if cannot_score := diagnosis.cause is Cause.SCORING:
        view["remarks"].append(_CANNOT_SCORE)
    # A DaemonSet's pod is not tried on the nodes that have theirs.
    served = state.holding(pending.pod) if pod_set.is_daemon else 0
    position = pod_set.ordinals.index(pending.pod) if pending.pod in pod_set.ordinals else placement.placed(pod_set)
    view["attempt"] = {
        "replica": position + 1,
        "pending": True,
        "groups": filter_groups(cycle, group_of, nodes.all & ~served),
        "preemption": None if cannot_score else why_not_preempt(cycle, pending.within),
    }


def _placement(pod_sets: Sequence[PodSet], placement: Placement, group_of: Sequence[str]) -> PlacementView:
    pods = [pod for pod_set in pod_sets for pod in pod_set.pods]
    nodes, placed = placement.state.nodes.nodes, placement.state.replicas_by_node(pods)
    names, zones = [node.name for node in nodes], [zone_of(node) for node in nodes]
    places: dict[tuple[str, str], dict[str, int]] = {}
    for node, count in sorted(placed.items()):
        places.setdefault((group_of[node], zones[node]), {})[names[node]] = count
    return {
        "groups": [{"name": group, "zone": zone, "nodes": counts} for (group, zone), counts in sorted(places.items())],
        "zones": pods_by(zones, placed),
        "alreadyRunning": sum(len(pod_set.bound_nodes) for pod_set in pod_sets),
        "grown": [pool for pod_set in pod_sets for pool in growth(placement.queue, pod_set)],
        "provisioned": left_to_node_pools(pods, placement.queue),
    }
