"""A namespace that looks like a slip for a declared one. Where Namespace is complete, admission reports it."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.near_miss import misspelling_of
from schedlint.kube.governance import BUILT_IN_NAMESPACES, Namespace
from schedlint.kube.refs import ObjectRef

RULE = "missing-reference"


def check(context: Context) -> Iterator[Finding]:
    world = context.world
    if "Namespace" in world.cluster.complete:
        return
    declared = [*BUILT_IN_NAMESPACES, *(each.ref.name for each in world.objects.all(Namespace))]
    users: dict[str, list[ObjectRef]] = {}
    for ref in world.own:
        users.setdefault(ref.namespace, []).append(ref)
    for name, (first, *others) in users.items():
        if meant := misspelling_of(name, declared):
            yield Finding(
                RULE,
                f'nothing declares Namespace "{name}"; unless the cluster has it, the object is refused',
                Location(first, ("metadata", "namespace"), "no such Namespace"),
                "warning",
                related=tuple(others),
                fixes=(f'did you mean "{meant}"?',),
            )


CHECKS = (Check((RULE,), check),)
