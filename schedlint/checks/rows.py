"""The verdict on each workload."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.checks.context import Context
from schedlint.kube.problem import has_error
from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.events import GATED
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.diagnosis import event_of


class Row(NamedTuple):
    """`verdict` is fits, pending, rejected or unknown."""

    ref: ObjectRef
    desired: int
    placed: int
    verdict: str
    event: str | None = None


def row_of(admitted: Admitted, context: Context) -> Row:
    ref, desired = admitted.ref, admitted.desired
    if admitted.unknowns:
        return Row(ref, desired, 0, "unknown")
    is_refused = admitted.created < desired
    if admitted.uses_other_scheduler and not is_refused:
        is_absent = desired and has_error(admitted.problems)
        return Row(ref, desired, 0, "pending" if is_absent else "unknown")
    if context.cluster is None:
        return Row(ref, desired, 0, "rejected" if is_refused else "unknown")
    if admitted.pod.spec.gates and admitted.created:
        return Row(ref, desired, 0, "pending", GATED)
    run = context.applied.main
    if admitted in run.waiting:
        event = run.diagnose(admitted).event if admitted.runs_later else event_of(run.waiting[admitted][0], run.state)
        is_evicted = any(each.victim.owner == ref for each in run.placer.evictions)
        placed = desired if admitted.stays_whole and not is_evicted else run.placed(admitted)
        return Row(ref, run.desired(admitted), placed, "pending", event or None)
    if is_refused:
        return Row(ref, run.desired(admitted), run.placed(admitted), "rejected")
    verdict = "unknown" if run.unknown_capacity(admitted) else "fits"
    return Row(ref, run.desired(admitted), run.placed(admitted), verdict)
