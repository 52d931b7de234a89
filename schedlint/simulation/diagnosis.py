"""Why one pod fits nowhere: the decisive constraint, with the figures as they stood."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from schedlint.kube.frozen import NOTHING
from schedlint.kube.refs import ObjectRef
from schedlint.kube.storage import PersistentVolume
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.events import failure_event
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.masks import members, union
from schedlint.scheduler.plugins import (
    inter_pod_affinity,
    node_affinity,
    node_name,
    node_ports,
    node_resources_fit,
    node_unschedulable,
    pod_topology_spread,
    taint_toleration,
)
from schedlint.scheduler.plugins.pod_topology_spread import Skew
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import ANYWHERE, Need


class Cause(Enum):
    NODE_NAME = auto()
    NO_MATCH = auto()
    TAINT = auto()
    CORDON = auto()
    TOO_BIG = auto()
    MISSING_KEY = auto()
    PORTS = auto()
    ANTI_AFFINITY = auto()
    AFFINITY = auto()
    VOLUME = auto()
    NO_ROOM = auto()
    SPREAD = auto()
    SCORING = auto()
    MIXED = auto()


_CAUSES = {
    node_name.NAME: Cause.NODE_NAME,
    node_affinity.NAME: Cause.NO_MATCH,
    taint_toleration.NAME: Cause.TAINT,
    node_unschedulable.NAME: Cause.CORDON,
    node_ports.NAME: Cause.PORTS,
    node_resources_fit.NAME: Cause.NO_ROOM,
    pod_topology_spread.NAME: Cause.SPREAD,
    inter_pod_affinity.NAME: Cause.ANTI_AFFINITY,
}


class Diagnosis(NamedTuple):
    """`candidates` are the nodes that the pod could have had but for `constraint`.

    `obstacles` has every constraint with the candidates that it rejects. `parties` are the pods in the way, or those
    that it must follow. `most_free` is the most of the short resource on one candidate. `counts` has a spread's
    matching pods in each domain. `gone` are the nodes that a what-if took away.
    """

    pod: Pod
    cause: Cause
    constraint: Constraint | None
    candidates: int
    event: str
    obstacles: tuple[tuple[Constraint, int], ...] = ()
    parties: tuple[Pod, ...] = ()
    most_free: int = 0
    counts: tuple[tuple[str, int], ...] = ()
    gone: int = 0
    bindings: Mapping[ObjectRef, PersistentVolume] = NOTHING


def cause_of(constraint: Constraint, *, fixed: bool = False) -> Cause:
    if constraint.reason == inter_pod_affinity.NO_COMPANY:
        return Cause.AFFINITY
    if constraint.reason == pod_topology_spread.MISSING_KEY:
        return Cause.MISSING_KEY
    cause = _CAUSES.get(constraint.plugin, Cause.VOLUME)
    return Cause.TOO_BIG if fixed and cause is Cause.NO_ROOM else cause


def _fixed_cause(cycle: Cycle, nodes: int) -> tuple[Cause, Constraint | None, int]:
    """Narrow the nodes in the order in which a person would, and name the step that leaves none."""
    tainted: tuple[Constraint, int] | None = None
    for constraint in sorted(cycle.constraints, key=lambda each: cause_of(each, fixed=True).value):
        cause = cause_of(constraint, fixed=True)
        if cause is Cause.TAINT:
            tainted = constraint, nodes & constraint.fixed
        if not nodes & ~constraint.fixed:
            if cause is Cause.TAINT and not nodes & ~cycle.state.nodes.cordoned & ~cycle.state.drained:
                continue  # a cordon comes with a taint
            if cause is Cause.TOO_BIG and tainted:
                large_enough = tainted[1] & ~constraint.fixed
                if _only_on(large_enough, nodes, constraint, cycle):
                    return Cause.TAINT, tainted[0], large_enough
            return cause, constraint, nodes
        nodes &= ~constraint.fixed
    return (Cause.TAINT, *tainted) if tainted else (Cause.MIXED, None, nodes)


def _only_on(large_enough: int, others: int, constraint: Constraint, cycle: Cycle) -> bool:
    """Whether the resource, such as a GPU, exists only on the first nodes."""
    capacity = cycle.state.nodes.capacity(str(constraint.subject))
    return bool(large_enough) and not any(capacity[node] for node in members(others))


def _varying_cause(obstacles: Sequence[tuple[Constraint, int]], nodes: int) -> tuple[Cause, Constraint | None]:
    by_cause: dict[Cause, list[tuple[Constraint, int]]] = {}
    for constraint, rejected in sorted(obstacles, key=lambda pair: cause_of(pair[0]).value):
        by_cause.setdefault(cause_of(constraint), []).append((constraint, rejected))
    if not nodes & ~union(rejected for _, rejected in obstacles):
        for cause, found in by_cause.items():
            if cause is Cause.SPREAD or not nodes & ~union(rejected for _, rejected in found):
                return cause, max(found, key=lambda pair: pair[1].bit_count())[0]
        return Cause.MIXED, max(obstacles, key=lambda pair: pair[1].bit_count())[0]
    return Cause.SCORING, None


def obstacles_of(cycle: Cycle, nodes: int) -> list[tuple[Constraint, int]]:
    return [(each, rejected) for each in cycle.constraints if each.varying and (rejected := each.rejected() & nodes)]


def parties_to(constraint: Constraint, nodes: int, state: State) -> list[Pod]:
    """The pods that make a constraint reject these nodes."""
    if constraint.group is None:
        here = dict.fromkeys(pod for node in members(nodes) for pod in state.pods_on[node])
        return [pod for pod in here if constraint.subject in pod.requests]
    if constraint.eased_by_pods:
        return list(constraint.group.pods)
    return [pod for pod in constraint.group.pods if state.nodes_of.get(pod)]


def _first_choice(need: Need) -> int:
    """The nodes that the first of these pods may have. A DaemonSet's has one."""
    return need.within & -need.within if need.pod.pinned else need.within


def _event(cycle: Cycle, need: Need) -> str:
    within = _first_choice(need)
    if need.pod.spec.node_name or cycle.fits_somewhere(within):
        return ""
    return failure_event(cycle, within if need.pod.pinned else ANYWHERE)


def event_of(need: Need, state: State) -> str:
    """The scheduler's event for a pod that is left Pending; empty where it gives none."""
    return _event(Cycle(need.pod, state), need)


def diagnose(need: Need, state: State) -> Diagnosis:
    cycle = Cycle(need.pod, state)
    within = _first_choice(need)
    event = _event(cycle, need)
    gone = state.lost | state.drained
    nodes = cycle.usable & within
    if not nodes:
        cause, constraint, nodes = _fixed_cause(cycle, state.present & within & ~gone or state.present & within)
        return Diagnosis(need.pod, cause, constraint, nodes, event, gone=gone)
    obstacles = obstacles_of(cycle, nodes)
    cause, constraint = _varying_cause(obstacles, nodes)
    found = Diagnosis(need.pod, cause, constraint, nodes, event, tuple(obstacles), gone=gone, bindings=state.bindings)
    if constraint is None:
        return found
    found = found._replace(parties=tuple(parties_to(constraint, nodes, state)))
    if constraint.plugin == node_resources_fit.NAME:
        short = members(constraint.rejected() & nodes)
        return found._replace(most_free=max(state.free[str(constraint.subject)][node] for node in short))
    if isinstance(skew := constraint.varying, Skew):
        topology = skew.tally.topology
        counts = [(topology.values[each], skew.tally.by_domain.get(each, 0)) for each in topology.domains(skew.nodes)]
        return found._replace(counts=tuple(counts))
    return found
