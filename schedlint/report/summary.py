"""The lines that end a report: what was checked, what was found and what was left out."""

from collections import Counter
from collections.abc import Iterator, Sequence

from schedlint.commands.result import Report
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import NOT_CHECKED, SEVERITIES
from schedlint.diagnostics.words import counted, in_prose, plain
from schedlint.report.unchecked import counts_by_kind, newer_versions, without_finding
from schedlint.report.wording import some_of


def totals(report: Report, shown: Sequence[Finding], verbose: bool) -> str:
    """This holds none of the user's text."""
    counts = Counter(finding.severity for finding in shown if finding.status != "existing")
    hidden = _count_distinct([finding for finding in _hidden(report, verbose) if finding.status != "existing"])
    new = "new " if report.comparison else ""
    counts["note"] += hidden
    found = [counted(counts[severity], new + severity) for severity in SEVERITIES if counts[severity]]
    if not (counts["error"] or counts["warning"]):
        found.insert(0, f"no {new}errors or warnings")
    scope = f"{counted(len(report.workloads), 'workload')} in {counted(len(report.files), 'file')}"
    if len(report.targets) > 1:
        scope += f" and {counted(len(report.targets), 'target')}"
    sentences = [f"Checked {scope}: {', '.join(found)}."]
    if report.unchecked:
        sentences.append(f"Not checked: {counts_by_kind(report)}.")
    if report.fails_as_unchecked:
        sentences.append("Nothing rendered, so the run fails." if report.nothing_rendered else "That fails the run.")
    if left_out := list(_left_out(report)):
        sentences.append(f"{', '.join(left_out)}.")
    unlisted = report.unchecked and not report.fails_as_unchecked
    existing = any(finding.status == "existing" for finding in report.findings)
    unshown = {
        "existing findings": existing,
        "notes": hidden,
        "unchecked input": unlisted,
        "skipped files": report.skipped,
    }
    if not verbose and (more := [name for name, present in unshown.items() if present]):
        sentences.append(f"--verbose shows the {in_prose(more)}.")
    return " ".join(sentences)


def counts_by_rule(shown: Sequence[Finding]) -> Iterator[str]:
    """One line, the gravest first, unless a single finding speaks for itself."""
    findings = [finding for finding in shown if finding.status != "existing"]
    counts = Counter((finding.severity, finding.rule) for finding in findings).most_common()
    sentences = [
        f"{severity.capitalize()}s: {', '.join(rules)}."
        for severity in SEVERITIES
        if (rules := [f"{count:,} {rule}" for (level, rule), count in counts if level == severity])
    ]
    if len(findings) > 1:
        yield plain(" ".join(sentences))


def caveats(report: Report, verbose: bool) -> Iterator[str]:
    """Why a clean result may say less than it seems to."""
    if report.internal_errors:
        yield f"This report is incomplete, after {counted(len(report.internal_errors), 'internal error')}."
    notes = [finding for finding in _hidden(report, verbose) if finding.rule == NOT_CHECKED]
    subjects = [note.object or note.file for note in notes if note.can_fail]
    if not lists_unchecked(report, verbose):
        loud = filter(report.is_loud, report.findings)
        subjects += (entry.object or entry.file for entry in without_finding(report, loud))
    if subjects:
        yield plain(f"Not fully checked: {some_of(dict.fromkeys(subjects))}.")
    yield from (plain(f"{note.file}: {note.message}.") for note in notes if not note.can_fail)
    yield from (caveat for _, caveat in newer_versions(report))
    if bare := report.without_inventory:
        which = f" for {some_of(bare)}" if len(bare) < sum(bool(target.objects) for target in report.targets) else ""
        yield plain(f"No inventory{which}: with --inventory FILE, pods are also checked against your nodes.")


def lists_unchecked(report: Report, verbose: bool) -> bool:
    """Whether a format for people gives each unchecked input, and not only their number."""
    return verbose or report.fails_as_unchecked


def with_unchecked(report: Report, verbose: bool) -> Report:
    """For a format without a summary: the notes are dropped, except those on input that was not checked."""
    kept = (finding for finding in report.findings if verbose or report.is_loud(finding) or finding.rule == NOT_CHECKED)
    return report._replace(findings=tuple(kept))


def _left_out(report: Report) -> Iterator[str]:
    if report.comparison:
        if existing := _count_distinct([finding for finding in report.findings if finding.status == "existing"]):
            yield counted(existing, "existing finding")
        if cured := _count_distinct(report.comparison.cured):
            yield f"{counted(cured, 'finding')} cured"
    if report.ignored:
        yield f"{counted(report.ignored, 'finding')} ignored"
    if report.baselined:
        yield f"{counted(report.baselined, 'finding')} in the baseline"
    if report.stale:
        yield f"{counted(report.stale, 'baselined finding')} gone"
    if report.skipped:
        yield f"{counted(len(report.skipped), 'file')} skipped"


def _hidden(report: Report, verbose: bool) -> list[Finding]:
    return [] if verbose else [finding for finding in report.findings if not report.is_loud(finding)]


def _count_distinct(findings: Sequence[Finding]) -> int:
    """What holds in several targets counts once, as in `Report.distinct`, but no object's position is looked up."""
    by_target = Counter(
        (finding.target, finding.rule, finding.object or finding.file, finding.message) for finding in findings
    )
    most: dict[tuple[object, ...], int] = {}
    for key, count in by_target.items():
        most[key[1:]] = max(count, most.get(key[1:], 0))
    return sum(most.values())
