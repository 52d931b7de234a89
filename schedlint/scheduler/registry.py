"""The plugins, in the scheduler's default order and with its default weights."""

from collections.abc import Callable
from typing import NamedTuple

from schedlint.scheduler.framework import Constraint, Scorer
from schedlint.scheduler.plugins import (
    image_locality,
    inter_pod_affinity,
    node_affinity,
    node_name,
    node_ports,
    node_resources_balanced_allocation,
    node_resources_fit,
    node_unschedulable,
    node_volume_limits,
    pod_topology_spread,
    taint_toleration,
    volume_binding,
    volume_restrictions,
    volume_zone,
)
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State


class FilterPlugin(NamedTuple):
    """`at_kubelet` marks what the kubelet checks too, which is all that a pod with `nodeName` meets."""

    name: str
    constraints: Callable[[Pod, State], list[Constraint]]
    at_kubelet: bool = False
    for_volumes: bool = False


class ScorePlugin(NamedTuple):
    """A `local` score depends on the one node alone, so it holds until that node changes."""

    name: str
    scorer: Callable[[Pod, State], Scorer | None]
    weight: int
    local: bool = False


FILTERS = (
    FilterPlugin(node_unschedulable.NAME, node_unschedulable.constraints),
    FilterPlugin(node_name.NAME, node_name.constraints, at_kubelet=True),
    FilterPlugin(taint_toleration.NAME, taint_toleration.constraints, at_kubelet=True),
    FilterPlugin(node_affinity.NAME, node_affinity.constraints, at_kubelet=True),
    FilterPlugin(node_ports.NAME, node_ports.constraints, at_kubelet=True),
    FilterPlugin(node_resources_fit.NAME, node_resources_fit.constraints, at_kubelet=True),
    FilterPlugin(volume_restrictions.NAME, volume_restrictions.constraints, for_volumes=True),
    FilterPlugin(node_volume_limits.NAME, node_volume_limits.constraints, for_volumes=True),
    FilterPlugin(volume_binding.NAME, volume_binding.constraints, for_volumes=True),
    FilterPlugin(volume_zone.NAME, volume_zone.constraints, for_volumes=True),
    FilterPlugin(pod_topology_spread.NAME, pod_topology_spread.constraints),
    FilterPlugin(inter_pod_affinity.NAME, inter_pod_affinity.constraints),
)
SCORES = (
    ScorePlugin(taint_toleration.NAME, taint_toleration.scorer, 3),
    ScorePlugin(node_affinity.NAME, node_affinity.scorer, 2),
    ScorePlugin(pod_topology_spread.NAME, pod_topology_spread.scorer, 2),
    ScorePlugin(inter_pod_affinity.NAME, inter_pod_affinity.scorer, 2),
    ScorePlugin(node_resources_fit.NAME, node_resources_fit.scorer, 1, local=True),
    ScorePlugin(node_resources_balanced_allocation.NAME, node_resources_balanced_allocation.scorer, 1, local=True),
    ScorePlugin(image_locality.NAME, image_locality.scorer, 1, local=True),
)


def constraints_of(pod: Pod, state: State) -> list[Constraint]:
    """They follow the pods as they come and go, but must be made anew when nodes are added, drained or lost."""
    has_volumes, is_bound, disabled = pod.claims or pod.spec.volumes, pod.spec.node_name, pod.profile.disabled_filters
    found: list[Constraint] = []
    for name, constraints, at_kubelet, for_volumes in FILTERS:
        if (has_volumes or not for_volumes) and (at_kubelet if is_bound else name not in disabled):
            found += constraints(pod, state)
    return found


def scorers_of(pod: Pod, state: State) -> list[tuple[ScorePlugin, int, Scorer]]:
    """The plugins that can tell nodes apart for this pod, each with its weight."""
    profile = pod.profile
    return [
        (plugin, profile.weights.get(plugin.name, plugin.weight), scorer)
        for plugin in SCORES
        if plugin.name not in profile.disabled_scores and (scorer := plugin.scorer(pod, state))
    ]
