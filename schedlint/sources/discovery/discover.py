"""Paths to sources: each top-level kustomization, each chart, and the loose files together."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from os.path import abspath, isdir, isfile, join, lexists, realpath
from typing import NamedTuple

from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import folder_of, is_within, repository_root, resolve, upward
from schedlint.documents.files import StrPath
from schedlint.documents.manifests import CHART_NAME
from schedlint.sources.discovery.finder import SourceFinder, looks_like_patch
from schedlint.sources.discovery.includers import folders_that_may_read
from schedlint.sources.discovery.walk import Listing, exclude_patterns
from schedlint.sources.gitops.apps import may_deploy
from schedlint.sources.kustomize.kustomization import Kustomizations
from schedlint.sources.source import Source


class Discovery(NamedTuple):
    sources: tuple[Source, ...]
    skipped: tuple[tuple[str, str], ...]  # a file, and why no source has it


def discover(paths: Sequence[StrPath], exclude: Sequence[str] = (), base: StrPath = ".") -> Discovery:
    """`exclude` has .gitignore's syntax, relative to `base`. Raises InputError for a path that does not exist.

    A file that a kustomization or chart outside the paths uses is widened to the top-level sources that hold it.
    """
    patterns = exclude_patterns(exclude, os.fspath(base))
    listing = Listing(patterns)
    named, parents = [], []
    for given in paths:
        if not lexists(given):
            raise InputError(f"{given}: no such file or folder")
        path = resolve("", os.fspath(given))
        if isdir(path):
            listing.add_folder(path)
            parents += list(upward(path))[1:2]
        else:
            listing.add_file(path)
            named.append(path)
            parents.append(folder_of(path))

    kustomizations = Kustomizations()
    finder = SourceFinder(listing, kustomizations)
    sources = finder.rendered_sources()
    held = _held_from_above(finder, kustomizations, dict.fromkeys(parents))
    scopes = [*map(_search_scope, held.values()), *_scopes_of_patches(finder, named, held)]
    for scope in dict.fromkeys(scopes):
        around = Listing(patterns)
        around.add_folder(scope)
        around.build_folders = folders_that_may_read(finder.left, scope, around, kustomizations)
        sources += _holders(finder, SourceFinder(around, kustomizations).rendered_sources(), sources)
    for file in held.keys() & finder.left.keys():
        finder.skipped[finder.left.pop(file)] = "part of a kustomization or chart that is not checked by itself"
    return Discovery((*finder.loose_sources(), *sources), tuple(sorted(finder.skipped.items())))


def read_by(source: Source, files: Iterable[str]) -> list[str]:
    """Those of the real paths that the source reads. A chart, also one that Kustomize renders, has its whole folder."""
    paths = set(map(realpath, (*source.files, *source.values)))
    folders = [realpath(source.root)] if source.kind == "chart" else filter(isdir, paths)
    prefixes = tuple(join(folder, "") for folder in folders)
    return [file for file in files if file in paths or file.startswith(prefixes)]


def repositories_around(paths: Sequence[str], exclude: Sequence[str], base: str) -> list[str]:
    """The repositories that the paths lie in, if they have Flux or Argo CD objects and are not given whole."""
    folders = dict.fromkeys(path if isdir(path) else folder_of(path) for path in paths)
    given = {realpath(path) for path in paths if isdir(path)}
    found = []
    for real, root in {realpath(root): root for root in filter(None, map(repository_root, folders))}.items():
        if real not in given:
            listing = Listing(exclude_patterns(exclude, base))
            listing.add_folder(root)
            found += [root] if any(map(may_deploy, listing.files.values())) else []
    return found


def _holders(finder: SourceFinder, candidates: list[Source], known: list[Source]) -> list[Source]:
    """The candidates that read a file that is left, which is then no longer loose."""
    owned = [(source, read_by(source, finder.left)) for source in candidates]
    for file in (file for _, files in owned for file in files):
        finder.left.pop(file, None)
    roots = {realpath(source.root) for source in known}
    return [source for source, files in owned if files and realpath(source.root) not in roots]


def _held_from_above(finder: SourceFinder, kustomizations: Kustomizations, parents: Iterable[str]) -> dict[str, str]:
    """Each file's holder. Kustomize and Helm read only below their own folders, so most runs need no search."""
    held: dict[str, str] = {}
    for folder in dict.fromkeys(folder for parent in parents for folder in upward(parent)):
        if isfile(join(folder, CHART_NAME)):
            held.update(dict.fromkeys(finder.below(realpath(folder)), folder))
        if kustomization := kustomizations.at(folder):
            used = map(realpath, kustomizations.files(kustomization))
            held.update((file, folder) for file in used if file in finder.left)
            finder.kustomizations.append(kustomization)
    return held


def _scopes_of_patches(finder: SourceFinder, named: list[str], held: dict[str, str]) -> Iterable[str]:
    """Flux lets a kustomization use a patch outside its folder."""
    loose = (file for file in named if (real := realpath(file)) in finder.left and real not in held)
    return filter(None, (repository_root(folder_of(file)) for file in loose if looks_like_patch(file)))


def _search_scope(folder: str) -> str:
    """Where to look for the overlays that include a folder: its repository, else the working directory."""
    if repository := repository_root(folder):
        return repository
    if is_within(abspath(folder), abspath(".")):
        return abspath(".") if os.path.isabs(folder) else "."
    return folder
