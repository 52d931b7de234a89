"""LimitRange, RuntimeClass and ResourceQuota."""

import pytest

from tests.builders import (
    apart,
    autoscaler,
    cluster,
    job,
    joined,
    limit_range,
    pool,
    priority_class,
    quota,
    recreated,
    running,
    runtime_class,
    small,
    workload,
)
from tests.support import blamed, expect, expect_fit, verdict

NO_REQUESTS = ("--ignore", "missing-requests")


def holding(*objects):
    return cluster(pool(), objects=objects)


@pytest.mark.parametrize(
    ("limits", "resources", "at", "figures"),
    [
        ("max: {cpu: 1}", "limits: {cpu: 2, memory: 1Gi}", "cpu: ^2", ("2", "1")),
        ("min: {cpu: 200m}", "requests: {cpu: 100m, memory: 1Gi}", "cpu: ^100m", ("100m", "200m")),
        ("default: {cpu: 500m}", "requests: {cpu: 700m, memory: 1Gi}", "cpu: ^700m", ("700m", "500m")),
        ("max: {cpu: 500m}", "requests: {cpu: 700m, memory: 1Gi}", "cpu: ^700m", ("700m", "500m")),
        ("maxLimitRequestRatio: {cpu: 2}", "requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 3}", "cpu: ^3", ("3", "2")),
    ],
)
def test_a_limit_range_refuses_the_pods(project, limits, resources, at, figures):
    checked = project.lint(recreated(resources=resources), inventory=holding(limit_range(limits)))
    finding = expect(checked, "limit-range-violation", "error", at, "LimitRange default/limits", *figures)
    assert (finding["outcome"], verdict(checked)) == ("rejected", ("rejected", 0, 1))


def test_a_default_request_is_scheduled_and_is_named(project):
    checked = project.lint(workload(cpu=None), inventory=holding(limit_range("defaultRequest: {cpu: 5, memory: 1Gi}")))
    expect(checked, "request-exceeds-node", "error", "- ^name: app", "5 CPU", "LimitRange default/limits")


def test_a_limit_beats_the_default_request(project):
    checked = project.lint(
        recreated(resources="limits: {cpu: 5, memory: 1Gi}"), inventory=holding(limit_range("defaultRequest: {cpu: 1}"))
    )
    expect(checked, "request-exceeds-node", "error", "cpu: ^5")


def test_a_limit_range_is_for_its_own_namespace(project):
    elsewhere = limit_range("min: {cpu: 2}", namespace="other")
    expect_fit(project.lint(workload(), inventory=holding(elsewhere)), 1)


def test_a_limit_range_applied_after_the_workload_may_come_too_late(project):
    rule, at = "limit-range-violation", "cpu: ^100m"
    expect(project.lint(joined(limit_range("min: {cpu: 2}"), workload())), rule, "error", at)
    expect(project.lint(joined(workload(), limit_range("min: {cpu: 2}"))), rule, "warning", at, "applied after")


def test_a_runtime_class_steers_its_pods(project):
    scheduling = "scheduling: {nodeSelector: {sandbox: kata}, tolerations: [{key: sandbox, operator: Exists}]}"
    runtime = runtime_class("kata", scheduling)
    sandboxes = pool(1, name="kata", more="labels: {sandbox: kata}, taints: ['sandbox:NoSchedule']")
    manifest = workload(pod="runtimeClassName: kata")
    expect_fit(project.lint(manifest, inventory=cluster(sandboxes, objects=[runtime])), 1)
    checked = project.lint(manifest, inventory=holding(runtime))
    expect(checked, "no-matching-node", "error", "    ^spec:", "RuntimeClass kata adds the nodeSelector sandbox=kata")
    checked = project.lint(
        workload(pod="runtimeClassName: kata\nnodeSelector: {sandbox: none}"), inventory=holding(runtime)
    )
    expect(checked, "invalid-field", "error", "sandbox: ^none", "contradicts RuntimeClass kata")


def test_a_quota_lets_some_replicas_through(project):
    checked = project.lint(recreated(replicas=5, cpu="500m"), inventory=holding(quota("requests.cpu: 2")))
    expect(
        checked,
        "quota-exceeded",
        "error",
        "replicas: ^5",
        "1 of 5 pods will be refused",
        "allows 2 requests.cpu",
        "2500m",
    )
    assert verdict(checked) == ("rejected", 4, 5)


def test_a_quota_blames_the_group(project):
    checked = project.lint(joined(recreated("one", 2), recreated("two", 3)), inventory=holding(quota('pods: "4"')))
    assert blamed(expect(checked, "quota-exceeded", "error", "replicas: ^3")) == ["one", "two"]


def test_running_pods_are_charged(project):
    checked = project.lint(recreated(replicas=2), inventory=holding(quota('pods: "2"'), running("db", "workers-1")))
    expect(checked, "quota-exceeded", "error", "replicas: ^2", "1 of 2", "Deployment default/db")


def test_a_cpu_quota_demands_a_value_of_every_container(project):
    manifest = recreated(pod="initContainers: [{name: setup, image: s}]")
    checked = project.lint(manifest, *NO_REQUESTS, inventory=holding(quota("requests.cpu: 2")))
    expect(checked, "quota-exceeded", "error", "[^{name: setup", "must state requests.cpu", '"setup"')
    defaults = limit_range("defaultRequest: {cpu: 100m}")
    expect_fit(project.lint(manifest, *NO_REQUESTS, inventory=holding(quota("requests.cpu: 2"), defaults)), 1)


