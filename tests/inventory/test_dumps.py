import json
import subprocess
import sys

import pytest

from schedlint.inventory.formats.registry import is_inventory
from schedlint.inventory.load import load_cluster
from tests.builders import INVENTORY_HEAD, json_list, node_data, workload

BARE = {key: value for key, value in node_data("a").items() if key not in ("apiVersion", "kind")}
SHAPES = {
    "Node": node_data("a"),
    "List": {"apiVersion": "v1", "kind": "List", "items": [node_data("a")]},
    "NodeList": {"apiVersion": "v1", "kind": "NodeList", "items": [BARE]},
    "list without a kind": {"items": [BARE]},
    "node without a kind": BARE,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_dump(project, shape):
    assert project.show_inventory(json.dumps(SHAPES[shape]))["groups"][0]["nodes"] == ["a"]
    assert is_inventory(SHAPES[shape])


@pytest.mark.parametrize(
    ("api_version", "kind", "expected"),
    [
        ("schedlint/v1", "Inventory", True),
        ("eksctl.io/v1alpha5", "ClusterConfig", True),
        ("kind.x-k8s.io/v1alpha4", "Cluster", True),
        ("karpenter.sh/v1", "NodePool", False),
        ("postgresql.cnpg.io/v1", "Cluster", False),
        ("example.com/v1", "Inventory", False),
        ("v1", "Node", False),
    ],
)
def test_what_marks_a_file_as_an_inventory(api_version, kind, expected):
    assert is_inventory({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}}) is expected


def test_other_objects_are_kept_and_a_custom_node_is_no_node(project):
    longhorn = {**node_data("a"), "apiVersion": "longhorn.io/v1beta2"}
    shown = project.show_inventory(json_list(node_data("a"), longhorn), workload())
    assert (shown["nodes"], shown["objects"]["Deployment"]) == (1, 1)


def test_the_kubelets_do_not_give_the_servers_version(project):
    data = node_data("a")
    data["status"]["nodeInfo"] = {"kubeletVersion": "v1.30.1"}
    assert project.show_inventory(json_list(data))["kubernetesVersion"] is None


@pytest.mark.parametrize(
    ("marks", "pool", "autoscaled"),
    [
        ({"labels": {"eks.amazonaws.com/nodegroup": "web"}}, "web", False),
        ({"labels": {"karpenter.sh/nodepool": "spot"}}, "spot", True),
        ({"labels": {"cloud.google.com/gke-nodepool": "nap-e2-x"}}, "nap-e2-x", True),
        ({"annotations": {"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"}}, None, True),
        ({"spec": {"taints": [{"key": "ToBeDeletedByClusterAutoscaler", "effect": "NoSchedule"}]}}, None, True),
    ],
)
def test_providers_marks(project, marks, pool, autoscaled):
    (group,) = project.show_inventory(json_list(node_data("a", **marks)))["groups"]
    assert (group["pool"], group["autoscaled"]) == (pool, autoscaled)


def test_a_running_cluster_autoscaler_marks_the_dumped_nodes_only(project):
    groups = project.show_inventory(
        json_list(node_data("a")), workload("cluster-autoscaler"), INVENTORY_HEAD + "pools: [{}]"
    )["groups"]
    assert [group["autoscaled"] for group in groups] == [True, False]


def test_only_node_objects_count_as_dumped(project):
    files = [
        project.write("a.json", json_list(node_data("a"))),
        project.write("b.yaml", INVENTORY_HEAD + "pools: [{}]"),
    ]
    assert load_cluster([*files, files[0]]).dumped == {"a"}


NODE = "apiVersion: v1\nkind: Node\nmetadata:\n  name: a\n"
MISTAKES = {
    NODE + "  labels: {gpu: true}": "5:17: metadata.labels.gpu: ",
    NODE + "status: {allocatable: {cpu: 4 cores}}": "5:29: status.allocatable.cpu: ",
    NODE + "status: {alocatable: {cpu: 4}}": "did you mean allocatable?",
    NODE + "spec: {taints: [{key: a, effect: Noschedule}]}": 'did you mean "NoSchedule"?',
    NODE + "---\n" + NODE: '9:9: metadata.name: node "a" is already defined at cluster.yaml:4',
    NODE.replace("Node", "Nodes"): '2:7: kind: there is no Nodes in v1; did you mean "Node"?',
    NODE.replace("v1", "V1"): 'did you mean "v1"?',
    NODE.replace("  name: a", ""): "metadata.name: a name is required",
    workload().replace("apps/", "app/"): "1:13: apiVersion: there is no Deployment in app/v1",
    workload(cpu="1core"): "13:39: spec.template.spec.containers[0].resources.requests.cpu: ",
    NODE.replace("Node", "ReplicationControler"): 'did you mean "ReplicationController"?',
    "kind: List\nitems: [3]": "2:9: items[0]: expected a mapping",
    "kind: NodeList\nmetadata: {continue: abc}\nitems: []": "only one page of a list",
    NODE.replace("Node", "N\u00f6de"): "is not the name of a kind",
    "apiVersion: v1\nkind: List\nitem: []": "the list has no items field",
    "replicas: 3": "expected an apiVersion and a kind",
    "# nothing": "the inventory is empty",
    "a: [": "cluster.yaml:",
}


@pytest.mark.parametrize("text", MISTAKES, ids=range(len(MISTAKES)))
def test_mistakes(project, text):
    assert MISTAKES[text] in project.inventory_error(text)


DECLARED = "apiVersion: schedlint/v1\nkind: Inventory\npools:\n  - {name: a, count: 1, instanceType: m6i.large}\n"


@pytest.mark.parametrize("text", [json_list(node_data("a")), DECLARED], ids=["dump", "declared"])
def test_a_sound_inventory_is_read_without_the_slow_imports(project, text):
    code = "import sys; from schedlint.inventory.load import *; load_cluster(sys.argv[1:]); print(sorted(sys.modules))"
    file = project.write("nodes.yaml", text)
    modules = subprocess.run([sys.executable, "-c", code, file], capture_output=True, text=True, check=True).stdout
    assert "schedlint.inventory.formats.dumps" in modules
    assert "jsonschema" not in modules
    assert "ruamel" not in modules


def test_replicas_that_share_a_reading_keep_what_sets_them_apart(project):
    def pod(name, node_name, cpu="1", claim="shared", phase="Running"):
        volumes = [
            {"name": f"token-{name}", "projected": {}},
            {"name": "d", "persistentVolumeClaim": {"claimName": claim}},
        ]
        containers = [{"name": "app", "resources": {"requests": {"cpu": cpu}}}]
        spec = {"nodeName": node_name, "containers": containers, "volumes": volumes}
        return {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": name, "uid": name},
            "spec": spec,
            "status": {"phase": phase},
        }

    def read(*pods):
        return list(load_cluster([project.write("dump.json", json_list(node_data("a"), *pods))]).objects)

    pods = [
        pod("p", "a"),
        pod("q", "b"),
        pod("r", "b", "2"),
        pod("s", "b", "2", "own"),
        pod("t", "b", "2", "own", "Failed"),
    ]
    assert read(*pods) == [read(listed)[0] for listed in pods]
