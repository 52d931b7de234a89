"""A kind of change, in rising sizes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from schedlint.controlplane.pod_set import PodSet
from schedlint.kube.changes import Change, FieldEdit
from schedlint.kube.refs import FieldPath


class FixCandidates(NamedTuple):
    """Changes of one kind, from `step(0)` up. If `is_monotone`, a larger one works wherever a smaller one does."""

    size: int
    step: Callable[[int], Change]
    is_monotone: bool = False

    def lowest(self, works: Callable[[Change], bool]) -> Change | None:
        """The smallest change that was tried and worked."""
        if not self.is_monotone:
            return next(filter(works, map(self.step, range(self.size))), None)
        # Most fixes are among the first steps, so gallop up before bisecting.
        failed, probe = -1, 0
        while probe < self.size and not works(self.step(probe)):
            failed = probe
            probe = self.size if probe == self.size - 1 else min(2 * probe + 1, self.size - 1)
        if probe >= self.size:
            return None
        while probe - failed > 1:
            middle = (failed + probe) // 2
            failed, probe = (failed, middle) if works(self.step(middle)) else (middle, probe)
        return self.step(probe)


def spec_edit(pod_set: PodSet, path: FieldPath, value: object) -> FieldEdit:
    """Of a field of its pod spec."""
    return FieldEdit(pod_set.ref, (*pod_set.workload.spec_path, *path), value)


def one_of(changes: Sequence[Change]) -> FixCandidates:
    return FixCandidates(len(changes), changes.__getitem__)
