"""From what the checks and readers found to the findings of a report."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from schedlint.analysis.shortfall import shortfall_of
from schedlint.api.reader import Manifest
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.diagnostics.finding import Finding, Position, Positions, fingerprint
from schedlint.diagnostics.issue import Issue
from schedlint.diagnostics.paths import from_root
from schedlint.documents.document import DocumentStream
from schedlint.documents.text import Span
from schedlint.kube.refs import ObjectRef


def parties_to(issue: Issue, manifest: Manifest, manifests: Mapping[ObjectRef, Manifest]) -> list[Manifest]:
    """The manifest that an issue is about, then those that it names."""
    refs = dict.fromkeys((*issue.related, *(location.ref for location in issue.also)))
    return [manifest, *(manifests[ref] for ref in refs if ref != manifest.ref and ref in manifests)]


def about_object(issue: Issue, parties: Sequence[Manifest], target: str, rules: EnabledRules) -> Finding:
    advice = parties[0].document.quoting_advice if issue.rule == "unquoted-value" else ()
    return about_file(issue, Positions(partial(_positions, issue, parties)), target, rules)._replace(
        object=issue.at.ref,
        field=".".join(step for step in issue.at.path if isinstance(step, str)),
        related=issue.related,
        cause=issue.cause,
        event=issue.event,
        nodes=issue.nodes,
        fixes=(*issue.fixes, *advice),
        changes=issue.changes,
        pods_short=shortfall.missing if (shortfall := shortfall_of(issue)) else 0,
    )


def about_unread(issue: Issue, span: Span, stream: DocumentStream, target: str, rules: EnabledRules) -> Finding:
    return about_file(issue, Positions(lambda: (position(span, stream.lines, issue.at.label),)), target, rules)


def about_file(issue: Issue, positions: Positions, target: str, rules: EnabledRules) -> Finding:
    severity, owned_up = rules.severity(issue.rule, issue.severity)
    outcome, notes = issue.outcome or rules[issue.rule].outcome, (*issue.notes, *owned_up)
    return Finding(
        issue.rule, severity, outcome, None, issue.message, target, positions, notes=notes, fixes=issue.fixes
    )


def position(span: Span, lines_of: Callable[[str], Sequence[str]], label: str = "") -> Position:
    lines = lines_of(span.file)
    return Position(*span, label, lines[span.line - 1] if 0 < span.line <= len(lines) else "")


def _positions(issue: Issue, parties: Sequence[Manifest]) -> tuple[Position, ...]:
    documents, found = {party.ref: party.document for party in parties}, []
    for location in (issue.at, *issue.also):
        if document := documents.get(location.ref):
            found.append(position(document.locate(location.path, location.on_key), document.lines, location.label))
    return tuple(found)


def with_fingerprints(findings: Iterable[Finding], root: str) -> Iterator[Finding]:
    seen: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        subject = finding.object.id if finding.object else from_root(finding.file, root)
        yield finding._replace(fingerprint=fingerprint((finding.target, finding.rule, subject, finding.field), seen))
