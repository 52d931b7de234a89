"""A preferred node affinity that no reachable node meets."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.future_nodes import may_appear
from schedlint.checks.phrases import nodes_named, unmet_text
from schedlint.checks.sites import NODE_PREFERENCES
from schedlint.checks.written_spec import spec_of
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue
from schedlint.kube.labels import REPLACED_BY

RULE = "preference-matches-nothing"


@check(RULE, per="pod set", when=lambda spec: spec.preferred_nodes, needs=(INVENTORY,))
def preference_matches_nothing(pod_set: PodSet, analysis: Analysis) -> Iterator[Issue]:
    subject, index = spec_of(pod_set, analysis), analysis.plane.nodes
    reach = subject.reach
    for number, (_, term) in enumerate(subject.spec.preferred_nodes if reach else ()):
        matching = index.matching_term(term)
        if matching & reach or may_appear(analysis.plane, *term.expressions):
            continue
        if any(requirement.key in REPLACED_BY or not requirement.is_parsable for requirement in term.expressions):
            continue
        if matching:
            notes = [
                f"it matches {nodes_named(index, matching)}, but taints or its own required rules keep the pods off"
            ]
        else:
            notes = [
                unmet_text(index, requirement) for requirement in term.expressions if not index.meeting(requirement)
            ]
        at = subject.at((*NODE_PREFERENCES, number, "preference"), "this has no effect")
        yield Issue(RULE, f"its preference for {term} matches no node that the pods can use", at, notes=tuple(notes))
