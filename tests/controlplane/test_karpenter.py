"""What a Karpenter NodePool offers, and when a refusal is a fact."""

import pytest

from tests.builders import ZONE, apart, cluster, expression, joined, node, pool, recreated
from tests.support import expect, verdict, words_of

AWS, AZURE = "karpenter.k8s.aws", "karpenter.azure.com"
TYPE, FAMILY = "node.kubernetes.io/instance-type", f"{AWS}/instance-family"
CATEGORY, CPUS = f"{AWS}/instance-category", f"{AWS}/instance-cpu"
TWO_ZONES = f"{ZONE} In a,b"
AUTO_MODE = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: x}\nautoModeConfig: {enabled: true}"


def node_pool(*requirements, spec="", labels="", group=AWS, name="general"):
    written = ", ".join(text if text.startswith("{") else expression(text) for text in requirements)
    inner = f"nodeClassRef: {{group: {group}, name: default}}, requirements: [{written}]"
    template = f"template: {{metadata: {{labels: {{{labels}}}}}, spec: {{{inner}}}}}"
    return f"apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {{name: {name}}}\nspec: {{{template}, {spec}}}\n"


def node_class(spec=""):
    body = f"spec: {{amiSelectorTerms: [{{alias: al2023@latest}}], {spec}}}"
    return f"apiVersion: {AWS}/v1\nkind: EC2NodeClass\nmetadata: {{name: default}}\n{body}\n"


def app(asks="cpu: 100m", pod="", replicas=1, kind="Deployment", name="web"):
    spec = f"containers: [{{name: app, image: x, resources: {{limits: {{{asks}}}}}}}], {pod}"
    count = "" if kind == "DaemonSet" else f"replicas: {replicas}, "
    template = f"template: {{metadata: {{labels: {{app: {name}}}}}, spec: {{{spec}}}}}"
    body = f"spec: {{{count}selector: {{matchLabels: {{app: {name}}}}}, {template}}}"
    return f"apiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {name}}}\n{body}\n"


def outcome(checked):
    """The severity of the finding that leaves pods Pending, or else the verdict."""
    pending = [finding["severity"] for finding in checked.report["findings"] if finding["outcome"] == "pending"]
    return pending[0] if pending else verdict(checked)[0]


@pytest.mark.parametrize(
    ("requirements", "asks", "wanted"),
    [
        ([f"{TYPE} In m6i.xlarge"], "cpu: 3920m, memory: 14162Mi", "fits"),
        ([f"{TYPE} In m6i.xlarge"], "cpu: 3921m", "warning"),
        ([f"{TYPE} In m6i.xlarge"], "memory: 14163Mi", "warning"),
        ([f"{TYPE} In m6i.xlarge"], "memory: 16Gi", "error"),
        ([f"{TYPE} In m6i.xlarge"], "cpu: 5", "error"),
        ([f"{TYPE} In c6i.4xlarge,r6i.2xlarge"], "cpu: 12, memory: 48Gi", "error"),
        ([f"{TYPE} In m6i.xlarge,m99i.huge"], "cpu: 5", "unknown"),
        ([f"{TYPE} In m6i.xlarge,m99i.huge"], "cpu: 1", "fits"),
        ([f"{FAMILY} In m6i"], "cpu: 100", "fits"),
        ([f"{FAMILY} In m6i"], "cpu: 200", "error"),
        ([f"{FAMILY} In m8g"], "cpu: 200", "error"),
        ([f"{FAMILY} In m9g"], "cpu: 200", "warning"),
        ([f"{FAMILY} In m8i-flex"], "cpu: 100", "warning"),
        ([f"{FAMILY} In m8i-flex", f"{AWS}/instance-size In large"], "cpu: 3", "error"),
        ([f"{CATEGORY} In c"], "cpu: 1000", "warning"),
        ([f"{CPUS} In 2,4"], "cpu: 16", "error"),
        ([f"{CPUS} Lte 8"], "cpu: 9", "error"),
        ([f"{CPUS} Lte 8"], "cpu: 7", "fits"),
        ([f"{CPUS} Lte 8"], "memory: 2Ti", "warning"),
        ([f"{CATEGORY} In c,m"], "nvidia.com/gpu: 1", "error"),
        ([f"{CATEGORY} NotIn g,gr,p"], "nvidia.com/gpu: 1", "warning"),
        ([f"{CATEGORY} In g"], "nvidia.com/gpu: 4", "fits"),
        ([], "example.com/dongle: 1", "warning"),
        ([], "vpc.amazonaws.com/pod-eni: 1", "unknown"),
        ([TWO_ZONES, f"{ZONE} In c"], "cpu: 1", "error"),
    ],
)
def test_a_refusal_is_an_error_only_where_no_newer_type_could_help(project, requirements, asks, wanted):
    assert outcome(project.lint(app(asks), inventory=node_pool(*requirements))) == wanted


