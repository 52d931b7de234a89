"""Which findings a change brings, which were there, and which it cures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from schedlint.commands.check_target import TargetResult
from schedlint.commands.since.demand import DemandChange
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import SEVERITIES
from schedlint.kube.refs import ObjectRef

_SHORT = ("pending", "rejected")
_ONCE_RUNNING = ("rollout-stalls", "scale-stalls", "drain-blocks", "no-failover")


def matched(
    before: TargetResult, after: TargetResult, renamed: Mapping[str, str], demand: DemandChange
) -> tuple[list[bool], list[Finding]]:
    """Whether each of today's findings is new, and the earlier ones that have no successor.

    Each earlier finding excuses one of today's. Among workloads that compete, any may be the one that is named.
    A workload that is down is not tried further, so silence about its later steps says nothing, before or after.
    """
    history = _History(before, after, renamed, demand)
    is_new, left = [True] * len(after.findings), dict(enumerate(before.findings))
    unmatched = dict(enumerate(after.findings))
    for is_alike in (_is_same, _is_same_field, _is_same_shortage):
        for index, new in list(unmatched.items()):
            candidates = history.of_same_rule(new)
            if (match := next((at for at in candidates if at in left and is_alike(left[at], new)), None)) is not None:
                is_new[index] = history.is_worse(left.pop(match), unmatched.pop(index))
    for index, new in unmatched.items():
        if history.was_not_tried(new):
            is_new[index] = False
        elif (match := history.under_another_rule(new, left)) is not None:
            is_new[index] = history.is_worse(left.pop(match), new)
    down = workloads_down(after)
    refused = {ref for ref, may_run in down.items() if not may_run}

    def is_hidden(old: Finding) -> bool:
        if old.outcome in _ONCE_RUNNING:
            return not down.keys().isdisjoint(_subjects(old, {}))
        return old.outcome != "rejected" and old.object in refused

    return is_new, [old for old in left.values() if not is_hidden(old)]


class _History:
    """What the earlier result says about each of today's findings. Earlier ones are given by their index."""

    def __init__(
        self, before: TargetResult, after: TargetResult, renamed: Mapping[str, str], demand: DemandChange
    ) -> None:
        self._renamed, self._demand = renamed, demand
        self._by_subject: dict[tuple[str, ObjectRef | str], list[int]] = defaultdict(list)
        for index, old in enumerate(before.findings):
            for subject in _subjects(old, {}):
                self._by_subject[old.rule, subject].append(index)
        self._was_down, self._competed, self._rolled = workloads_down(before), _competing(before), _rolled(after)
        self._counts = list(zip(_counts(before, demand), _counts(after, demand), strict=True))

    def of_same_rule(self, new: Finding) -> Iterator[int]:
        return (at for ref in _subjects(new, self._renamed) for at in self._by_subject.get((new.rule, ref), ()))

    def under_another_rule(self, new: Finding, left: Mapping[int, Finding]) -> int | None:
        """The rule that names a shortage follows the pods that lose, and those change with any room that is freed."""
        refs = set(_subjects(new, {}))
        if not (_lacks_room(new) and new.related and all(map(self._competes_as_before, refs))):
            return None
        return next((at for at, old in left.items() if _lacks_room(old) and refs & set(_subjects(old, {}))), None)

    def was_not_tried(self, new: Finding) -> bool:
        """Whether it is about the next update of an unchanged workload that was down."""
        is_stall = new.rule == new.outcome == "rollout-stalls"
        return is_stall and new.object in self._was_down and all(map(self._demand.is_untouched, _subjects(new, {})))

    def is_worse(self, old: Finding, new: Finding) -> bool:
        if SEVERITIES.index(new.severity) < SEVERITIES.index(old.severity):
            return True
        if _lacks_room(new) and self._demand.is_no_tighter:
            return False
        if old.object == new.object and new.pods_short > old.pods_short:
            return True
        if new.outcome == "rollout-stalls":
            return new.object in self._rolled
        if not _counts_pods(new):
            return False
        refs, (lacked, lacks) = _subjects(new, self._renamed), self._counts[1]
        if _lacks_room(new) and old.object == new.object and all(lacks[ref] <= lacked[ref] for ref in refs):
            return False  # whatever came has its place, and took nobody's
        if any((new.rule, ref) not in self._by_subject and not self._competes_as_before(ref) for ref in refs):
            return True
        return any(sum(now[ref] for ref in refs) > sum(then[ref] for ref in refs) for then, now in self._counts)

    def _competes_as_before(self, ref: ObjectRef | str) -> bool:
        return self._demand.is_no_tighter or (ref in self._competed and self._demand.is_untouched(ref))


def _subjects(finding: Finding, renamed: Mapping[str, str]) -> Sequence[ObjectRef | str]:
    return (finding.object, *finding.related) if finding.object else (renamed.get(finding.file, finding.file),)


def workloads_down(result: TargetResult) -> dict[ObjectRef, bool]:
    """Those that lack pods, or may in place of a competitor; each with whether some of its pods may run."""
    competing = _competing(result)
    return {
        row.object: row.verdict != "rejected" or row.placed > 0
        for row in result.rows
        if row.verdict in _SHORT or row.object in competing
    }


def _competing(result: TargetResult) -> set[ObjectRef | str]:
    return {ref for finding in result.findings if _counts_pods(finding) for ref in _subjects(finding, {})}


def _counts_pods(finding: Finding) -> bool:
    return bool(finding.outcome == "pending" and finding.pods_short) or finding.rule == "quota-exceeded"


def _lacks_room(finding: Finding) -> bool:
    """Whether pods stay Pending, and not for an update that is in their way."""
    return finding.outcome == "pending" and finding.pods_short > 0 and finding.rule != "rollout-stalls"


def _counts(result: TargetResult, demand: DemandChange) -> list[Counter[ObjectRef | str]]:
    """The pods that each workload wants, and those that it lacks. A daemon's pod on an added node is no new demand."""
    wanted, short = Counter[ObjectRef | str](), Counter[ObjectRef | str]()
    for row in result.rows:
        wanted[row.object] += 0 if row.object.kind == "DaemonSet" and demand.is_untouched(row.object) else row.desired
        short[row.object] += row.desired - row.placed if row.verdict in _SHORT else 0
    return [wanted, short]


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
