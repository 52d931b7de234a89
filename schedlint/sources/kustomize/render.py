"""Builds a kustomization with the real program."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from os.path import exists, isdir, isfile, join, realpath, relpath
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from schedlint.diagnostics.issue import Issue
from schedlint.documents.document import DocumentStream
from schedlint.documents.fields import walk
from schedlint.documents.files import readable_text
from schedlint.documents.reader import not_checked, read_manifest_text, read_manifests, readable_documents
from schedlint.documents.text import Span, start_of
from schedlint.sources.excerpts import excerpt_of_overlay
from schedlint.sources.kustomize import guard
from schedlint.sources.kustomize.amended import stand_in, write_amended
from schedlint.sources.kustomize.inputs import input_of
from schedlint.sources.kustomize.kustomization import (
    PLUGIN_FIELDS,
    Kustomization,
    Kustomizations,
    Reference,
    kustomization_of,
)
from schedlint.sources.kustomize.origins import Origins
from schedlint.sources.kustomize.remote_parts import RemoteParts
from schedlint.sources.kustomize.staging import can_be_left_out, staged
from schedlint.sources.programs import (
    OFFLINE,
    RenderError,
    as_argument,
    run,
    temporary,
)
from schedlint.sources.renders.cached import cached_render
from schedlint.sources.source import RenderOptions, Source
from schedlint.sources.tracing import merge_conflicts, trace, with_lost_tokens


def render_kustomization(source: Source, options: RenderOptions) -> DocumentStream:
    remote = RemoteParts(options)
    kustomizations = Kustomizations(remote.localize)
    inner = kustomizations.at(source.root)
    is_wrapped = source.app and (source.app.overlay or source.app.resources)
    top = kustomizations.localized(_wrapper(source, inner)) if is_wrapped else inner
    if top is None:
        return not_checked(start_of(source.root), "the folder has no kustomization file")
    involved = kustomizations.closure(top)
    for kustomization in involved:
        if obstacle := _obstacle(kustomization):
            return obstacle
    flags = ["--enable-helm"] if any(map(_renders_charts, involved)) else []
    if source.app and source.app.tool == "flux":
        flags.append("--load-restrictor=LoadRestrictionsNone")  # as Flux builds
    file = inner.file if inner else top.file
    gaps = tuple(remote.gaps(involved))
    if not all(named.local or can_be_left_out(named) for found in involved for named in found.references):
        return DocumentStream(file, broken=gaps)

    def render() -> bytes:
        with staged(involved if top is inner else involved[1:]) as path_of:
            if top is inner:
                return build(source, path_of(source.root), flags, options)
            return _build_wrapped(source, top, inner, flags, options, path_of)

    try:
        wrapped_by = source.app.tool if source.app and top is not inner else None
        output = cached_render(input_of(involved, flags, wrapped_by), options, render)
    except RenderError as error:
        failed = not_checked(_place_of(error.text, involved) or start_of(file), error.message, error.fix)
        causes = dict.fromkeys((*_syntax_errors(involved), *merge_conflicts(kustomizations.files(top))))
        # What is left out is the likely cause.
        return failed._replace(broken=(*causes, *(gaps or failed.broken)))
    rendered = read_manifest_text(f"{file} (rendered)", output, source.variables)
    origins = Origins(kustomizations, top, file, source.variables)
    yaml_files = [path for path in kustomizations.files(top) if path.endswith((".yaml", ".yml"))]
    if any("#{" in readable_text(path) for path in yaml_files):
        for document in rendered.documents:
            origins.restore_tokens(document)
    traced = trace(rendered, file, origins.of)
    for document in traced.documents:
        document.doubts += tuple(remote.doubts)
    if gaps:
        traced = traced._replace(broken=(*traced.broken, *gaps), skipped=None)
    return with_lost_tokens(traced, yaml_files, "Kustomize")


def _wrapper(source: Source, inner: Kustomization | None) -> Kustomization:
    """The kustomization that Flux or Argo CD makes up around the source's folder or files."""
    assert source.app
    paths = [source.root] if inner else [path for path in source.app.resources or source.files if _has_objects(path)]
    resources = [Reference(("resources", index), path, path) for index, path in enumerate(paths)]
    document = source.deployer and excerpt_of_overlay(source.deployer, source.app.overlay)
    wrapper = kustomization_of(source.root, source.app.file, document, dict(source.app.overlay))
    named = (reference._replace(is_replaceable=reference.path[0] == "components") for reference in wrapper.references)
    return wrapper._replace(references=(*resources, *named))


def _has_objects(path: str) -> bool:
    return isdir(path) or not (stream := read_manifests(path)).skipped or bool(stream.encrypted)


