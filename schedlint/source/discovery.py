"""Paths to units: each top-level kustomization, each chart, and the loose files together."""

# ruff: noqa: PTH100, PTH112, PTH113, PTH117, PTH118, PTH120
from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from os.path import abspath, dirname, isdir, isfile, join, lexists, normpath, realpath
from typing import NamedTuple

from schedlint.kube.problem import InputError
from schedlint.source.fields import dig, items_at, readable_documents
from schedlint.source.gitops import Claim, find_claims
from schedlint.source.kustomization import Kustomization, Kustomizations
from schedlint.source.manifests import KUSTOMIZATION_NAMES
from schedlint.source.paths import folder_of, is_within, repository_root, resolve, upward
from schedlint.source.text import StrPath
from schedlint.source.unit import Unit
from schedlint.source.walk import Listing, Patterns, exclude_patterns

_CHART = "Chart.yaml"
_KINDS_WITH_SELECTOR = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")


class Discovery(NamedTuple):
    units: tuple[Unit, ...]
    skipped: tuple[tuple[str, str], ...]  # a file, and why no unit has it


def discover(paths: Sequence[StrPath], exclude: Sequence[str] = (), base: StrPath = ".") -> Discovery:
    """`exclude` has .gitignore's syntax, relative to `base`. Raises InputError for a path that does not exist.

    A file that a kustomization or chart above it uses is widened to the top-level units that hold it.
    """
    patterns = exclude_patterns(exclude, os.fspath(base))
    listing = Listing(patterns)
    named_files, parents = [], []
    for path in (normpath(os.fspath(path)) for path in paths):
        if not lexists(path):
            raise InputError(f"{path}: no such file or folder")
        if isdir(path):
            listing.add_folder(path)
            parents += list(upward(path))[1:2]
        else:
            named_files.append(path)
            parents.append(folder_of(path))
    finder = _Finder(listing)
    for file in named_files:
        listing.add_file(file)
    units = finder.rendered_units()
    units += finder.holders(dict.fromkeys(parents), patterns, units)
    return Discovery(tuple(finder.loose_units() + units), tuple(sorted(listing.skipped.items())))


def involves(unit: Unit, files: Iterable[StrPath]) -> bool:
    """Whether a change to any of `files` can change what the unit gives."""
    wanted = {realpath(file) for file in files}
    if unit.kind == "chart" and any(is_within(file, realpath(unit.root)) for file in wanted):
        return True
    deployed_by = [unit.delivery.file] if unit.delivery else []
    return any(realpath(file) in wanted for file in (*unit.files, *unit.values, *deployed_by))


