"""A ReadWriteOncePod claim serves one pod, and an in-line disk one writer on each node."""

from __future__ import annotations

from functools import partial

from schedlint.kube.pods import Disk
from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.pod import Pod, PodClaim
from schedlint.scheduler.pod_index import Group
from schedlint.scheduler.state import State
from schedlint.scheduler.tallies import Tally

NAME = "VolumeRestrictions"
DISK_TAKEN = "node(s) had no available disk"
CLAIM_TAKEN = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)


def exclusive_claims(pod: Pod) -> list[PodClaim]:
    return [claim for claim in pod.claims if "ReadWriteOncePod" in claim.spec.access_modes and not claim.per_pod]


def disks_clash(one: Disk, other: Disk) -> bool:
    shareable = one.read_only and other.read_only and one.source != "awsElasticBlockStore"
    return (one.source, one.identity) == (other.source, other.identity) and not shareable


def disks(pod: Pod) -> list[Disk]:
    return [volume.disk for volume in pod.spec.volumes if volume.disk]


def _claim_names(pod: Pod) -> list[ObjectRef]:
    return [claim.ref for claim in pod.claims]


def claim_users(claim: PodClaim, state: State) -> Group:
    return state.pods.sharing(_claim_names)[claim.ref]


def disk_rivals(disk: Disk, state: State) -> list[Group]:
    return [group for held, group in state.pods.sharing(disks).items() if disks_clash(disk, held)]


def _all_if_used(users: Tally, everything: int) -> int:
    return everything if users.levels else 0


def constraints(pod: Pod, state: State) -> list[Constraint]:
    found = [
        Constraint(NAME, DISK_TAKEN, 0, state.counts(Tally, group, None).above, volume, group)
        for volume in pod.spec.volumes
        if volume.disk
        for group in disk_rivals(volume.disk, state)
    ]
    for claim in exclusive_claims(pod):
        users = claim_users(claim, state)
        in_use = partial(_all_if_used, state.counts(Tally, users, None), state.nodes.all)
        found.append(Constraint(NAME, CLAIM_TAKEN, 0, in_use, claim, users))
    return found
