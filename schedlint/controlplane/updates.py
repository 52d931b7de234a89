"""Objects that are in both the cluster and the manifests. Applying them is an update, and they count once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from schedlint.controlplane.controllers.workloads import wanted_replicas
from schedlint.controlplane.existing import RunningPods
from schedlint.controlplane.pod_factory import PodFactory
from schedlint.controlplane.pod_set import PodSet, Update, templates_differ
from schedlint.kube.cluster import Cluster
from schedlint.kube.nodes import Node, NodePool
from schedlint.kube.objects import Objects
from schedlint.kube.pods import PodSpec
from schedlint.kube.requests import pod_requests
from schedlint.kube.selectors import Labels
from schedlint.kube.taints import CONDITION_PREFIX, Toleration
from schedlint.kube.workloads import Workload
from schedlint.scheduler.masks import mask_of


def with_updated_nodes(cluster: Cluster, manifests: Objects) -> Cluster:
    """A Node among the manifests adds labels to the node of its name, and may set its taints."""
    updates = {node.name: node for node in manifests.all(Node)}

    def updated(node: Node, update: Node) -> Node:
        return node._replace(labels={**node.labels, **update.labels}, taints=update.taints or node.taints)

    nodes = tuple(updated(node, updates[node.name]) if node.name in updates else node for node in cluster.nodes)
    return cluster._replace(nodes=nodes) if updates else cluster


def with_node_pools(cluster: Cluster, manifests: Objects) -> Cluster:
    """A NodePool among the manifests joins the cluster's, or replaces the one of its name."""
    if not manifests.all(NodePool) or not (cluster.nodes or cluster.node_pools):
        return cluster
    pools = {pool.name: pool for pool in (*cluster.node_pools, *manifests.all(NodePool))}
    return cluster._replace(node_pools=tuple(pools.values()))


def _with_bound_nodes(pods: PodSet, running: Sequence[RunningPods]) -> PodSet:
    nodes = [node for alike in running for node in alike.nodes]
    if pods.is_daemon:
        nodes = sorted(set(nodes))
        count = max(pods.desired, len(nodes))
        pods = pods._replace(daemon_nodes=pods.daemon_nodes | mask_of(nodes), desired=count, created=count)
    return pods._replace(bound_nodes=nodes[: pods.created])


def as_update(pods: PodSet, earlier: Workload | None, running: Sequence[RunningPods]) -> PodSet:
    """`running` are its listed pods. They stay where they are unless the update must move them."""
    workload = pods.workload
    leaves_count = workload.is_scalable and not (
        workload.idle or workload.replicas_written or pods.autoscaler or workload.operated
    )
    if earlier and leaves_count and earlier.replicas != pods.desired:
        pods = pods._replace(created=pods.created and earlier.replicas, desired=earlier.replicas)
        pods = pods.noting(doubts=[f"replicas is not set, so the cluster's {earlier.replicas} are taken to stay"])
    if running:
        existing = sum(len(alike.nodes) for alike in running)
        changed = not all(_is_unchanged(alike.workload, pods.spec, workload) for alike in running)
    elif earlier:
        existing = pods.desired if pods.is_daemon else wanted_replicas(earlier, None)
        changed = not _is_unchanged(earlier, workload.spec, workload)
        if pods.defaults and not changed:
            pods = pods.noting(doubts=["its pods already run, perhaps without the defaults that admission adds now"])
    else:
        return pods
    stays_whole = existing >= pods.desired > 0 and (not changed or pods.waits_for_new_pods)
    pods = pods._replace(
        update=Update(min(existing, pods.desired), changed, stays_whole, earlier),
        created=pods.desired if stays_whole and not changed else pods.created,
    )
    return _with_bound_nodes(pods, running) if running and pods.created and not changed else pods


def after_partly_up(applied: Iterable[PodSet], earlier: Objects, factory: PodFactory) -> Iterator[PodSet]:
    """Such a workload is judged as if it were new, but the old pods that did come up can be in its way."""
    before = {workload.key: workload for workload in earlier.all(Workload)}
    for pods in applied:
        workload, old = pods.workload, before.get(pods.workload.key)
        is_new = old and (templates_differ(old, workload) or not _is_unchanged(old, workload.spec, workload))
        if is_new and pods.is_updated_in_place:
            yield pods._replace(predecessors=factory.predecessors(old, ()))
        else:
            yield pods


def _is_unchanged(running: Workload, spec: PodSpec, workload: Workload) -> bool:
    if not workload.operated:
        return schedules_alike(running, spec, workload.pod_labels)
    # The operator adds containers and labels of its own, so only a larger request is known to be a change.
    old = pod_requests(running.spec)
    same_size = spec._replace(containers=running.spec.containers, init_containers=running.spec.init_containers)
    is_no_larger = all(amount <= old.get(name, 0) for name, amount in pod_requests(spec).items())
    return is_no_larger and schedules_alike(running, same_size, {})


def schedules_alike(running: Workload, spec: PodSpec, labels: Labels) -> bool:
    """Whether an update to this spec and these labels changes nothing that the scheduler filters by."""
    old, keeps_labels = running.spec, labels.items() <= running.pod_labels.items()
    if old is spec:  # as for most workloads under `--since`
        return keeps_labels
    return (
        keeps_labels
        and pod_requests(old) == pod_requests(spec)
        and old.node_selector == spec.node_selector
        and (running.controller == "DaemonSet" or old.required_nodes == spec.required_nodes)
        and {port[:3] for port in old.host_ports} == {port[:3] for port in spec.host_ports}
        and _rules(old) == _rules(spec)
        and _tolerations(old) <= _tolerations(spec)
        and {volume.claim_name for volume in spec.volumes} <= {"", *(volume.claim_name for volume in old.volumes)}
    )


def _tolerations(spec: PodSpec) -> set[Toleration]:
    """Without those for node conditions, which admission and the DaemonSet controller add."""
    return {toleration for toleration in spec.tolerations if not toleration.key.startswith(CONDITION_PREFIX)}


def _rules(spec: PodSpec) -> list[object]:
    # The API server merges matchLabelKeys into the selector's expressions, so only the rest can be compared.
    terms = [(term.topology_key, term.selector, term.match_label_keys) for term in spec.affinity + spec.anti_affinity]
    terms += [(rule.topology_key, rule.selector, rule.match_label_keys) for rule in spec.spread]
    return [
        *(
            (key, selector and (sorted(selector.match_labels), keys or selector.expressions))
            for key, selector, keys in terms
        ),
        *(rule._replace(selector=None) for rule in spec.spread),
    ]
