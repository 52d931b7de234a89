"""Paths to units: each top-level kustomization, each chart, and the loose files together."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from os.path import abspath, isdir, isfile, join, lexists, realpath
from typing import NamedTuple

from schedlint.kube.problem import InputError
from schedlint.source.kustomization import Kustomizations
from schedlint.source.manifests import CHART_NAME
from schedlint.source.paths import folder_of, is_within, repository_root, resolve, upward
from schedlint.source.survey import Survey, looks_like_patch
from schedlint.source.text import StrPath
from schedlint.source.unit import Unit
from schedlint.source.walk import Listing, exclude_patterns


class Discovery(NamedTuple):
    units: tuple[Unit, ...]
    skipped: tuple[tuple[str, str], ...]  # a file, and why no unit has it


def discover(paths: Sequence[StrPath], exclude: Sequence[str] = (), base: StrPath = ".") -> Discovery:
    """`exclude` has .gitignore's syntax, relative to `base`. Raises InputError for a path that does not exist.

    A file that a kustomization or chart outside the paths uses is widened to the top-level units that hold it.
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
    survey = Survey(listing, kustomizations)
    units = survey.rendered_units()
    held = _held_from_above(survey, kustomizations, dict.fromkeys(parents))
    for scope in dict.fromkeys([*map(_search_scope, held.values()), *_scopes_of_patches(survey, named, held)]):
        around = Listing(patterns)
        around.add_folder(scope)
        units += _holders(survey, Survey(around, kustomizations).rendered_units(), units)
    for file in held.keys() & survey.left.keys():
        survey.skipped[survey.left.pop(file)] = "part of a kustomization or chart that is not checked by itself"
    return Discovery((*survey.loose_units(), *units), tuple(sorted(survey.skipped.items())))


def involves(unit: Unit, files: Iterable[StrPath]) -> bool:
    """Whether a change to any of `files` can change what the unit gives."""
    deployed_by = [unit.delivery.file] if unit.delivery else []
    real = {realpath(os.fspath(file)) for file in files}
    return bool(_own(unit, real) or real.intersection(map(realpath, deployed_by)))


def _own(unit: Unit, files: Iterable[str]) -> list[str]:
    """Those of the real paths that the unit reads. A chart, also one that Kustomize renders, has its whole folder."""
    paths = set(map(realpath, (*unit.files, *unit.values)))
    folders = [realpath(unit.root)] if unit.kind == "chart" else filter(isdir, paths)
    prefixes = tuple(join(folder, "") for folder in folders)
    return [file for file in files if file in paths or file.startswith(prefixes)]


def _holders(survey: Survey, candidates: list[Unit], known: list[Unit]) -> list[Unit]:
    """The candidates that read a file that is left, which is then no longer loose."""
    owned = [(unit, _own(unit, survey.left)) for unit in candidates]
    for file in (file for _, files in owned for file in files):
        survey.left.pop(file, None)
    roots = {realpath(unit.root) for unit in known}
    return [unit for unit, files in owned if files and realpath(unit.root) not in roots]


def _held_from_above(survey: Survey, kustomizations: Kustomizations, parents: Iterable[str]) -> dict[str, str]:
    """Each file's holder. Kustomize and Helm read only below their own folders, so most runs need no search."""
    held: dict[str, str] = {}
    for folder in dict.fromkeys(folder for parent in parents for folder in upward(parent)):
        if isfile(join(folder, CHART_NAME)):
            held.update(dict.fromkeys(survey.below(realpath(folder)), folder))
        if kustomization := kustomizations.at(folder):
            used = map(realpath, kustomizations.files(kustomization))
            held.update((file, folder) for file in used if file in survey.left)
            survey.kustomizations.append(kustomization)
    return held


def _scopes_of_patches(survey: Survey, named: list[str], held: dict[str, str]) -> Iterable[str]:
    """Flux lets a kustomization use a patch outside its folder."""
    loose = (file for file in named if (real := realpath(file)) in survey.left and real not in held)
    return filter(None, (repository_root(folder_of(file)) for file in loose if looks_like_patch(file)))


def _search_scope(folder: str) -> str:
    """Where to look for the overlays that include a folder: its repository, else the working directory."""
    if repository := repository_root(folder):
        return repository
    if is_within(abspath(folder), abspath(".")):
        return abspath(".") if os.path.isabs(folder) else "."
    return folder
