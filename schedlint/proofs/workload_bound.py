"""An upper bound on the replicas of one workload that can run together."""

from collections.abc import Collection, Sequence

from schedlint.proofs.problem import Demand
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.masks import members, union
from schedlint.scheduler.node_index import UNLIMITED, Topology
from schedlint.scheduler.plugins import node_resources_fit
from schedlint.scheduler.plugins.inter_pod_affinity import AffinityConstraint, AntiAffinityConstraint
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint, TopologySpreadConstraint
from schedlint.scheduler.pod import Pod, Term
from schedlint.scheduler.state import State


def accompanied(demand: Demand, everyone: Sequence[Demand], state: State) -> int:
    """The nodes where the entry's required pod affinity is, or could come to be, met."""
    nodes = state.nodes.all
    for constraint in demand.order_dependent:
        if isinstance(constraint, AffinityConstraint) and not constraint.is_first:
            arriving = union(
                other.usable for other in everyone if other is not demand and other.pod in constraint.group.pods
            )
            for counts in constraint.counts:
                nodes &= counts.above() | counts.topology.widen(arriving)
    return nodes


class WorkloadBound:
    """A bound on one workload. `demands` are its own, which differ at most in labels and claims.

    Pods in `assumed` are on their nodes only for the sake of argument, and may really come later.
    """

    def __init__(
        self, demands: Sequence[Demand], everyone: Sequence[Demand], state: State, assumed: Collection[Pod]
    ) -> None:
        self._demands, self._state, self._assumed = demands, state, assumed
        self._others = [demand for demand in everyone if demand.pod_set is not demands[0].pod_set]
        self._pods = [demand.pod for demand in demands]
        reaches = [demand.reach() & (-1 if assumed else accompanied(demand, everyone, state)) for demand in demands]
        self.without_a_node = sum(demand.replicas for demand, reach in zip(demands, reaches, strict=True) if not reach)
        self._reach = union(reaches)
        pod, constraints = demands[0].pod, demands[0].cycle.constraints
        per_node = 1 if any(constraint.one_replica_per_node for constraint in constraints) else UNLIMITED
        self._room = node_resources_fit.rooms(pod, self._reach, state, per_node)
        terms = [constraint.term for constraint in constraints if isinstance(constraint, AntiAffinityConstraint)]
        self._exclusive = [state.nodes.topology(term.key) for term in terms if self._all_hold_and_match(term)]

    def _all_hold_and_match(self, term: Term) -> bool:
        return all(term in pod.anti_affinity and term.selector.matches(pod) for pod in self._pods)

    def _most_on(self, nodes: int) -> int:
        nodes &= self._reach
        bounds = [sum(self._room[node] for node in members(nodes))]
        for topology in self._exclusive:
            bounds.append(topology.count(nodes) + sum(self._room[node] for node in members(nodes & ~topology.labelled)))
        return min(bounds)

    def most(self) -> int:
        first = self._demands[0]
        if any(constraint.one_replica_in_all for constraint in first.cycle.constraints):
            return min(1, self._most_on(-1))
        shared = list(filter(self._binds_all, first.order_dependent))
        skews = [skew for skew in shared if isinstance(skew, SkewConstraint) and self._counts_all(skew)]
        bounds = [
            self._most_under(skew)
            for skew in sorted(skews, key=lambda constraint: not constraint.counts.topology.is_per_node)
        ]
        for affinity in shared:
            if (
                isinstance(affinity, AffinityConstraint)
                and affinity.is_first
                and not self._has_others(affinity.group.pods)
            ):
                bounds += [self._most_in_one(counts.topology) for counts in affinity.counts]
        return min([*bounds, self._most_on(-1)])

    def _binds_all(self, constraint: Constraint) -> bool:
        same_affinity = all(pod.affinity == self._pods[0].affinity for pod in self._pods)
        return same_affinity and all(
            _rule(constraint) in map(_rule, demand.order_dependent) for demand in self._demands
        )

    def _counts_all(self, skew: SkewConstraint) -> bool:
        counted = all(pod in skew.group.pods for pod in self._pods) and not self._reach & ~skew.nodes
        return counted and not any(pod in skew.group.pods for pod in self._assumed)

    def _has_others(self, pods: Collection[Pod]) -> bool:
        return any(demand.pod in pods for demand in self._others)

    def _most_in_one(self, topology: Topology) -> int:
        return max((self._most_on(topology.masks[domain]) for domain in topology.domains(self._reach)), default=0)

    def _most_under(self, skew: SkewConstraint) -> int:
        """No domain ever gets more than maxSkew above the most that the emptiest one can hold."""
        topology, present = skew.counts.topology, skew.counts.by_domain
        helpers = [demand for demand in self._others if demand.pod in skew.group.pods]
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


def _rule(constraint: Constraint) -> object:
    """What a constraint has in common with its twin on another replica."""
    return constraint.spread if isinstance(constraint, TopologySpreadConstraint) else type(constraint)
