"""Each cause of a Pending pod: the rule, the field at fault, and the arithmetic."""

import pytest

from tests.builders import (
    ZONE,
    apart,
    beside,
    cluster,
    joined,
    node,
    node_affinity,
    node_preference,
    pool,
    recreated,
    runtime_class,
    spread,
    workload,
)
from tests.support import expect, expect_fit, verdict

CONTROL = pool(1, name="control", more="taints: ['node-role.kubernetes.io/control-plane:NoSchedule']")
PORT = "ports: [{containerPort: 80, hostPort: 8080}]"


def test_more_replicas_than_hosts(project):
    checked = project.lint(workload(replicas=3, pod=apart()), inventory=cluster(pool(2), CONTROL))
    finding = expect(
        checked,
        "anti-affinity-exceeds-domains",
        "error",
        "replicas: ^3",
        "1 of 3 replicas will stay Pending",
        "it can use 2 nodes: workers-1, workers-2",
        "ruled out: control-1 by the taint node-role.kubernetes.io/control-plane:NoSchedule",
    )
    assert (finding["outcome"], finding["object"]) == ("pending", "Deployment/default/web")
    assert verdict(checked) == ("pending", 2, 3)


def test_more_replicas_than_zones(project):
    checked = project.lint(workload(replicas=4, pod=apart(key=ZONE)), inventory=cluster(pool(9)))
    expect(checked, "anti-affinity-exceeds-domains", "error", "replicas: ^4", "1 of 4", "it can use 3 zones: a, b, c")


def test_anti_affinity_ignores_nodes_without_the_key(project):
    checked = project.lint(
        workload(replicas=4, pod=apart(key=ZONE)), inventory=joined(node("a", labels=f"{ZONE}: a"), node("b"))
    )
    assert verdict(checked) == ("fits", 4, 4)


def test_selector_that_no_node_matches(project):
    checked = project.lint(
        workload(pod="nodeSelector: {disk: sdd}"), inventory=cluster(pool(more="labels: {disk: ssd}"))
    )
    expect(checked, "no-matching-node", "error", "disk: ^sdd", "the pod will stay Pending", "ssd")


def test_notin_that_excludes_every_node(project):
    pod = node_affinity("disk NotIn ssd")
    checked = project.lint(workload(pod=pod), inventory=cluster(pool(more="labels: {disk: ssd}")))
    expect(checked, "no-matching-node", "error", "[^{key: 'disk'", "every node has one of those values")


def test_taint_on_the_selected_pool(project):
    db = pool(2, name="db", more="labels: {role: db}, taints: ['dedicated=db:NoSchedule']")
    checked = project.lint(workload(pod="nodeSelector: {role: db}"), inventory=cluster(pool(), db))
    expect(checked, "untolerated-taint", "error", "^nodeSelector", "dedicated=db:NoSchedule", "the db nodes")


def test_prefer_no_schedule_keeps_nothing_out(project):
    expect_fit(project.lint(workload(), inventory=cluster(pool(more="taints: ['slow:PreferNoSchedule']"))), 1)


def test_request_above_the_largest_node(project):
    checked = project.lint(workload(cpu="4100m"), inventory=cluster(pool(), pool(name="tiny", cpu=1)))
    expect(checked, "request-exceeds-node", "error", "cpu: ^4100m", "4.1 CPU", "has 4 for pods")


def test_a_limit_stands_in_for_a_missing_request(project):
    checked = project.lint(
        workload(cpu=None, container="resources: {limits: {cpu: 5, memory: 1Gi}}"), inventory=cluster(pool())
    )
    expect(checked, "request-exceeds-node", "error", "cpu: ^5", "its limit is its request")


SIDECAR = "{name: proxy, image: p, restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Mi}}}"
SETUP = "{name: setup, image: s, resources: {requests: {cpu: 3500m, memory: 1Mi}}}"


def test_an_init_container_counts_with_the_sidecars_before_it(project):
    checked = project.lint(workload(pod=f"initContainers: [{SIDECAR}, {SETUP}]"), inventory=cluster(pool()))
    expect(checked, "request-exceeds-node", "error", "cpu: ^3500m", "4500m", 'sidecar "proxy" 1')


