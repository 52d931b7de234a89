"""Evaluates untrusted expressions at a bounded cost.

The library bounds the turns of loops, but not the size of strings and lists, and it cannot be interrupted. So it runs
in a child process, which starts when it is first needed.
"""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from schedlint.cel.messages import Evaluation, Inspection, NoValue, Reading
from schedlint.effort import CEL_SECONDS_A_SCENARIO

# The first statement takes the working folder, which is untrusted, off the path.
_START = "import sys; sys.path[:] = sys.argv[1:]; from schedlint.cel.engine import serve; serve()"
_TOO_COSTLY = NoValue("it takes too much time or memory")
_NO_LIBRARY = NoValue(
    "the CEL library, cel-expr-python, is not installed",
    remedy="install it, or run schedlint on a Python and a platform for which it has a wheel (see docs/admission.md)",
)
_ONE_AT_A_TIME = threading.Lock()


class CelEvaluator:
    """All of its evaluations share one allowance of time."""

    def __init__(self) -> None:
        self._seconds_left: float = CEL_SECONDS_A_SCENARIO
        self._too_costly: set[object] = set()
        self._has_library = find_spec("cel_expr_python") is not None

    def evaluate(self, evaluation: Evaluation) -> list[Any]:
        """A plain value or a `NoValue` for each expression."""
        if not self._has_library:
            return [_NO_LIBRARY] * len(evaluation.expressions)
        program, results = (evaluation.expressions, evaluation.variables), None
        if self._seconds_left > 0 and program not in self._too_costly:
            started = time.monotonic()
            results = _answer(pickle.dumps(evaluation))
            self._seconds_left -= time.monotonic() - started
        if results is None:
            self._too_costly.add(program)
        return results or [_TOO_COSTLY] * len(evaluation.expressions)


@cache
def readings(inspection: Inspection) -> list[Reading | NoValue]:
    """Compiles, and evaluates nothing."""
    count = len(inspection.variables) + len(inspection.expressions)
    if find_spec("cel_expr_python") is None:
        return [_NO_LIBRARY] * count
    return _answer(pickle.dumps(inspection)) or [_TOO_COSTLY] * count


@cache
def _engine(_parent: int) -> "subprocess.Popen[bytes]":
    """A forked worker must not share its parent's."""
    command = [sys.executable, "-c", _START, *filter(None, sys.path)]
    engine = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    atexit.register(_stop, engine)
    return engine


def _stop(engine: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError), engine:
        engine.kill()


@lru_cache(maxsize=1024)
def _answer(question: bytes) -> list[Any] | None:
    """None if the engine died of it."""
    with _ONE_AT_A_TIME:
        engine = _engine(os.getpid())
        assert engine.stdin and engine.stdout
        try:
            engine.stdin.write(question)
            engine.stdin.flush()
            return list(pickle.load(engine.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            _stop(engine)
            _engine.cache_clear()
            return None
