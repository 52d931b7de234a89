"""What `explain` and `simulate` share. A view is plain data: their JSON, and the input of their other formats."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypedDict

from schedlint.analysis.fullness import fullness
from schedlint.commands.result import Report
from schedlint.commands.scenarios import AnalysedScenario
from schedlint.controlplane.admission.resource_quota import QuotaUsage
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.finding import in_order
from schedlint.diagnostics.issue import Severity
from schedlint.diagnostics.words import counted
from schedlint.kube.labels import ZONE
from schedlint.kube.nodes import Node
from schedlint.kube.quantity import CPU, MILLI, describe_quantity, rounded_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.masks import members
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State
from schedlint.simulation.queue import Eviction, SchedulingQueue

NO_ZONE = "no zone"


class UsageView(TypedDict):
    requested: float  # in cores, bytes or pieces
    allocatable: float
    percent: int
    text: str


class PreemptionView(TypedDict):
    object: str
    priority: int
    victim: str
    victimPriority: int
    replaced: bool
    nodes: dict[str, int]


class FindingView(TypedDict):
    rule: str
    severity: Severity
    object: str | None
    message: str
    file: str
    line: int
    fixes: list[str]


GrowthView = TypedDict("GrowthView", {"pool": str, "nodes": list[str], "for": list[str]})


def zone_of(node: Node) -> str:
    return node.labels.get(ZONE, NO_ZONE)


def pods_by(keys: Sequence[str], placed: Mapping[int, int]) -> dict[str, int]:
    """Adds up the pods on each node under that node's key."""
    counts: dict[str, int] = {}
    for node, count in sorted(placed.items()):
        counts[keys[node]] = counts.get(keys[node], 0) + count
    return counts


def usage(state: State, nodes: Sequence[int], resources: Iterable[str]) -> dict[str, UsageView]:
    """Requests against what pods can have, in cores, bytes or pieces. A resource of unknown size is left out."""
    found: dict[str, UsageView] = {}
    for name in resources:
        requested, total = fullness(state, nodes, name)
        if total:
            found[name] = {
                "requested": requested / MILLI if name == CPU else requested // MILLI,
                "allocatable": total / MILLI if name == CPU else total // MILLI,
                "percent": 100 * requested // total,
                "text": f"{rounded_quantity(name, requested)} of {rounded_quantity(name, total)}",
            }
    return found


def fork_with_copy(queue: SchedulingQueue) -> SchedulingQueue:
    """A queue with a state of its own, since an analysis is read-only."""
    fork = queue.fork()
    fork.state = queue.state.copy()
    return fork


def left_to_node_pools(pods: Iterable[Pod], queue: SchedulingQueue) -> dict[str, int]:
    hosted: Counter[str] = Counter()
    for pod in pods:
        hosted.update(queue.karpenter.pods.get(pod, {}))
    return dict(hosted)


def _quota_refusals(pod_set: PodSet, quotas: QuotaUsage) -> Iterator[str]:
    for quota, name, container, _ in quotas.unstated.get(pod_set, ()):
        yield f"{quota.ref} refuses its pods: container {container} must state {name}"
    if entry := quotas.limited.get(pod_set):
        cost = dict(quotas.costs(pod_set))[entry]
        spell = partial(describe_quantity, entry.name)
        yield (
            f"{entry.quota.ref} admits {pod_set.created:,} of {counted(pod_set.desired, 'pod')}: "
            f"{spell(entry.used)} of {spell(entry.hard)} {entry.name} is used, and a pod takes {spell(cost)}"
        )


def remarks_on(pod_set: PodSet, plane: ControlPlane) -> list[str]:
    """Why its pods are not created, or not simulated."""
    remarks = [*(issue.message for issue in pod_set.issues), *(unknown.reason for unknown in pod_set.unknowns)]
    remarks += _quota_refusals(pod_set, plane.quotas)
    if pod_set.workload.idle:
        remarks.append(f"it is {pod_set.workload.idle}")
    if gates := pod_set.spec.gates:
        remarks.append(f"its pods wait until these scheduling gates are removed: {', '.join(gates)}")
    return remarks


def preemptions(evictions: Iterable[Eviction], plane: ControlPlane) -> list[PreemptionView]:
    nodes: dict[tuple[PodSet, PodSet], Counter[str]] = {}
    for preemptor, victim, node in evictions:
        pair = plane.pod_set_of[preemptor], plane.pod_set_of[victim]
        nodes.setdefault(pair, Counter())[plane.nodes.nodes[node].name] += 1
    return [
        {
            "object": preemptor.ref.id,
            "priority": preemptor.pod.priority,
            "victim": victim.ref.id,
            "victimPriority": victim.pod.priority,
            "replaced": victim.is_replaced,
            "nodes": dict(counts),
        }
        for (preemptor, victim), counts in nodes.items()
    ]


def growth(queue: SchedulingQueue, only_for: PodSet | None = None) -> list[GrowthView]:
    """The nodes that pools added, and the workloads that they were added for."""
    index, pools = queue.state.nodes, dict[str, GrowthView]()
    for number in members(queue.state.present & index.standby):
        node, cause = index.nodes[number], queue.grown_for.get(number)
        if not node.replaces and (only_for is None or cause in only_for.pods):
            pool = pools.setdefault(node.pool, {"pool": node.pool, "nodes": [], "for": []})
            pool["nodes"].append(node.name)
            if cause and cause.owner.id not in pool["for"]:
                pool["for"].append(cause.owner.id)
    return list(pools.values())


def not_checked(target: AnalysedScenario, targets: Sequence[AnalysedScenario], report: Report) -> list[str]:
    """The input that gave no objects or got no verdict, and the checks that crashed."""
    names = {other.name for other in targets}
    # An entry that has no view to be in is in every one.
    entries = (entry for entry in report.unchecked if target.owns(entry) or entry.target not in names)
    lines = [f"{span.file}:{span.line}: {issue.message}" for issue, span in target.broken]
    lines += (f"{entry.file}:{entry.line}: {entry.headline}" for entry in entries)
    return [*dict.fromkeys(lines), *map(str, report.internal_errors)]


def findings_in(target: AnalysedScenario, report: Report, about: ObjectRef | None = None) -> list[FindingView]:
    findings = filter(target.owns, report.findings)
    return [
        {
            "rule": finding.rule,
            "severity": finding.severity,
            "object": finding.object.id if finding.object else None,
            "message": finding.message,
            "file": finding.file,
            "line": finding.line,
            "fixes": list(dict.fromkeys((*(change.text for change in finding.changes), *finding.fixes))),
        }
        for finding in in_order(found for found in findings if about is None or about in (found.object, *found.related))
    ]
