"""Updates: those that the API server refuses, those that stall, and replacements."""

from functools import partial

import pytest

from tests.builders import (
    apart,
    claim,
    claim_templates,
    cluster,
    job,
    joined,
    pool,
    priority_class,
    quota,
    recreated,
    small,
    workload,
)
from tests.support import expect, expect_fit, verdict

OTHER_SELECTOR = recreated().replace("app: web", "app: site")


def stateful(spec=""):
    return workload(kind="StatefulSet", spec=spec)


def sized(size):
    return stateful(claim_templates(size=size, class_name=""))


def update(project, old, new, nodes=3):
    return project.lint(new, inventory=cluster(pool(nodes), objects=[old]))


@pytest.mark.parametrize(
    ("old", "new", "at", "severity"),
    [
        (OTHER_SELECTOR, recreated(), "matchLabels: {app: ^web", "error"),
        (sized("1Gi"), sized("2Gi"), "^2Gi", "error"),
        (stateful(), stateful("podManagementPolicy: Parallel"), "^Parallel", "error"),
        (job(), job(cpu="200m"), "^200m", "warning"),
        (priority_class("batch", 5), priority_class("batch", 5, "preemptionPolicy: Never"), "^Never", "error"),
        (claim(size="5Gi"), claim(size="4Gi"), "^4Gi", "error"),
    ],
    ids=["selector", "claims", "policy", "job", "class", "shrunk"],
)
def test_a_changed_field_is_refused(project, old, new, at, severity):
    expect(update(project, old, new), "invalid-field", severity, at, "so this update is refused")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (recreated(), recreated(cpu="200m")),
        (sized("1Gi"), sized("1073741824")),
        (stateful(), stateful("podManagementPolicy: OrderedReady")),
        (stateful(), stateful("serviceName: web")),
        (sized("1Gi"), sized("1Gi").replace("{name: data}", "{name: data, labels: {team: a}}")),
        (claim(size="5Gi"), claim(size="6Gi", class_name="")),
    ],
    ids=["template", "respelled", "default", "not-captured", "labels-not-captured", "grown"],
)
def test_what_is_mutable_equal_or_not_captured_passes(project, old, new):
    assert update(project, old, new).of("invalid-field") == []


@pytest.mark.parametrize(
    "mark",
    [
        "helm.sh/hook: pre-upgrade",
        "kustomize.toolkit.fluxcd.io/force: enabled",
        "argocd.argoproj.io/sync-options: Force=true",
    ],
)
def test_a_replacement_is_no_update(project, mark):
    new = workload().replace("metadata: {name", f"metadata: {{annotations: {{{mark}}}, name", 1)
    expect_fit(update(project, workload(cpu=4).replace("app: web", "app: site"), new, nodes=1), 1)


@pytest.mark.parametrize("old", [workload(pod=apart()), workload(cpu="3950m")], ids=["anti-affinity", "size"])
def test_an_old_pod_keeps_its_successor_out(project, old):
    finding = update(project, old, workload(), nodes=1).one("rollout-stalls")
    assert (finding["severity"], "this update will stall" in finding["message"]) == ("error", True)
    expect_fit(update(project, old, workload(), nodes=2), 1)


def test_an_old_pod_that_never_ran_is_not_in_the_way(project):
    expect_fit(update(project, workload(cpu=9), workload(), nodes=1), 1)


def test_a_stalled_update_keeps_room_from_others(project):
    new = workload(cpu=1) + "---\n" + recreated("other", cpu=1)
    checked = update(project, workload(cpu="3500m"), new, nodes=1)
    found = {
        (finding["object"].rpartition("/")[2], finding["severity"], finding["outcome"]) for finding in checked.loud
    }
    assert found == {("web", "error", "rollout-stalls"), ("other", "warning", "pending")}
    assert verdict(checked)[1] == 1


def test_a_rule_within_a_revision_does_not_repel_the_next(project):
    old = workload(pod=f"{apart()}        matchLabelKeys: [pod-template-hash]\n")
    expect_fit(update(project, old, workload(), nodes=1), 1)


def test_the_old_replica_set_takes_the_new_count_first(project):
    finding = update(project, workload(pod=apart()), workload(replicas=2), nodes=2).one("rollout-stalls")
    assert (finding["severity"], "this update can stall" in finding["message"]) == ("warning", True)


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet"])
def test_a_new_workload_can_take_the_room_that_an_update_frees(project, kind):
    def web(cpu, pod=""):
        return (recreated if kind == "Deployment" else partial(workload, kind=kind))(replicas=3, cpu=cpu, pod=pod)

    new = joined(web("1400m", apart()), recreated("other", 2, cpu="1400m"))
    finding = update(project, web("3200m"), new).one("rollout-stalls")
    assert (finding["severity"], finding["related"]) == ("warning", ["Deployment/default/other"])
    assert update(project, web("3200m"), web("1400m", apart())).loud == []
    assert update(project, web("1400m"), new).loud == []


@pytest.mark.parametrize(
    ("more", "is_refused"),
    [
        ("allowVolumeExpansion: false", True),
        ("reclaimPolicy: Delete", True),
        ("allowVolumeExpansion: true", False),
        ("", False),
    ],
    ids=["forbidden", "dumped", "allowed", "captured"],
)
def test_a_claim_grows_only_if_its_class_allows_it(project, more, is_refused):
    disk = small("storage.k8s.io/v1", "StorageClass", "disk", f"provisioner: example.com/disk\n{more}")
    old, new = (claim(size=size, class_name="disk") for size in ("1Gi", "2Gi"))
    found = update(project, joined(disk, old), new).of("invalid-field")
    assert [finding["severity"] for finding in found] == ["error"] * is_refused


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [("2500m", "1", "this update will stall"), ("1", "2", "its next update will stall"), ("2", "1", "")],
)
def test_the_old_pod_takes_its_own_share_of_a_quota(project, old, new, says):
    found = update(project, joined(quota("requests.cpu: 3"), workload(cpu=old)), workload(cpu=new)).loud
    assert [(finding["severity"], says in finding["message"]) for finding in found] == [("error", True)] * bool(says)
