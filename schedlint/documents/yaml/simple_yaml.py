"""A shortcut for the plain block YAML that most manifests are: one `key: value` or `- item` to a line, where a value
may be a simple flow collection or start a block scalar.

Manifests repeat their lines, so each distinct line is taken apart once. That is several times faster than a Python
object for every parser event. At anything else, valid or not, this gives up, and the C parser reads the document.
The tests hold the two against each other.
"""

import json
import re
from functools import partial
from typing import Any

from schedlint.documents.faults import MAX_NESTING
from schedlint.documents.yaml.scalars import Memo, plain_key, plain_value

_KEY = "[A-Za-z0-9_][A-Za-z0-9_./-]{0,500}"
_LINE = re.compile(rf"( *)(- +)?(?:({_KEY}):(?: +|$))?")
_BLOCK_HEADERS = ("|", "|-", ">", ">-")
_BLOCK_SCALAR = rf"(?m)^(( *(?:- +)?){_KEY}: +|( *)- +)([|>]-?)\n(( +)[^ \n].*\n(?:\6.*\n| *\n)*)"
_QUOTED = r""""([^"\\]*)"|'([^']*)'"""
_VALUE = re.compile(rf"(?:{_QUOTED})(?: +#.*)?")
# In a flow collection: a scalar, perhaps as a key; a comment; or a character that has no place there.
_FLOW_PART = rf"(?:{_QUOTED}|([A-Za-z0-9_./][A-Za-z0-9_./-]*))(: )?| #.*|[^][{{}}, ]"
_LONGEST_FLOW = 500
_INDICATORS = "-?:,[]{}#&*!|>'\"%@`"
_OPEN, _BLOCK = object(), object()


class NotSimple(Exception):
    pass


# A line's level is twice its key's column, or one more than twice its dash's. So a list is deeper than a key in the
# same column, as YAML has it. Then come the level of a mapping that starts after the dash, the key, and the value.
_Line = tuple[int, int, str | None, Any]


def _take_apart(line: str) -> _Line | None:
    match = _LINE.match(line)
    if not match or not line.isprintable():
        raise NotSimple
    indent, dash, key = match.groups()
    rest = line[match.end() :].rstrip(" ")
    has_value = rest[:1] not in ("", "#")
    if not (dash or key or has_value):
        return None
    column = len(indent) + len(dash or "")
    if not (key or (dash and has_value)) or 2 * column + 4 >= MAX_NESTING:
        raise NotSimple
    if rest[:1] in ("[", "{") and 2 * column + 4 + rest.count("[") + rest.count("{") >= MAX_NESTING:
        raise NotSimple
    try:
        return 2 * len(indent) + bool(dash), 2 * column, key and _KEYS[key], _value(rest) if has_value else _OPEN
    except ValueError:
        raise NotSimple from None


def _value(text: str) -> Any:
    """A scalar, or what makes a collection."""
    if text in _BLOCK_HEADERS:
        return _BLOCK
    if text[0] in "[{":
        return _flow(text)
    if text[0] not in _INDICATORS or (text[0] == "-" and text[1:2] not in ("", " ")):
        plain = text.partition(" #")[0].rstrip(" ")
        if ": " in plain or plain.endswith(":"):
            raise NotSimple
        return plain_value(plain)
    match = _VALUE.fullmatch(text)
    if not match:
        raise NotSimple
    return match[1] or match[2] or ""


def _flow(text: str) -> partial[Any]:
    """With its scalars typed and quoted, a simple flow collection is JSON. Raises ValueError for any other."""
    if text in ("{}", "[]"):
        return partial(dict if text == "{}" else list)
    if len(text) > _LONGEST_FLOW or "<<" in text:
        raise NotSimple
    as_json = re.sub(_FLOW_PART, _as_json, text)
    json.loads(as_json, object_pairs_hook=_refuse_repeats)
    return partial(json.loads, as_json)


def _as_json(part: re.Match[str]) -> str:
    double, single, plain, colon = part.groups("")
    if part.lastindex is None:
        return "" if part[0].startswith(" #") else "?"
    scalar = (plain_key if colon else plain_value)(plain) if plain else double or single
    return f" {json.dumps(scalar, ensure_ascii=False)}{colon}"


def _next_block(blocks: list[str]) -> str:
    if not blocks:  # a header had no text that was taken
        raise NotSimple
    return blocks.pop()


def _refuse_repeats(fields: list[tuple[str, Any]]) -> None:
    if len(dict(fields)) < len(fields):
        raise NotSimple


def _without_blocks(text: str, scalars: list[str]) -> str:
    """Moves the text of each block scalar to `scalars`, and leaves its header."""

    def take(block: re.Match[str]) -> str:
        start, before_key, before_dash, header, body, indent = block.groups("")
        if len(indent) <= len(before_key or before_dash) or not body.replace("\n", "").isprintable():
            raise NotSimple
        scalar = "\n".join([line[len(indent) :] for line in body.split("\n")]).rstrip("\n")
        if header[0] == ">":
            if "\n " in scalar:
                raise NotSimple
            scalar = re.sub("\n(\n*)", lambda breaks: breaks[1] or " ", scalar)
        scalars.append(scalar if header[1:] else f"{scalar}\n")
        return f"{start}{header}\n"

    return re.sub(_BLOCK_SCALAR, take, text)


_KEYS: Memo[str] = Memo(plain_key)
_LINES: Memo[_Line | None] = Memo(_take_apart)


def build_simple(text: str) -> dict[str, Any] | None:
    """Raises NotSimple."""
    blocks: list[str] = []
    if ("|" in text or ">" in text) and text.endswith("\n"):
        text = _without_blocks(text, blocks)
        blocks.reverse()
    root: dict[str, Any] = {}
    above: list[tuple[int, Any]] = []
    current: Any = root
    current_level = 0
    open_key = None  # the last key, if its value is still to come
    for level, item_level, key, value in filter(None, map(_LINES.__getitem__, text.split("\n"))):
        if level > current_level and open_key is not None:
            above.append((current_level, current))
            current[open_key] = [] if level & 1 else {}
            current_level, current = level, current[open_key]
        while level < current_level:
            current_level, current = above.pop()
        if level != current_level:
            raise NotSimple
        open_key = None
        if value is _OPEN:
            open_key, value = key, None
        elif type(value) is partial:
            value = value()
        elif value is _BLOCK:
            value = _next_block(blocks)
        if level & 1:
            if key is None:
                current.append(value)
                continue
            above.append((level, current))
            current.append({key: value})
            current_level, current = item_level, current[-1]
        elif key in current:
            raise NotSimple
        else:
            current[key] = value
    return root or None
