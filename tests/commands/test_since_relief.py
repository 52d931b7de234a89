"""`check --since` on an overfull cluster, where the change asks for no more room."""

import pytest

from tests.builders import cluster, joined, pool, recreated, workload
from tests.commands.test_since import SINCE, change, commit, repo, statuses

__all__ = ["repo"]


def test_a_file_that_moves_changes_only_who_loses(repo):
    repo.write("a.yaml", recreated("first", 3, cpu="2500m"))
    repo.write("b.yaml", recreated("second", 3, cpu="2500m"))
    commit()
    (repo.root / "a.yaml").rename(repo.root / "c.yaml")
    checked = repo.check(*SINCE)
    assert (checked.status, statuses(checked)) == (0, [("existing", "first"), ("existing", "second")])


def test_a_node_that_is_too_little_help_brings_nothing_new(repo):
    repo.write("app.yaml", joined(workload("agent", kind="DaemonSet", cpu="2"), recreated(cpu="2500m")))
    checked = change(repo, cluster(pool(2)), cluster(pool(3)), file="cluster.yaml")
    assert (checked.status, statuses(checked)) == (0, [("existing", "web")])


def test_a_node_that_cures_a_shortage_is_not_blamed_for_the_next_update(repo):
    repo.write("app.yaml", workload(replicas=3, cpu="3"))
    checked = change(repo, cluster(pool(2)), cluster(pool(3)), file="cluster.yaml")
    assert (checked.status, [(found["status"], found["rule"]) for found in checked.loud]) == (
        0,
        [("existing", "rollout-stalls")],
    )
    assert [old["rule"] for old in checked.report["cured"]] == ["insufficient-capacity"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("cluster.yaml", cluster(pool(1))),
        ("more.yaml", recreated("more", cpu="3")),
        ("app.yaml", recreated(replicas=4, cpu="3")),
    ],
)
def test_less_room_or_more_demand_is_still_new(repo, file, text):
    repo.write("app.yaml", recreated(replicas=3, cpu="3"))
    commit()
    repo.write(file, text)
    assert repo.check(*SINCE).status == 1


def test_a_new_workload_that_finds_a_place_does_not_inherit_a_shortage(repo):
    full = joined(recreated("first", 2, cpu="2500m"), recreated("second", 2, cpu="2"))
    checked = change(repo, full, joined(full, workload(cpu="50m")))
    assert (checked.status, statuses(checked)) == (0, [("existing", "second")])
    repo.write("app.yaml", joined(recreated(cpu="3"), full))
    assert repo.check(*SINCE).status == 1
