"""Drains that a budget refuses, and losses that a workload does not recover from."""

import pytest

from tests.builders import (
    ZONE,
    apart,
    autoscaler,
    bare_pod,
    budget,
    cluster,
    job,
    joined,
    pool,
    recreated,
    spread,
    workload,
)
from tests.support import blamed, expect, expect_fit

REFUSAL = "Cannot evict pod as it would violate the pod's disruption budget."


@pytest.mark.parametrize(
    ("replicas", "bound"),
    [
        (1, "minAvailable: ^1"),
        (3, "minAvailable: ^3"),
        (3, "minAvailable: ^67%"),
        (3, "maxUnavailable: ^0"),
        (3, "maxUnavailable: ^0%"),
    ],
)
def test_a_budget_that_allows_nothing_needs_no_inventory(project, replicas, bound):
    checked = project.lint(joined(workload(replicas=replicas), budget(bound.replace("^", ""))))
    finding = expect(checked, "drain-blocks", "warning", bound, f"{replicas} of {replicas} pod", REFUSAL)
    assert blamed(finding) == ["guard", "web"]


@pytest.mark.parametrize(
    ("replicas", "bound"),
    [(3, "minAvailable: 66%"), (3, "maxUnavailable: 1%"), (1, "maxUnavailable: 1"), (0, "minAvailable: 1")],
)
def test_a_budget_that_allows_one_eviction_is_fine(project, replicas, bound):
    expect_fit(project.lint(joined(workload(replicas=replicas), budget(bound)), inventory=cluster(pool())), replicas)


def test_a_budget_is_held_at_the_autoscaler_s_minimum(project):
    checked = project.lint(joined(workload(replicas=4), autoscaler(2, 6), budget("minAvailable: 2")))
    expect(checked, "drain-blocks", "warning", "minAvailable: ^2", "minimum of 2")


def test_a_budget_with_neither_bound(project):
    checked = project.lint(joined(workload(replicas=3), budget("")))
    expect(checked, "drain-blocks", "warning", "guard}\n^spec:", "neither bound")


def test_two_budgets_on_one_pod(project):
    checked = project.lint(
        joined(workload(replicas=3), budget("maxUnavailable: 1"), budget("minAvailable: 1", name="second"))
    )
    finding = expect(checked, "drain-blocks", "warning", "guard}\nspec:\n  ^selector", "2 budgets")
    assert blamed(finding) == ["guard", "second", "web"]


@pytest.mark.parametrize(
    "owner",
    [bare_pod("web"), job().replace("template:\n", "template:\n    metadata: {labels: {app: web}}\n")],
    ids=["Pod", "Job"],
)
def test_max_unavailable_over_pods_without_a_replica_count(project, owner):
    checked = project.lint(joined(owner, budget("maxUnavailable: 1")))
    expect(checked, "drain-blocks", "warning", "maxUnavailable: ^1", "replica count")


def test_a_drain_leaves_daemon_sets_alone(project):
    expect_fit(
        project.lint(joined(workload(kind="DaemonSet"), budget("maxUnavailable: 0")), inventory=cluster(pool())), 3
    )


def test_a_replacement_with_nowhere_to_go_uses_up_the_budget(project):
    manifests = joined(recreated(replicas=4, cpu=2), budget("maxUnavailable: 1"))
    finding = expect(
        project.lint(manifests, inventory=cluster(pool(2))), "drain-blocks", "warning", "maxUnavailable: ^1"
    )
    assert finding["nodes"] == ["workers-1", "workers-2"]
    expect_fit(project.lint(manifests, inventory=cluster(pool(3))), 4)


def test_an_evicted_pod_with_nowhere_to_go_is_no_blocked_drain(project):
    manifests = joined(recreated(replicas=3, pod=apart()), budget("maxUnavailable: 1"))
    expect_fit(project.lint(manifests, inventory=cluster(pool(3))), 3)
    checked = project.lint(manifests, "--survive", "node", inventory=cluster(pool(3)))
    finding = expect(checked, "no-failover", "error", "topologyKey: ^", "1 of its 3 pods")
    assert finding["nodes"] == ["workers-1", "workers-2", "workers-3"]


def test_only_the_nodes_whose_loss_hurts_are_listed(project):
    inventory = cluster(pool(), pool(1, name="big", cpu=16))
    checked = project.lint(recreated(cpu=8), "--survive", "node", inventory=inventory)
    assert expect(checked, "no-failover", "error", "cpu: ^8", "if node big-1 is lost")["nodes"] == ["big-1"]


def test_a_lost_zone_still_counts_for_spread_unless_taints_are_honoured(project):
    inventory = cluster(pool(6))
    checked = project.lint(recreated(replicas=6, pod=spread()), "--survive", "zone", inventory=inventory)
    expect(checked, "no-failover", "error", "maxSkew: ^1", "2 of its 6 pods", "still counts")
    honouring = recreated(replicas=6, pod=spread(more="nodeTaintsPolicy: Honor"))
    expect_fit(project.lint(honouring, "--survive", "zone", inventory=inventory), 6)


def test_any_label_can_be_the_domain(project):
    pools = pool(3, more="labels: {rack: r1}"), pool(1, name="spare", more="labels: {rack: r2}")
    checked = project.lint(recreated(replicas=2, cpu=3), "--survive", "rack", inventory=cluster(*pools))
    finding = expect(checked, "no-failover", "error", "cpu: ^3", "r1 is lost")
    assert finding["nodes"] == ["workers-1", "workers-2", "workers-3"]


def test_a_domain_that_no_node_has_is_not_passed_silently(project):
    project.lint(workload(), inventory=cluster(pool()))
    ran = project.run("check", "app.yaml", "--inventory", "cluster.yaml", "--survive", "rack")
    assert ran.status == 2
    assert 'has the label "rack"' in ran.stderr


def test_workloads_compete_for_what_is_left(project):
    manifests = joined(recreated("one", 5, cpu=1), recreated("two", 4, cpu=1))
    checked = project.lint(manifests, "--survive", "zone", inventory=cluster(pool(3)))
    assert [(finding["rule"], finding["severity"], blamed(finding)) for finding in checked.loud] == [
        ("no-failover", "error", ["one", "two"])
    ]


def test_a_pod_that_tolerates_a_lost_node_stays_on_it(project):
    manifest = workload(pod="tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists}]")
    checked = project.lint(manifest, "--survive", "node", inventory=cluster(pool()))
    expect(checked, "no-failover", "warning", "^tolerations", "stay on it")


def test_nothing_replaces_a_bare_pod(project):
    checked = project.lint(bare_pod(), "--survive", "node", inventory=cluster(pool()))
    expect(checked, "no-failover", "warning", "kind: ^Pod", "gone")


def test_replicas_in_one_zone_are_a_note(project):
    checked = project.lint(workload(replicas=2, pod=f"nodeSelector: {{{ZONE}: a}}"), inventory=cluster(pool(6)))
    expect(checked, "replicas-share-domain", "note", "replicas: ^2", "both replicas", "zone a")


def test_a_budget_of_the_inventory_is_reported_on_the_workload(project):
    checked = project.lint(recreated(replicas=2), inventory=cluster(pool(), objects=[budget("minAvailable: 2")]))
    expect(checked, "drain-blocks", "warning", "replicas: ^2", "under PodDisruptionBudget default/guard")
