"""Applies a HelmRelease's `postRenderers` to Helm's output, with the real Kustomize."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from schedlint.documents.document import Document, DocumentStream
from schedlint.documents.fields import text_at
from schedlint.documents.reader import not_checked, read_manifest_text
from schedlint.sources.delivered import RemoteOrigin
from schedlint.sources.excerpts import excerpt_of_overlay
from schedlint.sources.kustomize.inputs import programs_for
from schedlint.sources.kustomize.kustomization import Kustomization
from schedlint.sources.kustomize.origins import Resource
from schedlint.sources.kustomize.patches import Patched
from schedlint.sources.kustomize.render import build
from schedlint.sources.programs import RenderError, temporary
from schedlint.sources.renders.cached import RenderInput, cached_render
from schedlint.sources.source import RenderOptions, Source
from schedlint.sources.tracing import RenderedDocument


def post_rendered(
    stream: DocumentStream, fields: Mapping[str, Any], source: Source, options: RenderOptions
) -> DocumentStream:
    assert source.deployer
    # As in Flux, a patch is text. A path would name a file of this machine.
    patches = [
        {"patch": text_at(patch, "patch"), "target": patch.get("target")}
        for patch in fields.get("patches", ())
        if isinstance(patch, dict)
    ]
    try:
        with temporary("kustomization", "postRenderers") as folder:
            objects = "\n---\n".join(json.dumps(document.data, ensure_ascii=False) for document in stream.documents)
            data = json.dumps({**fields, "patches": patches, "resources": ["helm.yaml"]}, ensure_ascii=False)
            for name, text in (("helm.yaml", f"---\n{objects}"), ("kustomization.yaml", data)):
                Path(folder, name).write_text(text, encoding="utf-8", errors="replace")
            given = RenderInput(programs_for([]), "postRenderers", [folder])
            built = cached_render(given, options, lambda: build(source, folder, [], options))
            output = read_manifest_text(f"{stream.file} (rendered)", built)
    except RenderError as error:
        return not_checked(source.deployer.locate(("spec", "postRenderers")), error.message, "correct the patches")
    excerpt = excerpt_of_overlay(source.deployer, fields)
    step = Patched(Kustomization(".", source.deployer.file, excerpt, (), {**fields, "patches": patches}))
    before = {_identity(document)[:length]: document for document in stream.documents for length in (1, 2, 3)}
    documents: list[Document] = []
    for document in output.documents:
        identity = _identity(document)
        # A patch may have moved or renamed it.
        original = next((before[key] for n in (3, 2, 1) if (key := identity[:n]) in before), stream.documents[0])
        origin = Resource(original.file, original, (_identity(original)[1],), passed=(step,))
        documents.append(RenderedDocument(document, origin, from_helm=True))
        documents[-1].doubts, documents[-1].issues = original.doubts, original.issues
        if isinstance(original, RenderedDocument) and isinstance(original.origin, RemoteOrigin):
            documents[-1] = original.origin.own.adopt(documents[-1])
    return stream._replace(documents=tuple(documents))


def _identity(document: Document) -> tuple[str, ...]:
    return document.data["kind"], *(text_at(document.data, "metadata", field) for field in ("name", "namespace"))
