"""One node selector term admits every node, and so voids the others."""

from collections.abc import Iterator

from schedlint.checks.check import INVENTORY, check
from schedlint.checks.ineffective.notin_terms_cancel import cancelling_terms
from schedlint.checks.phrases import all_of, nodes_named
from schedlint.checks.sites import NODE_TERMS, is_unsettled
from schedlint.checks.written_spec import WrittenSpec
from schedlint.diagnostics.issue import Issue
from schedlint.kube.labels import ON_EVERY_NODE, OS, REPLACED_BY
from schedlint.kube.selectors import NodeSelectorTerm, Requirement

RULE = "terms-are-alternatives"
_LINUX = Requirement(OS, "In", ("linux",))


@check(RULE, per="pod spec", when=lambda spec: spec.required_nodes and len(spec.required_nodes) > 1, reads=(INVENTORY,))
def terms_are_alternatives(subject: WrittenSpec) -> Iterator[Issue]:
    terms = subject.spec.required_nodes or ()
    if cancelling_terms(terms) or any(is_unsettled(*term.expressions) for term in terms):
        return
    index = subject.analysis.plane.nodes
    usable = 0
    if subject.pod_set and subject.reach:
        usable = index.all & ~index.repelling(subject.pod_set.spec.tolerations)
    for wide, term in enumerate(terms):
        if _admits_all(subject, term, usable):
            # Terms on one label, in its old or new spelling, are alternatives on purpose.
            others = [n for n, other in enumerate(terms) if not other.is_empty and not _keys(other) & _keys(term)]
            narrower = [n for n in others if not usable or usable & ~index.matching_term(terms[n])]
            if narrower:
                yield _issue(subject, wide, narrower[0], usable)
            return


def _keys(term: NodeSelectorTerm) -> set[str]:
    return {REPLACED_BY.get(requirement.key, requirement.key) for requirement in (*term.expressions, *term.fields)}


def _is_always_true(term: NodeSelectorTerm) -> bool:
    return not term.fields and all(
        requirement.operator == "Exists" and requirement.key in ON_EVERY_NODE for requirement in term.expressions
    )


def _is_for_windows(term: NodeSelectorTerm) -> bool:
    return any(
        "windows" in str(requirement).lower() and not requirement.admits(None) for requirement in term.expressions
    )


def _admits_all(subject: WrittenSpec, term: NodeSelectorTerm, usable: int) -> bool:
    if usable:
        return not usable & ~subject.analysis.plane.nodes.matching_term(term)
    return not term.is_empty and (_is_always_true(term) or term == NodeSelectorTerm((_LINUX,)))


def _issue(subject: WrittenSpec, wide: int, voided: int, usable: int) -> Issue:
    plane, terms = subject.analysis.plane, subject.spec.required_nodes or ()
    wanted = usable & plane.nodes.matching_term(terms[voided])
    if usable:
        # A term that matches nothing here may be there for another cluster, and a NodePool may add other nodes.
        is_platform = _keys(terms[wide]) <= set(ON_EVERY_NODE)
        is_meant_for_here = bool(wanted) and not plane.cluster.node_pools
        is_mistake = is_meant_for_here or (is_platform and not _is_for_windows(terms[voided]))
        label = f"true on {all_of(usable.bit_count(), 'node')}"
    else:
        is_always_true = _is_always_true(terms[wide])
        is_mistake = is_always_true or not _is_for_windows(terms[voided])
        label = "true on every node" if is_always_true else "true on every Linux node"
    failing = usable & ~wanted & subject.reach
    return Issue(
        RULE,
        f"the term {terms[wide]} is enough by itself, so {terms[voided]} restricts nothing",
        subject.at((*NODE_TERMS, wide), label),
        None if is_mistake else "note",
        also=(subject.at((*NODE_TERMS, voided), "an alternative: terms are joined by OR"),),
        notes=(f"the pods can run on {nodes_named(plane.nodes, failing)} without {terms[voided]}",) if failing else (),
        fixes=("to require both, put their expressions in one matchExpressions list",),
    )
