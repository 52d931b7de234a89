"""`explain` opens with the verdict, the cause and a fix."""

import json

import pytest

from tests.builders import (
    ZONE,
    apart,
    autoscaler,
    bare_pod,
    beside,
    budget,
    claim,
    cluster,
    crowded,
    joined,
    limit_range,
    local_volume,
    mount,
    node,
    node_pool,
    node_preference,
    pool,
    quota,
    recreated,
    spread,
    storage_class,
    unquoted,
    with_ignore,
    workload,
)
from tests.support import REPOSITORY

THREE = cluster(pool())
TAINTED = "taints: ['dedicated=db:NoSchedule'], labels: {pool: db}"
PORT = "ports: [{containerPort: 80, hostPort: 80}]"
HOSTS = spread(key="kubernetes.io/hostname")
DISK_IN_C = (storage_class(), local_volume("disk", ZONE, "c"), claim(more="volumeName: disk"))

# Manifests, the inventory, and then the verdict, the cause and a word of the first fix.
CAUSES = {
    "no room": (
        joined(recreated("api", 3, cpu="2500m"), recreated(cpu="1200m", replicas=1)),
        cluster(pool(cpu="3620m")),
        "its pod is Pending",
        "It needs 1.2 CPU; the emptiest of the workers nodes has 1.12 free. Of their 10.9, api holds 7.5.",
        "node",
    ),
    "too big": (
        recreated(cpu="6"),
        THREE,
        "its pod is Pending",
        "It needs 6 CPU; the largest node that it can use, workers-1, has 4 for pods.",
        "cpu",
    ),
    "anti-affinity": (
        crowded(replicas=4),
        THREE,
        "1 of 4 pods Pending",
        "Only one web pod may run on a node, and all three nodes that it can use have one.",
        "node",
    ),
    "spread over tainted nodes": (
        recreated(replicas=4, pod=HOSTS),
        cluster(pool(), pool(4, name="db", more=TAINTED)),
        "1 of 4 pods Pending",
        "The spread rule counts four tainted nodes that this pod cannot use, so each other node takes only one pod.",
        "nodeTaintsPolicy",
    ),
    "spread without the label": (
        recreated(pod=spread(key="rack")),
        THREE,
        "its pod is Pending",
        "Its spread rule tells racks apart by the label rack, and no node that it can use has that.",
        "",
    ),
    "volume": (
        joined(recreated(pod=mount()), *DISK_IN_C),
        cluster(pool(2, name="spot", zones="a, b")),
        "its pod is Pending",
        "Its disk is in zone c; the spot nodes are in a and b.",
        'add 1 node to pool "spot", in c',
    ),
    "selector": (
        recreated(pod="nodeSelector: {disk: ssd}"),
        cluster(pool(more="labels: {disk: hdd}")),
        "its pod is Pending",
        "It needs a node with disk=ssd, but the nodes have disk=hdd.",
        "",
    ),
    "taint": (
        recreated(pod="nodeSelector: {pool: db}"),
        cluster(pool(), pool(2, name="db", more=TAINTED)),
        "its pod is Pending",
        "Every node that suits it keeps pods out with a taint that it does not tolerate: "
        "the db nodes have dedicated=db:NoSchedule.",
        "tolerat",
    ),
    "cordon": (
        recreated(),
        node("only", spec="{unschedulable: true}"),
        "its pod is Pending",
        "Every node that suits it is cordoned, and so takes no new pods: only.",
        "uncordon",
    ),
    "host port": (
        recreated(replicas=4, container=PORT),
        THREE,
        "1 of 4 pods Pending",
        "It needs port 80/TCP of the node itself, and on the workers nodes that is taken by another of its pods.",
        "node",
    ),
    "affinity": (
        recreated(pod=beside("cache")),
        THREE,
        "its pod is Pending",
        "It must share a node with a pod labelled app=cache, and no known pod is.",
        "affinity",
    ),
    "nodeName": (
        recreated(pod="nodeName: gone"),
        THREE,
        "its pod is Pending",
        "It is tied to a node gone, and there is none.",
        "nodeName",
    ),
    "unreadable preference": (
        recreated(pod=node_preference("size Gt big")),
        THREE,
        "its pod is Pending",
        "The scheduler cannot read this node preference, and gives up whenever it has two nodes to choose from.",
        "",
    ),
    "several": (
        recreated(cpu="2", container=PORT),
        joined(
            node("a"), node("b"), bare_pod("big", cpu=3, pod="nodeName: a"), bare_pod(container=PORT, pod="nodeName: b")
        ),
        "its pod is Pending",
        "Each node that it can use has something against it: "
        "on b, its host port is taken; on a, it finds too little CPU free.",
        "node",
    ),
    "Karpenter": (
        recreated(),
        node_pool(taints="[{key: gpu, effect: NoSchedule}]"),
        "its pod is Pending",
        'Karpenter makes no node for it: NodePool "general" has the taint gpu:NoSchedule.',
        "tolerat",
    ),
    "ignored": (
        with_ignore(crowded(replicas=2), "anti-affinity-exceeds-domains"),
        cluster(pool(1)),
        "1 of 2 pods Pending",
        "Only one web pod may run on a node, and the only node that it can use has one.",
        "preferred",
    ),
    "refused object": (
        unquoted(),
        THREE,
        "refused",
        "nodeSelector.version must be a string, but kubectl reads 1.10 as the number 1.1",
        '"1.10"',
    ),
    "ignored refusal": (
        joined(limit_range("max: {cpu: 50m}"), with_ignore(recreated(), "limit-range-violation")),
        THREE,
        "refused",
        'LimitRange default/limits refuses its pods: container "app" requests 100m cpu, above the default limit of 50m',
        "limit",
    ),
    "quota": (
        joined(quota("pods: 2"), recreated(replicas=3)),
        THREE,
        "refused, with 2 of 3 pods placed",
        "ResourceQuota default/team allows 2 pods, and 3 is wanted: Deployment default/web 3 x 1.",
        "",
    ),
    "rollout": (
        workload(replicas=3, pod=apart()),
        THREE,
        "3 of 3 pods placed, but an update can stall",
        "An update needs room for one more pod. "
        "Only one web pod may run on a node, and all three nodes that it can use have one.",
        "maxUnavailable",
    ),
    "scale-up": (
        joined(crowded(replicas=2), autoscaler(2, 5)),
        THREE,
        "2 of 2 pods placed, but a scale-up can stall",
        "Only one web pod may run on a node, and all three nodes that it can use have one.",
        "",
    ),
    "drain": (
        joined(recreated(replicas=2), budget("minAvailable: 2")),
        THREE,
        "2 of 2 pods placed, but a drain of a node can hang",
        "A drain evicts pods only as far as PodDisruptionBudget default/guard allows, and 2 of 2 pods must stay up.",
        "maxUnavailable",
    ),
    "gate": (
        recreated(pod="schedulingGates: [{name: example.com/wait}]"),
        THREE,
        "1 pod gated",
        "No node is sought for a pod while it has scheduling gates: example.com/wait.",
        "schedulingGates",
    ),
    "placeholder": (
        recreated(pod="nodeSelector: {disk: '${DISK}'}"),
        THREE,
        "where its pods go is not known",
        'nodeSelector.disk holds a placeholder, "${DISK}"',
        "variables",
    ),
    "idle": (recreated(replicas=0), THREE, "it wants no pods", "It is scaled to 0.", "replicas"),
    "fits": (
        recreated(replicas=2),
        THREE,
        "2 of 2 pods placed",
        "Each pod finds a place; its rules allow the workers nodes.",
        "none is needed",
    ),
}


