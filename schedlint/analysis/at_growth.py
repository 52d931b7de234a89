"""Updates and scale-ups that stop. `short` has the workloads that the apply itself may leave short."""

from collections.abc import Callable, Container, Sequence
from operator import attrgetter

from schedlint.analysis.shortfall import Occasion, Shortfall
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PendingPods, PodSet
from schedlint.kube.refs import ObjectRef
from schedlint.proofs.certainty import UNPROVED, Certainty
from schedlint.proofs.growth import pods_that_must_join, prove_no_room, prove_over_quota
from schedlint.proofs.prover import Prover
from schedlint.proofs.update import holds_during_apply, prove_stalled_update, prove_update_over_quota
from schedlint.simulation.apply import ApplyResult
from schedlint.simulation.disruptions.rollout import Stop, next_update, pending_beside_old_pods, scale_up, this_update
from schedlint.simulation.placement import Placement


def shortfalls_at_rollout(
    pod_set: PodSet, raced: Shortfall | None, short: Container[PodSet], prover: Prover
) -> list[Shortfall]:
    """This update where it stalls, by itself or `raced` by others, and the next where that says more."""
    applied = prover.applied
    this = _shortfall_at_update(pod_set, short, prover) or raced
    if (this and this.certainty.is_certain) or not (stops := _stops(applied, pod_set, next_update)):
        return [this] if this else []
    certainty = _certainty(pod_set, pods_that_must_join(pod_set, stops[0], applied), *stops, short, prover)
    later = _shortfall("rollout", pod_set, 1, stops[0], certainty)
    if pod_set.is_rolled and not pod_set.predecessors:  # this one is like the next, if nothing else moves
        if not certainty.is_certain or holds_during_apply(pod_set, certainty, stops[0].quota, prover):
            return [later._replace(during="update")]
        this = this or later._replace(during="update", certainty=UNPROVED)
    if this and certainty.is_certain:
        return [this, later]
    return [this or later]


def shortfalls_in_races(
    standing: Container[ObjectRef], short: Container[PodSet], applied: ApplyResult
) -> dict[PodSet, Shortfall]:
    """The workloads that can lose their room while others of the same apply move. Those `standing` do not."""
    plane = applied.plane
    if plane.cluster.node_pools or not any(pod_set.is_rolled for pod_set in plane.scheduled):
        return {}
    racers = [
        pod_set
        for pod_set in plane.scheduled
        if pod_set.is_rolled or not (pod_set.runs_already or pod_set.is_changed or pod_set.ref in standing)
        if not (pod_set.bound_nodes or pod_set.is_blue_green or pod_set.workload.finishes)
    ]
    if len(racers) < 2:
        return {}
    from schedlint.simulation.disruptions.race import lost_races

    found = {}
    for loser, stop in lost_races(racers, applied).items():
        reach = plane.reachable(loser.pod)
        rivals = tuple(other for other in racers if other is not loser and _competes(other, reach, stop, plane))
        if rivals and loser not in short:
            during: Occasion = "update" if loser.is_rolled else "apply"
            shortfall = _shortfall(during, loser, 1, stop, UNPROVED._replace(in_every_order=False))
            found[loser] = shortfall._replace(competitors=rivals)
    return found


def _competes(pod_set: PodSet, nodes: int, stop: Stop, plane: ControlPlane) -> bool:
    if stop.quota:
        return stop.quota in dict(plane.quotas.costs(pod_set))
    return bool(plane.reachable(pod_set.pod) & nodes)


def _shortfall_at_update(pod_set: PodSet, short: Container[PodSet], prover: Prover) -> Shortfall | None:
    # A StatefulSet's update deletes each old pod first, so none is in the way.
    has_old_pods = pod_set.predecessors and pod_set.workload.controller != "StatefulSet"
    if not (has_old_pods and (stops := _stops(prover.applied, pod_set, this_update))):
        return None
    (stop, always), certainty = stops, UNPROVED
    # Without an update, not all of its old pods came up, and which did is not known.
    if always and stop.diagnosis and pod_set.update:
        waiting = pending_beside_old_pods(pod_set, prover.applied.main)
        if all(prover.plane.pod_set_of[pending.pod].from_manifests for pending in waiting):
            certainty = prove_stalled_update(pod_set, short, prover)
    elif always and stop.quota and pod_set.update:
        certainty = prove_update_over_quota(pod_set, stop.quota, prover)
    return _shortfall("update", pod_set, 1, stop, certainty._replace(in_every_order=always))


def shortfall_at_scale_up(pod_set: PodSet, replicas: int, short: Container[PodSet], prover: Prover) -> Shortfall | None:
    if not (stops := _stops(prover.applied, pod_set, lambda _, placement: scale_up(pod_set, replicas, placement))):
        return None
    certainty = _certainty(pod_set, pod_set.replicas(pod_set.created, replicas), *stops, short, prover)
    return _shortfall("scale-up", pod_set, replicas - stops[0].reached, stops[0], certainty)


def _stops(
    applied: ApplyResult, pod_set: PodSet, attempt: Callable[[PodSet, Placement], Stop | None]
) -> tuple[Stop, bool] | None:
    """The furthest stop on the placements in which the workload is whole, and whether it stops on all of them."""
    is_roomy = attempt is next_update and applied.headroom.rolls(pod_set)
    placements = [applied.main] if is_roomy else applied.placements
    stops = [attempt(pod_set, placement) for placement in placements if pod_set not in placement.waiting]
    return (max(filter(None, stops), key=attrgetter("reached")), all(stops)) if any(stops) else None


def _certainty(
    pod_set: PodSet, extra: Sequence[PendingPods], stop: Stop, always: bool, short: Container[PodSet], prover: Prover
) -> Certainty:
    certainty = UNPROVED
    if extra and stop.quota:
        certainty = prove_over_quota(pod_set, extra, stop.quota, prover)
    elif extra and always:
        certainty = prove_no_room(pod_set, extra, short, prover)
    return certainty._replace(in_every_order=always)


def _shortfall(during: Occasion, pod_set: PodSet, missing: int, stop: Stop, certainty: Certainty) -> Shortfall:
    return Shortfall(during, pod_set, missing, stop.diagnosis, certainty, reached=stop.reached, quota=stop.quota)
