import json
import os
from html.parser import HTMLParser

import pytest

from tests.builders import ZONE, bare_pod, budget, cluster, joined, node_preference, pool, without_requests, workload

ON = ("app.yaml", "-i", "cluster.yaml")
WEB = "Deployment/default/web"
AGENT = workload("agent", kind="DaemonSet")


def simulate(project, manifests, *what_ifs, inventory=None):
    """The JSON of the one target; the other formats must run too."""
    project.write("app.yaml", manifests)
    project.write("cluster.yaml", inventory or cluster(pool()))
    runs = [project.run("simulate", *ON, *what_ifs, "--format", form) for form in ("json", "text", "html")]
    assert [ran.status for ran in runs] == [0, 0, 0], runs[0].stderr
    (target,) = json.loads(runs[0].stdout)["targets"]
    return target


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_pods_and_fullness(project):
    target = simulate(project, workload(replicas=4, cpu="3"))
    assert [node["pods"] for node in target["nodes"]] == [{WEB: 1}] * 3
    assert target["summary"]["usage"]["cpu"] == {"requested": 9, "allocatable": 12, "percent": 75, "text": "9 of 12"}
    assert target["summary"]["qos"] == {"Burstable": 3}
    assert target["workloads"][0]["zones"] == {"a": 1, "b": 1, "c": 1}
    (pending,) = target["pending"]
    assert pending["event"].startswith("0/3 nodes are available: 3 Insufficient cpu.")
    assert pending["reasons"] == [
        {"nodes": 3, "detail": "needs 3 CPU; the emptiest has 1 free; of their 12, web holds 9"}
    ]
    assert "insufficient-capacity" in [finding["rule"] for finding in target["findings"]]


def test_a_drain_moves_pods_but_not_daemons(project):
    target = simulate(project, joined(AGENT, workload(replicas=3)), "--drain", "workers-1")
    assert target["moved"] == [{"object": WEB, "from": {"workers-1": 1}, "to": {"workers-2": 1}}]
    assert (target["nodes"][0]["state"], target["nodes"][0]["pods"]) == ("drained", {"DaemonSet/default/agent": 1})


def test_a_budget_refuses_a_drain_until_the_workload_is_scaled(project):
    manifests = joined(workload(replicas=3), budget("minAvailable: 3", name="web"))
    (refused,) = simulate(project, manifests, "--drain", "workers-2")["refused"]
    assert refused["reason"] == "PodDisruptionBudget default/web needs 3 pods up, and has 3"
    target = simulate(project, manifests, "--drain", "workers-2", "--scale", "deploy/web=4")
    assert target["whatIfs"] == ["scale Deployment default/web to 4", "drain workers-2"]
    assert (target["refused"], target["workloads"][0]["placed"], target["nodes"][1]["pods"]) == ([], 4, {})


def test_losses_add_up(project):
    manifests = joined(bare_pod("bare", cpu=None), AGENT, workload(replicas=3, cpu="1500m"))
    target = simulate(project, manifests, "--lose", "topology.kubernetes.io/zone=a", "--lose", "workers-2")
    assert [(row["status"], row["placed"], row["desired"]) for row in target["workloads"]] == [
        ("down", 0, 1),
        ("fits", 1, 1),
        ("pending", 2, 3),
    ]
    assert target["pending"][0]["reasons"][0] == {"nodes": 2, "detail": "lost"}
    assert target["down"] == [{"object": "Pod/default/bare", "pods": 1, "reason": "no controller replaces it"}]
    assert (target["summary"]["pods"], target["summary"]["lost"], target["summary"]["pending"]) == (3, 2, 1)


def test_a_pod_that_tolerates_the_loss_is_down(project):
    target = simulate(project, workload(pod="tolerations: [{operator: Exists}]"), "--lose", "workers-1")
    assert (target["workloads"][0]["status"], target["moved"]) == ("down", [])
    assert "tolerates" in target["down"][0]["reason"]


