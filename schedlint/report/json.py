"""The report for programs. Within a version, fields are added but never changed or removed."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from schedlint.commands.result import Comparison, PoolChange, Report, Unchecked, WorkloadChange, WorkloadRow
from schedlint.diagnostics.finding import Finding, InternalError, Position, in_order
from schedlint.report.formats import Options
from schedlint.report.summary import caveats
from schedlint.report.wording import advice

if TYPE_CHECKING:
    from schedlint.kube.changes import Change, FileDiff

VERSION = 1


def render(report: Report, options: Options) -> str:
    fields = {
        "version": VERSION,
        "findings": [_finding(finding) for finding in in_order(report.findings)],
        "workloads": [_workload(row) for row in report.workloads],
        "unchecked": [_unchecked(entry) for entry in report.unchecked],
        "skipped": [skipped._asdict() for skipped in report.skipped],
        "targets": [target._asdict() for target in report.targets],
        "internal_errors": [_internal_error(error) for error in report.internal_errors],
        "caveats": list(caveats(report, verbose=True)),
        "ignored": report.ignored,
        "baselined": report.baselined,
        "stale": report.stale,
    }
    if report.comparison:
        fields |= _comparison(report.comparison)
    members = (f'  "{name}": {one_item_a_line(value, "  ")}' for name, value in fields.items())
    return "{\n" + ",\n".join(members) + "\n}\n"


def one_item_a_line(value: object, margin: str = "") -> str:
    """Readable, and unlike `indent` it keeps to the encoder that is written in C."""
    if not (isinstance(value, list) and value):
        return json.dumps(value)
    return "[\n" + ",\n".join(f"{margin}  {json.dumps(item)}" for item in value) + f"\n{margin}]"


def _comparison(change: Comparison) -> dict[str, Any]:
    def sides(row: WorkloadChange | PoolChange) -> dict[str, Any]:
        before, after = (side._asdict() if side else None for side in (row.before, row.after))
        return {"target": row.target, "before": before, "after": after}

    return {
        "since": {"ref": change.since, "commit": change.commit},
        "cured": list(map(_finding, change.cured)),
        "changed_workloads": [{"object": row.object.id, **sides(row)} for row in change.workloads],
        "changed_pools": [{"name": row.name, **sides(row)} for row in change.pools],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "outcome": finding.outcome,
        "object": finding.object.id if finding.object else None,
        "related": [ref.id for ref in finding.related],
        "target": finding.target,
        **_position(finding.position),
        "also": [_position(position) for position in finding.also],
        "field": finding.field,
        "message": finding.message,
        "notes": (finding.cause, *finding.notes) if finding.cause else finding.notes,
        "event": finding.event or None,
        **({"nodes": finding.nodes} if finding.nodes else {}),
        "fixes": [*(change.text for change in finding.changes), *advice(finding)],
        "changes": [_change(change) for change in finding.changes],
        "fingerprint": finding.fingerprint,
        **({"status": finding.status} if finding.status else {}),
    }


def _position(position: Position) -> dict[str, Any]:
    return {
        "file": position.file,
        "line": position.line,
        "column": position.column,
        "end_line": position.end_line,
        "end_column": position.end_column,
        "label": position.label,
    }


def _change(change: Change) -> dict[str, Any]:
    return {
        "kind": change.kind,
        "text": change.text,
        "edits": [{"object": edit.ref.id, "path": edit.path, "value": edit.value} for edit in change.edits],
        "add_nodes": {"like": change.add_nodes} if change.add_nodes else None,
        "add_zones": change.add_zones,
        "gives_up": change.gives_up or None,
        "diffs": list(map(_diff, change.diffs)),
        "by_hand": change.by_hand or None,
    }


def _diff(diff: FileDiff) -> dict[str, Any]:
    return {
        "file": diff.file,
        "caption": diff.caption or None,
        "lines": [line.sign + line.text for line in diff.lines],
        "replacements": [replacement._asdict() for replacement in diff.replacements],
    }


def _workload(row: WorkloadRow) -> dict[str, Any]:
    return {**row._asdict(), "object": row.object.id}


def _unchecked(entry: Unchecked) -> dict[str, Any]:
    return {
        "object": entry.object.id if entry.object else None,
        "file": entry.file,
        "line": entry.line,
        "target": entry.target,
        "reason": entry.reason,
        "remedy": entry.remedy,
    }


def _internal_error(error: InternalError) -> dict[str, Any]:
    subject = error.object.id if error.object else None
    return {"rule": error.rule, "file": error.file, "object": subject, "message": error.message}
