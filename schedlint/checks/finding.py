"""What a check reports. It holds field paths; positions are looked up only for what is printed."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.kube.changes import Change
from schedlint.kube.problem import FieldPath, Severity
from schedlint.kube.refs import ObjectRef


class Location(NamedTuple):
    """A field of an object in the manifests, with the words to print under it."""

    ref: ObjectRef
    path: FieldPath = ()
    label: str = ""
    on_key: bool = False


class Finding(NamedTuple):
    """`message` goes on from the object's name: "1 of 3 replicas will stay Pending".

    `severity` and `outcome` are the check's own judgement, where they differ from the rule's defaults.
    `related` has the other objects of the manifests that are to blame, or that fail with this one.
    `fixes` is advice. `changes` are fixes that the model was rerun on, and that cleared the finding.
    """

    rule: str
    message: str
    at: Location
    severity: Severity | None = None
    outcome: str | None = None
    also: tuple[Location, ...] = ()
    related: tuple[ObjectRef, ...] = ()
    notes: tuple[str, ...] = ()
    event: str = ""
    nodes: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
