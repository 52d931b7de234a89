"""What happens when the manifests are applied: one placement in a fixed order, and others where order could matter."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice, zip_longest

from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PendingPods, PodSet, one_by_one, replicas_in, unbound_replicas
from schedlint.effort import (
    EFFORT_A_POD,
    MOST_OTHER_ORDERS,
    MOST_PODS,
    MOST_PODS_INTERLEAVED,
    SCORING_EFFORT,
    SCORING_EFFORT_OF_A_TINY_CLUSTER,
    SCORING_EFFORT_WHEN_TIGHT,
)
from schedlint.kube.workloads import PodSetKey
from schedlint.progress import Phase
from schedlint.scheduler.cycle import ALWAYS_SCORED, TieBreak, upstream_sample
from schedlint.scheduler.masks import members
from schedlint.simulation.headroom import Headroom
from schedlint.simulation.placement import Placement
from schedlint.simulation.queue import SchedulingQueue

_SAMPLE_WHEN_TIGHT = 4
_TIGHT_PERCENT = 85


def _usual_order(pod_set: PodSet) -> tuple[bool, bool, int, bool]:
    pod = pod_set.pod
    return not pod.spec.node_name, pod_set.workload.finishes, -pod.priority, not pod.pinned


def try_later(pod_set: PodSet, placement: Placement) -> None:
    """A CronJob's pods come and go, so each is tried by itself, and leaves nothing behind."""
    with placement.state.trial():
        queue = placement.queue.fork()
        left = queue.settle(pod_set.replicas())
        placement.unsized |= queue.karpenter.unsized
        if waiting := [pending for pending in left if pending.pod.key == pod_set.workload.key]:
            placement.waiting[pod_set], placement.diagnosed[pod_set] = waiting, queue.diagnose(waiting[0])
    placement.later[pod_set] = pod_set.created - replicas_in(waiting)


