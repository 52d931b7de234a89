"""The run: each target is checked as it was, then as an update of that, and the two results are compared."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from os.path import realpath
from pathlib import Path
from tempfile import TemporaryDirectory

from schedlint.analysis.analysis import Analysis
from schedlint.commands.check import CheckResult, check_targets, gather, run_options
from schedlint.commands.check_target import RunOptions, TargetResult, check_target
from schedlint.commands.fix.tries import FixesTried
from schedlint.commands.result import Comparison
from schedlint.commands.run_notes import policy_faults, unused_ignores
from schedlint.commands.since.base import applied_to, is_unchanged, whole
from schedlint.commands.since.earlier import EarlierRevision, look_up_positions
from schedlint.commands.since.matching import workloads_down
from schedlint.commands.since.table import changes
from schedlint.commands.since.touched import TouchedLines
from schedlint.commands.since.uncompared import not_compared
from schedlint.diagnostics.finding import Finding, in_order
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import STDIN, is_within, repository_root
from schedlint.project.config import load_config
from schedlint.project.findings import with_fingerprints
from schedlint.project.git import base_commit
from schedlint.project.loading import LoadedTarget
from schedlint.project.request import Request
from schedlint.project.revisions.checkout import RevisionCopy, portable
from schedlint.project.targets.target import Target
from schedlint.sources.follow import main_file


def run_since(request: Request) -> CheckResult:
    """Raises InputError."""
    since, repository = request.since or "", _repository_of(request)
    commit, request = base_commit(repository, since), portable(request, repository)
    config = load_config(request.config)
    with TemporaryDirectory(prefix="schedlint-") as name, ExitStack() as stack:
        folder = Path(realpath(name))
        base = RevisionCopy(repository, commit, str(folder / "base")) if commit else None
        if base:
            base.lend_settings(request, config)
        if request.staged:
            index = RevisionCopy(repository, None, str(folder / "index"))
            if index.files is None:
                raise InputError("--staged: git cannot give the staged files; is a merge conflict unresolved?")
            index.lend_settings(request, config)
            stack.enter_context(index.entered())
            repository = index.root
        options = run_options(request)
        options = options._replace(target_set=whole(options.target_set))
        result = _Change(options, Comparison(since, commit), base, repository).run()
        if request.staged:
            look_up_positions((*result.report.findings, *result.report.unchecked))
        return result


def _repository_of(request: Request) -> str:
    if STDIN in request.paths:
        raise InputError("--since: git has no earlier version of standard input; name the files")
    if not (repository := repository_root(str(Path.cwd()))):
        raise InputError("--since: the working directory is in no git repository")
    for path in request.paths:
        if "\0" not in path and not is_within(realpath(path), repository):
            raise InputError(f"--since: {path} is outside this repository; run schedlint in the one that has it")
    return repository


class _Change:
    """Without a checkout there was nothing before. `_failure` says why one that there is cannot be read."""

    def __init__(self, options: RunOptions, empty: Comparison, checkout: RevisionCopy | None, repository: str) -> None:
        self._options, self._empty = options, empty
        try:
            self._earlier, self._failure = checkout and EarlierRevision(checkout, empty.since, options, repository), ""
        except (InputError, OSError) as error:
            self._earlier, self._failure = None, str(error)

    def run(self) -> CheckResult:
        results = check_targets(self._options, self._check)
        checked = gather(results, self._options)
        parts = [*(result.comparison for result in results if result.comparison), *self._removed()]
        comparison = self._empty._replace(
            cured=tuple(
                with_fingerprints(in_order(old for part in parts for old in part.cured), checked.options.config.root)
            ),
            workloads=tuple(row for part in parts for row in part.workloads),
            pools=tuple(row for part in parts for row in part.pools),
        )
        known = self._known_before(results)
        findings = tuple(
            finding
            if finding.status
            else finding._replace(status="new" if finding.can_fail and _about(finding) not in known else "existing")
            for finding in checked.report.findings
        )
        return checked._replace(report=checked.report._replace(findings=findings, comparison=comparison))

    def _known_before(self, results: Sequence[TargetResult]) -> set[tuple[str, str]]:
        """What only a whole run can tell: the unused ignores, and the faults of policies that the change leaves."""
        if not (self._earlier and self._earlier.pairs):
            return set()
        used = {ignore for result in results for ignore in result.ignores_before[1]}
        before = [replace(one, ignores=list(one.ignores_before[0]), sightings=one.sightings_before) for one in results]
        faults = (fault for fault in policy_faults(before, self._options) if self._earlier.diff.is_same(fault.file))
        return set(map(_about, (*unused_ignores(before, used, self._options), *faults)))

    def _check(self, loaded: LoadedTarget, options: RunOptions, most_fixes: int) -> TargetResult:
        def check(loaded: LoadedTarget, known: Iterable[Finding] = ()) -> TargetResult:
            needs_no_fix = frozenset((finding.rule, finding.headline) for finding in known)
            keeping = options._replace(keeps_analyses=True, needs_no_fix=needs_no_fix)
            return check_target(loaded, keeping, most_fixes)

        earlier, name = self._earlier, loaded.target.name
        if not (earlier and (old := earlier.pairs.get(name))):
            return self._as_new(check(loaded), loaded.target, self._failure)
        if is_unchanged(old, loaded, earlier.diff):
            return _as_existing(check_target(loaded, options, 0))
        try:
            before = earlier.check(old._replace(name=name), loaded)
        except InputError as error:
            return self._as_new(check(loaded), loaded.target, str(error))
        assert before.kept
        result = check(applied_to(before.kept[0], loaded, earlier.diff, workloads_down(before)), before.findings)
        is_new, cured = earlier.compare(before, result)
        _mark(result, is_new, TouchedLines(earlier.diff, before.kept[0].manifests, loaded))
        if not (before.has_failed_render or result.has_failed_render):
            result.comparison = self._comparison(name, before, result, cured)
        result.ignores_before, result.sightings_before = (before.ignores, before.used), before.sightings
        result.kept = None
        return result

    def _as_new(self, result: TargetResult, target: Target, failure: str) -> TargetResult:
        _mark(result, [True] * len(result.findings), None)
        if failure:
            files = map(main_file, target.sources[:1])
            result.unchecked += (not_compared(target.name, file, self._empty.since, failure) for file in files)
        elif not result.has_failed_render:
            result.comparison = self._comparison(target.name, None, result, ())
        result.kept = None
        return result

    def _removed(self) -> Iterator[Comparison]:
        if not (earlier := self._earlier):
            return
        for target in earlier.gone:
            with suppress(InputError):  # it is gone, and its faults with it
                before = earlier.check(target)
                yield self._comparison(target.name, before, None, earlier.cured(before.findings))

    def _comparison(
        self, name: str, before: TargetResult | None, after: TargetResult | None, cured: Iterable[Finding]
    ) -> Comparison:
        workloads, pools = changes(name, _analyses(before), _analyses(after))
        return self._empty._replace(cured=tuple(cured), workloads=tuple(workloads), pools=tuple(pools))


def _as_existing(result: TargetResult) -> TargetResult:
    result.findings = [finding._replace(status="existing") for finding in result.findings]
    result.edits = {}
    result.unchecked = [entry._replace(is_existing=True) for entry in result.unchecked]
    result.ignores_before, result.sightings_before = (result.ignores, result.used), result.sightings
    return result


def _mark(result: TargetResult, is_new: Sequence[bool], touched: TouchedLines | None) -> None:
    assert result.kept
    loaded, analyses = result.kept
    owners = {manifest.ref: analyses[at] for at in analyses for manifest in loaded.scenarios[at][1]}
    if result.edits:
        known = {finding.position[:3] for finding, new in zip(result.findings, is_new, strict=True) if not new}
        result.edits = {
            file: found._replace(edits=edits)
            for file, found in result.edits.items()
            if (edits := {edit for edit in found.edits if edit.span[:3] not in known})
        }
    for index, finding in enumerate(result.findings):
        if touched and is_new[index]:
            finding = touched.pointed(finding, owners.get(finding.object) if finding.object else None)
        result.findings[index] = finding._replace(status="new" if is_new[index] else "existing")
    result.tried = [
        FixesTried(index, result.findings[index]._replace(changes=plain.changes, fixes=plain.fixes), weight)
        for index, plain, weight in result.tried
    ]


def _analyses(result: TargetResult | None) -> list[Analysis]:
    return list(result.kept[1].values()) if result and result.kept else []


def _about(finding: Finding) -> tuple[str, str]:
    return finding.file, finding.message
