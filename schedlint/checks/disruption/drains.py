"""Evictions that a PodDisruptionBudget refuses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Evidence, Finding, Location
from schedlint.checks.pending.explanation import explain
from schedlint.checks.phrases import listed
from schedlint.kube.refs import ObjectRef
from schedlint.kube.words import counted
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.budgets import Budget
from schedlint.simulation.drains import blocked_drains

RULE = "drain-blocks"
_REFUSAL = "Cannot evict pod as it would violate the pod's disruption budget."


def _evicted(budget: Budget) -> list[Admitted]:
    """The workloads whose pods a drain would evict. It leaves a DaemonSet's alone."""
    return [each for each in budget.owners if not each.is_daemon and not each.pod.spec.gates]


def _finding(budgets: Sequence[Budget], message: str, field: str, label: str, context: Context) -> Finding | None:
    """It points at the budget if the manifests hold it, and else at a workload of theirs that it covers."""
    owners = [each for budget in budgets for each in _evicted(budget) if each.own]
    refs = [each.ref for each in budgets if each.ref in context.manifests] + [each.ref for each in owners]
    if not refs:
        return None
    budget = next((each for each in budgets if each.ref == refs[0]), budgets[0])
    at = Location(budget.ref, ("spec", field), label)
    if refs[0] != budget.ref:
        at, message = Location(refs[0], owners[0].workload.replicas_path, label), f"under {budget.ref}, {message}"
    evidence = Evidence(owners[0] if owners else None, budget=budget)
    return Finding(RULE, message, at, related=tuple(dict.fromkeys(refs))[1:], evidence=evidence)


def _bound(budget: Budget) -> tuple[str, str]:
    rule = budget.rule
    if rule.max_unavailable is not None:
        return "maxUnavailable", str(rule.max_unavailable)
    return "minAvailable", str(rule.min_available)


def _never_allows(budget: Budget) -> tuple[str, str, tuple[str, ...]] | None:
    """The label, the fix and the notes, if the budget allows no eviction even when every pod is up."""
    field, value = _bound(budget)
    if uncountable := budget.uncountable:
        label = f"{field} {value} needs a replica count, and {listed(each.ref for each in uncountable)} has none"
        return label, "select only pods of scalable workloads, or use an integer minAvailable", ()
    if budget.required() is None:
        return "a budget with neither bound allows nothing", "set maxUnavailable: 1", ()
    smallest = {each: max(1, each.autoscaler.minimum) for each in budget.owners if each.autoscaler}
    for sizes in ({}, smallest) if smallest else ({},):
        pods, required = sum(sizes.get(each, n) for each, n in budget.owners.items()), budget.required(sizes) or 0
        if pods <= required:
            rounded = " (percentages round up)" if value.endswith("%") else ""
            notes = tuple(f"this is with {each.ref} at its autoscaler's minimum of {n}" for each, n in sizes.items())
            label = f"{required} of {counted(pods, 'pod')} must stay up{rounded}"
            return label, "use maxUnavailable: 1, or run more replicas", notes
    return None


def _by_arithmetic(context: Context, blocked: set[Budget]) -> Iterator[Finding | None]:
    budgets = context.world.budgets
    for budget in budgets.all:
        if _evicted(budget) and not budget.is_unknown and (found := _never_allows(budget)):
            blocked.add(budget)
            message = f"no pod of {listed(each.ref for each in _evicted(budget))} can be evicted, so a drain hangs"
            finding = _finding([budget], message, _bound(budget)[0], found[0], context)
            yield finding and finding._replace(fixes=(found[1],), notes=found[2], event=_REFUSAL)
    shared: dict[tuple[Budget, ...], dict[ObjectRef, None]] = {}
    for pod, covering in budgets.of.items():
        if len(covering) > 1 and (admitted := context.world.admitted_of[pod]) in _evicted(covering[0]):
            shared.setdefault(tuple(covering), {})[admitted.ref] = None
    for overlap, owners in shared.items():
        blocked.update(overlap)
        message = f"the pods of {listed(owners)} are under {len(overlap)} budgets, so none can be evicted"
        finding = _finding(
            overlap, message, "selector", f"{listed(each.ref.name for each in overlap)} overlap", context
        )
        yield finding and finding._replace(fixes=("narrow the selectors, so that each pod has one budget",))


def _by_simulation(context: Context, blocked: set[Budget]) -> Iterator[Finding | None]:
    whole = context.running
    suspects = [
        each
        for each in context.world.budgets.all
        if each not in blocked and not each.is_unknown and all(o in whole or not o.own for o in each.owners)
    ]
    for budget, (nodes, stuck, diagnosis) in blocked_drains(context.applied, suspects).items():
        message = f"a drain of {listed(nodes)} can hang: an evicted pod is not replaced, so the next is refused"
        finding = _finding([budget], message, _bound(budget)[0], "this is used up by the first evictions", context)
        if finding and not budget.allowed(context.applied.main.state):
            message = "it allows no eviction, since pods that it selects are Pending, so a drain hangs"
            finding = finding._replace(message=message, at=finding.at._replace(label="this is used up already"))
        elif finding and diagnosis and stuck and stuck.own:
            why = explain(stuck, diagnosis, context.world)
            evidence = Evidence(stuck, diagnosis, 1, budget)
            finding = finding._replace(also=(why.at,), notes=why.notes, event=diagnosis.event, evidence=evidence)
        yield finding and finding._replace(nodes=tuple(nodes), fixes=("leave room for a node's pods elsewhere",))


def check(context: Context) -> Iterator[Finding]:
    blocked: set[Budget] = set()
    yield from filter(None, _by_arithmetic(context, blocked))
    if context.cluster and context.world.budgets.all:
        yield from filter(None, _by_simulation(context, blocked))


CHECKS = (Check((RULE,), check),)
