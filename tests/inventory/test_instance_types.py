"""Pools that name an instance type, in the declared form and in eksctl's."""

from pathlib import Path

import pytest

from schedlint.inventory.clouds.pools import with_instance_type
from schedlint.inventory.clouds.table import find_type
from schedlint.inventory.load import load_cluster
from tests.builders import apart, claim, cluster, joined, local_volume, mount, storage_class, workload
from tests.support import expect, expect_fit, verdict, words_of

ZONE = "topology.kubernetes.io/zone"
EKSCTL = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: demo, region: eu-west-1}\n"
THREE_ZONES = EKSCTL + "availabilityZones: [eu-west-1a, eu-west-1b, eu-west-1c]\n"
GPU = "requests: {cpu: 1, memory: 1Gi}, limits: {nvidia.com/gpu: %d}"


def typed(name, more="", pool="workers"):
    return f"{{name: {pool}, count: 2, instanceType: {name}{more and ', '}{more}}}"


def group_of(project, *arguments):
    return project.show_inventory(cluster(typed(*arguments)))["groups"][0]


def test_fit_warning_and_error_go_by_the_estimate_and_the_bound(project):
    inventory = cluster(typed("m6i.xlarge"))
    expect_fit(project.lint(workload(cpu="3920m"), inventory=inventory), 1)
    between = project.lint(workload(cpu="3921m"), inventory=inventory)
    expect(between, "request-exceeds-node", "warning", "cpu: ^3921m", "about 3.92", "rests on an estimate")
    expect(project.lint(workload(cpu="4001m"), inventory=inventory), "request-exceeds-node", "error", "cpu: ^4001m")


@pytest.mark.parametrize(("stated", "severity"), [("", "warning"), ("allocatable: {pods: 17}", "error")])
def test_only_a_stated_pod_limit_is_a_fact(project, stated, severity):
    checked = project.lint(workload(replicas=35, cpu="1m"), inventory=cluster(typed("t3.medium", stated)))
    assert checked.one("insufficient-capacity")["severity"] == severity


def test_what_is_stated_wins(project):
    more = "allocatable: {cpu: 1}, labels: {kubernetes.io/arch: amd64}, taints: []"
    group = group_of(project, "t2a-standard-4", more)
    assert (group["allocatable"]["cpu"], group["labels"]["kubernetes.io/arch"], group["taints"]) == ("1", "amd64", [])
    assert list(group["estimates"]) == ["memory", "pods"]


@pytest.mark.parametrize(
    ("name", "more", "label", "taints"),
    [
        ("m7g.large", "spot: true", "eks.amazonaws.com/capacityType=SPOT", []),
        ("c4a-standard-4", "", "cloud.google.com/gke-nodepool=workers", ["kubernetes.io/arch=arm64:NoSchedule"]),
        ("g2-standard-24", "", "cloud.google.com/gke-accelerator=nvidia-l4", []),
        ("n2-custom-6-12288", "zones: [us-east1-b]", "topology.kubernetes.io/region=us-east1", []),
        ("Standard_D4ps_v5", "", "kubernetes.io/arch=arm64", []),
        (
            "standard_d4s_v5",
            "spot: true",
            "agentpool=workers",
            ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"],
        ),
    ],
)
def test_the_providers_labels_and_taints(project, name, more, label, taints):
    group = group_of(project, name, more)
    key, _, value = label.partition("=")
    assert (group["labels"][key], group["taints"]) == (value, taints)


@pytest.mark.parametrize(
    ("name", "cpu", "memory"),
    [("Standard_E8-4ds_v5", "4", "64Gi"), ("Standard_DS1_v2", "1", "3584Mi"), ("e2-custom-4-16896", "4", "16896Mi")],
)
def test_sizes_that_the_sources_do_not_give_as_they_are(project, name, cpu, memory):
    estimates = group_of(project, name)["estimates"]
    assert (estimates["cpu"]["atMost"], estimates["memory"]["atMost"]) == (cpu, memory)


def test_gke_taints_gpu_nodes_beside_others_and_adds_the_tolerations(project):
    inventory = cluster(typed("g2-standard-4"), typed("t2a-standard-4", pool="arm"))
    expect_fit(project.lint(workload(resources=GPU % 1), inventory=inventory), 1)
    expect_fit(project.lint(workload(pod="nodeSelector: {kubernetes.io/arch: arm64}"), inventory=inventory), 1)
    assert project.lint(workload(), inventory=inventory).one("untolerated-taint")["severity"] == "error"


