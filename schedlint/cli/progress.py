"""One line of progress on a terminal, once a run has lasted long enough to wonder about."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator

_QUIET_SECONDS, _REDRAW_SECONDS = 1.0, 0.1


@contextlib.contextmanager
def progress_line() -> Iterator[Callable[[str, int, int], None] | None]:
    """None unless standard error is a terminal. The line is wiped at the end."""
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        yield None
        return
    due, width = time.monotonic() + _QUIET_SECONDS, 0

    def show(doing: str, done: int, total: int) -> None:
        nonlocal due, width
        if time.monotonic() >= due:
            line = f"{doing}: {done:,} of {total:,}".ljust(width)
            due, width = time.monotonic() + _REDRAW_SECONDS, len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{' ' * width}\r", end="", file=sys.stderr, flush=True)
