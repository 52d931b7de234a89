import subprocess
import sys

import pytest

from tests.builders import (
    ZONE,
    autoscaler,
    budget,
    cluster,
    job,
    joined,
    limit_range,
    node,
    node_affinity,
    node_pool,
    pool,
    small,
    two_node_pools,
    workload,
)
from tests.support import REPOSITORY, expect, position_of, words_of

EXAMPLES = REPOSITORY / "examples/policies"
POOLS = two_node_pools("labels: {tier: firm}", "labels: {tier: spot}")
OFF_SPOT = "nodes.all(n, n.labels[?'tier'].orValue('') != 'spot')"
SECRET = small("v1", "Secret", "db", "stringData: {password: '(hunter2'}", annotations="copy: hunter2")


def configure(project, expression, more="", entry=""):
    project.write(".schedlint.yaml", "version: 1\npolicies: [own.yaml]\n")
    validation = f'validations:\n  - expression: "{expression}"\n    {entry}\n'
    project.write("own.yaml", f"id: own\nsummary: Our rule\n{validation}{more}\n")


def use_example(project, name, more=""):
    project.write(".schedlint.yaml", f"version: 1\npolicies: [own.yaml]\n{more}")
    project.write("own.yaml", (EXAMPLES / f"{name}.yaml").read_text())


def test_the_six_house_rules_pass_their_examples(project):
    ran = project.run("rules", "--test", EXAMPLES)
    assert (ran.status, ran.stdout.splitlines()[-1]) == (0, "6 passed, 0 failed, 0 without examples")


@pytest.mark.parametrize("cpu", ["3", "'3'", "3000m", "2.5", "'3e0'", "'+3'", "3000000u"])
def test_a_request_is_seen_however_it_is_spelled(project, cpu):
    use_example(project, "cpu-cap")
    found = project.lint(workload(cpu=cpu)).one("cpu-cap")
    assert (found["line"], found["column"], found["outcome"]) == (*position_of(f"cpu: ^{cpu}"), "policy")
    assert 'container "app": it requests' in found["message"]


@pytest.mark.parametrize(
    "manifests",
    [
        workload(resources="limits: {cpu: 3, memory: 1Gi}"),
        joined(workload(cpu=None), limit_range("defaultRequest: {cpu: 3, memory: 1Gi}")),
        workload(pod="initContainers: [{name: first, image: a, resources: {requests: {cpu: 3, memory: 1Gi}}}]"),
        workload(labels="sidecar.istio.io/inject: 'true'").replace(
            "metadata: {labels", "metadata: {annotations: {sidecar.istio.io/proxyCPU: '3'}, labels"
        ),
    ],
)
def test_a_container_is_seen_after_admission(project, manifests):
    use_example(project, "cpu-cap")
    assert "it requests 3 of CPU" in project.lint(manifests).one("cpu-cap")["message"]


@pytest.mark.parametrize(
    ("expression", "others"),
    [
        ("object.spec.strategy.type == 'RollingUpdate' && object.metadata.namespace == 'default'", []),
        ("!has(object.metadata.labels) && 'app' in pod.metadata.labels && !('x' in pod.metadata.labels)", []),
        ("pod.spec.tolerations.exists(t, t.key == 'node.kubernetes.io/not-ready')", []),
        ("pod.spec.containers.map(c, c.name) == ['app'] && size(pod.spec.containers) == 1", []),
        ("replicas.min == 2 && replicas.max == 2 && autoscaler == null && budget == null", []),
        ("replicas.min == 1 && replicas.max == 3 && autoscaler.kind == 'HorizontalPodAutoscaler'", [autoscaler(1, 3)]),
        ("budget.name == 'guard' && budget.maxUnavailable == 1 && budget.disruptionsAllowed == 1", [budget()]),
        ("budget.minAvailable == '50%' && !has(budget.maxUnavailable)", [budget("minAvailable: 50%")]),
        ("size(nodes) == 4 && nodes.filter(n, n.pool == 'p1').all(n, n.labels['tier'] == 'spot')", []),
        ("nodes.all(n, n.exists && n.taints == [] && quantity(n.allocatable.cpu).asInteger() == 4)", []),
    ],
)
def test_what_a_policy_sees(project, expression, others):
    manifests = joined(workload(replicas=2), *others)
    configure(project, expression)
    assert project.lint(manifests, "--select=own,not-checked", inventory=POOLS).findings == []
    configure(project, f"!({expression})")
    assert project.lint(manifests, inventory=POOLS).one("own")["outcome"] == "policy"


