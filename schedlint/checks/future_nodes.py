"""Nodes and labels that the inventory allows for without listing them."""

from collections.abc import Sequence

from schedlint.controlplane.plane import ControlPlane
from schedlint.kube.nodes import NodePool
from schedlint.kube.pods import PodSpec
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import Requirement
from schedlint.kube.taints import Toleration
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.pod import Pod

_GOES_ANYWHERE = PodSpec(tolerations=(Toleration(operator="Exists"),))


def providers(plane: ControlPlane, spec: PodSpec, *also: Requirement, surely: bool = False) -> list[NodePool]:
    """The NodePools that could make a node which admits this spec and meets these requirements too.

    Unless `surely`, so do those whose objection is in doubt.
    """
    if not plane.cluster.node_pools or spec.node_name:
        return []
    return plane.node_pools.not_ruled_out(Pod((ObjectRef("Pod", "", ""), ""), {}, spec), also, surely=surely)


def may_appear(plane: ControlPlane, *requirements: Requirement) -> bool:
    """Whether a node might meet these requirements, although none is known to."""
    if any(plane.nodes.is_unknown(requirement.key) for requirement in requirements):
        return True
    return bool(providers(plane, _GOES_ANYWHERE, *requirements))


def known_values(index: NodeIndex, pools: Sequence[NodePool], key: str) -> list[str]:
    """The label's values on the nodes, and those that NodePools name."""
    offered = [pool.labels[key] for pool in pools if key in pool.labels]
    offered += [
        value
        for pool in pools
        for requirement in pool.requirements
        if requirement.key == key
        for value in requirement.values
    ]
    return [*index.topology(key).values, *offered]
