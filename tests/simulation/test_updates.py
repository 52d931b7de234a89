"""The next update, and the autoscaler's maximum."""

import pytest

from tests.builders import apart, autoscaler, cluster, joined, pool, recreated, small, spread, workload
from tests.support import expect, expect_fit, verdict

PORT = "ports: [{containerPort: 80, hostPort: 80}]"


def rolling(surge, unavailable, field="strategy"):
    return f"{field}: {{type: RollingUpdate, rollingUpdate: {{maxSurge: {surge}, maxUnavailable: {unavailable}}}}}"


@pytest.mark.parametrize("replicas", [1, 2, 3])
@pytest.mark.parametrize("parts", [{"pod": apart()}, {"cpu": 3}, {"container": PORT}], ids=["hosts", "cpu", "port"])
def test_without_spare_room_a_default_update_stalls_below_four_replicas(project, replicas, parts):
    checked = project.lint(workload(replicas=replicas, **parts), inventory=cluster(pool(replicas)))
    expect(
        checked,
        "rollout-stalls",
        "error",
        f"replicas: ^{replicas}",
        "stop 0 pods early (maxUnavailable: 25% by default)",
    )
    assert verdict(checked) == ("fits", replicas, replicas)


@pytest.mark.parametrize(
    ("replicas", "parts"),
    [
        (4, {}),
        (3, {"spec": "strategy: {type: Recreate}"}),
        (3, {"spec": rolling(1, 1)}),
        (3, {"spec": rolling(0, "10%")}),
        (3, {"kind": "StatefulSet"}),
        (3, {"kind": "DaemonSet"}),
        (3, {"kind": "ReplicaSet"}),
    ],
)
def test_an_update_that_lets_an_old_pod_go_first_finishes(project, replicas, parts):
    expect_fit(
        project.lint(workload(replicas=replicas, pod=apart(), **parts), inventory=cluster(pool(replicas))), replicas
    )


def test_a_written_max_unavailable_is_pointed_at(project):
    checked = project.lint(workload(replicas=9, pod=apart(), spec=rolling(1, "10%")), inventory=cluster(pool(9)))
    expect(checked, "rollout-stalls", "error", "maxUnavailable: ^10%", "0 pods early (maxUnavailable: 10%)")


def test_match_label_keys_let_revisions_share_a_host(project):
    pod = f"{apart()}        matchLabelKeys: [pod-template-hash]"
    expect_fit(
        project.lint(workload(replicas=3, pod=pod), inventory=cluster(pool(3), fields='kubernetesVersion: "1.34"')), 3
    )


def test_a_daemon_set_s_surge_needs_room_for_two(project):
    manifest = workload(kind="DaemonSet", container=PORT, spec=rolling(1, 0, "updateStrategy"))
    expect(project.lint(manifest, inventory=cluster(pool())), "rollout-stalls", "error", "maxSurge: ^1", "port 80")


def test_another_workload_takes_the_spare_room(project):
    checked = project.lint(joined(workload(cpu=2), recreated("other", cpu=1)), inventory=cluster(pool(1)))
    expect(checked, "rollout-stalls", "error", "{name: web}\nspec:\n  replicas: ^1", "and other ")


def test_a_pending_workload_gets_no_second_finding_for_its_update(project):
    checked = project.lint(
        joined(workload(replicas=3, pod=apart()), autoscaler(3, 9)), "--survive", "node", inventory=cluster(pool(2))
    )
    assert checked.rules() == ["anti-affinity-exceeds-domains"]


def test_old_pods_can_leave_a_spread_uneven(project):
    findings = project.lint(workload(replicas=3, pod=spread()), inventory=cluster(pool())).of("rollout-skews-spread")
    fixed = project.lint(
        workload(replicas=3, pod=spread(more="matchLabelKeys: [pod-template-hash]")), inventory=cluster(pool())
    )
    assert [(finding["severity"], finding["fixes"]) for finding in findings] == [
        ("note", ["add matchLabelKeys: [pod-template-hash]"])
    ]
    assert fixed.of("rollout-skews-spread") == []


def scaled_object(counts):
    return small(
        "keda.sh/v1alpha1", "ScaledObject", "web", f"spec: {{scaleTargetRef: {{name: web}}, {counts} triggers: []}}"
    )


@pytest.mark.parametrize(
    ("scaler", "at", "most"),
    [
        (autoscaler(2, 10), "maxReplicas: ^10", "10"),
        (autoscaler(2, 10).replace("autoscaling/v2", "autoscaling/v1"), "maxReplicas: ^10", "10"),
        (autoscaler(2, 2_000_000_000), "maxReplicas: ^2000000000", "2000000000"),
        (scaled_object("minReplicaCount: 2, maxReplicaCount: 10,"), "maxReplicaCount: ^10", "10"),
        (scaled_object("minReplicaCount: 2,"), "^spec: {scaleTargetRef", "100 (by default)"),
    ],
    ids=["v2", "v1", "huge", "KEDA", "KEDA's default"],
)
def test_a_maximum_that_does_not_fit(project, scaler, at, most):
    checked = project.lint(joined(workload(replicas=None, pod=apart()), scaler), inventory=cluster(pool(4)))
    finding = expect(checked, "scale-stalls", "error", at, f"ask for {most} replicas", "only 4 fit")
    assert finding["related"] == ["Deployment/default/web"]
    assert verdict(checked) == ("fits", 2, 2)


def test_an_autoscaler_in_the_inventory_is_reported_at_the_workload(project):
    checked = project.lint(workload(replicas=2, pod=apart()), inventory=cluster(pool(4), objects=[autoscaler(2, 10)]))
    expect(checked, "scale-stalls", "error", "replicas: ^2", "only 4", "HorizontalPodAutoscaler default/web")


def test_the_minimum_stands_in_for_absent_replicas(project):
    checked = project.lint(joined(workload(replicas=None, pod=apart()), autoscaler(4, 4)), inventory=cluster(pool(3)))
    expect(
        checked,
        "anti-affinity-exceeds-domains",
        "error",
        "topologyKey: ^",
        "1 of 4",
        "minimum of HorizontalPodAutoscaler",
    )


def test_two_autoscalers_are_not_at_their_maximum_at_once(project):
    manifests = joined(recreated(cpu=1), autoscaler(1, 3), recreated("other", cpu=1), autoscaler(1, 3, "other"))
    expect_fit(project.lint(manifests, inventory=cluster(pool(1))), 1)
