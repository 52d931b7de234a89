"""A node attaches only so many volumes of each CSI driver."""

from __future__ import annotations

from functools import partial

from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.masks import mask_of
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.pod_index import Group
from schedlint.scheduler.state import State

NAME = "NodeVolumeLimits"
TOO_MANY_VOLUMES = "node(s) exceed max volume count"


def _drivers(pod: Pod) -> list[str]:
    return [claim.driver for claim in pod.claims]


def driver_users(driver: str, state: State) -> Group:
    return state.pods.sharing(_drivers)[driver]


def _volumes(pod: Pod, driver: str) -> tuple[set[ObjectRef], int]:
    """The claims that the replicas share, and the number that each has to itself."""
    claims = [claim for claim in pod.claims if claim.driver == driver]
    return {claim.ref for claim in claims if not claim.per_pod}, sum(claim.per_pod for claim in claims)


def _full_nodes(pod: Pod, driver: str, state: State) -> int:
    wanted, wanted_own = _volumes(pod, driver)
    shared: dict[int, set[ObjectRef]] = {}
    own: dict[int, int] = {}
    for user in driver_users(driver, state).pods:
        claims, each = _volumes(user, driver)
        for node, count in state.nodes_of.get(user, {}).items():
            shared.setdefault(node, set()).update(claims)
            own[node] = own.get(node, 0) + each * count
    full = []
    for node, limit in state.attach_limits[driver].items():
        attached = shared.get(node, set())
        new = len(wanted - attached) + wanted_own
        if new and new + len(attached) + own.get(node, 0) > limit:
            full.append(node)
    return mask_of(full)


def constraints(pod: Pod, state: State) -> list[Constraint]:
    limited = {claim.driver: claim for claim in pod.claims if claim.driver in state.attach_limits}
    return [
        Constraint(
            NAME, TOO_MANY_VOLUMES, 0, partial(_full_nodes, pod, driver, state), claim, driver_users(driver, state)
        )
        for driver, claim in limited.items()
    ]
