"""Edits of a document's fields, as the lines to show and the replacements to make."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import reduce
from itertools import accumulate
from typing import Any

from schedlint.documents.document import Document
from schedlint.documents.editing.editor import differences, parsed_alone, with_value
from schedlint.documents.editing.style import YamlStyle
from schedlint.documents.fields import dig
from schedlint.documents.redaction import redact
from schedlint.documents.text import SourceText
from schedlint.effort import MOST_CHARACTERS_EDITED
from schedlint.kube.changes import DiffLine, FileDiff, Replacement
from schedlint.kube.refs import FieldPath, dotted

Settings = Sequence[tuple[FieldPath, Any]]  # each field with its new value, or None to delete it


def with_settings(document: Document, settings: Settings) -> dict[str, Any]:
    return reduce(lambda edited, setting: edited.with_field(*setting), settings, document).data


def file_diff(document: Document, settings: Settings) -> FileDiff | None:
    """In the text that the document was read from. None where that cannot be changed in just these fields."""
    parsed, source, root = document.parsed, document.parsed.source, document.parsed.root()
    if type(source) is not SourceText:  # only a page of a large file is held
        return None
    span = source.span(parsed.start, root.end if parsed.yaml is None else parsed.start + len(parsed.yaml))
    lines = source.written.split("\n")[span.line - 1 : span.end_line]
    lead, tail = lines[0][: span.column - 1], lines[-1][span.end_column - 1 :]
    text = "\n".join(lines).removeprefix(lead).removesuffix(tail)
    if len(text) > MOST_CHARACTERS_EDITED or not (written := parsed_alone(text)):
        return None
    for path, _ in differences(document.data, with_settings(document, settings)):
        if dig(written.value, *document.prefix, *path) != dig(document.data, *path):  # a variable fills it
            return None
    in_whole = [((*document.prefix, *path), value) for path, value in settings]
    if (edited := with_value(written, with_settings(Document(written, written.value), in_whole))) is None:
        return None
    masked = [*source.lines()[span.line - 1 : span.end_line], ""][: len(lines)]
    return _diff(source.file, span.line, lines, (lead + edited + tail).split("\n"), masked)


def _diff(file: str, first: int, old: list[str], new: list[str], masked: list[str]) -> FileDiff | None:
    """`old` begins at line `first` of the file, and may be shown only as `masked`."""
    shown: list[DiffLine] = []
    replacements = []
    old_text, masked_text = "\n".join(old), "\n".join(masked)
    starts = [0, *accumulate(len(line) + 1 for line in old)]
    for old_from, old_to, new_from, new_to in _hunks(old, new):
        # With the line above, a line that is added or removed has a place even at the very end of a file.
        above = int(old_from > 0)
        before, after = "\n".join(old[old_from - above : old_to]), "\n".join(new[new_from - above : new_to])
        head, tail = _alike_at_ends(before, after)
        offset, text = starts[old_from - above], after[head : len(after) - tail]
        start, end = offset + head, offset + len(before) - tail
        if masked_text[start:end] != old_text[start:end]:
            return None
        replacements.append(Replacement(*_place(old_text, start, first), *_place(old_text, end, first), text))
        added = (masked_text[offset:start] + text + masked_text[end : offset + len(before)]).split("\n")[above:]
        if above and old_from == old_to:
            shown.append(DiffLine(" ", first + old_from - 1, masked[old_from - 1]))
        shown += (DiffLine("-", first + number, masked[number]) for number in range(old_from, old_to))
        shown += (DiffLine("+", first + number, line) for number, line in enumerate(added, new_from))
    return FileDiff(file, tuple(shown), tuple(replacements)) if replacements else None


def _hunks(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The ranges of lines that differ. The matcher gets only the middle, since its time grows with the square."""
    head, tail = _alike_at_ends(old, new)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail], autojunk=False)
    for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if tag != "equal":
            yield head + old_from, head + old_to, head + new_from, head + new_to


def _alike_at_start(*sequences: Sequence[object]) -> int:
    unlike = (index for index, items in enumerate(zip(*sequences, strict=False)) if len(set(items)) > 1)
    return next(unlike, min(map(len, sequences)))


def _alike_at_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    head = _alike_at_start(old, new)
    return head, _alike_at_start(old[head:][::-1], new[head:][::-1])


def _place(text: str, offset: int, first_line: int) -> tuple[int, int]:
    return first_line + text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset)


def object_diff(document: Document, settings: Settings, subject: str) -> FileDiff:
    """Only the fields that change, of the object as it is applied, which `subject` names."""
    steps = list(differences(document.data, with_settings(document, settings)))
    parent = steps[0][0][: _alike_at_start(*(path[:-1] for path, _ in steps))]
    lines: list[DiffLine] = []
    for path, value in steps:
        old, rest = dig(document.data, *path), path[len(parent) :]
        lines += (DiffLine(" ", 0, f"{dotted(rest[:-1])}:"),) if len(rest) > 1 else ()
        lines += (DiffLine("-", 0, line) for line in _field_lines(rest, old))
        lines += (DiffLine("+", 0, line) for line in _field_lines(rest, value))
    return FileDiff(document.file, tuple(lines), caption=f"{subject}, under {dotted(parent)}" if parent else subject)


def _field_lines(path: FieldPath, value: Any) -> list[str]:
    entry = [value] if isinstance(path[-1], int) else {path[-1]: value}
    return [] if value is None else redact(list(YamlStyle().block(entry, 2 * (len(path) > 1))))
