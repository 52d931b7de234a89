"""Whether an update can leave a hard spread uneven: old pods count while the new ones are placed, and then go."""

from typing import NamedTuple

from schedlint.controlplane.pod_set import PodSet
from schedlint.effort import MOST_SKEW_EFFORT
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint, spreads
from schedlint.scheduler.pod import Spread
from schedlint.simulation.apply import ApplyResult
from schedlint.simulation.disruptions.rollout import roll_deployment

TIE_BREAKS = 16


class UnevenSpread(NamedTuple):
    """A spread that an update can leave uneven; `always` if each of TIE_BREAKS simulated updates did."""

    spread: Spread
    domains: int
    always: bool


def is_uneven(skew: SkewConstraint) -> bool:
    return max(skew.counts.levels, default=0) - skew.least() > skew.rule.max_skew


def _can_skew(replicas: int, surge: int, domains: int, max_skew: int) -> bool:
    """Whether the last old pods can all be in the emptiest domain, and take it too low as they go."""
    for extra in range(1, min(surge, replicas, 2 * domains) + 1):
        least, left_over = divmod(replicas + extra, domains)
        widest = (replicas + extra - max_skew) // domains
        if widest > 0 and replicas + extra - widest * domains <= (domains - 1) * max_skew:
            return True
        if bool(left_over) + min(extra, least) > max_skew:
            return True
    return False


def _always_skews(pod_set: PodSet, spread: Spread, applied: ApplyResult) -> bool:
    from random import Random

    state, draw = applied.main.state, Random(0)
    for _ in range(TIE_BREAKS):
        with state.trial():
            queue = applied.main.queue.fork()
            queue.tie_break = draw.choice
            if roll_deployment(pod_set, queue, queue.plane.quotas.shares(pod_set)) or not is_uneven(
                SkewConstraint(pod_set.pod, spread, state)
            ):
                return False
    return True


def uneven_after_update(pod_set: PodSet, applied: ApplyResult) -> UnevenSpread | None:
    pod, state = pod_set.pod, applied.main.state
    for spread in spreads(pod_set.next_pod, hard=True):
        skew = SkewConstraint(pod_set.next_pod, spread, state)
        if pod in skew.group.pods and skew.domains >= max(2, skew.rule.min_domains):
            surge = pod_set.surge_and_unavailable[0]
            if _can_skew(pod_set.desired, surge, skew.domains, skew.rule.max_skew):
                # Only a preference makes every tie-break go the same way.
                is_small = pod_set.desired * len(state.pods_on) <= MOST_SKEW_EFFORT
                is_drawn = bool(pod.spec.preferred_nodes or pod.preferences)
                return UnevenSpread(
                    spread, skew.domains, is_small and is_drawn and _always_skews(pod_set, spread, applied)
                )
    return None
