"""The scheduling queue, with preemption and the autoscalers that answer a Pending pod."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import NamedTuple

from schedlint.kube.labels import HOSTNAME
from schedlint.scheduler.cycle import Cycle, TieBreak, assume
from schedlint.scheduler.masks import first, mask_of, members
from schedlint.scheduler.plugins import node_resources_fit
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.preemption import cheapest_preemptions
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Need
from schedlint.simulation.diagnosis import Diagnosis, diagnose, event_of
from schedlint.simulation.provisioning import Provisioning
from schedlint.simulation.world import World

MOST_PODS = 150_000
_ONE_BY_ONE = 1000


class Eviction(NamedTuple):
    preemptor: Pod
    victim: Pod
    node: int


class Placer:
    """Places pods on a state, and keeps account of what that took."""

    def __init__(
        self,
        world: World,
        state: State,
        sample: int,
        tie_break: TieBreak | None = None,
        provisioning: Provisioning | None = None,
    ) -> None:
        self.world, self.state, self.sample, self.tie_break = world, state, sample, tie_break
        self.provisioning = provisioning or Provisioning(world.cluster.provisioners)
        self.evictions: list[Eviction] = []
        self.grown_for: dict[int, Pod] = {}
        self._arrivals: list[Need] = []
        self._moved = False

    def fork(self) -> Placer:
        """A placer for a what-if on the same state, which the caller holds in a trial."""
        return Placer(self.world, self.state, self.sample, self.tie_break, self.provisioning.copy())

    def settle(self, needs: Iterable[Need], on_served: Callable[[Need], None] | None = None) -> list[Need]:
        """Try the pods again and again, as the queue does, until nothing moves. Returns those left Pending."""
        waiting = list(needs)
        while waiting:
            self._moved = False
            left, held_up = [], set()
            for need in waiting:
                admitted = self.world.admitted_of[need.pod]
                rest = need if admitted in held_up else self._serve(need)
                if rest.replicas:
                    left.append(rest)
                    if admitted.workload.ordered:
                        held_up.add(admitted)
                if on_served:
                    on_served(need)
            waiting, self._arrivals, on_served = left + self._arrivals, [], None
            if not self._moved:
                break
        if self.world.cluster.provisioners:
            waiting = [
                need._replace(replicas=need.replicas - self.provisioning.provide(need.pod, need.replicas, self.state))
                for need in waiting
            ]
        return [need for need in waiting if need.replicas]

    def diagnose(self, need: Need) -> Diagnosis:
        """Why a pod is left Pending, counting a new node of each pool that could still grow."""
        state = self.state
        spare = 0 if need.pod.pinned else state.nodes.standby & ~state.present & ~state.lost
        if not spare:
            return diagnose(need, state)
        with state.trial():
            for group in self._node_groups:
                if group & spare:
                    self._add_node(first(group & spare))
            found = diagnose(need, state)
        return found._replace(event=event_of(need, state))

    def _serve(self, need: Need) -> Need:
        pod, wanted, within = need
        cycle = Cycle(pod, self.state)
        if pod.pinned:
            left = [node for node in members(within) if not self._place_on(cycle, node)]
            self._moved |= len(left) < wanted
            return Need(pod, len(left), mask_of(left))
        left_over, roomy = wanted, within
        while left_over := left_over - self._place(cycle, left_over, roomy):
            roomy &= ~cycle.full
            if self._preempt(cycle, within):
                left_over, roomy = left_over - 1, within
            elif self._grow(pod, within):
                cycle = Cycle(pod, self.state)
            else:
                break
        self._moved |= left_over < wanted
        return Need(pod, left_over, within)

    def _place(self, cycle: Cycle, wanted: int, within: int) -> int:
        """Returns how many found a node. Huge counts are settled by arithmetic."""
        placed = 0
        if wanted > _ONE_BY_ONE:
            if not cycle.needs_only_room:
                placed = len(cycle.place(_ONE_BY_ONE, self.sample, self.tie_break, within))
                if placed < _ONE_BY_ONE:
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
        rooms = {node: node_resources_fit.room(cycle.pod, node, self.state) for node in members(cycle.usable & within)}
        if sum(rooms.values()) > wanted:
            return 0
        for node, room in rooms.items():
            if room:
                self.state.bind(cycle.pod, node, room)
        return sum(rooms.values())

    def _preempt(self, cycle: Cycle, within: int) -> bool:
        if cycle.pod.priority <= self.world.pods.lowest_priority:
            return False
        options = cheapest_preemptions(cycle, partial(self.world.budgets.would_break, self.state), within)
        if not options:
            return False
        node, victims, _ = options[self.tie_break(range(len(options))) if self.tie_break else 0]
        for victim in victims:
            self.state.bind(victim, node, -1)
            self.evictions.append(Eviction(cycle.pod, victim, node))
            if self.world.admitted_of[victim].is_replaced:
                self._arrivals.append(Need(victim, 1, 1 << node) if victim.pinned else Need(victim, 1))
        assume(cycle.pod, node, self.state)
        return True

    @cached_property
    def _node_groups(self) -> list[int]:
        """The standby nodes, in the sets that Cluster Autoscaler treats as one template."""
        groups: dict[object, int] = {}
        for number in members(self.state.nodes.standby):
            node = self.state.nodes.nodes[number]
            key = node.pool, frozenset(label for label in node.labels.items() if label[0] != HOSTNAME)
            groups[key] = groups.get(key, 0) | 1 << number
        return list(groups.values())

    def _grow(self, pod: Pod, within: int) -> bool:
        """Add a node that the pod would fit, beside the DaemonSets that come with it."""
        state = self.state
        spare = state.nodes.standby & within & ~state.present & ~state.lost
        if not spare or pod.spec.node_name:
            return False
        for node in sorted(first(group & spare) for group in self._node_groups if group & spare):
            with state.trial():
                self._add_node(node)
                helps = Cycle(pod, state).fits(node)
            if helps:
                self._arrivals += self._add_node(node)
                self.grown_for[node] = pod
                return True
        return False

    def _add_node(self, node: int) -> list[Need]:
        """Returns the DaemonSet pods that find no room on it."""
        self.state.present |= 1 << node
        left = []
        for daemon in self.world.daemons:
            if daemon.daemon_nodes >> node & 1:
                if Cycle(daemon.pod, self.state).fits(node):
                    assume(daemon.pod, node, self.state)
                else:
                    left.append(Need(daemon.pod, 1, 1 << node))
        return left
