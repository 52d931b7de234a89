"""What plugins return: reasons and scores, as data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from schedlint.scheduler.pod_index import Group

MAX_SCORE = 100

Scorer = Callable[[Sequence[int]], list[int]]


class Constraint(NamedTuple):
    """One way in which a plugin rejects nodes for a pod.

    `fixed` are the nodes that it rejects whatever runs in the cluster, and `varying` gives the others as things
    stand. `subject` is what the pod asks for: a resource's name, a Term, a Spread, a HostPort or a PodClaim.
    `group` has the pods that it counts.
    `eased_by_pods` marks a constraint that one more pod can lift, so that the order of placement matters.
    `early` ones are decided before any node is looked at; a `whole_pod` one is the event's only reason.
    """

    plugin: str
    reason: str
    fixed: int = 0
    varying: Callable[[], int] | None = None
    subject: object = None
    group: Group | None = None
    eased_by_pods: bool = False
    preemption_helps: bool = True
    early: bool = False
    whole_pod: bool = False

    def rejected(self) -> int:
        return self.fixed | self.varying() if self.varying else self.fixed


def scaled(raw: Sequence[int], *, invert: bool = False) -> list[int]:
    """Scale so that the highest is MAX_SCORE."""
    highest = max(raw) or 1
    scores = [MAX_SCORE * each // highest for each in raw]
    return [MAX_SCORE - each for each in scores] if invert else scores
