"""Masks the data of Secrets in lines that will be shown. It works on text, since the YAML may be broken."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

_SECRET = r"""\bkind["']?\s*:\s*["']?Secret(?:List)?\b"""
_DATA = r"""\b(data|stringData)\\?["']?\s*(:|$)"""
_KEY = r"""[ \t]*(?:- +)?["']?([\w./-]+)["']?:(?= |$)"""
_PUBLIC_KEYS = ("apiVersion", "kind", "type", "immutable")
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def redact(lines: Sequence[str]) -> list[str]:
    """The same lines, of the same lengths, with `*` in place of whatever may be a Secret's data."""
    shown = list(lines)
    done = 0
    for number, line in enumerate(lines):
        if number >= done and "Secret" in line and re.search(_SECRET, line):
            start, done = _object_around(lines, number)
            # A mere reference to a Secret, as in a Gateway, has no data.
            if _indent(line) == 0 or any(re.search(_DATA, other) for other in lines[start:done]):
                shown[start:done] = _masked(lines[start:done], _indent(line))
    return shown


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-"))


def _object_around(lines: Sequence[str], number: int) -> tuple[int, int]:
    """The range of lines of the mapping that has a key on line `number`."""
    indent = _indent(lines[number])

    def is_outside(line: str) -> bool:
        text = line.lstrip()
        return line.startswith("---") or (text[:1] not in ("", "#") and len(line) - len(text) < indent)

    start, end = number, number + 1
    while start > 0 and not is_outside(lines[start]):
        start -= 1
    while end < len(lines) and not is_outside(lines[end]):
        end += 1
    return start, end


def _masked(lines: Sequence[str], indent: int) -> Iterator[str]:
    section = ""
    value_indent: int | None = None  # lines indented further than this go on with a masked value
    for line in lines:
        continues = value_indent is not None and (not line.strip() or _indent(line) > value_indent)
        key = None if continues else re.match(_KEY, line)
        if key and _indent(line) <= indent:
            section = key[1]
        is_public = section == "metadata" or (section in _PUBLIC_KEYS and _indent(line) <= indent)
        if line.startswith("---") or (key and is_public and key[1] != _LAST_APPLIED and not re.search(_DATA, line)):
            value_indent = None
            yield line
            continue
        kept = key.end() if key else 0
        if key:
            value_indent = _indent(line) if line[kept:].strip(" {") else None
        yield line[:kept] + re.sub(r"\S", "*", line[kept:])
