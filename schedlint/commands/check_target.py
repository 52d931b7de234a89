"""Checks one target: each scenario's issues become findings, unless something hides them."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from os.path import realpath
from typing import TYPE_CHECKING, NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.scenario import Scenario
from schedlint.analysis.status import Status
from schedlint.api.reader import Manifest
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.risky.not_checked import left_open_by_admission, why_unknown
from schedlint.checks.run import Crash, run_checks
from schedlint.commands import Request
from schedlint.commands.fix.safe import FileEdits, add_safe_edit
from schedlint.commands.fix.tries import FixesTried, FixTries
from schedlint.commands.result import Comparison, TargetSummary, Unchecked, WorkloadRow
from schedlint.commands.unchecked import failed_to_render, helmfiles, unchecked_in, unread_files
from schedlint.diagnostics.finding import Finding, InternalError, Skipped, internal_error
from schedlint.diagnostics.issue import SEVERITIES, UNCHECKED, InputError, Issue, Location, Severity, unchecked
from schedlint.kube.cluster import format_version
from schedlint.project.baseline import Baseline, BaselineEntry
from schedlint.project.changed_files import ChangedFiles, before_edit, copy_of
from schedlint.project.config import Config
from schedlint.project.findings import about_object, about_unread, parties_to
from schedlint.project.ignores import Ignore, Ignores, ignores_outside_manifests
from schedlint.project.loading import LoadedTarget, Loader
from schedlint.project.severities import Severities
from schedlint.project.targets.target import Target, TargetSet

if TYPE_CHECKING:
    from schedlint.checks.policies.sightings import Sightings

_NO_VERDICT = unchecked("an internal error left it without a verdict", "report the error as a bug in schedlint")


class RunOptions(NamedTuple):
    """What all targets of a run share."""

    request: Request
    config: Config
    rules: EnabledRules
    baseline: list[BaselineEntry]
    target_set: TargetSet
    loader: Loader
    fail_on: Severity
    fail_on_unchecked: bool
    keeps_analyses: bool = False
    needs_no_fix: frozenset[tuple[str, str]] = frozenset()  # the rules and headlines of findings that were there before
    fixes_for: str = ""  # the name of the only object whose findings get checked fixes, in lower case


@dataclass
class TargetResult:
    """What a target adds to the report. Unless it keeps analyses, a worker process can send it back."""

    summary: TargetSummary
    has_input: bool  # false if no file was even meant as a manifest
    has_objects: bool
    has_failed_render: bool
    unread_files: frozenset[str]
    errors: list[InternalError]
    findings: list[Finding] = field(default_factory=list)
    rows: list[WorkloadRow] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    ignored: int = 0
    ignores: list[Ignore] = field(default_factory=list)  # those that may be called unused
    used: set[Ignore] = field(default_factory=set)
    spent: set[int] = field(default_factory=set)  # the baseline's entries that hid a finding
    edits: dict[str, FileEdits] = field(default_factory=dict)
    tried: list[FixesTried] = field(default_factory=list)
    kept: tuple[LoadedTarget, dict[int, Analysis]] | None = None  # the analyses by the index of their scenario
    comparison: Comparison | None = None  # with `--since`, its part of the report's
    ignores_before: tuple[Sequence[Ignore], Set[Ignore]] = ((), frozenset())  # with `--since`: all, and the used
    sightings: "Sightings | None" = None  # of what users' policies name
    sightings_before: "Sightings | None" = None  # with `--since`


def check_target(loaded: LoadedTarget, options: RunOptions, most_fixes: int = 0) -> TargetResult:
    """Fixes are tried for the first `most_fixes` causes."""
    collector, analyses = _Collector(loaded, options, most_fixes), {}
    collector.add_files()
    for index, (scenario, own) in enumerate(loaded.scenarios):
        if own:
            analysis = collector.add_scenario(Analysis(scenario), own)
            if options.keeps_analyses:
                analyses[index] = analysis
    result = collector.finish()
    result.kept = (loaded, analyses) if options.keeps_analyses else None
    return result


def _issues_before(target: Target, options: RunOptions) -> list[Issue] | None:
    """What a run on the whole target reported before its files changed. None where git cannot tell."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="schedlint-") as name:
        folder = realpath(name)
        config = options.config._replace(root=copy_of(options.config.root, folder))
        try:
            if not (old := before_edit(target, folder)):
                return None
            before = check_target(options.loader.load(old), options._replace(config=config))
        except (OSError, InputError):
            return None
    return [Issue(UNCHECKED, item.reason, Location(item.object)) for item in before.unchecked if item.object] + [
        Issue(finding.rule, finding.message, Location(finding.object), finding.severity, related=finding.related)
        for finding in before.findings
        if finding.object
    ]


