"""Times whole schedlint processes beside their peers, and exits 1 if a row misses its limit."""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from benchmarks.rows import ROWS, Maker, Row, Run

SCHEDLINT = str(Path(sys.executable).with_name("schedlint"))


class Measure(NamedTuple):
    cpu: float  # in seconds, with the processes that it started
    wall: float
    mebibytes: float  # the peak of the largest process


class Workbench:
    """Writes each repository once, and keeps a cache folder for it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._written: dict[Maker, tuple[Path, list[str]]] = {}

    def measure(self, run: Run) -> Measure:
        if run.make not in self._written:
            root = self._folder / str(len(self._written))
            self._written[run.make] = root, run.make(root).split()
        root, arguments = self._written[run.make]
        command, cache = list(run.program) or [SCHEDLINT, *arguments, *run.flags], root.with_suffix(".cache")
        if not run.is_second:
            shutil.rmtree(cache, ignore_errors=True)
        elif not cache.exists():
            _measure(command, root, cache)
        return _measure(command, root, cache)


def _measure(command: list[str], folder: Path, cache: Path) -> Measure:
    # An installed package has its bytecode, so compiling must not be part of the time.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["SCHEDLINT_CACHE_DIR"] = str(cache)
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in ((0, 1) if command[0] in (SCHEDLINT, "conftest") else (0,)):
        raise SystemExit(f"{' '.join(command)} exited with status {process.returncode}")
    return Measure(
        usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    )


def holds(row: Row, workbench: Workbench) -> bool:
    """Prints the row. The two commands take turns, so that a busy machine slows them alike."""
    rounds = [(workbench.measure(row.peer), workbench.measure(row.ours)) for _ in range(row.runs)]
    theirs, ours = (statistics.median(getattr(pair[side], row.clock) for pair in rounds) for side in (0, 1))
    mebibytes = max(measure.mebibytes for _, measure in rounds)
    is_within = ours / theirs <= row.most and mebibytes < row.most_mebibytes
    cells = (
        row.name,
        f"{row.ours.label}: {ours:.2f} s",
        f"{row.peer.label}: {theirs:.2f} s",
        row.clock,
        f"{ours / theirs:.2f}",
        f"{row.most:.3g}",
        f"{mebibytes:.0f} of {row.most_mebibytes} MiB",
        "ok" if is_within else "MISSED",
    )
    print(f"| {' | '.join(cells)} |", flush=True)
    return is_within


def main() -> int:
    names = ", ".join(row.name for row in ROWS)
    parser = argparse.ArgumentParser("python -m benchmarks.run", description=__doc__, epilog=f"rows: {names}")
    parser.add_argument(
        "patterns", nargs="*", default=["*"], metavar="ROW", help="a name, or a pattern such as 'growth-*'"
    )
    patterns = parser.parse_args().patterns
    if unknown := [pattern for pattern in patterns if not any(fnmatchcase(row.name, pattern) for row in ROWS)]:
        parser.error(f"no row is called {unknown[0]}; the rows are {names}")
    if missing := [program for program in ("conftest", "helm", "kustomize", "git") if not shutil.which(program)]:
        parser.error(f"{missing[0]} is not on PATH; see `make bench`")
    print("| row | schedlint | beside | time | ratio | at most | memory | result |\n" + "| --- " * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        workbench = Workbench(Path(folder))
        results = [holds(row, workbench) for row in ROWS if any(fnmatchcase(row.name, pattern) for pattern in patterns)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
