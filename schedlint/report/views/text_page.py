"""A page for a terminal, laid out by rich. Every string goes in as text, never as markup."""

import io
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from schedlint.commands.views import UsageView
from schedlint.diagnostics.words import counted, plain
from schedlint.report.views.phrases import fullness

Cell = str | Text
_Row = TypeVar("_Row")

PASS, FAIL = "✓", "✗"
STYLES = {
    **dict.fromkeys(("pending", "rejected", "down", "error", "full", "lost"), "red"),
    **dict.fromkeys(("unknown", "gated", "warning", "tight", "drained", "cordoned"), "yellow"),
    **dict.fromkeys(("fits", "roomy"), "green"),
    **dict.fromkeys(("note", "added"), "cyan"),
    "idle": "dim",
}
_IN_ASCII = str.maketrans("✓✗█░", "+x#.")
_PIPED_SIZE, _NARROWEST, _WIDE = (120, 24), 60, 100


def styled(text: str, style: str = "") -> Text:
    return Text(plain(text), style)


def lines(cells: Iterable[Cell]) -> Text:
    return Text("\n").join(map(_as_text, cells))


def _as_text(cell: Cell) -> Text:
    return styled(cell) if isinstance(cell, str) else cell


class Page:
    def __init__(self, *, verbose: bool, color: bool) -> None:
        self.verbose, self._buffer = verbose, io.StringIO()
        self._console = Console(
            file=self._buffer,
            width=max(_NARROWEST, shutil.get_terminal_size(_PIPED_SIZE).columns),
            height=_PIPED_SIZE[1],
            force_terminal=color,
            color_system="standard" if color else None,
            legacy_windows=False,
        )
        self.is_wide = self._console.width >= _WIDE

    def say(self, *parts: Cell, indent: int = 2) -> None:
        self._console.print(Padding(Text().join(map(_as_text, parts)), (0, 0, 0, indent)))

    def line(self, *parts: Cell) -> None:
        """One that only the terminal wraps, so that `head` and `grep` get it whole."""
        self._console.print(Text().join(map(_as_text, parts)), soft_wrap=True)

    def title(self, *parts: Cell) -> None:
        if self._buffer.tell():
            self._console.line()
        self.say(*(styled(part, "bold") if isinstance(part, str) else part for part in parts), indent=0)

    def table(self, rows: Iterable[Sequence[Cell]], layout: str, headings: Sequence[str] = (), indent: int = 2) -> None:
        """`layout` has a sign for each column: `<` and `>` keep their width, and `~` wraps."""
        columns = [
            Column(
                styled(headings[index] if headings else ""),
                justify="right" if sign == ">" else "left",
                no_wrap=sign != "~",
                overflow="fold",
            )
            for index, sign in enumerate(layout)
        ]
        table = Table(*columns, box=None, pad_edge=False, show_header=bool(headings), header_style="dim")
        for row in rows:
            table.add_row(*map(_as_text, row))
        if table.row_count:
            self._console.print(Padding(table, (0, 0, 0, indent)))

    def first(self, rows: Sequence[_Row], most: int) -> Sequence[_Row]:
        return rows if self.verbose else rows[:most]

    def rest(self, rows: Sequence[object], most: int, noun: str) -> None:
        """Owns up to what `first` left out."""
        if left_out := len(rows) - len(self.first(rows, most)):
            self.say(styled(f"and {counted(left_out, f'more {noun}')}; --verbose shows all", "dim"))

    def listing(self, title: str, items: Sequence[str], most: int = 10) -> None:
        if items:
            self.title(title)
            self.table((("-", item) for item in self.first(items, most)), "<~")
            self.rest(items, most, "line")

    def bar(self, usage: UsageView | None) -> Text:
        if usage is None:
            return styled("-", "dim")
        percent, cells = usage["percent"], 10 if self.is_wide else 6
        filled = min(cells, (percent * cells + 50) // 100)
        return Text.assemble(
            ("█" * filled, STYLES[fullness(percent)]), ("░" * (cells - filled), "dim"), f" {percent:>3}%"
        )

    def text(self) -> str:
        text = "".join(f"{line.rstrip()}\n" for line in self._buffer.getvalue().splitlines())
        is_unicode = (getattr(sys.stdout, "encoding", None) or "utf").lower().startswith("utf")
        return text if is_unicode else text.translate(_IN_ASCII)
