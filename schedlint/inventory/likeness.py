"""Which nodes are alike enough to be shown, or captured, as one group."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from schedlint.kube.labels import ARCH, HOSTNAME, INSTANCE_TYPE, OS
from schedlint.kube.nodes import Node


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


def shared_labels(nodes: Sequence[Node]) -> dict[str, str]:
    """The labels that every node has with one value, besides the hostname."""
    labels = nodes[0].labels.items()
    return {key: value for key, value in labels if key != HOSTNAME and all(n.labels.get(key) == value for n in nodes)}