def test_the_finding_names_the_largest_type_and_the_smallest_that_would_do(project):
    checked = project.lint(recreated(cpu=6), inventory=node_pool(f"{TYPE} In m6i.large,m6i.xlarge"))
    phrases = "m6i.xlarge, has 3.92 CPU", "the smallest that would do is m6i.2xlarge"
    expect(checked, "request-exceeds-node", "error", "cpu: ^6", *phrases)


@pytest.mark.parametrize(
    ("spec", "asks", "wanted"),
    [
        ("", "cpu: 4", "error"),
        ("kubelet: {kubeReserved: {cpu: '0'}}", "cpu: 4", "fits"),
        ("kubelet: {systemReserved: {memory: 2Gi}}", "memory: 13Gi", "warning"),
        ("kubelet: {systemReserved: {memory: 4Gi}}", "memory: 13Gi", "error"),
        ("kubelet: {evictionHard: {memory.available: 20%}}", "memory: 13Gi", "warning"),
        ("kubelet: {kubeReserved: {cpu: 'vcpus * 0'}}", "cpu: 4", "warning"),
        ("", "ephemeral-storage: 18Gi", "warning"),
        ("blockDeviceMappings: [{ebs: {volumeSize: 100Gi}}]", "ephemeral-storage: 80Gi", "fits"),
        ("instanceStorePolicy: RAID0", "ephemeral-storage: 80Gi", "fits"),
    ],
)
def test_a_node_class_sets_the_overhead(project, spec, asks, wanted):
    inventory = joined(node_pool(f"{TYPE} In m6id.xlarge"), node_class(spec))
    assert outcome(project.lint(app(asks), inventory=inventory)) == wanted


@pytest.mark.parametrize(("selector", "wanted"), [("", "warning"), (f"nodeSelector: {{{FAMILY}: c6i}}", "fits")])
def test_the_daemon_sets_that_would_run_on_a_type_take_its_room(project, selector, wanted):
    manifests = joined(app("cpu: 3"), app("cpu: 1", selector, kind="DaemonSet", name="agent"))
    assert outcome(project.lint(manifests, inventory=node_pool(f"{TYPE} In m6i.xlarge,c6i.xlarge"))) == wanted


@pytest.mark.parametrize(
    ("selector", "wanted"),
    [
        ("topology.ebs.csi.aws.com/zone: a", "fits"),
        ("topology.ebs.csi.aws.com/zone: c", "error"),
        ("beta.kubernetes.io/instance-type: g5.xlarge", "error"),
        (f"{FAMILY}: g6e", "error"),
        (f"{AWS}/instance-network-bandwidth: '12500'", "fits"),
        ("karpenter.sh/capacity-type: SPOT", "error"),
        ("eks.amazonaws.com/nodegroup: old", "warning"),
        ("kubernetes.io/hostname: ip-1", "warning"),
        ("disk: ssd", "error"),
    ],
)
def test_labels(project, selector, wanted):
    inventory = node_pool(TWO_ZONES, f"{CATEGORY} In c,m")
    assert outcome(project.lint(app(pod=f"nodeSelector: {{{selector}}}"), inventory=inventory)) == wanted


