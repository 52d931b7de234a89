"""Pods that wait for a pool to add nodes."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.kube.quantity import CPU, MEMORY, describe_quantity
from schedlint.kube.words import counted
from schedlint.scheduler.pod import Pod

RULE = "needs-scale-up"


def _growth(pool: str, growth: str, pods: list[Pod], context: Context) -> Iterator[Finding]:
    if refs := [ref for ref in dict.fromkeys(pod.owner for pod in pods) if ref in context.world.own]:
        at = Location(refs[0], context.world.own[refs[0]].workload.replicas_path)
        yield Finding(RULE, f'its pods wait while pool "{pool}" {growth}', at, related=tuple(refs[1:]))


def check(context: Context) -> Iterator[Finding]:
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


CHECKS = (Check((RULE,), check, needs_inventory=True),)