class _Collector:
    """Fills a target's result."""

    def __init__(self, loaded: LoadedTarget, options: RunOptions, most_fixes: int) -> None:
        self._loaded, self._options = loaded, options
        self._fixes = FixTries(loaded, options.loader, options.rules, most_fixes)
        self._name, self._rules = loaded.target.name, options.rules
        self._changed = ChangedFiles(loaded, options.rules, partial(_issues_before, loaded.target, options))
        self._ignores = Ignores(loaded, options.config)
        self._baseline = Baseline(options.baseline, options.config)
        self._unknown: list[tuple[Manifest, Issue]] = []
        self._severities = Severities(loaded, options.rules)
        version = loaded.read_options.version
        summary = TargetSummary(
            name=self._name,
            inventory=loaded.target.inventory,
            objects=sum(map(self._changed.has, loaded.manifests)),
            nodes=len(loaded.cluster.nodes) if loaded.cluster else 0,
            kubernetes_version=format_version(version) if version else None,
        )
        self._result = TargetResult(
            summary,
            has_input=bool(loaded.errors) or any(stream.documents or stream.broken for stream in loaded.streams),
            has_objects=any(stream.documents for stream in loaded.streams),
            has_failed_render=any(map(failed_to_render, loaded.streams)),
            unread_files=unread_files(loaded),
            errors=list(loaded.errors),
            used=self._ignores.used,
            spent=self._baseline.spent,
            tried=self._fixes.tried,
        )
        self._policies = None
        if options.rules.policies:
            from schedlint.project.policies.target import TargetPolicies

            self._policies = TargetPolicies(loaded, options.rules, options.loader)
            self._result.sightings = self._policies.sightings

    def add_files(self) -> None:
        """What could not be read is listed even where its rule is off."""
        result, is_changed = self._result, self._changed.has_file
        for source in self._loaded.sources:
            result.skipped += (
                Skipped(file, f"left out by {source.route[-1]}") for file in source.left_out if is_changed(file)
            )
        for stream in self._loaded.streams:
            files = (*(document.file for document in stream.documents), *(span.file for _, span in stream.broken))
            result.files += filter(is_changed, dict.fromkeys(files))
            if stream.skipped and is_changed(stream.file):
                result.skipped.append(Skipped(stream.file, stream.skipped))
            for issue, span in stream.broken:
                is_ignored = issue.rule in self._rules and self._ignores.hides_broken(issue.rule, span)
                if issue.rule == UNCHECKED or not is_changed(span.file):  # the former has a list of its own
                    continue
                if issue.rule not in self._rules:
                    result.skipped.append(Skipped(span.file, f"line {span.line}: {issue.message}"))
                elif is_ignored:
                    result.ignored += 1
                elif self._baseline.is_new(finding := about_unread(issue, span, stream, self._name, self._rules)):
                    result.findings.append(finding)

    def add_scenario(self, analysis: Analysis, own: Sequence[Manifest]) -> Analysis:
        """Reports on the scenario's `own` manifests. After an internal error, the analysis returned is empty."""
        manifests, refs = analysis.scenario.manifests, {manifest.ref for manifest in own}
        own = [manifest.beside(manifests) for manifest in own]
        try:
            workloads = [manifest for manifest in manifests.values() if manifest.ref in refs and manifest.is_workload]
            for manifest, status in [(manifest, analysis.status(manifest.ref)) for manifest in workloads]:
                self._add_row(manifest, status)
                reason = why_unknown(manifest.ref, analysis) if status.verdict == "unknown" else None
                if status.verdict != "rejected" and (
                    reason := reason or left_open_by_admission(manifest.ref, analysis)
                ):
                    self._add_unknown(manifest, reason, analysis)
            issues = list(map(self._severities.of_missing, self._run_checks(analysis)))
            self._add_pools(analysis)
        except InputError:
            raise
        except Exception as error:
            self._on_crash(analysis, Crash(("all",), None, error))
            for manifest in own:
                if manifest.is_workload:
                    self._add_row(manifest, Status("rejected" if manifest.refused else "unknown", manifest.desired))
                    if not manifest.refused and self._changed.has(manifest):
                        self._unknown.append((manifest, _NO_VERDICT))
            issues, analysis = [], Analysis(Scenario({}))
        for manifest in own:
            for issue in manifest.issues:
                if issue.rule in self._rules:
                    is_refusal = issue.severity == "error" and manifest.ref in analysis.refused
                    issue = issue.about(manifest.ref, analysis.dependents_of(manifest.ref) if is_refusal else ())
                    self._add(issue.doubted(manifest.document.doubts), parties_to(issue, manifest, manifests), None)
        every = issues
        if len(self._loaded.scenarios) > 1:
            issues = [
                issue for issue in issues if not refs.isdisjoint((*issue.objects, *(at.ref for at in issue.also)))
            ]
            issues = self._severities.among_alternatives(issues, analysis.scenario, self._run_checks)
        findings, added = self._result.findings, []
        for issue in issues:
            if self._add(issue, parties_to(issue, manifests[issue.at.ref], manifests), analysis):
                added.append((len(findings) - 1, issue))
        wanting = ((index, issue) for index, issue in added if self._wants_fixes(issue, findings[index]))
        self._fixes.add_fixes(findings, wanting, every, analysis, partial(self._on_crash, analysis))
        return analysis

    def finish(self) -> TargetResult:
        result, options = self._result, self._options
        result.unchecked += unchecked_in(self._loaded, self._unknown, self._changed)
        result.unchecked += helmfiles(result.skipped, self._name)
        for ignore, is_rendered in self._ignores.written_in_manifests():
            # Another target may use it, if the run left one out.
            sees_all_uses = options.target_set.is_complete if is_rendered else not options.request.targets
            if sees_all_uses and self._changed.has_file(ignore.position.file):
                result.ignores.append(ignore)
        return result

    def _add_row(self, manifest: Manifest, status: Status) -> None:
        if self._changed.has(manifest):
            counts = status.desired, status.placed, status.verdict, status.event
            self._result.rows.append(WorkloadRow(manifest.ref, self._name, *counts, manifest.document.file))

    def _add_unknown(self, manifest: Manifest, reason: Issue, analysis: Analysis) -> None:
        """A workload in an unchanged file is listed only where that fails the run."""
        reason = analysis.scenario.written_issue(reason.about(manifest.ref))
        issue = reason._replace(rule=UNCHECKED, severity="note").about(manifest.ref)
        if self._changed.has(manifest) or (
            self._options.fail_on_unchecked
            and (
                self._changed.bear_on(issue, [manifest], analysis) or self._changed.brought(issue, [manifest], analysis)
            )
        ):
            self._unknown.append((manifest, reason))

    def _add(self, issue: Issue, parties: Sequence[Manifest], analysis: Analysis | None) -> bool:
        """Whether it is reported. A reader's issue has no `analysis`, and only its own manifest can ignore it."""
        issue = self._severities.as_delivered(self._severities.on_sample_nodes(issue), parties[0].document)
        finding = about_object(issue, parties, self._name, self._rules)
        is_ignored = self._ignores.hides(issue, parties if analysis else parties[:1], finding.outcome)
        is_involved = self._changed.bear_on(issue, parties, analysis)
        self._result.ignored += is_ignored and is_involved
        if is_ignored or not self._baseline.is_new(finding, counts=is_involved):
            return False
        if not is_involved:
            fails = SEVERITIES.index(finding.severity) <= SEVERITIES.index(self._options.fail_on)
            if not (fails and self._changed.brought(issue._replace(severity=finding.severity), parties, analysis)):
                return False
        self._result.findings.append(finding)
        if self._options.request.wants_edits:
            add_safe_edit(issue, parties[0].document, self._result.edits)
        return True

    def _add_pools(self, analysis: Analysis) -> None:
        """Changed files have a part in a pool's finding if they bear on any of the pods there."""
        if not self._policies:
            return
        manifests = analysis.scenario.manifests
        for issue in self._policies.issues(analysis):
            finding = self._policies.finding(self._severities.on_sample_pools(issue))
            ignores = ignores_outside_manifests(finding, self._options.config)
            parties = [manifests[ref] for ref in issue.related if ref in manifests]
            is_involved = self._changed.has_file(finding.file) or self._changed.bear_on(issue, parties, analysis)
            self._ignores.used.update(ignores)
            self._result.ignored += bool(ignores) and is_involved
            if not ignores and self._baseline.is_new(finding, counts=is_involved) and is_involved:
                self._result.findings.append(finding)

    def _run_checks(self, analysis: Analysis) -> list[Issue]:
        return list(run_checks(analysis, self._rules, partial(self._on_crash, analysis)))

    def _wants_fixes(self, issue: Issue, finding: Finding) -> bool:
        names = (ref.name.lower() for ref in issue.objects)
        is_asked_for = not self._options.fixes_for or self._options.fixes_for in names
        return is_asked_for and (issue.rule, finding.headline) not in self._options.needs_no_fix

    def _on_crash(self, analysis: Analysis, crash: Crash) -> None:
        if crash.ref:
            where = analysis.scenario.manifests[crash.ref].document.file
        else:
            files = [stream.file for stream in self._loaded.streams if stream.documents]
            where = files[0] if len(files) == 1 else f"target {self._name}"
        self._result.errors.append(internal_error(", ".join(crash.rules), where, crash.ref, crash.error))
