"""A NotIn that names a key or a value which no node has."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.finding import Finding
from schedlint.checks.near_miss import is_misspelling, means_present, misspelling_of, short_name
from schedlint.checks.phrases import nodes_named, values_text
from schedlint.checks.sites import Expression, expressions, is_unsettled
from schedlint.checks.written.future_nodes import known_values, may_appear
from schedlint.checks.written.node_labels import REPLACED_BY, USUAL_VALUES
from schedlint.checks.written.subject import Spec, spec_checks
from schedlint.kube.selectors import Requirement

RULE = "notin-excludes-nothing"


def check(subject: Spec) -> Iterator[Finding]:
    world = subject.context.world
    for each in expressions(subject.spec):
        requirement, excluded = each.requirement, each.requirement._replace(operator="In")
        if requirement.operator != "NotIn" or is_unsettled(requirement) or requirement.key in world.nodes.unknown_keys:
            continue
        if found := misspelt_value(subject, each) or _misspelt_key(subject, each):
            yield found
        elif world.nodes.all and not world.nodes.meeting(excluded) and not may_appear(world, excluded):
            at = subject.at((*each.path, "values"), "no node has such a value")
            notes = (values_text(world.nodes, requirement.key),)
            yield Finding(RULE, f"{requirement} excludes no node of this cluster", at, "note", notes=notes)


def _excluded(each: Expression, key: str) -> set[str]:
    """A term may list several spellings, to suit several providers."""
    return {value for r in each.term.expressions if r.key == key and r.operator == "NotIn" for value in r.values}


def misspelt_value(subject: Spec, each: Expression) -> Finding | None:
    world, key = subject.context.world, each.requirement.key
    known = [*known_values(world.nodes, world.cluster.provisioners, key), *USUAL_VALUES.get(key, ())]
    for position, value in enumerate(each.requirement.values):
        if value in world.nodes.topology(key).by_value:
            continue
        if (meant := _meant_value(value, known)) is not None and meant not in _excluded(each, key):
            return Finding(
                RULE,
                f'NotIn "{value}" excludes nothing: the value of {key} is "{meant}"',
                subject.at((*each.path, "values", position), "no node has this value"),
                notes=_still_reached(subject, each, Requirement(key, "In", (meant,))),
                fixes=(f'write "{meant}"',),
            )
    return None


def _meant_value(value: str, known: list[str]) -> str | None:
    if value in known or not value:
        return None
    return misspelling_of(value, known) or next((real for real in known if means_present(value, real)), None)


def _misspelt_key(subject: Spec, each: Expression) -> Finding | None:
    index, (key, _, values) = subject.context.world.nodes, each.requirement
    if index.topology(key).labelled or key in REPLACED_BY:
        return None
    for real in (*index.label_keys, *(() if key in USUAL_VALUES else USUAL_VALUES)):
        meant = Requirement(real, "In", values)
        lacks_prefix = key == short_name(real) and index.meeting(meant)
        if (lacks_prefix or is_misspelling(key, real)) and not _excluded(each, real):
            return Finding(
                RULE,
                f"{each.requirement} excludes nothing: the nodes' label is {real}",
                subject.at((*each.path, "key"), "no node has this label"),
                notes=_still_reached(subject, each, meant),
                fixes=(f'write "{real}"',),
            )
    return None


def _still_reached(subject: Spec, each: Expression, meant: Requirement) -> tuple[str, ...]:
    index = subject.context.world.nodes
    nodes = subject.reach & index.meeting(meant) if each.required else 0
    return (f"the pods can run on {nodes_named(index, nodes)} with {meant}",) if nodes else ()


CHECKS = spec_checks(RULE, check, lambda spec: spec.required_nodes or spec.preferred_nodes)
