"""Carries out one of the `changes` that a JSON report offers, on a case's objects."""

from __future__ import annotations

import copy
from typing import Any

from conformance.documents import HOSTNAME, ZONE, Json, object_name


def apply_change(change: Json, cluster: list[Json], manifests: list[Json]) -> None:
    for edit in change.get("edits") or []:
        set_field(_find(edit["object"], [*manifests, *cluster]), edit["path"], edit["value"])
    for index, name in enumerate((change.get("add_nodes") or {}).get("like", [])):
        node = copy.deepcopy(_find(f"Node/default/{name}", cluster))
        node["metadata"]["name"] = node["metadata"].setdefault("labels", {})[HOSTNAME] = f"added-{index + 1}"
        if zones := change.get("add_zones"):
            node["metadata"]["labels"][ZONE] = zones[index]
        cluster.insert(index, node)  # first, like the other nodes, so that it is there for the cluster's own pods


def _find(name: str, documents: list[Json]) -> Json:
    for document in reversed(documents):
        if object_name(document) == name:
            return document
    raise LookupError(f"the change names {name}, which the case does not have")


def set_field(document: Json, path: list[str | int], value: Any) -> None:
    """Set the field, creating its parents. None deletes it, and an index equal to a list's length appends."""
    parent: Any = document
    for key, next_key in zip(path, [*path[1:], None], strict=True):
        present = key < len(parent) if isinstance(key, int) else key in parent
        if value is None and (not present or next_key is None):
            if present:
                del parent[key]
            return
        if isinstance(key, int) and not present:
            parent.append(None)
        if next_key is None:
            parent[key] = value
        elif not present or parent[key] is None:
            parent[key] = [] if isinstance(next_key, int) else {}
        parent = parent[key]
