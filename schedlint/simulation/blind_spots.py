"""What the inventory leaves open about a pod: unknowns keep it out of the simulation, and doubts out of proofs."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.kube.cluster import OLDEST_VERSION, Cluster
from schedlint.kube.labels import ARCH, STILL_SET
from schedlint.kube.pods import PodSpec
from schedlint.kube.taints import Taint
from schedlint.kube.workloads import Unknown
from schedlint.scheduler.node_index import NodeIndex
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.selection import Selection

_COUNTS_SIDECAR_PORTS = (1, 34)
_ARM_TAINT = Taint(ARCH, "arm64")


def unknowns_about(admitted: Admitted, index: NodeIndex) -> Iterator[Unknown]:
    if index.unknown_keys:
        for key in sorted(index.unknown_keys & _node_keys(admitted.pod.spec)):
            yield Unknown(admitted.workload.spec_path, f"the inventory does not give the nodes' {key} label")


def doubts_about(spec: PodSpec, cluster: Cluster, index: NodeIndex, selection: Selection) -> Iterator[str]:
    if (spec.affinity or spec.anti_affinity) and (names := selection.unknown_namespaces(spec)):
        yield f"a namespaceSelector reads the labels of {names[0]}, which nothing declares"
    keys = _node_keys(spec)
    if keys.intersection(STILL_SET) and len(cluster.dumped) < len(cluster.nodes):
        yield "real nodes still carry the beta.kubernetes.io/os and /arch labels; add them to the declared pools"
    if ARCH in keys and cluster.admission_plugins is None and _ARM_TAINT in index.untolerated(spec.tolerations):
        yield f"GKE adds a toleration for {_ARM_TAINT} to the pods that select such nodes"
    has_sidecar_ports = any(each.sidecar and each.host_ports for each in spec.init_containers)
    if has_sidecar_ports and (cluster.version or OLDEST_VERSION) < _COUNTS_SIDECAR_PORTS:
        yield "before Kubernetes 1.34 the scheduler may overlook a sidecar's host port"


def _node_keys(spec: PodSpec) -> set[str]:
    """The node labels that the pod's hard rules read."""
    return {
        *spec.node_selector,
        *(each.key for term in spec.required_nodes or () for each in term.expressions),
        *(term.topology_key for term in spec.affinity + spec.anti_affinity),
        *(rule.topology_key for rule in spec.spread if rule.hard),
    }
