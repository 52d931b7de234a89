"""Why one pod fits nowhere: the decisive constraint, with the figures as they stood."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from schedlint.controlplane.pod_set import ANYWHERE, PendingPods
from schedlint.effort import MOST_NODES_TALLIED
from schedlint.kube.refs import NOTHING, ObjectRef
from schedlint.kube.storage import PersistentVolume
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.events import failure_event
from schedlint.scheduler.framework import Cause, Constraint
from schedlint.scheduler.masks import members, union
from schedlint.scheduler.plugins.node_resources_fit import ResourceConstraint
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State

if TYPE_CHECKING:
    from schedlint.controlplane.autoscaling.domains import DomainLimit
    from schedlint.controlplane.autoscaling.limits import Allowance


class Diagnosis(NamedTuple):
    """Why a pod fits nowhere."""

    pod: Pod
    cause: Cause
    constraint: Constraint | None  # the decisive one
    candidates: int  # the nodes that the pod could have had but for it
    event: str
    obstacles: tuple[tuple[Constraint, int], ...] = ()  # every constraint, with the candidates that it rejects
    parties: tuple[Pod, ...] = ()  # the pods in the way, or those that it must follow
    most_free: int = 0  # the most of the short resource on one candidate
    holders: tuple[tuple[ObjectRef, int], ...] = ()  # the workloads with most of it there, and their shares
    counts: tuple[tuple[str, int], ...] = ()  # a spread's matching pods in each domain
    gone: int = 0  # the nodes that are lost or drained
    bindings: Mapping[ObjectRef, PersistentVolume] = NOTHING
    exhausted: DomainLimit | Allowance | None = None  # what keeps a NodePool that suits it from adding a node


def _cause_when_fixed(constraint: Constraint) -> Cause:
    return Cause.TOO_BIG if constraint.cause is Cause.NO_ROOM else constraint.cause


def _fixed_cause(cycle: Cycle, nodes: int) -> tuple[Cause, Constraint | None, int]:
    """Narrow the nodes in the order in which a person would, and name the step that leaves none."""
    tainted: tuple[Constraint, int] | None = None
    for constraint in sorted(cycle.constraints, key=lambda constraint: _cause_when_fixed(constraint).value):
        cause = _cause_when_fixed(constraint)
        if cause is Cause.TAINT:
            tainted = constraint, nodes & constraint.fixed
        if not nodes & ~constraint.fixed:
            if cause is Cause.TAINT and not nodes & ~cycle.state.nodes.cordoned & ~cycle.state.drained:
                continue  # a cordon comes with a taint
            if isinstance(constraint, ResourceConstraint) and tainted:
                large_enough = tainted[1] & ~constraint.fixed
                if _only_on(large_enough, nodes, cycle.state.nodes.capacity(constraint.resource)):
                    return Cause.TAINT, tainted[0], large_enough
            return cause, constraint, nodes
        nodes &= ~constraint.fixed
    return (Cause.TAINT, *tainted) if tainted else (Cause.MIXED, None, nodes)


def _only_on(large_enough: int, others: int, capacity: Sequence[int]) -> bool:
    """Whether the resource, such as a GPU, exists only on the first nodes."""
    return bool(large_enough) and not any(capacity[node] for node in members(others))


def _varying_cause(obstacles: Sequence[tuple[Constraint, int]], nodes: int) -> tuple[Cause, Constraint | None]:
    by_cause: dict[Cause, list[tuple[Constraint, int]]] = {}
    for constraint, rejected in sorted(obstacles, key=lambda pair: pair[0].cause.value):
        by_cause.setdefault(constraint.cause, []).append((constraint, rejected))
    if not nodes & ~union(rejected for _, rejected in obstacles):
        for cause, found in by_cause.items():
            if cause is Cause.SPREAD or not nodes & ~union(rejected for _, rejected in found):
                return cause, max(found, key=lambda pair: pair[1].bit_count())[0]
        return Cause.MIXED, max(obstacles, key=lambda pair: pair[1].bit_count())[0]
    return Cause.SCORING, None


def obstacles_of(cycle: Cycle, nodes: int) -> list[tuple[Constraint, int]]:
    return [
        (constraint, rejected)
        for constraint in cycle.constraints
        if constraint.varies and (rejected := constraint.rejected() & nodes)
    ]


def parties_to(constraint: Constraint, nodes: int, state: State) -> tuple[Pod, ...]:
    """The pods that make a constraint reject these nodes."""
    if isinstance(constraint, ResourceConstraint):
        return state.requesting(constraint.resource, nodes)
    if constraint.group is None:
        return ()
    if constraint.order_dependent:
        return tuple(constraint.group.pods)
    return tuple(pod for pod in constraint.group.pods if state.nodes_of.get(pod))


def largest_holders(resource: str, nodes: int, parties: Sequence[Pod], state: State) -> list[tuple[ObjectRef, int]]:
    """The two workloads that take most of a resource on these nodes, with their exact shares.

    Of many nodes, a sample picks the two.
    """
    numbers, sampled = members(nodes), Counter[ObjectRef]()
    for node in numbers[:: len(numbers) // MOST_NODES_TALLIED + 1]:
        for pod, count in state.pods_on[node].items():
            sampled[pod.owner] += count * pod.requests.get(resource, 0)
    shares, among = Counter({owner: 0 for owner, _ in (+sampled).most_common(2)}), set(numbers)
    for pod in parties:
        if pod.owner in shares:
            count = sum(count for node, count in state.nodes_of[pod].items() if node in among)
            shares[pod.owner] += count * pod.requests[resource]
    return shares.most_common()


def _first_choice(pending: PendingPods) -> int:
    """The nodes that the first of these pods may have. A DaemonSet's has one."""
    return pending.within & -pending.within if pending.pod.pinned else pending.within


def _event(cycle: Cycle, pending: PendingPods) -> str:
    within = _first_choice(pending)
    if pending.pod.spec.node_name or cycle.fits_somewhere(within):
        return ""
    return failure_event(cycle, within if pending.pod.pinned else ANYWHERE)


def event_of(pending: PendingPods, state: State) -> str:
    """The scheduler's event for a pod that is left Pending; empty where it gives none."""
    return _event(Cycle(pending.pod, state), pending)


def diagnose(pending: PendingPods, state: State) -> Diagnosis:
    cycle = Cycle(pending.pod, state)
    within = _first_choice(pending)
    event = _event(cycle, pending)
    gone = state.lost | state.drained
    nodes = cycle.usable & within
    if not nodes:
        cause, constraint, nodes = _fixed_cause(cycle, state.present & within & ~gone or state.present & within)
        return Diagnosis(pending.pod, cause, constraint, nodes, event, gone=gone)
    obstacles = obstacles_of(cycle, nodes)
    cause, constraint = _varying_cause(obstacles, nodes)
    found = Diagnosis(
        pending.pod, cause, constraint, nodes, event, tuple(obstacles), gone=gone, bindings=state.bindings
    )
    if constraint is None:
        return found
    found = found._replace(parties=parties_to(constraint, nodes, state))
    if isinstance(constraint, ResourceConstraint):
        short = members(full := constraint.rejected() & nodes)
        holders = partial(largest_holders, constraint.resource, full, found.parties, state)
        found = found._replace(holders=tuple(state.remembered(("holders", constraint.resource, full, nodes), holders)))
        return found._replace(most_free=max(map(state.free[constraint.resource].__getitem__, short)))
    if isinstance(constraint, SkewConstraint):
        return found._replace(counts=tuple(constraint.by_domain()))
    return found
