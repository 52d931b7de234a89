"""Finds the zones that a pod or its disks ask for, and the pools that would suit it if they reached there."""

from collections.abc import Iterable, Iterator

from schedlint.kube.labels import ZONE, ZONE_COPIES
from schedlint.kube.nodes import Node, by_pool
from schedlint.kube.selectors import NodeSelectorTerm, Requirement
from schedlint.scheduler.masks import members
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins.node_affinity import matching_nodes
from schedlint.scheduler.plugins.volume_zone import zone_requirements
from schedlint.scheduler.pod import Pod

_MOST_ZONES = 3


def _zones_in(terms: Iterable[NodeSelectorTerm] | None, others: Iterable[Requirement] = ()) -> Iterator[str]:
    for key, operator, values in (*others, *(wanted for term in terms or () for wanted in term.expressions)):
        if operator == "In" and key in (ZONE, *ZONE_COPIES):
            yield from values


def _zones_asked_for(pod: Pod, index: NodeIndex) -> Iterator[str]:
    """A disk shows that its zone exists. A selector's may be a slip, unless it is named like one that has nodes."""
    for claim in pod.claims:
        for volume in [claim.volume] if claim.volume else claim.candidates:
            yield from _zones_in(volume.node_affinity, zone_requirements(volume).values())
        if claim.provisioned and claim.storage_class:
            yield from _zones_in(claim.storage_class.allowed_topologies)
    regions = {zone[:-1] for zone in index.topology(ZONE).values}
    selected = _zones_in(pod.spec.required_nodes, pod.spec.selector_requirements)
    yield from (zone for zone in selected if zone[:-1] in regions and not zone[-1:].isupper())


def in_new_zones(pod: Pod, index: NodeIndex) -> list[Node]:
    """A node of each such pool, moved to each such zone. It keeps its name."""
    zones = list(dict.fromkeys(_zones_asked_for(pod, index)))[:_MOST_ZONES]
    usable = index.topology(ZONE).labelled & ~index.cordoned & ~index.repelling(pod.spec.tolerations)
    pools = by_pool([index.nodes[node] for node in members(usable)]) if zones else []
    moved = [
        pool[0].in_zone(zone) for zone in zones for pool in pools if all(node.labels[ZONE] != zone for node in pool)
    ]
    return [moved[node] for node in members(matching_nodes(pod.spec, NodeIndex(moved)))]
