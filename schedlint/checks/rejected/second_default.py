"""A second PriorityClass that is the global default."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.kube.governance import PriorityClass

RULE = "invalid-field"


def check(context: Context) -> Iterator[Finding]:
    """Two that are created together can both get past the check, so that is a warning."""
    defaults = [each.ref for each in context.world.objects.all(PriorityClass) if each.global_default]
    for ref in defaults[1:]:
        if ref in context.manifests and ref not in context.world.cluster.objects:
            yield Finding(
                RULE,
                f"{defaults[0]} is the global default already, and there can be only one",
                Location(ref, ("globalDefault",)),
                "warning" if defaults[0] in context.manifests else "error",
                fixes=("take globalDefault off one of them",),
            )


CHECKS = (Check((RULE,), check),)
