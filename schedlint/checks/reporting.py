"""How shortfalls read: many with one cause as one, and one of a running workload as a stalled update."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from heapq import nlargest
from typing import TypeVar

from schedlint.analysis.shortfall import Shortfall, shortfall_of
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue
from schedlint.diagnostics.words import counted
from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.masks import union
from schedlint.scheduler.plugins.node_affinity import NodeAffinityConstraint
from schedlint.scheduler.plugins.pod_topology_spread import TopologySpreadConstraint
from schedlint.simulation.diagnosis import Diagnosis

_Thing = TypeVar("_Thing")

MASS = 5
_SHARED_CAUSES = (Cause.TAINT, Cause.CORDON, Cause.NO_ROOM, Cause.MISSING_KEY)


def _cause(diagnosis: Diagnosis | None) -> Hashable:
    """What workloads have in common when one change to the cluster would help them all; else None."""
    if diagnosis is None or diagnosis.constraint is None:
        return None
    spec = diagnosis.pod.spec
    if isinstance(diagnosis.constraint, NodeAffinityConstraint):
        return frozenset(spec.node_selector.items()), spec.required_nodes
    if diagnosis.gone and isinstance(diagnosis.constraint, TopologySpreadConstraint):
        return diagnosis.constraint.rule.topology_key
    return diagnosis.cause if diagnosis.cause in _SHARED_CAUSES else None


def _alike(things: Iterable[tuple[_Thing, Shortfall | None, Hashable]]) -> Iterator[list[_Thing]]:
    """Each thing by itself, unless many have one cause and agree in what is given with them."""
    groups: dict[Hashable, list[_Thing]] = {}
    for number, (thing, shortfall, traits) in enumerate(things):
        diagnosis = shortfall and shortfall.diagnosis
        cause = _cause(diagnosis)
        nodes = diagnosis.candidates if diagnosis and diagnosis.cause not in (Cause.NO_ROOM, Cause.SPREAD) else None
        groups.setdefault(number if cause is None else (traits, cause, nodes), []).append(thing)
    for group in groups.values():
        yield from [group] if len(group) >= MASS else ([thing] for thing in group)


def _for_all(first: Issue, shortfalls: Sequence[Shortfall], objects: Iterable[ObjectRef]) -> Issue:
    hardest_hit = (one.pod_set.ref for one in nlargest(MASS, shortfalls, key=lambda one: one.missing))
    return first._replace(
        message=f"{first.message}; {counted(len(shortfalls) - 1, 'more workload')} fail in the same way",
        related=tuple(dict.fromkeys(ref for ref in (*hardest_hit, *objects) if ref != first.at.ref)),
        evidence=shortfalls[0]._replace(missing=sum(shortfall.missing for shortfall in shortfalls)),
    )


def merged(issues: Iterable[Issue]) -> Iterator[Issue]:
    for group in _alike((issue, shortfall_of(issue), (issue.rule, issue.severity, issue.nodes)) for issue in issues):
        objects = (ref for issue in group for ref in issue.objects)
        yield _for_all(group[0], list(filter(None, map(shortfall_of, group))), objects) if group[1:] else group[0]


def merged_losses(shortfalls: Iterable[Shortfall], issue_of: Callable[[Shortfall], Issue]) -> Iterator[Issue]:
    """As `merged`, but only the first of a group is put into words: one lost zone can strand thousands."""
    for group in _alike((one, one, (one.certainty.severity, union(one.domains.values()))) for one in shortfalls):
        objects = (pod_set.ref for shortfall in group for pod_set in shortfall.pod_sets)
        yield _for_all(issue_of(group[0]), group, objects) if group[1:] else issue_of(group[0])


def for_update(issue: Issue, pod_set: PodSet, message: str | None = None) -> Issue:
    """Where the old pods keep running, it is only the update, or the next replacement, that fails."""
    update = pod_set.update
    if update is None or not update.stays_whole or issue.severity == "note":
        return issue
    is_now = update.changed and pod_set.is_updated_in_place
    lead = "this update stalls" if is_now else "its pods cannot be updated or replaced"
    return issue._replace(
        message=f"{lead}: {message or issue.message}",
        severity=issue.severity if is_now else "warning",
        outcome="rollout-stalls",
        notes=(
            *issue.notes,
            f"it has {counted(update.existing, 'pod')} already, which this does not stop",
        ),
    )
