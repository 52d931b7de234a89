"""SARIF 2.1.0, for code scanning."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from schedlint.commands.result import Report, Unchecked
from schedlint.diagnostics.finding import Finding, Position
from schedlint.diagnostics.words import plain
from schedlint.kube.changes import Change, Replacement
from schedlint.report import unchecked
from schedlint.report.fixes import fix_sentence
from schedlint.report.formats import Options
from schedlint.report.repository import repository_paths
from schedlint.report.summary import caveats, with_unchecked
from schedlint.report.wording import described
from schedlint.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(report: Report, options: Options) -> str:
    path_of = repository_paths()
    indices = {rule: index for index, rule in enumerate(report.rules)}
    findings = with_unchecked(report, options.verbose).distinct()
    rules = [
        {
            "id": rule.id,
            "shortDescription": _message(rule.summary),
            "fullDescription": _message(rule.why or rule.summary),
            "help": _message("\n\n".join(filter(None, (rule.why, rule.fix))) or rule.summary),
            "defaultConfiguration": {"level": rule.severity},
            "properties": {"tags": ["kubernetes", rule.outcome]},
        }
        for rule in report.rules.values()
    ]
    run = {
        "tool": {"driver": {"name": "schedlint", "version": __version__, "rules": rules}},
        "invocations": [_invocation(report, path_of)],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, indices[finding.rule], report, path_of) for finding in findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _invocation(report: Report, path_of: Callable[[str], str]) -> dict[str, Any]:
    notices = [("error", plain(str(error))) for error in report.internal_errors]
    notices += (("note", caveat) for caveat in caveats(report, verbose=True))
    notifications = [{"level": level, "message": _message(text)} for level, text in notices]
    notifications += (_unchecked(entry, report, path_of) for entry in unchecked.distinct(report.unchecked))
    return {"executionSuccessful": not report.internal_errors, "toolExecutionNotifications": notifications}


def _unchecked(entry: Unchecked, report: Report, path_of: Callable[[str], str]) -> dict[str, Any]:
    return {
        "level": "error" if report.fails_as_unchecked else "warning",
        "message": _message(unchecked.described(entry)),
        "locations": [_location(entry.position, path_of(entry.file))],
    }


def _result(finding: Finding, rule_index: int, report: Report, path_of: Callable[[str], str]) -> dict[str, Any]:
    primary, *related = (_location(position, path_of(position.file)) for position in finding.positions.get())
    if finding.object:
        primary["logicalLocations"] = [{"fullyQualifiedName": finding.object.id, "kind": "resource"}]
    edits = (change for change in finding.changes if change.diffs and all(diff.replacements for diff in change.diffs))
    fixes = [_fix(change, path_of) for change in edits]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message("\n".join(described(finding, report))),
        "locations": [primary],
        "relatedLocations": [{"id": number, **location} for number, location in enumerate(related, 1)],
        **({"fixes": fixes} if fixes else {}),
        "partialFingerprints": {"schedlint/v1": finding.fingerprint},
        "properties": {"outcome": finding.outcome, "targets": [finding.target, *finding.other_targets]},
    }


def _fix(change: Change, path_of: Callable[[str], str]) -> dict[str, Any]:
    by_file: dict[str, list[dict[str, Any]]] = {}
    for diff in change.diffs:
        by_file.setdefault(path_of(diff.file), []).extend(
            {"deletedRegion": _region(one), "insertedContent": {"text": one.text}} for one in diff.replacements
        )
    return {
        "description": _message(plain(fix_sentence(change))),
        "artifactChanges": [
            {"artifactLocation": _artifact(path), "replacements": own} for path, own in by_file.items()
        ],
    }


def _location(position: Position, path: str) -> dict[str, Any]:
    label = {"message": _message(plain(position.label))} if position.label else {}
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": _region(position)}, **label}


def _artifact(path: str) -> dict[str, str]:
    if Path(path).is_absolute():
        return {"uri": Path(path).as_uri()}
    return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _region(part: Position | Replacement) -> dict[str, int]:
    return {"startLine": part.line, "startColumn": part.column, "endLine": part.end_line, "endColumn": part.end_column}


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}
