"""A whole run: plan the targets, check each, and gather one report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from os.path import realpath
from typing import NamedTuple

from schedlint.engine.baseline import Sieve, read_baseline
from schedlint.engine.config import Config, load_config
from schedlint.engine.fixing import FileEdits
from schedlint.engine.loading import Loader
from schedlint.engine.paths import STDIN_NAME
from schedlint.engine.presenting import with_fingerprints
from schedlint.engine.request import Request
from schedlint.engine.result import Report, Skipped
from schedlint.engine.selection import Selection
from schedlint.engine.target_run import Settings, TargetResult, TargetRun
from schedlint.engine.targets import Plan, Target, plan
from schedlint.engine.unused_ignores import unused_ignores
from schedlint.engine.workers import run_jobs
from schedlint.kube.problem import InputError
from schedlint.source.paths import is_within

# What is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

# Starting workers costs about as much as checking this many files, or rendering two units.
_FILES_WORTH_WORKERS = 200
_FILES_PER_RENDERING = 70
MOST_CHECKED_FIXES = 20


class Outcome(NamedTuple):
    """`inputs` has the files that the run rests on. `is_complete` says that no file or rule was left out."""

    report: Report
    config: Config
    edits: list[dict[str, FileEdits]]
    inputs: tuple[str, ...]
    is_complete: bool


def run(request: Request, *, wants_edits: bool = False, progress: Progress | None = None) -> Outcome:
    """Raises InputError."""
    whole = Run(request, wants_edits=wants_edits)
    return whole.outcome(_check(whole, request.jobs, progress))


class Run:
    """What comes before the targets are checked, and after. Raises InputError."""

    def __init__(self, request: Request, *, wants_edits: bool = False) -> None:
        config = load_config(request.config)
        rules = Selection(config, request)
        file = config.baseline if request.baseline is None else request.baseline
        baseline = read_baseline(file) if file and request.uses_baseline else []
        self._request = request
        self.plan = plan(request, config)
        sees_all_uses = not request.targets
        self.settings = Settings(
            config, rules, baseline, self.plan.is_complete, sees_all_uses, wants_edits, request.removed
        )
        self.loader = Loader(self.plan.targets, request, config)

    def outcome(self, results: Sequence[TargetResult]) -> Outcome:
        """`results` has one for each target of the plan."""
        config = self.settings.config
        _require_manifests(self.plan, results, config)
        report = _gather(self.plan, results, self.settings)._replace(fail_on=self._request.fail_on or config.fail_on)
        is_complete = self.plan.is_complete and not (self._request.select or self._request.ignore)
        return Outcome(report, config, [result.edits for result in results], self._inputs(report), is_complete)

    def _inputs(self, report: Report) -> tuple[str, ...]:
        config, targets = self.settings.config, self.plan.targets
        # An earlier report lies among the loose files, and was skipped; any file of a chart or overlay matters.
        built = (unit for target in targets for unit in target.units if unit.kind != "files")
        files = [*report.files, *(file for unit in built for file in (*unit.files, *unit.values))]
        files += (file for target in targets for file in target.inventory)
        files += (file for settings in (config.defaults, *config.targets) for file in settings.inventory)
        files += (rule.file for rule in self.settings.rules.policies)
        return (*files, *filter(None, (config.file, config.baseline, self._request.baseline)))


def _check(whole: Run, jobs: int, progress: Progress | None) -> list[TargetResult]:
    """A worker knows only of the fixes that it tried itself, so it may try too many; those are taken back here."""
    targets = whole.plan.targets
    is_alone = len(targets) == 1
    left_in_process = left = MOST_CHECKED_FIXES

    def job(index: int) -> TargetResult:
        nonlocal left_in_process
        own = progress if is_alone else None
        loaded = whole.loader.load(targets[index], own and partial(own, "reading files"), jobs if is_alone else 1)
        result = TargetRun(loaded, whole.settings).result(left_in_process, own and partial(own, "checking workloads"))
        left_in_process -= len(result.tried)
        return result

    units = (unit for target in targets for unit in target.units)
    work = sum(len(unit.files) if unit.kind == "files" else _FILES_PER_RENDERING for unit in units)
    results: list[TargetResult] = []
    for result in run_jobs(job, len(targets), jobs if work >= _FILES_WORTH_WORKERS else 1):
        results.append(result.with_fixes_for(left))
        left -= len(results[-1].tried)
        if progress and not is_alone:
            progress("checking targets", len(results), len(targets))
    return results


def _require_manifests(planned: Plan, results: Sequence[TargetResult], config: Config) -> None:
    """A wrong path, or a pipe whose writer failed, must not pass for a clean run."""
    configured = {target.name for target in config.targets}
    pairs = list(zip(planned.targets, results, strict=True))
    for target, result in pairs:
        if target.stdin and STDIN_NAME in (skipped.file for skipped in result.skipped) and not result.has_input:
            raise InputError("no Kubernetes manifests on standard input")
        if target.name in configured and not result.has_input:
            raise InputError(f'{config.file}: target "{target.name}" has no Kubernetes manifests in its paths')
    for folder in planned.folders:
        if not any(_reaches(target, result, realpath(folder)) for target, result in pairs if result.has_input):
            raise InputError(f"no Kubernetes manifests in {folder}{_why_none(planned.skipped, results)}")


def _reaches(target: Target, result: TargetResult, folder: str) -> bool:
    skipped = {each.file for each in result.skipped}.difference(result.files)
    files = (file for unit in target.units for file in (*unit.files, *unit.values) if file not in skipped)
    return any(is_within(realpath(file), folder) for file in files)


def _why_none(skipped: Iterable[Skipped], results: Sequence[TargetResult]) -> str:
    every = sorted({*skipped, *(each for result in results for each in result.skipped)})
    lines = [f"\n  skipped {each.file}: {each.reason}" for each in every[:5]]
    return "".join(lines) + (f"\n  and {len(every) - 5} more" if len(every) > 5 else "")


def _gather(planned: Plan, results: Sequence[TargetResult], settings: Settings) -> Report:
    sieve = Sieve(settings.baseline, settings.config)
    unused = filter(sieve.is_new, unused_ignores(planned, results, settings.config, settings.rules))
    findings = [*(finding for result in results for finding in result.findings), *unused]
    spent = [sieve.spent, *(result.spent for result in results)]
    judged = {index for index, known in enumerate(settings.baseline) if known.subject.rule in settings.rules}
    return Report(
        findings=tuple(with_fingerprints(findings, settings.config.root)),
        workloads=tuple(row for result in results for row in result.rows),
        skipped=tuple(sorted({*planned.skipped, *(each for result in results for each in result.skipped)})),
        targets=tuple(result.summary for result in results if result.has_input),
        files=tuple(dict.fromkeys(file for result in results for file in result.files)),
        rules=settings.rules,
        ignored=sum(result.ignored for result in results),
        baselined=sum(map(len, spent)),
        stale=len(judged.difference(*spent)) if planned.is_complete else 0,
        internal_errors=tuple(dict.fromkeys(error for result in results for error in result.errors)),
    )