class _Finder:
    """Takes files out of `left` as units claim them. What remains is loose."""

    def __init__(self, listing: Listing, kustomizations: Kustomizations | None = None) -> None:
        self.listing = listing
        self.kustomizations = kustomizations or Kustomizations()
        found = map(self.kustomizations.at, listing.folders_with(KUSTOMIZATION_NAMES))
        self.charts = _outermost_charts(listing.folders_with([_CHART]))
        inner = tuple(join(realpath(chart), part, "") for chart in self.charts for part in ("templates", "charts"))
        self.found = [each for each in found if each and not realpath(each.file).startswith(inner)]
        self.left: dict[str, str] = {}
        self.claims: list[Claim] = []

    def rendered_units(self) -> list[Unit]:
        self.left = dict(self.listing.files)
        self.claims = find_claims(self.left.values())
        used = {realpath(file) for each in self.found for file in self.kustomizations.files(each)}
        units = self._kustomization_units()
        for chart in self.charts:
            units += self._chart_units(chart, used)
        for file in used:
            self.left.pop(file, None)
        return units

    def _claimed(self, unit: Unit) -> list[Unit]:
        """The unit once for each Flux Kustomization or Argo CD Application that deploys it."""
        root = realpath(unit.root)
        claims = [claim.unit for claim in self.claims if realpath(claim.unit.root) == root]
        return [
            claim._replace(
                kind=unit.kind,
                name=unit.name if len(claims) == 1 else f"{unit.name} ({claim.name})",
                root=unit.root,
                files=unit.files,
            )
            for claim in claims
        ]

    def _kustomization_units(self) -> list[Unit]:
        whole = [each for each in self.found if not each.is_component]
        included = {inner.file for each in self.found for inner in self.kustomizations.closure(each)[1:]}
        units, reached = [], set()
        # The included ones come second, and count only if nothing reached them, as in a cycle.
        for each in sorted(whole, key=lambda each: each.file in included):
            unit = Unit("kustomization", each.folder, each.folder, self.kustomizations.files(each))
            deployed = self._claimed(unit) or ([] if each.file in reached else [unit])
            reached |= {inner.file for inner in self.kustomizations.closure(each)}
            units += deployed
        for each in self.found:
            if each.file not in reached:
                self.listing.skipped[each.file] = "a Kustomize Component that no kustomization here includes"
        return units

    def _chart_units(self, chart: str, used: set[str]) -> list[Unit]:
        root = realpath(chart)
        others = tuple(
            join(other, "") for other in map(realpath, self.charts) if other != root and is_within(other, root)
        )
        real_files = [file for file in self.left if is_within(file, root) and not file.startswith(others)]
        files = tuple(self.left.pop(file) for file in real_files)
        description = resolve(chart, _CHART)
        unit = Unit("chart", chart, chart, files)
        if root in used:
            return self._claimed(unit)
        if any(document.data.get("type") == "library" for document in readable_documents(description)):
            self.listing.skipped[description] = "a Helm library chart"
        elif used.intersection(real_files) and not isdir(join(chart, "templates")):
            self.listing.skipped[description] = "a Helm chart whose rendered output a kustomization uses"
        else:
            return self._claimed(unit) or [unit]
        return []

    def holders(self, parents: Iterable[str], patterns: Sequence[Patterns], known: list[Unit]) -> list[Unit]:
        """The units outside the given paths that hold files inside them."""
        units: list[Unit] = []
        for scope, files in self._held_files(parents).items():
            listing = Listing(patterns)
            listing.add_folder(scope)
            around = _Finder(listing, self.kustomizations).rendered_units()
            holding = [unit for unit in around if involves(unit, files)]
            held = {realpath(file) for unit in holding for file in unit.files}
            for file in files:
                if (shown := self.left.pop(file, None)) and file not in held:
                    self.listing.skipped[shown] = "part of a kustomization or chart that is not checked by itself"
            units += holding
        roots = {realpath(unit.root) for unit in known}
        return list({unit.name: unit for unit in units if realpath(unit.root) not in roots}.values())

    def _held_files(self, parents: Iterable[str]) -> dict[str, set[str]]:
        """Kustomize and Helm read only below their own folders, so only those above a file can hold it directly."""
        held: dict[str, set[str]] = {}
        for folder in dict.fromkeys(folder for parent in parents for folder in upward(parent)):
            files: set[str] = set()
            if isfile(join(folder, _CHART)):
                root = realpath(folder)
                files = {file for file in self.left if is_within(file, root)}
            if kustomization := self.kustomizations.at(folder):
                files |= self.left.keys() & map(realpath, self.kustomizations.files(kustomization))
                self.found.append(kustomization)
            if files:
                held.setdefault(_search_scope(folder), set()).update(files)
        return held

    def loose_units(self) -> list[Unit]:
        self._skip_unused_patches(self.found)
        units, taken = [], set()
        by_folder = {realpath(claim.unit.root): claim for claim in self.claims if _changes_anything(claim.unit)}
        for root, claim in by_folder.items():
            if self.kustomizations.at(root) or isfile(join(root, _CHART)):
                continue
            inside = [
                file for file in self.left if dirname(file) == root or (claim.is_recursive and is_within(file, root))
            ]
            if inside:
                taken.update(inside)
                units += self._claimed(
                    Unit("files", claim.unit.root, claim.unit.root, tuple(map(self.left.__getitem__, inside)))
                )
        files = tuple(shown for file, shown in self.left.items() if file not in taken)
        return [Unit("files", "", ".", files), *units] if files else units

    def _skip_unused_patches(self, kustomizations: Sequence[Kustomization]) -> None:
        folders = tuple(join(realpath(each.folder), "") for each in kustomizations)
        for file in [file for file in self.left if file.startswith(folders)]:
            if any(_is_partial(document.data) for document in readable_documents(file)):
                self.listing.skipped[self.left.pop(file)] = "looks like a patch, but no kustomization uses it"


def _changes_anything(unit: Unit) -> bool:
    return bool(unit.namespace or unit.variables is not None or (unit.delivery and unit.delivery.overlay))


def _is_partial(data: dict[str, object]) -> bool:
    if "$patch" in data:
        return True
    pods = (dig(data, "spec", "template", "spec"), dig(data, "spec", "jobTemplate", "spec", "template", "spec"))
    lacks_image = any(
        pod and not all(dig(each, "image") for each in items_at(pod, "containers") or [{}]) for pod in pods
    )
    return lacks_image or (data.get("kind") in _KINDS_WITH_SELECTOR and not dig(data, "spec", "selector"))


def _outermost_charts(folders: list[str]) -> list[str]:
    subchart_homes = tuple(join(realpath(folder), "charts", "") for folder in folders)
    return [folder for folder in folders if not realpath(folder).startswith(subchart_homes)]


def _search_scope(folder: str) -> str:
    """Where to look for the overlays that include a folder: its repository, else the working directory."""
    if repository := repository_root(folder):
        return repository
    if is_within(abspath(folder), abspath(".")):
        return abspath(".") if os.path.isabs(folder) else "."
    return folder
