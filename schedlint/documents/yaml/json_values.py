"""JSON, which kubectl reads with a JSON parser: tabs, any escape, and one object after another."""

from __future__ import annotations

import gc
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from schedlint.documents.faults import MAX_NESTING, Unreadable, too_deep
from schedlint.documents.fields import walk
from schedlint.documents.yaml.scalars import whole_if_possible
from schedlint.kube.refs import FieldPath


def build_json(text: str, start: int) -> tuple[Any, list[FieldPath], int]:
    """The value at `start`, the paths of its repeated keys, and where it ends. Raises Unreadable."""
    repeated: dict[int, tuple[list[str], Any]] = {}

    def to_mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            counts = Counter(key for key, _ in pairs)
            repeated[id(mapping)] = [key for key in counts if counts[key] > 1], mapping
        return mapping

    decoder = json.JSONDecoder(object_pairs_hook=to_mapping, parse_float=_number, parse_constant=_number)
    try:
        value, end = decoder.raw_decode(text, start)
    except RecursionError:
        raise too_deep(start) from None
    except json.JSONDecodeError as error:
        raise Unreadable(f"not valid JSON: {error.msg}", error.pos) from None
    except ValueError:
        raise Unreadable("not valid JSON: a number is out of range", start) from None
    if _is_too_deep(value):
        raise too_deep(start)
    if not repeated:
        return value, [], end
    return value, [(*at, key) for at, held in walk(value) if id(held) in repeated for key in repeated[id(held)][0]], end


def json_items(text: str, start: int) -> Iterator[tuple[Any, int]]:
    """The items of a List from `start`, each with the offset after its comma, while they have one. Raises NotRead."""
    decoder = json.JSONDecoder(parse_float=_number, parse_constant=_number)
    opening, comma = re.compile(r"[ \t\n]*(?=\{)"), re.compile(r"[ \t\n]*,(?=[ \t\n]*\{)")
    while opened := opening.match(text, start):
        try:
            item, end = decoder.raw_decode(text, opened.end())
        except RecursionError:
            raise too_deep(opened.end()) from None
        except ValueError:
            return
        if _is_too_deep([[item]]):
            raise too_deep(opened.end())
        if not (followed := comma.match(text, end)):
            return
        yield item, (start := followed.end())


def _number(text: str) -> int | float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return whole_if_possible(number)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        # Of lists and dicts these are the values, and they come ten times faster than from a loop.
        if not (level := gc.get_referents(*level)):
            return False
    return any(isinstance(child, dict | list) for child in level)
