"""Checked fixes: the smallest of each kind is offered, and each one, once made, clears its finding."""

import pytest

from tests.builders import (
    apart,
    autoscaler,
    bare_pod,
    beside,
    budget,
    cluster,
    job,
    joined,
    pool,
    quota,
    recreated,
    spread,
    workload,
)
from tests.support import with_diff

ZONE = "topology.kubernetes.io/zone"
THREE = cluster(pool(3))
DATABASES = pool(1, name="db", zones="c", more="labels: {role: db}, taints: ['dedicated=db:NoSchedule']")
SURGING = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
# The manifests, the inventory, and one fix that must be offered.
CASES = {
    "one node to run and one to roll": (
        workload(replicas=3, pod=apart()),
        cluster(pool(2)),
        'add 2 nodes to pool "workers"',
    ),
    "nodes for room": (recreated(replicas=7, cpu=2), cluster(pool(2)), 'add 2 nodes to pool "workers"'),
    "a node in the thin zone": (
        recreated(replicas=6, cpu=1, pod=spread()),
        cluster(pool(2, zones="a, b"), pool(1, name="tiny", cpu=1, zones="c")),
        'add 1 node to pool "tiny"',
    ),
    "a higher pool maximum": (
        recreated(replicas=5, cpu=3),
        cluster(pool("{min: 1, max: 4}")),
        'add 1 node to pool "workers"',
    ),
    "toleration": (
        workload(pod="nodeSelector: {role: db}"),
        cluster(pool(), DATABASES),
        "add a toleration for dedicated=db:NoSchedule",
    ),
    "label value": (
        workload(pod="nodeSelector: {disk: sdd}"),
        cluster(pool(more="labels: {disk: ssd}")),
        'ask for disk: "ssd"',
    ),
    "label key": (
        workload(pod="nodeSelector: {disktyp: ssd}"),
        cluster(pool(more="labels: {disktype: ssd}")),
        "write disktype for disktyp",
    ),
    "taints policy": (
        recreated(replicas=4, pod=spread()),
        cluster(pool(2, zones="a, b"), DATABASES),
        "set nodeTaintsPolicy: Honor",
    ),
    "soft spread": (
        recreated(replicas=5, pod=spread(more="minDomains: 4")),
        THREE,
        "set whenUnsatisfiable: ScheduleAnyway",
    ),
    "soft anti-affinity": (workload(replicas=4, pod=apart()), THREE, "make the anti-affinity preferred"),
    "soft affinity": (
        workload(pod=beside("db")),
        cluster(pool(), fields="complete: [Pod]"),
        "make the affinity preferred",
    ),
    "cpu request": (recreated(replicas=6, cpu=3), THREE, "request at most 2 cpu"),
    "memory request": (recreated().replace("64Mi", "20Gi"), THREE, "request at most 16Gi memory"),
    "replicas": (recreated(replicas=6, pod=apart()), THREE, "run at most 3 replicas"),
    "replicas that can still roll": (workload(replicas=4, pod=apart()), THREE, "run at most 2 replicas"),
    "maxUnavailable": (workload(replicas=3, pod=apart()), THREE, "set maxUnavailable: 1"),
    "no surge": (workload(kind="DaemonSet", cpu=3, spec=SURGING), THREE, "set maxUnavailable: 1 and maxSurge: 0"),
    "update under a quota": (
        workload(replicas=2),
        cluster(pool(), objects=[quota('pods: "2"')]),
        "set maxUnavailable: 1",
    ),
    "autoscaler maximum": (
        joined(recreated(replicas=None), autoscaler(1, 9)),
        cluster(pool(), objects=[quota('pods: "3"')]),
        "set maxReplicas: 3",
    ),
    "a node in a zone that is not next": (
        recreated(replicas=2, cpu=3, pod=f"nodeSelector: {{{ZONE}: c}}"),
        THREE,
        'add 1 node to pool "workers", in c',
    ),
    "a node in a zone that has none": (
        recreated(replicas=3, cpu=3),
        cluster(pool(2, zones="a, b, c")),
        'add 1 node to pool "workers", in c',
    ),
    "a listed node": (
        recreated(replicas=2, cpu=3, pod=f"nodeSelector: {{{ZONE}: b}}"),
        cluster("{name: own, zones: [a, b], nodes: [one, two], allocatable: {cpu: 4, memory: 8Gi}}"),
        'add 1 node to pool "own", in b',
    ),
    "overlapping budgets": (
        joined(
            workload(replicas=2),
            workload("api", 2),
            budget("maxUnavailable: 1"),
            budget("minAvailable: 1", name="all").replace("{matchLabels: {app: web}}", "{}"),
        ),
        THREE,
        "leave app=web out of PodDisruptionBudget",
    ),
    "a budget over a Job": (
        joined(
            job("web", 3).replace("template:", "template:\n    metadata: {labels: {app: web}}"),
            budget("maxUnavailable: 1"),
        ),
        THREE,
        "set minAvailable: 2 in place of maxUnavailable",
    ),
    "budget": (
        joined(workload(replicas=2), budget("minAvailable: 2")),
        THREE,
        "set maxUnavailable: 1 in place of minAvailable",
    ),
    "one more replica": (joined(workload(), budget("minAvailable: 1")), THREE, "run 2 replicas"),
    "autoscaler minimum": (
        joined(workload(replicas=None), autoscaler(1, 3), budget("minAvailable: 1")),
        THREE,
        "set minReplicas: 2",
    ),
    "room for a drain": (
        joined(recreated(replicas=4, cpu=2), budget("maxUnavailable: 1")),
        cluster(pool(2)),
        "add 1 node",
    ),
    "scheduler": (
        workload(pod="schedulerName: gone"),
        cluster(pool(), fields="schedulers: [default-scheduler]"),
        "remove schedulerName",
    ),
    "nodeName": (bare_pod(pod="nodeName: gone"), THREE, "remove nodeName"),
    "many workloads": (
        joined(*(recreated(f"app{n}", cpu=2) for n in range(16))),
        THREE,
        'add 5 nodes to pool "workers"',
    ),
}


