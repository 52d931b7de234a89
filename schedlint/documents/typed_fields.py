"""Typed access to a document, where a wrong value stops the run with its file, line and field."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.spelling import nearest, suggestion
from schedlint.diagnostics.words import plain, quoted
from schedlint.documents.document import Document
from schedlint.kube.quantity import overflows, parse_quantity
from schedlint.kube.refs import FieldPath, dotted
from schedlint.kube.taints import EFFECTS, Taint, parse_taint


class Field:
    """A value and where it stands. An absent or null field has the value None and reads as empty."""

    __slots__ = ("document", "path", "value")

    def __init__(self, document: Document, path: FieldPath, value: Any) -> None:
        self.document, self.path, self.value = document, path, value

    @classmethod
    def root(cls, document: Document) -> Field:
        return cls(document, (), document.data)

    @property
    def place(self) -> str:
        span = self.document.locate(self.path)
        return f"{span.file}:{span.line}"

    @property
    def written(self) -> str:
        """A scalar as it was typed, so `1.30` rather than 1.3."""
        if isinstance(self.value, str):
            return self.value
        return self.document.written(self.path) or str(self.value)

    def describe(self, message: str, on_key: bool = False) -> str:
        span = self.document.locate(self.path, on_key)
        parsed = self.document.parsed
        name = dotted(parsed.source.path_in_file(parsed.start, (*self.document.prefix, *self.path)))
        return plain(f"{span.file}:{span.line}:{span.column}: {f'{name}: ' if name else ''}{message}")

    def error(self, message: str, on_key: bool = False) -> InputError:
        return InputError(self.describe(message, on_key))

    def mapping(self) -> dict[str, Any]:
        if not isinstance(self.value, dict | None):
            raise self.error("expected a mapping")
        return self.value or {}

    def __getitem__(self, key: str) -> Field:
        return Field(self.document, (*self.path, key), self.mapping().get(key))

    def __bool__(self) -> bool:
        return self.value is not None

    def __iter__(self) -> Iterator[Field]:
        if not isinstance(self.value, list | None):
            raise self.error("expected a list")
        return (Field(self.document, (*self.path, index), item) for index, item in enumerate(self.value or ()))

    def entries(self) -> list[tuple[str, Field]]:
        return [(key, self[key]) for key in self.mapping()]

    def refuse_misspellings(self, known: Iterable[str]) -> None:
        """For another program's format, whose other fields are not ours to judge."""
        known = list(known)
        for key in self.mapping():
            if key not in known and (match := nearest(key, known, 0.88)):
                raise self[key].error(f"unknown field; did you mean {quoted(match)}?", on_key=True)

    def text(self, default: str = "") -> str:
        """Any scalar, as written."""
        if isinstance(self.value, dict | list):
            raise self.error("expected a string")
        return self.written if self else default

    def name(self) -> str:
        if not self.text():
            raise self.error("a name is required")
        return self.text()

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self)

    def labels(self) -> dict[str, str]:
        return {key: field.text() for key, field in self.entries()}

    def choice(self, choices: Iterable[str], default: str = "") -> str:
        text = self.text(default)
        if text not in choices:
            raise self.error((f"{quoted(text)} is not known" if self else "missing") + suggestion(text, choices))
        return text

    def count(self, default: int = 0) -> int:
        if self and (type(self.value) is not int or self.value < 0):
            raise self.error("expected a whole number, 0 or more")
        return int(self.value) if self else default

    def quantity(self) -> int:
        amount = parse_quantity(self.value)
        # The API's parser takes a bare unit or sign for zero, which nobody means.
        if amount is None or amount < 0 or not any(map(str.isdigit, str(self.value))):
            found = quoted(self.written) if isinstance(self.value, str | int | float) else "this"
            raise self.error(f"{found} is not a quantity; write one like 4, 3920m or 16Gi")
        if overflows(str(self.path[-1]), self.value):
            raise self.error("this is more than Kubernetes can count; write a quantity like 4, 3920m or 16Gi")
        return amount

    def resources(self) -> dict[str, int]:
        return {name: field.quantity() for name, field in self.entries()}

    def taint(self, text: str | None = None) -> Taint:
        """From the API's form, or from kubectl's `key=value:Effect`, which is `text` if that is given."""
        if text is None and isinstance(self.value, dict):
            return Taint(self["key"].name(), self["value"].text(), self["effect"].choice(EFFECTS))
        text = self.text() if text is None else text
        if taint := parse_taint(text):
            return taint
        effect = text.rpartition(":")[2]
        hint = suggestion(effect, EFFECTS) if ":" in text and effect not in EFFECTS else ""
        raise self.error(f"{quoted(text)} is not a taint of the form key=value:Effect or key:Effect{hint}")

    def taints(self) -> tuple[Taint, ...]:
        return tuple(item.taint() for item in self)
