"""Runs Helm and Kustomize."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from typing import IO

from schedlint.source.limits import MAX_RENDERED_BYTES
from schedlint.source.text import decode

ALLOW_REMOTE = "pass --allow-remote"

_MESSAGE_LENGTH = 400
_POLL_SECONDS = 0.05


class RenderError(Exception):
    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix


def as_argument(path: str) -> str:
    """So that a path is taken neither for an option nor for a chart in some repository."""
    return os.path.join(os.curdir, path)


def run(name: str, command: Sequence[str], timeout: float, environment: Mapping[str, str] | None = None) -> bytes:
    """The program's output. Raises RenderError."""
    try:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env={**os.environ, **(environment or {})},
                start_new_session=True,
            )
            try:
                _wait(name, process, timeout, (output, errors))
            finally:
                _stop(process)
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                cause = _cause(decode(errors.read(2**20))) or f"exit status {process.returncode}"
                raise RenderError(f"{name} failed: {cause}", f"run {name} yourself to see all that it says")
            return output.read()
    except (OSError, ValueError) as error:
        raise RenderError(f"{name} could not be run: {getattr(error, 'strerror', error)}") from None


def _wait(name: str, process: subprocess.Popen[bytes], timeout: float, streams: Sequence[IO[bytes]]) -> None:
    deadline = time.monotonic() + timeout
    while process.returncode is None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if sum(os.fstat(stream.fileno()).st_size for stream in streams) > MAX_RENDERED_BYTES:
            raise RenderError(f"{name} printed more than the limit of {MAX_RENDERED_BYTES // 2**20} MiB")
        if process.returncode is None and time.monotonic() > deadline:
            message = f"{name} was stopped at the limit of {timeout:g} seconds"
            raise RenderError(message, "render it yourself, and pipe the result to `schedlint check -`")


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With its children, such as git. Ctrl-C comes here too, since the program is in a session of its own."""
    if process.poll() is None:
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
        process.wait()


def _cause(errors: str) -> str:
    """The error without warnings, this machine's paths, or any object that the program dumped."""
    start = re.search(r"(?im)^error: ", errors)
    text = " ".join(errors[start.end() if start else 0 :].split("\n\n")[0].split())
    text = text.replace(os.path.join(os.getcwd(), ""), "") if os.getcwd() != os.sep else text
    if re.search("(?i)secret|literal", text):
        text = re.split(r"""[{\["`]""", text)[0].rstrip(": ")
    return (
        text if len(text) <= _MESSAGE_LENGTH else f"{text[: _MESSAGE_LENGTH // 2]} ... {text[-_MESSAGE_LENGTH // 2 :]}"
    )
