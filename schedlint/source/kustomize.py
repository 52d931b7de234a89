"""Builds a kustomization with the real program."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator
from os.path import exists, isfile, join, realpath, relpath
from pathlib import Path
from typing import Any

from schedlint.kube.problem import Problem
from schedlint.source.document import SourceFile
from schedlint.source.kustomization import Kustomization, Kustomizations, Reference, references
from schedlint.source.kustomize_origins import Origins
from schedlint.source.programs import ALLOW_REMOTE, RenderError, as_argument, run
from schedlint.source.reader import not_checked, read_manifest_text, read_manifests
from schedlint.source.rendered import trace
from schedlint.source.text import Span, start_of
from schedlint.source.unit import LoadOptions, Unit


def render_kustomization(unit: Unit, options: LoadOptions) -> SourceFile:
    kustomizations = Kustomizations()
    inner = kustomizations.at(unit.root)
    top = _wrapper(unit, inner) if unit.delivery and unit.delivery.overlay else inner
    if top is None:
        return not_checked(start_of(unit.root), "the folder has no kustomization file")
    involved = kustomizations.closure(top)
    for kustomization in involved:
        if obstacle := _obstacle(kustomization, options):
            return obstacle
    flags = ["--enable-helm"] if any(map(_renders_charts, involved)) else []
    if unit.delivery and unit.delivery.tool == "flux":
        flags.append("--load-restrictor=LoadRestrictionsNone")  # as Flux builds
    file = inner.file if inner else top.file
    try:
        output = _build(unit.root, flags, options) if top is inner else _build_wrapped(unit, top, flags, options)
    except RenderError as error:
        failed = not_checked(start_of(file), error.message, error.fix)
        return failed._replace(broken=(*_syntax_errors(involved), *failed.broken))
    rendered = read_manifest_text(f"{file} (rendered)", output, unit.variables)
    return trace(rendered, file, Origins(kustomizations, top, file).of)


def _wrapper(unit: Unit, inner: Kustomization | None) -> Kustomization:
    """The kustomization that Flux or Argo CD makes up around the unit's folder or files."""
    assert unit.delivery
    paths = [unit.root] if inner else [file for file in unit.files if not read_manifests(file).skipped]
    resources = [Reference(("resources", index), path, path) for index, path in enumerate(paths)]
    data = dict(unit.delivery.overlay)
    return Kustomization(unit.root, unit.delivery.file, None, (*resources, *references(unit.root, data)), data)


def _obstacle(kustomization: Kustomization, options: LoadOptions) -> SourceFile | None:
    """Kustomize has no offline mode, so whatever it might fetch has to be found before it runs."""
    if kustomization.fault:
        return not_checked(start_of(kustomization.file), f"the kustomization cannot be read: {kustomization.fault}")
    for reference in kustomization.references:
        if reference.local is None and not options.allow_remote:
            message = f"{_without_credentials(reference.written)} is remote, and nothing is fetched unless allowed"
            fix = f"{ALLOW_REMOTE}, or keep a copy in the repository"
        elif reference.local is not None and not exists(reference.local):
            message, fix = f"{reference.written} does not exist", "correct the path, or create it before the check"
        else:
            continue
        document = kustomization.document
        return not_checked(document.locate(reference.path) if document else start_of(kustomization.file), message, fix)
    return None


def _syntax_errors(involved: list[Kustomization]) -> Iterator[tuple[Problem, Span]]:
    """Kustomize's own message seldom has the line."""
    named = (each for kustomization in involved for each in kustomization.references if each.path[0] == "resources")
    for file in dict.fromkeys(each.local for each in named if each.local and isfile(each.local)):
        yield from (entry for entry in read_manifests(file).broken if entry[0].rule == "invalid-yaml")


def _without_credentials(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    host, slash, path = rest.partition("/")
    return scheme + separator + host.rpartition("@")[2] + slash + path


def _renders_charts(kustomization: Kustomization) -> bool:
    return bool(kustomization.data.get("helmCharts"))


def _build(folder: str, flags: list[str], options: LoadOptions) -> bytes:
    if program := shutil.which("kustomize"):
        name, command = "kustomize build", [program, "build"]
    elif program := shutil.which("kubectl"):
        name, command = "kubectl kustomize", [program, "kustomize"]
    else:
        raise RenderError("neither kustomize nor kubectl is installed", "install one of them, and put it on PATH")
    environment = {"GIT_TERMINAL_PROMPT": "0"} if options.allow_remote else {"GIT_ALLOW_PROTOCOL": "none"}
    return run(name, [*command, *flags, as_argument(folder)], options.timeout, environment)


def _build_wrapped(unit: Unit, wrapper: Kustomization, flags: list[str], options: LoadOptions) -> bytes:
    try:
        with tempfile.TemporaryDirectory() as temporary:
            folder = realpath(temporary)
            data: dict[str, Any] = {**wrapper.data, "resources": [], "components": []}
            for reference in wrapper.references:
                if reference.path[0] in ("resources", "components"):
                    local = reference.local and relpath(realpath(reference.local), folder)
                    data[str(reference.path[0])].append(local or reference.written)
            Path(join(folder, "kustomization.yaml")).write_text(json.dumps(data), encoding="utf-8")
            return _build(folder, flags, options)
    except RenderError as error:
        raise RenderError(error.message.replace(folder, unit.root), error.fix) from None
    except OSError as error:
        raise RenderError(f"a temporary kustomization could not be written: {error.strerror}") from None
