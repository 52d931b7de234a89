"""Whether an update can leave a hard spread uneven: old pods count while the new ones are placed, and then go."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.scheduler.plugins.pod_topology_spread import Skew, spreads
from schedlint.scheduler.pod import Spread
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.apply import Applied
from schedlint.simulation.rollouts import roll_deployment

TIE_BREAKS = 16
_MOST_EFFORT = 400


class Skewing(NamedTuple):
    """`always` if each of TIE_BREAKS simulated updates ended uneven."""

    spread: Spread
    domains: int
    always: bool


def is_uneven(skew: Skew) -> bool:
    return max(skew.tally.levels, default=0) - skew.least() > skew.rule.max_skew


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


def _always_skews(admitted: Admitted, spread: Spread, applied: Applied) -> bool:
    from random import Random

    state, draw = applied.main.state, Random(0)
    for _ in range(TIE_BREAKS):
        with state.trial():
            placer = applied.main.placer.fork()
            placer.tie_break = draw.choice
            if roll_deployment(admitted, placer) or not is_uneven(Skew(admitted.pod, spread, state)):
                return False
    return True


def skewing(admitted: Admitted, applied: Applied) -> Skewing | None:
    pod, state = admitted.pod, applied.main.state
    for spread in spreads(admitted.next_pod, hard=True):
        skew = Skew(admitted.next_pod, spread, state)
        if pod in skew.group.pods and skew.domains >= max(2, skew.rule.min_domains):
            surge = admitted.surge_and_unavailable[0]
            if _can_skew(admitted.desired, surge, skew.domains, skew.rule.max_skew):
                # Only a preference makes every tie-break go the same way.
                is_small = admitted.desired * len(state.pods_on) <= _MOST_EFFORT
                is_drawn = bool(pod.spec.preferred_nodes or pod.preferences)
                return Skewing(spread, skew.domains, is_small and is_drawn and _always_skews(admitted, spread, applied))
    return None