class ApplyResult:
    """The placements that applying the manifests can give. `main` is the one that reports describe."""

    def __init__(self, plane: ControlPlane, effort: int = SCORING_EFFORT) -> None:
        self.plane = plane
        unlisted = (pod_set for pod_set in plane.existing if not pod_set.bound_nodes and pod_set.is_scheduled)
        self.floating = sorted(unlisted, key=_usual_order)  # the inventory's workloads whose pods it does not list
        self._pods = sum(
            min(pod_set.created - len(pod_set.bound_nodes), MOST_PODS) for pod_set in (*self.floating, *plane.scheduled)
        )
        nodes = len(plane.nodes.nodes)
        affordable = max(1, effort // max(1, self._pods))
        self.sample = ALWAYS_SCORED if nodes <= ALWAYS_SCORED else min(upstream_sample(nodes), affordable)
        self.is_sampled_thinly = nodes > ALWAYS_SCORED and self.sample < upstream_sample(nodes)
        self.main = self.run(plane.scheduled)
        self._tight = bool(self.main.pending) or self._is_tight()
        # A thin sample packs nodes less evenly than the scheduler does, which matters only where room is short.
        is_boundless = any(pod_set.created > MOST_PODS for pod_set in plane.scheduled)
        if self._tight and self.sample < _SAMPLE_WHEN_TIGHT and not is_boundless:
            self.sample = _SAMPLE_WHEN_TIGHT
            self.main = self.run(plane.scheduled)

    def before(
        self, workloads: Sequence[PodSet], tie_break: TieBreak | None = None
    ) -> tuple[SchedulingQueue, list[PendingPods]]:
        """The cluster with the inventory's own pods and those of `workloads` that run already, and what is Pending."""
        state = self.plane.running_state(workloads)
        queue = SchedulingQueue(self.plane, state, self.sample, tie_break)
        left = queue.settle(pending for pod_set in self.floating for pending in unbound_replicas(pod_set, state))
        return queue, left

    def run(
        self,
        workloads: Sequence[PodSet],
        arrange: Callable[[list[list[PendingPods]]], list[PendingPods]] | None = None,
        tie_break: TieBreak | None = None,
    ) -> Placement:
        """Apply these workloads. `arrange` puts their pods in the order in which they reach the scheduler."""
        queue, left = self.before(workloads, tie_break)
        now = [pod_set for pod_set in workloads if not pod_set.runs_later]
        if already := [pod_set for pod_set in now if pod_set.runs_already]:
            left = queue.settle(
                left + [pending for pod_set in already for pending in unbound_replicas(pod_set, queue.state)]
            )
            now = [pod_set for pod_set in now if not pod_set.runs_already]
        if arrange is None:
            arrivals = [
                pending
                for pod_set in sorted(now, key=_usual_order)
                for pending in unbound_replicas(pod_set, queue.state)
            ]
        else:
            arrivals = arrange([unbound_replicas(pod_set, queue.state) for pod_set in now])
        with Phase("placing workloads", len(left) + len(arrivals)) as phase:
            placement = Placement(queue, queue.settle(left + arrivals, lambda _: phase.advance()))
        for pod_set in workloads:
            if pod_set.runs_later:
                try_later(pod_set, placement)
        return placement

    @cached_property
    def other_orders(self) -> int:
        """How many `others` there are."""
        effort = max(1, self._pods) * min(self.sample, max(1, len(self.plane.nodes.nodes)))
        if self._tight:
            count = SCORING_EFFORT_WHEN_TIGHT // (effort + EFFORT_A_POD * self._pods)
            count = count or int(not self.main.pending and self._pods * EFFORT_A_POD <= SCORING_EFFORT_WHEN_TIGHT)
        else:
            count = MOST_OTHER_ORDERS if effort <= SCORING_EFFORT_OF_A_TINY_CLUSTER else 0
        return min(count, MOST_OTHER_ORDERS) if self._pods > 1 else 0

    @cached_property
    def others(self) -> list[Placement]:
        """Placements with other orders and tie-breaks: file order does not fix scheduling order."""
        return list(islice(self._other_placements(), self.other_orders))

    @cached_property
    def headroom(self) -> Headroom:
        """What it shows to succeed in every order needs no look at `others`."""
        return Headroom(self.main, self._pods, is_worth_asking=bool(self.other_orders and not self.floating))

    @property
    def placements(self) -> list[Placement]:
        return [self.main, *self.others]

    def _other_placements(self) -> Iterator[Placement]:
        from random import Random

        draw = Random(0)

        def in_turn(queues: list[list[PendingPods]]) -> list[PendingPods]:
            return [pending for pending_pods in queues for pending in pending_pods]

        def interleaved(queues: list[list[PendingPods]]) -> list[PendingPods]:
            return [pending for row in zip_longest(*map(one_by_one, queues)) for pending in row if pending]

        workloads = self.plane.scheduled[::-1]
        can_interleave = self._pods < MOST_PODS_INTERLEAVED
        yield self.run(workloads, in_turn, draw.choice)
        yield self.run(workloads[::-1], in_turn, draw.choice)
        while True:
            for arrange in (interleaved if can_interleave else in_turn, in_turn):
                yield self.run(draw.sample(workloads, len(workloads)), arrange, draw.choice)

    def _is_tight(self) -> bool:
        """Whether the nodes that some workload can reach are nearly full, or workloads have rules about each other."""
        plane, state = self.plane, self.main.state
        for pod_set in plane.scheduled:
            pod = pod_set.pod
            competitors = [holder for _, holders in plane.pods.repelled_by.get(pod, ()) for holder in holders.pods]
            if pod.affinity or any(holder.key != pod.key for holder in competitors):
                return True
        asked = {name for pod_set in plane.scheduled for name in pod_set.pod.requests}
        for reach in {plane.reachable(pod_set.pod) & state.present for pod_set in plane.scheduled}:
            nodes = members(reach)
            for name in asked:
                capacity, free = state.nodes.capacity(name), state.free[name]
                if 100 * sum(free[n] for n in nodes) < (100 - _TIGHT_PERCENT) * sum(capacity[n] for n in nodes):
                    return True
        return False


def stuck_stateful_sets(plane: ControlPlane, effort: int) -> dict[PodSetKey, int]:
    """The new StatefulSets under a quota that stop at a Pending pod in every order, with the most pods they make."""
    ordered = [one for one in plane.scheduled if one.workload.ordered and not one.update and plane.quotas.costs(one)]
    placements = ApplyResult(plane, effort=effort).placements if ordered else []
    return {
        pod_set.workload.key: 1 + max(placement.placed(pod_set) for placement in placements)
        for pod_set in ordered
        if all(pod_set in placement.waiting for placement in placements)
    }
