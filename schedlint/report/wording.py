"""What every format says about a finding, whatever its layout."""

import re
from collections.abc import Iterable, Iterator

from schedlint.commands.result import Report
from schedlint.diagnostics.finding import Finding, Position
from schedlint.diagnostics.words import plain, some
from schedlint.kube.refs import ObjectRef
from schedlint.report.fixes import fix_lines, fix_sentence

_NAMED = 5
YAML = "yaml"  # the heading of a line of a fix's diff, which is shown without it


def some_of(things: Iterable[object]) -> str:
    return some(things, _NAMED)


def place(position: Position) -> str:
    return f"{position.file}:{position.line}:{position.column}"


def targets_of(finding: Finding, report: Report) -> tuple[str, ...]:
    """Where it holds, as a heading and a text. A run with one target has nothing to say."""
    if len(report.targets) < 2:
        return ()
    return "targets" if finding.other_targets else "target", some((finding.target, *finding.other_targets))


def remarks(finding: Finding, *, long_diffs: bool = False) -> Iterator[tuple[str, str]]:
    """What follows the snippet, as (heading, text). A note has no heading."""
    if finding.status == "existing":
        yield "existing", "it was there before the change, and does not fail the run"
    if finding.cause:
        yield "why", finding.cause
    for note in finding.notes:
        yield "", note
    if not _are_named(finding.related, finding):
        yield "related", some_of(finding.related)
    if finding.nodes:
        yield "nodes", some_of(finding.nodes)
    if finding.event:
        yield "event", finding.event
    for change in finding.changes:
        yield f"fix (checked in {finding.target})" if finding.other_targets else "fix (checked)", fix_sentence(change)
        lines = fix_lines(change, finding.file, in_full=long_diffs, is_first=change is finding.changes[0])
        yield from ((YAML, line) for line in lines)
    for fix in advice(finding):
        yield "fix", fix


def _are_named(refs: Iterable[ObjectRef], finding: Finding) -> bool:
    text = " ".join((finding.message, finding.cause, *finding.notes))
    return all(re.search(rf"{re.escape(str(ref))}(?![\w.-])", text) for ref in refs)


def advice(finding: Finding) -> list[str]:
    """The fixes that the model was not rerun on."""
    checked = {change.text for change in finding.changes}
    return [fix for fix in finding.fixes if fix not in checked]


def described(finding: Finding, report: Report) -> list[str]:
    """The whole finding as plain lines, for the formats that show no snippet."""
    lines = [finding.headline]
    lines += (f"{place(position)}: {position.label}" for position in finding.positions.get() if position.label)
    if targets := targets_of(finding, report):
        lines.append(": ".join(targets))
    lines += (
        text if heading in ("", YAML) else f"{heading}: {text}" for heading, text in remarks(finding, long_diffs=True)
    )
    return list(map(plain, lines))
