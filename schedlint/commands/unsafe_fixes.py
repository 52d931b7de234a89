"""`--unsafe-fixes`: makes each finding's first checked fix in memory, and keeps those that a new run confirms."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from os.path import isfile, realpath
from typing import NamedTuple

from schedlint.checks.compare import compare
from schedlint.commands.check import CheckResult
from schedlint.commands.fix.safe import Rewrite, read_again, rewrites
from schedlint.commands.result import Report
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import InputError, Issue, Location
from schedlint.documents.edits import with_replacements
from schedlint.documents.files import decode
from schedlint.kube.changes import FileDiff
from schedlint.project.request import Request

_RENDERED = "its fix cannot be made as an edit of a plain file"
_CONFLICTS = "its fix does not hold beside the others, or in another target"


class FixPlan(NamedTuple):
    """Nothing is written yet."""

    rewrites: list[Rewrite]
    made: list[Finding]  # each by its first fix
    left: list[tuple[Finding, str]]  # those that have a checked fix still, with why it was not made


def plan_fixes(request: Request, result: CheckResult, run: Callable[[Request], CheckResult]) -> FixPlan:
    """`result` is the run on the files as they are. Raises InputError if one of them has changed since."""
    return _Planner(request, result, run).plan()


class _Planner:
    def __init__(self, request: Request, result: CheckResult, run: Callable[[Request], CheckResult]) -> None:
        self._request, self._result, self._run = request, result, run
        self._saved: dict[str, bytes] = {}
        self._unsaved: dict[str, bytes] = {}  # by real path, since two targets may name one file differently
        self._names: dict[str, str] = {}
        self._made: list[Finding] = []
        sources = (source for target in result.options.target_set.targets for source in target.all_sources)
        # A program reads these from the disk, so a run cannot show what an edit would do to its output.
        self._built = {realpath(file) for source in sources if source.is_built for file in source.inputs}

    def plan(self) -> FixPlan:
        safe = rewrites(target.edits for target in self._result.targets)
        for rewrite in safe:
            self._content(rewrite.file)
        if safe:
            self._unsaved = {realpath(rewrite.file): rewrite.after for rewrite in safe}
            self._result = self._run(self._request._replace(unsaved=self._unsaved))
        tried: set[tuple[object, ...]] = set()
        most = None
        while batch := list(_independent(one for one in self._fixable() if _identity(one) not in tried))[:most]:
            if self._makes(batch) or len(batch) == 1:
                tried.update(map(_identity, batch))
                most = None
            else:
                most = len(batch) // 2
        for path, name in self._names.items():
            read_again(name, decode(self._saved[path]))
        changed = (path for path in sorted(self._unsaved) if self._unsaved[path] != self._saved[path])
        left = [one for one in self._result.report.distinct(notes=False) if _wants_fix(one)]
        return FixPlan(
            [Rewrite(self._names[path], self._saved[path], self._unsaved[path], 0) for path in changed],
            self._made,
            [(one, _CONFLICTS if self._can_edit(one) else one.changes[0].by_hand or _RENDERED) for one in left],
        )

    def _fixable(self) -> Iterator[Finding]:
        return (one for one in self._result.report.findings if _wants_fix(one) and self._can_edit(one))

    def _can_edit(self, finding: Finding) -> bool:
        diffs = finding.changes[0].diffs
        return bool(diffs) and all(
            diff.is_plain and isfile(diff.file) and realpath(diff.file) not in self._built for diff in diffs
        )

    def _content(self, file: str) -> bytes:
        if (path := realpath(file)) not in self._saved:
            self._saved[path], self._names[path] = read_again(file), file
        return self._unsaved.get(path, self._saved[path])

    def _makes(self, findings: Sequence[Finding]) -> bool:
        """Keeps their fixes, if together those clear them all and bring no new error to any target."""
        unsaved = dict(self._unsaved)
        # From the bottom up, so that the lines above are still where they were.
        for diff in sorted((diff for one in findings for diff in one.changes[0].diffs), key=_last_line, reverse=True):
            data = unsaved.get(path := realpath(diff.file)) or self._content(diff.file)
            unsaved[path] = with_replacements(data, diff)
        try:
            after = self._run(self._request._replace(unsaved=unsaved))
        except InputError:
            return False
        remaining = {_identity(one) for one in after.report.findings if one.severity != "note"}
        if not remaining.isdisjoint(map(_identity, findings)) or _is_worse(self._result.report, after.report):
            return False
        self._unsaved, self._result = unsaved, after
        self._made += findings
        return True


def _wants_fix(finding: Finding) -> bool:
    return bool(finding.changes) and finding.status != "existing"


def _identity(finding: Finding) -> tuple[object, ...]:
    return finding.target, finding.rule, finding.object


def _last_line(diff: FileDiff) -> int:
    return diff.replacements[-1].end_line


def _independent(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Those that share no object and no line with an earlier one. The rest get a new fix once these are made."""
    taken: set[object] = set()
    for finding in findings:
        change = finding.changes[0]
        claims: set[object] = {finding.object, *finding.related, *(edit.ref for edit in change.edits)}
        for diff in change.diffs:
            path = realpath(diff.file)
            claims |= {(path, line) for line in range(diff.replacements[0].line, _last_line(diff) + 1)}
        if taken.isdisjoint(claims):
            yield finding
            if change.add_nodes:  # they may be enough for the others too
                return
        taken |= claims


def _is_worse(before: Report, after: Report) -> bool:
    def errors(report: Report, target: str) -> Iterator[Issue]:
        for one in report.findings:
            if one.target == target and one.severity == "error" and one.object:
                yield Issue(one.rule, one.message, Location(one.object), one.severity, related=one.related)

    if len(after.workloads) < len(before.workloads) or len(after.internal_errors) > len(before.internal_errors):
        return True
    return any(any(compare(errors(before, target.name), errors(after, target.name))) for target in after.targets)
