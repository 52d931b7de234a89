"""The fix that gives up least comes first, and what harms others or a quorum comes only where nothing else works."""

import pytest

from tests.builders import apart, autoscaler, budget, cluster, joined, pool, quota, recreated, spread, workload

THREE = cluster(pool(3))
GPUS = pool(2, name="gpu", offers="nvidia.com/gpu: 1", more="taints: ['nvidia.com/gpu=present:NoSchedule']")
TEAM = pool(2, name="team", more="taints: ['team=data:NoSchedule']")
QUORUM = workload(kind="StatefulSet", replicas=3, pod=apart())
# The manifests, the inventory, the start of each fix in turn, and what the first gives up.
CASES = {
    "a web pod stays off others' nodes": (
        recreated(replicas=4, pod=apart()),
        cluster(pool(3), GPUS, TEAM),
        ['add 1 node to pool "workers"', "make the anti-affinity preferred", "run at most 3"],
        "the cluster grows to 8 nodes, from 7",
    ),
    "unless there are no others": (
        workload(),
        cluster(GPUS),
        ["add a toleration"],
        "GPU nodes that are kept for others",
    ),
    "a pod that wants a GPU is let in": (
        workload(resources="requests: {cpu: 1, memory: 1Gi}, limits: {nvidia.com/gpu: 1}"),
        cluster(pool(), GPUS),
        ["add a toleration"],
        "the nodes that it asks for",
    ),
    "no GPUs are bought for a web pod": (
        recreated(replicas=4, cpu=3),
        cluster(pool(1), pool(2, name="gpu", offers="nvidia.com/gpu: 1")),
        ['add 1 node to pool "workers"', "request at most 2 cpu", "run at most 3"],
        "grows",
    ),
    "a quorum keeps its members": (QUORUM, cluster(pool(2)), ["add 1 node", "make the"], "grows"),
    "an autoscaler keeps its range": (
        joined(recreated(replicas=None, pod=apart()), autoscaler(2, 30)),
        THREE,
        ["make the anti-affinity preferred", "add 27 nodes"],
        "two replicas may then share a node",
    ),
    "unless a quota leaves no choice": (
        joined(recreated(replicas=None), autoscaler(1, 30)),
        cluster(pool(), objects=[quota('pods: "3"')]),
        ["set maxReplicas: 3"],
        "down from 30",
    ),
    "one of three may be down": (
        workload(replicas=3, pod=apart()),
        THREE,
        ["set maxUnavailable: 1", "add 1 node"],
        "one replica is down during each update",
    ),
    "the only one had better not": (
        workload(pod=apart()),
        cluster(pool(1)),
        ["add 1 node", "set maxUnavailable"],
        "grows",
    ),
    "a lone web pod gets a twin": (
        joined(workload(), budget("minAvailable: 1")),
        THREE,
        ["run 2 replicas", "set maxUnavailable: 1"],
        "one more pod",
    ),
    "a lone database does not": (
        joined(workload(kind="StatefulSet"), budget("minAvailable: 1")),
        THREE,
        ["set maxUnavailable: 1", "run 2 replicas"],
        "its only pod is down during a drain",
    ),
    "another architecture is no typo": (
        workload(pod="nodeSelector: {kubernetes.io/arch: arm64}"),
        THREE,
        ['ask for kubernetes.io/arch: "amd64"'],
        "must then be built for amd64",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_fixes_come_in_the_order_of_what_they_give_up(project, case):
    manifests, inventory, starts, gives_up = CASES[case]
    (finding,) = project.lint(manifests, inventory=inventory).loud
    texts = [change["text"] for change in finding["changes"]]
    assert [text[: len(start)] for text, start in zip(texts, starts, strict=True)] == starts
    assert gives_up in finding["changes"][0]["gives_up"]


def test_a_windows_pod_is_not_sent_to_linux(project):
    (finding,) = project.lint(workload(pod="nodeSelector: {kubernetes.io/os: windows}"), inventory=THREE).loud
    assert finding["changes"] == []


@pytest.mark.parametrize(
    ("manifest", "survive", "first"),
    [
        (recreated(replicas=3, pod=apart()), "node", 'add 1 node to pool "workers", in a'),
        (recreated(replicas=3, cpu=3), "zone", 'add 2 nodes to pool "workers", in a, b'),
        (recreated(replicas=6, pod=spread()), "zone", "set nodeTaintsPolicy: Honor on the spread constraint"),
        (recreated(pod="tolerations: [{operator: Exists}]"), "node", "remove what tolerates an unreachable node"),
    ],
)
def test_a_loss_gets_a_fix_that_survives_it(project, manifest, survive, first):
    arguments = ("--survive", survive, "--select", "no-failover")
    assert project.lint(manifest, *arguments, inventory=THREE).one("no-failover")["changes"][0]["text"] == first
    assert project.lint(manifest, *arguments, "--fix", "--unsafe-fixes", inventory=THREE).loud == []


def test_no_fix_breaks_a_policy_on_pools(project):
    """A fourth replica on three nodes leaves a third of their CPU free."""
    manifest = recreated(replicas=4, cpu=2, pod=apart())
    rule = "validations: [{expression: pool.percentFree.cpu >= 40}]"
    project.write("own.yaml", f"id: own\nsummary: Pools keep room\nof: pool\n{rule}")
    for config, kinds in (("", ["add-nodes", "prefer", "replicas"]), ("own.yaml", ["add-nodes", "replicas"])):
        project.write(".schedlint.yaml", f"policies: [{config}]")
        (finding,) = project.lint(manifest, inventory=THREE).loud
        assert [change["kind"] for change in finding["changes"]] == kinds
