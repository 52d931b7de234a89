"""Gives what a program printed for the same input before, or runs it and keeps what it prints."""

import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from os.path import basename, join, realpath
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from schedlint.documents.faults import MAX_RENDERED_BYTES
from schedlint.sources.programs import OFFLINE, RenderError, run
from schedlint.sources.renders import store
from schedlint.sources.source import RenderOptions
from schedlint.version import __version__

# Past these, as with a chart at the root of a large repository, reading the input costs more than it saves.
_MOST_FILES = 20_000
_MOST_BYTES = 128 * 2**20

_VARIABLES = ("HELM_", "KUSTOMIZE_", "KUBECTL_", "KUBERC", "GODEBUG", "TZ", "ZONEINFO")
_VERSION_ARGUMENTS = {"helm": ("version",), "kustomize": ("version",), "kubectl": ("version", "--client")}
_SMALLEST_BUILD = 4 * 2**20

_FORMAT = 2  # of an entry, which starts with one of these:
_PRINTED, _FAILED = b"=", b"!"
_FAULT_OF_TEMPLATE = r"helm template failed: (execution error at|(YAML )?parse error|(template: )?\S+/templates/\S+:\d)"

# What makes a chart's output depend on more than its files. A false match only costs time.
_CLOCK = rb'\{\{(?!-? ?/\*)(?:[^{}"`]|"[^"{]*"|`[^`{]*`){0,300}?(?<![\w.$])(?:now|ago)\b'
_OUTSIDE_SCHEMA = rb'"\$ref"\s*:\s*"(?:https?|file):'
_RANDOM = rb"rand(?:Alpha|Num|Ascii|Bytes|Int)|uuidv4|shuffle|gen(?:Private|CA|Self|Signed)|htpasswd|bcrypt|encryptAES"


class RenderInput(NamedTuple):
    """All that decides what a render prints, but for the environment."""

    programs: tuple[str, ...]
    settings: object  # counts by its repr
    paths: Sequence[str]  # of files and whole folders. Each counts by its content, wherever it is


class _Unkeyable(Exception):
    pass


def cached_render(given: RenderInput | None, options: RenderOptions, render: Callable[[], bytes]) -> bytes:
    """`given` is None where the input is not known. Raises RenderError."""
    if given is None or options.cache is None:
        return render()
    if not (folder := store.private_folder()) or not (key := _key(given, options)):
        return render()
    # A random chart keeps its draw in one working directory, so the two revisions of `--since` still draw apart.
    key_of_draw = hashlib.sha256(key + os.fsencode(os.getcwd())).digest()
    if (outcome := store.load(folder, key_of_draw) or store.load(folder, key)) is None:
        outcome, texts = _outcome_of(render), list[bytes]()
        if _key(given, options, texts) == key:  # or else a file changed under the program
            texts = [*texts, repr(given.settings).encode()] if "helm" in given.programs else []
            if not (_has(texts, _CLOCK) or (options.allow_remote and _has(texts, _OUTSIDE_SCHEMA))):
                store.save(folder, key_of_draw if _has(texts, _RANDOM) else key, outcome)
    if outcome.startswith(_FAILED):
        raise RenderError(*json.loads(outcome[1:]))
    return outcome[1:]


def _outcome_of(render: Callable[[], bytes]) -> bytes:
    """A template's fault is an outcome too, as of a chart that lacks its values. Any other may be the machine's."""
    try:
        return _PRINTED + render()
    except RenderError as error:
        if not re.match(_FAULT_OF_TEMPLATE, error.message):
            raise
        return _FAILED + json.dumps([error.message, error.fix]).encode()


def _key(given: RenderInput, options: RenderOptions, texts: list[bytes] | None = None) -> bytes | None:
    """`texts` is given the content of each file that could hold a template."""
    variables = sorted((name, os.environ[name]) for name in os.environ if name.startswith(_VARIABLES))
    try:
        builds = [_build_of(program, options) for program in given.programs]
        settings = __version__, _FORMAT, builds, variables, options.allow_remote, given.settings
        digest = hashlib.sha256(repr(settings).encode())
        for name, content in _contents(given.paths):
            digest.update(f"\n{name!r} {len(content)}\n".encode())
            digest.update(content)
            if texts is not None and not name.endswith(".md"):
                texts.append(_unpacked(content))
    except (OSError, ValueError, RenderError, _Unkeyable):
        return None
    return digest.digest()


def _contents(paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Links are followed, as Helm follows them. A folder's name ends in a slash."""
    waiting, size = [(str(number), path) for number, path in enumerate(paths)], 0
    for name, path in waiting:
        status = os.stat(path)
        size += status.st_size
        if size > _MOST_BYTES or len(waiting) > _MOST_FILES:
            raise _Unkeyable
        if S_ISDIR(status.st_mode):
            waiting += ((f"{name}/{inner}", join(path, inner)) for inner in sorted(os.listdir(path)))
            yield f"{name}/", b""
        elif S_ISREG(status.st_mode):
            with open(path, "rb", buffering=0) as stream:
                yield name, stream.read(status.st_size + 1)
        else:
            raise _Unkeyable


def _build_of(name: str, options: RenderOptions) -> str:
    """Its file tells one build from another. A version manager's launcher stays the same, so that is asked."""
    assert options.cache is not None
    if name not in options.cache:
        program, version = shutil.which(name) or os.devnull, b""
        status = os.stat(real := realpath(program))
        if program != os.devnull and (status.st_size < _SMALLEST_BUILD or not basename(real).startswith(name)):
            version = run(name, [program, *_VERSION_ARGUMENTS[name]], options.timeout, OFFLINE, ())
        options.cache[name] = repr((real, status.st_size, status.st_mtime_ns, status.st_ctime_ns, version))
    return options.cache[name]


def _unpacked(content: bytes) -> bytes:
    try:
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(content, MAX_RENDERED_BYTES) or content
    except zlib.error:
        return content


def _has(texts: Iterable[bytes], pattern: bytes) -> bool:
    return any(re.search(pattern, text) for text in texts)
