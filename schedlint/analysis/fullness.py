"""How full nodes and their pools are."""

from collections import defaultdict
from collections.abc import Sequence

from schedlint.kube.nodes import Node, group_names
from schedlint.scheduler.node_index import UNLIMITED
from schedlint.scheduler.state import State


def pools_of(nodes: Sequence[Node]) -> dict[str, list[int]]:
    """The numbers of each pool's nodes; those that have none are grouped with their likes."""
    groups = group_names(nodes) if not all(node.pool for node in nodes) else ()
    pools = defaultdict(list)
    for number, node in enumerate(nodes):
        pools[node.pool or groups[number]].append(number)
    return pools


def fullness(state: State, nodes: Sequence[int], resource: str) -> tuple[int, int]:
    """What is requested, and what pods can have, on those of the nodes that offer a known amount."""
    capacity, free = state.nodes.capacity(resource), state.free[resource]
    known = [node for node in nodes if 0 < capacity[node] < UNLIMITED]
    total = sum(capacity[node] for node in known)
    return total - sum(free[node] for node in known), total
