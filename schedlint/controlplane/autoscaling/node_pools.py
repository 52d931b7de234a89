"""The NodePools of a cluster and of the manifests, and their answers to each pod."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from schedlint.controlplane.autoscaling.cloud_providers import EC2_GROUP, provider_of
from schedlint.controlplane.autoscaling.instance_catalog import catalog_of
from schedlint.controlplane.autoscaling.limits import Limits
from schedlint.controlplane.autoscaling.node_request import NodeRequest, node_request
from schedlint.controlplane.autoscaling.offers import Objection, Offer
from schedlint.controlplane.autoscaling.provisioner import Provisioner
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import has_error
from schedlint.kube.cluster import Cluster
from schedlint.kube.nodes import NodeClass, NodeOverlay, NodePool
from schedlint.kube.objects import Objects
from schedlint.kube.selectors import Requirement
from schedlint.scheduler.pod import Pod

PROVISIONED = "Karpenter may still provide a node: a NodePool suits the pod, and limits can be overshot"


class NodePools:
    """In the order in which Karpenter tries them."""

    def __init__(self, cluster: Cluster, objects: Objects, pod_sets: Iterable[PodSet]) -> None:
        daemons = {
            pod_set.ref: node_request(pod_set.pod)
            for pod_set in pod_sets
            if pod_set.is_daemon and not (pod_set.unknowns or pod_set.spec.node_name or has_error(pod_set.issues))
        }
        classes = {node_class.ref.name: node_class for node_class in objects.all(NodeClass)}
        overlaid = frozenset[str]().union(*(overlay.resources for overlay in objects.all(NodeOverlay)))
        self.provisioners: list[Provisioner] = []
        for pool in sorted(cluster.node_pools, key=lambda pool: (pool.weight, pool.name), reverse=True):
            provider = provider_of(pool)
            catalog = catalog_of(provider, cluster.instance_types) if provider and cluster.instance_types else None
            node_class = classes.get(pool.class_name) if pool.class_group == EC2_GROUP else None
            self.provisioners.append(Provisioner(pool, catalog, node_class, list(daemons.values()), overlaid))
        self.limits = {provisioner: Limits(provisioner) for provisioner in self.provisioners}
        self.answers_to = cache(self._answers_to)
        self.answers = cache(self._answers)

    def _answers_to(self, request: NodeRequest) -> dict[Provisioner, Offer | Objection]:
        return {provisioner: provisioner.answer(request) for provisioner in self.provisioners}

    def _answers(self, pod: Pod) -> dict[Provisioner, Offer | Objection]:
        """None for a pod that no new node could help."""
        is_tied = pod.pinned or pod.spec.node_name or any(claim.fault for claim in pod.claims)
        return {} if is_tied else self.answers_to(node_request(pod))

    def offers(self, pod: Pod) -> dict[Provisioner, Offer]:
        return {pool: answer for pool, answer in self.answers(pod).items() if isinstance(answer, Offer)}

    def objections(self, pod: Pod) -> dict[Provisioner, Objection]:
        return {pool: answer for pool, answer in self.answers(pod).items() if isinstance(answer, Objection)}

    def not_ruled_out(self, pod: Pod, also: Sequence[Requirement], *, surely: bool = False) -> list[NodePool]:
        """Those that may make a node for the pod which meets these requirements too."""
        request = node_request(pod)
        request = request._replace(alternatives=tuple((*wanted, *also) for wanted in request.alternatives))
        answers = self.answers_to(request).items()
        return [maker.pool for maker, answer in answers if isinstance(answer, Offer) or (answer.doubt and not surely)]

    def doubts(self, pod_set: PodSet) -> list[str]:
        """Why it is no fact that Karpenter gives its pods no node."""
        answers = [answer for pod in pod_set.pods for answer in self.answers(pod).values()]
        if any(isinstance(answer, Offer) for answer in answers):
            return [PROVISIONED]
        return [answer.doubt for answer in answers if isinstance(answer, Objection) and answer.doubt]
