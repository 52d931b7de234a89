"""A change to the manifests or the cluster, as data, so that it can be tried out."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from schedlint.kube.nodes import Node
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.kube.workloads import Workload


class FieldEdit(NamedTuple):
    """Set a field, making its parents. None deletes it; a list index equal to the length appends."""

    ref: ObjectRef
    path: FieldPath
    value: object


class Sacrifice(IntEnum):
    """What a fix gives up, from the least to the most. Fixes are offered in this order."""

    NOTHING = 0  # it does what the author meant
    SLACK = 1  # one of several replicas is down for a while, or one more runs
    MONEY = 2  # more nodes
    GUARANTEE = 3  # a rule becomes a wish, or the only replica is down for a while
    CAPACITY = 4  # smaller requests, fewer replicas, or several times the nodes
    LAST_RESORT = 5  # others' nodes, a quorum, an autoscaler's range: offered only where nothing else works


class Replacement(NamedTuple):
    """New text for a part of a file. Lines and columns count from 1, in characters, and the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class DiffLine(NamedTuple):
    sign: Literal[" ", "-", "+"]
    number: int  # in the new file for "+", else in the old; 0 in a rendered object
    text: str  # with any Secret's data masked


class FileDiff(NamedTuple):
    """A fix as YAML. Without `replacements` it shows an object as it is applied, and `caption` says so."""

    file: str
    lines: tuple[DiffLine, ...]
    replacements: tuple[Replacement, ...] = ()
    caption: str = ""
    is_plain: bool = False  # the file is read as it stands, and no program renders it


class Change(NamedTuple):
    """A what-if. `Scenario.changed` makes it."""

    kind: str
    text: str
    edits: tuple[FieldEdit, ...] = ()
    add_nodes: tuple[str, ...] = ()  # for each new node, the name of the one to copy
    workloads: tuple[Workload, ...] = ()  # stand-ins for those with the same keys, where no edit is to be shown
    nodes: tuple[Node, ...] | None = None  # in place of the cluster's. The pods of those that go need a new one
    gives_up: str = ""  # "one replica is down during each update"
    rank: Sacrifice = Sacrifice.NOTHING
    diffs: tuple[FileDiff, ...] = ()
    by_hand: str = ""  # what to do, where no diff can say it
    add_zones: tuple[str, ...] = ()  # the zone of each new node; empty where its model's will do

    def new_nodes(self, nodes: Sequence[Node]) -> list[Node]:
        """Each still has its model's name. A pool that an autoscaler grows gets them on standby."""
        by_name, elastic = {node.name: node for node in nodes}, {node.pool for node in nodes if node.standby}
        added = [by_name[name]._replace(standby=by_name[name].pool in elastic) for name in self.add_nodes]
        return list(map(Node.in_zone, added, self.add_zones)) or added
