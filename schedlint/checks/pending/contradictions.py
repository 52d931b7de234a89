"""Constraints that no cluster could meet."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.already_running import for_update
from schedlint.checks.context import Context, WorkloadCheck
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import domain_noun
from schedlint.checks.sites import ANTI_AFFINITY_TERMS, NODE_TERMS
from schedlint.kube.pods import PodSpec
from schedlint.kube.problem import FieldPath
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import NodeSelectorTerm, satisfiable
from schedlint.scheduler.pod import Pod, PodSelector
from schedlint.simulation.admitted import Admitted

RULE = "contradictory-constraints"


def _term_conflict(term: NodeSelectorTerm, spec: PodSpec) -> tuple[FieldPath, str] | None:
    if term.is_empty:
        return (), "an empty term matches no node"
    selector = spec.selector_requirements
    for field, known, written in (("matchExpressions", selector, term.expressions), ("matchFields", [], term.fields)):
        for position, last in enumerate(written):
            same_key = [each for each in (*known, *written[: position + 1]) if each.key == last.key]
            if not satisfiable(same_key):
                return (field, position), f"no node can have {' and '.join(map(str, same_key))}"
    return None


def _covers(wide: PodSelector, narrow: PodSelector) -> bool:
    if wide.labels is None or narrow.labels is None:
        return False
    in_scope = wide.namespaces is None or (narrow.namespaces is not None and narrow.namespaces <= wide.namespaces)
    return in_scope and set(wide.labels.requirements) <= set(narrow.labels.requirements)


def _affinity_conflict(pod: Pod) -> tuple[FieldPath, str] | None:
    # A pod that follows itself may start alone, so how many fit depends on the replicas.
    if all(term.selector.matches(pod) for term in pod.affinity):
        return None
    if any(term.namespace_selector for term in pod.spec.affinity + pod.spec.anti_affinity):
        return None
    for wanted in pod.affinity:
        for shunned in pod.anti_affinity:
            if wanted.key == shunned.key and _covers(shunned.selector, wanted.selector):
                text = f"it must both share and avoid the {domain_noun(wanted.key)} of {wanted.selector.labels}"
                return (*ANTI_AFFINITY_TERMS, shunned.position), text
    return None


def contradiction(admitted: Admitted) -> tuple[FieldPath, str] | None:
    """The field and the reason, if the pod can go nowhere in any cluster."""
    pod = admitted.pod
    if admitted.workload.unknowns or pod.profile.disabled_filters:
        return None
    conflicts = [_term_conflict(term, pod.spec) for term in pod.spec.required_nodes or ()]
    if conflicts and conflicts[0] and all(conflicts):
        return (*NODE_TERMS, 0, *conflicts[0][0]), conflicts[0][1]
    return _affinity_conflict(pod) if pod.affinity and not pod.spec.node_name else None


def check(admitted: Admitted, context: Context) -> Iterator[Finding]:
    found = contradiction(admitted)
    if found is None:
        return
    at = Location(admitted.ref, (*admitted.workload.spec_path, *found[0]), found[1])
    fixes = ("remove one of the two; alternatives go in separate nodeSelectorTerms",)
    if admitted.is_daemon and not admitted.created:
        yield Finding(RULE, "it matches no node in any cluster", at, "warning", "ineffective", fixes=fixes)
    else:
        is_idle = not admitted.created or bool(admitted.pod.spec.gates)
        related = followers(admitted, context)
        finding = Finding(
            RULE, "its pods can run in no cluster", at, "note" if is_idle else None, related=related, fixes=fixes
        )
        yield for_update(finding, admitted)


def followers(admitted: Admitted, context: Context) -> tuple[ObjectRef, ...]:
    failures = context.failures if context.cluster else []
    return tuple(each.ref for failure in failures if failure.subject is admitted for each in failure.everyone[1:])


CHECKS = (WorkloadCheck((RULE,), check),)
