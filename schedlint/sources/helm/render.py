"""Renders a chart with the real program."""

from __future__ import annotations

import json
import re
from contextlib import ExitStack, suppress
from os.path import basename, isfile, realpath
from pathlib import Path
from typing import Any

from schedlint.diagnostics.paths import is_remote, resolve
from schedlint.documents.document import DocumentStream
from schedlint.documents.fields import mapping_at, strings_in
from schedlint.documents.files import readable_text
from schedlint.documents.manifests import CHART_NAME, MADE_UP_RELEASE
from schedlint.documents.placeholders import bare_tokens
from schedlint.documents.reader import not_checked, read_manifest_text, readable_documents
from schedlint.documents.text import SourceText, Span, start_of
from schedlint.documents.yaml.parser import Parsed, parse
from schedlint.kube.cluster import format_version
from schedlint.sources.delivered import OwnFiles
from schedlint.sources.helm.capabilities import add_doubts, add_on_doubt, capabilities
from schedlint.sources.helm.dependencies import locate_dependencies, with_dependencies
from schedlint.sources.helm.inline_values import inline_values
from schedlint.sources.helm.origins import Chart
from schedlint.sources.kustomize.guard import REMOTE_SCHEMA, SKIP_SCHEMA, has_remote_schema, values_argument
from schedlint.sources.programs import ALLOW_REMOTE, OFFLINE, RenderError, as_argument, installed, run, temporary
from schedlint.sources.remote.address import Remote
from schedlint.sources.renders.cached import RenderInput, cached_render
from schedlint.sources.source import RenderOptions, Source
from schedlint.sources.tracing import merge_conflicts, trace, with_lost_tokens

_SHORTEST_NAME = "r"


def render_chart(source: Source, options: RenderOptions) -> DocumentStream:
    dependencies = locate_dependencies(source.root, options)
    chart = Chart(source.root, source.values, dependencies.at_any_depth(), inline_values(source))
    try:
        with with_dependencies(source.root, dependencies) as folder:
            rendered = _with_capabilities(source._replace(root=folder), chart, options)
    except RenderError as error:
        failed = not_checked(_place_of(error.message, chart), error.message, _remedy(error, source))
        return failed._replace(broken=(*merge_conflicts((*source.files, *source.values)), *failed.broken))
    if dependencies.copies:
        for release in [source.deployer] if source.deployer else readable_documents(chart.file)[:1]:
            rendered = _out_of_copies(rendered, OwnFiles.around(release, dependencies.copies))
    for document in rendered.documents:
        document.doubts += tuple(dependencies.doubts)
    if not source.release:
        for document in rendered.documents:
            document.other_release_names = (_SHORTEST_NAME, basename(realpath(source.root)))
    return with_lost_tokens(rendered, (resolve(source.root, "values.yaml"), *source.values), "Helm")


def _out_of_copies(stream: DocumentStream, own: OwnFiles) -> DocumentStream:
    """What a remote dependency renders points at the user's values, or else at the release."""
    documents = (own.adopt(document) if own.is_copy(document.file) else document for document in stream.documents)
    return stream._replace(documents=tuple(documents))


def _with_capabilities(source: Source, chart: Chart, options: RenderOptions) -> DocumentStream:
    """A chart that asks about add-ons is rendered with and without them, to see what depends on the answer."""
    known = capabilities((chart.root, *chart.dependencies.values()), options)

    def rendered(*api_versions: str) -> DocumentStream:
        output = _with_values(source, options._replace(api_versions=api_versions))
        stream = read_manifest_text(f"{chart.file} (rendered)", output, source.variables)
        return trace(stream, chart.file, chart.origin_of, chart.template_at)

    with_add_ons = None
    if known.unknown:
        with suppress(RenderError):
            with_add_ons = rendered(*known.served, *known.unknown)
    try:
        stream = rendered(*known.served)
    except RenderError:
        if with_add_ons is None:
            raise
        stream = with_add_ons  # the chart refuses a cluster without them, so it is meant for one that has them
        for document in stream.documents:
            document.doubts += (add_on_doubt(known, "is"),)
    add_doubts(stream.documents, with_add_ons and with_add_ons.documents, known)
    return stream


