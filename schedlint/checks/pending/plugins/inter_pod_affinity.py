"""InterPodAffinity."""

from schedlint.checks.pending.plugins.attempt import (
    Explanation,
    FailedAttempt,
    also_in_the_way,
    detail,
    explain_constraint,
    holders,
)
from schedlint.checks.phrases import all_of, domain_noun, unmet_text, within
from schedlint.checks.sites import AFFINITY_TERMS, ANTI_AFFINITY_TERMS
from schedlint.diagnostics.issue import Location
from schedlint.diagnostics.words import counted, labels_text, listed, spelt
from schedlint.kube.selectors import Requirement
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.plugins.inter_pod_affinity import (
    AffinityConstraint,
    AntiAffinityConstraint,
    RepulsionConstraint,
)
from schedlint.simulation.diagnosis import parties_to


@explain_constraint.register(RepulsionConstraint)
def _anti_affinity(constraint: RepulsionConstraint, attempt: FailedAttempt) -> Explanation:
    rule, term, name = "anti-affinity-exceeds-domains", constraint.term, attempt.pod_set.workload.name
    noun, topology = domain_noun(term.key), attempt.index.topology(term.key)
    domains = [topology.values[domain] for domain in topology.domains(attempt.candidates)]
    taken = topology.count(attempt.rejected)
    which = all_of(taken, noun) if taken == len(domains) else f"{spelt(taken)} of the {spelt(len(domains))} {noun}s"
    are_taken = f"{which} that it can use {'has' if taken == 1 else 'have'} one"
    notes = list(also_in_the_way(attempt))
    if term not in attempt.pod.anti_affinity:
        others = attempt.others_named or "its old version"
        label = f"the anti-affinity of {others} selects these labels"
        at = Location(attempt.pod_set.ref, attempt.pod_set.workload.labels_path, label)
        cause = f"A pod of {others} refuses to share its {noun} with pods labelled {term.selector.labels}"
        fixes = ["narrow that selector, or change these labels"]
        return Explanation(rule, at, tuple(notes), tuple(fixes), cause=f"{cause}, and {are_taken}.")
    path, repels_itself = (*ANTI_AFFINITY_TERMS, term.position), term.selector.matches(attempt.pod)
    fixes = [f"add {noun}s, or make the anti-affinity preferred"]
    cause = f"Only one {name} pod may run {within(noun)} a {noun}, and {are_taken}."
    if attempt.others:
        others = f"{name} or of {attempt.others_named}" if repels_itself else attempt.others_named
        cause = f"It may not share a {noun} with a pod of {others}, and {are_taken}."
        notes.append(f"the selector {term.selector.labels} also matches {listed(attempt.others)}")
        fixes.insert(0, "narrow the selector, if those pods were not meant")
        if term.selector.labels and not any(
            requirement.operator == "In" for requirement in term.selector.labels.requirements
        ):
            notes.append("NotIn, DoesNotExist and an empty selector match pods that lack the label, too")
    if not repels_itself:
        at = attempt.at(
            (*path, "labelSelector"), f"it stays away from these pods, which run on {attempt.nodes(attempt.rejected)}"
        )
        return Explanation(rule, at, tuple(notes), tuple(fixes), cause=cause)
    at = attempt.at((*path, "topologyKey"), f"it can use {counted(len(domains), noun)}: {listed(domains)}")
    return Explanation(rule, at, tuple(notes), tuple(fixes), f"each replica needs a {noun} of its own", cause)


@explain_constraint.register(AffinityConstraint)
def _affinity(constraint: AffinityConstraint, attempt: FailedAttempt) -> Explanation:
    rule, terms, index = "pod-affinity-unsatisfiable", constraint.terms, attempt.index
    for term in terms:
        if not attempt.candidates & index.topology(term.key).labelled:
            at = attempt.at((*AFFINITY_TERMS, term.position, "topologyKey"), "no node that suits it has this label")
            need = f"It must share a {domain_noun(term.key)} with another pod"
            cause = f"{need}, but no node that it can use has the label {term.key}."
            notes = [unmet_text(index, Requirement(term.key, "Exists"))]
            return Explanation(rule, at, tuple(notes), ("set topologyKey to a label that the nodes have",), cause=cause)
    noun, fixes = domain_noun(terms[0].key), ("make the affinity preferred, or correct what it selects",)
    if any(map(attempt.exists, attempt.diagnosis.parties)):
        leaders = attempt.others_named or "its first replica"
        at = attempt.at((*AFFINITY_TERMS, 0, "topologyKey"), f"this ties it to the {noun} of {leaders}")
        cause = f"It must share a {noun} with {leaders}, and no node there can take it."
        return Explanation(rule, at, also_in_the_way(attempt), fixes, cause=cause)
    pods = attempt.plane.pods
    lonely = next((term for term in terms if not any(map(attempt.exists, pods.matching(term.selector).pods))), None)
    if lonely is None:
        cause = "It must run beside one pod that matches all of its affinity terms, and each matches different pods."
        return Explanation(
            rule, attempt.at(AFFINITY_TERMS, "no pod matches all of these terms"), (), fixes, cause=cause
        )
    notes = [
        f"{pod.owner} has {labels_text(pod.labels)}, but is in a namespace that the term does not look at"
        if attempt.exists(pod)
        else f"{pod.owner} would match, but does not run such a pod"
        for pod in list(pods.matching(lonely.selector._replace(namespaces=None)).pods)[:1]
    ]
    label = "matches no known pod"
    cause = f"It must share a {noun} with a pod labelled {lonely.selector.labels}, and no known pod is."
    if not lonely.selector.labels:
        label = "without a labelSelector, the term matches no pod"
        cause = f"It must share a {noun} with another pod, but its affinity does not say with which."
    at = attempt.at((*AFFINITY_TERMS, lonely.position, "labelSelector"), label)
    return Explanation(rule, at, tuple(notes), fixes, cause=cause)


@detail.register(AffinityConstraint)
def _affinity_detail(constraint: AffinityConstraint, cycle: Cycle, nodes: int) -> str:
    wanted = " and ".join(
        f"a {domain_noun(term.key)} with a pod labelled {term.selector.labels or 'nothing'}"
        for term in constraint.terms
    )
    if not nodes & ~constraint.fixed:
        keys = (term.key for term in constraint.terms if nodes & ~cycle.state.nodes.topology(term.key).labelled)
        return f"must share {wanted}; there is no label {listed(dict.fromkeys(keys))} here"
    elsewhere = holders(constraint, cycle.state.nodes.all, cycle)
    return f"must share {wanted}; " + (f"such pods run only elsewhere: {elsewhere}" if elsewhere else "none runs")


@detail.register(RepulsionConstraint)
def _anti_affinity_detail(constraint: RepulsionConstraint, cycle: Cycle, nodes: int) -> str:
    term, topology = constraint.term, constraint.counts.topology
    noun, reach = domain_noun(term.key), topology.widen(nodes)
    which = f"this {noun}" if topology.count(nodes) == 1 else f"each {noun}"
    others = holders(constraint, reach, cycle)
    if not isinstance(constraint, AntiAffinityConstraint):
        return f"{which} has a pod of {others}, which refuses to share it with pods labelled {term.selector.labels}"
    if all(pod.owner == cycle.pod.owner for pod in parties_to(constraint, reach, cycle.state)):
        return f"only one {cycle.pod.owner.name} pod may run {within(noun)} a {noun}, and {which} has one"
    return f"may not share a {noun} with pods labelled {term.selector.labels}, and {which} has one: {others}"
