"""`check`, and the loop under `explain` and `simulate`: find the targets, check each, and gather one report."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from os.path import abspath, realpath
from typing import NamedTuple

from schedlint.commands.check_target import RunOptions, TargetResult, check_target
from schedlint.commands.fix.tries import take_back, tries_left
from schedlint.commands.result import Report
from schedlint.commands.run_notes import policy_faults, sample_nodes_note, shared_inventory_notes, unused_ignores
from schedlint.commands.unchecked import helmfiles
from schedlint.commands.write_baseline import not_judged
from schedlint.diagnostics.finding import Skipped
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import STDIN_NAME, is_within
from schedlint.effort import MOST_ISSUES_WITH_FIXES
from schedlint.progress import Phase, tracked
from schedlint.project.baseline import Baseline, read_baseline
from schedlint.project.config import Config, enabled_rules, load_config
from schedlint.project.findings import with_fingerprints
from schedlint.project.ignores import configured_for_file, ignores_outside_manifests
from schedlint.project.loading import LoadedTarget, Loader
from schedlint.project.request import Request
from schedlint.project.targets.finder import find_targets
from schedlint.project.targets.target import LOOSE, Target, TargetSet
from schedlint.sources.discovery.walk import exclude_patterns, rules_out
from schedlint.workers import run_jobs

Check = Callable[[LoadedTarget, RunOptions, int], TargetResult]

# Starting workers costs about as much as checking this many files, or rendering two sources.
_FILES_WORTH_WORKERS = 200
_FILES_PER_RENDERING = 70


class CheckResult(NamedTuple):
    """A report, with the run that made it."""

    report: Report
    options: RunOptions
    targets: Sequence[TargetResult]

    @property
    def inputs(self) -> Iterator[str]:
        """The files that the run rests on."""
        config = self.options.config
        yield from self.report.files
        for target in self.options.target_set.targets:
            yield from target.inventory
            # An earlier report lies among the loose files, and was skipped; any file of a chart or overlay matters.
            for source in target.all_sources:
                if source.kind != "files":
                    yield from (*source.files, *source.values)
        yield from (file for target in (config.defaults, *config.targets) for file in target.inventory)
        yield from (rule.file for rule in self.options.rules.declared if rule.file)
        yield from filter(None, (config.file, config.baseline, self.options.request.baseline))


def run_check(request: Request) -> CheckResult:
    """The whole run. Raises InputError."""
    options = run_options(request)
    results = check_targets(options)
    return gather(results, options)


def run_options(request: Request) -> RunOptions:
    """Reads the configuration, the baseline and the inventories, and finds the targets."""
    config = load_config(request.config)
    rules = enabled_rules(config, request.select, request.ignore)
    file = config.baseline if request.baseline is None else request.baseline
    baseline = read_baseline(file) if file and request.uses_baseline else []
    loader = Loader(request, config)
    with Phase("finding sources"):
        target_set = find_targets(request, config, loader.reach)
    for target in target_set.targets:
        loader.cluster_of(target)  # a bad inventory stops the run early, and workers inherit the rest
    return RunOptions(
        request,
        config,
        rules,
        baseline,
        target_set,
        loader,
        request.fail_on or config.fail_on,
        config.fail_on_unchecked if request.fail_on_unchecked is None else request.fail_on_unchecked,
    )


def check_targets(options: RunOptions, check: Check = check_target) -> list[TargetResult]:
    """A worker knows only of the fixes that it tried itself, so it may try too many; those are taken back here."""
    targets, jobs = options.target_set.targets, options.request.jobs
    is_alone = len(targets) == 1
    left_in_process = left = MOST_ISSUES_WITH_FIXES
    # With the collector off, as the command line has it, finished targets would pile up. What they share is spared.
    if collects := not (is_alone or gc.isenabled()):
        gc.freeze()

    def job(index: int) -> TargetResult:
        nonlocal left_in_process
        if collects:
            gc.collect(0)  # all that earlier targets left
        loaded = options.loader.load(targets[index], jobs if is_alone else 1)
        result = check(loaded, options, left_in_process)
        left_in_process = tries_left(result.tried, left_in_process)
        return result

    sources = (source for target in targets for source in target.sources)
    work = sum(len(source.files) if source.kind == "files" else _FILES_PER_RENDERING for source in sources)
    results: list[TargetResult] = []
    checked = run_jobs(job, len(targets), jobs if work >= _FILES_WORTH_WORKERS else 1)
    for result in tracked("checking" if is_alone else "checking targets", checked, len(targets)):
        take_back(result.tried, result.findings, left)
        left = tries_left(result.tried, left)
        results.append(result)
    return results


def gather(results: Sequence[TargetResult], options: RunOptions) -> CheckResult:
    """`results` has one for each target."""
    config, target_set = options.config, options.target_set
    _require_manifests(target_set, results, config)
    baseline = Baseline(options.baseline, config)
    of_run = (*sample_nodes_note(results, options.rules), *shared_inventory_notes(results, options.rules))
    notes = {note: configured_for_file(note, config) for note in of_run}
    faults = {fault: ignores_outside_manifests(fault, config) for fault in policy_faults(results, options)}
    uses = (*notes.values(), *faults.values(), *(result.used for result in results))
    used = {ignore for ignores in uses for ignore in ignores}
    findings = [finding for result in results for finding in result.findings]
    findings += filter(baseline.is_new, unused_ignores(results, used, options))
    findings += (fault for fault, ignores in faults.items() if not ignores and baseline.is_new(fault))
    findings += (note for note, ignores in notes.items() if not ignores)
    spent = [baseline.spent, *(result.spent for result in results)]
    report = Report(
        findings=tuple(with_fingerprints(findings, config.root)),
        workloads=tuple(row for result in results for row in result.rows),
        skipped=tuple(sorted({*target_set.skipped, *(skipped for result in results for skipped in result.skipped)})),
        targets=tuple(result.summary for result in results if result.has_input),
        files=tuple(dict.fromkeys(file for result in results for file in result.files)),
        rules=options.rules,
        fail_on=options.fail_on,
        ignored=sum(result.ignored for result in results) + sum(map(bool, (*notes.values(), *faults.values()))),
        baselined=sum(map(len, spent)),
        internal_errors=tuple(dict.fromkeys(error for result in results for error in result.errors)),
        unchecked=(*(item for result in results for item in result.unchecked), *helmfiles(target_set.skipped, LOOSE)),
        fail_on_unchecked=options.fail_on_unchecked,
        nothing_rendered=_is_nothing_rendered(results, target_set),
    )
    if target_set.is_complete and options.baseline:
        matched = set[int]().union(*spent)
        left = [entry for index, entry in enumerate(options.baseline) if index not in matched]
        unjudged = set(not_judged(left, report, config, results))
        report = report._replace(
            stale=sum(entry.subject.rule in options.rules and entry not in unjudged for entry in left)
        )
    return CheckResult(report, options, results)


def _is_nothing_rendered(results: Sequence[TargetResult], target_set: TargetSet) -> bool:
    """A helmfile that is given as a file, as by the hook, may go unchecked: not every machine can build one."""
    if any(result.has_objects for result in results):
        return False
    has_helmfile = any(item.kind == "helmfile" for result in results for item in result.unchecked)
    return any(result.has_failed_render for result in results) or (has_helmfile and bool(target_set.folders))


def _require_manifests(target_set: TargetSet, results: Sequence[TargetResult], config: Config) -> None:
    """A wrong path, or a pipe whose writer failed, must not pass for a clean run."""
    configured = {target.name for target in config.targets}
    pairs = list(zip(target_set.targets, results, strict=True))
    for target, result in pairs:
        if target.stdin and STDIN_NAME in (skipped.file for skipped in result.skipped) and not result.has_input:
            raise InputError("no Kubernetes manifests on standard input")
        if target.name in configured and not result.has_input:
            raise InputError(f'{config.file}: target "{target.name}" has no Kubernetes manifests in its paths')
    for folder in target_set.folders:
        if not any(_reaches(target, result, realpath(folder)) for target, result in pairs if result.has_input):
            if rules_out(exclude_patterns(config.exclude, config.root), abspath(folder), is_folder=True):
                raise InputError(f"no Kubernetes manifests in {folder}, which `exclude` in {config.file} leaves out")
            raise InputError(f"no Kubernetes manifests in {folder}{_why_none(target_set.skipped, results)}")


def _reaches(target: Target, result: TargetResult, folder: str) -> bool:
    skipped = {skipped.file for skipped in result.skipped}.difference(result.files)
    files = (file for source in target.all_sources for file in (*source.files, *source.values) if file not in skipped)
    deployers = (source.deployer.file for source in target.all_sources if source.deployer)
    return any(is_within(realpath(file), folder) for file in (*files, *deployers))


def _why_none(skipped: Iterable[Skipped], results: Sequence[TargetResult]) -> str:
    every = sorted({*skipped, *(item for result in results for item in result.skipped)})
    lines = [f"\n  skipped {item.file}: {item.reason}" for item in every[:5]]
    return "".join(lines) + (f"\n  and {len(every) - 5} more" if len(every) > 5 else "")


def configured_targets() -> list[str]:
    """For completion, which a bad configuration must not stop."""
    try:
        return [target.name for target in load_config().targets]
    except InputError:
        return []
