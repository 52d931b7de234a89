"""Offers the changes that, when they are tried, clear an issue and bring no new one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import Shortfall
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.pending.plugins.attempt import FailedAttempt
from schedlint.diagnostics.issue import Issue
from schedlint.effort import FIX_EFFORT, LEAST_FIX_TRIES, MOST_FIXES
from schedlint.fixes import pod_edits, workload_edits
from schedlint.fixes.candidates import FixCandidates
from schedlint.fixes.more_nodes import more_nodes
from schedlint.fixes.trial import Trial
from schedlint.kube.changes import Change
from schedlint.progress import Phase
from schedlint.scheduler.framework import Cause


class FixFinder:
    """For `every` issue of one analysis. They share a limit on effort."""

    def __init__(self, analysis: Analysis, rules: EnabledRules, every: Sequence[Issue]) -> None:
        self._analysis, self._rules, self._every = analysis, rules, every
        self._spent = self._tries = 0

    def with_fixes(self, issue: Issue, shortfall: Shortfall) -> Issue:
        """The issue, with the changes that clear it in place of its advice."""
        works = partial(self._works, Trial(issue, self._analysis, self._rules, self._every))
        found: dict[str, Change] = {}
        for changes in candidates(issue, shortfall, self._analysis):
            if changes.size > 0 and changes.step(0).kind not in found and (change := changes.lowest(works)):
                found[change.kind] = self._analysis.scenario.written_change(change) or change
                if len(found) == MOST_FIXES:
                    break
        guesses = tuple(fix for fix in issue.fixes if fix.startswith("did you mean"))
        return issue._replace(changes=tuple(found.values()), fixes=guesses) if found else issue

    def _works(self, trial: Trial, change: Change) -> bool:
        written = self._analysis.scenario.written_change(change)
        if written is None or (self._spent + trial.cost > FIX_EFFORT and self._tries >= LEAST_FIX_TRIES):
            return False
        with Phase("trying fixes"):
            cleared = trial.clears(written)
        self._spent += trial.cost
        self._tries += 1
        return cleared


def candidates(issue: Issue, shortfall: Shortfall, analysis: Analysis) -> Iterator[FixCandidates]:
    pod_set, diagnosis, missing = shortfall.pod_set, shortfall.diagnosis, shortfall.missing
    is_update = shortfall.during in ("update", "rollout")
    if shortfall.budget and not diagnosis:
        yield from workload_edits.looser_budget(shortfall.budget)
        yield from workload_edits.one_more_replica(pod_set) if pod_set.from_manifests else ()
    if pod_set.uses_other_scheduler and shortfall.during == "apply":
        yield from workload_edits.default_scheduler(pod_set)
    if is_update:
        yield from workload_edits.old_pod_first(pod_set)
    if shortfall.during == "scale-up" and pod_set.autoscaler:
        yield from workload_edits.lower_maximum(pod_set.autoscaler, pod_set.autoscaler.maximum - missing)
    if diagnosis is None:
        return
    attempt = FailedAttempt(pod_set, diagnosis, analysis.plane)
    yield from pod_edits.labels(attempt)
    yield from pod_edits.taints_policy(attempt)
    yield from more_nodes(issue, diagnosis, missing, analysis)
    yield from pod_edits.tolerations(attempt)
    # The update that brings a smaller request, or a softer anti-affinity, would itself meet the old pods.
    if not is_update:
        yield from pod_edits.smaller_request(attempt)
    if not is_update or diagnosis.cause is not Cause.ANTI_AFFINITY:
        yield from pod_edits.softening(attempt, analysis)
    if pod_set in analysis.placement.waiting:
        yield from workload_edits.fewer_replicas(pod_set, pod_set.desired - missing)
