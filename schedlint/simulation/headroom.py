"""Tells from one placement that a cluster has so much room that no order of the pods can matter.

It only saves trying other orders, so it may say no where they would all succeed, and never the reverse.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import repeat

from schedlint.controlplane.controllers.disruption import Budget
from schedlint.controlplane.pod_set import PodSet
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import ExclusionConstraint
from schedlint.scheduler.masks import members
from schedlint.scheduler.plugins.node_affinity import unparsable_preference
from schedlint.scheduler.plugins.node_resources_fit import ResourceConstraint, checked_requests
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint
from schedlint.scheduler.pod import Pod
from schedlint.simulation.placement import Placement


class Headroom:
    """`arrivals` is the number of pods that the apply places. The room that they took is counted as gone, too."""

    def __init__(self, placement: Placement, arrivals: int, *, is_worth_asking: bool) -> None:
        queue = placement.queue
        self._plane, self._state, self._arrivals = queue.plane, placement.state, arrivals
        is_eventful = placement.waiting or placement.later or queue.evictions or queue.grown_for
        self._is_plain = is_worth_asking and not is_eventful

    @cached_property
    def applies(self) -> bool:
        """Whether every pod of the manifests finds a node."""
        pods = (pod for pod_set in self._plane.scheduled for pod in pod_set.pods)
        return self._is_plain and all(self._outlasts(pod, self._arrivals, self._largest_new) for pod in pods)

    def rolls(self, pod_set: PodSet) -> bool:
        """Whether a whole second set of its pods does too."""
        arrivals, pods = self._arrivals + pod_set.desired, {*pod_set.pods, pod_set.next_pod}
        if not self.applies or self._plane.quotas.costs(pod_set):
            return False
        return all(self._outlasts(pod, arrivals, self._largest_new, pod_set.desired) for pod in pods)

    def drains(self, budgets: Iterable[Budget]) -> bool:
        """Whether the pods that these budgets cover can be evicted one by one from any node."""
        plane, state = self._plane, self._state
        if not self.applies or plane.nodes.standby or plane.cluster.node_pools:
            return False
        movable = [pod for pod in plane.pods.pods if not pod.pinned]
        if any(pod.priority > plane.pods.lowest_priority for pod in movable):  # its victims would move as well
            return False
        evicted = self._arrivals + max(map(sum, map(dict.values, state.pods_on)), default=0)
        largest = _largest(movable)
        return all(
            budget.allowed(state)
            and len(plane.budgets.of[pod]) == 1
            and plane.pod_set_of[pod].is_replaced
            and self._outlasts(pod, self._arrivals + evicted, largest, 1)
            for budget in budgets
            for pod in budget.pods
        )

    @cached_property
    def _largest_new(self) -> dict[str, int]:
        return _largest([pod for pod_set in self._plane.scheduled for pod in (*pod_set.pods, pod_set.next_pod)])

    def _outlasts(self, pod: Pod, arrivals: int, largest: dict[str, int], closed: int = 0) -> bool:
        """Whether it fits wherever fewer than so many pods go, though its `closed` best nodes are taken from it."""
        if pod.pinned or pod.claims or pod.spec.node_name or unparsable_preference(pod.spec) is not None:
            return False
        state, cycle = self._state, Cycle(pod, self._state)
        nodes, skews = cycle.usable, []
        for constraint in cycle.constraints:
            if isinstance(constraint, SkewConstraint):
                skews.append(constraint)
            elif isinstance(constraint, ExclusionConstraint) and constraint.counts.topology.is_per_node:
                nodes &= ~constraint.varying()
                closed += sum(map(state.placed, constraint.group.pods if constraint.group else ()))
            elif constraint.varies and not isinstance(constraint, ResourceConstraint):
                return False
        if len(skews) > 1 or any(skew.domains < max(1, skew.rule.min_domains) for skew in skews):
            return False
        # A spread always allows its emptiest domain, and any may come to be that.
        topology = skews[0].counts.topology if skews else None
        domains = [topology.masks[domain] for domain in topology.domains(skews[0].nodes)] if topology else [nodes]
        return all(sum(self._to_fill(pod, nodes & domain, largest)[closed:]) >= arrivals for domain in domains)

    def _to_fill(self, pod: Pod, nodes: int, largest: dict[str, int]) -> list[int]:
        """For each node, the best first, the fewest pods that could leave no room on it for this one."""
        numbers, counts = members(nodes), []
        for name, amount in checked_requests(pod).items():
            free, most = self._state.free[name], largest[name]
            counts.append([(free[node] - amount) // most + 1 for node in numbers])
        return sorted((count for count in map(min, zip(*counts, strict=True)) if count > 0), reverse=True)


def _largest(pods: Iterable[Pod]) -> dict[str, int]:
    """The most that one of them requests of each resource."""
    requests = [pod.requests for pod in pods]
    return {name: max(map(dict.get, requests, repeat(name), repeat(0))) for name in set().union(*requests)}
