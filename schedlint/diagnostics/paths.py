"""Paths, which are compared as real paths and shown as the user would type them from the working directory.

They are plain strings, since pathlib costs too much at ten thousand files.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from os.path import abspath, basename, dirname, exists, isabs, isdir, islink, join, normpath, realpath, relpath, split

_REMOTE = r"(?i)[a-z][a-z0-9+.-]*://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/]"


STDIN, STDIN_NAME = "-", "<stdin>"
DEFAULT_BASELINE = ".schedlint-baseline.json"


def resolve(folder: str, reference: str) -> str:
    """The shortest spelling of `reference` from `folder` that still names the same file."""
    joined = join(folder, reference)
    short = normpath(joined)
    if short.startswith(os.pardir):
        short = relpath(short)  # it may come back down towards the working directory
    return short if ".." not in joined or realpath(short) == realpath(joined) else realpath(joined)


def folder_of(file: str) -> str:
    return dirname(file) or os.curdir


def is_within(path: str, folder: str) -> bool:
    """Both must be absolute."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def upward(folder: str) -> Iterator[str]:
    """The folder and those above it, as far as the root of its repository."""
    current = abspath(folder)
    while True:
        yield current if isabs(folder) else relpath(current)
        if exists(join(current, ".git")) or dirname(current) == current:
            return
        current = dirname(current)


def repository_root(folder: str) -> str | None:
    *_, top = upward(folder)
    return top if exists(join(top, ".git")) else None


def absolute(path: str) -> str:
    """Links among the folders are resolved, as they are in the working directory; a linked file keeps its name."""
    return realpath(path) if isdir(path) else join(realpath(dirname(path)), basename(path))


def real_paths(files: Iterable[str]) -> Iterator[str]:
    """`realpath` of each file. A folder is resolved once, since that costs a system call for each of its parts."""
    real_folder = cache(realpath)
    for file in files:
        folder, name = split(file)
        real = join(real_folder(folder), name)
        yield realpath(real) if name in ("", os.curdir, os.pardir) or islink(real) else real


def shown(path: str) -> str:
    """An absolute path from the working directory, unless the two share only the top of the file system."""
    return relpath(path) if path.split(os.sep)[:2] == os.getcwd().split(os.sep)[:2] else path


def as_given(path: str) -> str:
    """A path from the command line. An absolute one stays so only outside the working directory."""
    return relpath(absolute(path)) if isabs(path) and is_within(absolute(path), os.getcwd()) else normpath(path)


def from_root(file: str, root: str) -> str:
    """A shown path as it is spelt from the project's root, wherever the run started."""
    return file if file == STDIN_NAME else relpath(file, root).replace(os.sep, "/")


def is_remote(written: str) -> bool:
    return re.match(_REMOTE, written) is not None
