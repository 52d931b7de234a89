"""An exhaustive search of every order and every feasible node, for small contests.

Scores are ignored, so it covers more than the real scheduler would do: if it finds no way, there is none.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from schedlint.kube.labels import HOSTNAME
from schedlint.scheduler.cycle import assume
from schedlint.scheduler.masks import members, union
from schedlint.scheduler.plugins import node_affinity
from schedlint.scheduler.plugins.volume_binding import volume_reach
from schedlint.scheduler.state import State
from schedlint.simulation.proofs.contest import Entry

MOST_PODS, MOST_NODES = 60, 64
_STEPS_FOR_A_DEAD_END = 2_000


class Steps:
    """A budget that several searches draw on."""

    def __init__(self, left: int) -> None:
        self.left = left


class _Player:
    """An entry's progress. `weight` is its digit in the number that tells what a node holds."""

    __slots__ = ("entry", "left", "nodes", "weight")

    def __init__(self, entry: Entry, weight: int) -> None:
        self.entry, self.weight, self.left = entry, weight, entry.replicas
        self.nodes: dict[int, int] = {}


def _volume_choice_matters(entries: Sequence[Entry], state: State) -> bool:
    """Whether the binder could take either of two volumes, of one size, that serve different nodes or claims."""
    claims = [claim for entry in entries for claim in entry.pod.claims if claim.candidates]
    for claim in claims:
        kinds: dict[int, set[tuple[int, tuple[bool, ...]]]] = {}
        for volume in claim.candidates:
            serves = tuple(volume in other.candidates for other in claims)
            kinds.setdefault(volume.storage, set()).add((volume_reach(volume, state.nodes), serves))
        if any(a != b and a[0] & b[0] for alike in kinds.values() for a in alike for b in alike):
            return True
    return False


class Search:
    """Pods whose order matters are tried in every order. The rest only take room, so they go last, in one order."""

    def __init__(self, entries: Sequence[Entry], state: State, *, every_order: bool = False) -> None:
        self._state = state
        counted = {pod for entry in entries for each in entry.eased if each.group for pod in each.group.pods}
        ordered = [e for e in entries if e.eased or e.pod in counted or any(c.candidates for c in e.pod.claims)]
        lacks_filters = any(e.pod.profile.disabled_filters for e in entries)
        if every_order or lacks_filters or not all(e.obeys_every_filter for e in ordered):
            ordered = list(entries)
        rest = [entry for entry in entries if entry not in ordered and entry.required]
        rest.sort(key=lambda entry: (not entry.obeys_every_filter, not entry.pod.pinned, entry.usable.bit_count()))
        self._nodes = members(union(entry.usable for entry in entries))
        self._load = self._kinds_of_node(entries)
        players, weight = [], len(self._nodes) + 1
        for entry in (*ordered, *rest):
            players.append(_Player(entry, weight))
            weight *= entry.replicas + 1
        self._ordered, self._rest = players[: len(ordered)], players[len(ordered) :]
        self._removable = [each for each in self._ordered if each.entry.removable and each.entry.pod in counted]
        self._missing = sum(entry.replicas for entry in entries if entry.required)

    def _kinds_of_node(self, entries: Sequence[Entry]) -> dict[int, int]:
        """Number the nodes so that interchangeable ones share a number, and mirror images are searched once."""
        state, index = self._state, self._state.nodes
        if any(entry.pod.claims for entry in entries) or not index.topology(HOSTNAME).is_per_node:
            return {node: number for number, node in enumerate(self._nodes)}
        masks = [entry.usable for entry in entries] + [node_affinity.matching(e.pod.spec, index) for e in entries]
        resources = sorted({name for entry in entries for name in entry.pod.requests})
        numbers: dict[object, int] = {}

        def kind(number: int) -> object:
            node = index.nodes[number]
            labels = frozenset((key, "" if key == HOSTNAME else value) for key, value in node.labels.items())
            free = tuple(state.free[name][number] for name in resources)
            return (
                labels,
                node.taints,
                free,
                frozenset(state.pods_on[number].items()),
                *(m >> number & 1 for m in masks),
            )

        return {node: numbers.setdefault(kind(node), len(numbers)) for node in self._nodes}

    def _shift(self, player: _Player, node: int, change: int) -> None:
        player.left -= change
        player.nodes[node] = player.nodes.get(node, 0) + change
        self._load[node] += player.weight * change
        self._missing -= change * player.entry.required

    def _placements(self, player: _Player) -> Iterator[None]:
        state, pod = self._state, player.entry.pod
        for node in player.entry.cycle.feasible(player.entry.usable):
            if not (pod.pinned and player.nodes.get(node)):
                bindings = state.bindings
                assume(pod, node, state)
                self._shift(player, node, 1)
                yield
                self._shift(player, node, -1)
                state.bind(pod, node, -1)
                state.bindings = bindings

    def _removals(self, player: _Player) -> Iterator[None]:
        for node in [node for node, count in player.nodes.items() if count]:
            self._state.bind(player.entry.pod, node, -1)
            self._shift(player, node, -1)
            yield
            self._shift(player, node, 1)
            self._state.bind(player.entry.pod, node)

    def _moves(self) -> Iterator[None]:
        """Make each possible move in turn, undoing it when resumed."""
        if self._missing and not any(player.left and player.entry.required for player in self._ordered):
            yield from self._placements(next(player for player in self._rest if player.left))
        if not self._rest or self._rest[0].left == self._rest[0].entry.replicas:
            for player in self._ordered:
                if player.left:
                    yield from self._placements(player)
            for player in self._removable:
                yield from self._removals(player)

    def _positions(self) -> Iterator[None]:
        """Reach each position once, depth first. The caller holds the state in a trial."""
        seen: set[object] = set()
        stack = [self._moves()]
        yield
        while stack:
            if next(stack[-1], stack) is stack:
                stack.pop()
                continue
            bound = frozenset((claim, volume.ref) for claim, volume in self._state.bindings.items())
            if (position := (*sorted(self._load.values()), bound)) not in seen:
                seen.add(position)
                stack.append(self._moves())
                yield

    def is_hopeless(self, steps: Steps, most: int) -> bool:
        """True only if the search ran to its end and found no way to place every required pod."""
        floor = max(0, steps.left - most)
        with self._state.trial():
            for _ in self._positions():
                steps.left -= 1 + len(self._nodes) // 12
                if not self._missing or steps.left <= floor:
                    return False
        return True

    def finds_dead_end(self, most: int) -> bool:
        """Whether, within so many steps, some order leaves a pod without a node."""
        with self._state.trial():
            return any(self._missing and not self._can_move() for _ in islice(self._positions(), most))

    def _can_move(self) -> bool:
        return any(
            not (player.entry.pod.pinned and player.nodes.get(node))
            for player in self._ordered
            if player.left
            for node in player.entry.cycle.feasible(player.entry.usable)
        )


def _is_small(entries: Sequence[Entry]) -> bool:
    return sum(e.replicas for e in entries) <= MOST_PODS and union(e.usable for e in entries).bit_count() <= MOST_NODES


def is_hopeless(entries: Sequence[Entry], state: State, steps: Steps, most: int) -> bool:
    if not _is_small(entries) or steps.left <= 0 or _volume_choice_matters(entries, state):
        return False
    return Search(entries, state).is_hopeless(steps, most)


def can_strand(entries: Sequence[Entry], state: State) -> bool:
    return _is_small(entries) and Search(entries, state, every_order=True).finds_dead_end(_STEPS_FOR_A_DEAD_END)
