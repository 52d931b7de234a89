"""Small text edits that leave every other byte of a file as it was."""

import contextlib
import errno
import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from schedlint.diagnostics.issue import InputError
from schedlint.documents.document import Document
from schedlint.documents.files import StrPath, encoding_of
from schedlint.documents.text import Span
from schedlint.kube.changes import FileDiff
from schedlint.kube.refs import FieldPath


class Edit(NamedTuple):
    span: Span
    text: str


def quote_edit(document: Document, path: FieldPath, on_key: bool = False) -> Edit | None:
    """Put quotes around a plain scalar, as it was written. None where that might change anything else."""
    trail = [] if document.rendered else document.trail(path)
    if len(trail) < 2:
        return None
    node = trail[-2].keys.get(path[-1]) if on_key and path else trail[-1]
    if node is None or not node.is_plain or any(step.is_aliased for step in (*trail, node)):
        return None
    source = document.parsed.source
    text = source.text[node.start : node.end]
    if text != node.text or not re.fullmatch(r"[\w.+~-]+", text) or source.is_filled(node.start, node.end):
        return None
    return Edit(source.span(node.start, node.end), f'"{text}"')


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Edits of one file, whose spans are all in `data` as it is. Of edits that overlap, the first is made."""
    mark, codec = encoding_of(data)
    errors = "surrogateescape" if codec == "utf-8" else "surrogatepass"
    # A stray last byte is not UTF-16, and is carried over as it is.
    body_end = len(data) if codec == "utf-8" else len(data) - len(data) % 2
    text = data[len(mark) : body_end].decode(codec, errors)
    line_starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))]
    line_end = first[0] if (first := re.search(r"\r\n|\r|\n", text)) else "\n"
    pieces, done = [], 0
    for span, new_text in sorted(set(edits)):
        if span.end_line > len(line_starts):
            raise InputError(f"{span.file}: the file changed while it was being checked")
        start = line_starts[span.line - 1] + span.column - 1
        if start >= done:
            pieces += [text[done:start], re.sub(r"\r?\n", line_end, new_text)]
            done = line_starts[span.end_line - 1] + span.end_column - 1
    return mark + "".join([*pieces, text[done:]]).encode(codec, errors) + data[body_end:]


def with_replacements(data: bytes, diff: FileDiff) -> bytes:
    edits = (Edit(Span(diff.file, *replacement[:4]), replacement.text) for replacement in diff.replacements)
    return apply_edits(data, edits)


def write_atomically(path: StrPath, data: bytes) -> None:
    """The file has either its old content or the new. Mode, owner and links to it stay. Raises InputError."""
    target = Path(path)
    try:
        if target.as_posix().startswith(("/dev/std", "/dev/fd/")) or (target.exists() and not target.is_file()):
            with target.open("ab") as stream:  # a device or a pipe must not be replaced
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(target)), data)
    except OSError as error:
        intact = ", and is unchanged" if os.path.isfile(target) else ""
        raise InputError(f"{os.fspath(path)}: cannot be written{intact}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    before = target.stat() if target.exists() else None
    if before and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    temporary = target.with_name(f".schedlint-{os.urandom(6).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    descriptor = os.open(temporary, flags, 0o600 if before else 0o666)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        if before:
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):
                    os.chown(temporary, before.st_uid, before.st_gid)
            temporary.chmod(stat.S_IMODE(before.st_mode))
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