def finding_of(project, manifests, inventory):
    (finding,) = project.lint(manifests, "--ignore", "node-name-bypass", inventory=inventory).loud
    return finding


@pytest.mark.parametrize("case", CASES)
def test_the_smallest_fix_is_offered_and_every_offer_works(project, case):
    manifests, inventory, wanted = CASES[case]
    finding = finding_of(project, manifests, inventory)
    offered = [change["text"] for change in finding["changes"]]
    assert any(text.startswith(wanted) for text in offered), offered
    assert len(offered) <= 3
    assert finding["fixes"][: len(offered)] == offered
    for change in finding["changes"]:
        (diff,), files = change["diffs"], {"app.yaml": manifests, "cluster.yaml": inventory}
        files[diff["file"]] = with_diff(project.write(diff["file"], files[diff["file"]]).read_text(), diff)
        after = project.lint(files["app.yaml"], "--ignore", "node-name-bypass", inventory=files["cluster.yaml"])
        failures = [
            left["message"] for left in after.loud if left["severity"] == "error" or left["rule"] == finding["rule"]
        ]
        assert failures == [], change["text"]
        assert {row["verdict"] for row in after.report["workloads"]} == {"fits"}, change["text"]


def test_a_change_that_would_not_be_enough_is_not_offered(project):
    finding = finding_of(project, workload(cpu=9, pod="nodeSelector: {role: db}"), cluster(pool(), DATABASES))
    assert (finding["changes"], bool(finding["fixes"])) == ([], True)


def test_a_change_that_raises_a_new_error_is_not_offered(project):
    """A second replica would satisfy the budget, but there is no node for it."""
    finding = finding_of(project, joined(recreated(cpu=3), budget("minAvailable: 1")), cluster(pool(1)))
    assert [change["kind"] for change in finding["changes"]] == ["budget"]


def test_only_the_first_twenty_causes_get_checked_fixes(project):
    manifests = [recreated(f"app{number:02}", pod=f"schedulerName: gone{number}") for number in range(23)]
    checked = project.lint(joined(*manifests), inventory=cluster(pool(), fields="schedulers: [default-scheduler]"))
    assert [bool(finding["changes"]) for finding in checked.loud] == [True] * 20 + [False] * 3


def test_no_fix_edits_an_object_that_is_refused(project):
    """The cluster's autoscaler stays in force, since the manifests' is refused."""
    refused = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\nspec: [1]\n"
    checked = project.lint(
        joined(recreated(replicas=2, pod=apart()), refused), inventory=cluster(pool(3), objects=[autoscaler(2, 5)])
    )
    assert checked.rules() == ["invalid-field", "scale-stalls"]
    assert [change["kind"] for change in checked.one("scale-stalls")["changes"]] == ["add-nodes", "prefer"]
