"""Finds the clusters of a repository: the sources that deploy others, and that no other deploys."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from os.path import normpath, realpath
from typing import NamedTuple

from schedlint.diagnostics.paths import folder_of, real_paths, upward
from schedlint.documents.files import mentions, readable_text
from schedlint.documents.manifests import is_helmfile
from schedlint.sources.follow import main_file
from schedlint.sources.gitops.apps import may_deploy
from schedlint.sources.source import Source

_APP_OF_FOLDER = r"""(?m)\bkind"?: *["']?(Kustomization|Application|ApplicationSet)\b"""
_PATH = r"""\bpath"?: *["']?([\w./-]+)"""


class EntryPoint(NamedTuple):
    """A source, and all that it comes to, which has the source itself unless one of its apps deploys that."""

    source: Source
    reached: tuple[Source, ...]


class Clusters(NamedTuple):
    entry_points: list[EntryPoint]
    deployed: set[str]  # the real paths of the files that their apps read or leave out
    context: tuple[Source, ...]  # loose files with Flux's sources, to which any of them may refer


def find_clusters(
    sources: Sequence[Source],
    reach: Callable[[Source, tuple[Source, ...]], tuple[Source, ...]],
    claimed: Iterable[str],
) -> Clusters:
    """Only rendering tells what a source deploys, and `reach` does that. `claimed` files start no cluster."""
    texts = {file: readable_text(file) for source in sources for file in source.files if may_deploy(file)}
    if not texts:
        return Clusters([], set(), ())
    loose = [file for source in sources if source.kind == "files" for file in source.files]
    with_sources = tuple(file for file in loose if mentions(file, [b"source.toolkit.fluxcd.io/v"]))
    context = (Source("files", "", ".", with_sources),)
    candidates = [source for source in sources if source.kind != "files" and not texts.keys().isdisjoint(source.files)]
    helmfiles = [file for file in loose if is_helmfile(texts.get(file, ""))]
    candidates += (Source("files", file, folder_of(file), (file,)) for file in helmfiles)
    candidates += _folders([file for file in loose if file not in helmfiles], texts)
    found: list[tuple[EntryPoint, set[str]]] = []
    taken = set(claimed)
    for candidate in _likeliest_first(candidates, texts):
        if source := without(candidate, taken):
            reached = reach(source, context)
            files = {realpath(file) for part in reached if part.app for file in (*part.files, *part.left_out)}
            found = [(earlier, own) for earlier, own in found if _still_deploys(earlier.source, files, texts)]
            found.append((EntryPoint(source, reached), files))
            taken |= files
    deployed = set[str]().union(*(files for _, files in found))
    return Clusters([entry for entry, _ in found], deployed, context)


def without(source: Source, files: set[str]) -> Source | None:
    """What is left of a source to check, if these real paths are checked elsewhere."""
    if source.kind != "files":
        return None if realpath(main_file(source)) in files else source
    pairs = zip(source.files, real_paths(source.files), strict=True)
    left = tuple(file for file, real in pairs if real not in files) if files else source.files
    return source._replace(files=left) if left else None


def _still_deploys(source: Source, deployed: set[str], texts: dict[str, str]) -> bool:
    left = without(source, deployed)
    return left is not None and not texts.keys().isdisjoint(left.files)


def _folders(loose: Sequence[str], texts: dict[str, str]) -> list[Source]:
    """Each folder with loose apps, which may be a cluster's, with the loose files below it. The rest has no name."""
    roots = {folder_of(file) for file in loose if re.search(_APP_OF_FOLDER, texts.get(file, ""))} - {"."}
    by_root: dict[str, list[str]] = defaultdict(list)
    root_of: dict[str, str] = {}
    for file in loose:
        if (folder := folder_of(file)) not in root_of:
            root_of[folder] = next((above for above in upward(folder) if above in roots), "")
        by_root[root_of[folder]].append(file)
    sources = (Source("files", root, root or ".", tuple(files)) for root, files in by_root.items())
    return [source for source in sources if not texts.keys().isdisjoint(source.files)]


def _likeliest_first(candidates: list[Source], texts: dict[str, str]) -> list[Source]:
    """A folder that another's text names is likely deployed, and then needs no rendering. This only saves time."""
    paths = {file: {normpath(path).strip("/") for path in re.findall(_PATH, text)} for file, text in texts.items()}
    named = Counter(path for own in paths.values() for path in own)

    def mentions_of(source: Source) -> tuple[bool, int]:
        others = named - Counter(path for file in source.files for path in paths.get(file, ()))
        return not source.name, sum(others[folder] for folder in upward(source.root) if folder != ".")

    return sorted(candidates, key=mentions_of)
