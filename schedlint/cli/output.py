"""Where a report goes: standard output, or the file that `--output` names; and the line of progress before it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from schedlint.cli.main import complain
from schedlint.commands import write_file
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.words import plain
from schedlint.progress import current_phases

if TYPE_CHECKING:
    from schedlint.commands.check import CheckResult

_USUAL_COLUMNS = 80
_QUIET_SECONDS, _REDRAW_SECONDS = 1.0, 0.1


def wants_color(output: str | None = None) -> bool:
    if output not in (None, "-") or os.environ.get("NO_COLOR"):
        return False
    is_terminal = bool(sys.stdout and sys.stdout.isatty()) and os.environ.get("TERM") != "dumb"
    return is_terminal or os.environ.get("FORCE_COLOR", "") not in ("", "0")


def emit(text: str, output: str | None = None, *, is_for_reading: bool = False) -> None:
    """Formats that programs read are UTF-8 wherever they go. Text for reading is in the terminal's encoding."""
    if output is not None and output != "-":
        write_file(output, text.encode(errors="backslashreplace"))
    elif sys.stdout:
        sys.stdout.flush()
        data = memoryview(text.encode(sys.stdout.encoding if is_for_reading else "utf-8", "backslashreplace"))
        while data:  # a pipe that closes midway takes a part without complaint
            data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.buffer.flush()


def refuse_to_overwrite(output: str | None, result: CheckResult) -> None:
    if output and Path(output).is_file() and os.path.realpath(output) in map(os.path.realpath, result.inputs):
        raise InputError(f"--output: {output} is an input of this run, and is not overwritten")


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """On a terminal, shows the phases of a run that has lasted long enough to wonder about, and wipes them at the end.

    It gives the function by which to write to standard error meanwhile.
    """
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        yield complain
        return
    line = _ProgressLine()
    try:
        yield line.say
    finally:
        line.close()


class _ProgressLine:
    """A thread draws it, so that it also shows while the run waits for a program."""

    def __init__(self) -> None:
        from threading import Event, RLock, Thread

        self._shown, self._lock, self._closed = "", RLock(), Event()
        Thread(target=self._follow, daemon=True).start()

    def say(self, message: str) -> None:
        with self._lock:
            self._draw("")
            complain(message)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self._draw("")

    def _follow(self) -> None:
        pause = _QUIET_SECONDS
        while not self._closed.wait(pause):
            pause = _REDRAW_SECONDS
            with self._lock:
                self._draw("" if self._closed.is_set() else plain("; ".join(current_phases())))

    def _draw(self, line: str) -> None:
        """Only a change is drawn, which leaves a program's prompt for a password alone."""
        if line != self._shown:
            self._shown = line
            with suppress(OSError):  # the terminal has gone
                columns = os.get_terminal_size(sys.stderr.fileno()).columns or _USUAL_COLUMNS
                text = line.encode("ascii", "replace")[: columns - 1]  # a line that wraps could not be wiped
                # Past the stream's buffer, whose lock a forked worker could inherit while it is held.
                os.write(sys.stderr.fileno(), b"\r" + text + b"\x1b[K")
