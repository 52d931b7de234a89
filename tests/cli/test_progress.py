"""The line of progress, on a real terminal."""

import os
import subprocess
import sys

import pytest

from schedlint import progress
from tests.builders import cluster, pool, workload
from tests.support import REPOSITORY

pty = pytest.importorskip("pty")
_AT_ONCE = "from schedlint.cli import main, output; output._QUIET_SECONDS = 0; main.main()"


@pytest.mark.parametrize("command", ["check", "simulate", "plan"])
def test_a_terminal_shows_what_a_run_waits_for_and_is_wiped(project, command):
    project.write("app.yaml", workload())
    screen, terminal = pty.openpty()
    pipe, sink = os.pipe()
    process = subprocess.Popen(
        [sys.executable, "-c", _AT_ONCE, command, "app.yaml", "--inventory", f"/dev/fd/{pipe}"],
        env={**os.environ, "PYTHONPATH": str(REPOSITORY), "TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=terminal,
        pass_fds=[pipe],
    )
    os.close(pipe)
    os.close(terminal)
    shown = b""
    with os.fdopen(sink, "w") as inventory:
        while b"reading " not in shown:
            shown += os.read(screen, 4096)
        inventory.write(cluster(pool()))
    stdout, _ = process.communicate(timeout=60)
    while not shown.endswith(b"\r\x1b[K"):
        shown += os.read(screen, 4096)
    os.close(screen)
    assert (process.returncode, b"\n" in shown, b"\r" in stdout) == (0, False, False)


def test_nothing_is_shown_without_a_terminal(project, monkeypatch):
    monkeypatch.setattr("schedlint.cli.output._QUIET_SECONDS", 0)
    project.write("app.yaml", workload())
    assert project.check().stderr == ""


def test_phases_nest_and_end():
    with progress.Phase("checking"):
        seen = [progress.current_phases() for _ in progress.tracked("draining nodes", "ab")]
    assert seen == [["checking", "draining nodes: 0 of 2"], ["checking", "draining nodes: 1 of 2"]]
    assert progress.current_phases() == []
