"""A cluster as an inventory describes it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from schedlint.kube.frozen import NOTHING
from schedlint.kube.nodes import Node, Provisioner
from schedlint.kube.objects import Objects
from schedlint.kube.pods import SpreadConstraint
from schedlint.kube.quantity import CPU, MEMORY
from schedlint.kube.selectors import NodeSelectorTerm, PreferredNodeTerm

Version = tuple[int, int]
OLDEST_VERSION, NEWEST_VERSION = (1, 29), (1, 34)
EXTENDED_RESOURCE_TOLERATION = "ExtendedResourceToleration"


class Profile(NamedTuple):
    """One profile of a KubeSchedulerConfiguration. Plugins go by their upstream names.

    `weights` holds only the weights that differ from the defaults. `default_constraints` is None for the system's
    two. `unmodelled` says why verdicts under this profile are unknown: an out-of-tree plugin, an extender.
    """

    disabled_filters: frozenset[str] = frozenset()
    disabled_scores: frozenset[str] = frozenset()
    preempts: bool = True
    weights: Mapping[str, int] = NOTHING
    most_allocated: bool = False
    resource_weights: tuple[tuple[str, int], ...] = ((CPU, 1), (MEMORY, 1))
    ignored_resources: frozenset[str] = frozenset()
    ignored_resource_groups: frozenset[str] = frozenset()
    added_required: tuple[NodeSelectorTerm, ...] | None = None
    added_preferred: tuple[PreferredNodeTerm, ...] = ()
    default_constraints: tuple[SpreadConstraint, ...] | None = None
    hard_affinity_weight: int = 1
    unmodelled: str = ""


class Cluster(NamedTuple):
    """`objects` holds all but the nodes. None means that the inventory does not say.

    `complete` has the kinds that the inventory marks so. `dumped` has the names of the nodes that came as Node
    objects rather than from a declared pool. `profiles` is by schedulerName.
    """

    nodes: tuple[Node, ...] = ()
    objects: Objects = Objects.of()
    name: str = ""
    version: Version | None = None
    provisioners: tuple[Provisioner, ...] = ()
    schedulers: tuple[str, ...] | None = None
    profiles: Mapping[str, Profile] = NOTHING
    admission_plugins: tuple[str, ...] | None = None
    complete: frozenset[str] = frozenset()
    dumped: frozenset[str] = frozenset()


def parse_version(text: str) -> Version | None:
    """Read `1.34`, `v1.34.3` or `v1.34.3-eks-1a2b`."""
    match = re.fullmatch(r"v?1\.([0-9]{1,3})(?:\+|\.[0-9]+(?:[-+].*)?)?", text.strip())
    return (1, int(match[1])) if match else None


def format_version(version: Version) -> str:
    return f"{version[0]}.{version[1]}"
