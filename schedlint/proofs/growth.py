"""Proofs that an update or a scale-up cannot add its pods."""

from collections.abc import Container, Sequence

from schedlint.controlplane.admission.resource_quota import QuotaEntry
from schedlint.controlplane.pod_set import PendingPods, PodSet, all_replicas, replicas_in
from schedlint.effort import MOST_BYSTANDERS
from schedlint.proofs.certainty import UNPROVED, Certainty
from schedlint.proofs.problem import Proof
from schedlint.proofs.prover import Prover
from schedlint.scheduler.plugins.pod_topology_spread import spreads
from schedlint.simulation.apply import ApplyResult
from schedlint.simulation.disruptions.rollout import Stop


def prove_over_quota(pod_set: PodSet, extra: Sequence[PendingPods], entry: QuotaEntry, prover: Prover) -> Certainty:
    cost = dict(prover.plane.quotas.costs(pod_set))[entry]
    is_over = entry.lasting + cost * replicas_in(extra) > entry.hard
    return Certainty(Proof("quota", (pod_set,)) if is_over else None, pod_set.doubts)


def prove_no_room(pod_set: PodSet, extra: Sequence[PendingPods], short: Container[PodSet], prover: Prover) -> Certainty:
    """That these pods cannot join the workload's own while the others run, but for those that may be `short`."""
    plane = prover.plane
    if 0 < len(pod_set.bound_nodes) < pod_set.created:
        return UNPROVED
    own = {pod_set: [*([] if pod_set.bound_nodes else all_replicas(pod_set, plane.nodes)), *extra]}
    certainty = prover.prove(own, bound=pod_set)
    if certainty.proof is None and (bystanders := bystanders_of(pod_set, short, prover)):
        certainty = prover.prove(own | bystanders, bound=pod_set)
    return certainty if pod_set in certainty.members else certainty._replace(proof=None)


def bystanders_of(pod_set: PodSet, short: Container[PodSet], prover: Prover) -> dict[PodSet, list[PendingPods]]:
    """The manifests' other pods that keep their room; none where they are too many for a proof."""
    plane = prover.plane
    return {
        other: all_replicas(other, plane.nodes)
        for other in (plane.scheduled if len(plane.scheduled) <= MOST_BYSTANDERS else ())
        if other is not pod_set and other not in short and keeps_its_room(other, prover)
    }


def _may_shrink(pod_set: PodSet) -> bool:
    scaler = pod_set.autoscaler
    return scaler is not None and (scaler.may_idle or scaler.minimum < pod_set.desired)


def keeps_its_room(pod_set: PodSet, prover: Prover) -> bool:
    return prover.assumptions.is_dependable(pod_set) and not (
        _may_shrink(pod_set) or pod_set.is_changed or prover.has_drifted(pod_set)
    )


def pods_that_must_join(pod_set: PodSet, stop: Stop, applied: ApplyResult) -> list[PendingPods]:
    """The new pods that an update needs before any old one may go. Where there are none, a stall has no proof."""
    surge, unavailable = pod_set.surge_and_unavailable
    if pod_set.is_daemon and surge and not pod_set.pod.affinity and not spreads(pod_set.pod, hard=True):
        nodes = applied.main.state.holding(pod_set.pod) & ~applied.plane.nodes.standby
        return [PendingPods(pod_set.next_pod, 1 if stop.quota else nodes.bit_count(), nodes)]
    if pod_set.is_blue_green:
        return [] if unavailable or _may_shrink(pod_set) else [PendingPods(pod_set.next_pod, pod_set.desired)]
    if pod_set.workload.controller == "Deployment" and not unavailable and not stop.reached:
        return [PendingPods(pod_set.next_pod, 1)]
    return []