@pytest.mark.parametrize(("name", "severity"), [("m5.large", "error"), ("g5.xlarge", "warning")])
def test_a_gpu_may_be_shared_but_not_conjured(project, name, severity):
    checked = project.lint(workload(resources=GPU % 2), inventory=cluster(typed(name)))
    assert checked.one("request-exceeds-node")["severity"] == severity


@pytest.mark.parametrize(
    ("written", "meant"),
    [("m5.xlarg", "m5.xlarge"), ("e2-standart-4", "e2-standard-4"), ("Standard_D4s_5", "Standard_D4s_v5")],
)
def test_a_misspelt_type_is_refused(project, written, meant):
    error = project.inventory_error(cluster(typed(written)))
    assert f'pools[0].instanceType: "{written}" is not a known instance type; did you mean "{meant}"?' in error


def test_a_newer_type_is_sized_by_hand(project):
    group = group_of(project, "m99i.large", "allocatable: {cpu: 2, memory: 7Gi}")
    assert group["allocatable"] == {"cpu": "2", "memory": "7Gi", "pods": "110"}
    assert group["labels"]["node.kubernetes.io/instance-type"] == "m99i.large"
    assert "kubernetes.io/arch" in group["unknownLabels"]


def test_inventory_show_prints_the_arithmetic(project):
    project.write("cluster.yaml", cluster(typed("m6i.xlarge")))
    shown = project.run("inventory", "show", "cluster.yaml").stdout
    assert "memory 14720Mi = 16Gi - 671Mi kernel - 893Mi kube-reserved - 100Mi eviction threshold" in shown


def test_a_node_can_be_given_another_type(project):
    def first_node(name):
        project.write("cluster.yaml", cluster(typed(name, "zones: [a], labels: {team: x}, taints: ['a=b:NoSchedule']")))
        return load_cluster([Path("cluster.yaml")]).nodes[0]

    retyped = with_instance_type(first_node("t2a-standard-4"), find_type("n2-highmem-8", "google"))
    assert retyped == first_node("n2-highmem-8")


def test_a_mixed_group_is_simulated_at_its_smallest_and_proved_at_its_largest(project):
    inventory = EKSCTL + "managedNodeGroups: [{name: a, instanceTypes: [m5.large, m5.2xlarge]}]"
    severities = [project.lint(workload(cpu=cpu), inventory=inventory).loud[0]["severity"] for cpu in (7, 9)]
    assert severities == ["warning", "error"]


def test_eksctl_kubelet_settings_win(project):
    group = "{name: a, instanceType: m5.large, maxPodsPerNode: 99, kubeletExtraConfig: {kubeReserved: {cpu: 300m}}}"
    allocatable = project.show_inventory(f"{EKSCTL}nodeGroups: [{group}]")["groups"][0]["allocatable"]
    assert (allocatable["cpu"], allocatable["pods"]) == ("1700m", "99")


def test_eksctl_refuses_a_misspelt_type_but_not_a_newer_one(project):
    group = EKSCTL + "nodeGroups: [{name: a, instanceType: %s}]"
    assert 'did you mean "m5.2xlarge"?' in project.inventory_error(group % "m5.2xlarg")
    assert verdict(project.lint(workload(), inventory=group % "m99i.large"))[0] == "unknown"


@pytest.mark.parametrize(("build", "outcome"), [("10.0.20348", "fits"), ("10.0.17763", "pending")])
def test_a_windows_group_has_its_build(project, build, outcome):
    inventory = EKSCTL + "nodeGroups: [{name: a, amiFamily: WindowsServer2022CoreContainer}]"
    checked = project.lint(
        workload(pod=f"nodeSelector: {{node.kubernetes.io/windows-build: {build}}}"), inventory=inventory
    )
    assert verdict(checked)[0] == outcome


@pytest.mark.parametrize(
    ("nodes", "zone", "outcome"), [(2, "a", "unknown"), (2, "c", "unknown"), (2, "d", "pending"), (3, "c", "fits")]
)
def test_aws_chooses_the_zones_of_a_small_group(project, nodes, zone, outcome):
    inventory = THREE_ZONES + f"nodeGroups: [{{name: a, desiredCapacity: {nodes}}}]"
    checked = project.lint(workload(pod=f"nodeSelector: {{{ZONE}: eu-west-1{zone}}}"), inventory=inventory)
    assert verdict(checked)[0] == outcome
    assert [finding["severity"] for finding in checked.loud] == ["error"] * (outcome == "pending")


