"""Documents that a program printed, which point back at the files that the user edits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from schedlint.kube.problem import FieldPath
from schedlint.source.document import Document, SourceFile, Span
from schedlint.source.text import start_of


class Origin(Protocol):
    """Where one rendered object came from."""

    @property
    def file(self) -> str: ...

    def locate(self, data: dict[str, Any], path: FieldPath, on_key: bool) -> Span: ...


class RenderedDocument(Document):
    """`data` and `written` are those of the rendered text, which is what gets applied."""

    __slots__ = ("origin",)
    rendered = True

    def __init__(self, document: Document, origin: Origin) -> None:
        super().__init__(document.parsed, document.data, document.prefix, document.problems)
        self.file = origin.file
        self.origin = origin

    def locate(self, path: FieldPath, on_key: bool = False) -> Span:
        if self.data["kind"] == "Secret" and path[:1] in (("data",), ("stringData",)):
            path = ()  # a snippet of a values file or a patch would show the data
        return self.origin.locate(self.data, path, on_key)


def trace(
    output: SourceFile,
    file: str,
    origin_of: Callable[[Document], Origin],
    file_at: Callable[[Sequence[str], int], str] | None = None,
) -> SourceFile:
    """`file` stands for the whole unit. `file_at` names the source of a line of the output, where that is known."""
    documents = tuple(RenderedDocument(document, origin_of(document)) for document in output.documents)
    broken = tuple(
        (
            problem._replace(message=f"in the rendered output, {problem.message}"),
            start_of(file_at(output.lines(output.file), span.line) if file_at else file),
        )
        for problem, span in output.broken
    )
    if documents or broken:
        return SourceFile(file, documents, broken)
    return SourceFile(file, skipped="renders no objects" if output.skipped == "empty" else output.skipped)
