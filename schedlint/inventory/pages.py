"""Reads a large file a page at a time, so that a dump of a whole cluster is never in memory at once.

A page is some whole documents, or some items of a List behind the List's own first lines. So what is left at any point
is a file of its own, which the usual reader takes if it cannot be cut, and each fault keeps its line.
"""

import json
import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from schedlint.diagnostics.issue import InputError
from schedlint.documents.document import Document
from schedlint.documents.faults import MAX_FILE_BYTES, NotRead, Template, Unreadable, too_large
from schedlint.documents.files import StrPath, decoded, is_binary, read_blocks
from schedlint.documents.manifests import has_type
from schedlint.documents.reader import documents_of, error_of, read_document_text
from schedlint.documents.text import SourceText
from schedlint.documents.yaml.parser import Parsed, list_items, parse
from schedlint.documents.yaml.simple_yaml import NotSimple
from schedlint.inventory.formats.dumps import is_list
from schedlint.kube.refs import FieldPath

PAGE_BYTES = 2**20
_LONGEST_VALUE = 4 * 2**20  # etcd stores no object of this size
_JSON_HEAD = r'\s*\{[^[]*?"items"\s*:\s*\['
_YAML_HEAD = r"items:\n(?<![^\n]items:\n)(?= *- )"  # at the start of a line; a literal prefix is found faster
_MANAGED_FIELDS = r"(\n( +)metadata:\n(?:\2  .*\n)*?)\2  managedFields:\n(?:\2  [- ] .*\n)*"

_Position = tuple[int, int]
_Items = Iterator[tuple[list[Any], int]]  # each with the offset of what follows


class _Page(SourceText):
    """Its first `head` characters stand at `origin` in the file, and the others at `resumes`, after `skipped` items."""

    __slots__ = ("head", "origin", "resumes", "skipped")

    def __init__(self, file: str, text: str, head: int, origin: _Position, resumes: _Position, skipped: int) -> None:
        super().__init__(file, text)
        self.head, self.origin, self.resumes, self.skipped = head, origin, resumes, skipped

    def position(self, offset: int) -> _Position:
        start, (line, column) = (0, self.origin) if offset < self.head else (self.head, self.resumes)
        if lines := self.text.count("\n", start, offset):
            return line + lines, offset - self.text.rindex("\n", start, offset)
        return line, column + offset - start

    def path_in_file(self, document_start: int, path: FieldPath) -> FieldPath:
        if document_start < self.head and path[1:] and path[0] == "items" and isinstance(path[1], int):
            return "items", self.skipped + path[1], *path[2:]
        return path

    def with_text(self, text: str) -> "_Page":
        return _Page(self.file, text, self.head, self.origin, self.resumes, self.skipped)


def read_in_pages(path: StrPath, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Document]:
    """As `read_documents`, but a long List comes as several, whose items may lack their managedFields.

    `on_read` is given the bytes read so far. Raises InputError.
    """
    file = os.fspath(path)
    try:
        blocks = read_blocks(file, PAGE_BYTES, on_read)
        first, second = next(blocks, b""), next(blocks, b"")
        if not second or is_binary(first):
            yield from read_document_text(file, first)
        else:
            yield from _Pager(file).read(decoded(chain((first, second), blocks)))
    except NotRead as fault:
        raise InputError(f"{file}: the file {fault.message}") from None


