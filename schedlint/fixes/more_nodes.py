"""Proposes more nodes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, zip_longest

from schedlint.analysis.analysis import Analysis
from schedlint.diagnostics.issue import Issue
from schedlint.diagnostics.words import counted, listed
from schedlint.fixes.candidates import FixCandidates
from schedlint.fixes.new_zones import in_new_zones
from schedlint.fixes.node_choice import special_use
from schedlint.kube.changes import Change, Sacrifice
from schedlint.kube.cluster import Cluster
from schedlint.kube.labels import ZONE
from schedlint.kube.nodes import Node, by_pool
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.masks import members, union
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint
from schedlint.scheduler.pod import Pod
from schedlint.simulation.diagnosis import Diagnosis

_CROWDING = (Cause.ANTI_AFFINITY, Cause.PORTS, Cause.NO_ROOM, Cause.SPREAD, Cause.MIXED, Cause.VOLUME)
_MOST_POOLS, _MOST_STEPS, _SPARE_STEPS, _MOST_NEW_NODES = 2, 12, 3, 5000
_MOST_PLACED_BY_ZONE = 12  # a larger pool just grows, since choosing a zone takes a list of the zone of each node


def _models(pool: Sequence[Node], cluster: Cluster) -> list[Node]:
    """For these nodes of one pool, the new ones in the order in which they come. Each has its model's name."""
    by_zone, size = {node.labels.get(ZONE): node for node in pool}, _size(pool, cluster)
    zones = cluster.counted_pools[pool[0].pool][1] if pool[0].pool in cluster.counted_pools else ()
    if zones and (len(pool) == size or (size > _MOST_PLACED_BY_ZONE and not pool[0].guesses.name)):
        # A higher count deals them to the zones in turn.
        return [by_zone.get(zone, pool[0]).in_zone(zone) for zone in islice(cycle(zones), size, size + len(zones))]
    sizes = Counter(node.labels.get(ZONE) for node in pool)
    return sorted(by_zone.values(), key=lambda node: sizes[node.labels.get(ZONE)])


def _size(pool: Sequence[Node], cluster: Cluster) -> int:
    return sum(node.pool == pool[0].pool for node in cluster.nodes)


def _change(added: Sequence[Node], cluster: Cluster, *, names_zones: bool) -> Change:
    pools = [f'pool "{pool[0].pool}"' if pool[0].pool else f"those like {pool[0].name}" for pool in by_pool(added)]
    text = f"add {counted(len(added), 'node')} to {listed(pools)}"
    if len(pools) == 1 and not added[0].pool:
        text = f"add {counted(len(added), 'node')} like {added[0].name}"
    zones = [node.labels[ZONE] for node in added if ZONE in node.labels]
    text += f", in {listed(dict.fromkeys(zones))}" if zones and names_zones else ""
    before = len(cluster.nodes)
    grows = "may grow" if any(node.standby for node in cluster.nodes) else "grows"
    return Change(
        "add-nodes",
        text,
        add_nodes=tuple(node.name for node in added),
        add_zones=tuple(zones) if names_zones and len(zones) == len(added) else (),
        gives_up=f"the cluster {grows} to {before + len(added):,} nodes, from {before:,}",
        rank=Sacrifice.CAPACITY if len(added) > max(before, _SPARE_STEPS) else Sacrifice.MONEY,
    )


def _node_counts(models: Sequence[Node], least: int, most: int, cluster: Cluster, names_zones: bool) -> FixCandidates:
    increment = max(1, (most - least) // _MOST_STEPS)
    counts = range(least, min(most + increment, _MOST_NEW_NODES), increment)

    def step(number: int) -> Change:
        return _change(list(islice(cycle(models), counts[number])), cluster, names_zones=names_zones)

    return FixCandidates(len(counts), step, is_monotone=True)


def _ordinary(nodes: Sequence[Node], pod: Pod) -> Sequence[Node]:
    """Nobody buys GPUs or control-plane nodes for a pod that ordinary ones would do for."""
    return [node for node in nodes if not special_use(node, pod)] or nodes


def _thinnest_domain(diagnosis: Diagnosis) -> int:
    if not isinstance(skew := diagnosis.constraint, SkewConstraint) or not diagnosis.counts:
        return 0
    least = min(n for _, n in diagnosis.counts)
    by_value = skew.counts.topology.by_value
    return union(by_value[name] for name, n in diagnosis.counts if n == least)


def _nodes_by_arithmetic(issue: Issue, nodes: int, analysis: Analysis) -> int:
    """The fewest average nodes that could hold what is left Pending."""
    plane, waiting = analysis.plane, analysis.placement.waiting
    pending_pods = [pending for pod_set in plane.pod_sets_of(issue.objects) for pending in waiting.get(pod_set, ())]
    numbers, fewest = members(nodes), 1
    for resource in {name for pending in pending_pods for name in pending.pod.requests}:
        wanted = sum(pending.replicas * pending.pod.requests.get(resource, 0) for pending in pending_pods)
        if total := sum(plane.nodes.capacity(resource)[node] for node in numbers):
            fewest = max(fewest, -(-wanted * len(numbers) // total))
    return fewest


def more_nodes(issue: Issue, diagnosis: Diagnosis, short: int, analysis: Analysis) -> Iterator[FixCandidates]:
    plane, pod, cluster = analysis.plane, diagnosis.pod, analysis.cluster
    if pod.pinned or pod.spec.node_name or not cluster:
        return
    if not (diagnosis.obstacles or diagnosis.gone):  # no node would take it even if it were empty
        for model in _ordinary(in_new_zones(pod, plane.nodes), pod)[:_MOST_POOLS]:
            yield _node_counts([model], 1, short + _SPARE_STEPS, cluster, names_zones=True)
    if not (diagnosis.cause in _CROWDING or diagnosis.gone):
        return
    competitors = plane.pod_sets_of(issue.objects)
    if len(competitors) > _MOST_STEPS and not diagnosis.gone:
        everywhere = union(plane.reachable(pod_set.pod) for pod_set in competitors)
        pools = by_pool([plane.nodes.nodes[node] for node in members(everywhere)])
        rows = zip_longest(*(islice(cycle(_models(pool, cluster)), len(pool)) for pool in pools))
        least, models = (
            _nodes_by_arithmetic(issue, everywhere, analysis),
            [node for row in rows for node in row if node],
        )
        yield _node_counts(models, least, 4 * least + _SPARE_STEPS, cluster, not models[0].guesses.name)
        return
    least = _nodes_by_arithmetic(issue, diagnosis.candidates, analysis)
    choices = [diagnosis.candidates & _thinnest_domain(diagnosis), diagnosis.candidates]
    if diagnosis.gone:
        # Any domain may be the one that is lost, and the new nodes in it with it.
        choices, short = [plane.reachable(pod)], 2 * short
    for nodes in dict.fromkeys(choices):
        for pool in by_pool(_ordinary([plane.nodes.nodes[node] for node in members(nodes)], pod))[:_MOST_POOLS]:
            names_zones = not pool[0].guesses.name or len(pool) < _size(pool, cluster)
            yield _node_counts(_models(pool, cluster), least, max(least, short) + _SPARE_STEPS, cluster, names_zones)
