"""Explains a pod that no Karpenter NodePool will make a node for."""

from __future__ import annotations

from schedlint.checks.pending.plugins.attempt import Explanation, FailedAttempt
from schedlint.checks.pending.plugins.node_resources_fit import request_arithmetic, request_at
from schedlint.checks.pending.plugins.taint_toleration import steering_path
from schedlint.checks.phrases import amount_of, domain_noun
from schedlint.checks.sites import ANTI_AFFINITY_TERMS
from schedlint.controlplane.autoscaling.domains import DomainLimit
from schedlint.controlplane.autoscaling.instance_catalog import NODES
from schedlint.controlplane.autoscaling.limits import needs_own_node
from schedlint.controlplane.autoscaling.node_request import volume_asking
from schedlint.controlplane.autoscaling.offers import Objection, OverLimit, TooFewValues, TooLarge, UnknownKey
from schedlint.controlplane.autoscaling.provisioner import Provisioner
from schedlint.diagnostics.issue import Location
from schedlint.diagnostics.words import counted, listed, sentence
from schedlint.kube.quantity import CPU, MILLI, PODS, describe_quantity, rounded_quantity
from schedlint.kube.selectors import Requirement
from schedlint.kube.taints import Taint
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.pod import Term

_MOST_REFUSALS = 4


def _named(provisioner: Provisioner) -> str:
    return f'NodePool "{provisioner.pool.name}"'


def _limit(provisioner: Provisioner, resource: str) -> str:
    amount = provisioner.limits[resource]
    if provisioner.pool.replicas is not None:
        return f"{_named(provisioner)} keeps {counted(amount // MILLI, 'node')}, whatever is Pending"
    return f"{_named(provisioner)} has a limit of {describe_quantity(resource, amount)} {resource}"


def _size(provisioner: Provisioner, reason: TooLarge) -> str:
    resource = reason.resource
    whole, allocatable, daemons, left = (
        rounded_quantity(resource, max(0, amount), finely=True)
        for amount in (reason.capacity, reason.allocatable, reason.daemons, reason.allocatable - reason.daemons)
    )
    if reason.allocatable or reason.capacity:
        steps = [f"{whole}, or {allocatable} after overhead" if reason.capacity > reason.allocatable else allocatable]
        steps += [f"less {daemons} for DaemonSets"] if reason.daemons else []
        arithmetic = f" ({', '.join(steps)})" if steps != [left] else ""
        found = f"the largest type that {_named(provisioner)} allows it, {reason.largest}, "
        found += f"has {amount_of(resource, left)} for it{arithmetic}"
    else:
        found = f"no type that {_named(provisioner)} allows it has {resource}, not even the largest, {reason.largest}"
    return f"{found}; " + (
        f"the smallest that would do is {reason.smallest}" if reason.smallest else "no type would do"
    )


def _refusal(provisioner: Provisioner, objection: Objection) -> str:
    pool = _named(provisioner)
    match objection.reason:
        case Taint() as taint:
            return f"{pool} has the taint {taint}"
        case UnknownKey(requirement):
            return f"{pool} makes no node with {requirement}: Karpenter denies a key that it does not know"
        case TooLarge() as reason:
            return _size(provisioner, reason)
        case TooFewValues(key, found, fewest):
            return f"{pool} needs {fewest} values of {key} to choose from (minValues), and the pod leaves it {found}"
        case OverLimit(resource):
            return _limit(provisioner, resource) + ("" if resource == NODES else ", and a node for the pod has more")
        case requirement:
            return f"{pool} makes no node with {requirement}"


def _nearest_first(attempt: FailedAttempt) -> list[tuple[Provisioner, Objection]]:
    return sorted(attempt.plane.node_pools.objections(attempt.pod).items(), key=lambda pair: -pair[1].nearness)


def refusals(attempt: FailedAttempt) -> list[str]:
    return [_refusal(*pair) for pair in _nearest_first(attempt)[:_MOST_REFUSALS]]


def pool_refusal(attempt: FailedAttempt) -> Explanation | None:
    """For a pod that gets further with some NodePool than with any node."""
    if attempt.diagnosis.exhausted:
        return _exhausted(attempt)
    objections = _nearest_first(attempt)
    is_turned_away = attempt.diagnosis.cause in (Cause.NO_MATCH, Cause.TAINT) or not attempt.candidates
    if not (objections and is_turned_away):
        return None
    (provisioner, (reason, _)), (nearest, *others) = objections[0], refusals(attempt)
    notes, cause = (*others, *attempt.pod_set.defaults), f"Karpenter makes no node for it: {nearest}."
    if isinstance(reason, TooLarge):
        need = amount_of(reason.resource, describe_quantity(reason.resource, attempt.pod.requests[reason.resource]))
        at = request_at(attempt, reason.resource, f"no instance type of {_named(provisioner)} has this much free")
        fix = f"let the NodePool use {reason.smallest}, or ask for less" if reason.smallest else "ask for less"
        notes = (*notes, *request_arithmetic(attempt, reason.resource))
        return Explanation("request-exceeds-node", at, notes, (fix,), cause=f"It needs {need}; {nearest}.")
    if isinstance(reason, TooFewValues):
        at = _label_at(attempt, reason.key, f"this leaves {counted(reason.found, 'value')} of {reason.key}")
        return Explanation(
            "no-matching-node", at, notes, ("let the pod take more values, or lower minValues",), cause=cause
        )
    if isinstance(reason, OverLimit):
        at = request_at(attempt, _asked(attempt, reason.resource), _limit(provisioner, reason.resource))
        return Explanation("insufficient-capacity", at, notes, (_raise_limit(provisioner),), cause=cause)
    return None if attempt.candidates else _no_pool(attempt)


