"""Proposes edits to a workload's count or strategy, or to its autoscaler."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.words import counted
from schedlint.fixes.candidates import FixCandidates, one_of, spec_edit
from schedlint.kube.changes import Change, FieldEdit, Sacrifice
from schedlint.kube.governance import Autoscaler


def fewer_replicas(pod_set: PodSet, most: int) -> Iterator[FixCandidates]:
    workload = pod_set.workload

    def step(number: int) -> Change:
        left, rank = most - number, Sacrifice.CAPACITY
        edits, down = (FieldEdit(pod_set.ref, workload.replicas_path, left),), f"down from {pod_set.desired:,}"
        if workload.finishes:
            text, gives_up = f"run at most {counted(left, 'pod')} at once", f"{down}, so it takes longer"
            return Change("replicas", text, edits, gives_up=gives_up, rank=Sacrifice.GUARANTEE)
        gives_up = f"{down}, so each carries more"
        if workload.controller == "StatefulSet":
            rank, gives_up = Sacrifice.LAST_RESORT, f"{down}, which may cost it its quorum or copies of its data"
        elif left == 1:
            rank, gives_up = Sacrifice.LAST_RESORT, f"{down}, so it is down whenever that one is"
        elif 2 * left < pod_set.desired:
            rank = Sacrifice.LAST_RESORT
        return Change("replicas", f"run at most {counted(left, 'replica')}", edits, gives_up=gives_up, rank=rank)

    if workload.replicas_written and not pod_set.autoscaler and not pod_set.is_daemon:
        yield FixCandidates(most, step, is_monotone=True)


def lower_maximum(scaler: Autoscaler, most: int) -> Iterator[FixCandidates]:
    def step(number: int) -> Change:
        edit = FieldEdit(scaler.ref, scaler.maximum_path, most - number)
        text = f"set {scaler.maximum_path[-1]}: {most - number}"
        gives_up = f"down from {scaler.maximum:,}, so it cannot meet the load that this was for"
        return Change("replicas", text, (edit,), gives_up=gives_up, rank=Sacrifice.LAST_RESORT)

    yield FixCandidates(most - max(1, scaler.minimum) + 1, step, is_monotone=True)


def old_pod_first(pod_set: PodSet) -> Iterator[FixCandidates]:
    path = pod_set.workload.strategy.path
    unavailable = FieldEdit(pod_set.ref, (*path, "maxUnavailable"), 1)
    surge = FieldEdit(pod_set.ref, (*path, "maxSurge"), 0)
    rank, gives_up = Sacrifice.SLACK, "one replica is down during each update"
    if pod_set.is_daemon:
        gives_up = "each node is without its pod for a moment during an update"
    elif pod_set.desired == 1:
        rank, gives_up = Sacrifice.GUARANTEE, "its only replica is down during each update"
    one = Change("max-unavailable", "set maxUnavailable: 1", (unavailable,), gives_up=gives_up, rank=rank)
    both = one._replace(text="set maxUnavailable: 1 and maxSurge: 0", edits=(unavailable, surge))
    if pod_set.is_daemon:
        yield one_of([both])
    elif pod_set.workload.controller == "Deployment" and pod_set.workload.strategy.type == "RollingUpdate":
        yield one_of([one, both])


def default_scheduler(pod_set: PodSet) -> Iterator[FixCandidates]:
    edit, gives_up = spec_edit(pod_set, ("schedulerName",), None), "the default scheduler then places it"
    yield one_of([Change("remove-field", "remove schedulerName", (edit,), gives_up=gives_up, rank=Sacrifice.GUARANTEE)])
