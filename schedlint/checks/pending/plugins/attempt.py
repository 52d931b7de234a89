"""What each plugin's module starts from, and the two functions that it registers its constraints with."""

from collections import Counter
from functools import cached_property, singledispatch
from typing import NamedTuple

from schedlint.checks.phrases import nodes_called, resource_noun, workload_called
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Location
from schedlint.diagnostics.words import MOST_LISTED, in_prose, tallied
from schedlint.kube.quantity import PODS
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import Cause, Constraint
from schedlint.scheduler.plugins.node_resources_fit import ResourceConstraint
from schedlint.scheduler.pod import Pod
from schedlint.simulation.diagnosis import Diagnosis, parties_to

_OBSTACLES = {
    Cause.PORTS: "its host port is taken",
    Cause.ANTI_AFFINITY: "anti-affinity to a pod there keeps it away",
    Cause.AFFINITY: "the pod that it must run beside is missing",
    Cause.VOLUME: "its volume cannot be used",
    Cause.SPREAD: "one more pod would break its spread rule",
}


class Explanation(NamedTuple):
    """A diagnosis in the words of an issue."""

    rule: str
    at: Location  # the field that holds the constraint
    notes: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()
    per_replica: str = ""  # labels the count, where fewer replicas would fit
    cause: str = ""  # in sentences that need neither the label nor knowledge of the scheduler


class FailedAttempt:
    """A scheduling attempt that found no node for a pod."""

    def __init__(self, pod_set: PodSet, diagnosis: Diagnosis, plane: ControlPlane) -> None:
        self.pod_set, self.diagnosis, self.plane = pod_set, diagnosis, plane
        self.pod, self.spec, self.index = diagnosis.pod, diagnosis.pod.spec, plane.nodes
        self.candidates = diagnosis.candidates

    def at(self, path: FieldPath, label: str) -> Location:
        return self.pod_set.at(path, label)

    def nodes(self, mask: int | None = None) -> str:
        return nodes_called(self.index, self.candidates if mask is None else mask)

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
        return in_prose(
            [workload_called(ref, self.pod_set.ref) for ref in self.others[: MOST_LISTED + 1]], "or", len(self.others)
        )

    @property
    def rejected(self) -> int:
        """The candidates that the decisive constraint turns down."""
        found = (nodes for constraint, nodes in self.diagnosis.obstacles if constraint is self.diagnosis.constraint)
        return next(found, self.candidates)


@singledispatch
def explain_constraint(constraint: Constraint, attempt: FailedAttempt) -> Explanation:
    """The decisive constraint of a diagnosis. One that nothing is registered for speaks through its reason."""
    return Explanation("unschedulable", attempt.at((), f"{constraint.plugin}: {constraint.reason}"))


@singledispatch
def detail(constraint: Constraint, _cycle: Cycle, _nodes: int) -> str:
    """The figures behind a constraint's rejection of these nodes, all of which it does reject."""
    return constraint.reason


def holders(constraint: Constraint, nodes: int, cycle: Cycle) -> str:
    """The workloads whose pods on these nodes the constraint counts."""
    counts, state = Counter[str](), cycle.state
    for pod in parties_to(constraint, nodes, state):
        here = sum(count for node, count in state.nodes_of.get(pod, {}).items() if nodes >> node & 1)
        counts[workload_called(pod.owner, cycle.pod.owner)] += here
    return tallied(dict((+counts).most_common()), 2)


def obstacles_on(nodes: int, attempt: FailedAttempt) -> list[str]:
    """What turns the pod away from these candidates, each reason with its nodes."""
    reasons: dict[str, int] = {}
    for constraint, rejected in attempt.diagnosis.obstacles:
        if isinstance(constraint, ResourceConstraint):
            amount = "no" if constraint.resource == PODS else "too little"
            text = f"it finds {amount} {resource_noun(constraint.resource)} free"
        else:
            text = _OBSTACLES.get(constraint.cause, constraint.reason.removeprefix("node(s) "))
        reasons[text] = reasons.get(text, 0) | rejected & nodes
    return [f"on {attempt.nodes(where)}, {text}" for text, where in reasons.items() if where]


def also_in_the_way(attempt: FailedAttempt) -> tuple[str, ...]:
    return tuple(obstacles_on(attempt.candidates & ~attempt.rejected, attempt))
