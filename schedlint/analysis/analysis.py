"""All that is known of one scenario."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from schedlint.analysis.at_apply import shortfalls_at_apply
from schedlint.analysis.at_growth import shortfall_at_scale_up, shortfalls_at_rollout, shortfalls_in_races
from schedlint.analysis.at_outage import shortfalls_at_drain, shortfalls_at_node_loss
from schedlint.analysis.scenario import Scenario
from schedlint.analysis.shortfall import Shortfall
from schedlint.analysis.status import Status, combined, status_of
from schedlint.controlplane.controllers.disruption import Budget
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import has_error
from schedlint.effort import SCORING_EFFORT, SCORING_EFFORT_IN_DETAIL
from schedlint.kube.cluster import Cluster
from schedlint.kube.objects import Objects
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import Workload, pod_labels
from schedlint.proofs.prover import Prover
from schedlint.scheduler.pod import Pod
from schedlint.simulation.apply import ApplyResult, stuck_stateful_sets
from schedlint.simulation.placement import Placement


class Analysis:
    """Lazy and read-only. Without an inventory, `cluster` is None, `plane` has no nodes, and nothing is placed."""

    def __init__(self, scenario: Scenario, effort: int = SCORING_EFFORT) -> None:
        scenario = scenario.linked().without_replaced()
        self.scenario, self.cluster, self._effort = scenario, scenario.cluster, effort
        manifests = scenario.manifests.values()
        self.objects = Objects.of(manifest.value for manifest in manifests if not manifest.refused)
        self.refused = Objects.of(
            manifest.value for manifest in manifests if manifest.refused
        )  # as far as they were read

    def document(self, ref: ObjectRef) -> Mapping[str, Any]:
        """An object of the manifests, as it was written, and with what its operator makes of it."""
        manifest = self.scenario.manifests[ref]
        return manifest.children.data if manifest.children else manifest.document.data

    @cached_property
    def plane(self) -> ControlPlane:
        doubts = {
            ref: manifest.document.doubts
            for ref, manifest in self.scenario.manifests.items()
            if manifest.document.doubts
        }
        versions = (manifest.options.version for manifest in self.scenario.manifests.values())
        cluster = self.cluster or Cluster(
            objects=Objects.of(old.value for old in self.scenario.earlier.values()), version=next(versions, None)
        )
        if absent := self.scenario.absent_meshes:
            cluster = cluster._replace(sidecars={**cluster.sidecars, **dict.fromkeys(absent, False)})
        if self.scenario.removed:
            cluster = cluster._replace(removed=self.scenario.removed)
        partly_up = Objects.of(self.scenario.earlier[ref].value for ref in self.scenario.partly_up)
        build = partial(ControlPlane, self.objects, cluster, doubts, peak=self.scenario.peak, partly_up=partly_up)
        plane = build()
        if self.cluster and plane.quotas.limited and (stuck := stuck_stateful_sets(plane, self._effort)):
            return build(stuck=stuck)
        return plane

    @cached_property
    def growing(self) -> list[PodSet]:
        """The pod sets that run, and that an autoscaler may add to."""
        return [one for one in self.running if one.autoscaler and one.autoscaler.maximum > one.desired]

    @cached_property
    def at_peak(self) -> Analysis:
        return Analysis(self.scenario._replace(peak=True), effort=self._effort)

    @cached_property
    def without_assumed_sidecars(self) -> Analysis:
        """What fails here too does not rest on them."""
        return Analysis(self.scenario._replace(absent_meshes=tuple(self.plane.assumed_meshes)), effort=self._effort)

    @property
    def pod_sets(self) -> list[PodSet]:
        """Those of the manifests."""
        return self.plane.from_manifests

    @cached_property
    def applied(self) -> ApplyResult:
        return ApplyResult(self.plane, self._effort)

    @property
    def placement(self) -> Placement:
        return self.applied.main

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.applied)

    def status(self, ref: ObjectRef, placement: Placement | None = None) -> Status:
        """Of an object that makes pods: after the apply, or on a placement that a disruption has left."""
        if not (pod_sets := self.plane.subjects.get(ref)) or ref in self.refused:
            return Status("rejected", self.scenario.manifests[ref].desired)
        placement = placement or (self.placement if self.cluster else None)
        statuses = [status_of(pod_set, placement) for pod_set in pod_sets]
        return combined(statuses) if len(statuses) > 1 else statuses[0]

    @cached_property
    def shortfalls(self) -> list[Shortfall]:
        """The causes for which pods stay Pending after the apply."""
        return shortfalls_at_apply(self.prover) if self.cluster else []

    @cached_property
    def running(self) -> dict[PodSet, None]:
        """The pod sets that come up whole. Only of these is it worth asking what happens next."""
        always = (shortfall for shortfall in self.shortfalls if shortfall.certainty.in_every_order)
        failing = {pod_set for shortfall in always for pod_set in shortfall.pod_sets}.union(self.placement.waiting)
        whole = (pod_set for pod_set in self.plane.scheduled if pod_set.created == pod_set.desired)
        return dict.fromkeys(pod_set for pod_set in whole if not pod_set.runs_later and pod_set not in failing)

    @cached_property
    def _short(self) -> set[PodSet]:
        return {pod_set for shortfall in self.shortfalls for pod_set in shortfall.pod_sets}

    @cached_property
    def in_races(self) -> dict[PodSet, Shortfall]:
        """For each workload that has room in the end state, how it can lose it on the way there."""
        earlier = self.scenario.earlier
        were_down = {pod_set.ref for pod_set in self.pod_sets if not pod_set.update and pod_set.ref in earlier}
        return shortfalls_in_races(were_down, self._short, self.applied)

    def at_rollout(self, pod_set: PodSet) -> list[Shortfall]:
        raced = self.in_races.get(pod_set) if pod_set.is_rolled else None
        return shortfalls_at_rollout(pod_set, raced, self._short, self.prover)

    def at_scale_up(self, pod_set: PodSet, replicas: int) -> Shortfall | None:
        return shortfall_at_scale_up(pod_set, replicas, self._short, self.prover)

    def at_drain(self, budgets: Sequence[Budget]) -> list[Shortfall]:
        return shortfalls_at_drain(budgets, self.applied)

    def at_node_loss(self, key: str | None, pod_sets: Collection[PodSet]) -> list[Shortfall]:
        return shortfalls_at_node_loss(key, pod_sets, self.prover)

    def awaited_refusal(self, shortfall: Shortfall) -> ObjectRef | None:
        """The refused workload whose pods this one must follow."""
        leaders = shortfall.unplaced_leaders()
        if leaders is None or shortfall.diagnosis is None:
            return None
        for leader in leaders:
            if leader.from_manifests and leader.desired and (not leader.created or has_error(leader.issues)):
                return leader.ref
        for workload in self.refused.all(Workload):
            pod = Pod(workload.key, pod_labels(workload), workload.spec)
            if all(term.selector.matches(pod) for term in shortfall.diagnosis.pod.affinity):
                return workload.ref
        return None

    def dependents_of(self, ref: ObjectRef) -> tuple[ObjectRef, ...]:
        """The workloads that fail only because this object, or its pods, are refused."""
        return tuple(other for other in self._dependents.get(ref, ()) if other != ref)

    @cached_property
    def _dependents(self) -> dict[ObjectRef, dict[ObjectRef, None]]:
        found: dict[ObjectRef, dict[ObjectRef, None]] = {}
        for shortfall in self.shortfalls:
            if cause := self.awaited_refusal(shortfall):
                found.setdefault(cause, {}).update(dict.fromkeys(pod_set.ref for pod_set in shortfall.pod_sets))
        for pod_set in self.pod_sets:
            for issue in pod_set.issues:
                if issue.missing and issue.missing in self.refused:
                    found.setdefault(issue.missing, {})[pod_set.ref] = None
        return found

    def doubts_about(self, refs: Sequence[ObjectRef]) -> list[str]:
        """What the readers assumed of these objects, and of those that shaped their pods."""
        plane = self.plane
        return plane.doubts_about(
            *refs, *(ref for pod_set in plane.pod_sets_of(refs) for ref in plane.shaped_by(pod_set))
        )

    def in_detail(self) -> Analysis:
        """A large cluster has few nodes scored, which settles what fits but hides the pods' preferences."""
        is_thin = self.cluster and self.applied.is_sampled_thinly
        return Analysis(self.scenario, effort=SCORING_EFFORT_IN_DETAIL) if is_thin else self
