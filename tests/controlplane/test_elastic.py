"""Pools that grow, and Karpenter NodePools."""

import pytest

from tests.builders import (
    ZONE,
    apart,
    autoscaler,
    cluster,
    expression,
    joined,
    node,
    node_pool,
    pool,
    recreated,
    spread,
    workload,
)
from tests.support import expect, expect_fit, verdict


def test_a_pool_grows_by_what_is_needed(project):
    checked = project.lint(recreated(replicas=5, cpu=3), inventory=cluster(pool("{min: 2, max: 8}")))
    expect(checked, "needs-scale-up", "note", "replicas: ^5", 'pool "workers" grows by 3 nodes, from 2 to 5')
    assert verdict(checked) == ("fits", 5, 5)


def test_a_pool_with_room_does_not_grow(project):
    checked = project.lint(recreated(replicas=2, cpu=3), inventory=cluster(pool("{min: 2, max: 8}")))
    assert checked.of("needs-scale-up") == []


def test_a_pool_fails_only_at_its_maximum(project):
    checked = project.lint(recreated(replicas=5, pod=apart()), inventory=cluster(pool("{min: 1, max: 4}")))
    expect(checked, "anti-affinity-exceeds-domains", "error", "replicas: ^5", "1 of 5", "added every node that it may")


def test_the_pool_that_suits_the_pod_grows_from_zero(project):
    pools = pool("{min: 1, max: 5}"), pool("{min: 0, max: 2}", name="fast", more="labels: {disk: ssd}")
    checked = project.lint(workload(pod="nodeSelector: {disk: ssd}"), inventory=cluster(*pools))
    expect(checked, "needs-scale-up", "note", "replicas: ^1", 'pool "fast" grows by 1 node, from 0 to 1')


def test_no_pool_grows_for_a_pod_that_its_nodes_cannot_hold(project):
    checked = project.lint(workload(cpu=5), inventory=cluster(pool("{min: 0, max: 5}")))
    expect(checked, "request-exceeds-node", "error", "cpu: ^5")
    assert checked.of("needs-scale-up") == []


def test_new_nodes_get_the_inventory_s_daemon_sets(project):
    inventory = cluster(pool("{min: 0, max: 5}"), objects=[workload("agent", kind="DaemonSet", cpu=1)])
    expect(
        project.lint(recreated(replicas=2, cpu=2), inventory=inventory),
        "needs-scale-up",
        "note",
        "replicas: ^2",
        "by 2 nodes",
    )
    expect(
        project.lint(workload(cpu="3500m"), inventory=inventory),
        "insufficient-capacity",
        "error",
        "cpu: ^3500m",
        "agent",
    )


def test_new_nodes_get_the_manifests_daemon_sets(project):
    agent = workload("agent", kind="DaemonSet", cpu=1, pod="priorityClassName: system-node-critical")
    manifests = joined(agent, recreated(replicas=3, cpu=2))
    checked = project.lint(manifests, inventory=cluster(pool("{min: 1, max: 5}")))
    expect(checked, "needs-scale-up", "note", "replicas: ^3", "from 1 to 3")
    assert verdict(checked, "agent") == ("fits", 3, 3)


def test_a_daemon_set_makes_no_pool_grow(project):
    checked = project.lint(workload(kind="DaemonSet"), inventory=cluster(pool("{min: 2, max: 5}")))
    expect_fit(checked, 2)
    assert checked.of("needs-scale-up") == []


def test_a_zone_without_nodes_is_no_spread_domain_yet(project):
    expect_fit(project.lint(recreated(replicas=4, pod=spread()), inventory=cluster(pool("{min: 1, max: 3}"))), 4)


def test_an_update_may_grow_the_pool(project):
    manifest = workload(replicas=3, pod=apart())
    expect_fit(project.lint(manifest, inventory=cluster(pool("{min: 3, max: 4}"))), 3)
    expect(
        project.lint(manifest, inventory=cluster(pool("{min: 1, max: 3}"))), "rollout-stalls", "error", "replicas: ^3"
    )


