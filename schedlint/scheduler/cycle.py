"""The scheduling cycle: filter, score, bind."""

from collections.abc import Callable, Sequence
from functools import partial

from schedlint.scheduler.framework import Constraint, Scorer
from schedlint.scheduler.masks import members, union
from schedlint.scheduler.plugins import node_affinity, node_resources_fit, volume_binding
from schedlint.scheduler.plugins.node_resources_fit import ResourceConstraint
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.registry import constraints_of, scorers_of
from schedlint.scheduler.state import State

TieBreak = Callable[[Sequence[int]], int]

ALWAYS_SCORED = 100
_WORD = (1 << 30) - 1
_MISSES_BEFORE_A_SWEEP, _NODES_SWEPT_A_MISS = 8, 100


def upstream_sample(nodes: int) -> int:
    """How many feasible nodes the real scheduler looks for before it scores them."""
    return max(ALWAYS_SCORED, nodes * max(5, 50 - nodes // 125) // 100)


def assume(pod: Pod, node: int, state: State) -> None:
    if pod.claims:
        volume_binding.reserve(pod, node, state)
    state.bind(pod, node)


class Cycle:
    """Schedules replicas of one pod. It must be made anew when nodes are added, drained or lost.

    `usable` are the nodes that the pod could have if no other pod ran. `full` are those that the last `place` found
    to lack room for it.
    """

    __slots__ = ("_requests", "_scorers", "_varying", "constraints", "full", "pod", "state", "usable")

    def __init__(self, pod: Pod, state: State) -> None:
        self.pod, self.state = pod, state
        self.constraints = constraints_of(pod, state)
        self.usable = state.present & ~union([constraint.fixed for constraint in self.constraints])
        self.full = 0
        # Resources are checked node by node, since a mask of them costs a pass over the cluster.
        self._varying = [c for c in self.constraints if c.varies and not isinstance(c, ResourceConstraint)]
        self._requests = [(state.free[name], size) for name, size in node_resources_fit.checked_requests(pod).items()]
        self._scorers: tuple[list[tuple[int, Scorer]], list[tuple[int, Scorer]]] | None = None

    @property
    def needs_only_room(self) -> bool:
        return not self._varying

    @property
    def needs_only_room_and_balance(self) -> bool:
        return all(isinstance(constraint, SkewConstraint) for constraint in self._varying)

    def waive(self, constraint: Constraint) -> None:
        """Stop applying what a constraint says about other pods."""
        self._varying = [other for other in self._varying if other is not constraint]

    def _has_room(self, node: int) -> bool:
        for free, amount in self._requests:  # noqa: SIM110  (a generator is slower on this hot path)
            if free[node] < amount:
                return False
        return True

    def _with_room(self, nodes: list[int]) -> list[int]:
        for free, amount in self._requests:
            nodes = [node for node in nodes if free[node] >= amount]
        return nodes

    def _unblocked(self, nodes: int) -> int:
        for constraint in self._varying:
            nodes ^= nodes & constraint.varying()
        return nodes

    def fits(self, node: int) -> bool:
        return bool(self._unblocked(self.usable & 1 << node)) and self._has_room(node)

    def feasible(self, within: int = -1) -> list[int]:
        return self._with_room(members(self._unblocked(self.usable & within)))

    def fits_somewhere(self, within: int = -1) -> bool:
        cursor = self.state.cursor
        found = self._sample(self._unblocked(self.usable & within), 1)
        self.state.cursor = cursor
        return bool(found)

    def place(self, count: int, sample: int, tie_break: TieBreak | None = None, within: int = -1) -> list[int]:
        """Bind up to `count` replicas, each to the best of `sample` feasible nodes, and return their nodes."""
        pod, state, usable = self.pod, self.state, self.usable & within
        cannot_score = bool(pod.spec.preferred_nodes) and node_affinity.unparsable_preference(pod.spec) is not None
        local_scores: dict[int, int] = {}
        placed: list[int] = []
        self.full = 0
        if sample == 1 < len(state.pods_on):
            self._place_in_turn(count, usable, placed)
        while len(placed) < count:
            nodes = self._sample(self._unblocked(usable & ~self.full if self.full else usable), sample)
            if not nodes or (cannot_score and len(nodes) > 1):
                break
            node = nodes[0]
            if len(nodes) > 1:
                totals = self._totals(nodes, local_scores)
                best = max(totals)
                if tie_break is None:
                    node = nodes[totals.index(best)]
                else:
                    node = tie_break([tied for tied, total in zip(nodes, totals, strict=True) if total == best])
            local_scores.pop(node, None)
            assume(pod, node, state)
            placed.append(node)
        return placed

    def _place_in_turn(self, count: int, usable: int, placed: list[int]) -> None:
        """What `place` does with a sample of one, for as long as the next node in turn has room. This is the hot loop
        of a large cluster.
        """
        pod, state, varying, requests = self.pod, self.state, self._varying, self._requests
        bind = partial(assume, pod, state=state) if pod.claims else partial(state.bind, pod)
        for _ in range(count):
            nodes = usable
            for constraint in varying:
                nodes ^= nodes & constraint.varying()
            rest = nodes >> state.cursor
            if not (word := rest & _WORD or rest):
                return
            node = state.cursor + (word & -word).bit_length() - 1
            for free, amount in requests:
                if free[node] < amount:
                    return
            state.cursor = node + 1
            bind(node)
            placed.append(node)

    def _sample(self, candidates: int, wanted: int) -> list[int]:
        """The next nodes with room, going round the cluster from where the last search stopped."""
        state = self.state
        if wanted >= len(state.pods_on):
            return self._with_room(members(candidates))
        found: list[int] = []
        start, misses, requests = state.cursor, 0, self._requests
        for offset, rest in ((start, candidates >> start), (0, None)):
            if rest is None:
                rest = candidates & (1 << start) - 1
            while rest:
                word = rest & _WORD or rest
                step = (word & -word).bit_length()
                rest >>= step
                offset += step
                for free, amount in requests:
                    if free[offset - 1] < amount:
                        break
                else:
                    found.append(offset - 1)
                    if len(found) == wanted:
                        state.cursor = offset
                        return found
                    continue
                self.full |= 1 << offset - 1
                if (misses := misses + 1) == _MISSES_BEFORE_A_SWEEP + len(state.pods_on) // _NODES_SWEPT_A_MISS:
                    self.full = union(c.rejected() for c in self.constraints if isinstance(c, ResourceConstraint))
                    return self._sample(candidates & ~self.full, wanted)
        return found

    def _totals(self, nodes: list[int], local_scores: dict[int, int]) -> list[int]:
        if self._scorers is None:
            scorers = scorers_of(self.pod, self.state)
            self._scorers = (
                [(weight, scorer) for plugin, weight, scorer in scorers if plugin.local],
                [(weight, scorer) for plugin, weight, scorer in scorers if not plugin.local],
            )
        local, relative = self._scorers
        if len(nodes) * 2 < len(self.state.pods_on):  # a sample seldom meets a node twice
            return _add_scores([0] * len(nodes), nodes, local + relative)
        if unscored := [node for node in nodes if node not in local_scores]:
            local_scores.update(zip(unscored, _add_scores([0] * len(unscored), unscored, local), strict=True))
        return _add_scores([local_scores[node] for node in nodes], nodes, relative)


def _add_scores(totals: list[int], nodes: list[int], scorers: list[tuple[int, Scorer]]) -> list[int]:
    for weight, scorer in scorers:
        for position, score in enumerate(scorer(nodes)):
            totals[position] += weight * score
    return totals
