"""A NoExecute taint that a pod tolerates only for a time."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.finding import Finding
from schedlint.checks.phrases import nodes_named
from schedlint.checks.written.future_nodes import providers
from schedlint.checks.written.subject import Spec, spec_checks
from schedlint.kube.taints import NO_EXECUTE, Taint

RULE = "timed-eviction"
_FIX = "remove tolerationSeconds to stay on such nodes, or the toleration to stay off them"


def check(subject: Spec) -> Iterator[Finding]:
    tolerations, standing = subject.spec.tolerations, _standing_taints(subject)
    for number, toleration in enumerate(tolerations):
        if toleration.seconds is None:
            continue
        after = f"after {toleration.seconds} s" if toleration.seconds > 0 else "at once"
        at = subject.at(("tolerations", number, "tolerationSeconds"), f"evicted {after}")
        # The first toleration that matches a taint sets the time.
        mine = (t for t in standing if next((each for each in tolerations if each.tolerates(t)), None) is toleration)
        if taint := next(mine, None):
            yield Finding(
                RULE,
                f"its pods can land on {standing[taint]} with the taint {taint}, and are evicted {after}",
                at,
                notes=("the scheduler ignores tolerationSeconds, so a replacement may land there again",),
                fixes=(_FIX,),
            )
        elif toleration.key and not Taint(toleration.key).is_passing:
            message = f"its pods can land on a node tainted {toleration.key}, and would be evicted {after}"
            yield Finding(RULE, message, at, "note", fixes=(_FIX,))


def _standing_taints(subject: Spec) -> dict[Taint, str]:
    """The NoExecute taints on what the pods can reach, each with words for the nodes that have it."""
    world, reach = subject.context.world, subject.reach
    pools = providers(world.cluster, subject.admitted.pod.spec) if subject.admitted else []
    found = {taint: f"the nodes of NodePool {pool.name}" for pool in pools for taint in pool.taints}
    found |= {t: nodes_named(world.nodes, nodes & reach) for t, nodes in world.nodes.taints.items() if nodes & reach}
    return {taint: where for taint, where in found.items() if taint.effect == NO_EXECUTE}


CHECKS = spec_checks(
    RULE, check, lambda spec: spec.tolerations and any(t.seconds is not None for t in spec.tolerations)
)
