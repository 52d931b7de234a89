"""Nodes, and what can add to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from schedlint.kube.cloud.machine import Machine
from schedlint.kube.labels import ARCH, HOSTNAME, INSTANCE_TYPE, OS, ZONE, ZONE_COPIES
from schedlint.kube.quantity import Resources, add_up
from schedlint.kube.refs import NOTHING, ObjectRef
from schedlint.kube.selectors import Labels, Requirement
from schedlint.kube.taints import Taint

ANY_RESOURCE = ANY_LABEL = "*"


class Guesses(NamedTuple):
    """What a reader had to make up about a node, since the cloud decides it or the file does not say."""

    name: bool = False
    zones: tuple[str, ...] = ()  # it is in one of these, and its zone label is only one way to deal them
    unknown: str = ""  # why no verdict holds for a pod that could go there
    may_be_uneven: bool = False  # its pool may have any number of its nodes in one zone


class Node(NamedTuple):
    name: str
    labels: Labels = NOTHING
    allocatable: Resources = NOTHING  # what it lacks is zero, unless `unknown_resources` has that or ANY_RESOURCE
    taints: tuple[Taint, ...] = ()
    unschedulable: bool = False
    reserved: Resources = NOTHING  # taken by agents that no manifest shows
    unknown_resources: frozenset[str] = frozenset()
    unknown_labels: frozenset[str] = frozenset()  # keys that it may carry, with values that the inventory lacks
    images: Mapping[str, int] = NOTHING  # the size in bytes of each cached image
    pool: str = ""
    standby: bool = False  # its pool may add it, up to `max`
    autoscaled: bool = False
    machine: Machine | None = None  # what `allocatable` is an estimate of
    guesses: Guesses = Guesses()
    replaces: str = ""  # it is on standby to take this node's place in an upgrade, and for nothing else

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef("Node", "", self.name)

    def with_load(self, requests: Iterable[Resources]) -> Node:
        return self._replace(reserved=add_up((self.reserved, *requests)))

    def in_zone(self, zone: str) -> Node:
        copies = [key for key in ZONE_COPIES if key in self.labels and self.machine]
        return self._replace(labels={**self.labels, **dict.fromkeys((ZONE, *copies), zone)})

    def capacity(self, resource: str) -> int | None:
        """What pods can have of a resource; None where that is not known."""
        if resource in self.allocatable:
            return self.allocatable[resource] - self.reserved.get(resource, 0)
        return None if resource in self.unknown_resources or ANY_RESOURCE in self.unknown_resources else 0


class NodePool(NamedTuple):
    """A Karpenter NodePool: it makes nodes to order, within its requirements and limits."""

    name: str
    labels: Labels = NOTHING
    requirements: tuple[Requirement, ...] = ()
    taints: tuple[Taint, ...] = ()
    limits: Resources = NOTHING
    min_values: Mapping[str, int] = NOTHING  # by label key
    replicas: int | None = None  # it keeps this many nodes, whatever is Pending
    weight: int = 0
    class_group: str = ""  # the API group of its node class, which tells its cloud provider
    class_name: str = ""

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef("NodePool", "", self.name)


class NodeClass(NamedTuple):
    """What an EC2NodeClass says of the size of nodes. None leaves the default."""

    ref: ObjectRef
    family: str = ""  # of its image, in lower case
    max_pods: int | None = None
    pods_per_core: int = 0
    kube_cpu: int | None = None
    kube_memory: int | None = None
    system_cpu: int = 0
    system_memory: int = 0
    eviction_memory: int | None = None
    eviction_percent: float = 0
    volumes: tuple[int, ...] | None = None  # the sizes of those that may hold the pods' files; None if not known
    is_known: bool = True  # every setting could be read

    @property
    def is_windows(self) -> bool:
        return self.family.startswith("windows")


class NodeOverlay(NamedTuple):
    """It tells Karpenter that some instance types have these resources."""

    ref: ObjectRef
    resources: frozenset[str]


def counted_nodes(pattern: Node, running: int, most: int, zones: Sequence[str]) -> list[Node]:
    """A pool of nodes like this one, dealt to the zones in turn, and on standby past the first `running`."""
    nodes = []
    for index in range(most):
        name = f"{pattern.pool}-{index + 1}"
        node = pattern._replace(name=name, labels={HOSTNAME: name, **pattern.labels}, standby=index >= running)
        nodes.append(node.in_zone(zones[index % len(zones)]) if zones else node)
    return nodes


def by_pool(nodes: Sequence[Node]) -> list[list[Node]]:
    """The nodes by pool, largest first. Nodes that name no pool are grouped by likeness."""
    pools: dict[object, list[Node]] = {}
    for node in nodes:
        labels = frozenset(label for label in node.labels.items() if label[0] not in (HOSTNAME, ZONE))
        pools.setdefault(node.pool or (labels, node.taints, frozenset(node.allocatable.items())), []).append(node)
    return sorted(pools.values(), key=len, reverse=True)


def like_nodes(nodes: Iterable[Node]) -> list[list[Node]]:
    """Nodes of one pool, size and role, with the same taints and label keys. Most label values may differ."""
    groups: dict[Hashable, list[Node]] = {}
    for node in nodes:
        key = (
            (node.pool, node.unschedulable, node.autoscaled, node.unknown_resources, node.unknown_labels),
            (frozenset(node.allocatable.items()), frozenset(node.reserved.items()), frozenset(node.taints)),
            (frozenset(node.labels), *map(node.labels.get, (OS, ARCH, INSTANCE_TYPE))),
        )
        groups.setdefault(key, []).append(node)
    return list(groups.values())


def group_names(nodes: Sequence[Node]) -> list[str]:
    """For each node, the name of its group of like nodes."""
    taken: Counter[str] = Counter()
    names: dict[str, str] = {}
    for group in like_nodes(nodes):
        first = group[0]
        name = first.pool or (first.labels.get(INSTANCE_TYPE) or f"like {first.name}" if group[1:] else first.name)
        taken[name] += 1
        names |= {node.name: name if taken[name] == 1 else f"{name} #{taken[name]}" for node in group}
    return [names[node.name] for node in nodes]


def shared_labels(nodes: Sequence[Node]) -> dict[str, str]:
    """The labels that every node has with one value, besides the hostname."""
    labels = nodes[0].labels.items()
    return {key: value for key, value in labels if key != HOSTNAME and all(n.labels.get(key) == value for n in nodes)}
