"""The formats of inventory, and which of them a document has."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from schedlint.api.fields import Data
from schedlint.api.kinds.registry import KINDS
from schedlint.api.type_table import builtin_kinds
from schedlint.diagnostics.spelling import nearest
from schedlint.diagnostics.words import quoted
from schedlint.documents.typed_fields import Field
from schedlint.inventory.draft import Draft
from schedlint.inventory.formats import dumps


class Format(NamedTuple):
    """A document has it by its group and kind, or by `has_shape`. Any other document is a dumped object."""

    module: str  # beside this one, with `read(root, draft)`; imported only when a file needs it
    group: str = ""
    kind: str = ""
    has_shape: Callable[[Data], bool] | None = None
    may_be_manifest: bool = False  # so that it does not make its file an inventory


def _group_and_kind(data: Data) -> tuple[str, str]:
    return str(data.get("apiVersion")).partition("/")[0], str(data.get("kind"))


def _is_declared(data: Data) -> bool:
    """Also where one of the two marks is misspelt, so that the schema gets to say so."""
    group, kind = _group_and_kind(data)
    return group.lower() == "schedlint" or (kind == "Inventory" and "." not in group and "spec" not in data)


def _is_terraform(data: Data) -> bool:
    return "kind" not in data and any(key in data for key in ("terraform_version", "format_version", "encrypted_data"))


_FORMATS = (
    Format("declared", has_shape=_is_declared),
    Format("terraform.reader", has_shape=_is_terraform),
    Format("eksctl", "eksctl.io", "ClusterConfig"),
    Format("kind", "kind.x-k8s.io", "Cluster"),
    Format("declared", has_shape=lambda data: "pools" in data and "metadata" not in data, may_be_manifest=True),
    Format("karpenter", "karpenter.sh", "NodePool", may_be_manifest=True),
    Format("profiles", "kubescheduler.config.k8s.io", "KubeSchedulerConfiguration", may_be_manifest=True),
)


def _format_of(data: Data) -> Format | None:
    group, kind = _group_and_kind(data)
    for row in _FORMATS:
        if row.has_shape(data) if row.has_shape else row.kind == kind and row.group == group:
            return row
    return None


def read_into(draft: Draft, root: Field) -> None:
    row = _format_of(root.value)
    if not (row and row.has_shape):
        _check_type(root)
    reader = import_module(f"{__package__}.{row.module}") if row else dumps
    reader.read(root, draft)


def is_inventory(data: Any) -> bool:
    """Whether this document makes its file an inventory, which is never read as a manifest."""
    if not isinstance(data, dict):
        return False
    if "metadata" in data and "items" not in data and _is_builtin_manifest(*_group_and_kind(data)):
        return False
    if dumps.is_list(data):
        items = data["items"] if isinstance(data["items"], list) else ()
        return any(isinstance(item, dict) and is_inventory(dumps.typed(item, data)) for item in items)
    data = dumps.typed(data, {})
    # A Node without a status is a manifest that sets labels or taints.
    is_dumped_node = data.get("kind") == "Node" and data.get("apiVersion") == "v1" and bool(data.get("status"))
    row = _format_of(data)
    return is_dumped_node or bool(row and not row.may_be_manifest)


@cache
def _is_builtin_manifest(group: str, kind: str) -> bool:
    return kind != "Node" and any(name.partition("/")[0] == group for name in builtin_kinds().get(kind, ()))


def _check_type(root: Field) -> None:
    api_version, kind = root.value.get("apiVersion"), root.value.get("kind")
    if not (api_version and kind and isinstance(api_version, str) and isinstance(kind, str)):
        root.refuse_misspellings(["apiVersion", "kind"])
        raise root.error(
            "expected an apiVersion and a kind: those of a Kubernetes object, or schedlint/v1 and Inventory"
        )
    if not (kind.isascii() and kind.replace("-", "").isalnum()):
        raise root["kind"].error(f"{quoted(kind)} is not the name of a kind")
    if kind.endswith("List") and api_version == "v1":
        raise root.error("the list has no items field")
    if mistake := _misspelling(api_version, kind):
        key, meant = mistake
        raise root[key].error(f"there is no {kind} in {api_version}; did you mean {quoted(meant)}?")


@cache
def _groups() -> dict[str, str]:
    """By kind. A near miss of one of these would otherwise pass for an object that scheduling ignores."""
    modelled = {
        kind.name: kind.group for kind in KINDS if (kind.build or kind.layouts) and kind.name in builtin_kinds()
    }
    return {"List": "", **modelled, **{row.kind: row.group for row in _FORMATS if row.kind}}


@cache
def _misspelling(api_version: str, kind: str) -> tuple[str, str] | None:
    """The field that looks mistyped, and what was meant. A custom resource may share a built-in's kind."""
    group, _, version = api_version.rpartition("/")
    meant = _groups().get(kind)
    if meant == group:
        return ("apiVersion", "v1") if not group and version != "v1" else None
    if meant is not None:
        is_custom = "." in group and not nearest(group, [meant], 0.9)
        return None if is_custom or group == "extensions" else ("apiVersion", f"{meant}/..." if meant else "v1")
    if api_version in builtin_kinds().get(kind, ()):
        return None
    match = nearest(kind, [name for name, its_group in _groups().items() if its_group == group], 0.75)
    return ("kind", match) if match and abs(len(match) - len(kind)) <= 2 else None
