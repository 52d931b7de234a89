"""Findings that say the same of several places, which the formats for people show once."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from schedlint.diagnostics.finding import Finding

_MOST_PLACES = 3


class Repeated(NamedTuple):
    """A finding that is shown in full, and those that repeat it elsewhere."""

    first: Finding
    others: tuple[Finding, ...] = ()

    @property
    def named(self) -> tuple[Finding, ...]:
        """The others whose place is given. A single one left over takes no more room than its count would."""
        return self.others if len(self.others) <= _MOST_PLACES + 1 else self.others[:_MOST_PLACES]

    @property
    def rest(self) -> str:
        """Owns up to those that `named` leaves out."""
        left_out = len(self.others) - len(self.named)
        return f"{left_out:,} more; --verbose shows all" if left_out else ""


def folded(findings: Iterable[Finding], verbose: bool) -> list[Repeated]:
    """In the order of each one's first place. With `verbose`, nothing is folded."""
    if verbose:
        return [Repeated(finding) for finding in findings]
    alike: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(_likeness(finding), []).append(finding)
    return [Repeated(first, tuple(others)) for first, *others in alike.values()]


def _likeness(finding: Finding) -> Hashable:
    """Warnings are alike when they mark their lines, or else advise, in the same words. Errors need one message too."""
    marks = {position.label for position in finding.positions.get()} - {""} or set(finding.fixes)
    message = finding.message if finding.severity == "error" or not marks else ""
    texts = (text.replace(str(finding.object), "") for text in (*marks, message, finding.cause, finding.event))
    return finding.rule, finding.severity, finding.status, frozenset(texts)
