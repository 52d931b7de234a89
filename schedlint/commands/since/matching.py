"""Which findings a change brings, which were there, and which it cures."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from schedlint.commands.check_target import TargetResult
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import SEVERITIES
from schedlint.kube.refs import ObjectRef

_SHORT = ("pending", "rejected")
_ONCE_RUNNING = ("rollout-stalls", "scale-stalls", "drain-blocks", "no-failover")


def matched(before: TargetResult, after: TargetResult, renamed: Mapping[str, str]) -> tuple[list[bool], list[Finding]]:
    """Whether each of today's findings is new, and the earlier ones that have no successor.

    Each earlier finding excuses one of today's. Among workloads that compete, any may be the one that is named.
    A workload that is down is not tried further, so the silence about its later steps is no cure.
    """
    by_subject: dict[tuple[str, ObjectRef | str], list[int]] = defaultdict(list)
    for index, old in enumerate(before.findings):
        for subject in _subjects(old, {}):
            by_subject[old.rule, subject].append(index)
    counts, rolled = list(zip(_counts(before), _counts(after), strict=True)), _rolled(after)

    def is_worse(old: Finding, new: Finding) -> bool:
        if SEVERITIES.index(new.severity) < SEVERITIES.index(old.severity):
            return True
        if old.object == new.object and new.pods_short > old.pods_short:
            return True
        if new.outcome == "rollout-stalls":
            return new.object in rolled
        if not _counts_pods(new):
            return False
        refs = _subjects(new, renamed)
        return any((new.rule, ref) not in by_subject for ref in refs) or any(
            sum(now[ref] for ref in refs) > sum(then[ref] for ref in refs) for then, now in counts
        )

    is_new, left = [True] * len(after.findings), dict(enumerate(before.findings))
    unmatched = dict(enumerate(after.findings))
    for is_alike in (_is_same, _is_same_field, _is_same_shortage):
        for index, new in list(unmatched.items()):
            candidates = (at for subject in _subjects(new, renamed) for at in by_subject.get((new.rule, subject), ()))
            if (match := next((at for at in candidates if at in left and is_alike(left[at], new)), None)) is not None:
                is_new[index] = is_worse(left.pop(match), unmatched.pop(index))
    down = workloads_down(after)
    refused = {ref for ref, may_run in down.items() if not may_run}

    def is_hidden(old: Finding) -> bool:
        if old.outcome in _ONCE_RUNNING:
            return not down.keys().isdisjoint(_subjects(old, {}))
        return old.outcome != "rejected" and old.object in refused

    return is_new, [old for old in left.values() if not is_hidden(old)]


def _subjects(finding: Finding, renamed: Mapping[str, str]) -> Sequence[ObjectRef | str]:
    return (finding.object, *finding.related) if finding.object else (renamed.get(finding.file, finding.file),)


def workloads_down(result: TargetResult) -> dict[ObjectRef, bool]:
    """Those that lack pods, or may in place of a competitor; each with whether some of its pods may run."""
    competing = {ref for old in result.findings if _counts_pods(old) for ref in (old.object, *old.related)}
    return {
        row.object: row.verdict != "rejected" or row.placed > 0
        for row in result.rows
        if row.verdict in _SHORT or row.object in competing
    }


def _counts_pods(finding: Finding) -> bool:
    return bool(finding.outcome == "pending" and finding.pods_short) or finding.rule == "quota-exceeded"


def _counts(result: TargetResult) -> tuple[Counter[ObjectRef | str], Counter[ObjectRef | str]]:
    """The pods that each workload wants, and those that it lacks."""
    wanted, short = Counter[ObjectRef | str](), Counter[ObjectRef | str]()
    for row in result.rows:
        wanted[row.object] += row.desired
        short[row.object] += row.desired - row.placed if row.verdict in _SHORT else 0
    return wanted, short


def _rolled(result: TargetResult) -> set[ObjectRef]:
    """The workloads with a stalling rollout that this change starts."""
    stalling = [finding.object for finding in result.findings if finding.object and finding.outcome == "rollout-stalls"]
    analyses = result.kept[1].values() if result.kept and stalling else ()
    return {
        ref
        for analysis in analyses
        for ref in stalling
        if any(pod_set.has_new_template for pod_set in analysis.plane.subjects.get(ref, ()))
    }


def _is_same(old: Finding, new: Finding) -> bool:
    return _is_same_field(old, new) and old.message == new.message


def _is_same_field(old: Finding, new: Finding) -> bool:
    return (old.object, old.field) == (new.object, new.field)


def _is_same_shortage(old: Finding, new: Finding) -> bool:
    return bool(old.pods_short and new.pods_short)
