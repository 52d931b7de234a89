"""Offers the changes that, when the model is rerun on them, clear a finding and raise no new error."""

from __future__ import annotations

from collections.abc import Mapping

from schedlint.api.options import ReadOptions
from schedlint.checks.finding import Finding
from schedlint.checks.fixes.candidates import candidates
from schedlint.checks.run import Analysis
from schedlint.engine.rerun import Rerun
from schedlint.kube.changes import Change
from schedlint.kube.refs import ObjectRef
from schedlint.source.document import Document

MOST_FIXES = 3
# In pods and nodes rerun: a few seconds in all, and at least two tries even for the largest cluster.
_EFFORT, _LEAST_TRIES = 30_000, 2


class _Bench:
    def __init__(self, analysis: Analysis, documents: Mapping[ObjectRef, Document], options: ReadOptions) -> None:
        self._context, self._documents, self._options = analysis.context, documents, options
        self._spent = self._tries = 0

    def changes_for(self, finding: Finding) -> tuple[Change, ...]:
        rerun = Rerun(finding, self._context, self._documents, self._options)

        def works(change: Change) -> bool:
            if self._spent + rerun.cost > _EFFORT and self._tries >= _LEAST_TRIES:
                return False
            cleared = rerun.clears(change)
            self._spent += rerun.cost
            self._tries += 1
            return cleared

        found: dict[str, Change] = {}
        for ladder in candidates(finding, self._context):
            if ladder.size > 0 and ladder.rung(0).kind not in found and (change := ladder.lowest(works)):
                found[change.kind] = change
                if len(found) == MOST_FIXES:
                    break
        return tuple(found.values())


def with_checked_fixes(
    analysis: Analysis, documents: Mapping[ObjectRef, Document], options: ReadOptions, most: int
) -> list[Finding]:
    """The findings, the first `most` causes among them with changes in place of their advice."""
    bench, findings = _Bench(analysis, documents, options), []
    for finding in analysis.findings:
        if most > 0 and finding.evidence and finding.severity != "note" and finding.rule != "no-failover":
            most -= 1
            if changes := bench.changes_for(finding):
                guesses = tuple(fix for fix in finding.fixes if fix.startswith("did you mean"))
                finding = finding._replace(changes=changes, fixes=guesses)
        findings.append(finding._replace(evidence=None))
    return findings
