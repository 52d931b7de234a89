"""What goes wrong on some number of nodes: the shortfalls that `check` reports, found the cheapest first."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import Occasion, Shortfall
from schedlint.checks.disruption.no_failover import loss_key
from schedlint.controlplane.pod_set import PodSet, replicas_in
from schedlint.kube.workloads import PodSetKey, Workload
from schedlint.simulation.disruptions.outage import lose
from schedlint.simulation.disruptions.rollout import next_update
from schedlint.simulation.placement import Placement


class Goal(NamedTuple):
    """One thing that must work for one workload. `survive` says which loss."""

    workload: PodSetKey
    during: Occasion
    survive: str = ""


class Failure(NamedTuple):
    """A goal that is missed."""

    goal: Goal
    shortfall: Shortfall
    analysis: Analysis


Wanted = Callable[[Goal], bool]


def stages(analysis: Analysis, wanted: Wanted) -> Iterator[Iterator[Failure]]:
    """Each stage is worth running only if those before it found nothing."""
    yield _pending(analysis, analysis.placement, wanted)
    for placement in analysis.applied.others:
        yield _pending(analysis, placement, wanted)
    yield _stalls(analysis, wanted)
    for survive in dict.fromkeys(analysis.scenario.survive):
        yield _losses(analysis, survive, wanted)


def _pending(analysis: Analysis, placement: Placement, wanted: Wanted) -> Iterator[Failure]:
    for pod_set, pods in placement.waiting.items():
        if wanted(goal := Goal(pod_set.workload.key, "apply")):
            shortfall = Shortfall("apply", pod_set, replicas_in(pods), placement.diagnose(pod_set), placement=placement)
            yield Failure(goal, shortfall, analysis)
    # A pod that nothing replaces is not Pending after it is preempted, but gone.
    for eviction in placement.queue.evictions:
        victim = analysis.plane.pod_set_of[eviction.victim]
        if not victim.is_replaced and wanted(goal := Goal(victim.workload.key, "apply")):
            yield Failure(goal, Shortfall("apply", victim, 1), analysis)


def _stalls(analysis: Analysis, wanted: Wanted) -> Iterator[Failure]:
    for pod_set in analysis.running:
        goal = Goal(pod_set.workload.key, "rollout")
        if pod_set.is_updated_in_place and wanted(goal):
            yield from (Failure(goal, shortfall, analysis) for shortfall in analysis.at_rollout(pod_set)[:1])
    for pod_set in analysis.growing:
        goal, scaler = Goal(pod_set.workload.key, "scale-up"), pod_set.autoscaler
        if scaler and wanted(goal) and (shortfall := analysis.at_scale_up(pod_set, scaler.maximum)):
            yield Failure(goal, shortfall, analysis)
    for pod_set in _listed_deployments(analysis):
        if wanted(goal := Goal(pod_set.workload.key, "rollout")) and (stop := next_update(pod_set, analysis.placement)):
            yield Failure(goal, Shortfall("rollout", pod_set, 1, stop.diagnosis, quota=stop.quota), analysis)


def _listed_deployments(analysis: Analysis) -> Iterator[PodSet]:
    """The inventory's Deployments that run whole, each with all its pods in one set."""
    plane = analysis.plane
    for ref, parts in plane.existing_by_object.items():
        workload = plane.objects.get(Workload, ref)
        runs = all(part.is_scheduled and part not in analysis.placement.waiting for part in parts)
        if workload and workload.controller == "Deployment" and runs:
            count, pods = sum(part.created for part in parts), tuple(pod for part in parts for pod in part.pods)
            whole = parts[0]._replace(workload=workload, desired=count, created=count, pods=pods, bound_nodes=())
            if whole.is_updated_in_place:
                yield whole


def _losses(analysis: Analysis, survive: str, wanted: Wanted) -> Iterator[Failure]:
    key, placement = loss_key(survive), analysis.placement

    def goal(pod_set: PodSet) -> Goal:
        return Goal(pod_set.workload.key, "node loss", survive)

    for shortfall in analysis.at_node_loss(key, {pod_set for pod_set in analysis.running if wanted(goal(pod_set))}):
        yield Failure(goal(shortfall.pod_set), shortfall, analysis)
    if all(pod_set.is_daemon for pod_set in analysis.plane.existing):
        return
    for name, lost in analysis.plane.nodes.topology(key).by_value.items():
        queue = placement.queue.fork()
        with placement.state.trial():
            found = [
                Shortfall("node loss", pod_set, replicas_in(pods), queue.diagnose(pods[0]), domains={name: lost})
                for pod_set, pods in analysis.plane.by_workload(lose(queue, lost).waiting).items()
                if not pod_set.from_manifests and wanted(goal(pod_set))
            ]
        yield from (Failure(goal(shortfall.pod_set), shortfall, analysis) for shortfall in found)


def is_proved(failure: Failure) -> bool:
    """Whether `check` would call it an error."""
    if failure.goal.during != "apply":
        return failure.shortfall.certainty.is_certain
    pod_set = failure.shortfall.pod_set
    return any(found.certainty.is_certain and pod_set in found.pod_sets for found in failure.analysis.shortfalls)
