"""A node must reach the volumes of the pod's claims, or have volumes for them to take."""

from __future__ import annotations

from functools import partial

from schedlint.kube.refs import ObjectRef
from schedlint.kube.storage import PersistentVolume, StorageClass
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.pod import Pod, PodClaim
from schedlint.scheduler.state import State

NAME = "VolumeBinding"
OUT_OF_REACH = "node(s) didn't match PersistentVolume's node affinity"
NONE_TO_BIND = "node(s) didn't find available persistent volumes to bind"
UNBOUND = "pod has unbound immediate PersistentVolumeClaims"


def volume_reach(volume: PersistentVolume, index: NodeIndex) -> int:
    return index.all if volume.node_affinity is None else index.matching_any(volume.node_affinity)


def _provisioning_reach(claim: PodClaim, index: NodeIndex) -> int:
    if not claim.provisioned:
        return 0
    allowed = claim.storage_class.allowed_topologies if claim.storage_class else ()
    return index.matching_any(allowed) if allowed else index.all


def _match(pod: Pod, nodes: int, state: State) -> tuple[int, dict[ObjectRef, PersistentVolume]]:
    """Give each waiting claim, smallest first, the smallest free volume that each node reaches.

    Returns the nodes where a claim is left without one, and, given one node, the volumes taken there.
    """
    taken = {volume.ref: nodes for volume in state.bindings.values()}
    failed, chosen = 0, {}
    for claim in sorted(pod.claims, key=lambda claim: claim.spec.storage):
        if not claim.candidates or claim.ref in state.bindings:
            continue
        wanting = nodes
        for volume in claim.candidates:
            if served := wanting & volume_reach(volume, state.nodes) & ~taken.get(volume.ref, 0):
                taken[volume.ref] = taken.get(volume.ref, 0) | served
                chosen[claim.ref] = volume
                wanting ^= served
        failed |= wanting & ~_provisioning_reach(claim, state.nodes)
    return failed, chosen


def _unserved(pod: Pod, state: State) -> int:
    return _match(pod, state.nodes.all, state)[0]


def _beyond_binding(claim: PodClaim, state: State) -> int:
    volume = state.bindings.get(claim.ref)
    return 0 if volume is None else state.nodes.all & ~volume_reach(volume, state.nodes)


def _waiting_classes(pod: Pod) -> list[StorageClass | None]:
    return [claim.storage_class for claim in pod.claims if claim.candidates]


def constraints(pod: Pod, state: State) -> list[Constraint]:
    index = state.nodes
    found = []
    for claim in pod.claims:
        if claim.fault:
            found.append(Constraint(NAME, claim.fault, index.all, subject=claim, early=True, whole_pod=True))
        elif claim.volume is not None:
            found.append(Constraint(NAME, OUT_OF_REACH, index.all & ~volume_reach(claim.volume, index), subject=claim))
        elif claim.candidates:
            beyond, unserved = partial(_beyond_binding, claim, state), partial(_unserved, pod, state)
            rivals = state.pods.sharing(_waiting_classes)[claim.storage_class]
            found.append(Constraint(NAME, OUT_OF_REACH, 0, beyond, claim, rivals, preemption_helps=False))
            found.append(Constraint(NAME, NONE_TO_BIND, 0, unserved, claim, rivals, preemption_helps=False))
        else:
            found.append(Constraint(NAME, NONE_TO_BIND, index.all & ~_provisioning_reach(claim, index), subject=claim))
    return found


def reserve(pod: Pod, node: int, state: State) -> None:
    """Bind the pod's waiting claims to volumes that this node reaches."""
    if chosen := _match(pod, 1 << node, state)[1]:
        state.bindings = {**state.bindings, **chosen}
