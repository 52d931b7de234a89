"""Pods and objects that a ResourceQuota refuses."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.already_running import for_update
from schedlint.checks.consequences import consequences
from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import listed, not_proved
from schedlint.kube.governance import ResourceQuota
from schedlint.kube.quantity import describe_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.quotas import Account, Charge

RULE = "quota-exceeded"


def account_text(account: Account) -> str:
    return f"{account.quota.ref} allows {describe_quantity(account.name, account.hard)} {account.name}"


def _late(quota: ObjectRef) -> str:
    return f"{quota} is applied with these manifests, and what is created first may get past it"


def _may_get_past(quota: ResourceQuota, ref: ObjectRef, admitted: Admitted | None, context: Context) -> bool:
    """A new quota holds only once its controller has counted, and kubectl itself can be quicker than that."""
    if admitted and admitted.is_replaced:
        return context.world.admission.arrives_late(quota, ref)
    return context.world.cluster.objects.get(ResourceQuota, quota.ref) != quota


def _unstated(context: Context) -> Iterator[Finding]:
    for admitted, lacking in context.world.ledger.unstated.items():
        first = lacking[0]
        late = [_late(first.quota.ref)] if _may_get_past(first.quota, admitted.ref, admitted, context) else []
        doubts = [*late, *admitted.doubts]
        if context.cluster is None:
            doubts.append("without an inventory, the namespace may have a LimitRange that fills these in")
        names = list(dict.fromkeys(each.name for each in lacking if each.container == first.container))
        finding = Finding(
            RULE,
            f"{first.quota.ref} refuses its pods: every container must state {listed(names)}",
            Location(admitted.ref, (*admitted.workload.spec_path, *first.path), f'"{first.container}" does not'),
            "warning" if doubts else "error",
            related=consequences(context).get(admitted.ref, ()),
            notes=tuple(not_proved(doubts)),
            fixes=("state them, init containers too, or add a LimitRange with defaults",),
        )
        yield for_update(finding, admitted)


def _is_proved(account: Account, own: list[Charge]) -> bool:
    """Jobs finish, so one is refused for good only if a single pod is too much."""
    residents = sum(each.each * each.number for each in account.charges if each not in own and not each.finishes)
    return account.lasting > account.hard or any(residents + each.each > account.hard for each in own)


def _unsure_charges(account: Account, subject: Charge, context: Context) -> Iterator[str]:
    """The other workloads that may hold less of the quota than they ask for."""
    others = [each.admitted for each in account.charges if each.admitted and each is not subject]
    for admitted in others if context.cluster else ():
        if admitted.workload.ordered and any(admitted in run.waiting for run in context.applied.runs):
            yield f"{admitted.ref} makes no more pods while one is Pending"
        elif not (admitted.is_replaced or admitted.workload.finishes) and context.prover.setting.is_removable(admitted):
            yield f"{admitted.ref} may be preempted"


def _overdrawn(account: Account, own: list[Charge], subject: Charge, context: Context) -> Finding:
    admitted, name = subject.admitted, account.name
    doubts = [doubt for each in own if each.admitted for doubt in each.admitted.doubts]
    if any(_may_get_past(account.quota, each.ref, each.admitted, context) for each in own):
        doubts.append(_late(account.quota.ref))
    doubts += _unsure_charges(account, subject, context)
    wanted = describe_quantity(name, sum(each.each * each.number for each in account.charges))
    shares = [f"{each.ref} {each.number} x {describe_quantity(name, each.each)}" for each in account.charges]
    is_certain = _is_proved(account, own) and not doubts
    if admitted is None:
        message, at = "it is over the namespace's quota", Location(subject.ref, ("metadata", "name"))
    else:
        refused = (
            f"{admitted.desired - admitted.created} of {admitted.desired} pods" if admitted.desired > 1 else "the pod"
        )
        message = f"{refused} {'will' if is_certain else 'may'} be refused by {account.quota.ref}"
        at = Location(
            subject.ref,
            admitted.workload.replicas_path,
            f"each counts {describe_quantity(name, subject.each)} toward {name}",
        )
    related = [each.ref for each in own] + [ref for each in own for ref in consequences(context).get(each.ref, ())]
    return Finding(
        RULE,
        message,
        at,
        "error" if is_certain else "warning",
        related=tuple(ref for ref in dict.fromkeys(related) if ref != subject.ref),
        notes=(
            f"{account_text(account)}, and {wanted} is wanted: {listed(shares)}",
            *(admitted.defaults if admitted else ()),
            *not_proved(doubts),
        ),
        fixes=(f"raise {name} in {account.quota.ref} to {wanted}, or ask for less",),
    )


def check(context: Context) -> Iterator[Finding]:
    yield from _unstated(context)
    world, reported = context.world, set[ObjectRef]()
    for account in world.ledger.accounts:
        own = [each for each in account.charges if each.ref in context.manifests]
        limited = [each for each in own if each.admitted and world.ledger.limited.get(each.admitted) is account]
        new = [each for each in own if each.admitted is None and each.ref not in world.cluster.objects]
        subjects = limited or (new[-1:] if account.used > account.hard else [])
        if subjects and subjects[0].ref not in reported:
            reported.add(subjects[0].ref)
            yield _overdrawn(account, own, subjects[0], context)


CHECKS = (Check((RULE,), check),)
