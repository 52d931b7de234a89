"""`check --fix` and `--diff`. A safe edit changes how a value is typed, and nothing that the author wrote."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from schedlint.diagnostics.issue import InputError, Issue
from schedlint.documents.document import Document
from schedlint.documents.faults import Unreadable
from schedlint.documents.files import decode, encoding_of, read_bytes
from schedlint.documents.text import SourceText

if TYPE_CHECKING:
    from schedlint.documents.edits import Edit


class FileEdits(NamedTuple):
    """`text` is the file as it was checked."""

    text: str
    edits: set[Edit]


class Rewrite(NamedTuple):
    file: str
    before: bytes
    after: bytes
    edits: int


def add_safe_edit(issue: Issue, document: Document, files: dict[str, FileEdits]) -> None:
    if issue.rule == "unquoted-value" and (place := document.editable(issue.at.path)):
        from schedlint.documents.edits import quote_edit

        document, path = place
        if edit := quote_edit(document, path, issue.at.on_key):
            files.setdefault(document.file, FileEdits(document.parsed.source.written, set())).edits.add(edit)


def rewrites(by_target: Iterable[Mapping[str, FileEdits]]) -> list[Rewrite]:
    """Nothing is written. Raises InputError if a file is no longer what was checked."""
    from schedlint.documents.edits import apply_edits

    files: dict[str, FileEdits] = {}
    for edits in by_target:
        for file, found in edits.items():
            files.setdefault(file, found).edits.update(found.edits)
    result = []
    for file, (text, file_edits) in sorted(files.items()):
        before = read_again(file, text)
        result.append(Rewrite(file, before, apply_edits(before, file_edits), len(file_edits)))
    return result


def read_again(file: str, checked: str | None = None) -> bytes:
    """Raises InputError if the file's text is no longer the one that was `checked`."""
    try:
        data = read_bytes(file)
    except Unreadable as fault:
        raise InputError(f"{file}: the file {fault.message}") from None
    if checked is not None and decode(data) != checked:
        raise InputError(f"{file}: the file changed while it was being checked; nothing was fixed")
    return data


def unified_diff(rewrite: Rewrite) -> Iterator[str]:
    """A patch for `git apply`, unless a Secret's data had to be masked in it."""
    import difflib

    name = re.sub("[\n\r\t]", "?", rewrite.file)
    for line in difflib.unified_diff(_lines(rewrite.before), _lines(rewrite.after), f"a/{name}", f"b/{name}"):
        line = re.sub("[\0-\x08\x0b-\x0c\x0e-\x1f\x7f-\x9f]", "?", line)
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(data: bytes) -> list[str]:
    """Masked, each with the line end that it has in the file."""
    mark, codec = encoding_of(data)
    ends = re.findall(r"\r\n|\r|\n", data.decode(codec, "replace"))
    lines = [line + end for line, end in zip(SourceText("", decode(data)).lines(), [*ends, ""], strict=False)]
    if mark == codecs.BOM_UTF8:
        lines[0] = f"\ufeff{lines[0]}"
    return lines
