"""An upper bound on the replicas of one workload that can run together."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from schedlint.scheduler.masks import members, union
from schedlint.scheduler.node_index import UNLIMITED, Topology
from schedlint.scheduler.plugins import node_ports, node_resources_fit, volume_restrictions
from schedlint.scheduler.plugins.inter_pod_affinity import REPELS, Company
from schedlint.scheduler.plugins.pod_topology_spread import Skew
from schedlint.scheduler.pod import Pod, Term
from schedlint.scheduler.state import State
from schedlint.simulation.proofs.contest import Entry


def accompanied(entry: Entry, everyone: Sequence[Entry], state: State) -> int:
    """The nodes where the entry's required pod affinity is, or could come to be, met."""
    nodes = state.nodes.all
    for constraint in entry.eased:
        company = constraint.varying
        if isinstance(company, Company) and not company.is_first:
            arriving = union(each.usable for each in everyone if each is not entry and each.pod in company.group.pods)
            for tally in company.tallies:
                nodes &= tally.above() | tally.topology.widen(arriving)
    return nodes


class WorkloadBound:
    """`entries` are the workload's own; they differ at most in labels and claims.

    Pods in `assumed` are on their nodes only for the sake of argument, and may really come later.
    """

    def __init__(
        self, entries: Sequence[Entry], everyone: Sequence[Entry], state: State, assumed: Collection[Pod]
    ) -> None:
        self._entries, self._state, self._assumed = entries, state, assumed
        self._others = [each for each in everyone if each.admitted is not entries[0].admitted]
        self._pods = [entry.pod for entry in entries]
        reaches = [entry.reach() & (-1 if assumed else accompanied(entry, everyone, state)) for entry in entries]
        self.without_a_node = sum(entry.replicas for entry, reach in zip(entries, reaches, strict=True) if not reach)
        self._reach = union(reaches)
        pod, constraints = entries[0].pod, entries[0].cycle.constraints
        per_node = 1 if any(self._excludes_itself(each.plugin, each.subject) for each in constraints) else UNLIMITED
        self._room = {node: min(per_node, node_resources_fit.room(pod, node, state)) for node in members(self._reach)}
        terms = [each.subject for each in constraints if each.reason == REPELS and isinstance(each.subject, Term)]
        self._exclusive = [state.nodes.topology(term.key) for term in terms if self._all_hold_and_match(term)]

    def _excludes_itself(self, plugin: str, subject: object) -> bool:
        disk = getattr(subject, "disk", None)
        return plugin == node_ports.NAME or bool(disk and volume_restrictions.disks_clash(disk, disk))

    def _all_hold_and_match(self, term: Term) -> bool:
        return all(term in pod.anti_affinity and term.selector.matches(pod) for pod in self._pods)

    def _most_on(self, nodes: int) -> int:
        nodes &= self._reach
        bounds = [sum(self._room[node] for node in members(nodes))]
        for topology in self._exclusive:
            bounds.append(topology.count(nodes) + sum(self._room[node] for node in members(nodes & ~topology.labelled)))
        return min(bounds)

    def most(self) -> int:
        first = self._entries[0]
        if any(each.reason == volume_restrictions.CLAIM_TAKEN for each in first.cycle.constraints):
            return min(1, self._most_on(-1))
        shared = [each.varying for each in first.eased if self._binds_all(each.subject)]
        skews = [each for each in shared if isinstance(each, Skew) and self._counts_all(each)]
        bounds = [
            self._most_under(skew) for skew in sorted(skews, key=lambda each: not each.tally.topology.is_per_node)
        ]
        for company in shared:
            if isinstance(company, Company) and company.is_first and not self._has_others(company.group.pods):
                bounds += [self._most_in_one(tally.topology) for tally in company.tallies]
        return min([*bounds, self._most_on(-1)])

    def _binds_all(self, subject: object) -> bool:
        same_affinity = all(entry.pod.affinity == self._pods[0].affinity for entry in self._entries)
        return same_affinity and all(any(each.subject == subject for each in entry.eased) for entry in self._entries)

    def _counts_all(self, skew: Skew) -> bool:
        counted = all(pod in skew.group.pods for pod in self._pods) and not self._reach & ~skew.nodes
        return counted and not any(pod in skew.group.pods for pod in self._assumed)

    def _has_others(self, pods: Collection[Pod]) -> bool:
        return any(each.pod in pods for each in self._others)

    def _most_in_one(self, topology: Topology) -> int:
        return max((self._most_on(topology.masks[each]) for each in topology.domains(self._reach)), default=0)

    def _most_under(self, skew: Skew) -> int:
        """No domain ever gets more than maxSkew above the most that the emptiest one can hold."""
        topology, present = skew.tally.topology, skew.tally.by_domain
        helpers = [each for each in self._others if each.pod in skew.group.pods]
        room = {domain: self._most_on(topology.masks[domain]) for domain in topology.domains(skew.nodes)}
        highest = [
            most + present.get(domain, 0) + sum(e.replicas for e in helpers if e.usable & topology.masks[domain])
            for domain, most in room.items()
        ]
        ceiling = skew.rule.max_skew + (min(highest) if len(room) >= skew.rule.min_domains else 0)
        allowed = {domain: min(most, max(0, ceiling - present.get(domain, 0))) for domain, most in room.items()}
        for node, most in self._room.items():
            self._room[node] = min(most, allowed[topology.domain_of[node]])
        return sum(allowed.values())
