"""Offers the changes that, when the model is rerun on them, clear a finding and raise no new error."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from schedlint.api.options import ReadOptions
from schedlint.checks.context import Context
from schedlint.checks.finding import Finding
from schedlint.checks.fixes.candidates import candidates
from schedlint.engine.rerun import Rerun
from schedlint.kube.changes import Change
from schedlint.kube.refs import ObjectRef
from schedlint.source.document import Document

MOST_FIXES = 3
# In pods and nodes rerun: a few seconds in all, and at least two tries even for the largest cluster.
_EFFORT, _LEAST_TRIES = 30_000, 2


class _Bench:
    def __init__(self, context: Context, documents: Mapping[ObjectRef, Document], options: ReadOptions) -> None:
        self._context, self._documents, self._options = context, documents, options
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
    causes: Iterable[Finding], context: Context, documents: Mapping[ObjectRef, Document], options: ReadOptions
) -> list[Finding]:
    """The findings, each with the changes that clear it in place of its advice."""
    bench, findings = _Bench(context, documents, options), []
    for finding in causes:
        if finding.evidence and finding.rule != "no-failover" and (changes := bench.changes_for(finding)):
            guesses = tuple(fix for fix in finding.fixes if fix.startswith("did you mean"))
            finding = finding._replace(changes=changes, fixes=guesses)
        findings.append(finding._replace(evidence=None))
    return findings
