"""Replicas that can all land on one node, or in one zone."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.phrases import all_of
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue
from schedlint.kube.labels import ZONE
from schedlint.scheduler.node_index import NO_DOMAIN

RULE = "replicas-share-domain"


@check(RULE, per="pod set", needs=(INVENTORY,))
def replicas_share_domain(pod_set: PodSet, analysis: Analysis) -> Iterator[Issue]:
    if pod_set.desired < 2 or pod_set.is_daemon or pod_set.workload.finishes or pod_set not in analysis.running:
        return
    index, placement = analysis.plane.nodes, analysis.placement
    nodes = {node for pod in pod_set.pods for node in placement.state.nodes_of.get(pod, ())}
    zones = index.topology(ZONE)
    in_zones = {zones.domain_of[node] for node in nodes}
    if placement.queue.karpenter.hosted(pod_set.pod) or analysis.applied.is_sampled_thinly:
        return
    if len(nodes) == 1 and len(index.nodes) > 1:
        place = f"on node {index.nodes[min(nodes)].name}"
    elif len(in_zones) == 1 and len(zones.values) > 1 and NO_DOMAIN not in in_zones:
        place = f"in zone {zones.values[min(in_zones)]}"
    else:
        return
    yield Issue(
        RULE,
        f"{all_of(pod_set.desired, 'replica')} can land {place}, and go down with it",
        pod_set.at_replicas(),
        fixes=("add a topology spread constraint, and let the pods reach other nodes and zones",),
    )
