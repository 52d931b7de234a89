"""Scheduling fields in a custom resource whose layout we do not know."""

from __future__ import annotations

from typing import Any

from schedlint.api.fields import Data
from schedlint.api.values.pods import pod_spec
from schedlint.kube.problem import FieldPath
from schedlint.kube.workloads import Fragment

_AFFINITIES = frozenset({"nodeAffinity", "podAffinity", "podAntiAffinity"})
_TOLERATION_FIELDS = frozenset({"key", "operator", "value", "effect", "tolerationSeconds"})


def _has_shape(field: str, value: object) -> bool:
    """Operators reuse these names for other things, such as a label selector called nodeSelector."""
    if isinstance(value, dict):
        if field == "nodeSelector":
            return not any(isinstance(each, (dict, list)) for each in value.values())
        return field == "affinity" and value.keys() <= _AFFINITIES
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return False
    if field == "tolerations":
        return all(each.keys() <= _TOLERATION_FIELDS for each in value)
    return field == "topologySpreadConstraints" and all("topologyKey" in each for each in value)


def find_fragments(data: Data) -> list[tuple[FieldPath, Data]]:
    """Each mapping that holds scheduling fields, with those fields alone, in the document's order."""
    found: list[tuple[FieldPath, Data]] = []
    pending: list[tuple[FieldPath, Any]] = [(("spec",), data.get("spec"))]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict):
            if fields := {key: each for key, each in value.items() if each and _has_shape(key, each)}:
                found.append((path, fields))
            children: list[tuple[Any, Any]] = [pair for pair in value.items() if pair[0] not in fields]
        else:
            children = list(enumerate(value)) if isinstance(value, list) else []
        pending += [((*path, step), each) for step, each in reversed(children) if isinstance(each, (dict, list))]
    return found


def fragment(path: FieldPath, fields: Data) -> Fragment:
    return Fragment(path, pod_spec(fields))
