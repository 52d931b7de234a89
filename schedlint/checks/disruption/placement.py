"""What is worth knowing about where pods land: whom they evict, which pools grow, what they share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from schedlint.checks.context import Check, Context, WorkloadCheck
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import listed
from schedlint.kube.labels import ZONE
from schedlint.kube.quantity import CPU, MEMORY, describe_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.kube.words import counted
from schedlint.scheduler.node_index import NO_DOMAIN
from schedlint.scheduler.pod import Pod
from schedlint.simulation.admitted import Admitted


def _pods_of(ref: ObjectRef, number: int) -> str:
    return str(ref) if ref.kind == "Pod" else f"{counted(number, 'pod')} of {ref}"


def preemptions(context: Context) -> Iterator[Finding]:
    world, victims = context.world, dict[Admitted, Counter[tuple[ObjectRef, int]]]()
    for preemptor, victim, _ in context.applied.main.placer.evictions:
        victims.setdefault(world.admitted_of[preemptor], Counter())[victim.owner, victim.priority] += 1
    for admitted, evicted in victims.items():
        if admitted.own:
            path = (*admitted.workload.spec_path, "priorityClassName")
            names = [f"{_pods_of(ref, n)} (priority {priority})" for (ref, priority), n in evicted.items()]
            yield Finding(
                "preempts-others",
                f"it fits only by evicting {listed(names)}",
                Location(admitted.ref, path, f"priority {admitted.pod.priority}"),
                related=tuple(dict.fromkeys(ref for ref, _ in evicted if ref in world.own)),
                notes=("the scheduler may pick other victims that are as cheap; budgets do not stop it",),
                fixes=("add capacity, or use a class with preemptionPolicy: Never",),
            )


def _growth(pool: str, growth: str, pods: list[Pod], context: Context) -> Iterator[Finding]:
    if refs := [ref for ref in dict.fromkeys(pod.owner for pod in pods) if ref in context.world.own]:
        at = Location(refs[0], context.world.own[refs[0]].workload.replicas_path)
        yield Finding("needs-scale-up", f'its pods wait while pool "{pool}" {growth}', at, related=tuple(refs[1:]))


def scale_ups(context: Context) -> Iterator[Finding]:
    placer, nodes = context.applied.main.placer, context.world.nodes.nodes
    grown: dict[str, list[Pod]] = {}
    for node, pod in placer.grown_for.items():
        grown.setdefault(nodes[node].pool, []).append(pod)
    for pool, pods in grown.items():
        size = sum(node.pool == pool and not node.standby for node in nodes)
        yield from _growth(
            pool, f"grows by {counted(len(pods), 'node')}, from {size} to {size + len(pods)}", pods, context
        )
    for pool in (each.name for each in context.world.cluster.provisioners):
        hosted = {pod: pools[pool] for pod, pools in placer.provisioning.pods.items() if pool in pools}
        totals = [
            f"{describe_quantity(name, sum(pod.requests.get(name, 0) * n for pod, n in hosted.items()))} {name}"
            for name in (CPU, MEMORY)
        ]
        growth = f"makes nodes for {counted(sum(hosted.values()), 'pod')}, with {' and '.join(totals)}"
        yield from _growth(pool, growth, list(hosted), context)


def unknown_capacity(context: Context) -> Iterator[Finding]:
    unknown = {
        each.ref: names for each in context.world.scheduled if (names := context.applied.main.unknown_capacity(each))
    }
    if unknown:
        first, *others = unknown
        resources = listed(dict.fromkeys(name for names in unknown.values() for name in names))
        yield Finding(
            "not-checked",
            f"whether its requests fit is not known: the inventory does not give the nodes' {resources}",
            Location(first, (*context.world.own[first].workload.spec_path, "containers")),
            "note",
            related=tuple(others),
            fixes=("declare the pools with their `allocatable`, or run `schedlint inventory capture`",),
        )


def shared_domain(admitted: Admitted, context: Context) -> Iterator[Finding]:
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
        "replicas-share-domain",
        f"all {admitted.desired} replicas can land in {place}, and go down with it",
        Location(admitted.ref, admitted.workload.replicas_path),
        fixes=("add a topology spread constraint, and let the pods reach other nodes and zones",),
    )


CHECKS = (
    Check(("preempts-others",), preemptions, needs_inventory=True),
    Check(("needs-scale-up",), scale_ups, needs_inventory=True),
    Check(("not-checked",), unknown_capacity, needs_inventory=True),
    WorkloadCheck(("replicas-share-domain",), shared_domain, needs_inventory=True),
)
