"""A set of objects, looked up by type."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar, cast

from schedlint.kube.admission.policies import AdmissionBinding, AdmissionPolicy
from schedlint.kube.governance import (
    Autoscaler,
    DeviceClass,
    DisruptionBudget,
    LimitRange,
    Mutator,
    Namespace,
    OtherObject,
    PriorityClass,
    ResourceQuota,
    RuntimeClass,
    Service,
)
from schedlint.kube.nodes import Node, NodeClass, NodeOverlay, NodePool
from schedlint.kube.refs import ObjectRef
from schedlint.kube.storage import Claim, CSINode, PersistentVolume, StorageClass
from schedlint.kube.workloads import Fragment, Workload


class CustomResource(NamedTuple):
    """A custom resource with several pod templates or a described operator, or with scheduling fields alone."""

    ref: ObjectRef
    fragments: tuple[Fragment, ...] = ()
    workloads: tuple[Workload, ...] = ()
    resource: str = ""
    budgets: tuple[DisruptionBudget, ...] = ()  # those that its operator makes


# A quota counts each of these as one of its `resource`, which is as in `count/`: `ingresses.networking.k8s.io`.
Counted = (
    Workload
    | CustomResource
    | Service
    | LimitRange
    | ResourceQuota
    | DisruptionBudget
    | Autoscaler
    | Mutator
    | OtherObject
)
KubeObject = (
    Counted
    | Node
    | Namespace
    | PriorityClass
    | RuntimeClass
    | DeviceClass
    | Claim
    | PersistentVolume
    | StorageClass
    | CSINode
    | NodePool
    | NodeClass
    | NodeOverlay
    | AdmissionPolicy
    | AdmissionBinding
)
_Value = TypeVar("_Value", bound=KubeObject)
_FEW = 8


class Objects:
    """Objects in the order given. Of two with one identity, the later stands."""

    __slots__ = ("_by_namespace", "_by_ref", "_by_type", "derived")

    def __init__(self, by_ref: dict[ObjectRef, KubeObject]) -> None:
        self._by_ref = by_ref
        self.derived: object = None  # what the control plane has worked out of them, which so lives as long as they do
        self._by_type: dict[type, list[KubeObject]] = {}
        self._by_namespace: dict[type, dict[str, list[KubeObject]]] = {}
        for value in by_ref.values():
            self._by_type.setdefault(type(value), []).append(value)
            if type(value) is CustomResource:
                self._by_type.setdefault(Workload, []).extend(value.workloads)
                own = (budget for budget in value.budgets if budget.ref not in by_ref)
                self._by_type.setdefault(DisruptionBudget, []).extend(own)

    @classmethod
    def of(cls, values: Iterable[KubeObject] = ()) -> Objects:
        return cls({value.ref: value for value in values})

    def all(self, kind: type[_Value]) -> list[_Value]:
        return cast("list[_Value]", self._by_type.get(kind, []))

    def in_namespace(self, kind: type[_Value], namespace: str) -> list[_Value]:
        if kind not in self._by_namespace:
            index = self._by_namespace[kind] = {}
            for value in self.all(kind):
                index.setdefault(value.ref.namespace, []).append(value)
        return cast("list[_Value]", self._by_namespace[kind].get(namespace, []))

    def get(self, kind: type[_Value], ref: ObjectRef) -> _Value | None:
        value = self._by_ref.get(ref)
        return value if isinstance(value, kind) else None

    def updated(self, other: Objects) -> Objects:
        """A few objects are added to many without a look at each of the many."""
        by_ref = self._by_ref | other._by_ref
        replaced = [(old, value) for value in other if (old := self._by_ref.get(value.ref))]
        has_children = CustomResource in self._by_type or CustomResource in other._by_type
        if has_children or len(replaced) > _FEW or any(type(old) is not type(new) for old, new in replaced):
            return Objects(by_ref)
        merged = Objects({})
        merged._by_ref, merged._by_type = by_ref, {kind: list(values) for kind, values in self._by_type.items()}
        for old, new in replaced:
            values = merged._by_type[type(old)]
            values[values.index(old)] = new
        for value in other:
            if value.ref not in self._by_ref:
                merged._by_type.setdefault(type(value), []).append(value)
        return merged

    def __contains__(self, ref: ObjectRef) -> bool:
        return ref in self._by_ref

    def __iter__(self) -> Iterator[KubeObject]:
        return iter(self._by_ref.values())


def workloads_of(value: KubeObject | None) -> tuple[Workload, ...]:
    if isinstance(value, CustomResource):
        return value.workloads
    return (value,) if isinstance(value, Workload) else ()


def with_workload(value: KubeObject, workload: Workload) -> KubeObject:
    """The object, with this in place of its workload of the same key."""
    if not isinstance(value, CustomResource):
        return workload
    return value._replace(workloads=tuple(workload if old.key == workload.key else old for old in value.workloads))
