"""What the inventory holds besides nodes: reserved room, running pods, its own workloads."""

import pytest

from tests.builders import (
    ZONE,
    apart,
    bare_pod,
    beside,
    cluster,
    job,
    joined,
    node,
    pool,
    priority_class,
    quota,
    recreated,
    running,
    spread,
    workload,
)
from tests.support import expect, expect_fit, verdict

NODES = joined(node("a"), node("b"))


def test_declared_nodes_get_names_labels_and_zones_in_turn(project):
    labels = f"kubernetes.io/hostname: workers-4, {ZONE}: a, kubernetes.io/os: linux, kubernetes.io/arch: amd64"
    expect_fit(project.lint(workload(pod=f"nodeSelector: {{{labels}}}"), inventory=cluster(pool(4))), 1)


def test_declared_nodes_hold_110_pods_and_any_ephemeral_storage(project):
    manifest = workload(
        replicas=111, cpu=None, container="resources: {requests: {cpu: 1m, memory: 1Mi, ephemeral-storage: 1Ti}}"
    )
    checked = project.lint(manifest, inventory=cluster(pool(1)))
    expect(checked, "insufficient-capacity", "error", "replicas: ^111", "1 of 111", "Too many pods")


def test_reserved_room_is_taken_on_each_node_and_is_named(project):
    checked = project.lint(workload(cpu="3800m"), inventory=cluster(pool(more="reserved: {cpu: 300m}")))
    expect(checked, "request-exceeds-node", "error", "cpu: ^3800m", "has 3.7", "reserved")


def test_running_pods_take_room_and_are_named(project):
    inventory = joined(NODES, running("db", "a", cpu=3), running("db", "b", 2, cpu=3))
    checked = project.lint(workload(cpu=2), inventory=inventory)
    finding = expect(checked, "insufficient-capacity", "error", "cpu: ^2", "db holds")
    assert finding["related"] == []


@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_finished_pods_hold_nothing(project, phase):
    expect_fit(project.lint(recreated(cpu=4), inventory=joined(node("a"), running("db", "a", cpu=3, phase=phase))), 1)


def test_a_running_job_will_free_its_room(project):
    owner = "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: batch, uid: u, controller: true}]"
    inventory = joined(node("a"), bare_pod(cpu=3, pod="nodeName: a", metadata=owner))
    expect(
        project.lint(recreated(cpu=2), inventory=inventory),
        "insufficient-capacity",
        "warning",
        "cpu: ^2",
        "Job batch holds",
    )


def test_a_running_pod_repels_newcomers(project):
    checked = project.lint(workload(), inventory=joined(node("a"), running("db", "a", pod=apart("web"))))
    expect(
        checked,
        "anti-affinity-exceeds-domains",
        "error",
        "{^labels: {app: web}",
        "A pod of db refuses",
        "existing pods anti-affinity",
    )


def test_a_running_pod_meets_an_affinity(project):
    expect_fit(project.lint(workload(pod=beside("db")), inventory=joined(NODES, running("db", "b"))), 1)


def test_an_updated_workload_and_its_pods_count_once(project):
    manifest = recreated(replicas=2, cpu=3, pod=apart())
    pods = [running("web", name, number, cpu=3, pod=apart()) for number, name in enumerate("ab")]
    expect_fit(project.lint(manifest, inventory=joined(NODES, *pods)), 2)
    expect_fit(project.lint(manifest, inventory=joined(NODES, manifest, *pods)), 2)
    expect_fit(project.lint(manifest, inventory=joined(NODES, manifest)), 2)


def test_an_updated_workload_counts_once_in_a_quota(project):
    inventory = joined(NODES, quota('pods: "2"'), recreated(replicas=2), running("web", "a"), running("web", "b", 2))
    expect_fit(project.lint(recreated(replicas=2), inventory=inventory), 2)


def test_more_replicas_than_the_running_ones_leave_room_for(project):
    pods = [running("web", name, number, cpu=3) for number, name in enumerate("ab")]
    checked = project.lint(recreated(replicas=3, cpu=3), inventory=joined(NODES, *pods))
    expect(checked, "insufficient-capacity", "error", "replicas: ^3", "1 of 3")
    assert verdict(checked) == ("pending", 2, 3)


def test_an_update_to_a_request_that_no_node_holds(project):
    checked = project.lint(recreated(cpu=5), inventory=joined(NODES, running("web", "a")))
    expect(checked, "request-exceeds-node", "error", "cpu: ^5")


def test_a_smaller_request_frees_room_for_another_workload(project):
    manifests = joined(recreated(cpu=1), recreated("new", cpu=3))
    expect_fit(project.lint(manifests, inventory=joined(node("a"), running("web", "a", cpu=3))), 1, "new")


def test_the_old_pods_of_a_changed_workload_block_its_update(project):
    """The new pod of 2 cpu would fit beside another like it, but must start beside the old one of 3."""
    checked = project.lint(workload(cpu=2), inventory=joined(node("a"), running("web", "a", cpu=3)))
    assert checked.rules() == ["rollout-stalls"]


def test_the_inventory_s_workloads_come_first_and_are_not_reported_on(project):
    objects = workload("db", 2, cpu=3), workload("broken", cpu=99)
    checked = project.lint(workload(cpu=2), inventory=cluster(pool(2), objects=objects))
    expect(checked, "insufficient-capacity", "error", "cpu: ^2", "db holds")
    assert [row["object"] for row in checked.report["workloads"]] == ["Deployment/default/web"]


