"""Objects that are in both the cluster and the manifests. Applying them is an update, and they count once."""

from __future__ import annotations

from collections.abc import Sequence

from schedlint.kube.cluster import Cluster
from schedlint.kube.nodes import Node
from schedlint.kube.objects import Objects
from schedlint.kube.workloads import Workload
from schedlint.scheduler.masks import mask_of
from schedlint.simulation import controllers
from schedlint.simulation.admitted import Admitted, Update
from schedlint.simulation.running import Running, schedules_alike


def with_updated_nodes(cluster: Cluster, manifests: Objects) -> Cluster:
    """A Node among the manifests adds labels to the node of its name, and may set its taints."""
    updates = {node.name: node for node in manifests.all(Node)}

    def updated(node: Node, update: Node) -> Node:
        return node._replace(labels={**node.labels, **update.labels}, taints=update.taints or node.taints)

    nodes = tuple(updated(node, updates[node.name]) if node.name in updates else node for node in cluster.nodes)
    return cluster._replace(nodes=nodes) if updates else cluster


def _waits_for_new_pods(admitted: Admitted) -> bool:
    """Whether the old pods all stay for as long as no new one runs."""
    if not admitted.is_updated_in_place:
        return True
    surge, unavailable = admitted.surge_and_unavailable
    return bool(surge) if admitted.is_daemon else admitted.workload.controller == "Deployment" and not unavailable


def _keep_seats(admitted: Admitted, running: Sequence[Running]) -> None:
    nodes = [node for each in running for node in each.nodes]
    if admitted.is_daemon:
        nodes = sorted(set(nodes))
        admitted.daemon_nodes |= mask_of(nodes)
        admitted.desired = admitted.created = max(admitted.desired, len(nodes))
    admitted.seats = nodes[: admitted.created]


def note_update(admitted: Admitted, earlier: Workload | None, running: Sequence[Running]) -> None:
    """`running` are its listed pods. They stay where they are unless the update must move them."""
    workload = admitted.workload
    leaves_count = workload.is_scalable and not (workload.idle or workload.replicas_written or admitted.autoscaler)
    if earlier and leaves_count and earlier.replicas != admitted.desired:
        admitted.created, admitted.desired = admitted.created and earlier.replicas, earlier.replicas
        admitted.doubts += (f"replicas is not set, so the cluster's {earlier.replicas} are taken to stay",)
    if running:
        existing = sum(len(each.nodes) for each in running)
        changed = not all(schedules_alike(each.workload, admitted.pod.spec, workload.pod_labels) for each in running)
    elif earlier:
        existing = admitted.desired if admitted.is_daemon else controllers.wanted_replicas(earlier, None)
        changed = not schedules_alike(earlier, workload.spec, workload.pod_labels)
        if admitted.defaults and not changed:
            admitted.doubts += ("its pods already run, perhaps without the defaults that admission adds now",)
    else:
        return
    stays_whole = existing >= admitted.desired > 0 and (not changed or _waits_for_new_pods(admitted))
    admitted.update = Update(min(existing, admitted.desired), changed, stays_whole)
    if stays_whole and not changed:
        admitted.created = admitted.desired
    if running and admitted.created and not changed:
        _keep_seats(admitted, running)
