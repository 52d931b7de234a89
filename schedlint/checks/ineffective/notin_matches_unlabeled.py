"""NotIn matches a node that lacks the key."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.finding import Finding
from schedlint.checks.ineffective.notin_excludes_nothing import misspelt_value
from schedlint.checks.phrases import listed, nodes_named
from schedlint.checks.sites import Expression, expressions, is_unsettled
from schedlint.checks.written.node_labels import ON_EVERY_NODE
from schedlint.checks.written.subject import Spec, spec_checks
from schedlint.kube.labels import INSTANCE_TYPE
from schedlint.kube.pods import PodSpec
from schedlint.scheduler.node_index import NodeIndex

RULE = "notin-matches-unlabeled"
# EKS leaves the first off ordinary nodes. A node without the second is of none of a cloud's types.
_MEANT_TO_ADMIT_UNLABELLED = ("eks.amazonaws.com/compute-type", INSTANCE_TYPE)


def check(subject: Spec) -> Iterator[Finding]:
    for each in expressions(subject.spec):
        is_exclusion = each.required and each.requirement.operator == "NotIn"
        if is_exclusion and not _is_presence_settled(subject.spec, each) and not is_unsettled(each.requirement):
            yield _finding(subject, each)


def _is_presence_settled(spec: PodSpec, each: Expression) -> bool:
    key = each.requirement.key
    on_key = (other for other in each.term.expressions if other.key == key)
    return key in spec.node_selector or key in ON_EVERY_NODE or any(other.operator != "NotIn" for other in on_key)


def _judged_by_another_key(each: Expression, index: NodeIndex) -> int:
    """A term may exclude `spot` under each provider's label. These nodes carry one of the others."""
    values, nodes = {value.lower() for value in each.requirement.values}, 0
    for other in each.term.expressions:
        if other.operator == "NotIn" and not values.isdisjoint(map(str.lower, other.values)):
            nodes |= index.topology(other.key).labelled
    return nodes


def _finding(subject: Spec, each: Expression) -> Finding:
    index, key = subject.context.world.nodes, each.requirement.key
    at = subject.at((*each.path, "operator"), f"also true for a node without {key}")
    fix = f"to admit only labelled nodes, add {{key: {key}, operator: Exists}} to this term"
    admitted = subject.reach & index.matching_term(each.term)
    topology = index.topology(key)
    by_other_terms = index.matching_any(term for term in subject.spec.required_nodes or () if term is not each.term)
    unlabelled = admitted & ~topology.labelled & ~by_other_terms & ~_judged_by_another_key(each, index)
    labelled = admitted & topology.labelled
    if not unlabelled or not labelled or key in _MEANT_TO_ADMIT_UNLABELLED or misspelt_value(subject, each):
        return Finding(
            RULE, f"{each.requirement} also matches nodes that have no {key} label", at, "note", fixes=(fix,)
        )
    values = [topology.values[domain] for domain in topology.domains(labelled)]
    return Finding(
        RULE,
        f"{each.requirement} also admits {nodes_named(index, unlabelled)} with no {key} label",
        at,
        notes=(f"by their label it admits {nodes_named(index, labelled)}, with the value {listed(values)}",),
        fixes=(fix, f"or name the wanted values: operator: In, values: [{listed(values)}]"),
    )


CHECKS = spec_checks(RULE, check, lambda spec: spec.required_nodes)
