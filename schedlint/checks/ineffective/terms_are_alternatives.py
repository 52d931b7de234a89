"""One node selector term admits every node, and so voids the others."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.finding import Finding
from schedlint.checks.ineffective.notin_terms_cancel import cancelling_terms
from schedlint.checks.phrases import nodes_named
from schedlint.checks.sites import NODE_TERMS, is_unsettled
from schedlint.checks.written.node_labels import ON_EVERY_NODE, REPLACED_BY
from schedlint.checks.written.subject import Spec, spec_checks
from schedlint.kube.labels import OS
from schedlint.kube.selectors import NodeSelectorTerm, Requirement
from schedlint.kube.words import counted

RULE = "terms-are-alternatives"
_LINUX = Requirement(OS, "In", ("linux",))


def check(subject: Spec) -> Iterator[Finding]:
    terms = subject.spec.required_nodes or ()
    if cancelling_terms(terms) or any(is_unsettled(*term.expressions) for term in terms):
        return
    index = subject.context.world.nodes
    usable = 0
    if subject.admitted and subject.reach:
        usable = index.all & ~index.repelling(subject.admitted.pod.spec.tolerations)
    for wide, term in enumerate(terms):
        if _admits_all(subject, term, usable):
            # Terms on one label, in its old or new spelling, are alternatives on purpose.
            others = [n for n, other in enumerate(terms) if not other.is_empty and not _keys(other) & _keys(term)]
            narrower = [n for n in others if not usable or usable & ~index.matching_term(terms[n])]
            if narrower:
                yield _finding(subject, wide, narrower[0], usable)
            return


def _keys(term: NodeSelectorTerm) -> set[str]:
    return {REPLACED_BY.get(each.key, each.key) for each in (*term.expressions, *term.fields)}


def _is_always_true(term: NodeSelectorTerm) -> bool:
    return not term.fields and all(each.operator == "Exists" and each.key in ON_EVERY_NODE for each in term.expressions)


def _is_for_windows(term: NodeSelectorTerm) -> bool:
    return any("windows" in str(each).lower() and not each.admits(None) for each in term.expressions)


def _admits_all(subject: Spec, term: NodeSelectorTerm, usable: int) -> bool:
    if usable:
        return not usable & ~subject.context.world.nodes.matching_term(term)
    return not term.is_empty and (_is_always_true(term) or term == NodeSelectorTerm((_LINUX,)))


def _finding(subject: Spec, wide: int, voided: int, usable: int) -> Finding:
    world, terms = subject.context.world, subject.spec.required_nodes or ()
    wanted = usable & world.nodes.matching_term(terms[voided])
    if usable:
        # A term that matches nothing here may be there for another cluster, and a NodePool may add other nodes.
        is_platform = _keys(terms[wide]) <= set(ON_EVERY_NODE)
        is_meant_for_here = bool(wanted) and not world.cluster.provisioners
        is_mistake = is_meant_for_here or (is_platform and not _is_for_windows(terms[voided]))
        label = f"true on all {counted(usable.bit_count(), 'node')}"
    else:
        is_always_true = _is_always_true(terms[wide])
        is_mistake = is_always_true or not _is_for_windows(terms[voided])
        label = "true on every node" if is_always_true else "true on every Linux node"
    failing = usable & ~wanted & subject.reach
    return Finding(
        RULE,
        f"the term {terms[wide]} is enough by itself, so {terms[voided]} restricts nothing",
        subject.at((*NODE_TERMS, wide), label),
        None if is_mistake else "note",
        also=(subject.at((*NODE_TERMS, voided), "an alternative: terms are joined by OR"),),
        notes=(f"the pods can run on {nodes_named(world.nodes, failing)} without {terms[voided]}",) if failing else (),
        fixes=("to require both, put their expressions in one matchExpressions list",),
    )


CHECKS = spec_checks(RULE, check, lambda spec: spec.required_nodes and len(spec.required_nodes) > 1)
