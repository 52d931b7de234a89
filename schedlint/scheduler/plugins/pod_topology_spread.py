"""Keeps the number of matching pods even across the domains of a topology."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from schedlint.kube.labels import HOSTNAME, ZONE
from schedlint.kube.pods import SpreadConstraint
from schedlint.scheduler.framework import MAX_SCORE, Constraint, Scorer
from schedlint.scheduler.node_index import NO_DOMAIN
from schedlint.scheduler.plugins import node_affinity, taint_toleration
from schedlint.scheduler.pod import Pod, Spread
from schedlint.scheduler.state import State
from schedlint.scheduler.tallies import Counts, Tally

NAME = "PodTopologySpread"
SKEWED = "node(s) didn't match pod topology spread constraints"
MISSING_KEY = f"{SKEWED} (missing required label)"
_SYSTEM_DEFAULTS = (SpreadConstraint(HOSTNAME, 3, False, None), SpreadConstraint(ZONE, 5, False, None))


def spreads(pod: Pod, *, hard: bool) -> list[Spread]:
    """The pod's own constraints or, if it has none, the scheduler's defaults."""
    if pod.spread or pod.peers is None:
        return [spread for spread in pod.spread if spread.rule.hard == hard]
    defaults = _SYSTEM_DEFAULTS if pod.profile.default_constraints is None else pod.profile.default_constraints
    return [Spread(rule, pod.peers, None) for rule in defaults if rule.hard == hard]


def _with_keys(group: Sequence[Spread], state: State) -> int:
    mask = state.nodes.all
    for spread in group:
        mask &= state.nodes.topology(spread.rule.topology_key).labelled
    return mask


def _included(pod: Pod, rule: SpreadConstraint, state: State) -> int:
    mask = node_affinity.matching(pod.spec, state.nodes) if rule.honor_affinity else state.nodes.all
    return mask & ~taint_toleration.tainted(pod, state) if rule.honor_taints else mask


class Skew:
    """One hard constraint, as things stand. `nodes` are those that form its domains."""

    __slots__ = ("domains", "group", "nodes", "own", "rule", "tally")

    def __init__(self, pod: Pod, spread: Spread, state: State) -> None:
        self.rule = rule = spread.rule
        counted = _with_keys(spreads(pod, hard=True), state) & _included(pod, rule, state)
        self.group = state.pods.matching(spread.selector)
        self.tally = state.counts(Tally, self.group, rule.topology_key, counted)
        self.nodes = counted & state.present
        self.domains = self.tally.topology.count(self.nodes)
        self.own = int(pod in self.group.pods)

    def least(self) -> int:
        if self.domains < self.rule.min_domains or len(self.tally.by_domain) < self.domains:
            return 0
        return min(self.tally.levels, default=0)

    def __call__(self) -> int:
        return self.tally.above(self.least() + self.rule.max_skew - self.own)


def _on_its_own_node(pod: Pod, spread: Spread, state: State) -> list[Constraint]:
    """A DaemonSet pod's affinity admits one node, which is then the only domain; only minDomains can object."""
    if spread.rule.min_domains <= 1:
        return []
    group = state.pods.matching(spread.selector)
    too_many = partial(state.counts(Tally, group, None).above, spread.rule.max_skew - (pod in group.pods))
    return [Constraint(NAME, SKEWED, 0, too_many, spread, group, eased_by_pods=True)]


def constraints(pod: Pod, state: State) -> list[Constraint]:
    found = []
    for spread in spreads(pod, hard=True):
        if unlabelled := state.nodes.all & ~_with_keys([spread], state):
            found.append(Constraint(NAME, MISSING_KEY, unlabelled, subject=spread))
        if pod.pinned and spread.rule.honor_affinity:
            found += _on_its_own_node(pod, spread, state)
        else:
            skew = Skew(pod, spread, state)
            found.append(Constraint(NAME, SKEWED, 0, skew, spread, skew.group, eased_by_pods=True))
    return found


def scorer(pod: Pod, state: State) -> Scorer | None:
    soft = spreads(pod, hard=False)
    if not soft:
        return None
    needs_every_key = bool(pod.spread) or pod.profile.default_constraints is not None
    scored = _with_keys(soft, state) if needs_every_key else state.nodes.all
    columns = []
    for rule, selector, _ in soft:
        within = None if rule.topology_key == HOSTNAME else scored & _included(pod, rule, state)
        counts = state.counts(Counts, state.pods.matching(selector), rule.topology_key, within)
        columns.append((counts.domain_of, counts.by_domain, rule.max_skew - 1, rule.topology_key == HOSTNAME))

    def score(nodes: Sequence[int]) -> list[int]:
        sums = [0.5] * len(nodes)  # so that truncating rounds
        for domain_of, by_domain, slack, per_host in columns:
            domains = [domain_of[node] for node in nodes]
            weight = math.log((len(nodes) if per_host else len(set(domains))) + 2)
            for position, domain in enumerate(domains):
                if domain != NO_DOMAIN:
                    sums[position] += by_domain.get(domain, 0) * weight + slack
        least, most = int(min(sums)), int(max(sums))
        return [MAX_SCORE * (most + least - int(each)) // most if most else MAX_SCORE for each in sums]

    def score_labelled(nodes: Sequence[int]) -> list[int]:
        labelled = [node for node in nodes if scored >> node & 1]
        scores = dict(zip(labelled, score(labelled), strict=True)) if labelled else {}
        return [scores.get(node, 0) for node in nodes]

    return score if scored == state.nodes.all else score_labelled
