"""What a proof may take for granted: the pods that stay put, and the rules that nothing unseen can ease."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import ANYWHERE, PendingPods, PodSet, all_replicas, unbound_replicas
from schedlint.proofs.problem import Demand, Problem
from schedlint.proofs.search import can_strand
from schedlint.scheduler.cycle import Cycle, assume
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.masks import mask_of, members, union
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint, TopologySpreadConstraint
from schedlint.scheduler.pod import Pod, PodSelector
from schedlint.scheduler.state import State
from schedlint.simulation.apply import ApplyResult

_ABOVE_ALL = 2**31


def _can_strand(floating: Sequence[PodSet], placed: State, plane: ControlPlane) -> bool:
    """Whether those pods of the inventory's unlisted workloads that did fit might not in another order."""
    if not floating:
        return False
    state = plane.running_state(plane.scheduled)
    demands = []
    for pod_set in floating:
        for pod in filter(placed.placed, pod_set.pods):
            pending = PendingPods(pod, placed.placed(pod), mask_of(placed.nodes_of[pod]) if pod.pinned else ANYWHERE)
            demands.append(Demand(pod_set, pending, state, required=True))
    return can_strand(demands, state)


class Assumptions:
    """The cluster as a proof may take it.

    `state` holds the inventory's pods that nothing can move, on every node that the cluster could have.
    `settled` has the inventory's other workloads that are sure to be running, somewhere.
    """

    def __init__(self, applied: ApplyResult, nodes: NodeIndex, *, after_loss: bool = False) -> None:
        self.plane = plane = applied.plane
        self.state = plane.empty_state(nodes)
        self.state.present = nodes.all
        self._after_loss = after_loss
        before, left = applied.before(plane.scheduled)
        waiting = {plane.pod_set_of[pending.pod] for pending in left}
        self._preemptors = self._find_preemptors(waiting)
        self.threatened = cache(self._threatened)
        self._unsettled: set[PodSet] = set()
        for pod_set in plane.existing:
            self._pin(pod_set, pod_set.bound_nodes)
        # If one that could have been placed was not, which of them run is a matter of order.
        in_order = not any(Cycle(pending.pod, self.state).fits_somewhere(pending.within) for pending in left)
        in_order = in_order and not _can_strand(applied.floating, before.state, plane)
        self.settled: dict[PodSet, Sequence[PendingPods]] = {}
        for pod_set in applied.floating:
            is_fixed = in_order and pod_set.is_daemon and not pod_set.doubts
            if is_fixed:
                self._pin(pod_set, list(before.state.nodes_of.get(pod_set.pod, ())))
            if is_fixed and pod_set not in waiting:
                continue
            self._unsettled.add(pod_set)
            if in_order and pod_set not in waiting and not after_loss and self.is_dependable(pod_set):
                self.settled[pod_set] = unbound_replicas(pod_set, self.state)
                self._unsettled.remove(pod_set)
        self._pin_daemons_on_standby()
        has_unseen_pods = any(pod_set.unknowns or pod_set.is_changed for pod_set in plane.from_manifests)
        self._pods_are_known = "Pod" in plane.cluster.complete and not has_unseen_pods
        self._scheduled = set(plane.scheduled)

    def _find_preemptors(self, waiting: set[PodSet]) -> dict[int, int]:
        """For each priority, the nodes where a pod of that priority might evict others."""
        plane = self.plane
        found: dict[int, int] = {}

        def add(pod_set: PodSet) -> None:
            priority = _ABOVE_ALL if pod_set.priority_unknown else pod_set.pod.priority
            # The kubelet evicts for a critical pod with nodeName, so that counts here too.
            if priority > plane.pods.lowest_priority and pod_set.spec.preemption_policy != "Never":
                reach = plane.nodes.all if pod_set.unknowns else plane.reachable(pod_set.pod)
                found[priority] = found.get(priority, 0) | reach

        for pod_set in plane.from_manifests:
            add(pod_set)
        for pod_set in sorted(plane.existing, key=lambda other: -other.pod.priority):
            may_move = self._after_loss or any(priority > pod_set.pod.priority for priority in found)
            if pod_set in waiting or (may_move and pod_set.is_replaced and not pod_set.is_daemon):
                add(pod_set)
        return found

    def _threatened(self, priority: int) -> int:
        return union(nodes for higher, nodes in self._preemptors.items() if higher > priority)

    def is_removable(self, pod_set: PodSet) -> bool:
        threat = self.threatened(pod_set.pod.priority)
        return pod_set.workload.finishes or bool(threat and threat & self.plane.reachable(pod_set.pod))

    def is_provided_for(self, pod_set: PodSet) -> bool:
        return bool(self.plane.doubts_from_karpenter(pod_set))

    def is_dependable(self, pod_set: PodSet) -> bool:
        """Whether, once it runs, it keeps its room on these nodes."""
        return not (self.is_removable(pod_set) or pod_set.doubts or self.is_provided_for(pod_set))

    def _pin(self, pod_set: PodSet, nodes: Iterable[int]) -> None:
        threat = -1 if pod_set.workload.finishes else self.threatened(pod_set.pod.priority)
        for node in nodes:
            if threat >> node & 1:
                self._unsettled.add(pod_set)
            else:
                assume(pod_set.pod, node, self.state)

    def _pin_daemons_on_standby(self) -> None:
        for daemon in self.plane.daemons:
            if self.state.nodes.standby and not daemon.from_manifests:
                nodes = daemon.daemon_nodes & self.state.nodes.standby & ~self.state.holding(daemon.pod)
                self._pin(daemon, Cycle(daemon.pod, self.state).feasible(nodes))

    def lose(self, nodes: int) -> None:
        """Call inside a trial."""
        self.state.lost = nodes
        for node in members(nodes):
            for pod, count in list(self.state.pods_on[node].items()):
                self.state.bind(pod, node, -count)

    def demands(self, problem: Problem, bound: PodSet | None = None) -> list[Demand]:
        """The demanded pods, and every other pod that could ease one of their rules."""
        demands: list[Demand] = []
        known = set(problem)
        queue = [(pod_set, pending, True) for pod_set, pending_pods in problem.items() for pending in pending_pods]
        for pod_set, pending, required in queue:
            demand = Demand(pod_set, pending, self.state, required=required)
            demand.removable = self.is_removable(pod_set)
            demands.append(demand)
            # Pods that already run have met these rules, under conditions that we cannot know.
            has_history = self._after_loss or (bool(pod_set.bound_nodes) and pod_set is not bound)
            for constraint in demand.order_dependent:
                if has_history or not self._is_reliable(demand.pod, constraint):
                    demand.waive(constraint)
                    continue
                for helper in self._helpers(constraint):
                    if helper not in known:
                        known.add(helper)
                        queue += [(helper, pending, False) for pending in all_replicas(helper, self.state.nodes)]
        return demands

    def _helpers(self, constraint: Constraint) -> list[PodSet]:
        owners = dict.fromkeys(
            self.plane.pod_set_of[pod] for pod in (constraint.group.pods if constraint.group else ())
        )
        return [pod_set for pod_set in owners if pod_set in self._scheduled or pod_set in self.settled]

    def _is_reliable(self, pod: Pod, constraint: Constraint) -> bool:
        """False where pods or nodes that the proof does not track could meet the constraint."""
        plane = self.plane
        owners = [plane.pod_set_of[member] for member in (constraint.group.pods if constraint.group else ())]
        if plane.cluster.node_pools or any(self._is_untracked(pod_set, pod) for pod_set in owners):
            return False
        if (
            isinstance(skew := constraint, SkewConstraint)
            and skew.counts.topology.count(skew.nodes & ~plane.nodes.standby) < skew.domains
        ):
            return False
        selectors = (
            [constraint.spread.selector]
            if isinstance(constraint, TopologySpreadConstraint)
            else [term.selector for term in pod.affinity]
        )
        if self._pods_are_known or any(selector.labels is None for selector in selectors):
            return True
        # Unknown pods are assumed not to carry the labels of a workload in the manifests.
        return any(pod_set.from_manifests for pod_set in owners) and any(map(_names_labels, selectors))

    def _is_untracked(self, owner: PodSet, pod: Pod) -> bool:
        if owner.is_daemon and self.state.nodes.standby:
            return True
        if not owner.from_manifests:
            return (
                owner in self._unsettled
                or owner.ref in self.plane.by_object
                or not (owner.is_simulated or owner.is_daemon)
            )
        if owner.workload.key == pod.key:
            return False
        may_change = owner.autoscaler is not None or owner in self.plane.quotas.limited or bool(owner.update)
        return may_change or (owner.created > 0 and owner not in self._scheduled)


def _names_labels(selector: PodSelector) -> bool:
    return selector.labels is not None and any(
        requirement.operator == "In" for requirement in selector.labels.requirements
    )
