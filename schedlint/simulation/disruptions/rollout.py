"""A workload's next update or scale-up, stepped through as its controller does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from schedlint.controlplane.admission.resource_quota import QuotaEntry, UpdateShare, most_old, room_for_new
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PendingPods, PodSet, all_replicas, bind_running, replicas_in
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint, spreads
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State
from schedlint.simulation.diagnosis import Diagnosis
from schedlint.simulation.placement import Placement
from schedlint.simulation.queue import SchedulingQueue

_FEW_DOMAINS, _MOST_RANKED = 16, 100


class Stop(NamedTuple):
    """Where a controller can go no further: for want of a node (`diagnosis`), or of quota."""

    reached: int  # the new pods of an update that run by then, or all the replicas of a scale-up
    diagnosis: Diagnosis | None = None
    quota: QuotaEntry | None = None


def _bound_replicas(pods: Sequence[Pod], state: State) -> list[tuple[Pod, int]]:
    return [(pod, node) for pod in pods for node, count in state.nodes_of.get(pod, {}).items() for _ in range(count)]


def _own(left: Sequence[PendingPods], pod_set: PodSet) -> list[PendingPods]:
    return [pending for pending in left if pending.pod.key == pod_set.workload.key]


def _retire(old: list[tuple[Pod, int]], count: int, pod_set: PodSet, queue: SchedulingQueue) -> None:
    """Delete old pods, first from the nodes where the workload's pods are most crowded."""
    state, revisions = queue.state, {*pod_set.pods, pod_set.next_pod}

    def crowding(replica: tuple[Pod, int]) -> tuple[int, int]:
        beside = sum(state.pods_on[replica[1]].get(pod, 0) for pod in revisions)
        return beside, queue.tie_break(range(_MOST_RANKED)) if queue.tie_break else 0

    old[-max(count, _MOST_RANKED) :] = sorted(old[-max(count, _MOST_RANKED) :], key=crowding)
    for _ in range(count):
        state.bind(*old.pop(), -1)


def old_replicas(pod_set: PodSet, state: State) -> list[tuple[Pod, int]]:
    return _bound_replicas([pod for other in (pod_set, *pod_set.predecessors) for pod in other.pods], state)


def roll_deployment(pod_set: PodSet, queue: SchedulingQueue, shares: Sequence[UpdateShare]) -> Stop | None:
    """Leaves the state as the update does."""
    replicas, old = pod_set.desired, old_replicas(pod_set, queue.state)
    surge, unavailable = pod_set.surge_and_unavailable
    created, waiting = 0, list[PendingPods]()
    while True:
        running = created - replicas_in(waiting)
        retired = max(0, min(len(old), len(old) + running - (replicas - unavailable)))
        if retired:
            _retire(old, retired, pod_set, queue)
        wanted = max(0, min(replicas - created, replicas + surge - len(old) - created))
        added, entry = room_for_new(shares, len(old), created, wanted)
        created += added
        waiting = _own(
            queue.settle([PendingPods(pod_set.next_pod, created - running)] if created > running else []), pod_set
        )
        if not retired and not added and created - replicas_in(waiting) == running:
            break
    if waiting:
        return Stop(running, queue.diagnose(waiting[0]))
    return Stop(running, quota=entry) if running < replicas else None


def _roll_blue_green(pod_set: PodSet, queue: SchedulingQueue, shares: Sequence[UpdateShare]) -> Stop | None:
    """The whole new set must run before any old pod goes."""
    allowed, entry = room_for_new(shares, pod_set.desired, 0, pod_set.desired)
    if allowed and (waiting := _own(queue.settle([PendingPods(pod_set.next_pod, allowed)]), pod_set)):
        return Stop(allowed - replicas_in(waiting), queue.diagnose(waiting[0]))
    return Stop(allowed, quota=entry) if allowed < pod_set.desired else None


def _roll_one_by_one(pod_set: PodSet, queue: SchedulingQueue, shares: Sequence[UpdateShare]) -> Stop | None:
    """A StatefulSet, or a DaemonSet, which with a surge makes each new pod before it deletes the old one."""
    state, surges = queue.state, pod_set.is_daemon and pod_set.surge_and_unavailable[0] > 0
    old = old_replicas(pod_set, state)[pod_set.workload.strategy.partition :]
    for updated, (pod, node) in enumerate(reversed(old)):
        if not surges:
            state.bind(pod, node, -1)
        elif entry := room_for_new(shares, len(old) - updated, updated, 1)[1]:
            return Stop(updated, quota=entry)
        new = pod if pod in pod_set.ordinals else pod_set.next_pod
        if waiting := _own(
            queue.settle([PendingPods(new, 1, 1 << node) if pod.pinned else PendingPods(new, 1)]), pod_set
        ):
            return Stop(updated, queue.diagnose(waiting[0]))
        if surges:
            state.bind(pod, node, -1)
    return None