def test_an_autoscaler_s_maximum_is_held_against_the_pool_s(project):
    manifests = joined(recreated(replicas=None, cpu=3), autoscaler(1, 6))
    expect_fit(project.lint(manifests, inventory=cluster(pool("{min: 1, max: 6}"))), 1)
    checked = project.lint(manifests, inventory=cluster(pool("{min: 1, max: 5}")))
    expect(checked, "scale-stalls", "error", "maxReplicas: ^6", "only 5 fit")


def test_a_pool_replaces_a_lost_node(project):
    checked = project.lint(
        recreated(replicas=2, cpu=3), "--survive", "node", inventory=cluster(pool("{min: 2, max: 3}"))
    )
    expect_fit(checked, 2)


@pytest.mark.parametrize(("priority", "rules"), [(-10, []), (-11, ["insufficient-capacity"])])
def test_no_node_is_added_for_an_expendable_pod(project, priority, rules):
    idle = f"apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {{name: idle}}\nvalue: {priority}\n"
    checked = project.lint(
        joined(idle, workload(pod="priorityClassName: idle")), inventory=cluster(pool("{min: 0, max: 3}"))
    )
    assert checked.rules() == rules
    if rules:
        expect(checked, rules[0], "warning", "priorityClassName: ^idle", "priority -11", "cutoff is -10")


@pytest.mark.parametrize("prefix", ["startup-taint", "ignore-taint", "status-taint"])
def test_a_pool_s_start_up_and_status_taints_are_left_out(project, prefix):
    taints = f"taints: ['{prefix}.cluster-autoscaler.kubernetes.io/agent:NoSchedule']"
    assert verdict(project.lint(workload(), inventory=cluster(pool("{min: 0, max: 3}", more=taints)))) == ("fits", 1, 1)


def shop_pool(**parts):
    requirements = expression("kubernetes.io/arch In amd64"), expression(f"{ZONE} In a,b")
    return node_pool(", ".join(requirements), labels="team: shop", **parts)


@pytest.mark.parametrize(
    "parts",
    [
        {"cpu": 48},
        {"pod": apart()},
        {"pod": spread()},
        {"pod": "nodeSelector: {team: shop, kubernetes.io/arch: amd64}"},
        {"pod": "nodeSelector: {node.kubernetes.io/instance-type: m7i.large}"},
        {"container": "ports: [{containerPort: 80, hostPort: 80}]"},
    ],
)
@pytest.mark.parametrize("nodes", [[], [node("system", cpu=1)]], ids=["alone", "with a node"])
def test_what_a_node_pool_could_provide_fits(project, parts, nodes):
    checked = project.lint(workload(replicas=3, **parts), inventory=joined(shop_pool(), *nodes))
    expect(checked, "needs-scale-up", "note", "replicas: ^3", 'pool "general"')
    assert verdict(checked) == ("fits", 3, 3)


@pytest.mark.parametrize(("key", "value"), [("kubernetes.io/arch", "arm64"), ("team", "data"), ("disk", "ssd")])
def test_a_label_that_no_node_pool_gives(project, key, value):
    checked = project.lint(workload(pod=f"nodeSelector: {{{key}: {value}}}"), inventory=shop_pool())
    expect(checked, "no-matching-node", "error", f"{key}: ^{value}", key)


def test_a_node_pool_s_taint_must_be_tolerated(project):
    inventory = shop_pool(taints="[{key: dedicated, value: db, effect: NoSchedule}]")
    expect(project.lint(workload(), inventory=inventory), "untolerated-taint", "error", "    ^spec:", "dedicated=db")
    expect_fit(project.lint(workload(pod="tolerations: [{key: dedicated, operator: Exists}]"), inventory=inventory), 1)


def test_a_node_pool_s_limit_is_named_where_it_stops_pods(project):
    checked = project.lint(recreated(replicas=6, cpu=2), inventory=shop_pool(limits="{cpu: 10}"))
    # A node of 8 cpu holds three, and one of 2 cpu none.
    expect(checked, "insufficient-capacity", "warning", "replicas: ^6", "3 of 6", "limit", "10")


def test_a_node_pool_has_only_the_zones_that_it_names(project):
    checked = project.lint(recreated(replicas=3, pod=apart(key=ZONE)), inventory=shop_pool())
    assert (checked.rules(), verdict(checked)) == (["anti-affinity-exceeds-domains"], ("pending", 2, 3))
