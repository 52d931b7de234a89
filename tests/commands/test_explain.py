import json

import pytest

from tests.builders import (
    ZONE,
    apart,
    attach_limit,
    bare_pod,
    beside,
    claim,
    cluster,
    job,
    joined,
    limit_range,
    mount,
    node_preference,
    pool,
    priority_class,
    quota,
    spread,
    storage_class,
    workload,
)

MIXED = cluster(
    pool(2, cpu=2, memory="8Gi", zones="a, b", more="labels: {disk: hdd}"),
    pool(1, name="db", cpu=8, memory="32Gi", zones="c", more="taints: ['dedicated=db:NoSchedule']"),
)
URGENT = priority_class("urgent", 1000)
ON = ("app.yaml", "-i", "cluster.yaml")


def explain(project, manifests, inventory=MIXED, name="deploy/web"):
    """The JSON; the text must run too."""
    project.write("app.yaml", manifests)
    project.write("cluster.yaml", inventory)
    assert project.run("explain", name, *ON).status == 0
    return json.loads(project.run("explain", name, *ON, "--format", "json").stdout)


def failures(view):
    return {
        ",".join(group["nodes"]): [result["detail"] for result in group["filters"] if not result["passed"]]
        for group in view["attempt"]["groups"]
    }


def test_a_pending_pod_gets_the_arithmetic_of_every_node(project):
    view = explain(project, workload(replicas=3, cpu="1500m"))
    assert (view["status"], view["placed"], view["attempt"]["replica"]) == ("pending", 2, 3)
    assert failures(view) == {
        "workers-1,workers-2": ["needs 1.5 CPU; the emptiest has 0.5 free; of their 4, web holds 3"],
        "db-1": ["does not tolerate the taint dedicated=db:NoSchedule"],
    }
    assert view["event"] == project.check(*ON).row("Deployment/default/web")["event"]
    assert "priority below 0, and there is none on the 2 nodes where it could help" in view["attempt"]["preemption"]
    assert view["placement"]["zones"] == {"a": 1, "b": 1}
    assert [finding["rule"] for finding in view["findings"] if finding["severity"] == "error"] == [
        "insufficient-capacity"
    ]


def test_every_failing_filter_is_shown_not_only_the_first(project):
    assert failures(explain(project, workload(cpu="3", pod="nodeSelector: {disk: ssd}"))) == {
        "workers-1,workers-2": [
            "its nodeSelector needs disk=ssd (here it is hdd)",
            "needs 3 CPU; even an empty node has only 2",
        ],
        "db-1": [
            "does not tolerate the taint dedicated=db:NoSchedule",
            "its nodeSelector needs disk=ssd (no such label here)",
        ],
    }


def test_a_spread_shows_its_counts(project):
    assert failures(explain(project, workload(replicas=3, pod=spread())))["workers-1,workers-2"] == [
        "this pod would make 2 in its zone while c has 0, and the spread rule allows a gap of 1"
    ]


def test_the_pod_that_repels_is_named(project):
    view = explain(project, joined(workload("cache", pod=apart()), workload()))
    assert failures(view)["workers-1"] == [
        "this node has a pod of cache, which refuses to share it with pods labelled app=web"
    ]
    assert view["best"] == ["workers-2"]


def test_a_pod_that_waits_for_a_later_one_is_shown_once_that_runs(project):
    view = explain(project, joined(workload(pod=beside("cache")), workload("cache")))
    assert (view["status"], view["best"]) == ("fits", ["workers-1"])


def test_best_is_scored_before_any_replica_is_bound_and_over_all_nodes(project):
    view = explain(project, workload(replicas=7), cluster(pool(500)))
    assert len(view["best"]) == 500
    text = project.run("explain", "deploy/web", *ON, env={"COLUMNS": "80"}).stdout.splitlines()
    assert len(text) < 50
    assert max(map(len, text)) <= 80


def test_scores_are_weighted(project):
    view = explain(project, workload(pod=node_preference(f"{ZONE} In b", weight=5)))
    best, other = view["scores"]["rows"]
    assert view["best"] == best["nodes"] == ["workers-2"]
    assert (view["scores"]["weights"]["NodeAffinity"], best["total"] - other["total"]) == (2, 200)


def test_preemption_names_its_victims(project):
    old = bare_pod("old", cpu=3, pod="nodeName: workers-1")
    manifests = joined(URGENT, workload(cpu="2", pod="priorityClassName: urgent"))
    (preemption,) = explain(project, manifests, cluster(pool(1), objects=[old]))["preemptions"]
    assert (preemption["victim"], preemption["nodes"]) == ("Pod/default/old", {"workers-1": 1})


def test_requests_show_where_they_come_from(project):
    defaults = limit_range("defaultRequest: {memory: 32Mi}", name="defaults")
    starting = """
        initContainers:
          - {name: migrate, image: x, resources: {requests: {cpu: "1"}}}
          - {name: proxy, image: x, restartPolicy: Always, resources: {limits: {cpu: 50m}}}
    """
    pod = explain(project, joined(defaults, workload(pod=starting)))["pod"]
    assert pod["requests"] == {
        "cpu": {
            "amount": "1",
            "arithmetic": "start-up needs 1 (init migrate 1), more than app 100m + sidecar proxy 50m (from its limit)",
        },
        "memory": {"amount": "96Mi", "arithmetic": "app 64Mi + sidecar proxy 32Mi (by default)"},
    }
    assert "LimitRange default/defaults" in pod["defaults"][0]
    assert pod["qosClass"] == "Burstable"