@pytest.mark.parametrize(
    ("expression", "manifests"),
    [
        (
            "pod.spec.tolerations.all(t, has(t.key))",
            workload(kind="DaemonSet", pod="tolerations: [{operator: Exists}]"),
        ),
        ("'team' in pod.metadata.labels", workload(labels="sidecar.istio.io/inject: 'true'")),
        ("pod.spec.containers.all(c, c.name == 'app')", workload(labels="sidecar.istio.io/inject: 'true'")),
        ("pod.spec.restartPolicy != 'Never'", job(cron=True)),
        ("replicas.min > 1", small("postgresql.cnpg.io/v1", "Cluster", "db", "spec: {instances: 1}")),
    ],
)
def test_other_pods_are_judged_too(project, expression, manifests):
    configure(project, expression)
    assert project.lint(manifests).one("own")["outcome"] == "policy"


def test_workloads_that_reach_other_nodes_get_other_answers(project):
    configure(project, OFF_SPOT)
    manifests = joined(workload("a"), workload("b", pod="nodeSelector: {tier: firm}"), workload("c"))
    assert project.lint(manifests, inventory=POOLS).names() == ["a", "c"]


def test_a_fraction_of_a_unit_stays_readable(project):
    use_example(project, "memory-limit-equals-request")
    checked = project.lint(workload(resources="requests: {cpu: 1, memory: 650Mi}, limits: {memory: 1.2Gi}"))
    assert checked.one("memory-limit-equals-request")["message"].endswith("is 650Mi, and its limit is 1.20Gi")


def test_the_autoscalers_minimum_counts_also_at_the_peak(project):
    use_example(project, "two-replicas")
    checked = project.lint(joined(workload(replicas=3), autoscaler(1, 5)), "--peak")
    found = expect(checked, "two-replicas", "warning", "replicas: ^3", "lowest replica count is 1")
    assert (found["also"][0]["line"], found["also"][0]["column"]) == position_of("minReplicas: ^1")


FIRM = two_node_pools("labels: {tier: firm}")
KARPENTER = joined(FIRM, node_pool("{key: tier, operator: In, values: [spot, firm]}"))


@pytest.mark.parametrize(
    ("spec", "inventory", "is_broken"),
    [
        ("", POOLS, True),
        ("nodeSelector: {tier: firm}", POOLS, False),
        ("", cluster(pool(1), pool("{min: 0, max: 2}", name="spot", more="labels: {tier: spot}")), True),
        ("", KARPENTER, True),
        (node_affinity("tier NotIn spot"), KARPENTER, False),
    ],
)
def test_nodes_include_those_that_an_autoscaler_could_add(project, spec, inventory, is_broken):
    configure(project, OFF_SPOT)
    checked = project.lint(workload(pod=spec), "--select=own,not-checked", inventory=inventory)
    assert [(found["rule"], found["outcome"]) for found in checked.findings] == [("own", "policy")] * is_broken


@pytest.mark.parametrize(
    ("expression", "manifests", "inventory", "reason"),
    [
        (OFF_SPOT, workload(), None, "needs an inventory"),
        (OFF_SPOT, workload(), two_node_pools("unknownLabels: [tier]"), "is not given by the inventory"),
        (f"nodes.all(n, n.labels['{ZONE}'] != 'z')", workload(), joined(cluster(pool()), node_pool()), "NodePool"),
        (
            "has(pod.spec.volumes)",
            small("postgresql.cnpg.io/v1", "Cluster", "db", "spec: {instances: 1}"),
            None,
            "operator",
        ),
        ("replicas.min > 1", workload(replicas="${COUNT}"), None, "placeholder"),
        ("budget != null", joined(workload(), budget(app="'${APP}'")), None, "placeholder"),
        ("quantity(pod.spec.containers[0].resources.requests.cpu).sign() < 0", workload(cpu="'${C}'"), None, "holder"),
    ],
)
def test_what_is_not_known_is_no_violation_and_no_pass(project, expression, manifests, inventory, reason):
    configure(project, expression)
    checked = project.lint(manifests, inventory=inventory)
    assert not checked.of("own")
    assert any("policy own" in note["message"] and reason in note["message"] for note in checked.of("not-checked"))