def test_an_init_container_does_not_count_with_the_sidecars_after_it(project):
    expect_fit(project.lint(workload(pod=f"initContainers: [{SETUP}, {SIDECAR}]"), inventory=cluster(pool())), 1)


def test_a_pod_level_request_replaces_the_containers(project):
    manifest = workload(pod="resources: {requests: {cpu: 5}}")
    checked = project.lint(manifest, inventory=cluster(pool(), fields='kubernetesVersion: "1.34"'))
    expect(checked, "request-exceeds-node", "error", "cpu: ^5", "5 CPU")


def test_runtime_class_overhead_is_added(project):
    runtime = runtime_class("kata", "overhead: {podFixed: {cpu: 250m}}")
    manifest = workload(cpu="3900m", pod="runtimeClassName: kata")
    checked = project.lint(manifest, inventory=cluster(pool(), objects=[runtime]))
    expect(checked, "request-exceeds-node", "error", "cpu: ^3900m", "4150m", "overhead 250m")


def test_a_resource_that_nodes_do_not_list_is_zero(project):
    manifest = workload(cpu=None, container="resources: {limits: {cpu: 1, memory: 1Gi, nvidia.com/gpu: 1}}")
    expect(
        project.lint(manifest, inventory=cluster(pool())), "request-exceeds-node", "error", "gpu: ^1", "nvidia.com/gpu"
    )


def test_the_total_fits_but_the_pods_do_not(project):
    checked = project.lint(workload(replicas=4, cpu="2500m"), inventory=cluster(pool(3)))
    expect(checked, "insufficient-capacity", "error", "replicas: ^4", "1 of 4", "2.5 CPU", "has 1.5 free")


def test_pod_slots_run_out(project):
    checked = project.lint(workload(replicas=7), inventory=cluster(pool(2, offers="pods: 3")))
    expect(checked, "insufficient-capacity", "error", "replicas: ^7", "1 of 7", "2 Too many pods")


def test_two_billion_replicas_are_judged_by_arithmetic(project):
    checked = project.lint(workload(replicas=2_000_000_000), inventory=cluster(pool(3)))
    expect(checked, "insufficient-capacity", "error", "replicas: ^2000000000", "1999999880 of 2000000000")
    assert verdict(checked) == ("pending", 120, 2_000_000_000)


@pytest.mark.parametrize(
    ("parts", "placed"),
    [
        ({"pod": apart()}, 3),
        ({"pod": spread()}, 120),
        ({"container": PORT}, 3),
        ({"pod": beside("web")}, 40),
        ({"kind": "StatefulSet"}, 120),
    ],
)
def test_two_billion_replicas_under_other_rules(project, parts, placed):
    checked = project.lint(workload(replicas=2_000_000_000, **parts), inventory=cluster(pool(3)))
    assert [finding["severity"] for finding in checked.loud] == ["error"]
    assert verdict(checked) == ("pending", placed, 2_000_000_000)


def test_a_host_port_serves_one_replica_a_node(project):
    checked = project.lint(workload(replicas=3, container=PORT), inventory=cluster(pool(2)))
    expect(checked, "host-port-conflict", "error", "replicas: ^3", "1 of 3", "8080", "didn't have free ports")


def test_host_network_makes_container_ports_host_ports(project):
    manifest = workload(replicas=3, container="ports: [{containerPort: 53}]", pod="hostNetwork: true")
    expect(
        project.lint(manifest, inventory=cluster(pool(2))), "host-port-conflict", "error", "replicas: ^3", "hostNetwork"
    )


@pytest.mark.parametrize(
    ("one", "other", "clash"),
    [
        ("protocol: TCP", "protocol: UDP", False),
        ("hostIP: 10.0.0.1", "hostIP: 10.0.0.2", False),
        ("hostIP: 10.0.0.1", "protocol: TCP", True),
        ("hostIP: 10.0.0.1", "hostIP: 0.0.0.0", True),
    ],
)
def test_ports_clash_on_number_protocol_and_address(project, one, other, clash):
    first, second = (f"ports: [{{containerPort: 53, hostPort: 53, {fields}}}]" for fields in (one, other))
    manifests = joined(recreated("one", container=first), recreated("other", container=second))
    checked = project.lint(manifests, inventory=cluster(pool(1)))
    assert [(finding["rule"], finding["severity"]) for finding in checked.loud] == [
        ("host-port-conflict", "error")
    ] * clash


