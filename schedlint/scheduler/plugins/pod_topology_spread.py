"""Keeps the number of matching pods even across the domains of a topology."""

from __future__ import annotations

import math
from collections.abc import Sequence

from schedlint.kube.cluster import Plugin
from schedlint.kube.labels import HOSTNAME, ZONE
from schedlint.kube.pods import SpreadConstraint
from schedlint.scheduler.counts import DomainCounts, PodCounts
from schedlint.scheduler.framework import MAX_SCORE, Cause, Constraint, Scorer
from schedlint.scheduler.node_index import NO_DOMAIN
from schedlint.scheduler.plugins import taint_toleration
from schedlint.scheduler.plugins.node_affinity import matching_nodes
from schedlint.scheduler.pod import Pod, Spread
from schedlint.scheduler.pod_index import Group
from schedlint.scheduler.state import State

NAME = Plugin.POD_TOPOLOGY_SPREAD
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
    mask = matching_nodes(pod.spec, state.nodes) if rule.honor_affinity else state.nodes.all
    return mask & ~taint_toleration.tainted(pod, state) if rule.honor_taints else mask


class TopologySpreadConstraint(Constraint):
    """Comes from one of the pod's hard spread constraints."""

    plugin, cause = NAME, Cause.SPREAD
    reason = "node(s) didn't match pod topology spread constraints"

    def __init__(self, spread: Spread, fixed: int = 0) -> None:
        self.spread, self.rule, self.fixed = spread, spread.rule, fixed


class MissingKeyConstraint(TopologySpreadConstraint):
    cause = Cause.MISSING_KEY
    reason = f"{TopologySpreadConstraint.reason} (missing required label)"


class SkewConstraint(TopologySpreadConstraint):
    """maxSkew, as things stand."""

    varies = order_dependent = True
    group: Group

    def __init__(self, pod: Pod, spread: Spread, state: State) -> None:
        super().__init__(spread)
        counted = _with_keys(spreads(pod, hard=True), state) & _included(pod, self.rule, state)
        self.group = state.pods.matching(spread.selector)
        self.counts = state.counts(DomainCounts, self.group, self.rule.topology_key, counted)
        self.nodes = counted & state.present  # those that form its domains
        self.domains = self.counts.topology.count(self.nodes)
        self.self_match = int(pod in self.group.pods)

    def least(self) -> int:
        if self.domains < self.rule.min_domains or len(self.counts.by_domain) < self.domains:
            return 0
        return min(self.counts.levels, default=0)

    def by_domain(self) -> list[tuple[str, int]]:
        """Each domain's name, with its matching pods."""
        topology, counts = self.counts.topology, self.counts.by_domain
        return [(topology.values[domain], counts.get(domain, 0)) for domain in topology.domains(self.nodes)]

    def varying(self) -> int:
        return self.counts.above(self.least() + self.rule.max_skew - self.self_match)


class OwnNodeConstraint(TopologySpreadConstraint):
    """A DaemonSet pod's affinity admits one node, which is then the only domain; only minDomains can object."""

    varies = order_dependent = True

    def __init__(self, pod: Pod, spread: Spread, state: State) -> None:
        super().__init__(spread)
        self.group = state.pods.matching(spread.selector)
        self._counts = state.counts(DomainCounts, self.group, None)
        self._most = self.rule.max_skew - (pod in self.group.pods)

    def varying(self) -> int:
        return self._counts.above(self._most)


def constraints(pod: Pod, state: State) -> list[Constraint]:
    found: list[Constraint] = []
    if not pod.spread and pod.profile.default_constraints is None:  # the system's own are soft
        return found
    for spread in spreads(pod, hard=True):
        if unlabelled := state.nodes.all & ~_with_keys([spread], state):
            found.append(MissingKeyConstraint(spread, unlabelled))
        if not (pod.pinned and spread.rule.honor_affinity):
            found.append(SkewConstraint(pod, spread, state))
        elif spread.rule.min_domains > 1:
            found.append(OwnNodeConstraint(pod, spread, state))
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
        counts = state.counts(PodCounts, state.pods.matching(selector), rule.topology_key, within)
        columns.append((counts.domain_of, counts.by_domain, rule.max_skew - 1, rule.topology_key == HOSTNAME))

    def score(nodes: Sequence[int]) -> list[int]:
        sums = [0.5] * len(nodes)  # so that truncating rounds
        for domain_of, by_domain, slack, per_host in columns:
            domains = [domain_of[node] for node in nodes]
            weight = math.log((len(nodes) if per_host else len(set(domains))) + 2)
            position = 0
            for domain in domains:
                if domain in by_domain:
                    sums[position] += by_domain[domain] * weight + slack
                elif domain != NO_DOMAIN:
                    sums[position] += slack
                position += 1  # noqa: SIM113  (enumerate is slower on this hot path)
        least, most = int(min(sums)), int(max(sums))
        if least == most:
            return [MAX_SCORE] * len(nodes)
        return [MAX_SCORE * (most + least - int(total)) // most for total in sums]

    def score_labelled(nodes: Sequence[int]) -> list[int]:
        labelled = [node for node in nodes if scored >> node & 1]
        scores = dict(zip(labelled, score(labelled), strict=True)) if labelled else {}
        return [scores.get(node, 0) for node in nodes]

    return score if scored == state.nodes.all else score_labelled
