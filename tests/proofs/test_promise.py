"""What makes an error, a warning or a note, and who is blamed."""

import pytest

from tests.builders import apart, bare_pod, beside, cluster, joined, pool, priority_class, recreated, workload
from tests.support import blamed, expect, expect_fit, verdict, words_of


def test_competing_workloads_are_one_finding_that_blames_the_group(project):
    manifests = joined(workload("one", 2, cpu=3), workload("two", 2, cpu="2500m"))
    checked = project.lint(manifests, inventory=cluster(pool(3)))
    (finding,) = checked.loud
    assert (finding["rule"], finding["severity"], blamed(finding)) == ("insufficient-capacity", "error", ["one", "two"])


def test_a_group_s_sum_is_shown(project):
    checked = project.lint(joined(workload("one", 7, cpu=1), workload("two", 6, cpu=1)), inventory=cluster(pool(3)))
    expect(checked, "insufficient-capacity", "error", "replicas: ^6", "13 CPU", "can have 12", "Deployment default/one")


def test_workloads_that_repel_each_other_share_the_hosts(project):
    rule = apart().replace("app: web", "tier: db")
    manifests = joined(workload("one", 2, pod=rule, labels="tier: db"), workload("two", 2, pod=rule, labels="tier: db"))
    checked = project.lint(manifests, "--ignore", "selector-too-broad", inventory=cluster(pool(3)))
    (finding,) = checked.loud
    assert (finding["rule"], finding["severity"]) == ("anti-affinity-exceeds-domains", "error")
    assert blamed(finding) == ["one", "two"]
    assert "4 pods that each need a node of their own, and 3 nodes" in words_of(finding)


def test_a_bystander_on_other_nodes_is_not_blamed(project):
    manifests = joined(
        *(recreated(name, 2, cpu=3, pod="nodeSelector: {role: app}") for name in ("one", "two")),
        recreated("far", pod="nodeSelector: {role: db}"),
    )
    inventory = cluster(pool(3, more="labels: {role: app}"), pool(1, name="db", more="labels: {role: db}"))
    assert [blamed(finding) for finding in project.lint(manifests, inventory=inventory).loud] == [["one", "two"]]


@pytest.mark.parametrize("step", [1, -1])
def test_a_failure_in_some_orders_is_a_warning_whatever_the_file_order(project, step):
    manifests = [recreated("big", cpu=4), recreated("small", 2, cpu=2)][::step]
    checked = project.lint(joined(*manifests), inventory=cluster(pool(2)))
    (finding,) = checked.loud
    assert (finding["rule"], finding["severity"], blamed(finding)) == ("order-dependent", "warning", ["big", "small"])
    assert checked.status == 1
    assert project.check("app.yaml", "--inventory", "cluster.yaml", "--fail-on", "error").status == 0


def test_a_packing_that_no_count_rules_out_is_proved_by_search(project):
    manifests = joined(recreated("one", 2, cpu=5), recreated("two", cpu=3), recreated("three", 1, cpu=1))
    checked = project.lint(manifests, inventory=cluster(pool(2, cpu=7)))
    (finding,) = checked.loud
    assert finding["severity"] == "error"
    assert {"one", "two"} <= set(blamed(finding))


def test_a_follower_is_listed_under_the_failure_that_it_waits_for(project):
    manifests = joined(workload("cache", cpu=9), workload("web", pod=beside("cache")))
    checked = project.lint(manifests, inventory=cluster(pool()))
    finding = expect(checked, "request-exceeds-node", "error", "cpu: ^9")
    assert finding["related"] == ["Deployment/default/web"]
    assert verdict(checked) == ("pending", 0, 1)


def test_a_refused_object_is_not_simulated_and_its_follower_is_related(project):
    manifests = joined(workload("cache", cpu=9, pod="nodeSelector: {fast: true}"), workload("web", pod=beside("cache")))
    checked = project.lint(manifests, inventory=cluster(pool()))
    finding = expect(checked, "unquoted-value", "error", "fast: ^true")
    assert finding["related"] == ["Deployment/default/web"]
    assert verdict(checked, "cache") == ("rejected", 0, 1)


def test_a_follower_may_come_first_in_the_file(project):
    expect_fit(project.lint(joined(workload(pod=beside("cache")), workload("cache")), inventory=cluster(pool())), 1)


def test_a_mass_failure_with_one_cause_is_one_finding(project):
    names = [f"app{number}" for number in range(8)]
    inventory = cluster(pool(more="taints: ['dedicated=db:NoSchedule']"))
    checked = project.lint(joined(*map(workload, names)), inventory=inventory)
    (finding,) = checked.loud
    assert (finding["rule"], finding["severity"], blamed(finding)) == ("untolerated-taint", "error", names)
    assert "7 more workloads" in finding["message"]
    assert {verdict(checked, name) for name in names} == {("pending", 0, 1)}


def test_a_cluster_that_is_too_small_for_many_is_one_finding(project):
    names = [f"app{number:02}" for number in range(40)]
    checked = project.lint(joined(*(recreated(name, 2, cpu=1) for name in names)), inventory=cluster(pool(5)))
    (finding,) = checked.loud
    assert (finding["rule"], finding["severity"], blamed(finding)) == ("insufficient-capacity", "error", names)
    assert "80 CPU, and can have 20" in words_of(finding)


def test_failures_with_different_causes_are_not_merged(project):
    manifests = [workload(f"app{number}", pod=f"nodeSelector: {{team: t{number}}}") for number in range(6)]
    assert project.lint(joined(*manifests), inventory=cluster(pool())).rules() == ["no-matching-node"] * 6


def test_preemption_names_its_victims(project):
    objects = priority_class("urgent", 100), bare_pod("filler", cpu=3, pod="nodeName: workers-1")
    checked = project.lint(
        recreated(cpu=2, pod="priorityClassName: urgent"), inventory=cluster(pool(1), objects=objects)
    )
    expect(checked, "preempts-others", "warning", "priorityClassName: ^urgent", "Pod default/filler (priority 0)")
    assert verdict(checked) == ("fits", 1, 1)


@pytest.mark.parametrize(
    "classes",
    [
        [priority_class("urgent", 100, "preemptionPolicy: Never")],
        [priority_class("urgent", 100), priority_class("usual", 100, "globalDefault: true")],
    ],
)
def test_without_a_victim_to_take_the_pod_stays_pending(project, classes):
    objects = *classes, bare_pod("filler", cpu=3, pod="nodeName: workers-1")
    checked = project.lint(
        recreated(cpu=2, pod="priorityClassName: urgent"), inventory=cluster(pool(1), objects=objects)
    )
    expect(checked, "insufficient-capacity", "error", "cpu: ^2", "filler holds 3")


def test_the_lower_priority_loses_whatever_the_file_order(project):
    manifests = joined(recreated("low", cpu=3), recreated("high", cpu=3, pod="priorityClassName: urgent"))
    checked = project.lint(manifests, inventory=cluster(pool(1), objects=[priority_class("urgent", 100)]))
    (finding,) = (finding for finding in checked.loud if finding["severity"] == "error")
    assert finding["object"] == "Deployment/default/low"
    assert (verdict(checked, "low"), verdict(checked, "high")) == (("pending", 0, 1), ("fits", 1, 1))
    assert "depends on timing" not in words_of(finding)