def test_other_resources_need_not_be_stated(project):
    expect_fit(project.lint(workload(), inventory=holding(quota("requests.ephemeral-storage: 1Gi"))), 1)


URGENT = "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [urgent]}]}"


@pytest.mark.parametrize(
    ("scope", "inside", "outside"),
    [
        ("scopes: [BestEffort]", recreated(cpu=None), recreated()),
        ("scopes: [NotBestEffort]", recreated(), recreated(cpu=None)),
        (
            "scopes: [Terminating]",
            job("web", pod="activeDeadlineSeconds: 60"),
            job("web", spec="activeDeadlineSeconds: 60"),
        ),
        ("scopes: [NotTerminating]", recreated(), job("web", pod="activeDeadlineSeconds: 60")),
        (URGENT, recreated(pod="priorityClassName: urgent"), recreated()),
    ],
    ids=["BestEffort", "NotBestEffort", "Terminating", "NotTerminating", "PriorityClass"],
)
def test_scopes_test_the_pod(project, scope, inside, outside):
    inventory = holding(quota('pods: "0"', scope), priority_class("urgent", 10))
    checked = project.lint(inside, *NO_REQUESTS, inventory=inventory)
    assert [(finding["rule"], finding["severity"]) for finding in checked.loud] == [("quota-exceeded", "error")]
    expect_fit(project.lint(outside, *NO_REQUESTS, inventory=inventory), 1)


def test_objects_are_counted(project):
    inventory = holding(quota('count/deployments.apps: "1"'))
    expect_fit(project.lint(workload(), inventory=inventory), 1)
    checked = project.lint(joined(workload("one"), workload("two")), inventory=inventory)
    finding = expect(checked, "quota-exceeded", "error", "{name: ^two}", "allows 1 count/deployments.apps")
    assert blamed(finding) == ["one", "two"]
    assert verdict(checked, "two")[:2] == ("rejected", 0)


def test_an_object_that_is_updated_is_counted_once(project):
    expect_fit(project.lint(workload(), inventory=holding(quota('count/deployments.apps: "1"'), workload())), 1)


def test_claim_templates_are_charged(project):
    claim = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}"
    manifest = workload(
        replicas=3, kind="StatefulSet", spec=f"volumeClaimTemplates: [{{metadata: {{name: d}}, spec: {claim}}}]"
    )
    checked = project.lint(manifest, inventory=holding(quota("requests.storage: 25Gi")))
    expect(checked, "quota-exceeded", "error", "replicas: ^3", "1 of 3", "25Gi", "30Gi")


@pytest.mark.parametrize("cron", [False, True])
def test_a_job_is_refused_for_good_only_if_one_pod_is_too_much(project, cron):
    inventory = holding(quota("requests.cpu: 2"))
    checked = project.lint(job(parallelism=3, cpu=1, cron=cron), inventory=inventory)
    expect(checked, "quota-exceeded", "warning", "parallelism: ^3")
    expect(project.lint(job(cpu=3, cron=cron), inventory=inventory), "quota-exceeded", "error", "parallelism: ^1")


def test_a_full_quota_stalls_an_update(project):
    checked = project.lint(workload(replicas=2), inventory=holding(quota('pods: "2"')))
    expect(checked, "rollout-stalls", "error", "replicas: ^2", "ResourceQuota default/team allows 2 pods")


def test_a_quota_stalls_a_scale_up(project):
    checked = project.lint(joined(recreated(replicas=None), autoscaler(2, 9)), inventory=holding(quota('pods: "6"')))
    expect(checked, "scale-stalls", "error", "maxReplicas: ^9", "only 6 fit", "ResourceQuota default/team")


def test_two_billion_replicas_under_a_quota(project):
    checked = project.lint(recreated(replicas=2_000_000_000), inventory=holding(quota('pods: "6"')))
    expect(checked, "quota-exceeded", "error", "replicas: ^2000000000", "1999999994 of 2000000000")


def test_limit_ranges_that_disagree_prove_nothing(project):
    ranges = [limit_range("default: {cpu: 500m}", name="low"), limit_range("default: {cpu: 2}", name="high")]
    checked = project.lint(recreated(cpu=1), inventory=cluster(pool(), objects=ranges))
    expect(checked, "limit-range-violation", "warning", "cpu: ^1", "Kubernetes may take either")


def test_a_ratio_needs_both_a_request_and_a_limit(project):
    ranges = [limit_range("maxLimitRequestRatio: {cpu: 2}", name="ratio")]
    checked = project.lint(recreated(), inventory=cluster(pool(), objects=ranges))
    expect(checked, "limit-range-violation", "error", "^resources:", "lacks a cpu request or limit")


def test_a_namespace_is_missing_where_the_kind_is_complete(project):
    manifest = recreated(namespace="shop")
    nodes = cluster(pool(), fields="complete: [Namespace]")
    expect(project.lint(manifest, inventory=nodes), "missing-reference", "error", "^shop", "does not exist")
    expect_fit(project.lint(joined(small("v1", "Namespace", "shop", ""), manifest), inventory=nodes), 1)


def test_a_quota_can_forbid_affinity_across_namespaces(project):
    scope = "scopeSelector: {matchExpressions: [{scopeName: CrossNamespacePodAffinity, operator: Exists}]}"
    nodes = cluster(pool(), objects=[quota("pods: 0", scope)])
    across = apart().replace("topologyKey", "namespaceSelector: {}\n        topologyKey")
    expect(project.lint(recreated(pod=across), inventory=nodes), "quota-exceeded", "error", "replicas: ^1")
    expect_fit(project.lint(recreated(pod=apart()), inventory=nodes), 1)
