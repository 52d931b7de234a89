"""Tries fixes for a target's findings, within the effort that one run may spend on them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import shortfall_of
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.run import Crash
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import Issue
from schedlint.effort import FIX_EFFORT, MOST_ISSUES_WITH_FIXES
from schedlint.project.loading import LoadedTarget, Loader

if TYPE_CHECKING:
    from schedlint.commands.fix.diffs import DiffMaker


class FixesTried(NamedTuple):
    """A finding as it was before, with its index, and how many of the run's tries for fixes it used up."""

    position: int
    finding: Finding
    weight: int


def _weight(tried: Iterable[FixesTried]) -> int:
    """For how many causes fixes were tried. A costly one counts as several."""
    return sum(one.weight for one in tried)


def tries_left(tried: Sequence[FixesTried], most: int) -> int:
    """For the next target. None, if too few for a cause like the last one, since a target's effort starts anew."""
    left = most - _weight(tried)
    return 0 if tried and left < tried[-1].weight else left


def take_back(tried: list[FixesTried], findings: list[Finding], most: int) -> None:
    """As if fixes had been tried for the first `most` causes alone."""
    while tried and _weight(tried[:-1]) >= most:
        index, finding, _ = tried.pop()
        findings[index] = finding


class FixTries:
    """Gives the findings of the first `most` causes their checked fixes, in place."""

    def __init__(self, loaded: LoadedTarget, loader: Loader, rules: EnabledRules, most: int) -> None:
        self._loaded, self._loader, self._rules, self._most = loaded, loader, rules, most
        self.tried: list[FixesTried] = []

    def add_fixes(
        self,
        findings: list[Finding],
        issues: Iterable[tuple[int, Issue]],
        every: Sequence[Issue],
        analysis: Analysis,
        on_crash: Callable[[Crash], None],
    ) -> None:
        """`issues` want fixes, each with the index of its finding. `every` has all those of the analysis."""
        finder = None
        for index, issue in issues:
            if _weight(self.tried) >= self._most:
                break
            if not (shortfall := shortfall_of(issue)) or "note" in (issue.severity, findings[index].severity):
                continue
            from schedlint.fixes.checked import FixFinder

            finder = finder or FixFinder(analysis, self._rules, every)
            spent_before = finder.spent
            try:
                issue = finder.with_fixes(issue, shortfall)
                changes = tuple(self._diffs.with_diffs(change, analysis.scenario) for change in issue.changes)
                issue = issue._replace(changes=changes)
            except Exception as error:
                on_crash(Crash(("checked fixes",), None, error))
            weight = max(1, (finder.spent - spent_before) * MOST_ISSUES_WITH_FIXES // FIX_EFFORT)
            self.tried.append(FixesTried(index, findings[index], weight))
            findings[index] = findings[index]._replace(changes=issue.changes, fixes=issue.fixes)

    @cached_property
    def _diffs(self) -> "DiffMaker":
        from schedlint.commands.fix.diffs import DiffMaker

        return DiffMaker(self._loaded, self._loader)
