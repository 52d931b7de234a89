"""What became of a workload's pods, in the terms that both views use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from schedlint.checks.context import Context
from schedlint.engine.prepare import Prepared
from schedlint.engine.result import Finding, Report, in_order
from schedlint.engine.views.words import Data
from schedlint.kube.quantity import describe_quantity
from schedlint.kube.words import counted
from schedlint.scheduler.masks import members
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.apply import Applied
from schedlint.simulation.placer import Eviction, Placer
from schedlint.simulation.quotas import Ledger
from schedlint.simulation.world import World

# In nodes scored, for all pods together.
_EFFORT = 1_000_000


def left_to_provisioners(admitted: Admitted, placer: Placer) -> dict[str, int]:
    hosted: Counter[str] = Counter()
    for pod in admitted.pods:
        hosted.update(placer.provisioning.pods.get(pod, {}))
    return dict(hosted)


def scored_fully(context: Context) -> Context:
    """`check` scores few nodes of a large cluster, which settles what fits, but hides the pods' preferences."""
    if context.cluster and context.applied.is_sampled_thinly:
        context.applied = Applied(context.world, effort=_EFFORT)
    return context


def status_of(admitted: Admitted, verdict: str, *, placed: int, desired: int) -> str:
    """The verdict of `check`, told more finely, and with the counts that a what-if has left."""
    if verdict in ("unknown", "rejected") or admitted.uses_other_scheduler:
        return verdict
    if not desired:
        return "idle"
    if admitted.pod.spec.gates:
        return "gated"
    return "pending" if placed < desired else "fits"


def _quota_refusals(admitted: Admitted, ledger: Ledger) -> Iterator[str]:
    for quota, name, container, _ in ledger.unstated.get(admitted, ()):
        yield f"{quota.ref} refuses its pods: container {container} must state {name}"
    if account := ledger.limited.get(admitted):
        each = dict(ledger.costs(admitted))[account]
        spell = partial(describe_quantity, account.name)
        yield (
            f"{account.quota.ref} admits {admitted.created:,} of {counted(admitted.desired, 'pod')}: "
            f"{spell(account.used)} of {spell(account.hard)} {account.name} is used, and a pod takes {spell(each)}"
        )


def remarks_on(admitted: Admitted, world: World) -> list[str]:
    """Why its pods are not created, or not simulated."""
    remarks = [*(problem.message for problem in admitted.problems), *(each.reason for each in admitted.unknowns)]
    remarks += _quota_refusals(admitted, world.ledger)
    if admitted.workload.idle:
        remarks.append(f"it is {admitted.workload.idle}")
    if gates := admitted.pod.spec.gates:
        remarks.append(f"its pods wait until these scheduling gates are removed: {', '.join(gates)}")
    return remarks


def preemptions(evictions: Iterable[Eviction], world: World) -> list[Data]:
    nodes: dict[tuple[Admitted, Admitted], Counter[str]] = {}
    for preemptor, victim, node in evictions:
        pair = world.admitted_of[preemptor], world.admitted_of[victim]
        nodes.setdefault(pair, Counter())[world.nodes.nodes[node].name] += 1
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


def growth(placer: Placer, only_for: Admitted | None = None) -> list[Data]:
    """The nodes that pools added, and the workloads that they were added for."""
    index, pools = placer.state.nodes, dict[str, Data]()
    for number in members(placer.state.present & index.standby):
        node, cause = index.nodes[number], placer.grown_for.get(number)
        if only_for is None or cause in only_for.pods:
            pool = pools.setdefault(node.pool, {"pool": node.pool, "nodes": [], "for": []})
            pool["nodes"].append(node.name)
            if cause and cause.owner.id not in pool["for"]:
                pool["for"].append(cause.owner.id)
    return list(pools.values())


def unchecked(target: Prepared, report: Report) -> list[str]:
    """The input that gave no objects, and the checks that crashed."""
    broken = [f"{span.file}:{span.line}: {problem.message}" for problem, span in target.broken]
    return [*broken, *map(str, report.internal_errors)]


def findings_in(report: Report, target: Prepared) -> list[Finding]:
    """A variant is named after its target, with its file in brackets."""
    return [
        finding
        for finding in report.findings
        if f"{target.name} (".startswith(f"{finding.target} (") and (not finding.object or finding.object in target.own)
    ]


def describe_findings(findings: Iterable[Finding]) -> list[Data]:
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
        for finding in in_order(findings)
    ]
