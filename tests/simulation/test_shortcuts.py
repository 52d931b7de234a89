"""What spares work on many small targets changes no result: the shared resting cluster, and the headroom."""

import random

import pytest

from schedlint.controlplane.resting import RestingCluster
from schedlint.simulation.headroom import Headroom
from tests import builders as b

CASES = 8


def rules(dice, name, others):
    other = dice.choice(others)
    own = [b.apart(name), b.spread(name), b.apart(name, required=False), b.spread(name, more="minDomains: 4")]
    shared = [b.apart(other), b.beside(other), b.apart(name, b.ZONE), b.spread(other), "priorityClassName: high"]
    return dice.choice(["", "", "", *own, *own[:2], dice.choice(shared), dice.choice([*shared, b.mount()])])


def write_case(project, dice):
    """A capture of twelve apps, and three targets, each of which adds an app or updates one."""
    nodes, apps = dice.choice([4, 6, 9, 18]), [f"app{number}" for number in range(12)]
    objects = [b.priority_class("high", 100), b.storage_class(), b.claim(), b.local_volume("disk")]
    objects += [b.quota("pods: 28")] if dice.random() < 0.15 else []
    is_plain = dice.random() < 0.5
    for app in apps:
        parts = {
            "cpu": dice.choice(["100m", "300m", "700m"]),
            "pod": "" if is_plain else rules(dice, app, [*apps, "new"]),
        }
        hosts = dice.sample(range(1, nodes + 1), 2)
        objects += (b.running(app, f"workers-{host}", host, **parts) for host in hosts)
        objects += [b.workload(app, 2, **parts)] if dice.random() < 0.5 else []
    project.write("cluster.yaml", b.cluster(b.pool(nodes, cpu=dice.choice([2, 4, 8])), objects=objects))
    for target in "abc":
        name = dice.choice(["new", "new", dice.choice(apps)])
        cpu = dice.choice(["100m", "500m", "1500m", "3"])
        documents = [b.workload(name, dice.choice([2, 3, 4]), cpu=cpu, pod=rules(dice, name, apps)), b.budget(app=name)]
        selector = dice.choice([name, name, dice.choice(apps)])
        documents.append(
            b.small("v1", "Service", "web", f"spec: {{selector: {{app: {selector}}}, ports: [{{port: 80}}]}}")
        )
        documents += (
            [b.workload("second", 2, cpu="1", pod=rules(dice, "second", [name]))] if dice.random() < 0.4 else []
        )
        project.write(f"{target}.yaml", b.joined(*documents))
    targets = ", ".join(f"{{name: {target}, paths: [{target}.yaml]}}" for target in "abc")
    project.write(".schedlint.yaml", f"version: 1\ninventory: cluster.yaml\ntargets: [{targets}]\n")


def noting(monkeypatch, owner, name, taken):
    real = getattr(owner, name)

    def noted(*arguments):
        answer = real(*arguments)
        taken.add((name, bool(answer)))
        return answer

    monkeypatch.setattr(owner, name, noted)


def test_the_shortcuts_change_no_report(project, monkeypatch):
    monkeypatch.setattr("schedlint.commands.check.MOST_ISSUES_WITH_FIXES", 0)  # trying fixes is most of the time
    taken = set()
    for seed in range(CASES):
        write_case(project, random.Random(seed))
        flags = ["--jobs=1", *(["--survive=node"] if seed % 4 == 0 else [])]
        with pytest.MonkeyPatch.context() as patch:
            for owner, name in ((Headroom, "rolls"), (Headroom, "drains"), (RestingCluster, "untouched")):
                noting(patch, owner, name, taken)
            quick = project.check(*flags)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Headroom, "applies", False)
            patch.setattr(RestingCluster, "untouched", lambda *_: None)
            patch.setattr(RestingCluster, "of", RestingCluster)
            assert quick == project.check(*flags), seed
        assert quick.report["internal_errors"] == [], seed
    assert len(taken) == 6
