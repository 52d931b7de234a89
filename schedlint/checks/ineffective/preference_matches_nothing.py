"""A preferred node affinity that no reachable node meets."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Context
from schedlint.checks.finding import Finding
from schedlint.checks.phrases import nodes_named, unmet_text
from schedlint.checks.sites import NODE_PREFERENCES
from schedlint.checks.written.future_nodes import may_appear
from schedlint.checks.written.node_labels import REPLACED_BY
from schedlint.checks.written.subject import spec_of, workload_check
from schedlint.simulation.admitted import Admitted

RULE = "preference-matches-nothing"


def check(admitted: Admitted, context: Context) -> Iterator[Finding]:
    subject, index = spec_of(admitted, context), context.world.nodes
    reach = subject.reach
    for number, (_, term) in enumerate(subject.spec.preferred_nodes if reach else ()):
        matching = index.matching_term(term)
        if matching & reach or may_appear(context.world, *term.expressions):
            continue
        if any(each.key in REPLACED_BY or not each.is_parsable for each in term.expressions):
            continue
        if matching:
            notes = [f"it matches {nodes_named(index, matching)}, but taints or required terms keep the pods off"]
        else:
            notes = [unmet_text(index, each) for each in term.expressions if not index.meeting(each)]
        at = subject.at((*NODE_PREFERENCES, number, "preference"), "adds to no node's score")
        yield Finding(RULE, f"its preference for {term} matches no node that the pods can use", at, notes=tuple(notes))


CHECKS = (workload_check(RULE, check, lambda spec: spec.preferred_nodes, needs_inventory=True),)