@pytest.mark.parametrize(("pod", "wanted"), [("", "fits"), (f"nodeSelector: {{{FAMILY}: m6i}}", "warning")])
def test_min_values(project, pod, wanted):
    inventory = node_pool(f"{{key: {FAMILY}, operator: In, values: [m6i, c6i], minValues: 2}}")
    assert outcome(project.lint(app(pod=pod), inventory=inventory)) == wanted


@pytest.mark.parametrize(
    ("spec", "nodes", "placed"),
    [
        ("limits: {cpu: 10}", [], 6),
        ("limits: {cpu: 3}", [], 0),
        ("limits: {memory: 48Gi}", [], 9),
        ("limits: {nodes: 1}", [], 3),
        ("replicas: 2", [], 6),
        ("replicas: 0", [], 0),
        ("replicas: 2", [node("made", cpu=1, labels="karpenter.sh/nodepool: general")], 4),
    ],
)
def test_limits_count_whole_nodes(project, spec, nodes, placed):
    inventory = joined(node_pool(f"{TYPE} In m6i.xlarge", spec=spec), *nodes)
    checked = project.lint(app("cpu: 1", replicas=10), inventory=inventory)
    assert (outcome(checked), verdict(checked)) == ("warning", ("pending", placed, 10))


def test_workloads_share_a_limit(project):
    manifests = joined(app("cpu: 2"), app("cpu: 2", name="other"))
    checked = project.lint(manifests, inventory=node_pool(f"{TYPE} In m6i.xlarge", spec="limits: {cpu: 4}"))
    assert sorted(verdict(checked, name)[0] for name in ("web", "other")) == ["fits", "pending"]


def test_replicas_bound_the_hosts(project):
    checked = project.lint(recreated(replicas=5, pod=apart()), inventory=node_pool(spec="replicas: 2"))
    expect(checked, "insufficient-capacity", "warning", "replicas: ^5", "3 of 5", "keeps 2 nodes")


def test_a_pool_with_replicas_may_pick_a_type_that_is_too_small(project):
    assert outcome(project.lint(app("cpu: 8"), inventory=node_pool(spec="replicas: 2"))) == "unknown"


def spread(more=""):
    rule = f"maxSkew: 1, topologyKey: {ZONE}, whenUnsatisfiable: DoNotSchedule, {more}"
    return f"topologySpreadConstraints: [{{labelSelector: {{matchLabels: {{app: web}}}}, {rule}}}]"


@pytest.mark.parametrize(
    ("more", "nodes", "placed"),
    [
        ("minDomains: 2", [], 9),
        ("minDomains: 3", [], 2),
        ("", [node("full", cpu=1, labels=f"{ZONE}: c")], 5),
        ("", [node("roomy", cpu=8, labels=f"{ZONE}: c")], 9),
    ],
)
def test_its_zones_bound_a_spread(project, more, nodes, placed):
    checked = project.lint(app("cpu: 1", spread(more), replicas=9), inventory=joined(node_pool(TWO_ZONES), *nodes))
    assert verdict(checked)[1] == placed


def volume_in(zone, claim):
    reach = f"{{required: {{nodeSelectorTerms: [{{matchExpressions: [{expression(f'{ZONE} In {zone}')}]}}]}}}}"
    common = "accessModes: [ReadWriteOnce], storageClassName: ''"
    return joined(
        f"apiVersion: v1\nkind: PersistentVolume\nmetadata: {{name: {claim}}}\n"
        f"spec: {{{common}, capacity: {{storage: 1Gi}}, csi: {{driver: x, volumeHandle: x}}, nodeAffinity: {reach}}}\n",
        f"apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: {claim}}}\n"
        f"spec: {{{common}, volumeName: {claim}, resources: {{requests: {{storage: 1Gi}}}}}}\n",
    )


@pytest.mark.parametrize(("zone", "wanted"), [("b", "fits"), ("c", "error")])
def test_its_zones_bound_volumes(project, zone, wanted):
    manifest = app(pod="volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]")
    checked = project.lint(manifest, inventory=joined(node_pool(TWO_ZONES), volume_in(zone, "data")))
    assert outcome(checked) == wanted
    assert ("volume-conflict" in checked.rules()) == (wanted == "error")