@pytest.mark.parametrize(
    ("expression", "more", "complaint"),
    [
        ("replicas.min >=", "", "own.yaml:4:17: validations[0].expression: it does not compile"),
        ("size(nodes)", "", "must give a bool"),
        ("replica.min > 1", "", 'did you mean "replicas"?'),
        ("container.name != ''", "", "only with `of: container`"),
        ("variables.gone", "", 'no variable or function "variables.gone"'),
        ("replicas >= 2", "", "replicas is never a number; it has the fields min, max"),
        ("replicas.minimum >= 2", "", 'no field "minimum"'),
        ("!has(pod.spec.hostNetwrok)", "", 'did you mean "hostNetwork"?'),
        ("pod.spec.containers.all(c, !has(c.securityContext.priviledged))", "", 'did you mean "privileged"?'),
        ("!has(object.spec.containers)", "match: {kinds: [Deployment]}", 'spec has no field "containers"'),
        ("!has(container.resources.requests.cpus)", "of: container", 'did you mean "cpu"?'),
        ("container.resources.requests.cpu <= '2'", "of: container", "cpu is a quantity in a string"),
        ("container.resources.requests.cpu != 2", "of: container", "cpu is a quantity in a string"),
        ("pod.metadata.labels['spot'] != true", "", "spot is never a bool"),
        ("true", "variables: [{name: a, expression: pod.spek}]", "variables[0].expression: pod has no field"),
        ("true", "of: pool\nmatch: {namespaces: [a]}", "this is about workloads"),
    ],
)
def test_an_expression_that_cannot_work_stops_the_run(project, expression, more, complaint):
    configure(project, expression, more)
    project.write("app.yaml", workload())
    ran = project.run("check", "app.yaml")
    assert (ran.status, ran.stdout) == (2, "")
    assert complaint in ran.stderr


@pytest.mark.parametrize(
    ("expression", "at", "reason"),
    [
        ("pod.spec.priorityClassName != ''", "    ^spec:\n      containers", "a field that is not there"),
        ("object.spec.replicas", "replicas: ^1", "does not give true or false"),
        ("budget.disruptionsAllowed > 0", "{name: ^web}", "a field of null"),
        ("object.spec.replicas / 0 > 1", "replicas: ^1", "divide by zero"),
        ("lists.range(999).all(a, lists.range(999).all(b, a + b >= 0))", "{name: ^web}", "budget exceeded"),
    ],
)
def test_an_expression_that_fails_is_said_wherever_the_policy_is_on(project, expression, at, reason):
    configure(project, expression, "severity: error")
    found = expect(project.lint(workload(), "--select=own"), "own", "warning", at, "the policy cannot work", reason)
    assert found["outcome"] == "ineffective"


def test_such_a_failure_does_not_pass_for_a_failing_example(project):
    project.write("own.yaml", (EXAMPLES / "two-replicas.yaml").read_text().replace("min >= 2", "min / 0 >= 2"))
    ran = project.run("rules", "--test", "own.yaml")
    assert (ran.status, "on the failing example" in ran.stdout) == (1, True)


def test_a_message_expression_that_fails_leaves_the_message(project):
    configure(project, "false", entry="message: too few\n    messageExpression: pod.spec.priorityClassName")
    expect(project.lint(workload()), "own", "warning", "{name: ^web}", "too few", "messageExpression gave no text")


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("!object.stringData.password.contains('unter')", "object.stringData.password"),
        ("false", "'%s'.format([object.stringData]) + object.metadata.annotations.copy"),
        ("'a'.matches(object.stringData.password)", "object.kind"),
    ],
)
def test_a_secret_is_judged_and_never_printed(project, expression, message):
    configure(project, expression, "match: {kinds: [Secret]}", f'messageExpression: "{message}"')
    assert "hunter2" not in words_of(project.lint(SECRET).one("own"))


def test_without_the_library_the_policy_says_so(project):
    configure(project, "true")
    project.write("app.yaml", workload())
    start = "import sys; sys.modules['cel_expr_python'] = None; from schedlint.cli.main import main; main()"
    ran = subprocess.run([sys.executable, "-c", start, "check", "app.yaml"], capture_output=True, text=True)
    assert (ran.returncode, "cel-expr-python" in ran.stdout) == (1, True)


FULL = workload(replicas=7, cpu=1)
TWO_POOLS = cluster(pool(2, zones=""), pool(1, name="idle", zones="", more="taints: ['idle=yes:NoSchedule']"))


