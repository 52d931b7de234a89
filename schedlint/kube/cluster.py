"""A cluster as an inventory describes it."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from schedlint.kube.admission.security import PodSecurityDefaults
from schedlint.kube.cloud.instance_type import InstanceType
from schedlint.kube.governance import Mutation
from schedlint.kube.nodes import Node, NodePool
from schedlint.kube.objects import Objects
from schedlint.kube.pods import Container, SpreadConstraint
from schedlint.kube.quantity import CPU, MEMORY
from schedlint.kube.refs import NOTHING, ObjectRef
from schedlint.kube.selectors import NodeSelectorTerm, PreferredNodeTerm

Version = tuple[int, int]
OLDEST_VERSION, NEWEST_VERSION = (1, 29), (1, 37)
EXTENDED_RESOURCE_TOLERATION = "ExtendedResourceToleration"


class Plugin:
    """The upstream names of the scheduler plugins that are modelled."""

    NODE_UNSCHEDULABLE = "NodeUnschedulable"
    NODE_NAME = "NodeName"
    TAINT_TOLERATION = "TaintToleration"
    NODE_AFFINITY = "NodeAffinity"
    NODE_PORTS = "NodePorts"
    NODE_RESOURCES_FIT = "NodeResourcesFit"
    VOLUME_RESTRICTIONS = "VolumeRestrictions"
    NODE_VOLUME_LIMITS = "NodeVolumeLimits"
    VOLUME_BINDING = "VolumeBinding"
    VOLUME_ZONE = "VolumeZone"
    POD_TOPOLOGY_SPREAD = "PodTopologySpread"
    INTER_POD_AFFINITY = "InterPodAffinity"
    NODE_RESOURCES_BALANCED_ALLOCATION = "NodeResourcesBalancedAllocation"
    IMAGE_LOCALITY = "ImageLocality"


class Profile(NamedTuple):
    """One profile of a KubeSchedulerConfiguration. Plugins go by their upstream names."""

    disabled_filters: frozenset[str] = frozenset()
    disabled_scores: frozenset[str] = frozenset()
    preempts: bool = True
    weights: Mapping[str, int] = NOTHING  # only those that differ from the defaults
    most_allocated: bool = False
    resource_weights: tuple[tuple[str, int], ...] = ((CPU, 1), (MEMORY, 1))
    ignored_resources: frozenset[str] = frozenset()
    ignored_resource_groups: frozenset[str] = frozenset()
    added_required: tuple[NodeSelectorTerm, ...] | None = None
    added_preferred: tuple[PreferredNodeTerm, ...] = ()
    default_constraints: tuple[SpreadConstraint, ...] | None = None  # None for the system's two
    hard_affinity_weight: int = 1
    unmodelled: str = ""  # why verdicts under it are unknown: an out-of-tree plugin, an extender


class Cluster(NamedTuple):
    """Nodes, the objects beside them, and the control plane's settings. None means that the inventory does not say."""

    nodes: tuple[Node, ...] = ()
    objects: Objects = Objects.of()
    stored: Mapping[ObjectRef, Mapping[str, Any]] = NOTHING  # as written, those that have immutable fields
    name: str = ""
    version: Version | None = None
    node_pools: tuple[NodePool, ...] = ()
    instance_types: Callable[[str], Mapping[str, InstanceType]] | None = None  # a cloud's, by name
    schedulers: tuple[str, ...] | None = None
    profiles: Mapping[str, Profile] = NOTHING  # by schedulerName
    admission_plugins: tuple[str, ...] | None = None
    feature_gates: Mapping[str, bool] = NOTHING  # those that are set; the rest have their version's default
    pod_security: PodSecurityDefaults = PodSecurityDefaults()
    # By mesh: its proxy's resources, or whether it has the defaults. `istioCni` says whether that plugin is there.
    sidecars: Mapping[str, Container | bool] = NOTHING
    mutations: Mapping[str, tuple[Mutation, ...]] = NOTHING  # by name
    complete: frozenset[str] = frozenset()  # the kinds of which it lists every object
    dumped: frozenset[str] = frozenset()  # the nodes that came as Node objects, not from a declared pool
    doubts: tuple[str, ...] = ()  # what its reader assumed about the nodes
    is_sample: bool = False  # nobody has described the nodes: they are those that `schedlint init` wrote
    counted_pools: Mapping[str, tuple[Node, tuple[str, ...]]] = NOTHING  # each one's pattern of a node, and its zones
    written_pools: Mapping[str, object] = NOTHING  # the Field of each pool whose size a fix can edit
    prices: Mapping[str, float] = NOTHING  # of one node, by instance type or pool
    retired: tuple[Node, ...] = ()  # taken away by a what-if; the pods that are listed on them need another node
    removed: frozenset[ObjectRef] = frozenset()  # what the change that is judged takes out of the manifests

    def with_nodes(self, nodes: tuple[Node, ...]) -> "Cluster":
        kept = {node.name for node in nodes}
        return self._replace(nodes=nodes, retired=tuple(n for n in (*self.retired, *self.nodes) if n.name not in kept))


def parse_version(text: str) -> Version | None:
    """Read `1.34`, `v1.34.3` or `v1.34.3-eks-1a2b`."""
    match = re.fullmatch(r"v?1\.([0-9]{1,3})(?:\+|\.[0-9]+(?:[-+].*)?)?", text.strip())
    return (1, int(match[1])) if match else None


def format_version(version: Version) -> str:
    return f"{version[0]}.{version[1]}"
