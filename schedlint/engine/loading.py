"""Reads a target: its cluster, its files, and the objects in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from schedlint.api.reader import ReadOptions, read_object
from schedlint.engine.alternatives import Variant, variants
from schedlint.engine.config import Config
from schedlint.engine.crashes import internal_error
from schedlint.engine.entries import Entry
from schedlint.engine.given import INVENTORY
from schedlint.engine.paths import STDIN_NAME
from schedlint.engine.request import Request
from schedlint.engine.result import InternalError
from schedlint.engine.targets import Target
from schedlint.inventory.load import is_inventory, load_cluster
from schedlint.kube.cluster import Cluster, Version
from schedlint.kube.problem import InputError
from schedlint.source.document import SourceFile
from schedlint.source.load import load
from schedlint.source.reader import read_manifest_text
from schedlint.source.unit import LoadOptions, Unit

Progress = Callable[[int, int], None]


class Loaded(NamedTuple):
    target: Target
    cluster: Cluster | None
    sources: list[SourceFile]
    variants: list[Variant]
    read_options: ReadOptions
    errors: list[InternalError]

    @property
    def entries(self) -> Iterator[Entry]:
        return (entry for variant in self.variants for entry in variant.own)


class Loader:
    """Every inventory is read at once: a bad one stops the run early, and workers inherit the rest."""

    def __init__(self, targets: Iterable[Target], request: Request, config: Config) -> None:
        self._request, self._config = request, config
        self._clusters: dict[tuple[tuple[str, ...], Version | None], Cluster] = {}
        for files, version in dict.fromkeys((target.inventory, target.version) for target in targets):
            if files:
                self._clusters[files, version] = load_cluster([Path(file) for file in files], version)

    def load(self, target: Target, progress: Progress | None = None) -> Loaded:
        cluster = self._clusters.get((target.inventory, target.version))
        version = cluster.version if cluster else target.version
        options = ReadOptions(version=version, custom_workloads=self._config.custom_workloads)
        loaded = Loaded(target, cluster, [], [], options, [])
        files = []
        units = [*(piece for unit in target.units for piece in _pieces(unit)), *filter(None, [target.stdin])]
        for done, unit in enumerate(units):
            if progress:
                progress(done, len(units))
            options = options._replace(namespace=unit.namespace or "default")
            for source in map(_unless_inventory, self._sources(unit, loaded)):
                loaded.sources.append(source)
                files.append(list(_entries(source, options, loaded.errors)))
        return loaded._replace(variants=variants(files), read_options=options)

    def _sources(self, unit: Unit, loaded: Loaded) -> list[SourceFile]:
        is_piped = unit is loaded.target.stdin
        allow_remote = self._request.allow_remote or self._config.allow_remote
        try:
            if is_piped:
                return [read_manifest_text(STDIN_NAME, self._request.stdin, unit.variables)]
            return load(unit, LoadOptions(loaded.read_options.version, allow_remote))
        except InputError:
            raise
        except Exception as error:
            file = STDIN_NAME if is_piped else unit.files[0] if unit.kind == "files" else unit.root
            loaded.errors.append(internal_error("", file, None, error))
            return []


def _pieces(unit: Unit) -> list[Unit]:
    """Loose files are read one by one, so that a fault in reading one spares the others."""
    if unit.kind != "files" or unit.delivery:
        return [unit]
    return [unit._replace(files=(file,)) for file in unit.files]


def _unless_inventory(source: SourceFile) -> SourceFile:
    if any(not document.rendered and is_inventory(document.data) for document in source.documents):
        return SourceFile(source.file, skipped=INVENTORY)
    return source


def _entries(source: SourceFile, options: ReadOptions, errors: list[InternalError]) -> Iterator[Entry]:
    for document in source.documents:
        try:
            read = read_object(document, options)
        except Exception as error:
            errors.append(internal_error("", f"{document.file}:{document.locate(()).line}", None, error))
        else:
            yield Entry(read.ref, document, read, source.file)
