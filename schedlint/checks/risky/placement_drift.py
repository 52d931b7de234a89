"""Running pods that break their own rules now. The scheduler never moves them; a descheduler would evict them."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.phrases import nodes_named
from schedlint.checks.sites import ANTI_AFFINITY_TERMS, NODE_TERMS, spread_path
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue
from schedlint.diagnostics.words import counted
from schedlint.kube.refs import FieldPath
from schedlint.scheduler.masks import mask_of, union
from schedlint.scheduler.plugins import inter_pod_affinity, taint_toleration
from schedlint.scheduler.plugins.inter_pod_affinity import AntiAffinityConstraint
from schedlint.scheduler.plugins.node_affinity import matching_nodes
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint, spreads
from schedlint.scheduler.state import State
from schedlint.simulation.disruptions.skew import is_uneven

RULE = "placement-drift"


def _breaches(pod_set: PodSet, state: State) -> Iterator[tuple[str, FieldPath, int]]:
    pod, bound_nodes = pod_set.pod, mask_of(pod_set.bound_nodes)
    path = ("nodeSelector",) if pod.spec.node_selector else NODE_TERMS
    yield "do not match its node affinity", path, bound_nodes & ~matching_nodes(pod.spec, state.nodes)
    lasting = [nodes for taint, nodes in taint_toleration.untolerated(pod, state) if not taint.is_transient]
    yield "have a taint that it does not tolerate", ("tolerations",), bound_nodes & union(lasting)
    for position, node in enumerate(pod_set.bound_nodes if pod.anti_affinity else ()):
        with state.trial():
            state.bind(pod_set.replica(position), node, -1)
            rules = [
                constraint
                for constraint in inter_pod_affinity.constraints(pod, state)
                if isinstance(constraint, AntiAffinityConstraint)
            ]
            repelled = union(constraint.rejected() for constraint in rules) & 1 << node
        yield "its anti-affinity now rules out", ANTI_AFFINITY_TERMS, repelled
    for spread in spreads(pod, hard=True):
        skew = SkewConstraint(pod, spread, state)
        if is_uneven(skew) and not pod.pinned:
            yield (
                "hold more than its spread rule allows",
                spread_path(spread),
                bound_nodes & skew.counts.above(skew.least() + skew.rule.max_skew),
            )


@check(RULE, needs=(INVENTORY,))
def placement_drift(analysis: Analysis) -> Iterator[Issue]:
    plane = analysis.plane
    bound = [pod_set for pod_set in plane.from_manifests if pod_set.bound_nodes and not pod_set.unknowns]
    if not bound:
        return
    state = plane.running_state(bound)
    for pod_set in bound:
        found: dict[tuple[str, FieldPath], int] = {}
        for text, path, nodes in _breaches(pod_set, state):
            if nodes:
                found[text, path] = found.get((text, path), 0) | nodes
        for (text, path), nodes in found.items():
            pods = counted(sum(nodes >> node & 1 for node in pod_set.bound_nodes), "running pod")
            yield Issue(
                RULE,
                f"it has {pods} on nodes that {text}",
                pod_set.at(path, f"not met on {nodes_named(plane.nodes, nodes)}"),
                notes=("Kubernetes checks these rules only when it places a pod",),
                fixes=("restart the workload, so that its pods are placed anew",),
            )
