"""Evictions that a PodDisruptionBudget refuses."""

from collections.abc import Iterator, Sequence

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import Shortfall
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.pending.explanation import explain
from schedlint.controlplane.controllers.disruption import Budget
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location, not_proved
from schedlint.diagnostics.words import counted, listed
from schedlint.kube.refs import ObjectRef

RULE = "drain-blocks"
_REFUSAL = "Cannot evict pod as it would violate the pod's disruption budget."


def _evicted(budget: Budget) -> list[PodSet]:
    """The workloads whose pods a drain would evict. It leaves a DaemonSet's alone."""
    return [pod_set for pod_set in budget.owners if not pod_set.is_daemon and not pod_set.spec.gates]


def _issue(budgets: Sequence[Budget], message: str, field: str, label: str, analysis: Analysis) -> Issue | None:
    """It points at the budget if the manifests hold it, and else at a workload of theirs that it covers."""
    owners = [pod_set for budget in budgets for pod_set in _evicted(budget) if pod_set.from_manifests]
    refs = [budget.ref for budget in budgets if budget.ref in analysis.objects] + [pod_set.ref for pod_set in owners]
    if not refs:
        return None
    # An inventory's budget beside an operator's may be that very one, under another name.
    budget = min(budgets, key=lambda budget: (budget.ref != refs[0], not budget.rule.owner))
    at = Location(budget.ref, ("spec", field), label)
    if refs[0] != budget.ref:
        at, message = Location(refs[0], owners[0].workload.replicas_path, label), f"under {budget.ref}, {message}"
        if owner := budget.rule.owner:
            at, children = Location(owner, (*budget.rule.spec_path, field), label), analysis.scenario.children_of(owner)
            if children is None or children.is_operators_choice(at.path):
                return None
    made = [
        f"the operator of {budget.rule.owner} is taken to make {budget.ref}" for budget in budgets if budget.rule.owner
    ]
    evidence = Shortfall("drain", (owners or list(budget.owners))[0], 0, budget=budget)
    related = tuple(ref for ref in dict.fromkeys(refs) if ref != at.ref)
    return Issue(
        RULE, message, at, "warning" if made else None, related=related, notes=not_proved(made), evidence=evidence
    )


def _bound(budget: Budget) -> tuple[str, str]:
    rule = budget.rule
    if rule.max_unavailable is not None:
        return "maxUnavailable", str(rule.max_unavailable)
    return "minAvailable", str(rule.min_available)


def _never_allows(budget: Budget) -> tuple[str, str, tuple[str, ...]] | None:
    """The label, the fix and the notes, if the budget allows no eviction even when every pod is up."""
    field, value = _bound(budget)
    if uncountable := budget.uncountable:
        label = f"{field} {value} needs a replica count, which {listed(owner.ref for owner in uncountable)} lacks"
        return label, "select only pods of scalable workloads, or use an integer minAvailable", ()
    if budget.required() is None:
        return "a budget with neither bound allows nothing", "set maxUnavailable: 1", ()
    smallest = {pod_set: max(1, pod_set.autoscaler.minimum) for pod_set in budget.owners if pod_set.autoscaler}
    for sizes in ({}, smallest) if smallest else ({},):
        pods, required = sum(sizes.get(pod_set, n) for pod_set, n in budget.owners.items()), budget.required(sizes) or 0
        if pods <= required:
            rounded = " (percentages round up)" if value.endswith("%") else ""
            notes = tuple(
                f"this is with {pod_set.ref} at its autoscaler's minimum of {n}" for pod_set, n in sizes.items()
            )
            label = f"{required} of {counted(pods, 'pod')} must stay up{rounded}"
            return label, "use maxUnavailable: 1, or run more replicas", notes
    return None


def _by_arithmetic(analysis: Analysis, blocked: set[Budget]) -> Iterator[Issue | None]:
    budgets = analysis.plane.budgets
    for budget in budgets.all:
        if _evicted(budget) and not budget.is_unknown and (found := _never_allows(budget)):
            blocked.add(budget)
            message = f"no pod of {listed(owner.ref for owner in _evicted(budget))} can be evicted, so a drain hangs"
            issue = _issue([budget], message, _bound(budget)[0], "this allows no eviction", analysis)
            cause = f"A drain evicts pods only as far as {budget.ref} allows, and {found[0]}."
            yield issue and issue._replace(fixes=(found[1],), notes=found[2], event=_REFUSAL, cause=cause)
    shared: dict[tuple[Budget, ...], dict[ObjectRef, None]] = {}
    for pod, covering in budgets.of.items():
        if len(covering) > 1 and (pod_set := analysis.plane.pod_set_of[pod]) in _evicted(covering[0]):
            shared.setdefault(tuple(covering), {})[pod_set.ref] = None
    for overlap, owners in shared.items():
        blocked.update(overlap)
        message = f"the pods of {listed(owners)} are under {len(overlap)} budgets, so none can be evicted"
        issue = _issue(
            overlap, message, "selector", f"{listed(budget.ref.name for budget in overlap)} overlap", analysis
        )
        cause = f"Kubernetes refuses to evict a pod that several budgets cover, as those of {listed(owners)} are."
        yield issue and issue._replace(fixes=("narrow the selectors, so that each pod has one budget",), cause=cause)


def _by_simulation(analysis: Analysis, blocked: set[Budget]) -> Iterator[Issue | None]:
    whole = analysis.running
    suspects = [
        budget
        for budget in analysis.plane.budgets.all
        if budget not in blocked
        and not budget.is_unknown
        and all(o in whole or not o.from_manifests for o in budget.owners)
    ]
    for shortfall in analysis.at_drain(suspects):
        budget, nodes, stuck, diagnosis = shortfall.budget, shortfall.domains, shortfall.pod_set, shortfall.diagnosis
        assert budget
        message = f"a drain of {listed(nodes)} can hang: an evicted pod is not replaced, so the next is refused"
        issue = _issue([budget], message, _bound(budget)[0], "this is used up by the first evictions", analysis)
        if issue and not budget.allowed(analysis.placement.state):
            message = "it allows no eviction, since pods that it selects are Pending, so a drain hangs"
            issue = issue._replace(message=message, at=issue.at._replace(label="this is used up already"))
        elif issue and diagnosis and stuck.from_manifests:
            why = explain(stuck, diagnosis, analysis.plane)
            issue = issue._replace(also=(why.at,), notes=why.notes, event=diagnosis.event, evidence=shortfall)
            issue = issue._replace(cause=f"The pod that replaces an evicted one finds no node. {why.cause}")
        yield issue and issue._replace(nodes=tuple(nodes), fixes=("leave room for a node's pods elsewhere",))


@check(RULE, reads=(INVENTORY,))
def drain_blocks(analysis: Analysis) -> Iterator[Issue]:
    blocked: set[Budget] = set()
    yield from filter(None, _by_arithmetic(analysis, blocked))
    if analysis.cluster and analysis.plane.budgets.all:
        yield from filter(None, _by_simulation(analysis, blocked))