def test_a_stateful_set_s_next_pod_gets_its_turn_on_a_node(project):
    template = "{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
    manifest = app(replicas=2, kind="StatefulSet").replace(
        "replicas:", f"volumeClaimTemplates: [{template}], replicas:"
    )
    volumes = volume_in("a", "data-web-0"), volume_in("c", "data-web-1")
    inventory = joined(node_pool(TWO_ZONES), node("old", labels=f"{ZONE}: c"), *volumes)
    assert verdict(project.lint(manifest, inventory=inventory)) == ("fits", 2, 2)


def test_a_node_pool_in_the_manifests_counts_with_its_node_class(project):
    own = node_pool(f"{TYPE} In m6i.xlarge", labels="team: batch")
    web, inventory = app("cpu: 3", "nodeSelector: {team: batch}"), cluster(pool(3))
    assert outcome(project.lint(joined(own, web), inventory=inventory)) == "fits"
    reserving = node_class("kubelet: {systemReserved: {cpu: '2'}}")
    assert outcome(project.lint(joined(own, reserving, web), inventory=inventory)) == "error"


def test_a_placeholder_in_a_node_pool_restricts_nothing(project):
    own = node_pool(f"{{key: {ZONE}, operator: In, values: ['${{AZ}}']}}", labels="team: '${TEAM}'")
    web = app(pod=f"nodeSelector: {{team: batch, {ZONE}: a}}")
    assert outcome(project.lint(joined(own, web), inventory=cluster(pool(3)))) == "fits"


def test_an_overlay_makes_its_resources_unknown(project):
    overlay = "apiVersion: karpenter.sh/v1alpha1\nkind: NodeOverlay\nmetadata: {name: x}\nspec: {capacity: {a.b/c: 1}}"
    assert outcome(project.lint(joined(overlay, app("a.b/c: 1")), inventory=node_pool())) == "unknown"


def test_without_a_table_the_verdict_is_unknown(project):
    checked = project.lint(recreated(), inventory=node_pool(group="karpenter.kwok.sh"))
    assert (checked.status, verdict(checked)[0]) == (0, "unknown")
    assert 'no table of the types of NodePool "general"' in words_of(checked.one("not-checked"))


@pytest.mark.parametrize(
    ("requirement", "asks", "wanted"),
    [
        ("sku-name In Standard_D4s_v5", "cpu: 3860m", "fits"),
        ("sku-name In Standard_D4s_v5", "cpu: 3861m", "warning"),
        ("sku-name In Standard_D4s_v5", "cpu: 5", "error"),
        ("sku-family In D", "nvidia.com/gpu: 1", "error"),
        ("sku-family In N", "nvidia.com/gpu: 1", "fits"),
    ],
)
def test_azure(project, requirement, asks, wanted):
    assert outcome(project.lint(app(asks), inventory=node_pool(f"{AZURE}/{requirement}", group=AZURE))) == wanted


@pytest.mark.parametrize(
    ("pod", "wanted"),
    [
        ("nodeSelector: {eks.amazonaws.com/compute-type: auto, eks.amazonaws.com/instance-family: m6i}", "fits"),
        ("nodeSelector: {kubernetes.io/arch: arm64}", "error"),
        ("nodeSelector: {kubernetes.io/arch: arm64}, tolerations: [{key: CriticalAddonsOnly}]", "fits"),
        ("nodeSelector: {karpenter.sh/capacity-type: spot}", "error"),
    ],
)
def test_auto_mode_s_built_in_pools(project, pod, wanted):
    assert outcome(project.lint(app(pod=pod), inventory=AUTO_MODE)) == wanted


def test_the_inventory_shows_the_range_of_types(project):
    (shown,) = project.show_inventory(node_pool(f"{TYPE} In m6i.xlarge,m6i.large"))["provisioners"]
    offer = shown["instanceTypes"]
    assert (offer["count"], offer["smallest"]["name"]) == (2, "m6i.large")
    assert offer["largest"] == {
        "name": "m6i.xlarge",
        "allocatable": {"cpu": "3920m", "memory": "14162Mi", "pods": "58"},
    }
