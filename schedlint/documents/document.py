"""What the readers return: documents that can say where each of their fields was written."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple

from schedlint.diagnostics.issue import Issue
from schedlint.documents.faults import Unreadable
from schedlint.documents.files import decode, read_bytes
from schedlint.documents.placeholders import may_have_placeholder
from schedlint.documents.text import SourceText, Span
from schedlint.documents.yaml.parser import Parsed
from schedlint.kube.refs import FieldPath

if TYPE_CHECKING:
    from schedlint.documents.yaml.positions import YamlNode

_QUOTE_IN_TEMPLATE = "where a template prints the value, also add `| quote` there"


class Document:
    """One mapping of a file, or one item of a List. Values that aliases share are one object: do not change `data`."""

    __slots__ = ("data", "doubts", "file", "issues", "other_release_names", "parsed", "prefix")
    rendered = False
    from_helm = False

    def __init__(
        self, parsed: Parsed, data: dict[str, Any], prefix: FieldPath = (), issues: tuple[Issue, ...] = ()
    ) -> None:
        self.file = parsed.source.file
        self.data = data
        self.issues = issues
        self.doubts: tuple[str, ...] = ()  # what was assumed to get it. They lower its errors to warnings
        self.other_release_names: tuple[str, ...] = ()  # that its Helm release could have, if its name was made up
        self.parsed = parsed
        self.prefix = prefix

    @property
    def quoting_advice(self) -> tuple[str, ...]:
        """What it takes, besides quotes, for a value to stay a string."""
        return (_QUOTE_IN_TEMPLATE,) if self.from_helm else ()

    @property
    def may_have_placeholder(self) -> bool:
        """A look at its text, which spares most documents a walk."""
        parsed = self.parsed
        return self.data is not parsed.value or not parsed.is_simple or may_have_placeholder(parsed.yaml or "")

    def with_field(self, path: FieldPath, value: object) -> Document:
        """A copy with one field set, or deleted by None. Its positions are still those of the original."""
        twin = copy(self)
        twin.data = _with_field(self.data, path, value)
        return twin

    def locate(self, path: FieldPath, on_key: bool = False) -> Span:
        """A scalar's span. For a collection, an empty value or an absent field, that of the nearest key above."""
        path = (*self.prefix, *path)
        trail = self.parsed.root().trail(path)
        node, depth = trail[-1], len(trail) - 1
        key = trail[-2].keys.get(path[depth - 1]) if depth else None
        if key and (on_key or depth < len(path) or node.text is None or node.start == node.end):
            node = key
        source = self.parsed.source
        line_end = source.text.find("\n", node.start, node.end)
        return source.span(node.start, node.end if line_end < 0 else line_end)

    def written(self, path: FieldPath, on_key: bool = False) -> str | None:
        """A scalar's text before it was typed, such as `1.10` or `yes`; None for anything else."""
        trail = self.trail(path)
        if not trail:
            return None
        node = trail[-2].keys.get(path[-1]) if on_key and path else trail[-1]
        return node.text if node else None

    def editable(self, path: FieldPath) -> Place | None:
        """Where an edit of a file's text changes this field, and only in the way that it changes the text."""
        return self, path

    def trail(self, path: FieldPath) -> list[YamlNode]:
        """The nodes from the root down to the field; empty if the field is absent."""
        path = (*self.prefix, *path)
        trail = self.parsed.root().trail(path)
        return trail if len(trail) > len(path) else []

    def lines(self, file: str) -> Sequence[str]:
        """The lines of a file that `locate` named, for snippets. The data of Secrets is masked."""
        return lines_of(file, self.parsed.source)


Place = tuple[Document, FieldPath]


class DocumentStream(NamedTuple):
    """The documents of one file, or all that a kustomization or chart rendered."""

    file: str
    documents: tuple[Document, ...] = ()
    broken: tuple[tuple[Issue, Span], ...] = ()
    skipped: str | None = None  # why it is no manifest
    text: SourceText | None = None  # of a loose file
    encrypted: tuple[Document, ...] = ()  # with SOPS, and so not among `documents`

    def lines(self, file: str) -> Sequence[str]:
        """Like `Document.lines`, for the spans in `broken`."""
        return lines_of(file, self.text)


def lines_of(file: str, known: SourceText | None = None) -> Sequence[str]:
    if known and known.file == file:
        return known.lines()
    try:
        return SourceText(file, decode(read_bytes(file))).lines()
    except Unreadable:
        return ()


def _with_field(data: Any, path: FieldPath, value: object) -> Any:
    """The original is left as it is, since aliases may share it."""
    if not path:
        return value
    step = path[0]
    if isinstance(step, int):
        items = list(data or ())
        return [
            *items[:step],
            _with_field(items[step] if step < len(items) else None, path[1:], value),
            *items[step + 1 :],
        ]
    fields = dict(data or {})
    fields[step] = _with_field(fields.get(step), path[1:], value)
    return {key: child for key, child in fields.items() if child is not None or key != step}
