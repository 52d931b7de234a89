"""Findings about the pods that operators make."""

import json
from textwrap import dedent

import pytest

from tests.builders import budget, claim, cluster, joined, node, pool, quota, workload
from tests.support import expect

SIZED = "resources: {requests: {cpu: 500m, memory: 1Gi}}"
TAINTED = "taints: [{key: db, effect: NoSchedule}]"


def resource(group, kind, spec, name="main", labels="{}"):
    head = f"apiVersion: {group}/v1\nkind: {kind}\nmetadata: {{name: {name}, labels: {labels}}}\nspec:\n"
    return head + "".join(f"  {line}\n" for line in dedent(spec).strip().splitlines())


def postgres(more="", instances=3):
    return resource("postgresql.cnpg.io", "Cluster", f"instances: {instances}\nstorage: {{size: 1Gi}}\n{SIZED}\n{more}")


def prometheus(spec):
    return resource("monitoring.coreos.com", "Prometheus", spec)


def search(node_sets="[{name: hot, count: 3}]", more=""):
    return resource("elasticsearch.k8s.elastic.co", "Elasticsearch", f"nodeSets: {node_sets}\n{more}")


def kafka(spec="{}"):
    return resource("kafka.strimzi.io", "Kafka", f"kafka: {spec}", "events")


def node_pool():
    spec = f"replicas: 3\nroles: [broker]\n{SIZED}"
    return resource("kafka.strimzi.io", "KafkaNodePool", spec, labels="{strimzi.io/cluster: events}")


def edited_fields(finding):
    return {tuple(edit["path"]) for change in finding["changes"] for edit in change["edits"]}


def test_a_generated_anti_affinity_is_proved_and_only_real_fields_are_edited(project):
    affinity = "affinity: {podAntiAffinityType: required, topologyKey: topology.kubernetes.io/zone}"
    checked = project.lint(postgres(affinity, 4), inventory=cluster(pool(3)))
    expect(checked, "anti-affinity-exceeds-domains", "error", "instances: ^4", "1 of 4 replicas")
    assert edited_fields(checked.one("anti-affinity-exceeds-domains")) == {("spec", "instances")}


@pytest.mark.parametrize("affinity", ["{}", "{podAntiAffinityType: required, enablePodAntiAffinity: false}"])
def test_the_operators_own_preferences_draw_no_warning(project, affinity):
    checked = project.lint(postgres(f"affinity: {affinity}", 4), inventory=cluster(pool(3)))
    assert (checked.loud, checked.row("Cluster/default/main")["placed"]) == ([], 4)


def test_a_toleration_is_offered_where_the_resource_takes_it(project):
    checked = project.lint(postgres(), inventory=cluster(pool(3, more=TAINTED)))
    assert edited_fields(checked.one("untolerated-taint")) == {("spec", "affinity", "tolerations", 0)}


def test_a_default_request_counts_but_is_no_missing_request(project):
    assert project.lint(search(), inventory=cluster(pool(3))).findings == []
    checked = project.lint(search(), inventory=cluster(pool(3, memory="1500Mi")))
    assert checked.one("request-exceeds-node")["severity"] == "error"
    assert edited_fields(checked.one("request-exceeds-node")) == set()


def test_a_default_spread_over_zones_that_do_not_exist_is_no_finding(project):
    checked = project.lint(resource("rabbitmq.com", "RabbitmqCluster", "replicas: 3"), inventory=node("only", cpu=8))
    assert (checked.findings, checked.row("RabbitmqCluster/default/main")["placed"]) == ([], 3)


def test_shards_report_a_shared_field_once(project):
    checked = project.lint(prometheus("shards: 3\nresources: {requests: {cpu: 1, memory: 512m}}"))
    expect(checked, "suspicious-quantity", "warning", "memory: ^512m")


def test_a_default_request_above_the_limit_is_refused(project):
    checked = project.lint(resource("monitoring.coreos.com", "Alertmanager", "resources: {limits: {memory: 100Mi}}"))
    assert [finding["severity"] for finding in checked.loud] == ["error"]


def test_a_patch_for_one_of_the_operators_containers_is_not_refused_by_a_quota(project):
    patched = prometheus(f"{SIZED}\ncontainers: [{{name: config-reloader, args: [-v]}}]")
    assert project.lint(joined(patched, quota("requests.cpu: 4"))).loud == []


def test_a_quota_names_the_sets_of_pods(project):
    both = search("[{name: hot, count: 1}, {name: cold, count: 2}]")
    finding = project.lint(joined(both, quota("requests.memory: 5Gi"))).one("quota-exceeded")
    assert "pods of main-es-cold" in finding["message"]
    assert "(main-es-hot) 1 x 2Gi" in finding["notes"][0]


def test_a_node_pool_takes_the_pod_template_of_its_kafka(project):
    tolerant = kafka("{template: {pod: {tolerations: [{key: db, operator: Exists}]}}}")
    tainted = cluster(pool(3, more=TAINTED))
    checked = project.lint(joined(node_pool(), tolerant), inventory=tainted)
    assert (checked.loud, checked.report["unchecked"]) == ([], [])
    assert project.lint(joined(node_pool(), kafka()), inventory=tainted).one("untolerated-taint")["severity"] == "error"
    assert project.lint(node_pool(), inventory=tainted).one("untolerated-taint")["severity"] == "warning"


