"""A file's text, and the lines and columns of offsets in it."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from schedlint.documents.placeholders import substitutions
from schedlint.documents.redaction import redact
from schedlint.kube.refs import FieldPath


class Span(NamedTuple):
    """Lines and columns count from 1, in characters. The end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


def start_of(file: str) -> Span:
    return Span(file, 1, 1, 1, 1)


class _Filled(NamedTuple):
    """One variable: where its value is in the filled text, and where its name was in the file."""

    start: int
    end: int
    written_start: int
    written_end: int


class SourceText:
    """A file's text. Offsets are into `text`, which has variables filled; spans are into `written`."""

    __slots__ = ("_filled", "_line_starts", "_lines", "file", "text", "written")

    def __init__(self, file: str, written: str, variables: Mapping[str, str] | None = None) -> None:
        self.file = file
        self.text = self.written = written
        self._filled: Sequence[_Filled] = ()
        self._line_starts: list[int] | None = None
        self._lines: list[str] | None = None
        if variables is not None and "${" in written:
            self._fill(variables)

    def _fill(self, variables: Mapping[str, str]) -> None:
        pieces, filled, done, growth = [], [], 0, 0
        for start, end, value in substitutions(self.written, variables):
            pieces += [self.written[done:start], value]
            filled.append(_Filled(start + growth, start + growth + len(value), start, end))
            growth += len(value) - (end - start)
            done = end
        self.text = "".join(pieces) + self.written[done:]
        self._filled = filled

    def lines(self) -> Sequence[str]:
        """The lines as they may be shown: the data of Secrets is masked."""
        if self._lines is None:
            self._lines = redact(self.written.removesuffix("\n").split("\n"))
        return self._lines

    def span(self, start: int, end: int) -> Span:
        first = self._written_offset(start, is_end=False)
        last = max(first, self._written_offset(end, is_end=True))
        return Span(self.file, *self.position(first), *self.position(last))

    def line_span(self, offset: int) -> Span:
        """From `offset` to the end of its line; past the last text, that text's line."""
        if not self.text[offset : offset + 4096].strip():
            last = len(self.text[:offset].rstrip())
            offset = self.text.rfind("\n", 0, last) + 1
        end = self.text.find("\n", offset)
        return self.span(offset, len(self.text) if end < 0 else end)

    def path_in_file(self, document_start: int, path: FieldPath) -> FieldPath:
        """A field's path, which differs where the text is only a page of its file."""
        return path

    def is_filled(self, start: int, end: int) -> bool:
        return any(variable.start <= end and start <= variable.end for variable in self._filled)

    def _written_offset(self, offset: int, is_end: bool) -> int:
        index = bisect_right(self._filled, offset - is_end, key=lambda variable: variable.start)
        if not index:
            return offset
        variable = self._filled[index - 1]
        if offset >= variable.end:
            return variable.written_end + offset - variable.end
        return variable.written_end if is_end else variable.written_start

    def position(self, offset: int) -> tuple[int, int]:
        if self._line_starts is None:
            self._line_starts = [0, *accumulate(len(line) + 1 for line in self.written.split("\n"))]
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1