def _obstacle(kustomization: Kustomization) -> DocumentStream | None:
    """Kustomize has no offline mode, so whatever it might fetch has to be found before it runs."""
    if kustomization.fault:
        return not_checked(start_of(kustomization.file), f"the kustomization is not built: {kustomization.fault}")
    for reference in kustomization.references:
        if reference.local is not None and not exists(reference.local):
            message, fix = f"{reference.written} does not exist", "correct the path, or create it before the check"
            return not_checked(kustomization.where(reference), message, fix)
    return None


def _syntax_errors(involved: list[Kustomization]) -> Iterator[tuple[Issue, Span]]:
    """Kustomize's own message seldom has the line."""
    named = (
        reference
        for kustomization in involved
        for reference in kustomization.references
        if reference.path[0] == "resources"
    )
    for file in dict.fromkeys(reference.local for reference in named if reference.local and isfile(reference.local)):
        yield from (entry for entry in read_manifests(file).broken if entry[0].rule == "invalid-yaml")


def _place_of(text: str, involved: list[Kustomization]) -> Span | None:
    """Where a kustomization or a plugin's file has the text that the guard refused."""
    if not text:
        return None
    for kustomization in involved:
        plugins = (reference.local for reference in kustomization.references if reference.path[0] in PLUGIN_FIELDS)
        for file in (kustomization.file, *filter(None, plugins)):
            for document in readable_documents(file):
                for path, written in walk(document.data):
                    if not isinstance(written, str):
                        continue
                    if text in unquote(written) or text == realpath(join(kustomization.folder, written)):
                        return document.locate(path)
    return None


def _renders_charts(kustomization: Kustomization) -> bool:
    return bool(kustomization.data.get("helmCharts"))


def build(source: Source, folder: str, flags: list[str], options: RenderOptions) -> bytes:
    if program := shutil.which("kustomize"):
        name, command = "kustomize build", [program, "build"]
    elif program := shutil.which("kubectl"):
        name, command = "kubectl kustomize", [program, "kustomize"]
    else:
        raise RenderError("neither kustomize nor kubectl is installed", "install one of them, and put it on PATH")
    with temporary("folder", "$TMPDIR") as private:
        environment = _install_guard(private, options)
        command += [*flags, f"--helm-command={join(private, 'bin', 'helm')}", as_argument(folder)]
        try:
            return run(name, command, options.timeout, environment, source.files)
        except RenderError:
            if not isfile(refusal := join(private, guard.REFUSAL)):
                raise
            message, text, fix = json.loads(Path(refusal).read_bytes())
            raise RenderError(f"{name} was stopped: {message}", fix, text) from None


def _install_guard(private: str, options: RenderOptions) -> dict[str, str]:
    """Puts the guard in a private folder as helm and git, and gives the environment in which Kustomize finds it."""
    path, programs = os.environ.get("PATH", os.defpath), Path(private, "bin")
    settings = guard.GuardSettings(path, options.allow_remote)
    Path(private, guard.SETTINGS).write_text(json.dumps(settings), encoding="utf-8")
    programs.mkdir()
    for name in ("helm", "git"):
        command = shlex.join([sys.executable, "-I", "-S", guard.__file__, private, name])
        (programs / name).write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
        (programs / name).chmod(0o700)
    # Kustomize would pass over a guard that cannot be run, and take the real git.
    if options.allow_remote and shutil.which("git", path=programs) is None:
        raise RenderError("no program can be run from the temporary folder", "set TMPDIR to one that allows it")
    network = {"GIT_ALLOW_PROTOCOL": "none"} if options.allow_remote else OFFLINE
    return {**network, "PATH": f"{programs}{os.pathsep}{path}", "TMPDIR": private}


def _build_wrapped(
    source: Source,
    wrapper: Kustomization,
    inner: Kustomization | None,
    flags: list[str],
    options: RenderOptions,
    path_of: Callable[[str], str],
) -> bytes:
    with temporary("kustomization", "") as folder:
        own: dict[str, Any] = {}
        if is_amended := bool(inner and source.app and source.app.tool == "flux"):
            staged_own = Kustomizations().at(path_of(source.root))
            own = staged_own.data if staged_own else {}
            folder = stand_in(path_of(source.root), folder, own)
        data: dict[str, Any] = {**wrapper.data, "resources": [], "components": []}
        for reference in wrapper.references[is_amended:]:
            if reference.local and reference.path[0] in ("resources", "components"):
                data[str(reference.path[0])].append(relpath(realpath(path_of(reference.local)), folder))
        write_amended(folder, own, data)
        return build(source, folder, flags, options)
