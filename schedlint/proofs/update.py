"""Proofs that an update cannot get past the pods that run now."""

from collections.abc import Container, Iterator

from schedlint.controlplane.admission.resource_quota import Charge, QuotaEntry
from schedlint.controlplane.pod_set import PendingPods, PodSet, all_replicas, replicas_in
from schedlint.diagnostics.issue import has_error
from schedlint.proofs.certainty import UNPROVED, Certainty
from schedlint.proofs.growth import bystanders_of, keeps_its_room
from schedlint.proofs.problem import Problem, Proof
from schedlint.proofs.prover import Prover
from schedlint.scheduler.plugins.pod_topology_spread import spreads


def prove_stalled_update(pod_set: PodSet, short: Container[PodSet], prover: Prover) -> Certainty:
    """The old pods must be known to fit by themselves, or the proof would be empty."""
    old, *others = pod_set.predecessors
    if others or old.unknowns or has_error(old.issues) or prover.assumptions.is_removable(old):
        return UNPROVED
    # Such rules were met under conditions that we cannot know.
    if any(one.pod.affinity or spreads(one.pod, hard=True) for one in (old, pod_set)):
        return UNPROVED
    # A workload that this change adds, or stops for a moment, might wait in its place.
    running = {other: pods for other, pods in bystanders_of(pod_set, short, prover).items() if other.runs_throughout}
    for stage in _stages(pod_set, old, prover):
        for problem in (stage, {**stage, **running}) if running else (stage,):
            certainty = prover.prove(problem, bound=old)
            if pod_set in certainty.members:
                return certainty
    return UNPROVED


def prove_update_over_quota(pod_set: PodSet, entry: QuotaEntry, prover: Prover) -> Certainty:
    """Only the pods that run already, and stay as they are, count beside its own."""
    plane, (old, *others) = prover.plane, pod_set.predecessors
    is_known = not (others or old.unknowns or has_error(old.issues) or pod_set.is_daemon)
    if not is_known or plane.state.arrives_late(entry.quota, pod_set.ref):
        return UNPROVED
    _, _, old_cost, new_cost = next(share for share in plane.quotas.shares(pod_set, [old]) if share.entry is entry)
    free = entry.hard - sum(charge.total for charge in entry.charges if _stays(charge, pod_set, prover))
    if old_cost * old.desired > free or prover.assumptions.is_removable(old):
        return UNPROVED
    for stage in _stages(pod_set, old, prover):
        staying = old.desired if old.bound_nodes else replicas_in(stage[old])
        if staying * old_cost + replicas_in(stage[pod_set]) * new_cost > free:
            return Certainty(Proof("quota", (pod_set,)), (*pod_set.doubts, *old.doubts))
    return UNPROVED


def holds_during_apply(pod_set: PodSet, certainty: Certainty, quota: QuotaEntry | None, prover: Prover) -> bool:
    """Whether a proof about the state after the apply holds on the way there too."""
    if quota and prover.plane.state.arrives_late(quota.quota, pod_set.ref):
        return False
    parties = [charge.pod_set for charge in quota.charges if charge.pod_set] if quota else certainty.members
    return all(other is pod_set or other.runs_throughout or not other.from_manifests for other in parties)


def _stays(charge: Charge, subject: PodSet, prover: Prover) -> bool:
    other = charge.pod_set
    if other is None or other is subject:
        return False
    return (other.runs_throughout or not other.from_manifests) and keeps_its_room(other, prover)


def _stages(pod_set: PodSet, old: PodSet, prover: Prover) -> Iterator[Problem]:
    """Old and new pods that must run side by side: before the first old one may go, and before the last."""
    surge, unavailable = pod_set.surge_and_unavailable
    nodes = prover.plane.nodes
    if pod_set.is_daemon and surge:
        yield {old: [] if old.bound_nodes else all_replicas(old, nodes), pod_set: all_replicas(pod_set, nodes)}
    elif pod_set.workload.controller == "Deployment" and not pod_set.is_blue_green:
        available = pod_set.desired - unavailable
        for staying in dict.fromkeys((min(old.desired, available), 1)) if available and old.desired else ():
            # Which of the listed pods go first is not known.
            if not old.bound_nodes or staying == old.desired:
                new = PendingPods(pod_set.next_pod, available - staying + 1)
                yield {old: [] if old.bound_nodes else old.replicas(0, staying), pod_set: [new]}
