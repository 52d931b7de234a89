"""What a kustomization file refers to, found without running Kustomize."""

from __future__ import annotations

import re
from collections.abc import Iterator
from os.path import isdir, isfile, join, lexists, realpath
from typing import Any, NamedTuple

from schedlint.kube.problem import FieldPath, InputError
from schedlint.source.document import Document
from schedlint.source.fields import items_at, readable_documents, text_at, texts_at
from schedlint.source.manifests import KUSTOMIZATION_NAMES
from schedlint.source.paths import resolve
from schedlint.source.reader import read_document_text, read_documents

RESOURCE_FIELDS = ("resources", "bases", "components")
_PLUGIN_FIELDS = ("generators", "transformers", "validators")
_REMOTE = r"(?i)[a-z][a-z0-9+.-]*://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/]"


class Reference(NamedTuple):
    path: FieldPath  # where the kustomization names it
    written: str
    local: str | None  # None if it would be fetched


class Kustomization(NamedTuple):
    folder: str
    file: str
    document: Document | None  # None if the file is empty or unreadable
    references: tuple[Reference, ...]
    data: dict[str, Any]
    fault: str = ""

    @property
    def is_component(self) -> bool:
        return self.data.get("kind") == "Component"


class Kustomizations:
    """Reads each kustomization once."""

    def __init__(self) -> None:
        self._known: dict[str, Kustomization | None] = {}

    def at(self, folder: str) -> Kustomization | None:
        real = realpath(folder)
        if real not in self._known:
            self._known[real] = _read(folder)
        return self._known[real]

    def closure(self, top: Kustomization) -> list[Kustomization]:
        """`top` and every kustomization that it includes, however indirectly."""
        found, seen = [top], {top.file}
        for kustomization in found:
            for reference in kustomization.references:
                inner = self.at(reference.local) if reference.local and isdir(reference.local) else None
                if inner and inner.file not in seen:
                    seen.add(inner.file)
                    found.append(inner)
        return found

    def files(self, top: Kustomization) -> tuple[str, ...]:
        """Every local file that building `top` reads, and the folders of the charts that it renders."""
        files = []
        for kustomization in self.closure(top):
            named = (reference.local for reference in kustomization.references if reference.local)
            files += [kustomization.file, *(path for path in named if not (isdir(path) and self.at(path)))]
        return tuple(dict.fromkeys(files))


def _read(folder: str) -> Kustomization | None:
    file = next((resolve(folder, name) for name in KUSTOMIZATION_NAMES if lexists(join(folder, name))), None)
    if file is None:
        return None
    try:
        documents = read_documents(file)
    except InputError as error:
        return Kustomization(folder, file, None, (), {}, str(error))
    if not documents:
        return Kustomization(folder, file, None, (), {})
    if text_at(documents[0].data, "apiVersion").startswith("kustomize.toolkit.fluxcd.io/"):
        return None
    data = _with_standard_keys(documents[0].data)
    return Kustomization(folder, file, documents[0], tuple(references(folder, data)), data)


def references(folder: str, data: dict[str, Any]) -> Iterator[Reference]:
    for path, written in _named_paths(data):
        yield _reference(folder, path, written)
    for field in _PLUGIN_FIELDS:
        for path, written in texts_at(data, field):
            for plugin in _plugins(folder, written):
                yield from (_reference(folder, path, name) for _, name in _files_of(plugin, ()))
                yield from _chart(folder, path, plugin, text_at(plugin, "chartHome"))
    for index, chart in enumerate(items_at(data, "helmCharts")):
        yield from _chart(folder, ("helmCharts", index), chart, text_at(data, "helmGlobals", "chartHome"))


def _with_standard_keys(data: dict[str, Any]) -> dict[str, Any]:
    """Kustomize matches field names in any case, so `Resources` can name a remote base too."""
    return {key[:1].lower() + key[1:] if not key.isupper() else key.lower(): value for key, value in data.items()}


def _named_paths(data: dict[str, Any]) -> Iterator[tuple[FieldPath, str]]:
    for field in (*RESOURCE_FIELDS, *_PLUGIN_FIELDS, "patchesStrategicMerge", "crds", "configurations"):
        yield from (entry for entry in texts_at(data, field) if not is_inline(entry[1]))
    for field in ("patches", "patchesJson6902", "replacements", "configMapGenerator", "secretGenerator"):
        yield from texts_at(data, field)
        for index, entry in enumerate(items_at(data, field)):
            yield from _files_of(entry, (field, index))
    yield from _files_of(data.get("openapi"), ("openapi",))


def is_inline(entry: str) -> bool:
    return "\n" in entry or ": " in entry


def _files_of(entry: Any, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    """The files that one patch, generator or plugin names. A generator's may be written `key=file`."""
    names = [((field,), text_at(entry, field)) for field in ("path", "env", "targetFilePath")]
    lists = [*texts_at(entry, "paths"), *texts_at(entry, "envs")]
    pairs = [(inner, name.partition("=")[2] or name) for inner, name in texts_at(entry, "files")]
    nested = [(("replacements",), text_at(item, "path")) for item in items_at(entry, "replacements")]
    return (
        ((*path, *inner), name) for inner, name in (*names, *lists, *pairs, *nested) if name and not is_inline(name)
    )


def _plugins(folder: str, written: str) -> list[dict[str, Any]]:
    if is_inline(written):
        try:
            documents = read_document_text("", written.encode(errors="replace"))
        except InputError:
            return []
    else:
        documents = readable_documents(join(folder, written)) if isfile(join(folder, written)) else []
    return [document.data for document in documents if document.data.get("apiVersion") == "builtin"]


def _chart(folder: str, path: FieldPath, chart: Any, home: str) -> Iterator[Reference]:
    name, version, repository = (text_at(chart, field) for field in ("name", "version", "repo"))
    if not name or text_at(chart, "kind") not in ("", "HelmChartInflationGenerator"):
        return
    local = resolve(folder, join(home or "charts", f"{name}-{version}" if repository and version else "", name))
    is_fetched = repository and not isdir(local)
    yield Reference(path, f"the chart {name}", None if is_fetched else local)
    values = [text_at(chart, "valuesFile"), *(file for _, file in texts_at(chart, "additionalValuesFiles"))]
    yield from (_reference(folder, path, file) for file in values if file)


def is_remote(written: str) -> bool:
    return re.match(_REMOTE, written) is not None


def _reference(folder: str, path: FieldPath, written: str) -> Reference:
    return Reference(path, written, None if is_remote(written) else resolve(folder, written))
