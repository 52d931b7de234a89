"""The report for a reviewer: the Action's job summary, or a comment on any forge.

Users' text stands only in code spans and fences, where no markup, mention or link is read.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from schedlint.commands.result import Comparison, PoolState, Report, WorkloadState
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import SEVERITIES
from schedlint.diagnostics.words import counted, plain
from schedlint.report import unchecked
from schedlint.report.formats import Options
from schedlint.report.repeats import Repeated, folded
from schedlint.report.repository import repository_paths
from schedlint.report.summary import caveats, counts_by_rule, totals
from schedlint.report.text import finding_lines

_MOST_BYTES = 65_000  # GitHub refuses a comment of over 65,536 characters, and drops a summary of over 1 MiB
_LONGEST_LINE = 300
_MOST_LINES = 40
_VERDICTS = ("passed", "failed", "could not finish")
_NONE = "none"


class _Section(NamedTuple):
    """`head` stands above the items, each of which ends its line."""

    title: str
    noun: str
    items: Sequence[str]
    head: str = ""
    sizes: Sequence[int] = ()  # how many things each item stands for, where that may be several


def render(report: Report, options: Options) -> str:
    shown = sorted(report.distinct(notes=options.verbose), key=lambda finding: SEVERITIES.index(finding.severity))
    change, path_of = report.comparison, repository_paths()
    text = f"## schedlint {_VERDICTS[report.exit_status]}\n\n"
    if change:
        base = _code(change.commit[:12]) if change.commit else "before the first commit"
        text += f"Compared with {_code(change.since)} ({base}). "
    text += f"{totals(report, shown, options.verbose)}\n"
    if limits := [*counts_by_rule(shown), *caveats(report, options.verbose)]:
        text += f"\n{_fenced(limits)}"

    def listed(title: str, *, are_existing: bool) -> _Section:
        groups = folded((one for one in shown if (one.status == "existing") == are_existing), options.verbose)
        items = [_finding(repeated, report, path_of) for repeated in groups]
        return _Section(title, "finding", items, sizes=[1 + len(repeated.others) for repeated in groups])

    sections = [listed("New findings" if change else "Findings", are_existing=False)]
    if change:
        cured = dict.fromkeys(f"- {_title(old, path_of, change.commit)}\n" for old in change.cured)
        sections += (_Section("Cured", "finding", list(cured)), *_tables(change, len(report.targets) > 1))
    entries = [
        f"- {_link(path_of(entry.file), entry.line)}: {_code(entry.headline)}; remedy: {_code(entry.remedy)}\n"
        for entry in unchecked.distinct(report.unchecked)
    ]
    sections.append(_Section("Not checked", "input", entries))
    sections.append(listed("Existing findings", are_existing=True))
    if options.verbose:
        skipped = [f"- {_code(path_of(file))}: {_code(reason)}\n" for file, reason in report.skipped]
        sections.append(_Section("Skipped", "file", skipped))
    return text + "".join(_within(_MOST_BYTES - len(text.encode()), [part for part in sections if part.items]))


def could_not_run(reason: str) -> str:
    return f"## schedlint could not run\n\n{_fenced(reason.splitlines())}"


def _within(room: int, sections: Sequence[_Section]) -> Iterator[str]:
    """A section leaves a quarter of the room to those after it, and counts what it leaves out."""
    for section in sections:
        text = f"\n### {section.title}\n\n{section.head}"
        left, count = (room if section is sections[-1] else room * 3 // 4) - len(text.encode()), 0
        for item in section.items:
            if (left := left - len(item.encode())) < 0:
                break
            text, count = text + item, count + 1
        if count < len(section.items):
            left_out = sum(section.sizes[count:]) or len(section.items) - count
            text += f"\n`--format json` has {counted(left_out, f'more {section.noun}')}.\n"
        room -= len(text.encode())
        yield text


def _finding(repeated: Repeated, report: Report, path_of: Callable[[str], str]) -> str:
    _, *body = finding_lines(repeated.first, report, color=False)
    places = [
        _link(path_of(other.file), other.line) + (f": {_code(str(other.object))}" if other.object else "")
        for other in repeated.named
    ]
    others = "".join(f"- also: {place}\n" for place in filter(None, (*places, repeated.rest)))
    return f"{_title(repeated.first, path_of)}\n\n{_fenced(body)}\n" + (f"{others}\n" if others else "")


def _title(finding: Finding, path_of: Callable[[str], str], commit: str | None = None) -> str:
    where = _link(path_of(finding.file), finding.line, commit)
    return f"**{finding.severity}** {_code(finding.rule)} at {where}: {_code(finding.headline)}"


def _link(path: str, line: int, commit: str | None = None) -> str:
    """Outside GitHub's and GitLab's jobs it is relative to the repository's root, which no earlier commit can be."""
    label, env = _code(f"{path}:{line}"), os.environ
    if all(env.get(name) for name in ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_SHA")):
        start = f"{env['GITHUB_SERVER_URL']}/{env['GITHUB_REPOSITORY']}/blob/{commit or env['GITHUB_SHA']}/"
    elif env.get("CI_PROJECT_URL") and env.get("CI_COMMIT_SHA"):
        start = f"{env['CI_PROJECT_URL']}/-/blob/{commit or env['CI_COMMIT_SHA']}/"
    else:
        start = ""
    if path.startswith(("/", "<")) or (commit and not start):
        return label
    return f"[{label}]({quote(start, safe=':/')}{quote(os.fsencode(path))}#L{line})"


def _tables(change: Comparison, names_targets: bool) -> Iterator[_Section]:
    def row(name: object, target: str, *cells: str) -> str:
        subject = _code(str(name)) + (f" in {_code(target)}" if names_targets else "")
        return f"| {' | '.join((subject, *cells))} |\n"

    workloads = [row(one.object, one.target, *_workload(one.before, one.after)) for one in change.workloads]
    head = "| Workload | Pods | Requests of all its pods | Pools it can reach |\n| --- | --- | --- | --- |\n"
    yield _Section("Workloads that change", "workload", workloads, head)
    pools = [row(one.name, one.target, *map(_step, _pool(one.before), _pool(one.after))) for one in change.pools]
    head = "| Pool | Nodes | Of those, added by an autoscaler | Requested |\n| --- | --- | --- | --- |\n"
    yield _Section("Pools that change", "pool", pools, head)


def _workload(before: WorkloadState | None, after: WorkloadState | None) -> Iterator[str]:
    yield _step(*(f"{side.pods:,}" if side else _NONE for side in (before, after)))
    yield _step(*(_code(side.text) if side and side.text else _NONE for side in (before, after)))
    was, now = (set(side.pools if side else ()) for side in (before, after))
    moves = (("now", now - was), ("no longer", was - now))
    yield "; ".join(f"{words} {_code(', '.join(sorted(pools)))}" for words, pools in moves if pools) or "the same"


def _pool(state: PoolState | None) -> tuple[str, str, str]:
    if not state:
        return _NONE, _NONE, _NONE
    if state.provisioned_pods:
        return "as needed", f"for {counted(state.provisioned_pods, 'pod')}", "as needed"
    fullness = ", ".join(f"{percent}% {name}" for name, percent in state.percent.items())
    return f"{state.nodes:,}", f"{state.added:,}", _code(fullness) if fullness else _NONE


def _step(before: str, after: str) -> str:
    return after if before == after else f"{before} → {after}"


def _cut(text: str) -> str:
    text = plain(text)
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}..."


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    """A bar would end a table's cell, and renderers disagree on how to escape one; it is spelt as `plain` would."""
    text = _cut(text).replace("|", r"\x7c")
    ticks, space = _ticks(text, 1), " " * ("`" in text or not text)
    return f"{ticks}{space}{text}{space}{ticks}"


def _fenced(lines: Iterable[str]) -> str:
    every = list(lines)
    text = "\n".join(map(_cut, every[:_MOST_LINES])) + "\n..." * (len(every) > _MOST_LINES)
    return f"{_ticks(text, 3)}text\n{text}\n{_ticks(text, 3)}\n"
