"""Replicas that can all land on one node, or in one zone."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Context, WorkloadCheck
from schedlint.checks.finding import Finding, Location
from schedlint.kube.labels import ZONE
from schedlint.scheduler.node_index import NO_DOMAIN
from schedlint.simulation.admitted import Admitted

RULE = "replicas-share-domain"


def check(admitted: Admitted, context: Context) -> Iterator[Finding]:
    if admitted.desired < 2 or admitted.is_daemon or admitted.workload.finishes or admitted not in context.running:
        return
    index, run = context.world.nodes, context.applied.main
    nodes = {node for pod in admitted.pods for node in run.state.nodes_of.get(pod, ())}
    zones = index.topology(ZONE)
    in_zones = {zones.domain_of[node] for node in nodes}
    if run.placer.provisioning.hosted(admitted.pod) or context.applied.is_sampled_thinly:
        return
    if len(nodes) == 1 and len(index.nodes) > 1:
        place = f"node {index.nodes[min(nodes)].name}"
    elif len(in_zones) == 1 and len(zones.values) > 1 and NO_DOMAIN not in in_zones:
        place = f"zone {zones.values[min(in_zones)]}"
    else:
        return
    yield Finding(
        RULE,
        f"all {admitted.desired} replicas can land in {place}, and go down with it",
        Location(admitted.ref, admitted.workload.replicas_path),
        fixes=("add a topology spread constraint, and let the pods reach other nodes and zones",),
    )


CHECKS = (WorkloadCheck((RULE,), check, needs_inventory=True),)
