"""The objects of one cluster, as a reader of Flux or Argo CD objects may ask for them."""

from __future__ import annotations

from collections import defaultdict

from schedlint.documents.document import Document
from schedlint.documents.fields import text_at
from schedlint.sources.source import RenderOptions


class KnownObjects:
    """It remembers each answer, so that a reader can be asked again once a later source changes one."""

    def __init__(self, options: RenderOptions) -> None:
        self.options = options  # for a reader that has to look into another repository
        self._by_kind: dict[str, dict[str, dict[str, Document]]] = defaultdict(dict)
        self._namespaces: dict[Document, str] = {}
        self._added: list[tuple[Document, str | None]] = []  # indexed when first asked for, which most runs never are
        self.asked: dict[tuple[str, str, str | None], tuple[Document, ...]] = {}

    def add(self, document: Document, default_namespace: str | None) -> None:
        self._added.append((document, default_namespace))

    def _index(self) -> None:
        for document, default_namespace in self._added:
            namespace = text_at(document.data, "metadata", "namespace") or default_namespace or ""
            self._namespaces[document] = namespace
            name = text_at(document.data, "metadata", "name")
            self._by_kind[document.data["kind"]].setdefault(name, {})[namespace] = document
        self._added.clear()

    def namespace_of(self, document: Document) -> str:
        """Empty where neither the object nor its source says."""
        self._index()
        return self._namespaces.get(document) or text_at(document.data, "metadata", "namespace")

    def get(self, kind: str, namespace: str, name: str) -> Document | None:
        """An empty namespace, on either side, matches any. The object may be one that SOPS encrypted."""
        return next(iter(self._ask(kind, namespace, name)), None)

    def of_kind(self, kind: str) -> tuple[Document, ...]:
        return self._ask(kind, "", None)

    def answer(self, kind: str, namespace: str, name: str | None) -> tuple[Document, ...]:
        self._index()
        if name is None:
            return tuple(document for named in self._by_kind[kind].values() for document in named.values())
        named = self._by_kind[kind].get(name, {})
        if found := named.get(namespace) or named.get(""):
            return (found,)
        return (*named.values(),) if not namespace and len(named) == 1 else ()

    def _ask(self, kind: str, namespace: str, name: str | None) -> tuple[Document, ...]:
        self.asked[kind, namespace, name] = found = self.answer(kind, namespace, name)
        return found
