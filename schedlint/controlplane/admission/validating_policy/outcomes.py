"""Evaluates expressions on objects that are known only in part.

CEL needs whole values, so each expression runs twice: without what is perhaps there, and with it, and with two
stand-ins for each opaque value. A result counts if both runs agree, and the expression names no opaque field.
"""

import re
from collections.abc import Sequence
from typing import Any

from schedlint.cel.evaluator import CelEvaluator
from schedlint.cel.messages import Evaluation, NoValue
from schedlint.kube.admission.written import Json, Opaque, Perhaps

# A field's name, and that of the field that holds it; empty in a list, whose items an expression names as it likes.
_Place = tuple[str, str]
_SELECTED = r"""(?:['"]\])?\s*(?:\.\??\s*(\w+)\b(?!\s*\()|\[\??\s*['"]([^'"]+)['"]\s*\])?"""
_DIFFERS = NoValue(
    "its result depends on what the cluster, or the tool that applies the object, adds to it", is_unknown=True
)


def outcomes(
    expressions: Sequence[str], variables: tuple[tuple[str, str], ...], data: Json, evaluator: CelEvaluator
) -> list[Any]:
    """A value or a `NoValue` for each expression."""
    opaque: dict[str, dict[_Place, str]] = {name: {} for name in data}
    runs = []
    for is_full in (False, True):
        filled = {name: _filled(value, ("", name), is_full, opaque[name]) for name, value in data.items()}
        runs.append(evaluator.evaluate(Evaluation(tuple(expressions), filled, variables)))
    results = []
    for expression, one, other in zip(expressions, *runs, strict=True):
        text = _with_variables(expression, variables)
        reasons = (
            f"{'.'.join(filter(None, place))} {why}"
            for name in data
            if _may_read(text, "", name)
            for place, why in opaque[name].items()
            if _may_read(text, *place)
        )
        reason = next(reasons, None)
        results.append(NoValue(reason, is_unknown=True) if reason else one if one == other else _DIFFERS)
    return results


def _filled(value: Any, place: _Place, is_full: bool, opaque: dict[_Place, str]) -> Any:
    if isinstance(value, Perhaps):
        return _filled(value.value if is_full else value.otherwise, place, is_full, opaque)
    if isinstance(value, Opaque):
        opaque.setdefault(place, value.why)
        return "unknown" if is_full else ""
    if isinstance(value, list):
        items = (_filled(item, ("", "") if isinstance(item, dict) else place, is_full, opaque) for item in value)
        return [item for item in items if item is not None]
    if not isinstance(value, dict):
        return value
    filled = {key: _filled(item, (place[1], key), is_full, opaque) for key, item in value.items()}
    # The API server leaves out a list or a map of labels that is empty.
    return {key: item for key, item in filled.items() if value[key] is None or not _is_left_out(key, item, value[key])}


def _is_left_out(key: str, filled: Any, written: Any) -> bool:
    return filled is None or (filled == [] and written != []) or (filled == {} and key in ("labels", "annotations"))


def _with_variables(expression: str, variables: tuple[tuple[str, str], ...]) -> str:
    for name, definition in reversed(variables):
        if re.search(rf"variables\s*\.\s*{re.escape(name)}\b", expression):
            expression += f" ; {definition}"
    return expression


def _may_read(text: str, parent: str, field: str) -> bool:
    """Whether the field is named, other than where each mention of its parent goes on to some other field."""
    if field not in text or not re.search(rf"(?<!\w){re.escape(field)}(?!\w)", text):
        return False
    if not parent:
        return True
    selected = re.findall(rf"\b{re.escape(parent)}\b{_SELECTED}", text)
    return any((dotted or indexed) in ("", field) for dotted, indexed in selected)
