"""A cluster before anything is applied. It is worked out once, for all the targets and what-ifs that use it."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from schedlint.controlplane.admission.state import ClusterState
from schedlint.controlplane.existing import RunningPods, root_owner, running_pods
from schedlint.controlplane.pod_factory import PodFactory
from schedlint.controlplane.pod_set import PodSet, bind_running
from schedlint.controlplane.selectors import only
from schedlint.kube.cluster import Cluster
from schedlint.kube.governance import Service
from schedlint.kube.objects import Objects
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import LabelSelector
from schedlint.kube.workloads import Workload
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.pod import Pod, PodSelector
from schedlint.scheduler.pod_index import PodIndex
from schedlint.scheduler.state import State

# With fewer running workloads than this for each applied one, there is too little to share.
_RUNNING_PER_APPLIED = 4


class Untouched(NamedTuple):
    """The running pods that some manifests leave as they are, and the pods of the workloads that they apply."""

    pod_set_of: dict[Pod, PodSet]
    gone: list[Pod]


class RestingCluster:
    """Nothing in it may be changed."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.nodes = NodeIndex(cluster.nodes)
        self.running = running_pods(cluster.objects, self.nodes)
        workloads = cluster.objects.all(Workload)
        self.by_key = {workload.key: workload for workload in workloads}
        # Each with its root owner. Those that may have pods which the inventory does not list:
        self.unlisted_at_peak = [
            (workload, root_owner(workload, cluster.objects))
            for workload in workloads
            if not (workload.controller == workload.ref.kind == "Pod" and workload.spec.node_name)
        ]
        self.unlisted = [
            (workload, root)
            for workload, root in self.unlisted_at_peak
            if root not in self.running or workload.controller == "DaemonSet"
        ]

    @staticmethod
    def of(cluster: Cluster) -> RestingCluster:
        known = cluster.objects.derived
        if not isinstance(known, RestingCluster) or known._cluster != cluster:
            known = cluster.objects.derived = RestingCluster(cluster)
        return known

    @cached_property
    def _adopted(self) -> dict[ObjectRef, list[tuple[RunningPods, PodSet]]]:
        factory = PodFactory(ClusterState(self._cluster, Objects.of(), self.nodes))
        return {root: [(alike, factory.adopt(alike)) for alike in groups] for root, groups in self.running.items()}

    @cached_property
    def _pod_set_of(self) -> dict[Pod, PodSet]:
        return {pod_set.pod: pod_set for groups in self._adopted.values() for _, pod_set in groups}

    @cached_property
    def pods(self) -> PodIndex:
        return PodIndex(list(self._pod_set_of))

    @cached_property
    def state(self) -> State:
        state = State(self.nodes, self.pods, self._cluster.version)
        bind_running(list(self._pod_set_of.values()), state)
        return state

    @cached_property
    def _dependent(self) -> list[ObjectRef]:
        """The owners of the pods that have claims, or that select namespaces by label."""
        return [
            root
            for root, groups in self.running.items()
            for workload, _ in groups
            if workload.spec.volumes
            or any(term.namespace_selector is not None for term in workload.spec.affinity_terms)
        ]

    def untouched(self, manifests: Objects, applied: Collection[ObjectRef], factory: PodFactory) -> Untouched | None:
        """None where the manifests change how the scheduler sees a pod that is not theirs, as a new Service can."""
        if max(1, len(applied)) * _RUNNING_PER_APPLIED > len(self.running):
            return None
        for root in dict.fromkeys((*self._dependent, *self._selected_by_services(manifests))):
            pairs = ((factory.adopt(alike).pod, pod_set.pod) for alike, pod_set in self._adopted[root])
            if root not in applied and any(_resolved(now) != _resolved(before) for now, before in pairs):
                return None
        gone = [pod_set.pod for root in applied for _, pod_set in self._adopted.get(root, ())]
        if gone and self.state.bindings:  # which volume a claim took depends on the pods before it
            return None
        pod_set_of = dict(self._pod_set_of)
        for pod in gone:
            del pod_set_of[pod]
        return Untouched(pod_set_of, gone)

    def _selected_by_services(self, manifests: Objects) -> list[ObjectRef]:
        new = manifests.all(Service)
        services = filter(None, (*new, *(self._cluster.objects.get(Service, service.ref) for service in new)))
        selectors = (
            PodSelector(LabelSelector(tuple(service.selector.items())), only(service.ref.namespace))
            for service in services
            if service.selector
        )
        return [pod.owner for selector in selectors for pod in self.pods.matching(selector).pods]


def _resolved(pod: Pod) -> tuple[object, ...]:
    """What of a running pod depends on other objects than the inventory's."""
    return pod.claims, pod.affinity, pod.anti_affinity, pod.preferences, pod.peers
