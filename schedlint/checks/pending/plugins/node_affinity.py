"""NodeName and NodeAffinity."""

from collections.abc import Iterable, Iterator

from schedlint.checks.pending.plugins.attempt import Explanation, FailedAttempt, detail, explain_constraint
from schedlint.checks.phrases import agreeing, nodes_named, unmet_text
from schedlint.checks.sites import NODE_TERMS
from schedlint.diagnostics.spelling import misspelling_of
from schedlint.diagnostics.words import in_prose, some
from schedlint.kube.pods import PodSpec
from schedlint.kube.refs import FieldPath
from schedlint.kube.selectors import NodeSelectorTerm, Requirement
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.masks import members
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins.node_affinity import (
    AddedAffinityConstraint,
    NodeAffinityConstraint,
    NodeNamesConstraint,
    named_nodes,
)
from schedlint.scheduler.plugins.node_name import NodeNameConstraint


def unmet_requirements(spec: PodSpec, index: NodeIndex, nodes: int) -> Iterator[tuple[FieldPath, Requirement, int]]:
    """For the nodeSelector, or else each term, the requirement that rules out the last nodes, and those nodes."""
    for requirement in spec.selector_requirements:
        if not nodes & index.meeting(requirement):
            yield ("nodeSelector", requirement.key), requirement, nodes
            return
        nodes &= index.meeting(requirement)
    for number, term in enumerate(spec.required_nodes or ()):
        left = nodes
        for position, requirement in enumerate(term.expressions):
            if not left & index.meeting(requirement):
                yield (*NODE_TERMS, number, "matchExpressions", position), requirement, left
                break
            left &= index.meeting(requirement)


@explain_constraint.register(NodeAffinityConstraint)
def _no_match(constraint: NodeAffinityConstraint, attempt: FailedAttempt) -> Explanation:
    index = attempt.index
    if isinstance(constraint, AddedAffinityConstraint):
        label = "the scheduler profile's addedAffinity admits none of its nodes"
        cause = "Its scheduler's profile adds a node affinity to every pod, and no node that suits this one meets it."
        fix = "use another schedulerName, or change the profile's addedAffinity"
        return Explanation("no-matching-node", attempt.at(("schedulerName",), label), (), (fix,), cause=cause)
    unmet = list(unmet_requirements(attempt.spec, index, attempt.candidates))
    fixes = ("correct the selector, or label a node to match it",)
    if not unmet:
        names = sorted(named_nodes(attempt.spec) or ())
        cause = "No node matches any term of its node affinity."
        if names:
            cause = f"It asks for a node named {in_prose(names, 'or')}, and none that matches is."
        return Explanation("no-matching-node", attempt.at(NODE_TERMS, "matches no node"), fixes=fixes, cause=cause)
    reasons = [f"{requirement}, but {_lack(requirement, left, attempt)}" for _, requirement, left in unmet[:3]]
    path, requirement, _ = unmet[0]
    label = f"no node {'that is left ' if index.meeting(requirement) else ''}has {requirement}"
    notes = tuple(f"it would also take a node with {reason}" for reason in reasons[1:])
    cause = f"It needs a node with {reasons[0]}"
    return Explanation(
        "no-matching-node", attempt.at(path, label), notes, fixes, cause=cause + ("" if cause.endswith("?") else ".")
    )


def _lack(requirement: Requirement, left: int, attempt: FailedAttempt) -> str:
    """Why none of the nodes that are `left` meets a requirement."""
    meeting = attempt.index.meeting(requirement)
    if meeting and not meeting & ~attempt.diagnosis.gone:
        return f"only {attempt.nodes(meeting)} {agreeing(meeting, 'has', 'have')} that"
    if meeting:
        having = f"{attempt.nodes(meeting)} {agreeing(meeting, 'has', 'have')} that"
        return f"only {having}, and its other rules leave it only {attempt.nodes(left)}"
    if requirement.operator == "NotIn":
        return "every node has one of those values"
    return unmet_text(attempt.index, requirement)


@explain_constraint.register(NodeNameConstraint)
def _node_name(constraint: NodeNameConstraint, attempt: FailedAttempt) -> Explanation:
    name = attempt.spec.node_name
    meant = misspelling_of(name, attempt.index.number)
    fix = f'did you mean "{meant}"?' if meant else "remove nodeName, and let the scheduler choose"
    if name in attempt.index.number:
        at = attempt.at(("nodeName",), "the pod can run nowhere else")
        return Explanation("node-name-unusable", at, (), (fix,), cause=f"It is tied to {name}, which cannot take it.")
    notes = (
        f"the cluster has {nodes_named(attempt.index, attempt.index.all)}",
        "the pod gets no event, and is deleted after a while",
    )
    at, cause = attempt.at(("nodeName",), "no node has this name"), f"It is tied to a node {name}, and there is none."
    return Explanation("node-name-unusable", at, notes, (fix,), cause=cause)


def _label(key: str, nodes: int, index: NodeIndex) -> str:
    values = dict.fromkeys(index.nodes[node].labels.get(key) for node in members(nodes))
    if list(values) == [None]:
        return "no such label here"
    return f"here it is {in_prose(('missing' if value is None else value or 'empty' for value in values), 'or')}"


def _unmet(requirements: Iterable[Requirement], nodes: int, index: NodeIndex) -> list[str]:
    failing = [(requirement, nodes & ~index.meeting(requirement)) for requirement in requirements]
    return [f"{requirement} ({_label(requirement.key, failed, index)})" for requirement, failed in failing if failed]


def unmet_terms(terms: Iterable[NodeSelectorTerm], nodes: int, index: NodeIndex) -> str:
    parts = (" and ".join(_unmet(term.expressions, nodes, index)) or str(term) for term in terms)
    return ", or ".join(parts) or "one of no terms"


@detail.register(NodeAffinityConstraint)
def _node_affinity_detail(constraint: NodeAffinityConstraint, cycle: Cycle, nodes: int) -> str:
    spec, index = cycle.pod.spec, cycle.state.nodes
    if isinstance(constraint, AddedAffinityConstraint):
        return f"the scheduler's profile needs {unmet_terms(cycle.pod.profile.added_required or (), nodes, index)}"
    if isinstance(constraint, NodeNamesConstraint):
        return (
            f"its node affinity names only {some(sorted(named_nodes(spec) or ())) or 'names that exclude each other'}"
        )
    parts = [f"its nodeSelector needs {text}" for text in _unmet(spec.selector_requirements, nodes, index)]
    if spec.required_nodes is not None and (failed := nodes & ~index.matching_any(spec.required_nodes)):
        parts.append(f"its node affinity needs {unmet_terms(spec.required_nodes, failed, index)}")
    return "; ".join(parts)


@detail.register(NodeNameConstraint)
def _node_name_detail(_constraint: NodeNameConstraint, cycle: Cycle, _nodes: int) -> str:
    return f"its nodeName ties it to {cycle.pod.spec.node_name}"