def _surely_finishes(pod_set: PodSet, placement: Placement) -> bool:
    """A shortcut. A deleted pod frees a place for a new one, unless a rule that counts other pods forbids it."""
    pod, (surge, unavailable) = pod_set.pod, pod_set.surge_and_unavailable
    if pod.affinity or pod_set.bound_nodes or pod_set.ordinals or pod_set.next_pod is not pod or (pod.pinned and surge):
        return False
    if pod_set.is_blue_green:
        return False
    hard = spreads(pod, hard=True)
    if unavailable and not hard:
        return True
    if len(hard) > 1 or placement.queue.plane.quotas.costs(pod_set):
        return False
    cycle = Cycle(pod, placement.state)
    for skew in cycle.constraints:
        if isinstance(skew, SkewConstraint):
            if skew.domains > _FEW_DOMAINS or skew.domains < skew.rule.min_domains or len(skew.group.pods) > 1:
                return False
            cycle.waive(skew)
            topology = skew.counts.topology
            return all(cycle.fits_somewhere(topology.masks[domain]) for domain in topology.domains(skew.nodes))
    return cycle.fits_somewhere()


def next_update(pod_set: PodSet, placement: Placement) -> Stop | None:
    """An update to pods like those that it has."""
    if placement.queue.karpenter.hosted(pod_set.pod) or _surely_finishes(pod_set, placement):
        return None
    with placement.state.trial():
        return _roll(pod_set, placement.queue.fork(), placement.queue.plane.quotas.shares(pod_set))


def _roll(pod_set: PodSet, queue: SchedulingQueue, shares: Sequence[UpdateShare]) -> Stop | None:
    if pod_set.is_blue_green:
        return _roll_blue_green(pod_set, queue, shares)
    roll = roll_deployment if pod_set.workload.controller == "Deployment" else _roll_one_by_one
    return roll(pod_set, queue, shares)


def _old_pods(pod_set: PodSet, state: State) -> list[PendingPods]:
    """Those that it has before the apply, and that the inventory does not list."""
    if not pod_set.predecessors and pod_set.update:
        return all_replicas(pod_set, state.nodes) if pod_set.is_daemon else pod_set.replicas(0, pod_set.update.existing)
    return [
        pending
        for one in pod_set.predecessors
        if not one.bound_nodes
        for pending in (all_replicas(one, state.nodes) if one.is_daemon else one.replicas(0, one.desired))
    ]


def _with_old_pods(pod_sets: Sequence[PodSet], queue: SchedulingQueue, *, first: bool) -> list[PendingPods]:
    """Puts the old pods in place of the new; if `first`, before the manifests' other pods. Returns what is Pending."""
    state = queue.state
    others = (one for one in queue.plane.scheduled if not (one in pod_sets or one.bound_nodes or one.is_daemon))
    lifted = sorted(others, key=lambda other: not other.update) if first else []
    again = [PendingPods(pod, state.placed(pod)) for other in lifted for pod in other.pods if state.placed(pod)]
    for pod, node in _bound_replicas([pod for one in (*pod_sets, *lifted) for pod in one.pods], state):
        state.bind(pod, node, -1)
    bind_running([old for pod_set in pod_sets for old in pod_set.predecessors], state)
    daemons_first = sorted(pod_sets, key=lambda pod_set: not pod_set.is_daemon)
    return queue.settle(old for pod_set in daemons_first for old in _old_pods(pod_set, state)) + queue.settle(again)


@contextmanager
def before_update(pod_sets: Sequence[PodSet], placement: Placement) -> Iterator[SchedulingQueue]:
    """A trial in which these workloads have the pods that they have before the apply."""
    for first in (False, True):
        with placement.state.trial():
            queue = placement.queue.fork()
            if not _with_old_pods(pod_sets, queue, first=first) or first:
                yield queue
                return


def this_update(pod_set: PodSet, placement: Placement) -> Stop | None:
    """The update from the pods that the cluster has now."""
    with before_update([pod_set], placement) as queue:
        old, *others = pod_set.predecessors
        shares = queue.plane.quotas.shares(pod_set, pod_set.predecessors)
        grown = most_old(shares, pod_set.desired)
        # A Deployment gives its only ReplicaSet a new count before it looks at the template.
        if pod_set.workload.controller == "Deployment" and not others and grown > old.desired > 0:
            queue.settle([PendingPods(old.pod, grown - old.desired)])
        return _roll(pod_set, queue, shares)


def pending_beside_old_pods(pod_set: PodSet, placement: Placement) -> list[PendingPods]:
    """The pods that find no place for as long as its update has not begun, its own old ones among them."""
    with placement.state.trial():
        return _with_old_pods([pod_set], placement.queue.fork(), first=True)


def surge_refused_by(pod_set: PodSet, plane: ControlPlane) -> QuotaEntry | None:
    """The quota entry that refuses each of a Deployment's new pods at first, until an old one has gone."""
    tightest = plane.quotas.tightest(pod_set) if pod_set.workload.controller == "Deployment" else None
    return tightest[1] if tightest and not tightest[0] and pod_set.surge_and_unavailable[0] else None


def scale_up(pod_set: PodSet, replicas: int, placement: Placement) -> Stop | None:
    queue = placement.queue
    room, entry = queue.plane.quotas.tightest(pod_set) or (replicas, None)
    allowed = min(replicas, pod_set.created + room)
    with placement.state.trial():
        if left := _own(queue.fork().settle(pod_set.replicas(pod_set.created, allowed)), pod_set):
            return Stop(allowed - replicas_in(left), queue.diagnose(left[0]))
    return Stop(allowed, quota=entry) if allowed < replicas else None
