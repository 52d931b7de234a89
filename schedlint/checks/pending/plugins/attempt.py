"""What each plugin's module starts from, and the two functions that it registers its constraints with."""

from collections import Counter
from functools import cached_property, singledispatch
from typing import NamedTuple

from schedlint.checks.phrases import nodes_named
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Location
from schedlint.diagnostics.words import listed, tallied
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State
from schedlint.simulation.diagnosis import Diagnosis, parties_to


class Explanation(NamedTuple):
    """A diagnosis in the words of an issue."""

    rule: str
    at: Location  # the field that holds the constraint
    notes: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()
    per_replica: str = ""  # labels the count, where fewer replicas would fit


class FailedAttempt:
    """A scheduling attempt that found no node for a pod."""

    def __init__(self, pod_set: PodSet, diagnosis: Diagnosis, plane: ControlPlane) -> None:
        self.pod_set, self.diagnosis, self.plane = pod_set, diagnosis, plane
        self.pod, self.spec, self.index = diagnosis.pod, diagnosis.pod.spec, plane.nodes
        self.candidates = diagnosis.candidates

    def at(self, path: FieldPath, label: str) -> Location:
        return self.pod_set.at(path, label)

    def nodes(self, mask: int | None = None) -> str:
        return nodes_named(self.index, self.candidates if mask is None else mask)

    def exists(self, pod: Pod) -> bool:
        """False for the pod of a replica, or a revision, that nothing asks for yet."""
        pod_set = self.plane.pod_set_of[pod]
        return pod.pinned or any(pending.pod is pod for pending in pod_set.replicas(0, pod_set.desired))

    @cached_property
    def others(self) -> list[ObjectRef]:
        """The other workloads whose pods are party to it."""
        owners = dict.fromkeys(pod.owner for pod in self.diagnosis.parties)
        owners.pop(self.pod_set.ref, None)
        return list(owners)

    @property
    def others_named(self) -> str:
        return listed(self.others)


@singledispatch
def explain_constraint(constraint: Constraint, attempt: FailedAttempt) -> Explanation:
    """The decisive constraint of a diagnosis. One that nothing is registered for speaks through its reason."""
    return Explanation("unschedulable", attempt.at((), f"{constraint.plugin}: {constraint.reason}"))


@singledispatch
def detail(constraint: Constraint, _cycle: Cycle, _nodes: int) -> str:
    """The figures behind a constraint's rejection of these nodes, all of which it does reject."""
    return constraint.reason


def holders(constraint: Constraint, nodes: int, state: State) -> str:
    """The workloads whose pods on these nodes the constraint counts."""
    counts: Counter[str] = Counter()
    for pod in parties_to(constraint, nodes, state):
        counts[str(pod.owner)] += sum(n for node, n in state.nodes_of.get(pod, {}).items() if nodes >> node & 1)
    return tallied(dict((+counts).most_common()), 2)


def also_in_the_way(attempt: FailedAttempt) -> tuple[str, ...]:
    open_to_it = attempt.candidates
    for constraint, nodes in attempt.diagnosis.obstacles:
        if constraint is attempt.diagnosis.constraint:
            open_to_it &= ~nodes
    reasons = {
        constraint.reason: nodes & open_to_it for constraint, nodes in attempt.diagnosis.obstacles if nodes & open_to_it
    }
    return tuple(f"{attempt.nodes(nodes)}: {reason.removeprefix('node(s) ')}" for reason, nodes in reasons.items())
