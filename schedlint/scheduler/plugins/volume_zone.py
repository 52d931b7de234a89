"""A volume's zone and region labels must match the node's."""

from schedlint.kube.cluster import Plugin
from schedlint.kube.labels import OLD_REGION, OLD_ZONE, REGION, ZONE
from schedlint.kube.selectors import Requirement
from schedlint.kube.storage import PersistentVolume
from schedlint.scheduler.framework import ClaimConstraint, Constraint
from schedlint.scheduler.masks import union
from schedlint.scheduler.pod import Pod, PodClaim
from schedlint.scheduler.state import State

NAME = Plugin.VOLUME_ZONE
_CURRENT_KEYS = {OLD_ZONE: ZONE, OLD_REGION: REGION, ZONE: ZONE, REGION: REGION}


class VolumeZoneConstraint(ClaimConstraint):
    plugin = NAME
    reason = "node(s) had no available volume zone"

    def __init__(self, claim: PodClaim, fixed: int, requirement: Requirement) -> None:
        super().__init__(claim, fixed)
        self.requirement = requirement


def zone_requirements(volume: PersistentVolume) -> dict[str, Requirement]:
    """By the key of each of its zone and region labels, what that asks of a node's current label."""
    return {
        key: Requirement(_CURRENT_KEYS[key], "In", tuple(zones.split("__")))
        for key, zones in volume.labels.items()
        if key in _CURRENT_KEYS
    }


def constraints(pod: Pod, state: State) -> list[Constraint]:
    index = state.nodes
    found: list[Constraint] = []
    for claim in pod.claims:
        for key, wanted in (zone_requirements(claim.volume) if claim.volume else {}).items():
            right = index.meeting(wanted._replace(key=key)) | index.meeting(wanted) & ~index.topology(key).labelled
            zoned = union(index.topology(key).labelled for key in _CURRENT_KEYS)
            found.append(VolumeZoneConstraint(claim, zoned & ~right, wanted))
    return found
