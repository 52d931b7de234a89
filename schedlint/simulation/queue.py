"""The scheduling queue, with preemption and the autoscalers that answer a Pending pod."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from schedlint.controlplane.autoscaling.karpenter import Karpenter
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PendingPods
from schedlint.effort import MOST_PODS, PODS_BEFORE_ARITHMETIC
from schedlint.scheduler.cycle import Cycle, TieBreak, assume
from schedlint.scheduler.masks import mask_of, members
from schedlint.scheduler.plugins import node_resources_fit
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.preemption import cheapest_preemptions
from schedlint.scheduler.state import State
from schedlint.simulation.diagnosis import Diagnosis, diagnose, event_of

_MOST_KEPT_CYCLES = 256


class Eviction(NamedTuple):
    preemptor: Pod
    victim: Pod
    node: int


class SchedulingQueue:
    """Places pods on a state, and keeps account of what that took."""

    def __init__(
        self,
        plane: ControlPlane,
        state: State,
        sample: int,
        tie_break: TieBreak | None = None,
        karpenter: Karpenter | None = None,
    ) -> None:
        self.plane, self.state, self.sample, self.tie_break = plane, state, sample, tie_break
        self.karpenter = karpenter or Karpenter()
        self.evictions: list[Eviction] = []
        self.grown_for: dict[int, Pod] = {}
        self._arrivals: list[PendingPods] = []
        self._moved = False
        self._cycles: dict[Pod, Cycle] = {}
        self._cycles_nodes: tuple[int, ...] = ()

    def fork(self) -> SchedulingQueue:
        """A queue for a what-if on the same state, which the caller holds in a trial."""
        return SchedulingQueue(self.plane, self.state, self.sample, self.tie_break, self.karpenter.copy())

    def settle(
        self, pending_pods: Iterable[PendingPods], on_served: Callable[[PendingPods], None] | None = None
    ) -> list[PendingPods]:
        """Try the pods again and again, as the queue does, until nothing moves. Returns those left Pending."""
        waiting = self._retry(list(pending_pods), on_served)
        while waiting and self.plane.cluster.node_pools:
            waiting, has_turn = self._leave_to_karpenter(waiting)
            if not has_turn:
                break
            waiting = self._retry(waiting, None)
        return [pending for pending in waiting if pending.replicas]

    def _retry(self, waiting: list[PendingPods], on_served: Callable[[PendingPods], None] | None) -> list[PendingPods]:
        while waiting:
            self._moved = False
            left, held_up = [], set()
            for pending in waiting:
                pod_set = self.plane.pod_set_of[pending.pod]
                rest = pending if pod_set in held_up else self._serve(pending)
                if rest.replicas:
                    left.append(rest)
                    if pod_set.workload.ordered:
                        held_up.add(pod_set)
                if on_served:
                    on_served(pending)
            waiting, self._arrivals, on_served = left + self._arrivals, [], None
            if not self._moved:
                break
        return waiting

    def _leave_to_karpenter(self, waiting: list[PendingPods]) -> tuple[list[PendingPods], bool]:
        """Returns the pods that are left, and whether one of them may now have its turn."""
        pools = self.plane.node_pools
        left, held_up, served = [], set(), set()
        for pod, replicas, within in waiting:
            pod_set = self.plane.pod_set_of[pod]
            taken = 0 if pod_set in held_up else self.karpenter.provide(pod, replicas, pools, self.state)
            if taken:
                served.add(pod_set)
            if taken < replicas:
                left.append(PendingPods(pod, replicas - taken, within))
                if pod_set.workload.ordered:
                    held_up.add(pod_set)
        return left, bool(held_up & served)

    def diagnose(self, pending: PendingPods) -> Diagnosis:
        """Why a pod is left Pending, counting a new node of each pool that could still grow."""
        found = self._diagnose(pending)
        return found._replace(exhausted=self.karpenter.exhausted.get(pending.pod))

    def _diagnose(self, pending: PendingPods) -> Diagnosis:
        state, autoscaler = self.state, self.plane.cluster_autoscaler
        if pending.pod.pinned or not (new_nodes := autoscaler.next_nodes(state)):
            return diagnose(pending, state)
        with state.trial():
            for node in new_nodes:
                autoscaler.add_node(node, state)
            found = diagnose(pending, state)
        return found._replace(event=event_of(pending, state))

    def _cycle(self, pod: Pod) -> Cycle:
        """A drain, an update and a retry each bring the same pod again, whose cycle holds while the nodes do."""
        state = self.state
        if (nodes := (state.present, state.drained, state.lost)) != self._cycles_nodes:
            self._cycles, self._cycles_nodes = {}, nodes
        if not (cycle := self._cycles.get(pod)):
            cycle = Cycle(pod, state)
            if not pod.claims and len(self._cycles) < _MOST_KEPT_CYCLES:  # binding a claim changes its constraints
                self._cycles[pod] = cycle
        return cycle

    def _serve(self, pending: PendingPods) -> PendingPods:
        pod, wanted, within = pending
        cycle = self._cycle(pod)
        self.plane.turns += 1
        if pod.pinned:
            left = [node for node in members(within) if not self._place_on(cycle, node)]
            self._moved |= len(left) < wanted
            return PendingPods(pod, len(left), mask_of(left))
        left_over, roomy = wanted, within
        while left_over := left_over - self._place(cycle, left_over, roomy):
            roomy &= ~cycle.full
            if self._preempt(cycle, within):
                left_over, roomy = left_over - 1, within
            elif self._grow(pod, within):
                cycle = self._cycle(pod)
            else:
                break
        self._moved |= left_over < wanted
        return PendingPods(pod, left_over, within)

    def _place(self, cycle: Cycle, wanted: int, within: int) -> int:
        """Returns how many found a node. Huge counts are settled by arithmetic."""
        placed = 0
        if wanted > PODS_BEFORE_ARITHMETIC:
            if not cycle.needs_only_room:
                placed = len(cycle.place(PODS_BEFORE_ARITHMETIC, self.sample, self.tie_break, within))
                if placed < PODS_BEFORE_ARITHMETIC:
                    return placed
            # Past the most that a cluster may hold, the count fails whatever a spread does.
            if cycle.needs_only_room or (wanted > MOST_PODS and cycle.needs_only_room_and_balance):
                placed += self._fill(cycle, wanted - placed, within)
            wanted = min(wanted, placed + max(1, MOST_PODS - self.state.placed(cycle.pod)))
        return placed + len(cycle.place(wanted - placed, self.sample, self.tie_break, within))

    def _place_on(self, cycle: Cycle, node: int) -> bool:
        if cycle.fits(node):
            assume(cycle.pod, node, self.state)
            return True
        return self._preempt(cycle, 1 << node)

    def _fill(self, cycle: Cycle, wanted: int, within: int) -> int:
        """Where the replicas would fill every node anyway, no choice is left to make."""
        rooms = node_resources_fit.rooms(cycle.pod, cycle.usable & within, self.state)
        if sum(rooms.values()) > wanted:
            return 0
        for node, room in rooms.items():
            if room:
                self.state.bind(cycle.pod, node, room)
        return sum(rooms.values())

    def _preempt(self, cycle: Cycle, within: int) -> bool:
        if cycle.pod.priority <= self.plane.pods.lowest_priority:
            return False
        options = cheapest_preemptions(cycle, partial(self.plane.budgets.would_break, self.state), within)
        if not options:
            return False
        node, victims, _ = options[self.tie_break(range(len(options))) if self.tie_break else 0]
        for victim in victims:
            self.state.bind(victim, node, -1)
            self.evictions.append(Eviction(cycle.pod, victim, node))
            if self.plane.pod_set_of[victim].is_replaced:
                self._arrivals.append(PendingPods(victim, 1, 1 << node) if victim.pinned else PendingPods(victim, 1))
        assume(cycle.pod, node, self.state)
        return True

    def _grow(self, pod: Pod, within: int) -> bool:
        autoscaler = self.plane.cluster_autoscaler
        node = None if pod.spec.node_name else autoscaler.node_for(pod, within, self.state)
        if node is not None:
            self._arrivals += autoscaler.add_node(node, self.state)
            self.grown_for[node] = pod
        return node is not None
