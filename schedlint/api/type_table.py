"""The built-in kinds and the types of their fields, from the table that scripts/generate_type_table.py writes.

`kinds` maps "apiVersion kind" to "type resource scope". `types` maps each struct to its fields' types: a scalar's
name, another struct's, `[]type` or `{}type`. A suffix `@31-33` gives the minor versions that have the entry;
an end is open where the entry is as old, or as recent, as what holds it.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from schedlint.api.versions import EVERY, NO_END, Versions
from schedlint.kube.quantity import parse_quantity

_NEEDS_NO_LOOK: dict[str, type] = {"string": str, "boolean": bool}
_INTEGER_BITS = {"int32": 31, "intorstring": 31, "int64": 63}


class Type:
    """`shape` is "struct", "list", "map" or a scalar's name."""

    __slots__ = ("element", "is_lasting_map", "is_lasting_struct", "name", "plain", "shape", "versions", "whole_below")

    def __init__(self, spelling: str) -> None:
        self.name, self.versions = _split_versions(spelling)
        collection = {"[]": "list", "{}": "map"}.get(self.name[:2])
        self.shape = collection or ("struct" if "." in self.name else self.name)
        self.element: Type = type_named(self.name[2:]) if collection else self
        # For a field that every version has, these settle most values at a glance.
        lasts = self.versions is EVERY
        self.plain = _NEEDS_NO_LOOK.get(self.name) if lasts else None  # any value of this Python type is right
        self.whole_below = 1 << _INTEGER_BITS[self.name] if lasts and self.name in _INTEGER_BITS else 0
        self.is_lasting_struct, self.is_lasting_map = lasts and self.shape == "struct", lasts and self.shape == "map"


class ServedKind(NamedTuple):
    """A built-in kind under one apiVersion."""

    api_version: str
    type: Type
    resource: str  # as in a quota's `count/`: `deployments.apps`
    namespaced: bool
    versions: Versions

    @property
    def group(self) -> str:
        return group_of(self.api_version)


def group_of(api_version: str) -> str:
    return api_version.rpartition("/")[0]


@cache
def _table() -> dict[str, Any]:
    table: dict[str, Any] = json.loads(Path(__file__).with_name("type_table.json").read_bytes())
    return table


def _split_versions(entry: str) -> tuple[str, Versions]:
    text, _, span = entry.partition("@")
    first, _, last = span.partition("-")
    return text, Versions(int(first or 0), int(last or NO_END)) if span else EVERY


@cache
def type_named(spelling: str) -> Type:
    return Type(spelling)


@cache
def fields_of(struct: str) -> dict[str, Type]:
    return {field: type_named(spelling) for field, spelling in _table()["types"][struct].items()}


@cache
def builtin_kinds() -> dict[str, dict[str, ServedKind]]:
    """By kind, then by apiVersion."""
    kinds: dict[str, dict[str, ServedKind]] = {}
    for key, entry in _table()["kinds"].items():
        (api_version, kind), (text, versions) = key.split(), _split_versions(entry)
        struct, plural, scope = text.split()
        resource = f"{plural}.{group_of(api_version)}".rstrip(".")
        described = ServedKind(api_version, type_named(struct), resource, scope == "namespaced", versions)
        kinds.setdefault(kind, {})[api_version] = described
    return kinds


_TIME = r"\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:\d\d)"
_BASE64 = r"[A-Za-z0-9+/]*={0,2}"

EXPECTED = {
    "struct": "a mapping",
    "map": "a mapping",
    "list": "a list",
    "string": "a string",
    "boolean": "true or false",
    "int32": "a 32-bit integer",
    "int64": "a 64-bit integer",
    "double": "a number",
    "intorstring": "a 32-bit integer or a string",
    "quantity": "a quantity, such as 500m, 2 or 512Mi",
    "time": "a time, such as 2024-01-15T10:00:00Z",
    "bytes": "base64 text",
}


def accepts(shape: str, value: Any) -> bool:
    found = type(value)
    if found is int and shape in _INTEGER_BITS:
        return bool(-(1 << _INTEGER_BITS[shape]) <= value < 1 << _INTEGER_BITS[shape])
    if shape == "quantity":
        return parse_quantity(value) is not None
    if found is str:
        if shape == "time":
            return re.fullmatch(_TIME, value) is not None
        return _is_base64(value) if shape == "bytes" else shape in ("string", "intorstring", "any")
    if shape == "double":
        return found in (int, float)
    return shape == "any" or (shape, found) in (("boolean", bool), ("bytes", list))


def _is_base64(text: str) -> bool:
    if text.startswith("<") and text.endswith(">"):
        return True  # a vault plugin's placeholder
    text = text.replace("\n", "").replace("\r", "")
    return len(text) % 4 == 0 and re.fullmatch(_BASE64, text) is not None
