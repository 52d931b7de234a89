"""Replacing a pool's nodes in turn, as a managed cluster does for an upgrade."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schedlint.controlplane.existing import listed_daemon_requests
from schedlint.controlplane.pod_set import PendingPods, still_wanted
from schedlint.kube.cluster import Cluster
from schedlint.kube.labels import HOSTNAME
from schedlint.kube.nodes import Node
from schedlint.kube.objects import Objects
from schedlint.kube.refs import ObjectRef
from schedlint.kube.storage import CSINode
from schedlint.progress import tracked
from schedlint.scheduler.masks import mask_of, members
from schedlint.scheduler.pod import Pod
from schedlint.simulation.disruptions.outage import Outage, delete, drain_together
from schedlint.simulation.queue import SchedulingQueue


class Upgrade(NamedTuple):
    """How far an upgrade gets. The outage has all that waits at its end, and the evictions that it hangs on."""

    outage: Outage
    replaced: int
    hanging: int  # the nodes whose drain does not end
    interrupted: dict[ObjectRef, int]  # workloads that have no pod for a while, with the nodes that first cause it


def with_replacements(cluster: Cluster, old: Sequence[Node], applied: Iterable[ObjectRef]) -> Cluster:
    """The cluster with a new node on standby for each of these. A DaemonSet that only its pods show is a load on it."""
    owners = {*applied, *(value.ref for value in cluster.objects)}
    daemons, taken = listed_daemon_requests(cluster, owners, old), {node.name for node in cluster.nodes}
    nodes, limits = [], []
    for node in old:
        name = f"{node.name}-new"
        while name in taken:
            name += "-new"
        taken.add(name)
        new = node._replace(
            name=name,
            labels={**node.labels, HOSTNAME: name},
            taints=tuple(taint for taint in node.taints if not taint.is_transient),
            unschedulable=False,
            images={},
            standby=True,
            replaces=node.name,
        )
        nodes.append(new.with_load(daemons[node.name]))
        if drivers := cluster.objects.get(CSINode, ObjectRef("CSINode", "", node.name)):
            limits.append(drivers._replace(ref=drivers.ref._replace(name=name)))
    return cluster._replace(nodes=(*cluster.nodes, *nodes), objects=cluster.objects.updated(Objects.of(limits)))


def upgrade(queue: SchedulingQueue, nodes: int, surge: int, waiting: list[PendingPods]) -> Upgrade:
    """`surge` nodes at a time: their replacements join, and they are drained and deleted. With 0 they join last."""
    state, plane, index = queue.state, queue.plane, queue.state.nodes
    successor = {index.number[node.replaces]: number for number, node in enumerate(index.nodes) if node.replaces}
    pods_of: dict[ObjectRef, list[Pod]] = {}
    for pod in plane.pod_set_of:
        pods_of.setdefault(pod.owner, []).append(pod)
    old, size = members(nodes), max(1, surge)
    down, interrupted, batch = list[PendingPods](), dict[ObjectRef, int](), 0

    def note_interruptions(evicted: Iterable[Pod]) -> None:
        for ref in dict.fromkeys(pod.owner for pod in evicted if not plane.pod_set_of[pod].workload.finishes):
            if not (state.holding(*pods_of[ref]) & ~state.lost or any(map(queue.karpenter.hosted, pods_of[ref]))):
                interrupted.setdefault(ref, batch)

    def join(waiting: list[PendingPods]) -> list[PendingPods]:
        daemons = [
            left for node in members(batch) for left in plane.cluster_autoscaler.add_node(successor[node], state)
        ]
        return queue.settle(daemons + waiting)

    for start in tracked("upgrading nodes", range(0, len(old), size)):
        batch = mask_of(old[start : start + size])
        if surge:
            waiting = join(waiting)
        drained = drain_together(queue, batch, note_interruptions)
        waiting, down = waiting + drained.waiting, down + drained.down
        if drained.refused:
            hanging = batch & state.holding(*(pod for pod, _ in drained.refused))
            return Upgrade(Outage(waiting, down, drained.refused), start, hanging, interrupted)
        deleted = delete(queue, batch)
        waiting, down = still_wanted(waiting, batch) + deleted.waiting, down + deleted.down
        waiting = queue.settle(waiting) if surge else join(waiting)
    return Upgrade(Outage(waiting, down, []), len(old), 0, interrupted)
