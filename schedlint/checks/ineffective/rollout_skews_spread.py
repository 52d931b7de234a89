"""An update that can leave a hard spread uneven."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import domain_noun
from schedlint.checks.sites import spread_path
from schedlint.kube.words import counted
from schedlint.simulation.controllers import revision_key
from schedlint.simulation.skew import TIE_BREAKS, skewing

RULE = "rollout-skews-spread"


def check(context: Context) -> Iterator[Finding]:
    for admitted in context.updated:
        if admitted.workload.controller == "Deployment" and (found := skewing(admitted, context.applied)):
            rule, path = found.spread.rule, (*admitted.workload.spec_path, *spread_path(found.spread))
            yield Finding(
                RULE,
                f"an update {'leaves' if found.always else 'can leave'} its pods uneven over "
                f"{counted(found.domains, domain_noun(rule.topology_key))}",
                Location(admitted.ref, (*path, "labelSelector"), "this counts the old pods too, which then go"),
                "warning" if found.always else "note",
                notes=(f"it did so in each of {TIE_BREAKS} simulated updates",) if found.always else (),
                fixes=(f"add matchLabelKeys: [{revision_key(admitted.workload)}]",),
            )


CHECKS = (Check((RULE,), check, needs_inventory=True),)
