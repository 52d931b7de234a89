"""Finds the line that set a field of Kustomize's output.

Each source object is followed up through the kustomizations, gathering the patches and settings that apply to it.
The last of those that has the rendered value set it. This only chooses a line: values always come from Kustomize.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from os.path import isdir
from typing import Any, NamedTuple

from schedlint.documents.document import Document, Place
from schedlint.documents.fields import dig, items_at, mapping_at, text_at
from schedlint.documents.files import readable_text
from schedlint.documents.reader import read_manifests
from schedlint.documents.text import Span, start_of
from schedlint.kube.refs import FieldPath
from schedlint.sources.kustomize.kustomization import RESOURCE_FIELDS, Kustomization, Kustomizations
from schedlint.sources.kustomize.patches import Layer, Match, Patched

_LABEL_FIELDS = ("labels", "matchLabels", "selector")
_LONGEST_SHARED = 2**16


class Resource(NamedTuple):
    """An object on its way up. It has one more name for each kustomization that it has passed."""

    file: str
    document: Document | None = None
    names: tuple[str, ...] = ()
    namespace: str = ""
    passed: tuple[Patched, ...] = ()
    # Of a remote object: where the user's kustomization names it, and how many of `passed` are remote too.
    named_at: tuple[Span, int] | None = None

    def locate(self, data: dict[str, Any], path: FieldPath, on_key: bool) -> Span:
        if self.document is None:
            return start_of(self.file)
        match = self._setter(self.document, data, path)
        return self.named_at[0] if self.named_at and not self._is_own(match) else match.locate(on_key)

    def _is_own(self, match: Match) -> bool:
        """Whether the user's files set it, and not the remote ones."""
        if self.named_at is None:
            return True
        steps = self.passed[self.named_at[1] :]
        documents = [step.kustomization.document for step in steps]
        documents += (layer.document for step in steps for _, layer in step.patches)
        return any(match.layer.document is document for document in documents)

    def place(self, data: dict[str, Any], path: FieldPath) -> Place | None:
        """Only in a manifest or a patch file of an object's shape, where the field is what it is in the output."""
        if self.document is None:
            return None
        match = self._setter(self.document, data, path)
        is_plain = not (match.layer.host or match.layer.written_at) and self._is_own(match)
        return (match.layer.document, match.path) if is_plain and match.depth == len(path) else None

    def _setter(self, written: Document, data: dict[str, Any], path: FieldPath) -> Match:
        wanted = dig(data, *path)
        matches = [match for layer in self.layers(written) if (match := layer.nearest(data, path))]
        # A patch that merely passes through the same parents, or repeats a name, did not set the field.
        is_set = len(path) > 1 and not _is_identity(path)
        ranks = [
            (match.depth, match.value == wanted, order if is_set and match.depth == len(path) else -order)
            for order, match in enumerate(matches)
        ]
        return matches[ranks.index(max(ranks))]

    def layers(self, written: Document) -> Iterator[Layer]:
        yield Layer(written, (), ())
        for count, step in enumerate(self.passed, 1):
            names = self.names[:count]
            yield from (layer for target, layer in step.patches if _is_target(written.data, names, target))
            yield from _settings(names, step.kustomization)


def _is_identity(path: FieldPath) -> bool:
    """Patches repeat these to say what they apply to."""
    return path[-1] in ("name", "spec", "template", "metadata")


