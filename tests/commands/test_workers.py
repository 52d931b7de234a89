"""A run gives the same report in one process and in several."""

import os
import signal
from collections import Counter

import pytest

from schedlint.workers import share_jobs
from tests.builders import budget, cluster, crowded, joined, pool, recreated, without_requests


@pytest.mark.parametrize("paths", [["t0", "t1", "t2"], ["."]])
def test_workers_give_the_same_report_as_one_process(project, paths):
    project.write("cluster.yaml", cluster(pool(2)))
    for number in range(210):
        project.write(f"t{number % 3}/{number}.yaml", without_requests(f"app{number}", replicas=0 if number > 9 else 1))
    project.write("t1/web.yaml", crowded())
    targets = ", ".join(f"{{name: {path}, paths: {path}}}" for path in paths)
    project.write(".schedlint.yaml", f"inventory: cluster.yaml\ntargets: [{targets}]")
    alone, together = (project.check("--jobs", jobs) for jobs in (1, 2))
    assert alone.one("anti-affinity-exceeds-domains")["line"] == 5
    assert together == alone


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_jobs_of_a_worker_that_dies_are_done_again(is_killed):
    parent, (has_started, start) = os.getpid(), os.pipe()

    def job(index):
        if os.getpid() == parent:
            return os.read(has_started, 1) and "parent"
        os.write(start, b"..")
        return os.kill(os.getpid(), signal.SIGKILL) if is_killed else "worker"

    doers = share_jobs(job, 2, 2)
    assert (len(doers), "worker" in doers) == (2, not is_killed)


@pytest.mark.parametrize("jobs", [1, 2])
def test_fixes_are_tried_for_the_first_twenty_causes_of_the_whole_run(project, monkeypatch, jobs):
    monkeypatch.setattr("schedlint.commands.check._FILES_WORTH_WORKERS", 1)
    project.write("cluster.yaml", cluster(pool(1)))
    project.write("app.yaml", joined(*(recreated(f"app{number}", pod=f"nodeName: n{number}") for number in range(8))))
    targets = ", ".join(f"{{name: {name}, paths: app.yaml}}" for name in "abcd")
    project.write(".schedlint.yaml", f"inventory: cluster.yaml\ntargets: [{targets}]")
    found = project.check("--jobs", jobs).loud
    assert Counter(finding["target"] for finding in found if finding["changes"]) == {"a": 8, "b": 8, "c": 4}
    assert (len(found), all(finding["fixes"] for finding in found)) == (32, True)
    assert "= fix (checked in a): " in project.run("check").stdout


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_costly_cause_uses_up_the_fixes_of_the_whole_run(project, monkeypatch, jobs):
    """One try is cheap but for its orders and drains, and each target alone would stay within the limit."""
    monkeypatch.setattr("schedlint.commands.check._FILES_WORTH_WORKERS", 1)
    monkeypatch.setattr("schedlint.commands.fix.tries.FIX_EFFORT", 400)
    project.write("cluster.yaml", cluster(pool()))
    project.write("app.yaml", joined(crowded(replicas=4), recreated("api", 9), budget(app="api")))
    targets = ", ".join(f"{{name: {name}, paths: app.yaml}}" for name in "abc")
    project.write(".schedlint.yaml", f"inventory: cluster.yaml\ntargets: [{targets}]")
    found = project.check("--jobs", jobs).of("anti-affinity-exceeds-domains")
    assert [bool(finding["changes"]) for finding in found] == [True, False, False]
