"""Pods and objects that a ResourceQuota refuses."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.reporting import for_update
from schedlint.controlplane.admission.resource_quota import Charge, QuotaEntry
from schedlint.diagnostics.issue import WILL_OR_MAY, Issue, Location
from schedlint.diagnostics.words import listed
from schedlint.kube.quantity import describe_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.proofs.quota import prove_overdrawn, prove_unstated

RULE = "quota-exceeded"


def _unstated(analysis: Analysis) -> Iterator[Issue]:
    for pod_set, lacking in analysis.plane.quotas.unstated.items():
        first = lacking[0]
        certainty = prove_unstated(pod_set, first.quota, analysis.plane, analysis.cluster and analysis.prover)
        names = list(dict.fromkeys(unstated.name for unstated in lacking if unstated.container == first.container))
        issue = Issue(
            RULE,
            f"{first.quota.ref} refuses its pods: every container must state {listed(names)}",
            pod_set.at(first.path, f'container "{first.container}" does not'),
            certainty.severity,
            related=analysis.dependents_of(pod_set.ref),
            notes=certainty.notes,
            fixes=("state them, init containers too, or add a LimitRange with defaults",),
        )
        yield for_update(issue, pod_set)


def _payer(charge: Charge) -> str:
    return charge.pod_set.workload.title if charge.pod_set else str(charge.ref)


def _overdrawn(entry: QuotaEntry, own: list[Charge], subject: Charge, analysis: Analysis) -> Issue:
    pod_set, name = subject.pod_set, entry.name
    certainty = prove_overdrawn(entry, subject, analysis.plane, analysis.cluster and analysis.prover)
    wanted = describe_quantity(name, sum(charge.total for charge in entry.charges))
    largest = sorted(entry.charges, key=lambda charge: -charge.total)
    shares = [f"{_payer(charge)} {charge.number} x {describe_quantity(name, charge.cost)}" for charge in largest]
    if pod_set is None:
        message, at = "it is over the namespace's quota", Location(subject.ref, ("metadata", "name"))
    else:
        refused = f"{pod_set.desired - pod_set.created} of {pod_set.desired} pods" if pod_set.desired > 1 else "the pod"
        refused += "" if pod_set.workload.name == pod_set.ref.name else f" of {pod_set.workload.name}"
        message = f"{refused} {'will' if certainty.is_certain else 'may'} be refused by {entry.quota.ref}"
        at = Location(
            subject.ref,
            pod_set.workload.replicas_path,
            f"each counts {describe_quantity(name, subject.cost)} toward {name}",
        )
    related = [charge.ref for charge in own] + [ref for charge in own for ref in analysis.dependents_of(charge.ref)]
    return Issue(
        RULE,
        message,
        at,
        certainty.severity,
        related=tuple(ref for ref in dict.fromkeys(related) if ref != subject.ref),
        cause=f"{entry}, and {wanted} is wanted: {listed(shares)}.",
        notes=(*(pod_set.defaults if pod_set else ()), *certainty.notes),
        fixes=(f"raise {name} in {entry.quota.ref} to {wanted}, or ask for less",),
        hedge=WILL_OR_MAY,
    )


def _lowered(entry: QuotaEntry, own: list[Charge], analysis: Analysis) -> Issue | None:
    """A change that sets a quota below what already runs evicts nothing, but no deleted pod comes back."""
    ref, scenario = entry.quota.ref, analysis.scenario
    running = [charge for charge in own if charge.pod_set and not charge.finishes and charge.ref in scenario.earlier]
    if not (running and entry.lasting > entry.hard and ref in scenario.manifests):
        return None
    if (old := scenario.earlier.get(ref)) and old.value == entry.quota:
        return None
    wanted = describe_quantity(entry.name, entry.lasting)
    return Issue(
        RULE,
        "it is set below what already runs, so a pod that is deleted or updated may not be replaced",
        Location(ref, ("spec", "hard", entry.name), f"{wanted} is in use"),
        "warning",
        related=tuple(dict.fromkeys(charge.ref for charge in running)),
        fixes=(f"raise {entry.name} in {ref} to {wanted}, or ask for less",),
    )


@check(RULE, reads=(INVENTORY,))
def quota_exceeded(analysis: Analysis) -> Iterator[Issue]:
    yield from _unstated(analysis)
    plane, reported = analysis.plane, set[ObjectRef]()
    for entry in plane.quotas.entries:
        own = [charge for charge in entry.charges if charge.ref in analysis.objects]
        limited = [charge for charge in own if charge.pod_set and plane.quotas.limited.get(charge.pod_set) is entry]
        new = [charge for charge in own if charge.pod_set is None and charge.ref not in plane.cluster.objects]
        subjects = limited or (new[-1:] if entry.used > entry.hard else [])
        if subjects and subjects[0].ref not in reported:
            reported.add(subjects[0].ref)
            yield _overdrawn(entry, own, subjects[0], analysis)
        elif not subjects and (issue := _lowered(entry, own, analysis)):
            yield issue