class Origins:
    def __init__(
        self, kustomizations: Kustomizations, top: Kustomization, file: str, variables: Mapping[str, str] | None
    ) -> None:
        self._kustomizations, self._variables = kustomizations, variables
        self._unknown = Resource(file)
        self._by_kind: dict[str, list[Resource]] = {}
        self._by_name: dict[tuple[str, str], list[Resource]] = {}
        for resource in self._follow(top, [], ()):
            kind = resource.document.data["kind"] if resource.document else ""
            self._by_kind.setdefault(kind, []).append(resource)
            self._by_name.setdefault((kind, resource.names[-1]), []).append(resource)

    def of(self, document: Document) -> Resource:
        kind, name = document.data["kind"], text_at(document.data, "metadata", "name")
        # A plugin or patch may have renamed it; the longest name that it still contains is the best guess.
        candidates = self._by_name.get((kind, name)) or sorted(
            (resource for resource in self._by_kind.get(kind, ()) if resource.names[0] in name),
            key=lambda resource: -len(resource.names[0]),
        )
        namespace = text_at(document.data, "metadata", "namespace")
        return min(candidates, key=lambda resource: resource.namespace != namespace, default=self._unknown)

    def restore_tokens(self, document: Document) -> None:
        """Puts back each `#{Name}` of its manifest or patches that Kustomize took for a comment, and so for null."""
        resource = self.of(document)
        document.data = dict(document.data)  # which tells that it is no longer what its text says
        for layer in resource.layers(resource.document) if resource.document else ():
            layer.restore_tokens(document.data)

    def _follow(
        self, kustomization: Kustomization, resources: list[Resource], above: tuple[str, ...]
    ) -> list[Resource]:
        """A Component starts from the objects of the kustomization that includes it."""
        above = (*above, kustomization.file)
        for reference in kustomization.references:
            if reference.path[0] not in RESOURCE_FIELDS or reference.local is None:
                continue
            earlier = len(resources)
            if not isdir(reference.local):
                resources += map(_resource, _documents(reference.local, self._variables))
            elif (inner := self._kustomizations.at(reference.local)) and inner.file not in above:
                if inner.is_component:
                    resources = self._follow(inner, resources, above)
                else:
                    resources += self._follow(inner, [], above)
            if reference.remote:
                span = kustomization.where(reference)
                resources[earlier:] = [new._replace(named_at=(span, len(new.passed))) for new in resources[earlier:]]
        step = Patched(kustomization)
        return [_renamed(resource, step) for resource in resources]


def _documents(file: str, variables: Mapping[str, str] | None) -> Sequence[Document]:
    if variables is None and len(text := readable_text(file)) < _LONGEST_SHARED:
        return _shared_documents(file, text)
    return read_manifests(file, variables).documents


@lru_cache(maxsize=256)
def _shared_documents(file: str, _text: str) -> Sequence[Document]:
    """A base is parsed once for all its overlays, for as long as its text stays."""
    return read_manifests(file).documents


def _resource(document: Document) -> Resource:
    name, namespace = (text_at(document.data, "metadata", field) for field in ("name", "namespace"))
    return Resource(document.file, document, (name,), namespace)


def _renamed(resource: Resource, step: Patched) -> Resource:
    data = step.kustomization.data
    return resource._replace(
        names=(*resource.names, text_at(data, "namePrefix") + resource.names[-1] + text_at(data, "nameSuffix")),
        namespace=text_at(data, "namespace") or resource.namespace,
        passed=(*resource.passed, step),
    )


def _is_target(written: dict[str, Any], names: tuple[str, ...], target: dict[str, Any]) -> bool:
    def matches(field: str, *texts: str) -> bool:
        pattern = text_at(target, field)
        try:
            return not pattern or any(pattern == text or re.fullmatch(pattern, text) for text in texts)
        except re.error:
            return False

    for field, selector in (("labels", "labelSelector"), ("annotations", "annotationSelector")):
        for key, value in re.findall(r"([\w./-]+) *==? *([\w.-]+)", text_at(target, selector)):
            if mapping_at(written, "metadata", field).get(key, value) != value:
                return False
    return matches("kind", written["kind"]) and matches("name", *names)


def _settings(names: tuple[str, ...], kustomization: Kustomization) -> Iterator[Layer]:
    """The fields of the kustomization itself that set a field of the object."""
    document, data = kustomization.document, kustomization.data
    if document is None:
        return
    if "namespace" in data:
        yield Layer(document, ("namespace",), ("metadata", "namespace"))
    for index, entry in enumerate(items_at(data, "replicas")):
        if text_at(entry, "name") in names:
            yield Layer(document, ("replicas", index, "count"), ("spec", "replicas"))
    labels = [("commonLabels",), *(("labels", index, "pairs") for index in range(len(items_at(data, "labels"))))]
    for path in labels:
        if mapping_at(data, *path):
            yield Layer(document, path, (), parents=_LABEL_FIELDS)
    if mapping_at(data, "commonAnnotations"):
        yield Layer(document, ("commonAnnotations",), (), parents=("annotations",))
