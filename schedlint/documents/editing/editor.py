"""Gives a document's text another value, and leaves its comments, its layout and all else as they are.

A YAML library would write the whole document anew. Here each edit is made in the text, and the result is read back.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from schedlint.documents.editing.style import YamlStyle, is_nested
from schedlint.documents.text import SourceText
from schedlint.documents.yaml.parser import Parsed, parse
from schedlint.documents.yaml.positions import YamlNode
from schedlint.kube.refs import FieldPath

_NOT_CONTENT = re.compile(r"[ \t]*(#.*)?$")


class _NotEditable(Exception):
    pass


def parsed_alone(text: str) -> Parsed | None:
    """The one document that the text holds."""
    found = list(parse(SourceText("", text), for_kubectl=False))
    return found[0] if len(found) == 1 and isinstance(found[0], Parsed) else None


def with_value(before: Parsed, wanted: Any) -> str | None:
    """The text that reads as `wanted`. None if an edit would change more than that, as through an alias."""
    parsed: Parsed | None = before
    style, steps = YamlStyle.of(before.source.text, before.yaml is None), list(differences(before.value, wanted))
    gone = {path[:-1]: path[-1] for path, value in steps if value is None}
    # What is new comes first, so that no mapping is empty in between.
    for path, value in sorted(steps, key=lambda step: step[1] is None):
        try:
            parsed = parsed and parsed_alone(_Editor(parsed, style).edited(path, value, gone.get(path[:-1])))
        except _NotEditable:
            return None
    if not parsed or parsed.value != wanted or len(parsed.duplicates) > len(before.duplicates):
        return None
    lost = Counter(text for _, text in _comments(before)) - Counter(text for _, text in _comments(parsed))
    return None if lost else parsed.source.text


def differences(old: Any, new: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """The smallest fields to set, or to delete with None, for one value to become the other."""
    if old == new:
        return
    if not (is_nested(old) and is_nested(new) and type(old) is type(new)):
        yield path, new
    elif isinstance(old, dict):
        for key in {**old, **new}:
            yield from differences(old.get(key), new.get(key), (*path, key))
    elif len(new) >= len(old):
        for index, item in enumerate(new):
            yield from differences(old[index] if index < len(old) else None, item, (*path, index))
    else:
        index = next((index for index, item in enumerate(new) if item != old[index]), len(new))
        yield ((*path, index), None) if old[index + 1 :] == new[index:] else (path, new)


def _scalars(node: YamlNode, seen: set[YamlNode]) -> Iterator[YamlNode]:
    for inner in (*node.keys.values(), *node.children.values()):
        if inner not in seen:
            seen.add(inner)
            yield from _scalars(inner, seen) if inner.text is None else (inner,)


def _comments(parsed: Parsed) -> list[tuple[int, str]]:
    """Each with its offset."""
    text, found = parsed.source.text, list[tuple[int, str]]()
    if " #" in text or "\n#" in text or "\t#" in text:
        scalars = [(node.start, node.end) for node in _scalars(parsed.root(), set())]
        for mark in re.finditer(r"(?<!\S)#", text):
            is_new_line = not found or mark.start() >= found[-1][0] + len(found[-1][1])
            if is_new_line and not any(start <= mark.start() < end for start, end in scalars):
                found.append((mark.start(), text[mark.start() :].partition("\n")[0].rstrip()))
    return found


class _Editor:
    """Makes one edit in one text."""

    def __init__(self, parsed: Parsed, style: YamlStyle) -> None:
        self._parsed, self._text, self._style = parsed, parsed.source.text, style

    def edited(self, path: FieldPath, value: Any, replaced: str | int | None) -> str:
        """A new key goes beside the one that it `replaced`."""
        trail = self._parsed.root().trail(path)
        if not path or len(trail) < len(path):
            raise _NotEditable
        parent, step = trail[len(path) - 1], path[-1]
        if step not in parent.children:
            entry = {step: value} if isinstance(step, str) else [value]
            return self._added_inline(parent, entry) if parent.is_flow else self._added(parent, entry, replaced)
        if value is None:
            return self._removed_inline(parent, step) if parent.is_flow else self._removed(parent, step)
        return self._replaced(parent, step, value)

    def _with(self, start: int, end: int, new: str) -> str:
        return self._text[:start] + new + self._text[end:]

    def _line_start(self, offset: int) -> int:
        return self._text.rfind("\n", 0, offset) + 1

    def _line_end(self, offset: int) -> int:
        return end if (end := self._text.find("\n", offset)) >= 0 else len(self._text)

    def _lead(self, offset: int) -> str:
        """What stands before it on its line."""
        return self._text[self._line_start(offset) : offset]

    def _entries(self, node: YamlNode) -> dict[str | int, tuple[int, int]]:
        """Of a block collection: where each key or dash is, and where the last line of its value ends."""
        if node.keys:
            starts = {step: key.start for step, key in node.keys.items() if key.start >= node.start}
        else:
            dashes = re.compile(r"(?m)^ *(-)(?=\s)").finditer(self._text, self._line_start(node.start))
            found = [dash.span() for dash in dashes]
            offsets = [end - 1 for start, end in found if end - start == found[0][1] - found[0][0]]
            starts = dict(zip(node.children, offsets, strict=False))
        return {step: (start, self._end_of(start, node.children[step])) for step, start in starts.items()}

    def _end_of(self, start: int, value: YamlNode) -> int:
        """The lines that are indented further belong to it. An alias has no position of its own to tell that."""
        text, column = self._text, len(self._lead(start))
        end = at = self._line_end(max(start, len(text[: value.end].rstrip()) - 1))
        while at < len(text):
            line = text[at + 1 : (at := self._line_end(at + 1))]
            indent = len(line) - len(line.lstrip(" "))
            if not _NOT_CONTENT.match(line):
                is_own_list = indent == column and line[indent] == "-" and text[start] != "-"
                if indent <= column and not is_own_list:
                    break
                end = at
        return end

    def _added(self, parent: YamlNode, entry: Any, replaced: str | int | None) -> str:
        """An item goes last. A key goes among the short ones at the top, where it is seen."""
        entries = self._entries(parent)
        if not (spans := sorted(entries.values())):
            raise _NotEditable
        lead = self._lead(spans[0][0])
        short = next((n for n, (start, end) in enumerate(spans) if "\n" in self._text[start:end]), len(spans))
        if replaced is not None and replaced in entries:
            at = entries[replaced][1]
        elif isinstance(entry, list):
            at = spans[-1][1]
        elif short or lead.strip():
            at = spans[max(short - 1, 0)][1]
        else:
            at = self._line_start(spans[0][0]) - 1
            while at > 0 and _NOT_CONTENT.match(self._lead(at)):
                at = self._line_start(at) - 1
        return self._with(at, at, "".join(f"\n{line}" for line in self._style.block(entry, len(lead))))

    def _kept_comments(self, start: int, end: int, column: int) -> str:
        """Those in lines that go, each on a line of its own."""
        return "".join(f"\n{' ' * column}{text}" for at, text in _comments(self._parsed) if start <= at < end)

    def _removed(self, parent: YamlNode, step: str | int) -> str:
        entries = self._entries(parent)
        if step not in entries:
            raise _NotEditable
        start, end = entries[step]
        lead = self._lead(start)
        if lead.strip():  # the next key moves up to the dash
            return self._with(start, min((at for at, _ in entries.values() if at > start), default=start), "")
        return self._with(start - len(lead) - 1, end, self._kept_comments(start, end, len(lead)))

    def _replaced(self, parent: YamlNode, step: str | int, value: Any) -> str:
        old, key, new = parent.children[step], parent.keys.get(step), self._style.inline(value)
        if key is None or parent.is_flow or (old.text and not is_nested(value)) or (old.is_flow and old.children):
            quote = self._text[old.start : old.start + 1]
            if isinstance(value, str) and quote in ("'", '"') and new == value:
                new = f"{quote}{new}{quote}"
            return self._with(old.start, old.end, new)
        if step not in (entries := self._entries(parent)):
            raise _NotEditable
        start, end = entries[step]
        column, colon, line_end = len(self._lead(start)), self._text.index(":", key.end) + 1, self._line_end(start)
        remark = re.search(r"\s+#.*", self._text[colon:line_end])
        lines = "".join(f"\n{line}" for line in self._style.below(value, column)) if is_nested(value) else ""
        head = ("" if lines else f" {new}") + (remark[0] if remark else "")
        return self._with(colon, end, head + lines + self._kept_comments(line_end, end, column))

    def _inline_spans(self, node: YamlNode) -> list[tuple[int, int]]:
        spans = sorted((node.keys.get(step, child).start, child.end) for step, child in node.children.items())
        if not spans or any(not node.start < start <= end for start, end in spans):  # an alias
            raise _NotEditable
        return spans

    def _added_inline(self, parent: YamlNode, entry: Any) -> str:
        start, end = self._inline_spans(parent)[-1]
        new, margin = self._style.inline(entry)[1:-1], self._lead(start)
        if margin.strip():
            return self._with(end, end, f", {new}")
        if self._style.is_json:
            unit = re.search(r"\n([ \t]+)", self._text)
            lines = json.dumps(entry, indent=unit[1] if unit else "").split("\n")[1:-1]
            new = f"\n{margin}".join(line.removeprefix(unit[1] if unit else "") for line in lines)
        rest = self._text[end : self._line_end(end)]
        if not _NOT_CONTENT.match(rest.removeprefix(",")):
            return self._with(end, end, f",\n{margin}{new}")
        comma = "," if rest.startswith(",") else ""
        return self._with(end, end + len(rest), f",{rest.removeprefix(',')}\n{margin}{new}{comma}")

    def _removed_inline(self, parent: YamlNode, step: str | int) -> str:
        spans, child = self._inline_spans(parent), parent.children[step]
        index = spans.index((parent.keys.get(step, child).start, child.end))
        if index + 1 < len(spans):
            return self._with(spans[index][0], spans[index + 1][0], "")
        return self._with(spans[index - 1][1], spans[index][1], "")
