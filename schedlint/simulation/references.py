"""How sure we can be that an object which nothing declares is really absent."""

from __future__ import annotations

from collections.abc import Collection

from schedlint.kube.problem import FieldPath, Problem, Severity
from schedlint.kube.refs import ObjectRef
from schedlint.kube.spelling import nearest


def missing_reference(
    missing: ObjectRef,
    path: FieldPath,
    *,
    known: Collection[str],
    complete: bool,
    inventory_has_some: bool,
    consequence: str,
) -> Problem:
    """An error where the kind is complete, a warning where others are known or the name is a near miss."""
    kind, _, name = missing
    meant = nearest(name, known)
    severity: Severity = "error"
    notes: tuple[str, ...] = ()
    if complete:
        message = f'{kind} "{name}" does not exist, so {consequence}'
    else:
        severity = "warning" if inventory_has_some or meant else "note"
        message = f'nothing declares {kind} "{name}"; unless the cluster has it, {consequence}'
        notes = (f"add it to the inventory if it exists, or list {kind} under `complete` there to make this an error",)
    fix = f'did you mean "{meant}"?' if meant else f'create {kind} "{name}", or name one that exists'
    return Problem(
        "missing-reference", message, path, severity, f"no such {kind}", notes=notes, fixes=(fix,), missing=missing
    )