def test_a_rack_needs_its_label_on_the_nodes(project):
    checked = project.lint(joined(node_pool(), kafka("{rack: {topologyKey: rack}}")), inventory=cluster(pool(3)))
    finding = checked.one("no-matching-node")
    assert (finding["object"], finding["severity"]) == ("KafkaNodePool/default/main", "error")


def test_budgets_of_an_operator(project):
    assert project.lint(postgres(instances=1)).loud == []
    own = project.lint(search(more="podDisruptionBudget: {spec: {minAvailable: 3}}"))
    expect(own, "drain-blocks", "warning", "minAvailable: ^3")
    second = budget(selects="elasticsearch.k8s.elastic.co/cluster-name: main")
    assert "under 2 budgets" in project.lint(joined(search(), second)).one("drain-blocks")["message"]
    assert project.lint(joined(search(more="podDisruptionBudget: {}"), second)).loud == []


def test_a_label_that_is_set_pod_by_pod_proves_nothing(project):
    selector = "cnpg.io/cluster: main, cnpg.io/instanceRole: primary"
    term = f"{{topologyKey: kubernetes.io/hostname, labelSelector: {{matchLabels: {{{selector}}}}}}}"
    follower = workload(pod=f"affinity: {{podAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}")
    checked = project.lint(joined(postgres(), follower, budget(selects=selector)), inventory=cluster(pool(3)))
    assert (checked.loud, checked.row("Deployment/default/web")["verdict"]) == ([], "unknown")


def dumped(kind, name, spec, labels, owner):
    references = [{"kind": owner[0], "name": owner[1], "controller": True}]
    metadata = {"name": name, "namespace": "default", "labels": labels, "ownerReferences": references}
    return json.dumps(
        {"apiVersion": "v1" if kind == "Pod" else "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}
    )


@pytest.mark.parametrize("kinds", [("Pod",), ("StatefulSet",), ("Pod", "StatefulSet")])
def test_what_a_dump_holds_of_the_resource_counts_once(project, kinds):
    labels = {
        "app.kubernetes.io/name": "prometheus",
        "app.kubernetes.io/instance": "main",
        "app.kubernetes.io/managed-by": "prometheus-operator",
        "prometheus": "main",
        "operator.prometheus.io/name": "main",
        "operator.prometheus.io/shard": "0",
    }
    sizes = {"prometheus": "3", "config-reloader": "10m"}
    spec = {
        "containers": [{"name": n, "resources": {"requests": {"cpu": c, "memory": "1Gi"}}} for n, c in sizes.items()]
    }
    controller = {"replicas": 1, "template": {"metadata": {"labels": labels}, "spec": spec}}
    objects = {
        "Pod": dumped(
            "Pod", "prometheus-main-0", {**spec, "nodeName": "a"}, labels, ("StatefulSet", "prometheus-main")
        ),
        "StatefulSet": dumped("StatefulSet", "prometheus-main", controller, {}, ("Prometheus", "main")),
    }
    inventory = joined(node("a"), *(objects[kind] for kind in kinds))
    manifest = prometheus("resources: {requests: {cpu: 3, memory: 1Gi}}")
    checked = project.lint(manifest, inventory=inventory)
    assert (checked.loud, checked.row("Prometheus/default/main")["placed"]) == ([], 1)
    grown = project.lint(manifest + "  replicas: 2\n", inventory=inventory)
    expect(grown, "insufficient-capacity", "error", "replicas: ^2")


def test_a_fault_that_a_node_pool_inherits_is_reported(project):
    faulty = kafka("{template: {pod: {tolerations: [{key: db, operator: Exists, value: x}]}}}")
    (finding,) = project.lint(joined(node_pool(), faulty)).loud
    assert (finding["object"], finding["severity"]) == ("KafkaNodePool/default/main", "error")


def test_prometheus_on_the_host_network_needs_its_port(project):
    checked = project.lint(prometheus(f"replicas: 3\nhostNetwork: true\n{SIZED}"), inventory=cluster(pool(2)))
    expect(checked, "host-port-conflict", "error", "replicas: ^3")


def test_a_budget_in_the_inventory_may_be_the_operators_own(project):
    by_role = budget(selects="elasticsearch.k8s.elastic.co/cluster-name: main", name="main-es-default-data")
    assert project.lint(search(), inventory=joined(node("a"), by_role)).loud == []


@pytest.mark.parametrize(("name", "severity"), [("main-7", "warning"), ("other-7", "error")])
def test_a_claim_under_another_number_may_be_the_operators_own(project, name, severity):
    inventory = joined(node("a"), claim(name), quota("persistentvolumeclaims: 1"))
    assert project.lint(postgres(instances=1), inventory=inventory).one("quota-exceeded")["severity"] == severity


@pytest.mark.parametrize("labels", ["role: web", "role: web, app: web"])
def test_a_common_label_key_does_not_name_the_operators_pods(project, labels):
    term = f"{{topologyKey: kubernetes.io/hostname, labelSelector: {{matchLabels: {{{labels}}}}}}}"
    web = workload(pod=f"affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}")
    checked = project.lint(joined(postgres(), web), inventory=cluster(pool(3)))
    assert checked.row("Deployment/default/web")["verdict"] == "fits"