@pytest.mark.parametrize(
    ("inventory", "name", "at"),
    [(TWO_POOLS, "workers", "name: ^workers"), (joined(node("a"), node("b")), "like a", None)],
)
def test_a_full_pool_is_reported_in_the_inventory(project, inventory, name, at):
    use_example(project, "pool-headroom")
    found = project.lint(FULL, inventory=inventory).one("pool-headroom")
    assert (found["object"], found["file"]) == (f"Pool/default/{name}", "cluster.yaml")
    assert (found["line"], found["column"]) == (position_of(at, "cluster.yaml") if at else (3, 18))
    assert "only 12.5% of its CPU is free" in found["message"]
    assert "Deployment default/web (7)" in words_of(found)


@pytest.mark.parametrize(("other", "severity"), [("taints: ['a=b:NoSchedule']", "error"), ("", "warning")])
def test_fullness_is_an_error_only_if_the_pods_have_no_other_pool(project, other, severity):
    configure(project, "pool.percentFree.cpu > 90", "of: pool\nseverity: error\nmatch: {exclude: {names: [p1]}}")
    assert project.lint(FULL, inventory=two_node_pools("", other)).one("own")["severity"] == severity


@pytest.mark.parametrize(("inventory", "reason"), [(None, "needs an inventory"), (node_pool(), "matches no pool")])
def test_a_policy_on_pools_says_when_there_are_none(project, inventory, reason):
    use_example(project, "pool-headroom")
    notes = project.lint(FULL, inventory=inventory).of("not-checked")
    assert any(note["file"] == "own.yaml" and reason in note["message"] for note in notes)


def test_a_policy_on_the_cluster_sees_every_pool(project):
    shown = "pools.map(p, '%s %d %s'.format([p.name, p.nodes, p.requested.cpu])).join(', ')"
    configure(project, "size(pools) > 2", "of: cluster", f'messageExpression: "{shown}"')
    assert project.lint(FULL, inventory=TWO_POOLS).one("own")["message"].endswith("workers 2 7, idle 1 0")


def test_a_pools_finding_can_be_ignored_or_baselined(project):
    use_example(project, "pool-headroom", "ignore: [{rule: pool-headroom, object: Pool/*/workers, reason: known}]")
    assert project.lint(FULL, inventory=TWO_POOLS).rules() == []
    use_example(project, "pool-headroom")
    assert (
        project.lint(FULL, inventory=TWO_POOLS.replace("}]\n", "}]  # schedlint: ignore[pool-headroom]\n")).status == 0
    )
    project.write("cluster.yaml", TWO_POOLS)
    project.run("check", "app.yaml", "-i", "cluster.yaml", "--write-baseline", "known.json")
    assert project.lint(FULL, inventory=TWO_POOLS).status == 1
    assert project.lint(FULL, "--baseline", "known.json", inventory=TWO_POOLS).status == 0


def test_a_pool_is_reported_for_changed_files_that_have_pods_there(project):
    use_example(project, "pool-headroom", "targets: [{name: prod, paths: [apps], inventory: cluster.yaml}]")
    project.write("cluster.yaml", TWO_POOLS)
    project.write("apps/web.yaml", FULL)
    project.write("apps/map.yaml", small("v1", "ConfigMap", "settings"))
    assert project.check("apps/web.yaml").rules() == ["pool-headroom"]
    assert project.check("apps/map.yaml").rules() == []


@pytest.mark.parametrize("form", ["text", "sarif", "github", "gitlab", "junit", "markdown"])
def test_every_format_shows_a_pool(project, form):
    use_example(project, "pool-headroom", "inventory: cluster.yaml")
    project.write("cluster.yaml", TWO_POOLS)
    project.write("app.yaml", FULL)
    ran = project.run("check", "--format", form)
    assert (ran.status, "of its CPU is free" in ran.stdout, "cluster.yaml" in ran.stdout) == (1, True, True)


@pytest.mark.parametrize(("before", "status"), [(6, "new"), (7, "existing")])
def test_since_tells_whether_the_change_filled_the_pool(project, before, status):
    use_example(project, "pool-headroom", "inventory: cluster.yaml")
    project.write("cluster.yaml", TWO_POOLS)
    project.write("app.yaml", workload(replicas=before, cpu=1))
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm first"):
        subprocess.run(["git", *words.split()], check=True)
    project.write("app.yaml", workload(replicas=7, cpu="990m"))
    assert project.check("--since", "HEAD").one("pool-headroom")["status"] == status
