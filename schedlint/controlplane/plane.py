"""The manifests and the cluster together, ready to be scheduled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from schedlint.controlplane.admission.resource_quota import QuotaUsage
from schedlint.controlplane.admission.state import ClusterState
from schedlint.controlplane.autoscaling.cluster_autoscaler import ClusterAutoscaler
from schedlint.controlplane.controllers.disruption import Budgets
from schedlint.controlplane.existing import RunningPods, running_pods, unbound_pods
from schedlint.controlplane.operated import makes, with_operators_as_owners
from schedlint.controlplane.pod_factory import PodFactory
from schedlint.controlplane.pod_set import PendingPods, PodSet, bind_running
from schedlint.controlplane.resting import RestingCluster
from schedlint.controlplane.updates import after_partly_up, as_update, with_node_pools, with_updated_nodes
from schedlint.kube.cluster import Cluster
from schedlint.kube.governance import DisruptionBudget
from schedlint.kube.nodes import Node, NodeClass, NodeOverlay, NodePool
from schedlint.kube.objects import Objects
from schedlint.kube.refs import NOTHING, ObjectRef
from schedlint.kube.storage import CSINode
from schedlint.kube.workloads import PodSetKey, Unknown, Workload
from schedlint.scheduler.masks import union
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins import node_affinity, node_name, node_unschedulable, taint_toleration
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.pod_index import AmendedPodIndex, PodIndex
from schedlint.scheduler.registry import constraints_of
from schedlint.scheduler.state import State

if TYPE_CHECKING:
    from schedlint.controlplane.autoscaling.node_pools import NodePools

_ADMITTING_PLUGINS = (node_unschedulable, node_name, taint_toleration, node_affinity)


class ControlPlane:
    """Every pod set that the manifests and the cluster make. Without an inventory the cluster has no nodes.

    `doubts` has, for an object of the manifests, what its readers assumed. At the `peak`, every autoscaler is at its
    maximum. `stuck` has the number of pods made by each StatefulSet that waits for a Pending one. `partly_up`
    has earlier versions of workloads, of whose pods only those run that found room.
    """

    def __init__(
        self,
        manifests: Objects,
        cluster: Cluster,
        doubts: Mapping[ObjectRef, Sequence[str]] = NOTHING,
        *,
        peak: bool = False,
        stuck: Mapping[PodSetKey, int] = NOTHING,
        partly_up: Objects | None = None,
    ) -> None:
        cluster = with_node_pools(cluster, manifests)
        cluster = cluster._replace(objects=with_operators_as_owners(cluster.objects, manifests))
        self.manifests, self.cluster, self._doubts = manifests, with_updated_nodes(cluster, manifests), doubts
        resting = self._resting = RestingCluster.of(self.cluster)
        self.nodes = resting.nodes
        self.turns = 0  # how often a queue has served one of its pods, in all orders and disruptions
        self.state = ClusterState(self.cluster, manifests, self.nodes)
        self.objects = self.state.objects
        factory, running = PodFactory(self.state, peak=peak), resting.running
        applied = list(self._applied(factory, running))
        if partly_up:
            applied = list(after_partly_up(applied, partly_up, factory))
        displaced = running_pods(cluster.objects, NodeIndex(cluster.retired)) if cluster.retired else {}
        listed = {**running, **{root: [*running.get(root, ()), *groups] for root, groups in displaced.items()}}
        refs = {workload.ref for workload in manifests.all(Workload)}
        untouched = self._untouched = resting.untouched(manifests, refs, factory)
        shared = untouched.pod_set_of if untouched else {}
        existing = (
            [] if untouched else [factory.adopt(one) for root in running if root not in refs for one in running[root]]
        )
        existing += self._unlisted(factory, listed, refs, peak=peak)
        if not any(manifests):  # the inventory's own workloads are the subject, and so their Pending pods count
            counted = {pod_set.ref for pod_set in existing if pod_set.desired and not pod_set.bound_nodes}
            waiting = unbound_pods(cluster.objects, listed.keys() - counted)
            existing += (factory.adopt_unbound(pod, listed[root][0].workload) for root, pod in waiting)
        for root in (root for root in displaced if root not in manifests):
            moving = (alike for alike in displaced[root] if alike.workload.controller != "DaemonSet")
            existing += (factory.adopt(alike)._replace(bound_nodes=()) for alike in moving)
        replaced = [old for pod_set in applied for old in pod_set.predecessors]
        pods = list(_by_pod([*existing, *applied, *replaced]))
        self.pods = AmendedPodIndex(resting.pods, untouched.gone, pods) if untouched else PodIndex(pods)
        applied = self._with_unknown_followers(applied)

        self.quotas = QuotaUsage(self.objects)
        if self.quotas.entries:
            existing, shared = [*shared.values(), *existing], {}
            admitted = {
                pod_set: self.quotas.admit(pod_set, stuck.get(pod_set.workload.key))
                for pod_set in sorted((*existing, *applied), key=_quota_order)
            }
            existing, applied = ([admitted[pod_set] for pod_set in pod_sets] for pod_sets in (existing, applied))
        self.existing, self.from_manifests = [*shared.values(), *existing], applied
        self.pod_set_of = shared | _by_pod([*existing, *applied, *replaced])
        self.by_object: dict[ObjectRef, list[PodSet]] = {}
        for pod_set in self.from_manifests:
            self.by_object.setdefault(pod_set.ref, []).append(pod_set)

    def _applied(self, factory: PodFactory, running: Mapping[ObjectRef, list[RunningPods]]) -> Iterator[PodSet]:
        before = self._resting.by_key
        for workload in self.manifests.all(Workload):
            pod_set = factory.create(workload, from_manifests=True)
            if self._doubts:
                pod_set = pod_set.noting(doubts=self.doubts_about(pod_set.ref, *self.shaped_by(pod_set)))
            earlier, listed = before.get(workload.key), running.get(workload.ref, [])
            if workload.operated:
                listed = [alike for alike in listed if makes(workload, alike.workload)]
                earlier = self.cluster.objects.get(
                    Workload, workload.ref._replace(kind=workload.controller, name=workload.name)
                )
                earlier = earlier if earlier and earlier.owner == workload.ref else None
            elif workload.child:  # the object's pods belong to several sets
                listed = [alike for alike in listed if workload.pod_labels.items() <= alike.workload.pod_labels.items()]
            pod_set = as_update(pod_set, earlier, listed)
            if pod_set.is_changed and pod_set.is_updated_in_place:
                pod_set = pod_set._replace(predecessors=factory.predecessors(earlier, listed))
            yield pod_set

    def _unlisted(
        self, factory: PodFactory, listed: Mapping[ObjectRef, list[RunningPods]], applied: set[ObjectRef], *, peak: bool
    ) -> Iterator[PodSet]:
        """The pods of the inventory's workloads that it does not list. `listed` has those of retired nodes too."""
        objects = self.cluster.objects
        for workload, root in self._resting.unlisted_at_peak if peak else self._resting.unlisted:
            if root in applied or workload.finished or workload.terminating or workload.ref.kind == "CronJob":
                continue
            if root not in listed and (root == workload.ref or objects.get(Workload, root) is None):
                if not (workload.ref.kind == "Pod" and workload.spec.node_name):
                    yield factory.create(workload, from_manifests=False)
            elif root == workload.ref and root in listed and workload.is_scalable:
                yield from factory.added_at_peak(workload, sum(len(alike.nodes) for alike in listed[root]))
            elif workload.controller == "DaemonSet" and (self.nodes.standby or self.cluster.node_pools):
                daemon = factory.create(workload, from_manifests=False)
                yield daemon._replace(daemon_nodes=daemon.daemon_nodes & self.nodes.standby, desired=0, created=0)

    def _with_unknown_followers(self, applied: list[PodSet]) -> list[PodSet]:
        """A workload that must follow one whose fate is unknown has an unknown fate too."""
        leaders = [pod_set for pod_set in applied if pod_set.unknowns or pod_set.uses_other_scheduler]
        pod_set_of, unknown = _by_pod(applied if leaders else ()), dict[PodSet, PodSet]()
        for leader in leaders:
            for _, holders in self.pods.followed_by.get(leader.pod, ()):
                for follower in filter(None, map(pod_set_of.get, holders.pods)):
                    if not follower.unknowns and follower not in unknown and follower is not leader:
                        path = follower.at(("affinity", "podAffinity")).path
                        reason = Unknown(path, f"it follows {leader.ref}, whose place is not known")
                        unknown[follower] = follower._replace(unknowns=(reason,))
                        leaders.append(follower)
        return [unknown.get(pod_set, pod_set) for pod_set in applied]

    def pod_sets_of(self, refs: Iterable[ObjectRef]) -> list[PodSet]:
        """Those that these objects of the manifests make."""
        return [pod_set for ref in refs for pod_set in self.by_object.get(ref, ())]

    @cached_property
    def existing_by_object(self) -> dict[ObjectRef, list[PodSet]]:
        found: dict[ObjectRef, list[PodSet]] = {}
        for pod_set in self.existing:
            found.setdefault(pod_set.ref, []).append(pod_set)
        return found

    @property
    def subjects(self) -> dict[ObjectRef, list[PodSet]]:
        """The workloads that a simulation speaks of: those of the manifests, or without any, the inventory's."""
        return self.by_object if any(self.manifests) else self.existing_by_object

    def shaped_by(self, pod_set: PodSet) -> list[ObjectRef]:
        """The objects that changed it, or its nodes."""
        return [*pod_set.shaped_by, *self._shaping_nodes]

    @cached_property
    def _shaping_nodes(self) -> list[ObjectRef]:
        kinds = (Node, NodePool, NodeClass, NodeOverlay) if self.cluster.node_pools else (Node,)
        return [value.ref for value in self.manifests if isinstance(value, kinds)]

    def doubts_about(self, *refs: ObjectRef) -> list[str]:
        return list(dict.fromkeys(doubt for ref in refs for doubt in self._doubts.get(ref, ())))

    @cached_property
    def scheduled(self) -> list[PodSet]:
        """The manifests' workloads whose pods reach a scheduler that is modelled."""
        return [pod_set for pod_set in self.from_manifests if pod_set.is_scheduled]

    @cached_property
    def assumed_meshes(self) -> list[str]:
        return sorted({pod_set.mesh for pod_set in self.from_manifests if pod_set.is_mesh_assumed})

    @cached_property
    def daemons(self) -> list[PodSet]:
        """The DaemonSets that a new node gets."""
        everyone = (*self.existing, *self.from_manifests)
        wanted = [pod_set for pod_set in everyone if pod_set.daemon_nodes and pod_set.created == pod_set.desired]
        return [pod_set for pod_set in wanted if not pod_set.unknowns and not pod_set.uses_other_scheduler]

    @cached_property
    def cluster_autoscaler(self) -> ClusterAutoscaler:
        return ClusterAutoscaler(self.nodes, self.daemons)

    @cached_property
    def node_pools(self) -> NodePools:
        from schedlint.controlplane.autoscaling.node_pools import NodePools

        return NodePools(self.cluster, self.objects, (*self.existing, *self.from_manifests))

    def doubts_from_karpenter(self, pod_set: PodSet) -> list[str]:
        return self.node_pools.doubts(pod_set) if self.cluster.node_pools else []

    @cached_property
    def budgets(self) -> Budgets:
        return Budgets(self.objects.all(DisruptionBudget), self.pods, self.pod_set_of)

    def by_workload(self, pending_pods: Iterable[PendingPods]) -> dict[PodSet, list[PendingPods]]:
        found: dict[PodSet, list[PendingPods]] = {}
        for pending in pending_pods:
            found.setdefault(self.pod_set_of[pending.pod], []).append(pending)
        return found

    def empty_state(self, nodes: NodeIndex | None = None) -> State:
        limits: dict[str, dict[int, int]] = {}
        for node in self.objects.all(CSINode):
            if node.ref.name in self.nodes.number:
                for driver, limit in node.limits.items():
                    limits.setdefault(driver, {})[self.nodes.number[node.ref.name]] = limit
        return State(nodes or self.nodes, self.pods, self.cluster.version, limits)

    def running_state(self, applied: Sequence[PodSet]) -> State:
        """The inventory's pods on their nodes, and those of `applied` that run already."""
        state = self.empty_state()
        if self._untouched:
            state.take_pods(self._resting.state, without=self._untouched.gone)
        bind_running(applied if self._untouched else [*self.existing, *applied], state)
        return state

    @cached_property
    def blank(self) -> State:
        """The nodes without any pod, for asking what is fixed. Nothing is ever bound to it."""
        return self.empty_state()

    def fitting_when_empty(self, pod: Pod) -> int:
        return self.nodes.all & ~union(constraint.fixed for constraint in constraints_of(pod, self.blank))

    def reachable(self, pod: Pod) -> int:
        """The nodes that the pod's name, selector, affinity and tolerations admit, whatever their size or load."""
        constraints = [
            constraint for plugin in _ADMITTING_PLUGINS for constraint in plugin.constraints(pod, self.blank)
        ]
        return self.nodes.all & ~union(constraint.fixed for constraint in constraints)


def _by_pod(pod_sets: Iterable[PodSet]) -> dict[Pod, PodSet]:
    return {pod: pod_set for pod_set in pod_sets for pod in (*pod_set.pods, pod_set.next_pod)}


def _quota_order(pod_set: PodSet) -> tuple[bool, bool, bool]:
    """What the cluster has is charged first, and Jobs last."""
    return pod_set.from_manifests, not pod_set.update, pod_set.workload.finishes