def test_a_proof_holds_wherever_the_inventory_s_workloads_land(project):
    """Both of db's pods could be on one node."""
    checked = project.lint(recreated(cpu=3), inventory=cluster(pool(2), objects=[workload("db", 2, cpu=2)]))
    assert [finding["severity"] for finding in checked.loud] == ["warning"]


def test_the_inventory_s_daemon_set_takes_room_on_every_node(project):
    inventory = cluster(pool(), objects=[workload("agent", kind="DaemonSet", cpu=1)])
    expect(
        project.lint(workload(cpu="3500m"), inventory=inventory),
        "insufficient-capacity",
        "error",
        "cpu: ^3500m",
        "DaemonSet agent holds",
    )


def test_the_inventory_s_job_counts_in_no_proof(project):
    checked = project.lint(recreated(cpu=3), inventory=cluster(pool(1), objects=[job(cpu=3)]))
    assert "error" not in [finding["severity"] for finding in checked.findings]


def test_listed_pods_hold_their_room_before_unlisted_workloads_are_placed(project):
    """With web on the large node, db fits nowhere, and so takes nothing from the newcomer."""
    inventory = joined(node("a"), running("web", "a", cpu=2), workload("db", cpu=3))
    expect_fit(project.lint(joined(recreated(cpu=2), recreated("new", cpu=1)), inventory=inventory), 1, "new")


ZONED = joined(
    node("a", labels=f"{ZONE}: a, disk: hdd"),
    node("b", labels=f"{ZONE}: b, disk: ssd"),
    node("c", labels=f"{ZONE}: b, disk: ssd"),
)


@pytest.mark.parametrize(
    ("pod", "at", "words"),
    [
        ("nodeSelector: {disk: ssd}", "^nodeSelector", "node affinity"),
        (apart(), "^requiredDuring", "anti-affinity"),
        (spread(), "- ^maxSkew", "spread rule"),
    ],
)
def test_pods_that_break_their_rules_now_are_a_note(project, pod, at, words):
    pods = [running("web", "a", number, pod=pod) for number in (1, 2)]
    checked = project.lint(recreated(replicas=2, pod=pod), inventory=joined(ZONED, *pods))
    expect(checked, "placement-drift", "note", at, "2 running pods", words)
    assert verdict(checked) == ("fits", 2, 2)


def test_a_pod_on_a_node_that_was_tainted_later_has_drifted(project):
    inventory = joined(node("a", spec="{taints: [{key: db, effect: NoSchedule}]}"), node("b"), running("web", "a"))
    expect(
        project.lint(recreated(), inventory=inventory),
        "placement-drift",
        "note",
        "    ^spec:",
        "1 running pod",
        "taint",
    )


def test_pods_that_keep_their_rules_have_not_drifted(project):
    rules = apart() + spread()
    inventory = joined(ZONED, running("web", "a", pod=rules), running("web", "b", 2, pod=rules))
    assert project.lint(recreated(replicas=2, pod=rules), inventory=inventory).of("placement-drift") == []


def test_a_running_pod_that_is_preempted_is_no_longer_placed(project):
    inventory = joined(node("a"), priority_class("urgent", 100), recreated(cpu=3), running("web", "a", cpu=3))
    manifests = joined(recreated(cpu=3), recreated("high", cpu=3, pod="priorityClassName: urgent"))
    checked = project.lint(manifests, inventory=inventory)
    assert (verdict(checked), verdict(checked, "high")) == (("pending", 0, 1), ("fits", 1, 1))


def test_pods_that_crowd_against_their_own_rule_prove_nothing_about_a_loss(project):
    """Whichever node is lost, its one pod can go to zone b."""
    rule = apart(key=ZONE)
    nodes = [node(name, labels=f"{ZONE}: {name[0]}") for name in ("a1", "a2", "a3", "b1")]
    pods = [running("web", f"a{number}", number, pod=rule) for number in (1, 2, 3)]
    checked = project.lint(recreated(replicas=3, pod=rule), "--survive", "node", inventory=joined(*nodes, *pods))
    assert (checked.of("no-failover"), verdict(checked)) == ([], ("fits", 3, 3))


def test_a_drifted_workload_is_blamed_only_for_the_loss_that_strands_it(project):
    """Zone b takes one pod: the one of a2, but not both of a1."""
    rule = apart(key=ZONE)
    nodes = [node(name, labels=f"{ZONE}: {name[0]}") for name in ("a1", "a2", "b1")]
    pods = [running("web", name, number, pod=rule) for number, name in enumerate(("a1", "a1", "a2"))]
    checked = project.lint(recreated(replicas=3, pod=rule), "--survive", "node", inventory=joined(*nodes, *pods))
    assert checked.one("no-failover")["nodes"] == ["a1"]


def test_an_overcommitted_node_proves_nothing_about_an_update(project):
    """Node a holds more than its size. The new pod starts on b all the same, and then the old one goes."""
    manifests = joined(workload(cpu=3), recreated("db", cpu=3), recreated("cache", cpu=1))
    pods = running("web", "a", cpu=3), running("db", "a", cpu=3), running("cache", "b", cpu=1)
    expect_fit(project.lint(manifests, inventory=joined(NODES, *pods)), 1)
