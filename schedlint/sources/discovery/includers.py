"""Finds the kustomizations that may include some files, and parses few others.

A path from one folder to another has the name at which the two part, unless it goes through a link. So a kustomization
whose text lacks that name does not refer to the other folder.
"""

import os
import re
from collections.abc import Collection, Iterable
from os.path import join, realpath

from schedlint.documents.faults import NotRead
from schedlint.documents.files import read_bytes
from schedlint.documents.manifests import CHART_NAME
from schedlint.sources.discovery.walk import Listing
from schedlint.sources.kustomize.kustomization import Kustomizations

# With these, a path may be spelt in another way, or stand in another file.
_INDIRECT = re.compile(rb"[\\!\0]|helm|transformers|validators|\bgenerators")
_WORD = re.compile(rb"[\w.-]+")


def folders_that_may_read(
    files: Iterable[str], scope: str, listing: Listing, kustomizations: Kustomizations
) -> dict[str, list[str]]:
    """Of the `build_folders` below `scope`, the charts, and all whose build reads one of these real paths."""
    wanted, reached = set(files), set[str]()
    kept = {folder for folder, own in listing.build_folders.items() if own[0].endswith(os.sep + CHART_NAME)}
    charts = tuple(listing.build_folders[folder][0].removesuffix(CHART_NAME) for folder in kept)
    if any(file.startswith(charts) for file in wanted):
        return listing.build_folders  # whether the chart is a source depends on all that uses any part of it
    detours = {_first_word(name) for name in listing.detours}
    depth = join(realpath(scope), "").count(os.sep)
    unread = {
        folder: (own[0], _words_of(own, detours, own[0].count(os.sep) - depth))
        for folder, own in listing.build_folders.items()
    }
    parsed: dict[str, set[str]] = {}
    while wanted:
        ways = _ways_to(wanted)
        for folder in [folder for folder, (file, words) in unread.items() if _may_name(file, words, ways)]:
            del unread[folder]
            found = kustomizations.at(folder)
            parsed[folder] = {realpath(file) for file in (kustomizations.files(found) if found else ())}
        reached |= wanted
        above = _ways_to(reached).keys()  # a kustomization may name a whole folder
        holders = [folder for folder, read in parsed.items() if not above.isdisjoint(read)]
        kept.update(holders)
        wanted = {realpath(folder) for folder in holders} - reached
    return {folder: own for folder, own in listing.build_folders.items() if folder in kept}


def _first_word(name: str) -> bytes:
    """Empty for a name without one, which every text is taken to have."""
    word = _WORD.search(os.fsencode(name))
    return word[0] if word else b""


def _words_of(files: Collection[str], detours: set[bytes], depth: int) -> set[bytes] | None:
    """None if the text cannot tell what the kustomization refers to."""
    try:
        text = b"\n".join(map(read_bytes, files))
    except NotRead:
        return None
    words = {b"", *_WORD.findall(text)}
    leaves_listing = b"/".join([b".."] * (depth + 1)) in text or not detours.isdisjoint(words)
    return None if leaves_listing or not text.isascii() or _INDIRECT.search(text.lower()) else words


def _ways_to(paths: Iterable[str]) -> dict[str, dict[bytes, set[str]]]:
    """For the paths and each folder above, the names in it that lead to one, by their first word."""
    # From within a path, dots lead to it. So any text may.
    ways: dict[str, dict[bytes, set[str]]] = {path: {b"": {""}} for path in paths}
    for path in list(ways):
        while path:
            path, _, name = path.rpartition(os.sep)
            ways.setdefault(path, {}).setdefault(_first_word(name), set()).add(name)
    return ways


def _may_name(file: str, words: set[bytes] | None, ways: dict[str, dict[bytes, set[str]]]) -> bool:
    if words is None or file in ways:
        return True
    while file:
        file, _, own = file.rpartition(os.sep)
        if (names := ways.get(file)) and any(names[word] != {own} for word in names.keys() & words):
            return True
    return False
