"""What a check reports. It holds field paths; positions are looked up only for what is printed."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.kube.changes import Change
from schedlint.kube.problem import FieldPath, Problem, Severity
from schedlint.kube.refs import ObjectRef
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.budgets import Budget
from schedlint.simulation.diagnosis import Diagnosis


class Location(NamedTuple):
    """A field of an object in the manifests, with the words to print under it."""

    ref: ObjectRef
    path: FieldPath = ()
    label: str = ""
    on_key: bool = False


class Evidence(NamedTuple):
    """What a finding rests on, from which fixes are proposed. `short` is the number of pods without a place."""

    subject: Admitted | None
    diagnosis: Diagnosis | None = None
    short: int = 0
    budget: Budget | None = None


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
    evidence: Evidence | None = None

    @property
    def objects(self) -> tuple[ObjectRef, ...]:
        return (self.at.ref, *self.related)


def finding_from(problem: Problem, ref: ObjectRef, related: tuple[ObjectRef, ...] = ()) -> Finding:
    at = Location(ref, problem.path, problem.label, problem.on_key)
    return Finding(
        problem.rule, problem.message, at, problem.severity, related=related, notes=problem.notes, fixes=problem.fixes
    )
