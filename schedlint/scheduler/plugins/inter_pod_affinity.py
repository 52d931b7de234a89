"""Draws a pod to, or keeps it from, the domains where matching pods run."""

from __future__ import annotations

from collections.abc import Sequence

from schedlint.scheduler.framework import MAX_SCORE, Constraint, Scorer
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State
from schedlint.scheduler.tallies import Counts, Tally

NAME = "InterPodAffinity"
NO_COMPANY = "node(s) didn't match pod affinity rules"
REPELS = "node(s) didn't match pod anti-affinity rules"
REPELLED = "node(s) didn't satisfy existing pods anti-affinity rules"


class Company:
    """The required affinity terms, all of which one and the same pod must match."""

    __slots__ = ("everything", "group", "may_start", "tallies")

    def __init__(self, pod: Pod, state: State) -> None:
        self.group = state.pods.matching_all(pod.affinity)
        self.tallies = [state.counts(Tally, self.group, term.key) for term in pod.affinity]
        self.may_start = pod in self.group.pods
        self.everything = state.nodes.all

    @property
    def is_first(self) -> bool:
        """The first pod of a group that follows itself may go anywhere."""
        return self.may_start and not any(tally.levels for tally in self.tallies)

    def __call__(self) -> int:
        if self.is_first:
            return 0
        accompanied = self.everything
        for tally in self.tallies:
            accompanied &= tally.above()
        return self.everything ^ accompanied


def constraints(pod: Pod, state: State) -> list[Constraint]:
    found = []
    if pod.affinity:
        unlabelled = 0
        for term in pod.affinity:
            unlabelled |= state.nodes.all ^ state.nodes.topology(term.key).labelled
        company = Company(pod, state)
        found.append(
            Constraint(
                NAME,
                NO_COMPANY,
                unlabelled,
                company,
                pod.affinity[0],
                company.group,
                eased_by_pods=True,
                preemption_helps=False,
            )
        )
    for term in pod.anti_affinity:
        unwanted = state.pods.matching(term.selector)
        found.append(Constraint(NAME, REPELS, 0, state.counts(Tally, unwanted, term.key).above, term, unwanted))
    for term, holders in state.pods.repelled_by.get(pod, ()):
        if len(holders.pods) > 1 or pod not in holders.pods:  # its own replicas are covered above
            found.append(Constraint(NAME, REPELLED, 0, state.counts(Tally, holders, term.key).above, term, holders))
    return found


def scorer(pod: Pod, state: State) -> Scorer | None:
    index = state.pods
    pulls = [(term.weight, term.key, index.matching(term.selector)) for term in pod.preferences]
    pulls += [(term.weight, term.key, holders) for term, holders in index.preferred_by.get(pod, ())]
    pulls += [(pod.profile.hard_affinity_weight, term.key, holders) for term, holders in index.followed_by.get(pod, ())]
    if not pulls:
        return None
    weighed = [(weight, state.counts(Counts, group, key)) for weight, key, group in pulls]

    def score(nodes: Sequence[int]) -> list[int]:
        raw = [sum(weight * counts.at(node) for weight, counts in weighed) for node in nodes]
        least, span = min(raw), max(raw) - min(raw)
        return [int(MAX_SCORE * ((each - least) / span)) if span else 0 for each in raw]

    return score