def test_refusals(project):
    view = explain(project, joined(quota("requests.cpu: 250m"), workload(replicas=3)))
    assert (view["status"], view["placed"]) == ("rejected", 2)
    assert view["remarks"] == [
        "ResourceQuota default/team admits 2 of 3 pods: 200m of 250m requests.cpu is used, and a pod takes 100m"
    ]
    view = explain(project, workload(pod="nodeSelektor: {a: b}"))
    assert (view["status"], view["pod"], view["best"]) == ("rejected", None, [])
    assert "nodeSelektor" in view["remarks"][0]


def test_without_an_inventory_the_pod_is_still_shown(project):
    project.write("app.yaml", workload())
    text = project.run("explain", "deploy/web").stdout
    assert "There is no inventory" in text
    assert "cpu 100m: app 100m" in text


@pytest.mark.parametrize("name", ["Deployment/web", "DEPLOY/Web", "deployments.apps/web", "deploy/default/web"])
def test_names_are_taken_as_kubectl_spells_them(project, name):
    assert explain(project, workload(), name=name)["object"] == "Deployment/default/web"


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("web", "is not KIND/NAME"),
        ("deploy/wep", "did you mean Deployment/default/web?"),
        ("sts/web", "did you mean Deployment/default/web?"),
        ("pod/web-7d9f8b6c5-x2k4q", "did you mean Deployment/default/web?"),
        ("deploy/api", "name one of Deployment/a/api, Deployment/b/api"),
        ("priorityclass/urgent", "has no pod template"),
    ],
)
def test_a_wrong_name_gets_advice(project, name, error):
    apis = [workload("api", namespace=namespace) for namespace in "ab"]
    project.write("app.yaml", joined(URGENT, workload(), *apis))
    ran = project.run("explain", name)
    assert (ran.status, ran.stdout) == (2, "")
    assert error in ran.stderr


def test_a_workload_in_two_targets_needs_one_chosen(project):
    project.write(".schedlint.yaml", "version: 1\ntargets: [{name: dev, paths: [dev]}, {name: prod, paths: [prod]}]")
    project.write("dev/app.yaml", workload(replicas=1))
    project.write("prod/app.yaml", workload(replicas=5))
    assert "dev (dev/app.yaml), prod (prod/app.yaml)" in project.run("explain", "deploy/web").stderr
    assert (
        json.loads(project.run("explain", "deploy/web", "--target", "prod", "--format", "json").stdout)["desired"] == 5
    )


ZONAL_VOLUME = """
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk, labels: {topology.kubernetes.io/zone: z}}
spec: {storageClassName: disk, accessModes: [ReadWriteOnce], capacity: {storage: 5Gi},
       csi: {driver: d, volumeHandle: h}}
"""
ONLY_ZONE_Z = "allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [z]}]}]"


@pytest.mark.parametrize(
    ("objects", "detail"),
    [
        (
            joined(storage_class(), claim(mode="ReadWriteOncePod")),
            "only one pod at a time can use claim data, and web does",
        ),
        (
            joined(storage_class(more=ONLY_ZONE_Z), claim()),
            "the disk of claim data can be made in zone z; workers-1 is in a",
        ),
        (
            joined(ZONAL_VOLUME, storage_class(), claim(more="volumeName: disk")),
            "the disk of claim data is in zone z; workers-1 is in a",
        ),
        (joined(attach_limit(0), storage_class(), claim()), "a node attaches at most 0 volumes of disk.example.com"),
    ],
    ids=["one-pod", "topology", "zone", "attachments"],
)
def test_volumes(project, objects, detail):
    view = explain(project, workload(replicas=2, pod=mount()), joined(cluster(pool(1)), objects))
    assert failures(view) == {"workers-1": [detail]}


def test_a_daemon_set_is_shown_only_against_the_nodes_that_lack_its_pod(project):
    agent = workload(kind="DaemonSet", cpu="3", pod="tolerations: [{operator: Exists}]")
    view = explain(project, agent, name="ds/web")
    assert (view["placed"], view["desired"], list(failures(view))) == (1, 3, ["workers-1,workers-2"])


def test_a_cron_job_is_shown_while_its_pods_run(project):
    view = explain(project, job("nightly", 3, cpu=2, cron=True), name="cj/nightly")
    assert (view["placed"], view["placement"]["zones"]) == (2, {"a": 1, "b": 1})
    assert "2 Insufficient cpu" in view["event"]


PORT = "initContainers: [{name: p, image: p, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 80}]}]"


@pytest.mark.parametrize(
    ("spec", "detail"),
    [
        (PORT, "needs port 80/TCP of the node, which is taken by web"),
        (
            apart(),
            "only one web pod may run on a node, and this node has one",
        ),
        (spread(key="rack"), "its spread rule needs the label rack, which is missing"),
    ],
    ids=["port", "anti-affinity", "spread"],
)
def test_a_filter_names_what_is_in_the_way(project, spec, detail):
    view = explain(project, workload(replicas=2, pod=spec), cluster(pool(1)))
    assert detail in failures(view)["workers-1"]
