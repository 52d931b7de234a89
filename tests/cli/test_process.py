"""How the program ends, whatever surrounds it."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from schedlint.checks.check import Check
from tests.builders import chart_file, cluster, crowded, joined, pool, without_requests, workload
from tests.support import REPOSITORY, SCHEDLINT

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def spawn(*arguments, env=None, **options):
    environment = {**os.environ, "PYTHONPATH": str(REPOSITORY), **(env or {})}
    return subprocess.Popen([*SCHEDLINT, *arguments], env=environment, **{**PIPES, **options})


def heed_ctrl_c():
    """A test run in the background inherits an ignored SIGINT, and under nohup an ignored SIGHUP."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def finish(process):
    stdout, stderr = process.communicate(timeout=60)
    return process.returncode, stdout, stderr


def test_version(project):
    assert project.run("--version").stdout.startswith("schedlint 0.")


def test_a_closed_pipe_ends_quietly(project):
    project.write("app.yaml", without_requests())
    reader, writer = os.pipe()
    os.close(reader)
    process = spawn("check", stdout=writer)
    os.close(writer)
    assert finish(process) == (141, None, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_report_that_cannot_be_printed_exits_2(project):
    project.write("app.yaml", workload())
    with Path("/dev/full").open("wb") as full:
        status, _, stderr = finish(spawn("check", stdout=full))
    assert (status, stderr) == (2, b"error: could not write the output: No space left on device\n")


def test_ctrl_c_exits_130(project):
    process = spawn("check", "-", stdin=subprocess.PIPE, preexec_fn=heed_ctrl_c)
    process.stdin.write(b"#" * 2**21)  # more than a pipe holds, so the program is reading when this returns
    process.send_signal(signal.SIGINT)
    assert finish(process) == (130, b"", b"interrupted\n")


@pytest.mark.parametrize(
    ("jobs", "send", "number", "status"),
    [
        (2, os.killpg, signal.SIGINT, 130),
        (2, os.kill, signal.SIGINT, 130),
        (2, os.kill, signal.SIGKILL, -9),
        (1, os.kill, signal.SIGTERM, -15),
        (2, os.kill, signal.SIGTERM, -15),
        (1, os.kill, signal.SIGHUP, -1),
        (2, os.killpg, signal.SIGHUP, -1),
    ],
)
def test_workers_and_their_programs_end_with_the_run(project, jobs, send, number, status):
    os.mkfifo("alive")
    project.write("bin/helm", "#!/bin/sh\nexec 3>alive\nsleep 0.5\necho >&3\nexec sleep 30\n").chmod(0o755)
    for name in "abc":
        project.write(f"{name}/Chart.yaml", chart_file(name))
    path = f"{project.root / 'bin'}{os.pathsep}{os.environ['PATH']}"
    process = spawn("check", "--jobs", str(jobs), env={"PATH": path}, start_new_session=True, preexec_fn=heed_ctrl_c)
    with Path("alive").open("rb", buffering=0) as alive:
        assert [alive.read(1) for _ in range(jobs)] == [b"\n"] * jobs
        send(process.pid, number)
        assert select.select([alive], [], [], 20)[0], "a helm is still running"
    ended, _, stderr = finish(process)
    assert (ended, b"Traceback" in stderr) == (status, False), stderr.decode()


def test_under_nohup_a_hangup_changes_nothing(project):
    process = spawn(
        "check", "-", stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    )
    process.stdin.write(workload().encode() + b"#" * 2**21)
    process.send_signal(signal.SIGHUP)
    assert finish(process)[0] == 0


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("step", ["schedlint.project.loading.read_object", "schedlint.checks.run.builtin_checks"])
def test_running_out_of_memory_exits_2_with_one_line(project, monkeypatch, step, jobs):
    def exhausting(*_):
        raise MemoryError

    monkeypatch.setattr(
        step, (lambda: [Check(exhausting, ("drain-blocks",))]) if step.endswith("checks") else exhausting
    )
    for name in "ab":
        project.write(f"{name}.yaml", workload(name))
    project.write(".schedlint.yaml", "targets: [{name: a, paths: [a.yaml]}, {name: b, paths: [b.yaml]}]")
    ran = project.run("check", "--jobs", jobs)
    assert ran == (2, "", "error: out of memory; check fewer files at once, or try --jobs 1\n")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("format_name", ["text", "json", "github", "sarif", "junit", "gitlab"])
def test_an_undecodable_file_name_is_reported(project, format_name):
    project.write(os.fsdecode(b"caf\xe9 \x1b[2J.yaml"), without_requests())
    ran = project.run("check", "--format", format_name)
    assert (ran.status, "caf" in ran.stdout, "\x1b" in ran.stdout) == (1, True, False)


def test_a_terminal_without_utf_8_gets_escapes(project):
    project.write("日本.yaml", without_requests())
    status, stdout, stderr = finish(spawn("check", env={"PYTHONIOENCODING": "ascii"}))
    assert (status, stderr, b"\\u65e5\\u672c.yaml" in stdout) == (1, b"", True)


def test_output_is_the_same_under_any_hash_seed(project):
    project.write("cluster.yaml", cluster(pool(2)))
    for name in "abcd":
        project.write(f"{name}.yaml", joined(crowded(name), without_requests()))
    runs = [spawn("check", "-i", "cluster.yaml", "--format", "sarif", env={"PYTHONHASHSEED": seed}) for seed in "12"]
    first, second = map(finish, runs)
    assert (first[0], first) == (1, second)


def test_output_goes_to_a_file_but_never_over_an_input(project):
    project.write("app.yaml", without_requests())
    assert project.run("check", "--format", "json", "--output", "report.json")[:2] == (1, "")
    assert json.loads(project.read("report.json"))["findings"]
    for path in ("app.yaml", "no/such/folder.json", "."):
        ran = project.run("check", "--output", path)
        assert (ran.status, path in ran.stderr) == (2, True)
    assert project.read("app.yaml") == without_requests()


def test_the_shell_completes_rule_ids(project):
    words = "schedlint check --select drain-blocks,missing-req"
    ran = project.run(env={"_SCHEDLINT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": "3"})
    assert ran.stdout == "plain,drain-blocks,missing-requests\n"


@pytest.mark.parametrize(("typed", "meant"), [("chek", "schedlint check"), ("app.yaml", "schedlint check app.yaml")])
def test_a_wrong_command_gets_a_hint(project, typed, meant):
    project.write("app.yaml", workload())
    ran = project.run(typed)
    assert (ran.status, f"Did you mean '{meant}'?" in ran.stderr) == (2, True)
