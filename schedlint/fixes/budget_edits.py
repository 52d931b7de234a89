"""Proposes ways for a PodDisruptionBudget to allow an eviction."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.controlplane.controllers.disruption import Budget
from schedlint.controlplane.pod_set import PodSet
from schedlint.fixes.candidates import FixCandidates, one_of
from schedlint.kube.changes import Change, FieldEdit, Sacrifice
from schedlint.kube.labels import JOB_KEYS
from schedlint.kube.refs import FieldPath


def for_budget(budget: Budget, pod_set: PodSet, analysis: Analysis) -> Iterator[FixCandidates]:
    if not budget.uncountable:
        has_bare_pods = not all(one.workload.is_scalable for one in budget.owners)
        yield one_of([_allowing(budget, 1), *([_by_number(budget)] if has_bare_pods else [])])
    elif all(one.workload.controller == "Job" for one in budget.uncountable) and len(budget.owners) > len(
        budget.uncountable
    ):
        requirement = {"key": JOB_KEYS[0], "operator": "DoesNotExist"}
        text, gives_up = f"leave the pods of Jobs out of {budget.ref}", "a drain may then interrupt a Job"
        yield one_of([_narrowed(budget, requirement)._replace(text=text, gives_up=gives_up)])
    else:
        yield one_of([_by_number(budget)])
    if pod_set.from_manifests:
        yield from _one_more_replica(pod_set)
    yield from _apart_from_others(budget, analysis)


def more_at_once(budget: Budget) -> Iterator[FixCandidates]:
    """For a drain whose evicted pods have nowhere to go: the budget has to do without all those of one node."""
    pods = budget.expected()
    least = pods - (budget.required() or 0) + 1
    yield FixCandidates(pods - least, lambda number: _allowing(budget, least + number), is_monotone=True)


def _edits(budget: Budget, **fields: int | None) -> tuple[FieldEdit, ...]:
    """An operator's budget is set in its resource."""
    rule = budget.rule
    path: FieldPath = rule.spec_path if rule.owner else ("spec",)
    return tuple(FieldEdit(rule.owner or budget.ref, (*path, name), value) for name, value in fields.items())


def _allowing(budget: Budget, down: int) -> Change:
    replaces = " in place of minAvailable" if budget.rule.min_available else ""
    pods = sum(max(1, one.autoscaler.minimum) if one.autoscaler else count for one, count in budget.owners.items())
    rank, gives_up = Sacrifice.SLACK, "one pod at a time is down during a drain"
    if pods == 1:
        rank, gives_up = Sacrifice.GUARANTEE, "its only pod is down during a drain"
    elif down > 1:
        is_stateful = any(one.workload.controller == "StatefulSet" for one in budget.owners)
        rank = Sacrifice.LAST_RESORT if is_stateful or 2 * down > pods else Sacrifice.CAPACITY
        gives_up = f"{down} of its {pods} pods may be down at once during a drain"
    text = f"set maxUnavailable: {down}{replaces} in {budget.ref}"
    return Change("budget", text, _edits(budget, minAvailable=None, maxUnavailable=down), gives_up=gives_up, rank=rank)


def _by_number(budget: Budget) -> Change:
    """Pods with no replica count to read can have only a whole `minAvailable`."""
    least = sum(budget.owners.values()) - 1
    replaces = " in place of maxUnavailable" if budget.rule.max_unavailable else ""
    text = f"set minAvailable: {least}{replaces} in {budget.ref}"
    edits = _edits(budget, maxUnavailable=None, minAvailable=least)
    return _allowing(budget, 1)._replace(text=text, edits=edits)


def _one_more_replica(pod_set: PodSet) -> Iterator[FixCandidates]:
    scaler, workload = pod_set.autoscaler, pod_set.workload
    rank, gives_up = Sacrifice.SLACK, "one more pod takes room"
    if workload.controller == "StatefulSet" or pod_set.pod.claims:
        rank, gives_up = Sacrifice.CAPACITY, "it keeps data, so it must be set up for one more member"
    elif workload.strategy.type == "Recreate" and pod_set.desired == 1:
        rank, gives_up = Sacrifice.CAPACITY, "it is written to run alone, so it must be safe to run twice"
    if scaler and max(1, scaler.minimum) < scaler.maximum and not workload.replicas_written:
        more = max(1, scaler.minimum) + 1
        edit, text = FieldEdit(scaler.ref, scaler.minimum_path, more), f"set {scaler.minimum_path[-1]}: {more}"
        yield one_of([Change("replicas", f"{text} in {scaler.ref}", (edit,), gives_up=gives_up, rank=rank)])
    elif not scaler and workload.is_scalable:
        edit = FieldEdit(pod_set.ref, workload.replicas_path, pod_set.desired + 1)
        text = f"run {pod_set.desired + 1} replicas of {pod_set.ref}"
        yield one_of([Change("replicas", text, (edit,), gives_up=gives_up, rank=rank)])


def _apart_from_others(budget: Budget, analysis: Analysis) -> Iterator[FixCandidates]:
    """Where two budgets cover one pod, the broader leaves out the pods that the narrower names by a label."""
    overlap = {other: None for pod in budget.pods for other in analysis.plane.budgets.of[pod]}
    if len(overlap) != 2:
        return
    narrow, broad = sorted(overlap, key=lambda one: len(one.pods))
    rest = [pod for pod in broad.pods if pod not in narrow.pods]
    for key, value in narrow.rule.selector.match_labels if rest and narrow.rule.selector else ():
        if all(pod.labels.get(key) != value for pod in rest):
            change = _narrowed(broad, {"key": key, "operator": "NotIn", "values": [value]})
            text, gives_up = f"leave {key}={value} out of {broad.ref}", f"only {narrow.ref} then protects those pods"
            yield one_of([change._replace(text=text, gives_up=gives_up)])


def _narrowed(budget: Budget, requirement: object) -> Change:
    position = len(budget.rule.selector.expressions) if budget.rule.selector else 0
    return Change(
        "selector", "", (FieldEdit(budget.ref, ("spec", "selector", "matchExpressions", position), requirement),)
    )
