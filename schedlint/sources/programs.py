"""Runs Helm and Kustomize, and says why they failed, less whatever they quoted: that may be a Secret's data."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, TypeVar

from schedlint.documents.faults import MAX_RENDERED_BYTES
from schedlint.documents.files import decode, readable_text
from schedlint.documents.redaction import URL_CREDENTIALS

ALLOW_REMOTE = "pass --allow-remote"
# For whatever fetch was not foreseen. No port has this number, so a request fails before any name is looked up.
OFFLINE = {
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), "http://nothing-is-fetched:99999"),
    **dict.fromkeys(("NO_PROXY", "no_proxy"), ""),
    "GIT_ALLOW_PROTOCOL": "none",
}
# Git sets these for a hook. They would outrank the folder that a command is run in.
GIT_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")

# With less garbage collection, a short run of Helm or Kustomize takes about a fifth less time.
_GO = {"GOGC": "400"}
_POLL_SECONDS = 0.05
_REAP_SECONDS = 1

_LENGTH = 400
_LEFT_OUT = "(...)"
# After these words comes a value, without quotes.
_BEFORE_VALUE = (
    r"(?i)loading KV pairs: (?:literal sources|env source files|file sources)?|invalid utf-?8|literal source"
    r"|invalid map key|invalid value|unsupported (?:value|map key)|can't iterate over|cannot convert|in object"
    r"|specifications of the schema|failed parsing --set|error calling (?!include|tpl)\w+|error calling tpl(?=: [^t])"
    r"|non-table value|Helm template:|wrong node kind|node contents|testing value|\bvalue:|\bgot:"
)
_CHART_S_WORDS = r"execution error at \([^)]*\): "
# Quotes and brackets that hold only names: of a template, a field, or the missing part of an object's id.
_NAMES = (
    r'(?:executing|function|template|unknown field|entry for key) \\?"[\w./-]{1,200}\\?"|accumulateDirectory: "'
    r"|\[no[A-Z][a-z]+\]|'[^\w\s]'"
)
_OPENERS, _CLOSERS = '{["`', '}]"`'

# A signal reaches only the main thread, which sets this so that the others stop their programs.
_stopping = threading.Event()
_Result = TypeVar("_Result")


class RenderError(Exception):
    """`text` is the repository's text that is at fault, where that is known."""

    def __init__(self, message: str, fix: str = "", text: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.text = text


def as_argument(path: str) -> str:
    """So that a path is taken neither for an option nor for a chart in some repository."""
    return os.path.join(os.curdir, path)


def installed(name: str) -> str:
    """A program's path. Raises RenderError."""
    if program := shutil.which(name):
        return program
    raise RenderError(f"{name} is not installed", "install it, and put it on PATH")


def run(
    name: str, command: Sequence[str], timeout: float, environment: Mapping[str, str | None], files: Sequence[str]
) -> bytes:
    """The output of a program that renders `files`. None takes a variable away. Raises RenderError."""
    try:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env={key: value for key, value in {**_GO, **os.environ, **environment}.items() if value is not None},
                start_new_session=True,
            )
            try:
                _wait(name, process, timeout, (output, errors))
            finally:
                _stop(process)
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                cause = _cause_of(decode(errors.read(2**20)), files) or f"exit status {process.returncode}"
                raise RenderError(f"{name} failed: {cause}", f"run {name} yourself to see all that it says")
            return output.read()
    except (OSError, ValueError) as error:
        raise RenderError(f"{name} could not be run: {getattr(error, 'strerror', error)}") from None


def at_once(job: Callable[[int], _Result], count: int, threads: int) -> Iterator[_Result]:
    """`job(0)`, `job(1)` and so on, for jobs that mostly wait for a program."""
    if min(count, threads) < 2:
        yield from map(job, range(count))
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(job, range(count))
    finally:
        _stopping.set()
        pool.shutdown(cancel_futures=True)
        _stopping.clear()


def _wait(name: str, process: subprocess.Popen[bytes], timeout: float, streams: Sequence[IO[bytes]]) -> None:
    deadline = time.monotonic() + timeout
    while process.returncode is None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if _stopping.is_set():
            raise KeyboardInterrupt
        if sum(os.fstat(stream.fileno()).st_size for stream in streams) > MAX_RENDERED_BYTES:
            raise RenderError(f"{name} printed more than the limit of {MAX_RENDERED_BYTES // 2**20} MiB")
        if process.returncode is None and time.monotonic() > deadline:
            message = f"{name} was stopped at the limit of {timeout:g} seconds"
            raise RenderError(message, "render it yourself, and pipe the result to `schedlint check -`")


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With its children, such as git. The program has a session of its own, so no signal to us reaches it."""
    if process.poll() is not None:
        return
    with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
        # A signal can leave Popen's own lock held, and a wait without a limit would then never end.
        process.wait(_REAP_SECONDS)


@contextlib.contextmanager
def temporary(what: str, shown_as: str, name: str = "") -> Iterator[str]:
    """The real path of a new folder, or of `name` in it. A RenderError says `shown_as` in its place."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.realpath(os.path.join(folder, name))
            yield path
    except OSError as error:
        raise RenderError(f"a temporary {what} could not be written: {error.strerror}") from None
    except RenderError as error:
        raise RenderError(error.message.replace(path, shown_as), error.fix, error.text) from None


def _cause_of(errors: str, files: Sequence[str]) -> str:
    """One line, without warnings or this machine's paths. `files` are those that the program was rendering."""
    start = re.search(r"(?im)^(?:error|fatal): ", errors)
    text = errors[start.end() if start else 0 :]
    text = text.replace(os.path.join(os.getcwd(), ""), "") if os.getcwd() != os.sep else text
    if failure := re.search(_CHART_S_WORDS, text):
        # `required` and `fail` print what the chart gives them, which is safe only where a template spells it out.
        words = text[failure.end() :].split("\n\n")[0].strip()
        is_spelt_out = any(f'"{words}"' in readable_text(file) for file in files if "templates" in file.split(os.sep))
        text = _without_values(text[: failure.end()]) + (words if is_spelt_out else _LEFT_OUT)
    else:
        text = _without_values(text).split("\n\n")[0]
    text = " ".join(text.split())
    return text if len(text) <= _LENGTH else f"{text[: _LENGTH // 2]} ... {text[-_LENGTH // 2 :]}"


def without_credentials(text: str) -> str:
    return re.sub(URL_CREDENTIALS, "", text)


def _without_values(text: str) -> str:
    """Quotes nest and values hold quotes, so all from the first opening one to the last closing one goes."""
    if value := re.search(_BEFORE_VALUE, text):
        text = f"{text[: value.end()]} {_LEFT_OUT}"
    plain = re.sub(_NAMES, lambda name: " " * len(name[0]), text)
    if opener := re.search(f"[{re.escape(_OPENERS)}]", plain):
        end = max(map(plain.rfind, _CLOSERS))
        rest = text[end + 1 :] if end > opener.start() and not value else ""
        text = text[: opener.start()] + _LEFT_OUT + rest
    return re.sub(r"(?<= )'([^'\s]{2,})'", _path_or_nothing, without_credentials(text))


def _path_or_nothing(quoted: re.Match[str]) -> str:
    is_path = re.search(r"^\.\.?/|\.(ya?ml|json)$|://", quoted[1]) or os.path.lexists(quoted[1])
    return quoted[0] if is_path else _LEFT_OUT