def _no_pool(attempt: FailedAttempt) -> Explanation:
    """For a cluster that has only NodePools, none of which suits the pod."""
    reasons = [objection.reason for _, objection in _nearest_first(attempt)]
    nearest, *others = refusals(attempt)
    notes, cause = tuple(others), f"Karpenter makes no node for it: {nearest}."
    if taints := [taint for taint in reasons if isinstance(taint, Taint)]:
        at = attempt.at(steering_path(attempt), f"no toleration for {listed(dict.fromkeys(taints))}")
        return Explanation(
            "untolerated-taint", at, notes, ("tolerate the taint, or add a NodePool without it",), cause=cause
        )
    unmet = (reason.requirement if isinstance(reason, UnknownKey) else reason for reason in reasons)
    requirement = next((reason for reason in unmet if isinstance(reason, Requirement)), Requirement("", ""))
    if claim := volume_asking(attempt.pod, requirement):
        at = Location(attempt.pod_set.ref, claim.path, f"its volume needs a node with {requirement}")
        return Explanation(
            "volume-conflict", at, notes, ("let a NodePool make nodes where the volume is",), cause=cause
        )
    at = _label_at(attempt, requirement.key, "no NodePool can make such a node")
    return Explanation("no-matching-node", at, notes, ("correct the selector, or widen a pool",), cause=cause)


def _label_at(attempt: FailedAttempt, key: str, label: str) -> Location:
    written = attempt.pod_set.workload.spec
    if key in written.node_selector:
        return attempt.at(("nodeSelector", key), label)
    for position, spread in enumerate(written.spread):
        if spread.topology_key == key and not written.required_nodes:
            return attempt.at(("topologySpreadConstraints", position, "topologyKey"), label)
    return attempt.at(steering_path(attempt), label)


def _asked(attempt: FailedAttempt, limit: str) -> str:
    """The request to point at, for a limit."""
    return next(name for name in (limit, CPU, PODS) if name in attempt.pod.requests)


def _raise_limit(provisioner: Provisioner) -> str:
    return f"raise the NodePool's {'limit' if provisioner.pool.replicas is None else 'replicas'}, or ask for less"


def _exhausted(attempt: FailedAttempt) -> Explanation:
    """For a pod that some NodePool suits, but not in these numbers."""
    cause = attempt.diagnosis.exhausted
    assert cause
    if isinstance(cause, DomainLimit):
        return _too_few_domains(attempt, cause)
    resource = _asked(attempt, cause.limit)
    need = amount_of(resource, describe_quantity(resource, attempt.pod.requests[resource]))
    if needs_own_node(attempt.pod):
        resource, need = PODS, "a node of its own"
    notes = ["a limit counts the whole capacity of the pool's nodes, with their overhead and DaemonSets"]
    return Explanation(
        "insufficient-capacity",
        request_at(attempt, resource, "no node can be added for this"),
        (*(() if cause.limit == NODES else notes), *refusals(attempt)),
        (_raise_limit(cause.provisioner),),
        f"each replica needs {need}",
        f"It needs {need}, and Karpenter may add no more nodes: {_limit(cause.provisioner, cause.limit)}.",
    )


def _too_few_domains(attempt: FailedAttempt, limit: DomainLimit) -> Explanation:
    rule = limit.rule
    noun = domain_noun(rule.key if isinstance(rule, Term) else rule.rule.topology_key)
    label = f"the NodePools reach {counted(len(limit.reached), noun)}: {listed(limit.reached)}"
    if isinstance(rule, Term):
        at = attempt.at((*ANTI_AFFINITY_TERMS, rule.position, "topologyKey"), label)
        fixes = (f"let a NodePool use more {noun}s, or make the anti-affinity preferred",)
        need = f"each replica needs a {noun} of its own"
        return Explanation("anti-affinity-exceeds-domains", at, (), fixes, need, sentence(f"{need}, and {label}"))
    if limit.stuck:
        field, cause = "maxSkew", f"counts {noun} {limit.stuck} too, which is full, and where no NodePool adds nodes"
    else:
        field, cause = "minDomains", f"finds fewer {noun}s than minDomains, so each takes at most {rule.rule.max_skew}"
    at = attempt.at(("topologySpreadConstraints", rule.position or 0, field), label)
    fixes = (f"let a NodePool use more {noun}s, or relax {field}",)
    return Explanation("spread-unsatisfiable", at, (), fixes, cause=f"The spread rule {cause}.")
