"""A change to the manifests or the cluster, as data, so that it can be tried out."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.kube.problem import FieldPath
from schedlint.kube.refs import ObjectRef


class FieldEdit(NamedTuple):
    """Set a field, making its parents. None deletes it; a list index equal to the length appends."""

    ref: ObjectRef
    path: FieldPath
    value: object


class Change(NamedTuple):
    """`add_nodes` names the nodes to copy, one entry for each new node."""

    kind: str
    text: str
    edits: tuple[FieldEdit, ...] = ()
    add_nodes: tuple[str, ...] = ()
