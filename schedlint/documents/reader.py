"""Files to documents."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from schedlint.diagnostics.issue import InputError, Issue, Severity, here
from schedlint.documents import manifests
from schedlint.documents.document import Document, DocumentStream
from schedlint.documents.faults import NotRead, Template, Unreadable
from schedlint.documents.files import StrPath, decode, is_binary, read_bytes
from schedlint.documents.text import SourceText, Span, start_of
from schedlint.documents.yaml.parser import Parsed, parse
from schedlint.kube.refs import FieldPath

_BINARY = "a binary file, or UTF-16 without a byte order mark"
_YTT_ANNOTATION = r"(?m)^ *#@ ?(load\(|def |if |for |overlay/)|: +#@ "
_RENDER_FIRST = "render it, and pipe the result to `schedlint check -`"


def read_manifests(path: StrPath, variables: Mapping[str, str] | None = None) -> DocumentStream:
    """Never raises: whatever is wrong with the file is in `broken`."""
    file = os.fspath(path)
    if reason := manifests.SKIPPED_NAMES.get(file.rpartition(os.sep)[2]):
        return DocumentStream(file, skipped=reason)
    try:
        data = read_bytes(file)
    except NotRead as fault:
        return not_checked(start_of(file), f"the file {fault.message}")
    return read_manifest_text(file, data, variables)


def read_manifest_text(name: str, data: bytes, variables: Mapping[str, str] | None = None) -> DocumentStream:
    if is_binary(data):
        if manifests.text_resembles_manifest(decode(data[:8000].replace(b"\0", b""))):
            return not_checked(start_of(name), "the file holds NUL bytes", "save it as UTF-8")
        return DocumentStream(name, skipped="a binary file")
    source = SourceText(name, decode(data), variables)
    if manifests.is_terraform_text(source.text):
        return DocumentStream(name, skipped="a Terraform state or plan")
    if "#@" in source.text and (annotation := re.search(_YTT_ANNOTATION, source.text)):
        return _sort_out(source, [Template("a ytt template, which has to be rendered first", annotation.start())])
    return _sort_out(source, list(parse(source)))


def read_documents(path: StrPath) -> list[Document]:
    """Every mapping of a YAML or JSON file, manifest or not. Raises InputError."""
    file = os.fspath(path)
    try:
        data = read_bytes(file)
    except NotRead as fault:
        raise InputError(f"{file}: the file {fault.message}") from None
    return read_document_text(file, data)


def read_document_text(name: str, data: bytes) -> list[Document]:
    if is_binary(data):
        raise InputError(f"{name}: this is {_BINARY}; save it as UTF-8")
    return list(documents_of(SourceText(name, decode(data))))


def documents_of(source: SourceText) -> Iterator[Document]:
    for parsed in parse(source, for_kubectl=False):
        if isinstance(parsed, Unreadable):
            raise error_of(parsed, source)
        if not isinstance(parsed.value, dict):
            span = source.line_span(parsed.root().start)
            raise InputError(f"{span.file}:{span.line}:{span.column}: expected a mapping of keys to values")
        yield _document(parsed, parsed.value, ())


def error_of(fault: Unreadable, source: SourceText) -> InputError:
    span = source.line_span(fault.offset)
    if manifests.is_terraform_text(source.text) and not isinstance(fault, NotRead):
        return InputError(f"{span.file}:{span.line}:{span.column}: this state or plan is not valid JSON")
    remedy = f"; {fault.fix}" if fault.fix else ""
    return InputError(f"{span.file}:{span.line}:{span.column}: {fault.message}{remedy}")


def not_checked(span: Span, message: str, fix: str = "") -> DocumentStream:
    issue = Issue("not-checked", message, severity="warning", fixes=(fix,) if fix else ())
    return DocumentStream(span.file, broken=((issue, span),))


def _sort_out(source: SourceText, results: list[Parsed | Unreadable]) -> DocumentStream:
    documents: list[Document] = []
    encrypted: list[Document] = []
    strays: list[tuple[Parsed, FieldPath, Any]] = []
    faults = [result for result in results if isinstance(result, Unreadable)]
    skipped = None
    for parsed in results:
        if isinstance(parsed, Unreadable):
            continue
        for prefix, value in _objects(parsed.value, ()):
            if not manifests.has_type(value):
                strays.append((parsed, prefix, value))
            elif reason := manifests.skip_reason(value):
                if reason == manifests.INVENTORY:
                    return DocumentStream(source.file, skipped=reason)
                if reason == manifests.ENCRYPTED:
                    encrypted.append(Document(parsed, value, prefix))
                skipped = reason
            elif manifests.is_kubeadm_patch(source.file, value):
                skipped = "a kubeadm patch"
            else:
                documents.append(_document(parsed, value, prefix))
    if not documents and not _is_meant_as_manifest(source, strays, faults):
        return DocumentStream(
            source.file, skipped=skipped or _why_skipped(source, results, faults), encrypted=(*encrypted,)
        )
    broken = [(issue_of(fault), source.line_span(fault.offset)) for fault in faults]
    for parsed, prefix, value in strays:
        issue = manifests.untyped_issue(value)
        broken.append((issue, Document(parsed, {}, prefix).locate(issue.at.path, issue.at.on_key)))
    broken.sort(key=lambda entry: entry[1])
    return DocumentStream(source.file, tuple(documents), tuple(broken), text=source, encrypted=tuple(encrypted))


def _is_meant_as_manifest(
    source: SourceText, strays: list[tuple[Parsed, FieldPath, Any]], faults: list[Unreadable]
) -> bool:
    if any(manifests.resembles_manifest(value) for _, _, value in strays):
        return True
    is_garbled = bool(faults) or any(isinstance(value, str) for _, _, value in strays)
    return is_garbled and manifests.text_resembles_manifest(source.text)


def _why_skipped(source: SourceText, results: list[Parsed | Unreadable], faults: list[Unreadable]) -> str:
    if not results:
        return manifests.EMPTY
    if manifests.is_helmfile(source.text):
        return manifests.HELMFILE
    if unchecked := next((fault for fault in faults if isinstance(fault, NotRead)), None):
        return f"{manifests.NOT_A_MANIFEST} ({unchecked.message})"
    return manifests.NOT_A_MANIFEST


def _objects(value: Any, prefix: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    """The value itself, or the items of a List. Items of a typed list, such as PodList, may leave their type out."""
    if not manifests.is_list(value):
        yield prefix, value
        return
    item_kind = value["kind"].removesuffix("List") if manifests.has_type(value) else ""
    for index, item in enumerate(value["items"] or ()):
        if item_kind and isinstance(item, dict) and not item.get("kind") and not item.get("apiVersion"):
            item = {**item, "apiVersion": value["apiVersion"], "kind": item_kind}
        yield from _objects(item, (*prefix, "items", index))


def _document(parsed: Parsed, data: dict[str, Any], prefix: FieldPath) -> Document:
    if not parsed.duplicates:
        return Document(parsed, data, prefix)
    paths = dict.fromkeys(path[len(prefix) :] for path in parsed.duplicates if path[: len(prefix)] == prefix)
    return Document(parsed, data, prefix, tuple(_duplicate_key(path) for path in paths if path))


def _duplicate_key(path: FieldPath) -> Issue:
    return Issue(
        "duplicate-key",
        f"{path[-1]} is written more than once, and only the last one counts",
        here(tuple(step for step in path if step != "<<"), "this one replaces the earlier one", on_key=True),
        "warning",
        fixes=("merge them into one, or remove one",),
    )


def issue_of(fault: Unreadable) -> Issue:
    fixes = (fault.fix,) if fault.fix else ()
    if isinstance(fault, Template):
        return Issue("not-checked", f"this is {fault.message}", severity="note", fixes=(_RENDER_FIRST,))
    severity: Severity = "warning" if isinstance(fault, NotRead) else "error"
    rule = "not-checked" if isinstance(fault, NotRead) else "invalid-yaml"
    return Issue(rule, fault.message, severity=severity, fixes=fixes)


def readable_documents(file: str) -> list[Document]:
    """For a look into a file whose faults the program that uses it will report."""
    try:
        return read_documents(file)
    except InputError:
        return []
