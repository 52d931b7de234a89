"""The updates and new workloads of one apply, run side by side a pod at a time, in seeded random orders."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from schedlint.controlplane.admission.resource_quota import QuotaEntry
from schedlint.controlplane.pod_set import PendingPods, PodSet, all_replicas, one_by_one
from schedlint.effort import EFFORT_A_POD, MOST_RACES, RACE_EFFORT, RACES_WITH_ROOM
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.pod import Pod
from schedlint.simulation.apply import ApplyResult
from schedlint.simulation.disruptions.rollout import Stop, before_update, old_replicas
from schedlint.simulation.queue import SchedulingQueue

Steps = Iterator[bool]  # whether a party could act, each time that it gets a turn

_DELAYS = (1, 4, 16)
_FEW_NODES = 3


def lost_races(racers: Sequence[PodSet], applied: ApplyResult) -> dict[PodSet, Stop]:
    """The workloads that some order leaves with a pod that is Pending, or that a quota refuses."""
    nodes = min(applied.sample, len(applied.plane.nodes.nodes))
    effort = sum(racer.created for racer in racers) * (nodes + EFFORT_A_POD)
    races, placements = min(MOST_RACES, RACE_EFFORT // max(1, effort)), applied.placements
    starts = placements[: min(races, RACES_WITH_ROOM)]
    draw, lost, was_close = Random(0), dict[PodSet, Stop](), False
    for count in (1, races // len(starts) - 1) if starts else ():
        for placement in starts:
            with before_update(racers, placement) as queue:
                for _ in range(count):
                    with queue.state.trial():
                        race = _Race(queue.fork(), draw)
                        lost = race.run(racers) | lost
                    was_close |= race.was_close
        if lost or not was_close:
            break
    return lost


@dataclass(eq=False, slots=True)
class _Replica:
    wanted: PendingPods
    node: int | None = None


class _Race:
    """The controllers, the kubelets and the scheduler take turns, each at a speed of its own."""

    def __init__(self, queue: SchedulingQueue, draw: Random) -> None:
        queue.tie_break = draw.choice
        self._queue, self._state, self._draw = queue, queue.state, draw
        self._active: list[_Replica] = []
        self._unschedulable: list[_Replica] = []
        self._terminating: list[_Replica] = []
        self._costs = cache(lambda pod: queue.plane.quotas.costs(queue.plane.pod_set_of[pod]))
        self._charged: Counter[QuotaEntry] = Counter()  # beyond what each entry holds after the apply
        self._refused: dict[PodSet, QuotaEntry] = {}
        self.was_close = False  # other pods left one of these hardly a node to choose from

    def run(self, racers: Sequence[PodSet]) -> dict[PodSet, Stop]:
        made = {racer: list[_Replica]() for racer in racers}
        parties = [self._scheduler(), self._kubelets(), *(self._controller(racer, made[racer]) for racer in racers)]
        delay = {party: self._draw.choice(_DELAYS) for party in parties}
        while any(next(party, False) for party in sorted(parties, key=lambda one: delay[one] * self._draw.random())):
            if self._queue.evictions:  # preemption is left to the apply's own orders
                return {}
        lost = {
            racer: Stop(_running(made[racer]), quota=self._refused[racer]) for racer in made if racer in self._refused
        }
        return lost | {
            racer: Stop(_running(new), self._queue.diagnose(waiting.wanted))
            for racer, new in made.items()
            if (waiting := next((replica for replica in new if replica.node is None), None))
        }

    def _scheduler(self) -> Steps:
        while True:
            if has_work := bool(self._active):
                self._schedule(max(self._active, key=lambda replica: replica.wanted.pod.priority))
            yield has_work

    def _schedule(self, replica: _Replica) -> None:
        self._active.remove(replica)
        pod = replica.wanted.pod
        if not self.was_close:
            cycle = Cycle(pod, self._state)
            choice = min(_FEW_NODES, (cycle.usable & replica.wanted.within).bit_count())
            self.was_close = len(cycle.feasible(replica.wanted.within)) < choice
        before = dict(self._state.nodes_of.get(pod, {}))
        self._queue.settle([replica.wanted])
        after = self._state.nodes_of.get(pod, {})
        replica.node = next((node for node in after if after[node] > before.get(node, 0)), None)
        if replica.node is None:
            self._unschedulable.append(replica)
        else:
            self._retry([one for one in self._unschedulable if one.wanted.pod.affinity or one.wanted.pod.spread])

    def _retry(self, replicas: list[_Replica]) -> None:
        self._unschedulable = [replica for replica in self._unschedulable if replica not in replicas]
        self._active += self._draw.sample(replicas, len(replicas))

    def _kubelets(self) -> Steps:
        """A deleted pod keeps its room until it has stopped."""
        while True:
            if has_work := bool(self._terminating):
                replica = self._terminating.pop(self._draw.randrange(len(self._terminating)))
                assert replica.node is not None
                self._state.bind(replica.wanted.pod, replica.node, -1)
                self._charge(replica.wanted.pod, -1)
                self._retry(self._unschedulable)
            yield has_work

    def _charge(self, pod: Pod, count: int) -> None:
        self._charged.update({entry: cost * count for entry, cost in self._costs(pod)})

    def _create(self, wanted: PendingPods, replicas: list[_Replica]) -> bool:
        """False if a quota refuses it."""
        owner = self._queue.plane.pod_set_of[wanted.pod]
        for entry, cost in self._costs(wanted.pod):
            if entry.used + self._charged[entry] + cost > entry.hard:
                self._refused[owner], self.was_close = entry, True
                return False
        self._refused.pop(owner, None)
        self._charge(wanted.pod, 1)
        replicas.append(_Replica(wanted))
        self._active.append(replicas[-1])
        return True

    def _delete(self, replica: _Replica) -> None:
        if replica.node is not None:
            self._terminating.append(replica)
        else:
            (self._active if replica in self._active else self._unschedulable).remove(replica)
            self._charge(replica.wanted.pod, -1)

    def _controller(self, pod_set: PodSet, new: list[_Replica]) -> Steps:
        old = [_Replica(PendingPods(pod, 1), node) for pod, node in old_replicas(pod_set, self._state)]
        self._charge(pod_set.pod, -pod_set.created)
        for replica in old:
            self._charge(replica.wanted.pod, 1)
        if not pod_set.is_rolled:
            return self._add(pod_set, one_by_one(all_replicas(pod_set, self._state.nodes))[len(old) :], new)
        if pod_set.workload.controller != "Deployment":
            return self._replace_in_turn(pod_set, old, new)
        if pod_set.workload.strategy.type == "Recreate":
            return self._recreate(pod_set, old, new)
        return self._roll(pod_set, old, new)

    def _add(self, pod_set: PodSet, wanted: Sequence[PendingPods], new: list[_Replica]) -> Steps:
        for pending in wanted:
            while (pod_set.workload.ordered and _running(new) < len(new)) or not self._create(pending, new):
                yield False
            yield True

    def _stop(self, old: Sequence[_Replica]) -> Steps:
        for replica in old:
            self._delete(replica)
            yield True
        while any(replica in self._terminating for replica in old):
            yield False

    def _recreate(self, pod_set: PodSet, old: list[_Replica], new: list[_Replica]) -> Steps:
        yield from self._stop(old)
        yield from self._add(pod_set, [PendingPods(pod_set.next_pod, 1)] * pod_set.desired, new)

    def _replace_in_turn(self, pod_set: PodSet, old: list[_Replica], new: list[_Replica]) -> Steps:
        """A StatefulSet or a DaemonSet. It first makes the pods that have no predecessor."""
        wanted = one_by_one(all_replicas(pod_set, self._state.nodes))
        places = [pending.within.bit_length() - 1 for pending in wanted] if pod_set.is_daemon else range(len(wanted))
        by_place = {replica.node if pod_set.is_daemon else position: replica for position, replica in enumerate(old)}
        pairs = [(pending, by_place.pop(place, None)) for pending, place in zip(wanted, places, strict=True)]
        yield from self._stop(list(by_place.values()))
        yield from self._add(pod_set, [pending for pending, replaced in pairs if not replaced], new)
        surges = pod_set.is_daemon and pod_set.surge_and_unavailable[0] > 0
        for pending, replaced in reversed(pairs[pod_set.workload.strategy.partition :]):
            if not replaced:
                continue
            if not surges:
                yield from self._stop([replaced])
            successor = pending._replace(pod=pod_set.next_pod) if pending.pod is pod_set.pod else pending
            yield from self._add(pod_set, [successor], new)
            while new[-1].node is None:
                yield False
            if surges:
                yield from self._stop([replaced])

    def _roll(self, pod_set: PodSet, old: list[_Replica], new: list[_Replica]) -> Steps:
        replicas, (surge, unavailable) = pod_set.desired, pod_set.surge_and_unavailable
        # The old ReplicaSet gets a new count first.
        while old and len(old) < replicas and self._create(old[-1].wanted, old):
            yield True
        while old or len(new) < replicas:
            is_due = len(new) < replicas and len(old) + len(new) < replicas + surge
            if is_due and self._create(PendingPods(pod_set.next_pod, 1), new):
                yield True
            elif old and len(old) + _running(new) > replicas - unavailable:
                old.remove(first := self._first_to_go(old, new))
                self._delete(first)
                yield True
            else:
                yield False

    def _first_to_go(self, old: Sequence[_Replica], new: Sequence[_Replica]) -> _Replica:
        """One without a node, else one on the node that has most of the workload's pods."""
        nodes = [replica.node for replica in (*old, *new)]
        return max(old, key=lambda replica: (replica.node is None, nodes.count(replica.node), self._draw.random()))


def _running(replicas: Sequence[_Replica]) -> int:
    return sum(replica.node is not None for replica in replicas)
