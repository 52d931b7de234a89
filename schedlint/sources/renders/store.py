"""The render cache's files, in the user's cache folder. Any fault in them is a miss."""

import contextlib
import os
import tempfile
import zlib
from functools import cache
from os.path import dirname, expanduser, join, realpath

from schedlint.diagnostics.paths import repository_root
from schedlint.documents.faults import NotRead
from schedlint.documents.files import read_bytes
from schedlint.sources.remote.cache import cache_folder

# Each of 16 folders is bounded by itself, so that a write looks at few files.
_FOLDER_BYTES = 16 * 2**20
_FOLDER_ENTRIES = 1024


def private_folder() -> str | None:
    """None where it cannot be made, is somebody else's, or would lie in a repository."""
    parent = cache_folder()
    if _is_in_repository(parent):
        return None
    try:
        os.makedirs(folder := join(parent, "renders"), 0o700, exist_ok=True)
        status = os.lstat(folder)
        if os.path.islink(folder) or (hasattr(os, "geteuid") and status.st_uid != os.geteuid()):
            return None
        if status.st_mode & 0o077:
            os.chmod(folder, 0o700)
    except OSError:
        return None
    return folder


@cache
def _is_in_repository(folder: str) -> bool:
    """A home folder that is kept in git does not count."""
    return repository_root(folder) not in (None, realpath(expanduser("~")))


def load(folder: str, key: bytes) -> bytes | None:
    """An entry starts with its key, and zlib's checksum covers the whole."""
    try:
        entry = zlib.decompress(read_bytes(path := _path(folder, key)))
    except (NotRead, zlib.error):
        return None
    if not entry.startswith(key):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # the longest unused goes first
    return entry[len(key) :]


def save(folder: str, key: bytes, output: bytes) -> None:
    """The entry appears by one rename, so a parallel run sees all of it or nothing."""
    packed, path = zlib.compress(key + output, 1), _path(folder, key)
    if len(packed) > _FOLDER_BYTES:
        return
    with contextlib.suppress(OSError):
        os.makedirs(dirname(path), 0o700, exist_ok=True)
        _make_room(dirname(path), len(packed))
        descriptor, incomplete = tempfile.mkstemp(dir=dirname(path))
        with open(descriptor, "wb") as stream:
            stream.write(packed)
        os.replace(incomplete, path)


def _path(folder: str, key: bytes) -> str:
    name = key.hex()
    return join(folder, name[0], name[1:])


def _make_room(folder: str, size: int) -> None:
    """What a killed run left half written ages out with the rest."""
    entries = []
    for name in os.listdir(folder):
        with contextlib.suppress(FileNotFoundError):
            status = os.lstat(path := f"{folder}{os.sep}{name}")
            entries.append((status.st_mtime_ns, status.st_size, path))
    for count, (_, taken, path) in enumerate(sorted(entries, reverse=True), 2):
        size += taken
        if size > _FOLDER_BYTES or count > _FOLDER_ENTRIES:
            with contextlib.suppress(OSError):
                os.unlink(path)
