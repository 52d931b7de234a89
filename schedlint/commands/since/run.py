"""The run: each target is checked as it was, then as an update of that, and the two results are compared."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from os.path import realpath
from pathlib import Path
from tempfile import TemporaryDirectory

from schedlint.analysis.analysis import Analysis
from schedlint.commands.check import CheckResult, check_targets, gather, run_options
from schedlint.commands.check_target import RunOptions, TargetResult, check_target
from schedlint.commands.result import Comparison
from schedlint.commands.run_notes import policy_faults, unused_ignores
from schedlint.commands.since.base import applied_to, base_options, files_of, is_unchanged, paired, whole
from schedlint.commands.since.matching import matched, workloads_down
from schedlint.commands.since.table import changes
from schedlint.commands.since.touched import TouchedLines
from schedlint.commands.since.uncompared import compared_unchecked, not_compared
from schedlint.diagnostics.finding import Finding, Positions, in_order
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import STDIN, is_within, repository_root
from schedlint.progress import Phase
from schedlint.project.config import load_config
from schedlint.project.findings import with_fingerprints
from schedlint.project.git import base_commit
from schedlint.project.loading import LoadedTarget
from schedlint.project.request import Request
from schedlint.project.revisions.checkout import RevisionCopy, portable
from schedlint.project.revisions.diff import RevisionDiff
from schedlint.project.targets.target import Target
from schedlint.sources.follow import main_file

_NO_FILES = "git lacks some of its files, as in a partial clone or where a submodule's commit was not fetched"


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
        if request.staged:  # while their files are there
            for finding in result.report.findings:
                finding.positions.get()
            for entry in result.report.unchecked:
                entry.positions.get()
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
        self._options, self._empty, self._checkout = options, empty, checkout
        self._base, self._failure = options, ""
        self._pairs: dict[str, Target] = {}
        self._gone: list[Target] = []
        if checkout and checkout.files is None:
            self._failure = _NO_FILES
        elif checkout:
            files = (file for target in options.target_set.targets for file in files_of(target))
            self._diff = RevisionDiff(checkout, repository, files)
            try:
                with checkout.entered(), Phase(f"as of {empty.since}"):
                    self._base = base_options(options, checkout, self._diff, repository)
            except (InputError, OSError) as error:
                self._failure = str(error)
            else:
                self._pairs, self._gone = paired(options, self._base, self._diff)

    def run(self) -> CheckResult:
        results = check_targets(self._options, self._check)
        checked = gather(results, self._options)
        parts = [*(result.comparison for result in results if result.comparison), *map(self._removed, self._gone)]
        comparison = self._empty._replace(
            cured=tuple(
                with_fingerprints(in_order(old for part in parts for old in part.cured), checked.options.config.root)
            ),
            workloads=tuple(row for part in parts for row in part.workloads),
            pools=tuple(row for part in parts for row in part.pools),
        )
        known = self._unused_before(results) | self._policy_faults_before(results)
        findings = tuple(
            finding
            if finding.status
            else finding._replace(status="new" if finding.can_fail and _about(finding) not in known else "existing")
            for finding in checked.report.findings
        )
        return checked._replace(report=checked.report._replace(findings=findings, comparison=comparison))

    def _unused_before(self, results: Sequence[TargetResult]) -> set[tuple[str, str]]:
        """Only a whole run can tell that an ignore is unused."""
        used = {ignore for result in results for ignore in result.ignores_before[1]}
        earlier = [replace(result, ignores=list(result.ignores_before[0])) for result in results]
        return set(map(_about, unused_ignores(earlier, used, self._options))) if self._pairs else set()

    def _policy_faults_before(self, results: Sequence[TargetResult]) -> set[tuple[str, str]]:
        """Those of a policy that the change edits are all new."""
        earlier = [replace(result, sightings=result.sightings_before) for result in results]
        faults = policy_faults(earlier, self._options) if self._pairs else ()
        return {_about(fault) for fault in faults if self._diff.is_same(fault.file)}

    def _check(self, loaded: LoadedTarget, options: RunOptions, most_fixes: int) -> TargetResult:
        old, failure = self._pairs.get(loaded.target.name), self._failure
        if old and is_unchanged(old, loaded, self._diff):
            result = check_target(loaded, options, 0)
            result.findings = [finding._replace(status="existing") for finding in result.findings]
            result.unchecked = [entry._replace(is_existing=True) for entry in result.unchecked]
            result.ignores_before, result.sightings_before = (result.ignores, result.used), result.sightings
            return result
        before = None
        try:
            before = old and self._check_before(old._replace(name=loaded.target.name), loaded)
        except InputError as error:
            failure = str(error)
        options = options._replace(keeps_analyses=True)
        if before and before.kept:
            known = frozenset((finding.rule, finding.headline) for finding in before.findings)
            options = options._replace(needs_no_fix=known)
            loaded = applied_to(before.kept[0], loaded, self._diff, workloads_down(before))
        result = check_target(loaded, options, most_fixes)
        is_new, cured = self._compare(before, result) if before else ([True] * len(result.findings), [])
        self._mark(result, is_new, before)
        if failure:
            files = map(main_file, loaded.target.sources[:1])
            result.unchecked += (not_compared(loaded.target.name, file, self._empty.since, failure) for file in files)
        if not (failure or (before and before.has_failed_render) or result.has_failed_render):
            workloads, pools = changes(loaded.target.name, _analyses(before), _analyses(result))
            result.comparison = self._empty._replace(cured=tuple(cured), workloads=tuple(workloads), pools=tuple(pools))
        result.kept = None
        if before:
            result.ignores_before, result.sightings_before = (before.ignores, before.used), before.sightings
        return result

    def _check_before(self, target: Target, today: LoadedTarget | None = None) -> TargetResult:
        assert self._checkout
        if all(map(self._diff.is_same, target.inventory)):
            self._base.loader.share_cluster(target, self._options.loader)
        same = set(filter(self._diff.is_same, files_of(today.target))) if today else set()
        with self._checkout.entered(), Phase(f"as of {self._empty.since}"):
            if today:
                self._base.loader.share_files(target, today, same)
            return check_target(self._base.loader.load(target), self._base._replace(keeps_analyses=True))

    def _compare(self, before: TargetResult, after: TargetResult) -> tuple[list[bool], list[Finding]]:
        """What is only ignored now, or can no longer be judged, is not cured."""
        assert self._checkout
        unjudged = {entry.object for entry in after.unchecked if entry.object}
        ignored = Counter(ignore.rule for ignore in after.used) - Counter(ignore.rule for ignore in before.used)
        for finding in after.findings:
            if not finding.object:
                finding.positions.get()  # while today's files are the ones in view
        with self._checkout.entered():
            is_new, left = matched(before, after, self._diff.renamed)
            cured = [_cured(old) for old in left if old.object not in unjudged and old.rule not in ignored]
            for entry in before.unchecked:
                entry.positions.get()
        after.unchecked = compared_unchecked(before, after, self._diff, self._empty.since)
        after.errors += before.errors
        return is_new, [] if after.unread_files - before.unread_files else cured

    def _mark(self, result: TargetResult, is_new: Sequence[bool], before: TargetResult | None) -> None:
        assert result.kept
        loaded, analyses = result.kept
        owners = {manifest.ref: analyses[at] for at in analyses for manifest in loaded.scenarios[at][1]}
        touched = None
        if before and before.kept:
            old = {manifest.ref: manifest for manifest in before.kept[0].manifests}
            touched = TouchedLines(self._diff, old, loaded.target.inventory)
        for index, finding in enumerate(result.findings):
            if touched and is_new[index]:
                finding = touched.pointed(finding, owners.get(finding.object) if finding.object else None)
            result.findings[index] = finding._replace(status="new" if is_new[index] else "existing")
        result.tried = [
            (index, result.findings[index]._replace(changes=plain.changes, fixes=plain.fixes))
            for index, plain in result.tried
        ]

    def _removed(self, target: Target) -> Comparison:
        assert self._checkout
        try:
            before = self._check_before(target)
        except InputError:
            return self._empty  # it is gone, and its faults with it
        with self._checkout.entered():
            cured = tuple(map(_cured, before.findings))
        return self._empty._replace(cured=cured, workloads=tuple(changes(target.name, _analyses(before), ())[0]))


def _analyses(result: TargetResult | None) -> list[Analysis]:
    return list(result.kept[1].values()) if result and result.kept else []


def _cured(finding: Finding) -> Finding:
    """Call it inside the checkout, where its files are."""
    return finding._replace(status="cured", positions=Positions(finding.positions.get()))


def _about(finding: Finding) -> tuple[str, str]:
    return finding.file, finding.message
