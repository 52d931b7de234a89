"""Sorts the workloads that stay Pending by cause, and proves what can be proved."""

from collections.abc import Sequence
from functools import cache, cached_property

from schedlint.analysis.shortfall import Shortfall
from schedlint.controlplane.pod_set import (
    PendingPods,
    PodSet,
    all_replicas,
    bind_running,
    replicas_in,
    unbound_replicas,
)
from schedlint.effort import MOST_GROUP_PROOFS
from schedlint.proofs.certainty import Certainty
from schedlint.proofs.prover import Prover
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.masks import members
from schedlint.scheduler.state import State
from schedlint.simulation.diagnosis import Diagnosis, obstacles_of, parties_to
from schedlint.simulation.placement import Placement
from schedlint.simulation.queue import SchedulingQueue


def shortfalls_at_apply(prover: Prover) -> list[Shortfall]:
    return _Triage(prover).sort()


class _Triage:
    def __init__(self, prover: Prover) -> None:
        self._applied, self._plane, self._prover = prover.applied, prover.plane, prover
        self._pending_in: dict[PodSet, Placement] = {}
        for placement in [] if self._applied.headroom.applies else self._applied.placements:
            for pod_set in placement.pending:
                self._pending_in.setdefault(pod_set, placement)
        self._found: list[Shortfall] = []
        self._number_of: dict[PodSet, int] = {}  # of the shortfall that it belongs to
        self._occupants = cache(self._find_occupants)

    def sort(self) -> list[Shortfall]:
        for pod_set in self._pending_in:
            if self._always_short([pod_set]):
                self._prove_alone(pod_set)
        self._prove_groups()
        for pod_set in self._pending_in:
            if pod_set not in self._number_of:
                self._attach(pod_set)
        for number, shortfall in enumerate(self._found):
            if shortfall.certainty.proof is None and not self._always_short(shortfall.pod_sets):
                self._found[number] = shortfall._replace(certainty=shortfall.certainty._replace(in_every_order=False))
        return self._without_followers()

    def _always_short(self, workloads: Sequence[PodSet]) -> bool:
        return all(any(pod_set in placement.waiting for pod_set in workloads) for placement in self._applied.placements)

    def _open(
        self,
        pod_set: PodSet,
        certainty: Certainty,
        competitors: tuple[PodSet, ...] = (),
        alone: tuple[int, Diagnosis | None] = (0, None),
    ) -> None:
        placement = self._pending_in[pod_set]
        missing, diagnosis = (
            alone[0] or replicas_in(placement.waiting[pod_set]),
            alone[1] or placement.diagnose(pod_set),
        )
        self._number_of |= dict.fromkeys((pod_set, *competitors), len(self._found))
        self._found.append(Shortfall("apply", pod_set, missing, diagnosis, certainty, placement, competitors))

    @cached_property
    def _before(self) -> State:
        return self._applied.before(())[0].state

    def _alone(self, pod_set: PodSet, pending_pods: Sequence[PendingPods], sample: int) -> tuple[int, Diagnosis | None]:
        with self._before.trial():
            bind_running([pod_set], self._before)
            queue = SchedulingQueue(self._plane, self._before, sample)
            left = queue.settle(pending_pods)
            left = [pending for pending in left if self._plane.pod_set_of[pending.pod] is pod_set]
            return replicas_in(left), queue.diagnose(left[0]) if left else None

    def _prove_alone(self, pod_set: PodSet) -> None:
        pending_pods = unbound_replicas(pod_set, self._before)
        if pod_set.workload.finishes and not pod_set.is_daemon:
            pending_pods = [pending_pods[0]._replace(replicas=1)] if pending_pods else []
        has_others = len(self._plane.scheduled) > 1
        short, diagnosis = self._alone(pod_set, pending_pods, sample=1) if has_others else (0, None)
        if has_others and not short and not pod_set.pod.spread:
            return
        certainty = self._prover.prove({pod_set: pending_pods}, bound=pod_set)
        if certainty.proof is None:
            return
        relies_on_others = any(
            pod.key != pod_set.workload.key and self._plane.pod_set_of[pod].from_manifests
            for constraint in Cycle(pod_set.pod, self._before).constraints
            if constraint.order_dependent and constraint.group
            for pod in constraint.group.pods
        )
        if relies_on_others:
            short, diagnosis = 0, None
        elif pod_set.workload.finishes:
            short = 0
        elif has_others and short < replicas_in(pending_pods) and self._applied.sample > 1:
            short, diagnosis = self._alone(pod_set, pending_pods, self._applied.sample)
        if pod_set.runs_already and not pod_set.bound_nodes:
            doubt = "this workload runs already, and its pods may have been placed long ago"
            certainty = certainty.doubting(doubt)
        self._open(pod_set, certainty, alone=(short, diagnosis))

    def _may_be_blamed(self, pod_set: PodSet) -> bool:
        """Jobs finish, and a preempted bare pod is gone rather than Pending, so neither counts in a group's proof."""
        assumptions = self._prover.assumptions
        vanishes = pod_set.workload.finishes or (not pod_set.is_replaced and assumptions.is_removable(pod_set))
        keeps_old_pods = pod_set.is_changed and pod_set.stays_whole
        return not (
            vanishes or keeps_old_pods or assumptions.is_provided_for(pod_set) or self._prover.has_drifted(pod_set)
        )

    def _prove_groups(self) -> None:
        tried: list[list[PodSet]] = []
        for pod_set in self._applied.main.pending:
            if pod_set in self._number_of or not self._may_be_blamed(pod_set):
                continue
            if len(tried) > MOST_GROUP_PROOFS:
                break
            everyone = [e for e in self._plane.scheduled if e not in self._number_of and self._may_be_blamed(e)]
            blockers = self._blockers(pod_set)
            near = [other for other in everyone if other is pod_set or other in blockers]
            for group in (near, everyone) if len(self._applied.main.pending) == 1 else (everyone, near):
                if group not in tried and len(group) > 1 and self._always_short(group):
                    tried.append(group)
                    self._prove_group(group)
                if pod_set in self._number_of:
                    break

    def _prove_group(self, group: Sequence[PodSet]) -> None:
        certainty = self._prover.prove({pod_set: all_replicas(pod_set, self._plane.nodes) for pod_set in group})
        blamed = [member for member in certainty.members if member.from_manifests]
        if head := next((member for member in blamed if member in self._applied.main.waiting), None):
            self._open(head, certainty, tuple(member for member in dict.fromkeys(blamed) if member is not head))

    def _find_occupants(self, placement: Placement, nodes: int) -> dict[PodSet, None]:
        pods = [pod for node in members(nodes) for pod in placement.state.pods_on[node]]
        return dict.fromkeys(
            pod_set for pod_set in map(self._plane.pod_set_of.__getitem__, pods) if pod_set.from_manifests
        )

    def _blockers(self, pod_set: PodSet) -> dict[PodSet, None]:
        """The manifests' workloads that are in its way."""
        placement = self._pending_in[pod_set]
        pending = placement.waiting[pod_set][0]
        cycle = Cycle(pending.pod, placement.state)
        found: dict[PodSet, None] = {}
        for constraint, nodes in obstacles_of(cycle, cycle.usable & pending.within):
            if constraint.group is None:
                found |= self._occupants(placement, nodes)
            else:
                owners = (self._plane.pod_set_of[pod] for pod in parties_to(constraint, nodes, placement.state))
                found |= dict.fromkeys(other for other in owners if other.from_manifests)
        found.pop(pod_set, None)
        return found

    def _attach(self, pod_set: PodSet) -> None:
        """Add a workload without a proof to the shortfall of one that is in its way, or give it its own."""
        blockers = self._blockers(pod_set)
        number = next((self._number_of[blocker] for blocker in blockers if blocker in self._number_of), None)
        if number is None:
            competitors = tuple(blocker for blocker in blockers if blocker.is_simulated)
            self._open(pod_set, self._prover.certainty([pod_set]), competitors)
        elif self._found[number].certainty.proof:
            self._add_dependents(number, [pod_set])
        else:
            self._found[number] = self._found[number]._replace(competitors=(*self._found[number].competitors, pod_set))
            self._number_of[pod_set] = number

    def _add_dependents(self, number: int, pod_sets: Sequence[PodSet]) -> None:
        self._found[number] = self._found[number]._replace(dependents=(*self._found[number].dependents, *pod_sets))
        self._number_of |= dict.fromkeys(pod_sets, number)

    def _without_followers(self) -> list[Shortfall]:
        """A workload that waits for the pods of one that failed is no cause of its own."""
        kept = dict.fromkeys(range(len(self._found)))
        for number, shortfall in enumerate(self._found):
            causes = (self._number_of.get(leader) for leader in shortfall.unplaced_leaders() or ())
            cause = next((other for other in causes if other in kept and other != number), None)
            if cause is not None and (self._found[cause].certainty.is_certain or not shortfall.certainty.is_certain):
                self._add_dependents(cause, shortfall.pod_sets)
                del kept[number]
        return [self._found[number] for number in kept]
