"""Reads the files that are checked, and turns their bytes into text. Nothing else opens them for reading."""

import codecs
import os
import re
import stat
from collections.abc import Iterable

from schedlint.documents.faults import MAX_FILE_BYTES, NotRead

StrPath = str | os.PathLike[str]

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)

_SNIFFED_BYTES = 2**20
# Without O_NONBLOCK, opening a named pipe that nobody writes to would hang.
_READ_ONLY = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_bytes(path: StrPath) -> bytes:
    """Raises Unchecked with the cause. Of a large binary file only the start is read, which shows that it is one."""
    try:
        descriptor = os.open(path, _READ_ONLY)
        try:
            return _read_all(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise NotRead(f"cannot be read: {error.strerror}") from None
    except ValueError:
        raise NotRead("cannot be read: not a valid file name") from None


def _read_all(descriptor: int) -> bytes:
    status = os.fstat(descriptor)
    if stat.S_ISFIFO(status.st_mode):
        return _read_pipe(descriptor)
    if not stat.S_ISREG(status.st_mode):
        raise NotRead("cannot be read: not a regular file")
    if status.st_size > MAX_FILE_BYTES:
        raise NotRead(f"is larger than the limit of {MAX_FILE_BYTES // 2**30} GiB for a file")
    start = os.read(descriptor, min(status.st_size + 1, _SNIFFED_BYTES))
    if len(start) == status.st_size or is_binary(start):
        return start
    with open(descriptor, "rb", buffering=0, closefd=False) as stream:
        stream.seek(0)
        return stream.read()


def _read_pipe(descriptor: int) -> bytes:
    """For process substitution, as in `--inventory <(kubectl get nodes -o yaml)`."""
    os.set_blocking(descriptor, True)
    with open(descriptor, "rb", buffering=0, closefd=False) as stream:
        data = stream.read()
    if not data:
        raise NotRead("cannot be read: it is a pipe that nothing writes to")
    return data


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte order mark, if any, and the codec of the rest."""
    for mark, codec in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, codec
    return b"", "utf-8"


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000] and encoding_of(data)[1] == "utf-8"


def decode(data: bytes) -> str:
    """Like kubectl, turn each invalid byte into U+FFFD. Every line ends in a line feed."""
    mark, codec = encoding_of(data)
    data = data[len(mark) :]
    try:
        text = data.decode(codec)
    except UnicodeDecodeError:
        text = data.decode(codec, "surrogateescape" if codec == "utf-8" else "replace")
        text = re.sub("[\udc80-\udcff]", "\ufffd", text)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def readable_text(file: str) -> str:
    """For a look into a file whose faults do not matter here: one that cannot be read is empty."""
    try:
        return decode(read_bytes(file))
    except NotRead:
        return ""


def mentions(file: str, words: Iterable[bytes]) -> bool:
    """Whether the start of a regular file has one of the words, also in UTF-16. It is quick enough for every file."""
    try:
        if not stat.S_ISREG((status := os.stat(file)).st_mode):
            return False
        descriptor = os.open(file, _READ_ONLY)
        try:
            start = os.read(descriptor, min(status.st_size, _SNIFFED_BYTES)).replace(b"\0", b"")
        finally:
            os.close(descriptor)
    except (OSError, ValueError):
        return False
    return any(map(start.__contains__, words))
