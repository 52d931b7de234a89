"""Running pods that break their own rules now. The scheduler never moves them; a descheduler would evict them."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import nodes_named
from schedlint.checks.sites import ANTI_AFFINITY_TERMS, NODE_TERMS, spread_path
from schedlint.kube.problem import FieldPath
from schedlint.kube.words import counted
from schedlint.scheduler.masks import mask_of, union
from schedlint.scheduler.plugins import inter_pod_affinity, node_affinity, taint_toleration
from schedlint.scheduler.plugins.pod_topology_spread import Skew, spreads
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.needs import seat
from schedlint.simulation.skew import is_uneven

RULE = "placement-drift"


def _breaches(admitted: Admitted, state: State) -> Iterator[tuple[str, FieldPath, int]]:
    pod, seats = admitted.pod, mask_of(admitted.seats)
    path = ("nodeSelector",) if pod.spec.node_selector else NODE_TERMS
    yield "do not match its node affinity", path, seats & ~node_affinity.matching(pod.spec, state.nodes)
    lasting = [nodes for taint, nodes in taint_toleration.untolerated(pod, state) if not taint.is_passing]
    yield "have a taint that it does not tolerate", ("tolerations",), seats & union(lasting)
    for position, node in enumerate(admitted.seats if pod.anti_affinity else ()):
        with state.trial():
            state.bind(admitted.replica(position), node, -1)
            rules = [
                each for each in inter_pod_affinity.constraints(pod, state) if each.reason == inter_pod_affinity.REPELS
            ]
            repelled = union(each.rejected() for each in rules) & 1 << node
        yield "share a domain with a pod that it repels", ANTI_AFFINITY_TERMS, repelled
    for spread in spreads(pod, hard=True):
        skew = Skew(pod, spread, state)
        if is_uneven(skew) and not pod.pinned:
            yield (
                "are in a domain above its maxSkew",
                spread_path(spread),
                seats & skew.tally.above(skew.least() + skew.rule.max_skew),
            )


def check(context: Context) -> Iterator[Finding]:
    world = context.world
    seated = [each for each in world.own.values() if each.seats and not each.unknowns]
    if not seated:
        return
    state = world.empty_state()
    seat([*world.residents, *seated], state)
    for admitted in seated:
        found: dict[tuple[str, FieldPath], int] = {}
        for text, path, nodes in _breaches(admitted, state):
            if nodes:
                found[text, path] = found.get((text, path), 0) | nodes
        for (text, path), nodes in found.items():
            pods = counted(sum(nodes >> node & 1 for node in admitted.seats), "running pod")
            yield Finding(
                RULE,
                f"it has {pods} on nodes that {text}",
                Location(admitted.ref, (*admitted.workload.spec_path, *path), nodes_named(world.nodes, nodes)),
                fixes=("restart the workload, so that its pods are placed anew",),
            )


CHECKS = (Check((RULE,), check, needs_inventory=True),)