def explained(project, manifests, inventory, *arguments):
    project.write("app.yaml", manifests)
    project.write("cluster.yaml", inventory)
    return project.run("explain", "deploy/web", "app.yaml", "-i", "cluster.yaml", *arguments).stdout


@pytest.mark.parametrize(("manifests", "inventory", "verdict", "cause", "fix"), CAUSES.values(), ids=CAUSES)
def test_the_first_three_lines_give_the_cause_and_a_fix(project, manifests, inventory, verdict, cause, fix):
    first, second, third, *_ = explained(project, manifests, inventory).splitlines()
    assert (first, second) == (f"Deployment default/web: {verdict}", f"  why: {cause}")
    heading, _, advice = third.partition(": ")
    assert heading in ("  fix", "  fix (checked)")
    assert advice
    assert fix in advice


@pytest.mark.parametrize("name", ["no room", "spread over tainted nodes", "volume"])
def test_the_docs_show_real_causes(name):
    assert f"  why: {CAUSES[name][3]}\n" in (REPOSITORY / "docs/explain-and-simulate.md").read_text("utf-8")


def test_check_and_the_json_give_the_same_cause(project):
    manifests, inventory, verdict, cause, _ = CAUSES["anti-affinity"]
    answer = json.loads(explained(project, manifests, inventory, "--format=json"))["answer"]
    assert (answer["headline"], answer["cause"], answer["rule"]) == (verdict, cause, "anti-affinity-exceeds-domains")
    assert f"= why: {cause}\n" in project.run("check", "app.yaml", "-i", "cluster.yaml").stdout


def test_scores_are_shown_only_where_there_was_a_choice(project):
    prefers_b = node_preference(f"{ZONE} In b")
    assert "node affinity x2" in explained(project, recreated(pod=prefers_b), THREE)
    assert "Scores" not in explained(project, recreated(), THREE)
    assert "Scores" not in explained(project, recreated(cpu="6", pod=prefers_b), THREE, "--verbose")
    assert "Scores" not in explained(project, recreated(pod=prefers_b), cluster(pool(1)), "--verbose")


def test_a_large_group_names_its_largest_members(project):
    small = [recreated(f"small-{number}", cpu="200m") for number in range(9)]
    manifests = joined(*small, recreated("large", cpu="2"), recreated(cpu="1"))
    project.write("app.yaml", manifests)
    project.write("cluster.yaml", cluster(pool(1)))
    finding = project.check("app.yaml", "-i", "cluster.yaml").one("insufficient-capacity")
    assert finding["related"][0] == "Deployment/default/large"
    assert "large holds 2 and " in finding["notes"][0]


def test_a_workload_gets_checked_fixes_however_many_others_fail(project):
    others = (recreated(f"app{number}", pod=f"schedulerName: gone{number}") for number in range(21))
    inventory = cluster(pool(), fields="schedulers: [default-scheduler]")
    lines = explained(project, joined(*others, recreated(pod="schedulerName: lost")), inventory).splitlines()
    assert lines[2].startswith("  fix (checked): remove schedulerName")


def test_a_workload_that_would_not_survive_a_loss(project):
    project.write(".schedlint.yaml", "survive: [zone]")
    first, second, third, *_ = explained(project, recreated(replicas=3, cpu=3), THREE).splitlines()
    assert first == "Deployment default/web: 3 of 3 pods placed, but a loss of nodes can leave it short"
    assert "It needs 3 CPU" in second
    assert third.startswith('  fix (checked): add 2 nodes to pool "workers", in a, b')