def _values_file(file: str, options: RenderOptions) -> str:
    if is_remote(file):
        from schedlint.sources.remote.locate import locate

        file = locate(Remote("file", file), options).path
    if not isfile(file):
        raise RenderError(f"the values file {file} does not exist", "correct its path")
    return file


def _with_values(source: Source, options: RenderOptions) -> bytes:
    with ExitStack() as stack:

        def written(text: str, shown_as: str) -> list[str]:
            if not text:
                return []
            Path(path := stack.enter_context(temporary("values file", shown_as, "values.yaml"))).write_text(
                text, "utf-8"
            )
            return [path]

        values = written(_tokens_in(own := resolve(source.root, "values.yaml")), own)
        for file in (_values_file(name, options) for name in source.values):
            values += (as_argument(file), *written(_tokens_in(file), file))
        values += written(source.app.inline_values, source.app.file) if source.app else ()
        return _template(source, values, options)


def _tokens_in(file: str) -> str:
    """Values that set each `#{Name}` of the file as text, since Helm takes it for a comment. Empty if it has none."""
    if not bare_tokens(text := readable_text(file)):
        return ""
    parsed = next(iter(parse(SourceText(file, text))), None)
    return json.dumps(_with_token(parsed.value), ensure_ascii=False) if isinstance(parsed, Parsed) else ""


def _with_token(values: Any) -> dict[str, Any]:
    """Helm merges mappings, and replaces a list whole."""
    return {
        key: _with_token(value) if isinstance(value, dict) else value
        for key, value in mapping_at(values).items()
        if any(text.startswith("#{") for text in strings_in(value))
    }


def _template(source: Source, values: list[str], options: RenderOptions) -> bytes:
    """`values` are the paths of files."""
    program = installed("helm")
    # Without --namespace, Helm would take that of the user's current context.
    flags = ["--skip-tests", f"--namespace={source.namespace or 'default'}"]
    flags += (f"--api-versions={name}" for name in options.api_versions)
    if options.version:
        flags.append(f"--kube-version={format_version(options.version)}.0")
    flags += source.app.parameters if source.app else ()
    release = source.release or MADE_UP_RELEASE

    def helm(*more: str) -> bytes:
        operands = ["--", release, as_argument(source.root)]
        command = [program, "template", *map(values_argument, values), *flags, *more, *operands]
        return run("helm template", command, options.timeout, {} if options.allow_remote else OFFLINE, source.files)

    def render() -> bytes:
        if options.allow_remote:
            return helm()
        try:
            return helm(SKIP_SCHEMA)
        except RenderError as error:
            if f"unknown flag: {SKIP_SCHEMA}" not in error.message:
                raise
        if has_remote_schema(source.root):
            raise RenderError(REMOTE_SCHEMA, f"upgrade Helm, or {ALLOW_REMOTE}")
        return helm()

    given = RenderInput(("helm",), (release, flags), (source.root, *values))
    # Only Helm can tell which files the text of that option names.
    return cached_render(None if any(flag.startswith("--set-file") for flag in flags) else given, options, render)


def _place_of(message: str, chart: Chart) -> Span:
    named = re.search(r"([^\s(]+/templates/[^\s:]+)(?::(\d+))?", message)
    file = chart.file_of(named[1]) if named else chart.file
    line = int(named[2]) if named and named[2] and not file.endswith(CHART_NAME) else 1
    return start_of(file)._replace(line=line, end_line=line)


def _remedy(error: RenderError, source: Source) -> str:
    if "missing in charts/" in error.message:
        return f"run `helm dependency build {source.root}`"
    if "execution error" in error.message or "nil pointer" in error.message:
        return "give the chart the values it needs, with `values` on a target in .schedlint.yaml"
    return error.fix
