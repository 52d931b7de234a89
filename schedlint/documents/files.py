"""Reads the files that are checked, and turns their bytes into text. Nothing else opens them for reading."""

import codecs
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from io import IncrementalNewlineDecoder
from typing import BinaryIO

from schedlint.documents.faults import MAX_FILE_BYTES, MAX_INVENTORY_BYTES, MAX_PIPE_BYTES_KEPT, NotRead, too_large

StrPath = str | os.PathLike[str]

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)

_NO_WRITER = "cannot be read: it is a pipe that nothing writes to"
_SNIFFED_BYTES = 2**20
# Without O_NONBLOCK, opening a named pipe that nobody writes to would hang.
_READ_ONLY = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)

# --fix, --since and a policy on pools read an inventory again. By path and inode; empty for one too large to keep.
_piped: dict[tuple[str, int], list[bytes]] = {}


def read_bytes(path: StrPath) -> bytes:
    """Raises NotRead with the cause. Of a large binary file only the start is read, which shows that it is one."""
    try:
        descriptor, size = _open(path, MAX_FILE_BYTES)
        try:
            if size is None:
                with open(descriptor, "rb", closefd=False) as pipe:
                    if not pipe.peek(1):
                        raise NotRead(_NO_WRITER)
                    return read_stream(pipe)
            start = os.read(descriptor, min(size + 1, _SNIFFED_BYTES))
            if len(start) == size or is_binary(start):
                return start
            with open(descriptor, "rb", buffering=0, closefd=False) as stream:
                stream.seek(0)
                return stream.read()
        finally:
            os.close(descriptor)
    except OSError as error:
        raise NotRead(f"cannot be read: {error.strerror}") from None


def read_blocks(path: StrPath, block_size: int, on_read: Callable[[int], None]) -> Iterator[bytes]:
    """For an inventory, which need not fit in memory. `on_read` is given the bytes so far. Raises NotRead."""
    try:
        descriptor, size = _open(path, MAX_INVENTORY_BYTES)
        with open(descriptor, "rb") as stream:
            blocks = _within(stream, block_size, MAX_INVENTORY_BYTES)
            if size is None:
                key = os.fspath(path), os.fstat(descriptor).st_ino
                blocks = _keeping(blocks, key) if stream.peek(1) else _kept(key)
            for number, block in enumerate(blocks):
                on_read(number * block_size + len(block))
                yield block
    except OSError as error:
        raise NotRead(f"cannot be read: {error.strerror}") from None


def read_stream(stream: BinaryIO) -> bytes:
    """For standard input. Raises NotRead."""
    return b"".join(_within(stream, _SNIFFED_BYTES, MAX_FILE_BYTES))


def _open(path: StrPath, limit: int) -> tuple[int, int | None]:
    """The descriptor and the size. A pipe has none, as in `--inventory <(kubectl get nodes -o yaml)`."""
    try:
        descriptor = os.open(path, _READ_ONLY)
    except ValueError:
        raise NotRead("cannot be read: not a valid file name") from None
    status = os.fstat(descriptor)
    if stat.S_ISFIFO(status.st_mode):
        os.set_blocking(descriptor, True)
        return descriptor, None
    if stat.S_ISREG(status.st_mode) and status.st_size <= limit:
        return descriptor, status.st_size
    os.close(descriptor)
    raise too_large(limit) if stat.S_ISREG(status.st_mode) else NotRead("cannot be read: not a regular file")


def _keeping(blocks: Iterator[bytes], key: tuple[str, int]) -> Iterator[bytes]:
    kept, total = [], 0
    for block in blocks:
        kept.append(block)
        if (total := total + len(block)) > MAX_PIPE_BYTES_KEPT:
            kept.clear()
        yield block
    _piped[key] = kept


def _kept(key: tuple[str, int]) -> Iterator[bytes]:
    if key not in _piped:
        raise NotRead(_NO_WRITER)
    if not _piped[key]:
        raise NotRead(f"is a pipe of over {MAX_PIPE_BYTES_KEPT >> 20} MiB that this run must read twice; save it first")
    return iter(_piped[key])


def _within(stream: BinaryIO, block_size: int, limit: int) -> Iterator[bytes]:
    total = 0
    while block := stream.read(block_size):
        if (total := total + len(block)) > limit:
            raise too_large(limit)
        yield block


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


def decoded(blocks: Iterator[bytes]) -> Iterator[str]:
    """As `decode`, block by block."""
    first = next(blocks)
    mark, codec = encoding_of(first)
    decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)("replace"), translate=True)
    yield decoder.decode(first[len(mark) :])
    yield from map(decoder.decode, blocks)
    yield decoder.decode(b"", final=True)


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
