"""A node must have room for the pod's requests; emptier nodes score higher, or fuller ones under MostAllocated."""

from __future__ import annotations

from collections.abc import Sequence

from schedlint.kube.cluster import Plugin
from schedlint.kube.quantity import CPU, EPHEMERAL_STORAGE, MEMORY, PODS, Resources, is_extended
from schedlint.scheduler.framework import MAX_SCORE, Cause, Constraint, Scorer
from schedlint.scheduler.masks import members
from schedlint.scheduler.node_index import UNLIMITED
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State

NAME = Plugin.NODE_RESOURCES_FIT


class ResourceConstraint(Constraint):
    """One request. Its fixed nodes are too small even when empty."""

    plugin, cause = NAME, Cause.NO_ROOM
    varies = True

    def __init__(self, resource: str, amount: int, state: State) -> None:
        self.resource, self.amount, self._state = resource, amount, state
        self.reason = "Too many pods" if resource == PODS else f"Insufficient {resource}"
        self.fixed = state.nodes.smaller_than(resource, amount)

    def varying(self) -> int:
        return self._state.short_of(self.resource, self.amount)


def checked_requests(pod: Pod) -> Resources:
    profile = pod.profile
    if NAME in profile.disabled_filters:
        return {}
    if not profile.ignored_resources and not profile.ignored_resource_groups:
        return pod.requests
    return {
        name: amount
        for name, amount in pod.requests.items()
        if not is_extended(name)
        or not (name in profile.ignored_resources or name.split("/")[0] in profile.ignored_resource_groups)
    }


def rooms(pod: Pod, nodes: int, state: State, most: int = UNLIMITED) -> dict[int, int]:
    """How many more replicas the resources of each of these nodes allow, up to `most`."""
    found = dict.fromkeys(members(nodes), most)
    for name, amount in checked_requests(pod).items():
        free = state.free[name]
        for node, room in found.items():
            if (count := free[node] // amount) < room:
                found[node] = count if count > 0 else 0
    return found


def constraints(pod: Pod, state: State) -> list[Constraint]:
    return [ResourceConstraint(name, amount, state) for name, amount in checked_requests(pod).items()]


def scorer(pod: Pod, state: State) -> Scorer | None:
    most_allocated = pod.profile.most_allocated
    columns = [
        (
            weight,
            state.nodes.capacity(name),
            state.free[name],
            state.padding.get(name),
            pod.requests.get(name, 0) + pod.padding.get(name, 0),
        )
        for name, weight in pod.profile.resource_weights
        if name in (CPU, MEMORY, EPHEMERAL_STORAGE) or name in pod.requests
    ]

    def score(nodes: Sequence[int]) -> list[int]:
        scores = []
        for node in nodes:
            total = weights = 0
            for weight, capacities, free, padding, amount in columns:
                if (capacity := capacities[node]) > 0:
                    left = free[node] - amount - (padding[node] if padding else 0)
                    if left < 0:
                        left = 0
                    total += weight * ((capacity - left if most_allocated else left) * MAX_SCORE // capacity)
                    weights += weight
            scores.append(total // weights if weights else 0)
        return scores

    return score
