"""The variable `nodes`: those that a workload's pods can reach, and those that an autoscaler could add for them."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import Any

from schedlint.cel.messages import INDEXED, ITERATED, Read
from schedlint.checks.future_nodes import known_values, providers
from schedlint.checks.policies.placement import reach_of
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet
from schedlint.effort import MOST_NODE_ALTERNATIVES
from schedlint.kube.admission.written import Json, Opaque
from schedlint.kube.labels import KARPENTER_POOL, USUAL_VALUES
from schedlint.kube.nodes import ANY_LABEL, ANY_RESOURCE, NodePool
from schedlint.kube.quantity import format_quantity
from schedlint.kube.selectors import Requirement
from schedlint.kube.taints import Taint
from schedlint.scheduler.masks import members

_NOT_GIVEN = Opaque("is not given by the inventory")


def keys_read(reads: Sequence[Read], field: str) -> tuple[str, ...] | None:
    """Those of a node's map; None if it is read as a whole."""
    keys = [read.path[3] for read in reads if read.path[2:3] == (field,) and len(read.path) > 3]
    is_whole = any(read.is_whole and read.path[2:] in ((), (field,)) for read in reads)
    return None if is_whole or {ITERATED, INDEXED} & {*keys} else tuple(dict.fromkeys(keys))


class ReachableNodes:
    """Workloads that reach the same nodes get the same list."""

    def __init__(self, plane: ControlPlane) -> None:
        self._plane, self._listed = plane, cache(self._listed_node)
        self._lists: dict[tuple[object, ...], list[Json]] = {}

    def of(self, pod_set: PodSet, reads: Sequence[Read]) -> list[Json] | Opaque:
        if pod_set.unknowns:
            return Opaque(f"is not known: {pod_set.unknowns[0].reason}")
        keys, resources = keys_read(reads, "labels"), keys_read(reads, "allocatable")
        pools, reach = providers(self._plane, pod_set.spec, surely=True), reach_of(pod_set, self._plane)
        made = [node for pool in pools for node in self._made_by(pool, pod_set, keys)]
        if (key := (reach, keys, resources, repr(made))) not in self._lists:
            self._lists[key] = [*(self._listed(number, keys, resources) for number in members(reach)), *made]
        return self._lists[key]

    def _listed_node(self, number: int, keys: tuple[str, ...] | None, resources: tuple[str, ...] | None) -> Json:
        node = self._plane.nodes.nodes[number]
        amounts = {name: format_quantity(name, amount) for name, amount in node.allocatable.items()}
        labels = _with_unknown(dict(node.labels), node.unknown_labels, ANY_LABEL, keys)
        return {
            "name": node.name,
            "pool": node.pool,
            "labels": labels,
            "taints": list(map(_taint, node.taints)),
            "allocatable": _with_unknown(amounts, node.unknown_resources, ANY_RESOURCE, resources),
            "exists": not node.standby,
        }

    def _made_by(self, pool: NodePool, pod_set: PodSet, keys: tuple[str, ...] | None) -> Iterator[Json]:
        """One node for each way in which Karpenter could set the labels that are read."""
        chosen = Opaque(f"is chosen by NodePool {pool.name}")
        node = {"name": chosen, "pool": pool.name, "taints": list(map(_taint, pool.taints)), "allocatable": chosen}
        choices = [list(self._choices(pool, pod_set, key)) for key in keys or ()]
        if keys is None or prod(map(len, choices)) > MOST_NODE_ALTERNATIVES:
            yield {**node, "labels": chosen, "exists": False}
            return
        for wanted in product(*choices):
            if pool in providers(self._plane, pod_set.spec, *wanted, surely=True):
                labels: Json = {KARPENTER_POOL: pool.name}
                labels |= {
                    key: values[0] if how == "In" else chosen for key, how, values in wanted if how != "DoesNotExist"
                }
                yield {**node, "labels": labels, "exists": False}

    def _choices(self, pool: NodePool, pod_set: PodSet, key: str) -> Iterator[Requirement]:
        """Each value that somebody names, any other value, or none."""
        plane, spec = self._plane, pod_set.spec

        def is_offered(*wanted: Requirement) -> bool:
            return pool in providers(plane, spec, *wanted, surely=True)

        own = [*spec.selector_requirements, *(one for term in spec.required_nodes or () for one in term.expressions)]
        named = {*known_values(plane.nodes, [pool], key), *USUAL_VALUES.get(key, ()), pool.name}
        named.update(value for requirement in own if requirement.key == key for value in requirement.values)
        if is_offered(Requirement(key, "Exists"), Requirement(key, "NotIn", tuple(sorted(named)))):
            yield Requirement(key, "Exists")
            return
        values = (Requirement(key, "In", (value,)) for value in sorted(named))
        yield from filter(is_offered, (*values, Requirement(key, "DoesNotExist")))


def _with_unknown(known: Json, unknown: frozenset[str], wildcard: str, keys: Sequence[str] | None) -> Any:
    if wildcard not in unknown:
        return dict.fromkeys(sorted(unknown), _NOT_GIVEN) | known
    return _NOT_GIVEN if keys is None else dict.fromkeys(keys, _NOT_GIVEN) | known


def _taint(taint: Taint) -> Json:
    return {"key": taint.key, "value": taint.value, "effect": taint.effect}
