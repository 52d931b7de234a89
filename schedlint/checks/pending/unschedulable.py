"""One issue for each cause that leaves pods Pending."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import Shortfall
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.pending.contradictory_constraints import contradiction
from schedlint.checks.pending.explanation import explain
from schedlint.checks.phrases import amount_of, compared, domain_noun, nodes_called
from schedlint.checks.reporting import for_update, merged
from schedlint.diagnostics.issue import WILL_OR_MAY, Issue, Location, has_error
from schedlint.diagnostics.words import counted, listed
from schedlint.kube.quantity import PODS
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.plugins.node_resources_fit import ResourceConstraint
from schedlint.simulation.diagnosis import Diagnosis
from schedlint.simulation.placement import Placement

RULES = (
    "no-matching-node", "untolerated-taint", "request-exceeds-node", "insufficient-capacity",
    "anti-affinity-exceeds-domains", "pod-affinity-unsatisfiable", "spread-unsatisfiable", "host-port-conflict",
    "volume-conflict", "node-name-unusable", "order-dependent", "unschedulable",
)  # fmt: skip


def _verb(shortfall: Shortfall, *, plural: bool = False) -> str:
    if shortfall.certainty.is_certain:
        return "will"
    return "are likely to" if plural else "is likely to"


def _message(shortfall: Shortfall, placement: Placement) -> str:
    subject, proof = shortfall.pod_set, shortfall.certainty.proof
    total = placement.desired(subject)
    verb = _verb(shortfall, plural=shortfall.missing != 1)
    fate = "stay Pending"
    if subject.spec.node_name in placement.state.nodes.number:
        fate = "be refused by the kubelet"
    noun = "pods" if subject.is_daemon or subject.workload.finishes else "replicas"
    pods = "the pod" if total == 1 else f"{shortfall.missing} of {total} {noun}"
    named = "" if subject.workload.name == subject.ref.name else f" of {subject.workload.name}"
    noun, pods = noun + named, pods + named
    if not shortfall.certainty.in_every_order:
        return f"{pods} can {fate}, depending on the order of scheduling"
    if proof and (competitors := shortfall.competitors):
        others = competitors[0].ref if len(competitors) == 1 else counted(len(competitors), "other workload")
        if others == subject.ref:
            return f"its sets of pods do not fit together, so some pods {_verb(shortfall, plural=True)} {fate}"
        return f"it does not fit beside {others}, so some pods {_verb(shortfall, plural=True)} {fate}"
    if subject.is_changed:
        return f"its update cannot finish: a new pod {_verb(shortfall)} {fate}"
    if proof and proof.short < shortfall.missing and not subject.workload.finishes:
        return f"at least {proof.short} of {total} {noun} {verb} {fate} ({shortfall.missing} in the simulation)"
    if subject.workload.finishes and shortfall.missing < total:
        return f"{pods} {verb} {fate} until the first ones finish"
    return f"{pods} {verb} {fate}"


def _largest_first(shortfall: Shortfall) -> Shortfall:
    """Of many competitors, those that ask for most of what is short are the ones to name."""
    constraint = shortfall.diagnosis and shortfall.diagnosis.constraint
    resource = constraint.resource if isinstance(constraint, ResourceConstraint) else PODS
    competitors = sorted(shortfall.competitors, key=lambda other: -other.desired * other.pod.requests.get(resource, 0))
    return shortfall._replace(competitors=tuple(competitors))


def _arithmetic(shortfall: Shortfall, analysis: Analysis) -> Iterator[str]:
    proof = shortfall.certainty.proof
    if proof is None or proof.arithmetic is None or len(proof.members) < 2:
        return
    what, wanted, available, nodes = proof.arithmetic
    named = nodes_called(analysis.plane.nodes, nodes)
    if proof.method == "resources":
        asked, offered = compared(what, wanted, available)
        yield f"together they ask for {amount_of(what, asked)}, and can have {offered} on {named}"
    elif proof.method == "exclusion":
        noun = domain_noun(what)
        yield f"together they have {wanted} pods that each need a {noun} of their own, and {counted(available, noun)}"
    else:
        yield f"together they have {wanted} pods that need port {what}, and only {named} to run on"


def _certainty(shortfall: Shortfall, diagnosis: Diagnosis, analysis: Analysis) -> Iterator[str]:
    yield from shortfall.certainty.notes
    if shortfall.certainty.proof is not None:
        if any(pod_set.pod.priority <= shortfall.pod_set.pod.priority for pod_set in shortfall.competitors):
            pods = counted(shortfall.missing, "pod")
            yield f"timing decides whose pods are left over; in one simulated order, it was {pods} of this workload"
        return
    if diagnosis.cause is Cause.AFFINITY and not diagnosis.parties and "Pod" not in analysis.plane.cluster.complete:
        yield "not proved: the cluster may run such a pod; add it to the inventory, or list Pod under `complete`"
    elif (
        shortfall.certainty.in_every_order
        and not shortfall.certainty.doubts
        and not shortfall.pod_set.workload.finishes
    ):
        yield "not proved, but it happened in every simulated order"
    placements = analysis.applied.placements
    if not shortfall.certainty.in_every_order:
        failed = sum(any(pod_set in placement.waiting for pod_set in shortfall.pod_sets) for placement in placements)
        yield f"it happened in {failed} of {len(placements)} simulated orders; the order of the files decides nothing"


def _issue(shortfall: Shortfall, analysis: Analysis) -> Issue:
    subject, workload = shortfall.pod_set, shortfall.pod_set.workload
    assert shortfall.diagnosis and shortfall.placement
    why = explain(subject, shortfall.diagnosis, analysis.plane)
    at, also = why.at, tuple[Location, ...]()
    is_own_count = workload.replicas_written and not subject.is_rescaled
    if why.per_replica and is_own_count and subject.desired > 1 and shortfall.missing < subject.desired:
        at, also = Location(subject.ref, workload.replicas_path, why.per_replica), (why.at,)
    notes = [*_arithmetic(shortfall, analysis), *why.notes]
    if subject.autoscaler and not workload.replicas_written:
        notes.append(f"replicas is not set, so the minimum of {subject.autoscaler.ref} stands in for it")
    elif subject.autoscaler and subject.is_rescaled:
        notes.append(f"{subject.autoscaler.ref} moves its {counted(workload.replicas, 'replica')} to {subject.desired}")
    if dependents := dict.fromkeys(dependent.ref for dependent in shortfall.dependents):
        notes.append(f"this can also leave pods Pending in {listed(dependents)}")
    issue = Issue(
        why.rule if shortfall.certainty.in_every_order else "order-dependent",
        _message(shortfall, shortfall.placement),
        at,
        shortfall.certainty.severity,
        also=also,
        related=_largest_first(shortfall).related,
        notes=(*notes, *_certainty(shortfall, shortfall.diagnosis, analysis)),
        event=shortfall.event,
        fixes=why.fixes,
        hedge=WILL_OR_MAY,
        evidence=shortfall,
        cause=why.cause,
    )
    # Apply starts `replicas`, or one pod; the rest come when the autoscaler acts.
    is_scaled = subject.is_rescaled and subject.desired - shortfall.missing >= max(1, workload.replicas)
    issue = issue._replace(outcome="scale-stalls") if is_scaled else issue
    has_new_competitor = not all(pod_set.stays_whole for pod_set in shortfall.competitors)
    if has_new_competitor or (subject.runs_already and not subject.bound_nodes):
        return issue
    return for_update(issue, subject, f"a new pod {_verb(shortfall)} stay Pending")


def _is_reported_elsewhere(shortfall: Shortfall, analysis: Analysis) -> bool:
    subject = shortfall.pod_set
    if contradiction(subject) or analysis.awaited_refusal(shortfall):
        return True
    is_about_volumes = shortfall.diagnosis is not None and shortfall.diagnosis.cause is Cause.VOLUME
    return is_about_volumes and any(claim.fault for claim in subject.pod.claims) and has_error(subject.issues)


@check(*RULES, needs=(INVENTORY,))
def unschedulable(analysis: Analysis) -> Iterator[Issue]:
    return merged(
        _issue(shortfall, analysis)
        for shortfall in analysis.shortfalls
        if not _is_reported_elsewhere(shortfall, analysis)
    )
