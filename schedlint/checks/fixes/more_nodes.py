"""Proposes more nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, zip_longest

from schedlint.checks.context import Context
from schedlint.checks.finding import Finding
from schedlint.checks.fixes.ladder import Ladder
from schedlint.checks.phrases import listed
from schedlint.kube.changes import Change
from schedlint.kube.labels import HOSTNAME, ZONE
from schedlint.kube.nodes import Node
from schedlint.kube.words import counted
from schedlint.scheduler.masks import members, union
from schedlint.scheduler.pod import Spread
from schedlint.simulation.diagnosis import Cause, Diagnosis

_CROWDING = (Cause.ANTI_AFFINITY, Cause.PORTS, Cause.NO_ROOM, Cause.SPREAD, Cause.MIXED, Cause.VOLUME)
_MOST_POOLS, _MOST_RUNGS, _SPARE_RUNGS, _MOST_NEW_NODES = 2, 12, 3, 5000


def _pools(nodes: Sequence[Node]) -> list[list[Node]]:
    """The nodes by pool, largest first. Nodes that name no pool are grouped by likeness."""
    pools: dict[object, list[Node]] = {}
    for node in nodes:
        labels = frozenset(label for label in node.labels.items() if label[0] not in (HOSTNAME, ZONE))
        pools.setdefault(node.pool or (labels, node.taints, frozenset(node.allocatable.items())), []).append(node)
    return sorted(pools.values(), key=len, reverse=True)


def _models(pool: Sequence[Node]) -> list[Node]:
    """One node of each zone, those of the thinnest zones first, since that is where a pool grows."""
    sizes = Counter(node.labels.get(ZONE) for node in pool)
    return sorted({node.labels.get(ZONE): node for node in pool}.values(), key=lambda n: sizes[n.labels.get(ZONE)])


def _change(models: Sequence[Node], count: int) -> Change:
    added = list(islice(cycle(models), count))
    pools = [f'pool "{pool[0].pool}"' if pool[0].pool else f"those like {pool[0].name}" for pool in _pools(added)]
    text = f"add {counted(count, 'node')} to {listed(pools)}"
    if len(pools) == 1 and not added[0].pool:
        text = f"add {counted(count, 'node')} like {added[0].name}"
    zones = list(dict.fromkeys(node.labels[ZONE] for node in added if ZONE in node.labels))
    return Change("add-nodes", text + (f", in {listed(zones)}" if zones else ""), (), tuple(n.name for n in added))


def _ladder(models: Sequence[Node], least: int, most: int) -> Ladder:
    step = max(1, (most - least) // _MOST_RUNGS)
    counts = range(least, min(most + step, _MOST_NEW_NODES), step)
    return Ladder(len(counts), lambda rung: _change(models, counts[rung]), is_monotone=True)


def _thinnest_domain(diagnosis: Diagnosis, context: Context) -> int:
    spread = diagnosis.constraint.subject if diagnosis.constraint else None
    if not isinstance(spread, Spread) or not diagnosis.counts:
        return 0
    least = min(n for _, n in diagnosis.counts)
    by_value = context.world.nodes.topology(spread.rule.topology_key).by_value
    return union(by_value[name] for name, n in diagnosis.counts if n == least)


def _nodes_by_arithmetic(finding: Finding, nodes: int, context: Context) -> int:
    """The fewest average nodes that could hold what is left Pending."""
    world, waiting = context.world, context.applied.main.waiting
    needs = [need for ref in finding.objects if ref in world.own for need in waiting.get(world.own[ref], ())]
    numbers, fewest = members(nodes), 1
    for resource in {name for need in needs for name in need.pod.requests}:
        wanted = sum(need.replicas * need.pod.requests.get(resource, 0) for need in needs)
        if total := sum(world.nodes.capacity(resource)[node] for node in numbers):
            fewest = max(fewest, -(-wanted * len(numbers) // total))
    return fewest


def more_nodes(finding: Finding, diagnosis: Diagnosis, short: int, context: Context) -> Iterator[Ladder]:
    world, pod = context.world, diagnosis.pod
    if diagnosis.cause not in _CROWDING or pod.pinned or pod.spec.node_name:
        return
    rivals = [world.own[ref] for ref in finding.objects if ref in world.own]
    if len(rivals) > _MOST_RUNGS:
        everywhere = union(world.reachable(each.pod) for each in rivals)
        pools = _pools([world.nodes.nodes[node] for node in members(everywhere)])
        least = _nodes_by_arithmetic(finding, everywhere, context)
        yield _ladder([node for row in zip_longest(*pools) for node in row if node], least, 4 * least + _SPARE_RUNGS)
        return
    least = _nodes_by_arithmetic(finding, diagnosis.candidates, context)
    for nodes in (diagnosis.candidates & _thinnest_domain(diagnosis, context), diagnosis.candidates):
        for pool in _pools([world.nodes.nodes[node] for node in members(nodes)])[:_MOST_POOLS]:
            yield _ladder(_models(pool), least, max(least, short) + _SPARE_RUNGS)
