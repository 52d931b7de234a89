"""Constraints that no cluster could meet."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.check import check
from schedlint.checks.phrases import domain_noun
from schedlint.checks.reporting import for_update
from schedlint.checks.sites import ANTI_AFFINITY_TERMS, NODE_TERMS
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue
from schedlint.kube.pods import PodSpec
from schedlint.kube.refs import FieldPath
from schedlint.kube.selectors import NodeSelectorTerm, satisfiable
from schedlint.proofs.certainty import impossibility
from schedlint.scheduler.pod import Pod, PodSelector

RULE = "contradictory-constraints"


def _term_conflict(term: NodeSelectorTerm, spec: PodSpec) -> tuple[FieldPath, str] | None:
    if term.is_empty:
        return (), "an empty term matches no node"
    selector = spec.selector_requirements
    for field, known, written in (("matchExpressions", selector, term.expressions), ("matchFields", [], term.fields)):
        for position, last in enumerate(written):
            same_key = [
                requirement for requirement in (*known, *written[: position + 1]) if requirement.key == last.key
            ]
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


def contradiction(pod_set: PodSet) -> tuple[FieldPath, str] | None:
    """The field and the reason, if the pod can go nowhere in any cluster."""
    pod = pod_set.pod
    if pod_set.workload.unknowns or pod.profile.disabled_filters:
        return None
    conflicts = [_term_conflict(term, pod.spec) for term in pod.spec.required_nodes or ()]
    if conflicts and conflicts[0] and all(conflicts):
        return (*NODE_TERMS, 0, *conflicts[0][0]), conflicts[0][1]
    return _affinity_conflict(pod) if pod.affinity and not pod.spec.node_name else None


@check(RULE, per="pod set")
def contradictory_constraints(pod_set: PodSet, analysis: Analysis) -> Iterator[Issue]:
    found = contradiction(pod_set)
    if found is None:
        return
    at = pod_set.at(found[0], "this can never be met")
    cause = f"Its rules cannot all be met: {found[1]}."
    fixes = ("remove one of the two; alternatives go in separate nodeSelectorTerms",)
    if pod_set.is_daemon and not pod_set.created:
        yield Issue(RULE, "it matches no node in any cluster", at, "warning", "ineffective", fixes=fixes, cause=cause)
    else:
        is_idle = not pod_set.created or bool(pod_set.spec.gates)
        related = tuple(ref for found in analysis.shortfalls if found.pod_set is pod_set for ref in found.related)
        issue = Issue(
            RULE,
            "its pods can run in no cluster",
            at,
            "note" if is_idle else impossibility(pod_set).severity,
            related=related,
            fixes=fixes,
            cause=cause,
        )
        yield for_update(issue, pod_set)
