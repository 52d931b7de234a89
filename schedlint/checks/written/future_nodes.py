"""Nodes and labels that the inventory allows for without listing them."""

from __future__ import annotations

from collections.abc import Sequence

from schedlint.kube.cluster import Cluster
from schedlint.kube.nodes import Provisioner
from schedlint.kube.pods import PodSpec
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import NodeSelectorTerm, Requirement
from schedlint.kube.taints import Toleration
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.pod import Pod
from schedlint.simulation.provisioning import could_host
from schedlint.simulation.world import World

_GOES_ANYWHERE = PodSpec(tolerations=(Toleration(operator="Exists"),))


def providers(cluster: Cluster, spec: PodSpec, *also: Requirement) -> list[Provisioner]:
    """The NodePools that could make a node which admits this spec and meets these requirements too."""
    if not cluster.provisioners:
        return []
    if also:
        terms = spec.required_nodes or (NodeSelectorTerm(),)
        spec = spec._replace(required_nodes=tuple(t._replace(expressions=t.expressions + also) for t in terms))
    pod = Pod(ObjectRef("Pod", "", ""), {}, spec)
    return [pool for pool in cluster.provisioners if could_host(pool, pod)]


def may_appear(world: World, *requirements: Requirement) -> bool:
    """Whether a node might meet these requirements, although none is known to."""
    if any(each.key in world.nodes.unknown_keys for each in requirements):
        return True
    return bool(providers(world.cluster, _GOES_ANYWHERE, *requirements))


def known_values(index: NodeIndex, pools: Sequence[Provisioner], key: str) -> list[str]:
    """The label's values on the nodes, and those that NodePools name."""
    offered = [pool.labels[key] for pool in pools if key in pool.labels]
    offered += [value for pool in pools for each in pool.requirements if each.key == key for value in each.values]
    return [*index.topology(key).values, *offered]
