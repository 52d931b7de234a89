"""Renders a source to documents."""

import os
from collections.abc import Mapping
from os.path import normpath, realpath

from schedlint.diagnostics.paths import STDIN_NAME
from schedlint.documents.document import DocumentStream
from schedlint.documents.fields import text_at
from schedlint.documents.files import readable_text
from schedlint.documents.placeholders import FluxVariables
from schedlint.documents.reader import read_manifest_text, read_manifests
from schedlint.sources.delivered import excused, in_own_files, unfetched_as_unchecked
from schedlint.sources.gitops.argo.sync import as_synced
from schedlint.sources.source import GitOpsApp, RenderOptions, Source


def render(source: Source, options: RenderOptions) -> DocumentStream:
    """What goes wrong is in the stream's `broken`. Plain files come one at a time."""
    if source.app and source.app.applies == "nothing":
        return DocumentStream(source.app.file)
    if source.remote:
        return _render_remote(source, options)
    if source.app and source.app.tool == "flux" and source.variables is not None:
        source = _with_flux_variables(source, source.app, source.variables)
    if source.kind == "chart":
        from schedlint.sources.helm.render import render_chart

        stream = render_chart(source, options)
        for fields in source.app.post_renderers if source.app else ():
            from schedlint.sources.kustomize.post_render import post_rendered

            stream = post_rendered(stream, fields, source, options) if stream.documents else stream
    elif source.is_built:
        from schedlint.sources.kustomize.render import render_kustomization

        stream = render_kustomization(source, options)
    else:
        stream = _read_file(source, options)
    if source.app:
        stream = unfetched_as_unchecked(stream)
    if source.app and source.app.tool == "argo":
        stream = as_synced(stream, source.app)
    for document in (*stream.documents, *stream.encrypted):
        document.doubts += source.doubts
    return excused(stream, source.doubts) if source.is_built else stream


def _with_flux_variables(source: Source, app: GitOpsApp, variables: Mapping[str, str]) -> Source:
    """Flux fills them into what Kustomize prints, never into what Helm does."""
    if source.kind == "chart":
        return source
    text = "".join(map(readable_text, source.files)) if app.overridable else ""
    doubts = dict.fromkeys(doubt for name, doubt in app.overridable.items() if f"${{{name}" in text)
    return source._replace(
        variables=FluxVariables.of(variables, app.has_more_variables), doubts=(*source.doubts, *doubts)
    )


def _render_remote(source: Source, options: RenderOptions) -> DocumentStream:
    from schedlint.sources.fetched import fetched

    if isinstance(local := fetched(source, options), DocumentStream):
        stream, copy = local, os.devnull
    else:
        stream = render(local, options) if local.is_built or len(local.files) == 1 else _read_files(local, options)
        copy = local.root.removesuffix(normpath(source.root.lstrip("/")))
    return in_own_files(stream, source.deployer, copy) if source.deployer else stream


def _read_files(local: Source, options: RenderOptions) -> DocumentStream:
    streams = [render(local._replace(files=(file,)), options) for file in local.files]
    return DocumentStream(
        local.root,
        documents=tuple(document for stream in streams for document in stream.documents),
        broken=tuple(fault for stream in streams for fault in stream.broken),
        encrypted=tuple(document for stream in streams for document in stream.encrypted),
    )


def _read_file(source: Source, options: RenderOptions) -> DocumentStream:
    if source.name == STDIN_NAME:
        return read_manifest_text(STDIN_NAME, options.stdin, source.variables)
    if options.unsaved and (data := options.unsaved.get(realpath(source.files[0]))):
        stream = read_manifest_text(source.files[0], data, source.variables)
    else:
        stream = read_manifests(source.files[0], source.variables)
    if source.app and (namespace := source.app.overlay.get("namespace")):
        for document in stream.documents:
            if text_at(document.data, "metadata", "namespace"):
                document.data = {**document.data, "metadata": {**document.data["metadata"], "namespace": namespace}}
    return stream
