"""A volume's zone and region labels must match the node's."""

from schedlint.kube.cluster import Plugin
from schedlint.kube.labels import OLD_REGION, OLD_ZONE, REGION, ZONE
from schedlint.kube.refs import NOTHING
from schedlint.kube.selectors import Requirement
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


def constraints(pod: Pod, state: State) -> list[Constraint]:
    index = state.nodes
    found: list[Constraint] = []
    for claim in pod.claims:
        labels = claim.volume.labels if claim.volume else NOTHING
        for key, zones in labels.items():
            if key in _CURRENT_KEYS:
                values = tuple(zones.split("__"))
                by_current_key = index.meeting(Requirement(_CURRENT_KEYS[key], "In", values))
                right = index.meeting(Requirement(key, "In", values)) | by_current_key & ~index.topology(key).labelled
                zoned = union(index.topology(key).labelled for key in _CURRENT_KEYS)
                found.append(VolumeZoneConstraint(claim, zoned & ~right, Requirement(_CURRENT_KEYS[key], "In", values)))
    return found
