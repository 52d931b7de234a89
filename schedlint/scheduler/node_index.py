"""The nodes of a cluster, indexed by what pods ask of them."""

from collections.abc import Iterable, Sequence
from functools import cache

from schedlint.kube.nodes import ANY_LABEL, Node
from schedlint.kube.quantity import whole_amount
from schedlint.kube.selectors import NodeSelectorTerm, Requirement
from schedlint.kube.taints import PREFER_NO_SCHEDULE, Taint, Toleration, tolerated
from schedlint.scheduler.masks import mask_where, members, union

UNLIMITED = 1 << 89
NO_DOMAIN = -1


class Topology:
    """The domains of one label key. Without a key, each node is a domain."""

    __slots__ = ("by_value", "domain_of", "is_per_node", "labelled", "masks", "values")

    def __init__(self, values: Sequence[str | None]) -> None:
        self.by_value: dict[str, int] = {}
        for node, value in enumerate(values):
            if value is not None:
                self.by_value[value] = self.by_value.get(value, 0) | 1 << node
        self.values, self.masks = list(self.by_value), list(self.by_value.values())
        numbers: dict[str | None, int] = {value: number for number, value in enumerate(self.values)}
        self.domain_of = [numbers.get(value, NO_DOMAIN) for value in values]
        self.labelled = union(self.masks)
        self.is_per_node = len(self.masks) == self.labelled.bit_count()

    def domains(self, mask: int) -> list[int]:
        """The numbers of the domains that these nodes lie in."""
        if self.is_per_node:
            return [self.domain_of[node] for node in members(mask & self.labelled)]
        return [number for number, domain in enumerate(self.masks) if domain & mask]

    def count(self, mask: int) -> int:
        return (mask & self.labelled).bit_count() if self.is_per_node else len(self.domains(mask))

    def widen(self, mask: int) -> int:
        """Every node that shares a domain with one of these."""
        return mask & self.labelled if self.is_per_node else union(self.masks[domain] for domain in self.domains(mask))


class NodeIndex:
    """Answers are remembered, since most workloads ask what another has asked."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.all = (1 << len(nodes)) - 1
        self.number = {node.name: number for number, node in enumerate(nodes)}
        self.cordoned = mask_where([node.unschedulable for node in nodes])
        self.standby = mask_where([node.standby for node in nodes])
        self.has_images = any(node.images for node in nodes)
        self.label_keys = sorted({key for node in nodes for key in node.labels})
        # The labels that some node may carry with a value that the inventory does not give.
        self.unknown_keys = frozenset[str]().union(*{node.unknown_labels for node in nodes})
        self.is_unknown = cache(self._is_unknown)
        self.guessed = mask_where([any(node.guesses) for node in nodes])
        self.taints: dict[Taint, int] = {}
        for number, node in enumerate(nodes):
            for taint in node.taints:
                self.taints[taint] = self.taints.get(taint, 0) | 1 << number
        self.topology = cache(self._topology)
        self.pools = cache(lambda: Topology([node.pool or None for node in nodes]).by_value)
        self.capacity = cache(self._capacity)
        self.smaller_than = cache(self._smaller_than)
        self.meeting = cache(self._meeting)
        self.untolerated = cache(self._untolerated)
        self.repelling = cache(self._repelling)
        self.holding_image = cache(self._holding_image)
        self.unmeasured = cache(lambda resource: mask_where([size == UNLIMITED for size in self.capacity(resource)]))
        self._smallest = cache(lambda resource: min(self.capacity(resource), default=0))

    def names(self, mask: int) -> list[str]:
        return [self.nodes[node].name for node in members(mask)]

    def named(self, name: str) -> int:
        return 1 << self.number[name] if name in self.number else 0

    def with_labels(self, labels: Iterable[tuple[str, str]]) -> int:
        mask = self.all
        for key, value in labels:
            mask &= self.topology(key).by_value.get(value, 0)
        return mask

    def matching_term(self, term: NodeSelectorTerm) -> int:
        if term.is_empty:
            return 0
        mask = self.all
        for requirement in term.expressions:
            mask &= self.meeting(requirement)
        for field in term.fields:
            named = union(map(self.named, field.values))
            mask &= named if field.operator == "In" else ~named
        return mask

    def matching_any(self, terms: Iterable[NodeSelectorTerm]) -> int:
        return union(map(self.matching_term, terms))

    def _repelling(self, tolerations: tuple[Toleration, ...]) -> int:
        """The nodes whose taints keep out a pod with these tolerations."""
        return union(
            self.taints[taint] for taint in self.untolerated(tolerations) if taint.effect != PREFER_NO_SCHEDULE
        )

    def _is_unknown(self, key: str) -> bool:
        if key in self.unknown_keys or ANY_LABEL not in self.unknown_keys:
            return key in self.unknown_keys
        return any(ANY_LABEL in node.unknown_labels and key not in node.labels for node in self.nodes)

    def _untolerated(self, tolerations: tuple[Toleration, ...]) -> tuple[Taint, ...]:
        return tuple(taint for taint in self.taints if not tolerated(taint, tolerations))

    def _topology(self, key: str | None) -> Topology:
        return Topology([node.name if key is None else node.labels.get(key) for node in self.nodes])

    def _meeting(self, requirement: Requirement) -> int:
        topology = self.topology(requirement.key)
        if requirement.operator in ("In", "NotIn"):
            listed = union(topology.by_value.get(value, 0) for value in requirement.values)
            return listed if requirement.operator == "In" else self.all & ~listed
        labelled = union(mask for value, mask in topology.by_value.items() if requirement.admits(value))
        return labelled | (self.all & ~topology.labelled if requirement.admits(None) else 0)

    def _capacity(self, resource: str) -> list[int]:
        amounts = (node.capacity(resource) for node in self.nodes)
        return [UNLIMITED if amount is None else whole_amount(resource, amount) for amount in amounts]

    def _smaller_than(self, resource: str, amount: int) -> int:
        if amount <= self._smallest(resource):
            return 0
        return mask_where([capacity < amount for capacity in self.capacity(resource)])

    def _holding_image(self, image: str) -> int:
        return mask_where([image in node.images for node in self.nodes])
