"""Every kind that has a record."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module

from schedlint.api.fields import Data
from schedlint.api.kinds.kind import Kind
from schedlint.api.templates import CustomWorkload, Layout
from schedlint.api.validation import names
from schedlint.kube.refs import FieldPath

# `inventory capture` writes objects in this order.
_FAMILIES = (
    "controllers",
    "jobs",
    "karpenter",
    "cluster",
    "classes",
    "limits",
    "storage",
    "services",
    "scaling",
    "admission_policies",
    "mutators",
)

KINDS: tuple[Kind, ...] = tuple(kind for family in _FAMILIES for kind in import_module(f"{__package__}.{family}").KINDS)
_BY_GROUP_AND_NAME = {(kind.group, kind.name): kind for kind in KINDS}
_BY_NAME = {kind.name: kind for kind in reversed(KINDS)}


def kind_of(group: str, name: str, configured: Iterable[CustomWorkload] = ()) -> Kind:
    """The kind's record; a blank one if nothing is known of it."""
    if configured and (
        entries := [
            entry for entry in configured if (entry.api_group, entry.kind) == (group, name) and entry.template_path
        ]
    ):
        return Kind(group, name, layouts=partial(_configured_layouts, entries))
    return _BY_GROUP_AND_NAME.get((group, name)) or Kind(group, name, name_format=names.path_segment)


def kind_named(name: str) -> Kind:
    """For an ObjectRef, which has no group."""
    return _BY_NAME.get(name) or kind_of("", name)


def _configured_layouts(entries: Sequence[CustomWorkload], data: Data) -> list[Layout]:
    """A layout for each template that the object has. With none, the first, which is then reported as missing."""
    layouts: dict[FieldPath, Layout] = {}
    for entry in entries:
        path = entry.template_path
        layouts.setdefault(path, Layout("ReplicaSet", path, entry.replicas_path, configured=True))
    written = [layout for layout in layouts.values() if layout.is_written_in(data)]
    if len(written) < 2:
        return written or [layouts[entries[0].template_path]]
    children = [
        "-".join(str(step).lower() for step in layout.template if step not in ("spec", "template"))
        for layout in written
    ]
    if not all(children) or len(set(children)) < len(children):
        children = [str(number + 1) for number in range(len(written))]
    return [layout._replace(child=child) for layout, child in zip(written, children, strict=True)]
