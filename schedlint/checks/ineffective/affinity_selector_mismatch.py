"""A pod affinity term that matches no known pod, and looks meant for the workload's own."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks import resemblance, sites
from schedlint.checks.check import check
from schedlint.checks.phrases import domain_noun, within
from schedlint.checks.resemblance import Likeness
from schedlint.checks.sites import AFFINITY, SPREAD, TopologyRule
from schedlint.checks.written_spec import WrittenSpec, spec_of
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.words import listed
from schedlint.documents.fields import dig
from schedlint.documents.placeholders import has_placeholder
from schedlint.kube.selectors import LabelSelector
from schedlint.kube.workloads import Workload
from schedlint.scheduler.pod import PodSelector

RULE = "affinity-selector-mismatch"
_MOST_COMPARED = 300  # each workload may be held against each other one


@check(RULE, per="pod set", when=sites.has_pod_affinity)
def affinity_selector_mismatch(pod_set: PodSet, analysis: Analysis) -> Iterator[Issue]:
    terms = [(rule, selector) for rule, selector in sites.resolved_rules(pod_set.pod) if rule.kind != SPREAD]
    yield from _misspelt_label_keys(pod_set)
    idle = [(rule, selector) for rule, selector in terms if not analysis.plane.pods.matching(selector).pods]
    if not idle or resemblance.has_unsettled_labels(pod_set.workload):
        return
    subject = spec_of(pod_set, analysis)
    about_itself = {(rule.kind, rule.key) for rule, selector in terms if selector.matches(pod_set.pod)}
    for rule, selector in idle:
        if rule.kind == AFFINITY and rule.required and subject.is_pending:
            continue
        has_twin = (rule.kind, rule.key) in about_itself
        if rule.selector is None:
            at = subject.at(rule.path, "labelSelector is missing")
            fixes = (resemblance.select_own_pods(pod_set.workload),)
            yield Issue(RULE, f"its {rule.kind} term has no labelSelector, so it matches no pod", at, fixes=fixes)
        elif sites.is_unsettled(*rule.selector.requirements):
            continue
        elif not rule.selector.matches(pod_set.pod.labels):
            if not any(rule.selector.matches(workload.pod_labels) for workload in analysis.refused.all(Workload)):
                found = _wrong_labels(subject, pod_set, rule, rule.selector, has_twin)
                yield from filter(None, [found or _meant_for_another(subject, rule, selector)])
        elif not has_twin and not rule.selector.is_empty:
            yield from _wrong_namespaces(subject, rule, selector)


def _misspelt_label_keys(pod_set: PodSet) -> Iterator[Issue]:
    spec, path = pod_set.workload.spec, pod_set.workload.spec_path
    rules = (rule for rule in sites.topology_rules(spec) if rule.kind != SPREAD)
    for rule, term in zip(rules, spec.affinity_terms, strict=True):
        for field, keys in (("matchLabelKeys", term.match_label_keys), ("mismatchLabelKeys", term.mismatch_label_keys)):
            yield from resemblance.misspelt_label_keys(RULE, pod_set.pod, (*path, *rule.path, field), keys)


def _consequence(rule: TopologyRule) -> str:
    if rule.kind != AFFINITY:
        noun = domain_noun(rule.key)
        return f"nothing keeps the replicas {within(noun)} different {noun}s"
    return "the pods stay Pending until one runs" if rule.required else "the preference does nothing"


def _wrong_labels(
    subject: WrittenSpec, pod_set: PodSet, rule: TopologyRule, selector: LabelSelector, has_twin: bool
) -> Issue | None:
    workload, labels, analysis = pod_set.workload, pod_set.pod.labels, subject.analysis
    likeness = resemblance.likeness(selector, workload, labels)
    # A second term, or a wish to run beside something, is usually about another application.
    if likeness < (Likeness.TYPO if has_twin or rule.kind == AFFINITY else Likeness.POSSIBLE):
        return None
    return Issue(
        RULE,
        f"its {rule.kind} selects {selector}, which matches no known pod, not even its own",
        resemblance.at_first_miss(workload.ref, (*subject.path, *rule.path, "labelSelector"), selector, labels),
        None if likeness > Likeness.POSSIBLE or "Pod" in analysis.plane.cluster.complete else "note",
        also=(resemblance.at_labels(workload),),
        notes=(_consequence(rule),),
        fixes=(resemblance.select_own_pods(workload),),
    )


def _meant_for_another(subject: WrittenSpec, rule: TopologyRule, selector: PodSelector) -> Issue | None:
    """A known workload that the term misses by a slip or by its namespace, or a term copied from one."""
    plane, written = subject.analysis.plane, rule.selector or LabelSelector()
    path, message = (*subject.path, *rule.path, "labelSelector"), f"its {rule.kind} selects {written}"
    at = Location(subject.ref, path, "matches no known pod")
    compared = plane.from_manifests if len(plane.from_manifests) <= _MOST_COMPARED else []
    for other in compared:
        is_in_scope = selector.namespaces is None or other.ref.namespace in selector.namespaces
        if is_in_scope and resemblance.likeness(written, other.workload, other.pod.labels) == Likeness.TYPO:
            at = resemblance.at_first_miss(subject.ref, path, written, other.pod.labels)
            fixes = (resemblance.select_own_pods(other.workload),)
            return Issue(RULE, f"{message}, which just misses the pods of {other.ref}", at, fixes=fixes)
    for pod in plane.pods.matching(selector._replace(namespaces=None)).pods:
        fixes = (f"add namespaces: [{pod.owner.namespace}]",)
        return Issue(RULE, f"{message}, but {pod.owner} is in another namespace", at, "note", fixes=fixes)
    if (pod_set := subject.pod_set) and _may_be_copied(pod_set, rule, written):
        notes, fixes = (_consequence(rule),), (resemblance.select_own_pods(pod_set.workload),)
        return Issue(RULE, f"{message}, which matches no known pod", at, "note", notes=notes, fixes=fixes)
    return None


def _may_be_copied(pod_set: PodSet, rule: TopologyRule, written: LabelSelector) -> bool:
    """The only anti-affinity term of several replicas, on the keys that its own pods have."""
    spec = pod_set.workload.spec
    is_only = rule.kind != AFFINITY and len(spec.anti_affinity + spec.preferred_anti_affinity) == 1
    has_own_keys = all(
        requirement.operator == "In" and requirement.key in pod_set.pod.labels for requirement in written.requirements
    )
    return is_only and has_own_keys and pod_set.desired > 1


def _wrong_namespaces(subject: WrittenSpec, rule: TopologyRule, selector: PodSelector) -> Iterator[Issue]:
    document, own = subject.analysis.document(subject.ref), subject.ref.namespace
    names, term = sorted(selector.namespaces or ()), dig(document, *subject.path, *rule.path)
    if not names or own in names or dig(term, "namespaceSelector") or any(map(has_placeholder, (own, *names))):
        return
    yield Issue(
        RULE,
        f"its {rule.kind} selects its own labels, but only in {listed(names)}, and it runs in {own}",
        subject.at((*rule.path, "namespaces"), f"{own} is not listed"),
        # Without a namespace of its own, the workload may be applied to one of those.
        None if dig(document, "metadata", "namespace") else "note",
        notes=(_consequence(rule),),
        fixes=("remove `namespaces`, which defaults to the pod's own",),
    )