@pytest.mark.parametrize(("replicas", "severity"), [(2, "warning"), (3, "error")])
def test_an_error_holds_whichever_zone_gets_the_odd_node(project, replicas, severity):
    inventory = THREE_ZONES + "nodeGroups: [{name: a, desiredCapacity: 4}]"
    pod = f"nodeSelector: {{{ZONE}: eu-west-1c}}\n{apart()}"
    (finding,) = project.lint(workload(replicas=replicas, pod=pod), inventory=inventory).loud
    assert (finding["severity"], "the cloud chooses" in words_of(finding)) == (severity, severity == "warning")


@pytest.mark.parametrize(
    "manifests",
    [
        workload(pod="nodeSelector: {kubernetes.io/hostname: ip-10-0-1-7}"),
        workload(pod="nodeName: ip-10-0-1-7"),
        joined(workload(pod=mount()), claim(), storage_class("kubernetes.io/no-provisioner"), local_volume("v")),
        joined(
            workload(pod=mount()),
            claim(),
            storage_class("kubernetes.io/no-provisioner"),
            local_volume("v", ZONE, "eu-west-1a"),
        ),
    ],
    ids=["selector", "nodeName", "local volume", "zonal volume"],
)
def test_names_and_zones_that_the_file_lacks_are_unknown(project, manifests):
    checked = project.lint(manifests, inventory=EKSCTL + "nodeGroups: [{name: a}]")
    assert verdict(checked)[0] == "unknown"
    assert [finding for finding in checked.loud if finding["severity"] == "error"] == []


def test_an_unknown_zone_is_not_called_absent(project):
    checked = project.lint(workload(), "--survive", "zone", inventory=EKSCTL + "nodeGroups: [{name: a}]")
    assert f"the inventory does not give the nodes' {ZONE} label" in checked.one("not-checked")["message"]


def test_a_file_with_only_fargate_gives_no_verdict(project):
    inventory = EKSCTL + "fargateProfiles: [{name: all, selectors: [{namespace: default}]}]"
    checked = project.lint(workload(), inventory=inventory)
    assert (verdict(checked)[0], checked.loud) == ("unknown", [])
    assert "the nodes come from Fargate" in checked.one("not-checked")["message"]


@pytest.mark.parametrize(
    ("pool", "outcome"),
    [
        ("instanceType: n2-standard-4, labels: {%s}", "fits"),
        ("allocatable: {cpu: 4, memory: 8Gi}, labels: {%s, cloud.google.com/gke-nodepool: a}", "fits"),
        ("instanceType: Standard_D4s_v5, labels: {%s}", "pending"),
    ],
)
def test_only_gke_adds_the_toleration_for_windows(project, pool, outcome):
    windows = "kubernetes.io/os: windows"
    inventory = cluster(f"{{{pool % windows}, taints: ['node.kubernetes.io/os=windows:NoSchedule']}}")
    assert verdict(project.lint(workload(pod=f"nodeSelector: {{{windows}}}"), inventory=inventory))[0] == outcome
    assert verdict(project.lint(workload(), inventory=inventory))[0] == "pending"


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Standard_D4s_v5", "kubernetes.azure.com/priority"),
        ("n2-standard-4", "cloud.google.com/gke-windows-os-version"),
        ("n2-standard-4", "disk-type.gke.io/pd-balanced"),
    ],
)
def test_a_label_that_the_provider_may_set_is_unknown(project, name, key):
    checked = project.lint(workload(pod=f"nodeSelector: {{{key}: x}}"), inventory=cluster(typed(name)))
    assert (verdict(checked)[0], checked.loud) == ("unknown", [])


def test_a_custom_g2_has_its_gpus(project):
    assert group_of(project, "g2-custom-24-102400")["allocatable"]["nvidia.com/gpu"] == "2"


def test_the_taint_of_a_dumped_windows_node_is_no_passing_condition(project):
    inventory = """
        apiVersion: v1
        kind: Node
        metadata: {name: win, labels: {kubernetes.io/os: windows}}
        spec: {taints: [{key: node.kubernetes.io/os, value: windows, effect: NoSchedule}]}
        status: {allocatable: {cpu: 4, memory: 8Gi, pods: 110}}
    """
    assert project.lint(workload(), inventory=inventory).one("untolerated-taint")["severity"] == "error"
