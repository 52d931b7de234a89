"""The built-in kinds and the types of their fields, from the table that scripts/generate_type_table.py writes.

`kinds` maps "apiVersion kind" to "type resource scope". `types` maps each struct to its fields' types: a scalar's
name, another struct's, `[]type` or `{}type`. A suffix `@31-33` gives the minor versions that have the entry;
an end is open where the entry is as old, or as recent, as what holds it.
"""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from schedlint.api.versions import EVERY, NO_END, Versions

_NEEDS_NO_LOOK: dict[str, type] = {"string": str, "boolean": bool}


class Type:
    """`shape` is "struct", "list", "map" or a scalar's name. Any value of the Python type `plain` is right."""

    __slots__ = ("element", "name", "plain", "shape", "versions")

    def __init__(self, spelling: str) -> None:
        self.name, self.versions = _split_versions(spelling)
        collection = {"[]": "list", "{}": "map"}.get(self.name[:2])
        self.shape = collection or ("struct" if "." in self.name else self.name)
        self.element: Type = type_named(self.name[2:]) if collection else self
        self.plain = _NEEDS_NO_LOOK.get(self.name) if self.versions is EVERY else None


class Kind(NamedTuple):
    """`resource` is as in a quota's `count/`: `deployments.apps`."""

    api_version: str
    type: Type
    resource: str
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
def builtin_kinds() -> dict[str, dict[str, Kind]]:
    """By kind, then by apiVersion."""
    kinds: dict[str, dict[str, Kind]] = {}
    for key, entry in _table()["kinds"].items():
        (api_version, kind), (text, versions) = key.split(), _split_versions(entry)
        struct, plural, scope = text.split()
        resource = f"{plural}.{group_of(api_version)}".rstrip(".")
        described = Kind(api_version, type_named(struct), resource, scope == "namespaced", versions)
        kinds.setdefault(kind, {})[api_version] = described
    return kinds
