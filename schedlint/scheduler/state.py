"""Which pods are on which nodes. Binding a pod updates one node and the counts that it feeds."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeVar, cast

from schedlint.kube.cluster import Version
from schedlint.kube.quantity import CPU, MEMORY
from schedlint.kube.refs import NOTHING, ObjectRef
from schedlint.kube.storage import PersistentVolume
from schedlint.scheduler.counts import PodCounts
from schedlint.scheduler.masks import mask_of, mask_where, members
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.pod_index import Group, PodIndex

_Counts = TypeVar("_Counts", bound=PodCounts)
_Answer = TypeVar("_Answer")


class _FreeAmounts(dict[str, list[int]]):
    """What is left of each resource on each node. A resource that no pod has asked for is whole."""

    def __init__(self, nodes: NodeIndex) -> None:
        self.nodes = nodes

    def __missing__(self, resource: str) -> list[int]:
        self[resource] = list(self.nodes.capacity(resource))
        return self[resource]


class State:
    """`present` leaves out the nodes that a pool has not added yet. `drained`, `lost` and `deleted` are for
    what-ifs.

    `bindings` has the volumes that claims took when their pods were placed; it is replaced, never changed.
    """

    def __init__(
        self,
        nodes: NodeIndex,
        pods: PodIndex,
        version: Version | None = None,
        attach_limits: Mapping[str, Mapping[int, int]] = NOTHING,
    ) -> None:
        self.nodes, self.pods, self.version, self.attach_limits = nodes, pods, version, attach_limits
        self.present = nodes.all & ~nodes.standby
        self.drained = self.lost = self.deleted = self.cursor = 0
        self.bindings: Mapping[ObjectRef, PersistentVolume] = NOTHING
        self.free = _FreeAmounts(nodes)
        self.padding = {resource: [0] * len(nodes.nodes) for resource in (CPU, MEMORY)}
        self.pods_on: list[dict[Pod, int]] = [{} for _ in nodes.nodes]
        self.nodes_of: dict[Pod, dict[int, int]] = {}
        self._counts: dict[tuple[type, Group, str | None, int | None], PodCounts] = {}
        self._feeds: dict[Pod, list[PodCounts]] = {}
        self._journal: list[tuple[Pod, int, int]] | None = None
        # A remembered answer has the count of `_binds` at which it was true.
        self._binds = 0
        self._last_bound: deque[int] = deque(maxlen=len(nodes.nodes) // 2)
        self._short: dict[tuple[str, int], tuple[int, list[bool], int]] = {}
        self._answers: dict[Hashable, object] = {}
        self._answers_at = 0

    def bind(self, pod: Pod, node: int, count: int = 1) -> None:
        """Put `count` replicas on a node, or take them off if it is negative."""
        free = self.free
        for resource, amount in pod.requests.items():
            free[resource][node] -= amount * count
        if pod.padding:
            for resource, amount in pod.padding.items():
                self.padding[resource][node] += amount * count
        here = self.pods_on[node]
        if total := here.get(pod, 0) + count:
            here[pod] = total
            if pod in self.nodes_of:
                self.nodes_of[pod][node] = total
            else:
                self.nodes_of[pod] = {node: total}
        else:
            del here[pod], self.nodes_of[pod][node]
        for counts in self._feeds.get(pod, ()):
            counts.add(node, count)
        if self._journal is not None:
            self._journal.append((pod, node, count))
        self._binds += 1
        self._last_bound.appendleft(node)

    def short_of(self, resource: str, amount: int) -> int:
        """The nodes that have less than this left. When it is asked again, only those that changed are looked at."""
        free, known = self.free[resource], self._short.get((resource, amount))
        if known and self._binds - known[0] <= len(self._last_bound):
            binds, is_short, mask = known
            for node in islice(self._last_bound, self._binds - binds):
                if is_short[node] != (free[node] < amount):
                    is_short[node] = not is_short[node]
                    mask ^= 1 << node
        else:
            is_short = [left < amount for left in free]
            mask = mask_where(is_short)
        self._short[resource, amount] = self._binds, is_short, mask
        return mask

    def remembered(self, question: Hashable, answer: Callable[[], _Answer]) -> _Answer:
        """Until the next binding. All the pods that one event leaves Pending ask much the same of the cluster."""
        if self._answers_at != self._binds:
            self._answers, self._answers_at = {}, self._binds
        if question not in self._answers:
            self._answers[question] = answer()
        return cast("_Answer", self._answers[question])

    def requesting(self, resource: str, nodes: int) -> tuple[Pod, ...]:
        """The pods on these nodes that request a resource."""

        def find() -> tuple[Pod, ...]:
            here = dict.fromkeys(chain.from_iterable(map(self.pods_on.__getitem__, members(nodes))))
            return tuple([pod for pod in here if resource in pod.requests])

        return self.remembered(("requesting", resource, nodes), find)

    def placed(self, pod: Pod) -> int:
        return sum(self.nodes_of.get(pod, NOTHING).values())

    def holding(self, *pods: Pod) -> int:
        """The nodes that these pods are on."""
        return mask_of(node for pod in pods for node in self.nodes_of.get(pod, ()))

    def replicas_by_node(self, pods: Iterable[Pod]) -> Counter[int]:
        placed: Counter[int] = Counter()
        for pod in pods:
            placed.update(self.nodes_of.get(pod, {}))
        return placed

    def counts(self, kind: type[_Counts], group: Group, key: str | None, within: int | None = None) -> _Counts:
        """Counts of a group by domain, which stay current from now on."""
        if within == self.nodes.all:
            within = None
        counts = self._counts.get((kind, group, key, within))
        if counts is None:
            counts = self._counts[kind, group, key, within] = kind(self.nodes.topology(key), within)
            for pod in group.pods:
                self._feeds.setdefault(pod, []).append(counts)
                for node, count in self.nodes_of.get(pod, NOTHING).items():
                    counts.add(node, count)
        return cast("_Counts", counts)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Undo, on leaving, whatever was done inside."""
        outer = self._journal
        kept = self.present, self.drained, self.lost, self.deleted, self.bindings, self.cursor
        journal: list[tuple[Pod, int, int]] = []
        self._journal = journal
        try:
            yield
        finally:
            self._journal = None
            for pod, node, count in reversed(journal):
                self.bind(pod, node, -count)
            self._journal = outer
            self.present, self.drained, self.lost, self.deleted, self.bindings, self.cursor = kept

    def copy(self, nodes: NodeIndex | None = None) -> State:
        """`nodes` may differ from its own in all but their order and size."""
        twin = State(nodes or self.nodes, self.pods, self.version, self.attach_limits)
        twin.present, twin.drained, twin.lost = self.present, self.drained, self.lost
        twin.deleted, twin.cursor = self.deleted, self.cursor
        twin.take_pods(self)
        return twin

    def take_pods(self, other: State, without: Iterable[Pod] = ()) -> None:
        """Puts the pods of another state on the same nodes of this one, which is still empty."""
        self.bindings = other.bindings
        self.free.update({resource: list(amounts) for resource, amounts in other.free.items()})
        self.padding = {resource: list(amounts) for resource, amounts in other.padding.items()}
        self.pods_on = list(map(dict.copy, other.pods_on))
        self.nodes_of = dict(zip(other.nodes_of, map(dict.copy, other.nodes_of.values()), strict=True))
        for pod in without:
            for node, count in other.nodes_of[pod].items():
                self.bind(pod, node, -count)
            del self.nodes_of[pod]
