"""A PodDisruptionBudget that selects no known pod."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.ineffective import resemblance
from schedlint.checks.ineffective.resemblance import Likeness
from schedlint.checks.written.subject import is_idle
from schedlint.kube.governance import DisruptionBudget
from schedlint.kube.workloads import Workload
from schedlint.scheduler.pod import PodSelector
from schedlint.simulation.admitted import Admitted
from schedlint.source.fields import dig

RULE = "budget-selector-mismatch"
_SELECTOR = ("spec", "selector")
_MOST_COMPARISONS = 50_000


def check(context: Context) -> Iterator[Finding]:
    world = context.world
    empty = [each.rule for each in world.budgets.all if not each.pods and each.ref in context.manifests]
    if not empty:
        return
    by_namespace: dict[str, dict[str, Admitted]] = {}
    for admitted in (*world.residents, *world.own.values()):
        if not admitted.workload.finishes:
            by_namespace.setdefault(admitted.ref.namespace, {})[admitted.ref.name] = admitted
    unsettled = {ref.namespace for ref, each in world.own.items() if resemblance.has_unsettled_labels(each.workload)}
    # The pods of a refused workload are missing for a reason that is already reported.
    unsettled |= {each.ref.namespace for each in context.options.refused.all(Workload)}
    for budget in empty:
        if budget.ref.namespace not in unsettled:
            neighbours = by_namespace.get(budget.ref.namespace, {})
            meant = _by_name(budget, neighbours)
            if meant is None and len(empty) * len(neighbours) <= _MOST_COMPARISONS:
                meant = _by_labels(budget, neighbours, context)
            yield _misses(budget, meant, context) if meant else _elsewhere(budget, context) or _unclaimed(budget)


def _bare_name(budget: DisruptionBudget) -> str:
    return budget.ref.name.removeprefix("pdb-").removesuffix("-pdb").removesuffix("-budget")


def _by_name(budget: DisruptionBudget, neighbours: dict[str, Admitted]) -> Admitted | None:
    return neighbours.get(budget.ref.name) or neighbours.get(_bare_name(budget))


def _by_labels(budget: DisruptionBudget, neighbours: dict[str, Admitted], context: Context) -> Admitted | None:
    selector = budget.selector
    if selector is None:
        return None
    unprotected = [each for each in neighbours.values() if each.pod not in context.world.budgets.of]
    scored = [(resemblance.likeness(selector, each.workload, each.pod.labels), each) for each in unprotected]
    likeness, meant = max(scored, key=lambda pair: pair[0], default=(Likeness.NONE, None))
    return meant if likeness >= Likeness.LIKELY else None


def _misses(budget: DisruptionBudget, meant: Admitted, context: Context) -> Finding:
    if budget.selector is None:
        at = Location(budget.ref, ("spec",), "selector is missing", on_key=True)
    else:
        at = resemblance.at_first_miss(budget.ref, _SELECTOR, budget.selector, meant.pod.labels)
    return Finding(
        RULE,
        f"it selects no pod, so a drain may evict all of {meant.ref} at once",
        at,
        "note" if is_idle(meant, context) else None,
        also=(resemblance.at_labels(meant.workload),) if meant.own else (),
        related=(meant.ref,) if meant.own else (),
        fixes=(resemblance.select_own_pods(meant.workload),),
    )


def _elsewhere(budget: DisruptionBudget, context: Context) -> Finding | None:
    """The workload of its name matches, but is in another namespace."""
    world = context.world
    for pod in world.pods.matching(PodSelector(budget.selector, None)).pods:
        owner = pod.owner
        if owner in world.own and owner.name in (budget.ref.name, _bare_name(budget)) and pod not in world.budgets.of:
            # An object without a namespace may be applied to the other's.
            stated = all(dig(context.document(ref), "metadata", "namespace") for ref in (owner, budget.ref))
            return Finding(
                RULE,
                f"it selects no pod: {owner} matches, but is in another namespace",
                Location(budget.ref, ("metadata", "namespace"), "a budget covers only its own namespace"),
                None if stated else "note",
                related=(owner,),
                fixes=(f"set namespace: {owner.namespace}",),
            )
    return None


def _unclaimed(budget: DisruptionBudget) -> Finding:
    at = Location(budget.ref, _SELECTOR, f"matches nothing in {budget.ref.namespace}")
    return Finding(RULE, "it selects no known pod", at, "note", notes=("an operator may make the pods",))


CHECKS = (Check((RULE,), check),)
