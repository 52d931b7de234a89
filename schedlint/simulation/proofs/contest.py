"""What a proof is about: the pods that want nodes, and what it may assume of each."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.masks import union
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Admitted, Need


class Entry:
    """Like pods in a contest. Those that are not `required` take part only because they could help the others.

    `eased` has the constraints, of those that more pods can lift, which the proof may rely on.
    `removable` pods can be preempted, or finish.
    """

    __slots__ = ("admitted", "cycle", "eased", "pod", "removable", "replicas", "required", "usable")

    def __init__(self, admitted: Admitted, need: Need, state: State, *, required: bool) -> None:
        self.admitted, self.pod, self.replicas, self.required = admitted, need.pod, need.replicas, required
        self.cycle = Cycle(need.pod, state)
        self.usable = self.cycle.usable & need.within & ~state.lost
        self.eased = [each for each in self.cycle.constraints if each.eased_by_pods]
        self.removable = False

    def waive(self, constraint: Constraint) -> None:
        self.cycle.waive(constraint)
        self.eased = [each for each in self.eased if each is not constraint]

    def reach(self) -> int:
        """The nodes that are open to it now. More pods can only close them."""
        return self.usable & ~union(each.rejected() for each in self.cycle.constraints if not each.eased_by_pods)

    @property
    def obeys_every_filter(self) -> bool:
        """Anti-affinity binds two pods in either order only if both go through that filter."""
        return not self.pod.spec.node_name and not self.pod.profile.disabled_filters


class Arithmetic(NamedTuple):
    """The arithmetic of a bound: `wanted` of something, such as a resource or a topology key, against `available`."""

    what: str
    wanted: int
    available: int
    nodes: int


class Proof(NamedTuple):
    """`members` are left at least `short` pods short.

    `method` is no-node, count, resources, exclusion, ports, volumes or search.
    """

    method: str
    members: tuple[Admitted, ...]
    arithmetic: Arithmetic | None = None
    short: int = 1


def members_of(entries: Iterable[Entry]) -> tuple[Admitted, ...]:
    return tuple(dict.fromkeys(entry.admitted for entry in entries if entry.required))
