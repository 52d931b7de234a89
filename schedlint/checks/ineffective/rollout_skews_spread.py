"""An update that can leave a hard spread uneven."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.phrases import domain_noun
from schedlint.checks.sites import spread_path
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.words import counted
from schedlint.kube.workloads import revision_key
from schedlint.simulation.disruptions.skew import TIE_BREAKS, uneven_after_update

RULE = "rollout-skews-spread"


@check(RULE, needs=(INVENTORY,))
def rollout_skews_spread(analysis: Analysis) -> Iterator[Issue]:
    for pod_set in analysis.running:
        is_rolled = pod_set.workload.controller == "Deployment" and pod_set.is_updated_in_place
        is_rolled = is_rolled and not pod_set.is_blue_green
        if is_rolled and (found := uneven_after_update(pod_set, analysis.applied)):
            rule, path = found.spread.rule, (*pod_set.workload.spec_path, *spread_path(found.spread))
            yield Issue(
                RULE,
                f"an update {'leaves' if found.always else 'can leave'} its pods uneven over "
                f"{counted(found.domains, domain_noun(rule.topology_key))}",
                Location(
                    pod_set.ref, (*path, "labelSelector"), "this also counts the old pods, which are about to stop"
                ),
                "warning" if found.always else "note",
                notes=(f"it did so in each of {TIE_BREAKS} simulated updates",) if found.always else (),
                fixes=(f"add matchLabelKeys: [{revision_key(pod_set.workload)}]",),
            )