def test_replicas_that_follow_each_other_stay_in_one_domain(project):
    checked = project.lint(workload(replicas=3, cpu="1500m", pod=beside("web")), inventory=cluster(pool(3)))
    expect(checked, "unschedulable", "error", "    ^spec:", "1 of 3", "1 Insufficient cpu", "pod affinity rules")


def test_a_full_zone_still_counts_for_spread(project):
    pools = pool(2, zones="a, b"), pool(1, name="tiny", cpu=1, zones="c")
    checked = project.lint(workload(replicas=6, cpu=1, pod=spread()), inventory=cluster(*pools))
    expect(checked, "spread-unsatisfiable", "error", "replicas: ^6", "1 of 6", "the next must go to zone c")


def test_a_tainted_zone_counts_unless_taints_are_honoured(project):
    inventory = cluster(pool(2, zones="a, b"), pool(1, name="db", zones="c", more="taints: ['db:NoSchedule']"))
    checked = project.lint(recreated(replicas=4, pod=spread()), inventory=inventory)
    expect(checked, "spread-unsatisfiable", "error", "replicas: ^4", "2 of 4", "nodeTaintsPolicy: Honor")
    expect_fit(project.lint(recreated(replicas=4, pod=spread(more="nodeTaintsPolicy: Honor")), inventory=inventory), 4)


def test_zones_outside_the_selector_drop_out_unless_it_is_ignored(project):
    inventory = cluster(pool(2, zones="a, b", more="labels: {disk: ssd}"), pool(1, name="old", zones="c"))
    selector = "nodeSelector: {disk: ssd}\n"
    expect_fit(project.lint(recreated(replicas=4, pod=selector + spread()), inventory=inventory), 4)
    checked = project.lint(
        recreated(replicas=4, pod=selector + spread(more="nodeAffinityPolicy: Ignore")), inventory=inventory
    )
    expect(checked, "spread-unsatisfiable", "error", "replicas: ^4", "2 of 4")


def test_fewer_domains_than_min_domains(project):
    checked = project.lint(
        workload(replicas=3, pod=spread(more="minDomains: 3")), inventory=cluster(pool(4, zones="a, b"))
    )
    expect(checked, "spread-unsatisfiable", "error", "replicas: ^3", "1 of 3", "finds two, so each takes only one pod")


def test_spread_over_a_key_that_no_node_has(project):
    checked = project.lint(workload(replicas=2, pod=spread(key="rack")), inventory=cluster(pool()))
    expect(checked, "spread-unsatisfiable", "error", "topologyKey: ^rack", "2 of 2", "(missing required label)")


def test_a_contradiction_needs_no_inventory_and_is_one_finding_with_one(project):
    pod = "nodeSelector: {disk: ssd}\n" + node_affinity("disk In hdd")
    for inventory in (None, cluster(pool(more="labels: {disk: ssd}"))):
        checked = project.lint(workload(pod=pod), inventory=inventory)
        expect(checked, "contradictory-constraints", "error", "[^{key: 'disk'", "ssd", "hdd")


def test_an_unparsable_preference_blocks_only_where_two_nodes_are_feasible(project):
    manifest = workload(pod=node_preference("cores Gt many"))
    assert verdict(project.lint(manifest, inventory=cluster(pool(2)))) == ("pending", 0, 1)
    assert verdict(project.lint(manifest, inventory=cluster(pool(1)))) == ("fits", 1, 1)


def test_a_pod_cannot_both_follow_and_shun_the_same_pods(project):
    both = beside("cache") + apart("cache").removeprefix("affinity:\n")
    finding = project.lint(joined(recreated("cache"), recreated(pod=both))).one("contradictory-constraints")
    assert finding["severity"] == "error"
    assert "it must both share and avoid the node of app=cache" in finding["notes"][0]
