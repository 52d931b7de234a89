"""The fields that a policy can find in what it is shown, so that one which it could never find is said."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from schedlint.api.kinds.registry import KINDS
from schedlint.api.type_table import Type, builtin_kinds, fields_of, type_named
from schedlint.diagnostics.spelling import likely_meant, nearest
from schedlint.diagnostics.words import quoted, some
from schedlint.kube.quantity import CPU, EPHEMERAL_STORAGE, HUGE_PAGES, MEMORY, PODS, STORAGE

CONTAINER, POD_SPEC = type_named("core.v1.Container"), type_named("core.v1.PodSpec")
# The JSON types that a field of each form can have.
_JSON_TYPES = {
    **dict.fromkeys(("struct", "map"), ("object",)),
    **dict.fromkeys(("int32", "int64", "double"), ("number",)),
    **dict.fromkeys(("quantity", "intorstring"), ("number", "string")),
    "list": ("array",),
    "boolean": ("boolean",),
}
_BY_RESOURCE = ("requests", "limits", "overhead", "allocatable", "requested", "percentFree")
_RESOURCES = (CPU, MEMORY, EPHEMERAL_STORAGE, STORAGE, PODS)
_SURELY_MEANT = 0.88


class Shape(NamedTuple):
    """The types that a value may have; none where that is not known.

    Each is a `Type`, a dict of them for a struct, or a list of one for a list.
    """

    types: tuple[Any, ...] = ()
    name: str = ""
    is_open: bool = False  # it may also belong to a custom resource, with other fields

    @property
    def forms(self) -> set[str]:
        return {
            one.shape if isinstance(one, Type) else "struct" if isinstance(one, dict) else "list" for one in self.types
        }

    @property
    def json_types(self) -> set[str]:
        return {name for form in self.forms for name in _JSON_TYPES.get(form, ("string",))}

    @property
    def _structs(self) -> list[dict[str, Any]]:
        found = (fields_of(one.name) if isinstance(one, Type) and one.shape == "struct" else one for one in self.types)
        return [fields for fields in found if isinstance(fields, dict)]

    def field(self, key: str) -> Shape:
        types = [fields[key] for fields in self._structs if key in fields]
        types += self.elements.types if self.forms == {"map"} else ()
        is_known = not any(isinstance(one, Type) and one.shape == "any" for one in types)
        return Shape(tuple(types) if is_known else (), key, self.is_open and key != "metadata")

    @property
    def elements(self) -> Shape:
        """The items of a list, or the values of a map."""
        own = (one[0] for one in self.types if isinstance(one, list))
        types = (one.element for one in self.types if isinstance(one, Type) and one.shape in ("list", "map"))
        return Shape((*own, *types), f"an entry of {self.name}", self.is_open)

    def lacks(self, key: str) -> str:
        """Why it can have no such field; empty if it can."""
        forms, fields = self.forms, dict.fromkeys(name for fields in self._structs for name in fields)
        if not forms or key in fields:
            return ""
        if "map" in forms:
            if self.name not in _BY_RESOURCE or key in _RESOURCES or "/" in key or key.startswith(HUGE_PAGES):
                return ""
            meant = nearest(key, _RESOURCES, 0.75)
            return f"no resource is called {quoted(key)}" + (f"; did you mean {quoted(meant)}?" if meant else "")
        if "struct" not in forms:
            return f"{self.name} is {'a list' if 'list' in forms else 'one value'}, and has no field {quoted(key)}"
        if self.is_open and self.name != "object" and not nearest(key, fields, _SURELY_MEANT):
            return ""
        meant = likely_meant(key, fields)
        hint = f"did you mean {quoted(meant)}?" if meant else f"it has {some(fields, 7)}"
        return f"{self.name} has no field {quoted(key)}; {hint}"


def object_shape(kinds: Sequence[str]) -> Shape:
    """Of an object of one of these kinds; without any, of a workload."""
    served = builtin_kinds()
    if not set(kinds) <= served.keys():
        return Shape()
    names = kinds or [kind.name for kind in KINDS if kind.layouts and kind.name in served]
    return Shape(tuple(version.type for name in names for version in served[name].values()), "object", not kinds)


def schema_shape(of: str, kinds: Sequence[str]) -> Shape:
    """Of what a policy's `schema` is held against."""
    return object_shape(kinds) if of == "object" else Shape((CONTAINER if of == "container" else POD_SPEC,), f"a {of}")
