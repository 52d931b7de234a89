"""One finding for each cause that leaves pods Pending."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.already_running import for_update
from schedlint.checks.consequences import awaited_refusal
from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Evidence, Finding, Location
from schedlint.checks.merging import merged
from schedlint.checks.pending.contradictions import contradiction
from schedlint.checks.pending.explanation import explain
from schedlint.checks.phrases import domain_noun, listed, nodes_named, not_proved
from schedlint.kube.problem import has_error
from schedlint.kube.quantity import PODS, describe_quantity
from schedlint.kube.words import counted
from schedlint.simulation.diagnosis import Cause
from schedlint.simulation.failures import Failure

RULES = (
    "no-matching-node", "untolerated-taint", "request-exceeds-node", "insufficient-capacity",
    "anti-affinity-exceeds-domains", "pod-affinity-unsatisfiable", "spread-unsatisfiable", "host-port-conflict",
    "volume-conflict", "node-name-unusable", "order-dependent", "unschedulable",
)  # fmt: skip


def _verb(failure: Failure, *, plural: bool = False) -> str:
    if failure.is_certain:
        return "will"
    return "are likely to" if plural else "is likely to"


def _message(failure: Failure) -> str:
    subject = failure.subject
    total = failure.run.desired(subject)
    verb = _verb(failure, plural=failure.missing != 1)
    fate = "stay Pending"
    if subject.pod.spec.node_name in failure.run.state.nodes.number:
        fate = "be refused by the kubelet"
    noun = "pods" if subject.is_daemon or subject.workload.finishes else "replicas"
    pods = "the pod" if total == 1 else f"{failure.missing} of {total} {noun}"
    if not failure.always:
        return f"{pods} can {fate}, depending on the order of scheduling"
    if failure.proof and failure.rivals:
        rivals = list(failure.rivals)
        others = rivals[0].ref if len(rivals) == 1 else counted(len(rivals), "other workload")
        return f"it does not fit beside {others}, so some pods {_verb(failure, plural=True)} {fate}"
    if subject.is_changed:
        return f"its update cannot finish: a new pod {_verb(failure)} {fate}"
    if failure.proof and failure.proof.short < failure.missing and not subject.workload.finishes:
        return f"at least {failure.proof.short} of {total} {noun} {verb} {fate} ({failure.missing} in the simulation)"
    if subject.workload.finishes and failure.missing < total:
        return f"{pods} {verb} {fate} until the first ones finish"
    return f"{pods} {verb} {fate}"


def _arithmetic(failure: Failure, context: Context) -> Iterator[str]:
    proof = failure.proof
    if proof is None or proof.arithmetic is None or len(proof.members) < 2:
        return
    what, wanted, available, nodes = proof.arithmetic
    named = nodes_named(context.world.nodes, nodes)
    if proof.method == "resources":
        unit = "pod slots" if what == PODS else what
        amounts = describe_quantity(what, wanted), describe_quantity(what, available)
        yield f"together they ask for {amounts[0]} {unit}, and {amounts[1]} is to be had on {named}"
    elif proof.method == "exclusion":
        yield f"together they have {wanted} pods that repel each other, and {counted(available, domain_noun(what))}"
    else:
        yield f"together they have {wanted} pods that need port {what}, and {named}"


def _certainty(failure: Failure, context: Context) -> Iterator[str]:
    yield from not_proved(failure.doubts)
    diagnosis = failure.diagnosis
    if failure.proof is not None:
        if any(each.pod.priority <= failure.subject.pod.priority for each in failure.rivals):
            yield f"which of them loses depends on timing; in one order, {counted(failure.missing, 'pod')} of this one"
        return
    if diagnosis.cause is Cause.AFFINITY and not diagnosis.parties and "Pod" not in context.world.cluster.complete:
        yield "not proved: the cluster may run such a pod; add it to the inventory, or list Pod under `complete`"
    elif failure.always and not failure.doubts and not failure.subject.workload.finishes:
        yield "not proved, but it happened in every simulated order"
    runs = context.applied.runs
    if not failure.always:
        failed = sum(any(each in run.waiting for each in failure.everyone) for run in runs)
        yield f"it happened in {failed} of {len(runs)} simulated orders; file order does not fix scheduling order"


def finding_for(failure: Failure, context: Context) -> Finding:
    subject, workload = failure.subject, failure.subject.workload
    why = explain(subject, failure.diagnosis, context.world)
    at, also = why.at, tuple[Location, ...]()
    if why.per_replica and workload.replicas_written and subject.desired > 1 and failure.missing < subject.desired:
        at, also = Location(subject.ref, workload.replicas_path, why.per_replica), (why.at,)
    notes = [*_arithmetic(failure, context), *why.notes]
    if subject.autoscaler and not workload.replicas_written:
        notes.append(f"replicas is not set, so the minimum of {subject.autoscaler.ref} stands in for it")
    if failure.casualties:
        notes.append(f"it can also leave Pending: {listed(each.ref for each in failure.casualties)}")
    finding = Finding(
        why.rule if failure.always else "order-dependent",
        _message(failure),
        at,
        "error" if failure.is_certain else "warning",
        also=also,
        related=tuple(each.ref for each in failure.everyone[1:]),
        notes=(*notes, *_certainty(failure, context)),
        event=failure.diagnosis.event,
        fixes=why.fixes,
        evidence=Evidence(subject, failure.diagnosis, failure.missing),
    )
    # Without `replicas`, apply starts one pod; the rest come when the autoscaler acts.
    is_scaled = subject.autoscaler and not workload.replicas_written and failure.missing < subject.desired
    finding = finding._replace(outcome="scale-stalls") if is_scaled else finding
    has_new_rival = not all(each.stays_whole for each in failure.rivals)
    if has_new_rival or (subject.runs_already and not subject.seats):
        return finding
    return for_update(finding, subject, f"a new pod {_verb(failure)} stay Pending")


def _is_reported_elsewhere(failure: Failure, context: Context) -> bool:
    subject = failure.subject
    if contradiction(subject) or awaited_refusal(failure, context):
        return True
    is_about_a_claim = failure.diagnosis.cause is Cause.VOLUME and any(each.fault for each in subject.pod.claims)
    return is_about_a_claim and has_error(subject.problems)


def check(context: Context) -> Iterator[Finding]:
    return merged(finding_for(each, context) for each in context.failures if not _is_reported_elsewhere(each, context))


CHECKS = (Check(RULES, check, needs_inventory=True),)
