"""Offers the changes that, when they are tried, clear an issue and bring no new one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import Shortfall
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.pending.plugins.attempt import FailedAttempt
from schedlint.diagnostics.issue import Issue
from schedlint.effort import FIX_EFFORT, LEAST_FIX_TRIES, MOST_FIXES
from schedlint.fixes import budget_edits, node_choice, pod_edits, workload_edits
from schedlint.fixes.candidates import FixCandidates
from schedlint.fixes.more_nodes import more_nodes
from schedlint.fixes.trial import Trial
from schedlint.kube.changes import Change, Sacrifice
from schedlint.progress import Phase
from schedlint.scheduler.framework import Cause


class FixFinder:
    """For `every` issue of one analysis. They share a limit on effort."""

    def __init__(self, analysis: Analysis, rules: EnabledRules, every: Sequence[Issue]) -> None:
        self._analysis, self._rules, self._every = analysis, rules, every
        self.spent = self._tries = 0

    def with_fixes(self, issue: Issue, shortfall: Shortfall) -> Issue:
        """The issue, with the changes that clear it, the mildest first. A harmless one takes its advice's place."""
        works = partial(self._works, Trial(issue, self._analysis, self._rules, self._every))
        found: dict[str, Change] = {}
        proposed = (changes for changes in candidates(issue, shortfall, self._analysis) if changes.size > 0)
        for first, changes in sorted(((one.step(0), one) for one in proposed), key=lambda pair: pair[0].rank):
            better = sum(change.rank <= first.rank for change in found.values())
            if better >= MOST_FIXES or (first.rank is Sacrifice.LAST_RESORT and _harmless(found.values())):
                break
            if first.kind not in found and (change := changes.lowest(works)):
                found[change.kind] = self._analysis.scenario.written_change(change) or change
        best = sorted(_harmless(found.values()) or found.values(), key=lambda change: change.rank)[:MOST_FIXES]
        if _harmless(best):
            issue = issue._replace(fixes=tuple(fix for fix in issue.fixes if fix.startswith("did you mean")))
        return issue._replace(changes=tuple(best))

    def _works(self, trial: Trial, change: Change) -> bool:
        written = self._analysis.scenario.written_change(change)
        is_owed = self._tries < LEAST_FIX_TRIES and not trial.is_of_outage
        if written is None or (self.spent + trial.cost > FIX_EFFORT and not is_owed):
            return False
        with Phase("trying fixes"):
            cleared = trial.clears(written)
        self.spent += trial.cost
        self._tries += 1
        return cleared


def _harmless(changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if change.rank is not Sacrifice.LAST_RESORT]


def candidates(issue: Issue, shortfall: Shortfall, analysis: Analysis) -> Iterator[FixCandidates]:
    """Of those that give up as much, the likeliest comes first."""
    pod_set, diagnosis, missing = shortfall.pod_set, shortfall.diagnosis, shortfall.missing
    is_update = shortfall.during in ("update", "rollout")
    if shortfall.budget and not diagnosis:
        yield from budget_edits.for_budget(shortfall.budget, pod_set, analysis)
    if pod_set.uses_other_scheduler and shortfall.during == "apply":
        yield from workload_edits.default_scheduler(pod_set)
    if is_update:
        yield from workload_edits.old_pod_first(pod_set)
    if shortfall.during == "scale-up" and pod_set.autoscaler:
        yield from workload_edits.lower_maximum(pod_set.autoscaler, pod_set.autoscaler.maximum - missing)
    if shortfall.during == "node loss" and pod_set.is_replaced and not diagnosis:
        yield from node_choice.off_a_lost_node(pod_set, analysis)
    if diagnosis is None:
        return
    attempt = FailedAttempt(pod_set, diagnosis, analysis.plane)
    yield from node_choice.labels(attempt)
    yield from pod_edits.taints_policy(attempt)
    yield from more_nodes(issue, diagnosis, missing, analysis)
    # The update that brings a smaller request, or a softer anti-affinity, would itself meet the old pods.
    if not is_update:
        yield from pod_edits.smaller_request(attempt)
    if not is_update or diagnosis.cause is not Cause.ANTI_AFFINITY:
        yield from pod_edits.softening(attempt, analysis)
    yield from node_choice.tolerations(attempt)
    if shortfall.budget:
        yield from budget_edits.more_at_once(shortfall.budget)
    if pod_set in analysis.placement.waiting:
        yield from workload_edits.fewer_replicas(pod_set, pod_set.desired - missing)
