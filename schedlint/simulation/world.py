"""The manifests and the cluster together, ready to be scheduled."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from schedlint.kube.cluster import Cluster
from schedlint.kube.objects import Objects
from schedlint.kube.refs import ObjectRef
from schedlint.kube.storage import CSINode
from schedlint.kube.workloads import Unknown, Workload
from schedlint.scheduler.masks import union
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins import node_affinity, node_name, node_unschedulable, taint_toleration
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.pod_index import PodIndex
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.budgets import Budgets
from schedlint.simulation.pod_factory import PodFactory
from schedlint.simulation.quotas import Ledger
from schedlint.simulation.running import Running, root_owner, running_pods
from schedlint.simulation.updates import note_update, with_updated_nodes

_ADMITTING_PLUGINS = (node_unschedulable, node_name, taint_toleration, node_affinity)


class World:
    """`own` has the manifests' workloads, in their order, and `residents` the inventory's.

    `pods` indexes the pods of both by label; `admitted_of` leads from such a pod back to its workload.
    Without an inventory the cluster has no nodes.
    """

    def __init__(self, manifests: Objects, cluster: Cluster) -> None:
        cluster = with_updated_nodes(cluster, manifests)
        self.manifests, self.cluster = manifests, cluster
        self.nodes = NodeIndex(cluster.nodes)
        factory = PodFactory(cluster, manifests, self.nodes)
        self.admission = factory.admission
        self.objects = factory.admission.objects
        running = running_pods(cluster.objects, self.nodes)
        self.own = {each.ref: factory.admit(each, own=True) for each in manifests.all(Workload)}
        for ref, admitted in self.own.items():
            earlier, listed = cluster.objects.get(Workload, ref), running.get(ref, ())
            note_update(admitted, earlier, listed)
            if admitted.is_changed and admitted.is_updated_in_place:
                admitted.predecessors = factory.predecessors(earlier, listed)
        self.residents = list(self._residents(factory, running))
        everyone = [*self.residents, *self.own.values()]
        replaced = [old for each in self.own.values() for old in each.predecessors]
        self.admitted_of = {pod: each for each in (*everyone, *replaced) for pod in (*each.pods, each.next_pod)}
        self.pods = PodIndex(list(self.admitted_of))
        self.ledger = Ledger(self.objects)
        for admitted in sorted(everyone, key=lambda each: (each.own, not each.update, each.workload.finishes)):
            self.ledger.charge(admitted)
        self._spread_unknowns()

    def _residents(self, factory: PodFactory, running: dict[ObjectRef, list[Running]]) -> Iterator[Admitted]:
        objects = self.cluster.objects
        yield from (factory.adopt(each) for root, alike in running.items() if root not in self.own for each in alike)
        for workload in objects.all(Workload):
            root = root_owner(workload, objects)
            if root in self.own or workload.finished or workload.terminating or workload.ref.kind == "CronJob":
                continue
            is_pod = workload.ref.kind == "Pod"
            if root not in running and (root == workload.ref or objects.get(Workload, root) is None):
                if not (is_pod and workload.spec.node_name):
                    yield factory.admit(workload, own=False)
            elif workload.controller == "DaemonSet" and self.nodes.standby:
                newcomers = factory.admit(workload, own=False)
                newcomers.daemon_nodes &= self.nodes.standby
                newcomers.desired = newcomers.created = 0
                yield newcomers

    def _spread_unknowns(self) -> None:
        """A workload that must follow one whose fate is unknown has an unknown fate too."""
        waiting = [each for each in self.own.values() if each.unknowns or each.uses_other_scheduler]
        for leader in waiting:
            for _, holders in self.pods.followed_by.get(leader.pod, ()):
                for follower in dict.fromkeys(self.admitted_of[pod] for pod in holders.pods):
                    if follower.own and not follower.unknowns and follower is not leader:
                        path = (*follower.workload.spec_path, "affinity", "podAffinity")
                        follower.unknowns = (Unknown(path, f"it follows {leader.ref}, whose place is not known"),)
                        waiting.append(follower)

    @cached_property
    def scheduled(self) -> list[Admitted]:
        """The manifests' workloads whose pods reach a scheduler that is modelled."""
        return [each for each in self.own.values() if each.is_simulated and not each.uses_other_scheduler]

    @cached_property
    def daemons(self) -> list[Admitted]:
        """The DaemonSets that a new node gets."""
        everyone = (*self.residents, *self.own.values())
        wanted = [each for each in everyone if each.daemon_nodes and each.created == each.desired]
        return [each for each in wanted if not each.unknowns and not each.uses_other_scheduler]

    @cached_property
    def budgets(self) -> Budgets:
        return Budgets(self)

    def by_workload(self, needs: Iterable[Need]) -> dict[Admitted, list[Need]]:
        found: dict[Admitted, list[Need]] = {}
        for need in needs:
            found.setdefault(self.admitted_of[need.pod], []).append(need)
        return found

    def inventory_without(self, owners: Container[ObjectRef]) -> Objects:
        """The inventory's objects, less these workloads and their pods."""
        objects = self.cluster.objects
        return Objects.of(e for e in objects if not isinstance(e, Workload) or root_owner(e, objects) not in owners)

    def empty_state(self, nodes: NodeIndex | None = None) -> State:
        limits: dict[str, dict[int, int]] = {}
        for each in self.objects.all(CSINode):
            for driver, limit in each.limits.items() if each.ref.name in self.nodes.number else ():
                limits.setdefault(driver, {})[self.nodes.number[each.ref.name]] = limit
        return State(nodes or self.nodes, self.pods, self.cluster.version, limits)

    @cached_property
    def _blank(self) -> State:
        return self.empty_state()

    def reachable(self, pod: Pod) -> int:
        """The nodes that the pod's name, selector, affinity and tolerations admit, whatever their size or load."""
        constraints = [each for plugin in _ADMITTING_PLUGINS for each in plugin.constraints(pod, self._blank)]
        return self.nodes.all & ~union(each.fixed for each in constraints)
