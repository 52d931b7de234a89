"""Proposes to ask less of the scheduler: a softer rule, or a smaller request."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.api.values.pods import PREFERRED, REQUIRED
from schedlint.checks.pending.plugins.attempt import FailedAttempt
from schedlint.checks.pending.plugins.node_resources_fit import largest_request
from schedlint.checks.phrases import domain_noun
from schedlint.checks.sites import spread_path
from schedlint.documents.fields import dig
from schedlint.fixes.candidates import FixCandidates, one_of, spec_edit
from schedlint.kube.changes import Change, Sacrifice
from schedlint.kube.labels import HOSTNAME
from schedlint.kube.quantity import CPU, MEMORY, MILLI, format_quantity
from schedlint.kube.requests import container_requests
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.plugins.inter_pod_affinity import AffinityConstraint, AntiAffinityConstraint
from schedlint.scheduler.plugins.node_resources_fit import ResourceConstraint
from schedlint.scheduler.plugins.pod_topology_spread import TopologySpreadConstraint
from schedlint.scheduler.pod import Spread

_SMALLEST_STEP = {CPU: 10, MEMORY: 16 * 2**20 * MILLI}
_WHEN_SHORT = {CPU: "slow on a busy node", MEMORY: "evicted"}
_MOST_STEPS = 64


def _written_spread(attempt: FailedAttempt) -> Spread | None:
    constraint = attempt.diagnosis.constraint
    return (
        constraint.spread
        if isinstance(constraint, TopologySpreadConstraint) and constraint.spread.position is not None
        else None
    )


def taints_policy(attempt: FailedAttempt) -> Iterator[FixCandidates]:
    """A lost or drained node is tainted too."""
    if (spread := _written_spread(attempt)) and not spread.rule.honor_taints:
        edit = spec_edit(attempt.pod_set, (*spread_path(spread), "nodeTaintsPolicy"), "Honor")
        if attempt.diagnosis.gone or attempt.index.repelling(attempt.spec.tolerations):
            text = "set nodeTaintsPolicy: Honor on the spread constraint"
            gives_up = "the spread then counts only the nodes that the pod can use"
            yield one_of([Change("taints-policy", text, (edit,), gives_up=gives_up)])


def softening(attempt: FailedAttempt, analysis: Analysis) -> Iterator[FixCandidates]:
    constraint = attempt.diagnosis.constraint
    if rule := _written_spread(attempt):
        path = spread_path(rule)
        edits = (
            spec_edit(attempt.pod_set, (*path, "whenUnsatisfiable"), "ScheduleAnyway"),
            spec_edit(attempt.pod_set, (*path, "minDomains"), None),
        )
        text = "set whenUnsatisfiable: ScheduleAnyway" + (", with no minDomains" if rule.rule.min_domains > 1 else "")
        gives_up = f"the pods may then be uneven from one {_domain(rule.rule.topology_key)} to the next"
        yield one_of([Change("prefer", text, edits, gives_up=gives_up, rank=Sacrifice.GUARANTEE)])
    elif isinstance(constraint, AffinityConstraint | AntiAffinityConstraint):
        repels = isinstance(constraint, AntiAffinityConstraint)
        path = ("affinity", "podAntiAffinity" if repels else "podAffinity")
        written = dig(analysis.document(attempt.pod_set.ref), *attempt.pod_set.workload.spec_path, *path) or {}
        required = list(written.get(REQUIRED) or ())
        if isinstance(constraint, AntiAffinityConstraint) and required:
            softened = [required.pop(constraint.term.position)]
        else:
            softened, required = required[::-1], []
        preferred = [*(written.get(PREFERRED) or ()), *({"weight": 100, "podAffinityTerm": term} for term in softened)]
        edits = (
            spec_edit(attempt.pod_set, (*path, REQUIRED), required or None),
            spec_edit(attempt.pod_set, (*path, PREFERRED), preferred),
        )
        if softened:
            text = f"make the {'anti-' if repels else ''}affinity preferred"
            gives_up = _when_preferred(attempt, _domain(softened[0].get("topologyKey")), repels=repels)
            yield one_of([Change("prefer", text, edits, gives_up=gives_up, rank=Sacrifice.GUARANTEE)])


def _domain(key: str) -> str:
    return domain_noun(None if key == HOSTNAME else key)


def _when_preferred(attempt: FailedAttempt, domain: str, *, repels: bool) -> str:
    if not repels:
        return f"it may then not share a {domain} with the pods that it follows"
    if attempt.others:
        return f"it may then share a {domain} with {attempt.others_named}"
    return f"two replicas may then share a {domain}"


def smaller_request(attempt: FailedAttempt) -> Iterator[FixCandidates]:
    constraint, spec = attempt.diagnosis.constraint, attempt.spec
    resource = constraint.resource if isinstance(constraint, ResourceConstraint) else ""
    if resource not in _SMALLEST_STEP or spec.requests or spec.limits:
        return
    path, container = largest_request(spec, resource)
    asked, increment = container_requests(container).get(resource, 0), _SMALLEST_STEP[resource]
    for factor in (5, 2, 5, 2, 5, 2) if resource == CPU else (2,) * 16:
        increment *= factor if asked // increment > _MOST_STEPS else 1
    amounts = range((asked - 1) // increment * increment, 0, -increment)

    def step(number: int) -> Change:
        amount = format_quantity(resource, amounts[number])
        text = f'request at most {amount} {resource} in container "{container.name}"'
        edit = spec_edit(attempt.pod_set, (*path, "resources", "requests", resource), amount)
        gives_up = f"down from {format_quantity(resource, asked)}; if it needs more, it may be {_WHEN_SHORT[resource]}"
        is_deep = 2 * amounts[number] < asked  # it no longer says what the pod needs
        rank = Sacrifice.LAST_RESORT if is_deep and attempt.diagnosis.cause is not Cause.TOO_BIG else Sacrifice.CAPACITY
        return Change("request", text, (edit,), gives_up=gives_up, rank=rank)

    yield FixCandidates(len(amounts), step, is_monotone=True)