def test_a_pool_grows(project):
    target = simulate(
        project, workload(cpu="3"), "--scale", "deploy/web=3", inventory=cluster(pool("{min: 1, max: 5}"))
    )
    assert target["grown"] == [{"pool": "workers", "nodes": ["workers-2", "workers-3"], "for": [WEB]}]
    assert [node["state"] for node in target["nodes"]] == ["ready", "added", "added"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("--drain", "worker-1"), 'did you mean "workers-1"?'),
        (("--lose", "topology.kubernetes.io/zone=x"), "no node has the label"),
        (("--lose", "workers-1", "--drain", "workers-1"), "cannot be drained"),
        (("--scale", "deploy/web"), "is not KIND/NAME=N"),
        (("--scale", "deploy/web=-1"), "is not KIND/NAME=N"),
        (("--scale", "deploy/wep=1"), f"did you mean {WEB}?"),
        (("--scale", "ds/agent=1"), "has no replica count"),
        (("--output", "app.yaml"), "is not overwritten"),
    ],
)
def test_bad_usage(project, arguments, error):
    project.write("app.yaml", joined(AGENT, workload()))
    project.write("cluster.yaml", cluster(pool()))
    ran = project.run("simulate", *ON, *arguments)
    assert (ran.status, ran.stdout) == (2, "")
    assert error in ran.stderr


def test_it_needs_an_inventory(project):
    project.write("app.yaml", workload())
    ran = project.run("simulate")
    assert ran.status == 2
    assert "simulate needs an inventory" in ran.stderr


def test_unread_input_is_listed(project):
    target = simulate(project, joined(workload(), "apiVersion: v1\nkind: Pod\nmetadata: [\n"))
    assert target["notChecked"][0].startswith("app.yaml:")


def test_500_nodes_fit_a_screen(project):
    simulate(project, workload(replicas=600), inventory=cluster(pool(500)))
    text = project.run("simulate", *ON, env={"COLUMNS": "80"}).stdout.splitlines()
    assert len(text) < 35
    assert max(map(len, text)) <= 80


def test_the_page_draws_every_node_and_loads_nothing(project):
    simulate(project, workload(replicas=4))
    assert project.run("simulate", *ON, "--format", "html", "--output", "page.html").stdout == ""
    tags = Parsed(project.read("page.html")).tags
    assert sum(attributes.get("class") == "node ready" for _, attributes in tags) == 3
    pods = [attributes["title"] for _, attributes in tags if attributes.get("class") == "pod"]
    assert sorted(title.split()[0] for title in pods) == ["1", "1", "2"]
    assert not [tag for tag, attributes in tags if {"src", "href"} & set(attributes)]


def test_the_page_has_pending_pods_first_and_each_pool_before_and_after(project):
    tainted = pool(1, name="db", zones="a", more="taints: ['db:NoSchedule']")
    simulate(project, workload(replicas=3, cpu="3"), inventory=cluster(pool(), tainted))
    page = Parsed(project.run("simulate", *ON, "--lose", "zone=b", "--format", "html").stdout)
    classes = [attributes.get("class") for _, attributes in page.tags]
    assert classes.index("panel bad") < classes.index("tiles")
    assert (classes.count("pool"), classes.count("zone")) == (2, 4)
    for words in ("Pending0 → 1", "Fullest by CPU75%", "b lost1 node → 0 nodes, 1 pod → 0 pods"):
        assert words in page.text


def test_users_text_stays_text(project):
    odd = "[bold]:smile:</h1><u title='\">\x1b[31m"
    named = cluster(pool(), fields=f"name: {json.dumps(odd)}")
    simulate(project, workload(pod=f"initContainers: [{{name: {json.dumps(odd)}, image: x}}]"), inventory=named)
    spelt = odd.replace("\x1b", "\\x1b")
    text = project.run("simulate", *ON).stdout
    assert spelt in text
    assert "\x1b" not in text + project.run("explain", "deploy/web", *ON).stdout
    page = Parsed(project.run("simulate", *ON, "--format", "html").stdout)
    assert spelt in page.text
    assert "u" not in [tag for tag, _ in page.tags]


def test_preferences_show_on_a_cluster_that_check_only_samples(project):
    prefers = node_preference(f"{ZONE} In c", weight=100)
    project.write("app.yaml", joined(workload("bulk", replicas=5000, cpu="1m"), workload(replicas=2, pod=prefers)))
    project.write("cluster.yaml", cluster(pool(150, zones="a, b, c, d, e, f, g, h, i, j")))
    view = json.loads(project.run("simulate", "-i", "cluster.yaml", "--format", "json").stdout)
    assert view["targets"][0]["workloads"][1]["zones"] == {"c": 2}


@pytest.mark.parametrize("command", [["simulate"], ["explain", "deploy/web"]])
def test_a_pipe_that_can_be_read_only_once_is_enough(project, command):
    project.write("cluster.yaml", cluster(pool()))
    reading, writing = os.pipe()
    os.write(writing, without_requests().encode())
    os.close(writing)
    ran = project.run(*command, f"/dev/fd/{reading}", "-i", "cluster.yaml", "--format", "json")
    os.close(reading)
    assert (ran.status, "missing-requests" in ran.stdout) == (0, True)
