"""Proposes edits to a workload's count or strategy, to its autoscaler, or to its budget."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.fixes.ladder import Ladder, one_of
from schedlint.kube.changes import Change, FieldEdit
from schedlint.kube.governance import Autoscaler
from schedlint.kube.words import counted
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.budgets import Budget


def fewer_replicas(admitted: Admitted, most: int) -> Iterator[Ladder]:
    workload = admitted.workload
    if workload.replicas_written and not admitted.autoscaler and not admitted.is_daemon:

        def rung(number: int) -> Change:
            edit = FieldEdit(admitted.ref, workload.replicas_path, most - number)
            at_most = (
                f"{counted(most - number, 'pod')} at once" if workload.finishes else counted(most - number, "replica")
            )
            return Change("replicas", f"run at most {at_most}", (edit,))

        yield Ladder(most, rung, is_monotone=True)


def lower_maximum(scaler: Autoscaler, most: int) -> Iterator[Ladder]:
    def rung(number: int) -> Change:
        edit = FieldEdit(scaler.ref, scaler.maximum_path, most - number)
        return Change("replicas", f"set {scaler.maximum_path[-1]}: {most - number}", (edit,))

    yield Ladder(most - max(1, scaler.minimum) + 1, rung, is_monotone=True)


def old_pod_first(admitted: Admitted) -> Iterator[Ladder]:
    path = admitted.workload.strategy.path
    unavailable = FieldEdit(admitted.ref, (*path, "maxUnavailable"), 1)
    surge = FieldEdit(admitted.ref, (*path, "maxSurge"), 0)
    both = Change("max-unavailable", "set maxUnavailable: 1 and maxSurge: 0", (unavailable, surge))
    if admitted.is_daemon:
        yield one_of([both])
    elif admitted.workload.controller == "Deployment" and admitted.workload.strategy.type == "RollingUpdate":
        yield one_of([Change("max-unavailable", "set maxUnavailable: 1", (unavailable,)), both])


def looser_budget(budget: Budget) -> Iterator[Ladder]:
    edits = (
        FieldEdit(budget.ref, ("spec", "minAvailable"), None),
        FieldEdit(budget.ref, ("spec", "maxUnavailable"), 1),
    )
    replaces = " in place of minAvailable" if budget.rule.min_available else ""
    yield one_of([Change("budget", f"set maxUnavailable: 1{replaces} in {budget.ref}", edits)])


def one_more_replica(admitted: Admitted) -> Iterator[Ladder]:
    scaler, workload = admitted.autoscaler, admitted.workload
    if scaler and max(1, scaler.minimum) < scaler.maximum and not workload.replicas_written:
        more = max(1, scaler.minimum) + 1
        edit = FieldEdit(scaler.ref, scaler.minimum_path, more)
        yield one_of([Change("replicas", f"set {scaler.minimum_path[-1]}: {more} in {scaler.ref}", (edit,))])
    elif not scaler and workload.is_scalable:
        edit = FieldEdit(admitted.ref, workload.replicas_path, admitted.desired + 1)
        yield one_of([Change("replicas", f"run {admitted.desired + 1} replicas of {admitted.ref}", (edit,))])


def default_scheduler(admitted: Admitted) -> Iterator[Ladder]:
    edit = FieldEdit(admitted.ref, (*admitted.workload.spec_path, "schedulerName"), None)
    yield one_of([Change("remove-field", "remove schedulerName", (edit,))])