class _Pager:
    """`_left` is what has been read from the file, and not yet given out."""

    def __init__(self, file: str) -> None:
        self._left = _Page(file, "", 0, (1, 1), (1, 1), 0)

    def read(self, texts: Iterator[str]) -> Iterator[Document]:
        fresh, size = [], 0
        for text in texts:
            fresh.append(text)
            size += len(text)
            held = len(self._left.text)
            # Where nothing can be cut off, each try waits for twice the text.
            if size >= held or held + size > MAX_FILE_BYTES:
                self._left, fresh, size = self._left.with_text("".join((self._left.text, *fresh))), [], 0
                yield from self._whole_documents(self._left.text.rfind("\n---") + 1)
                while (yield from self._items()) or (yield from self._whole_documents(_end_of_json(self._left.text))):
                    pass
                self._refuse_early(held)
        self._left, fresh = self._left.with_text("".join((self._left.text, *fresh))), []
        yield from documents_of(self._left)

    def _whole_documents(self, end: int) -> Generator[Document, None, bool]:
        left = self._left
        if end:
            yield from documents_of(left.with_text(left.text[:end]))
            position = left.position(end)
            self._left = _Page(left.file, left.text[end:], 0, position, position, 0)
        return bool(end)

    def _items(self) -> Generator[Document, None, bool]:
        left, text = self._left, self._left.text
        head = re.match(_JSON_HEAD, text)
        is_json = head is not None
        head = head or re.search(_YAML_HEAD, text)
        if head is None or (holder := _holder(text[: head.end()], is_json)) is None:
            return False
        items, start, end = list[Any](), head.end(), head.end()
        try:
            for found, after in (_json_items if is_json else _yaml_items)(text, start):
                # The List's kind may follow its items, and then tells theirs.
                if not (has_type(holder) or all(map(has_type, found))):
                    break
                items += found
                end = after
        except NotRead as fault:
            raise error_of(fault, left) from None
        if items:
            page = left.with_text(f"{text[: end - 1]}]}}" if is_json else text[:end])
            parsed = Parsed(page, 0, None if is_json else page.text, holder, ())
            yield Document(parsed, {**holder, "items": items})
        rest = text[:start] + text[end:]
        self._left = _Page(left.file, rest, start, left.origin, left.position(end), left.skipped + len(items))
        return bool(items)

    def _refuse_early(self, held_before: int) -> None:
        """A fault in the middle of a List is reported without the gigabytes that may follow it."""
        left, text = self._left, self._left.text
        if left.head and held_before <= 2 * _LONGEST_VALUE < len(text):
            cut_short = left.with_text(text[: text.rfind("\n", len(text) - PAGE_BYTES) + 1 or None])
            fault = next(parse(cut_short, for_kubectl=False), None)
            uncut = range(left.head, len(text) - PAGE_BYTES - _LONGEST_VALUE)
            if isinstance(fault, Unreadable) and not isinstance(fault, Template) and fault.offset in uncut:
                raise error_of(fault, cut_short)
        if len(text) > MAX_FILE_BYTES:
            what = f"from here on the file cannot be read item by item, and {too_large(MAX_FILE_BYTES).message}"
            raise InputError(f"{left.file}:{left.resumes[0]}: {what} that is read whole")


def _holder(head: str, is_json: bool) -> dict[str, Any] | None:
    """The fields of a List before its items. None if the text starts anything else."""
    parsed = next(parse(SourceText("", f"{head}]}}" if is_json else head), for_kubectl=False), None)
    if isinstance(parsed, Parsed) and (parsed.yaml is None) == is_json and isinstance(parsed.value, dict):
        return parsed.value if is_list(parsed.value) else None
    return None


def _end_of_json(text: str) -> int:
    """Of the JSON objects that the text starts with."""
    end, decoder, opening = 0, json.JSONDecoder(), re.compile(r"\s*(?=\{)")
    with suppress(ValueError, RecursionError):
        while start := opening.match(text, end):
            end = decoder.raw_decode(text, start.end())[1]
    return end


def _json_items(text: str, start: int) -> _Items:
    from schedlint.documents.yaml.json_values import json_items

    for item, end in json_items(text, start):
        if isinstance(item, dict) and isinstance(item.get("metadata"), dict):
            item["metadata"].pop("managedFields", None)
        yield [item], end


def _yaml_items(text: str, start: int) -> _Items:
    dash, managed_fields = "\n" + text[start : text.index("- ", start) + 2], re.compile(_MANAGED_FIELDS)
    with suppress(NotSimple):
        while end := text.find(dash, start) + 1:
            item = text[start:end]
            # They are half of the text, and the only part that the shortcut for plain YAML cannot read.
            if " managedFields:\n" in item and (found := managed_fields.search(item)):
                has_anchor = "&" in item[found.end(1) : found.end()]
                item = item if has_anchor else item[: found.end(1)] + item[found.end() :]
            yield list_items(item), end
            start = end
