"""A policy that cannot work is said, not passed."""

import subprocess

import pytest

from tests.builders import ZONE, cluster, joined, node_pool, pool, small, two_node_pools, workload
from tests.support import position_of

BUDGET = "require: {budget: true}"
POOLS = two_node_pools("labels: {tier: firm}", "labels: {tier: spot}")
WEB = workload(namespace="shop", labels="level: critical", pod="nodeSelector: {tier: firm}")


def configure(project, body, config=""):
    project.write(".schedlint.yaml", f"version: 1\npolicies: [own.yaml]\n{config}")
    project.write("own.yaml", f"id: own\nsummary: Our rule\n{body.replace('^', '', 1)}\n")


def faults(checked):
    return [found for found in checked.of("own") if found["outcome"] == "ineffective"]


def on_cpu(keywords):
    requests = f"{{properties: {{requests: {{properties: {{cpu: {{{keywords}}}}}}}}}}}"
    return f"schema: {{of: container, properties: {{resources: {requests}}}}}"


@pytest.mark.parametrize(
    ("keywords", "failing", "passing"),
    [
        ("maximum: 2", "3000m", "2000m"),
        ("maximum: 1500m", "2", "1.5"),
        ("minimum: 0.5", "100m", "'1'"),
        ("exclusiveMaximum: 2", "2000m", "1999m"),
        ("exclusiveMinimum: 1", "1000m", "1001m"),
        ("multipleOf: 0.25", "300m", "750m"),
        ("const: 1", "1001m", "1000m"),
        ("not: {enum: ['2', 4]}", "2000m", "3"),
        ("pattern: 'm$'", "3", "300m"),
    ],
)
def test_a_schema_compares_quantities_by_amount(project, keywords, failing, passing):
    configure(project, on_cpu(keywords))
    found = project.lint(workload(cpu=failing)).one("own")
    assert (found["line"], found["column"], found["outcome"]) == (*position_of(f"cpu: ^{failing}"), "policy")
    assert project.lint(workload(cpu=passing)).of("own") == []


def test_only_a_quantity_equals_another_spelling(project):
    configure(project, "schema: {of: pod, properties: {nodeSelector: {properties: {version: {const: '1.1'}}}}}")
    assert project.lint(workload(pod="nodeSelector: {version: '1.10'}")).rules() == ["own"]


@pytest.mark.parametrize(("keywords", "count"), [("maximum: 1", 1), ("maximum: 1, pattern: '%$'", 0)])
def test_a_bound_on_a_percentage_is_said(project, keywords, count):
    schema = f"{{{keywords}}}"
    for field in ("maxSurge", "rollingUpdate", "strategy"):
        schema = f"{{properties: {{{field}: {schema}}}}}"
    configure(project, f"schema: {{of: object, properties: {{spec: {schema}}}}}")
    assert len(faults(project.lint(workload(spec="strategy: {rollingUpdate: {maxSurge: 50%}}")))) == count


@pytest.mark.parametrize(
    ("match", "names"),
    [
        ("{namespaces: ['!kube-system']}", ["db", "web"]),
        ("{namespaces: ['*', '!kube-*'], kinds: ['!StatefulSet']}", ["web"]),
        ("{labels: {level: '!critical'}}", ["db", "dns"]),
        ("{names: ['d*']}", ["db", "dns"]),
        ("{exclude: {namespaces: [shop], kinds: [StatefulSet]}}", ["dns", "web"]),
        ("{exclude: [{namespaces: [kube-system]}, {labels: {level: critical}}]}", ["db"]),
    ],
)
def test_exclusions_and_negations(project, match, names):
    configure(project, f"match: {match}\n{BUDGET}")
    others = workload("db", kind="StatefulSet", namespace="shop"), workload("dns", namespace="kube-system")
    assert project.lint(joined(WEB, *others), "--select=own").names() == names


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        *(
            (f"match: {match}\n{BUDGET}", reason)
            for match, reason in [
                ("{namespaces: [^'kube-.*']}", "no namespace can match"),
                ("{namespaces: [^'shop,web']}", "no namespace can match"),
                ("{namespaces: [shop, ^shopp]}", 'did you mean "shop"?'),
                ("{exclude: {namespaces: [^'a|b']}}", "no namespace can match"),
                ("{namespaces: [^'-kube-system']}", "no namespace can match"),
                ("{names: [^'web.*']}", 'did you mean "web*"?'),
                ("{^namespaces: ['!*']}", "it excludes all the namespaces"),
                ("{^namespaces: [shop], exclude: {namespaces: ['sh*']}}", "it excludes all the namespaces"),
                ("{^exclude: {names: ['*']}}", "it excludes all the names"),
                ("{kinds: [^deploy]}", 'did you mean "Deployment"?'),
                ("{kinds: [^apps/v1/Deployment]}", 'did you mean "Deployment"?'),
                ("{kinds: [Deployment, ^Servcie]}", 'did you mean "Service"?'),
                ("{kinds: [^'*']}", "list each kind"),
                ("{^kinds: [Service]}", "these kinds make none"),
                ("{labels: {^level: 'crit*'}}", "no label can have the value"),
                ("{labels: {^'level!': critical}}", "no label has the key"),
                ("{labels: {^level: Critical}}", 'did you mean "critical"?'),
                ("{labels: {^levle: critical}}", 'did you mean "level"?'),
            ]
        ),
        ("placement: {neverOn: {^lifecycle: spot}}", "no node has lifecycle=spot"),
        ("placement: {neverOn: {^tier: preemptible}}", "no node has tier=preemptible"),
        ("placement: {neverOn: {tier: [spot, ^Firm]}}", 'did you mean "firm"?'),
        ("placement: {^neverOn: {a: b, c: d}}", "no node has any of these labels"),
        ("placement: {neverOn: {^tier: '!firm'}}", "no label can have the value"),
        ("placement: {onlyOn: {^teir: firm}}", 'did you mean "tier"?'),
        ("placement: {minDomains: {^rack: 2}}", "no node has the label rack"),
        ("placement: {^reserve: [gpu]}", "no node offers such a resource"),
        ("validations: [{^expression: \"nodes.all(n, !('spot' in n.labels))\"}]", "no node has the label spot"),
        ("validations: [{^expression: \"nodes.all(n, n.labels['tier'] != 'Spot')\"}]", 'did you mean "spot"?'),
        ("of: pool\nmatch: {labels: {^tier: Spot}}\nvalidations: [{expression: pool.nodes > 0}]", '"spot"?'),
        ("schema: {of: container, properties: {^resource: {required: [limits]}}}", 'did you mean "resources"?'),
        ("schema: {of: pod, not: {required: [^hostNetwrok]}}", 'did you mean "hostNetwork"?'),
        ("schema: {of: object, properties: {^replicas: {minimum: 2}}}", 'object has no field "replicas"'),
        ("schema: {of: pod, properties: {containers: {^required: [image]}}}", "put it under `items`"),
        ("schema: {of: pod, properties: {containers: {^maximum: 1}}}", "containers is a list"),
        ("schema: {of: pod, properties: {hostPID: {not: {^const: 'true'}}}}", "hostPID is a boolean"),
        (on_cpu("maximum: 2").replace("cpu", "^cpus"), 'did you mean "cpu"?'),
    ],
)
def test_the_line_that_cannot_work_is_named(project, body, reason):
    configure(project, body)
    checked = project.lint(WEB, "--select=own", inventory=POOLS)
    (found,) = faults(checked)
    assert (found["file"], found["line"], found["column"]) == ("own.yaml", *position_of(body, "own.yaml"))
    assert (reason in found["message"], found["severity"], checked.status) == (True, "warning", 1)


@pytest.mark.parametrize(
    ("body", "inventory"),
    [
        ("placement: {neverOn: {tier: [spot, preemptible], cloud.google.com/gke-spot: 'true'}}", POOLS),
        ("placement: {neverOn: {karpenter.sh/capacity-type: spot}}", joined(POOLS, node_pool())),
        (f"placement: {{minDomains: {{{ZONE}: 1}}}}", two_node_pools(f"unknownLabels: [{ZONE}]")),
        ("placement: {reserve: ['*/gpu', 'gpu.intel.com/*']}", cluster(pool(offers="nvidia.com/gpu: 1"))),
        ("schema: {of: object, properties: {spec: {properties: {strategy: {properties: {canary: {}}}}}}}", POOLS),
        ("validations: [{expression: \"nodes.all(n, n.labels.tier != 'spot' && n.labels.tier != 'SPOT')\"}]", POOLS),
        (f"match: {{names: ['w*', '!w?'], exclude: {{names: ['*'], kinds: [Job]}}}}\n{BUDGET}", POOLS),
        ("match: {kinds: [Database]}\nschema: {of: object, properties: {anything: {minimum: 1}}}", POOLS),
        (f"match: {{namespaces: ['team-[a-c]*', other], exclude: {{kinds: [Job]}}}}\n{BUDGET}", POOLS),
    ],
)
def test_idioms_are_not_faults(project, body, inventory):
    configure(project, body)
    assert faults(project.lint(WEB, inventory=inventory)) == []


def test_a_domain_to_survive_that_no_node_has_is_said(project):
    configure(project, "placement: {survive: [zones]}")
    checked = project.lint(WEB, inventory=POOLS)
    assert (checked.status, "no node has the label zones" in checked.one("not-checked")["message"]) == (1, True)


def test_another_clouds_label_is_not_taken_for_one_that_karpenter_sets(project):
    configure(project, "placement: {neverOn: {tier: spot, eks.amazonaws.com/capacityType: SPOT}}")
    inventory = joined(POOLS, node_pool(labels="tier: firm"))
    assert project.lint(WEB, inventory=inventory).of("own") == []


def test_a_label_need_only_be_in_one_of_the_projects_inventories(project):
    targets = [f"{{name: {name}, paths: [app.yaml], inventory: {name}.yaml}}" for name in ("dev", "prod")]
    configure(project, "placement: {neverOn: {tier: spot}}", f"targets: [{', '.join(targets)}]")
    without_spot = two_node_pools("labels: {tier: firm}")
    for name, text in (("app", WEB), ("dev", without_spot), ("prod", POOLS)):
        project.write(f"{name}.yaml", text)
    assert project.check().of("own") == project.check("--target", "dev").of("own") == []
    project.write("prod.yaml", without_spot)
    assert len(faults(project.check())) == 1


def test_matching_nothing_is_shown_by_a_whole_run_and_does_not_fail_it(project):
    configure(project, f"match: {{kinds: [DaemonSet]}}\n{BUDGET}")
    assert project.lint(WEB).of("own") == []
    ran = project.run("check")
    assert (ran.status, "it matches nothing in this project" in ran.stdout) == (0, True)


def test_a_fault_can_be_ignored_or_baselined(project):
    configure(project, "placement: {neverOn: {lifecycle: spot}}  # schedlint: ignore[own] not bought yet")
    project.lint(WEB, inventory=POOLS)
    assert project.check("-i", "cluster.yaml").findings == []
    configure(project, "placement: {neverOn: {lifecycle: spot}}")
    project.run("check", "-i", "cluster.yaml", "--write-baseline", "known.json")
    assert project.check("-i", "cluster.yaml").status == 1
    assert project.check("-i", "cluster.yaml", "--baseline", "known.json").status == 0


def test_since_fails_only_on_a_fault_that_the_change_brings(project):
    configure(project, "placement: {neverOn: {lifecycle: spot}}", "inventory: cluster.yaml")
    project.lint(WEB, inventory=POOLS)
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm first"):
        subprocess.run(["git", *words.split()], check=True)
    project.write("app.yaml", joined(WEB, small("v1", "ConfigMap", "settings")))
    assert project.check("--since", "HEAD").one("own")["status"] == "existing"
    configure(project, "placement: {neverOn: {lifecycle: cheap}}", "inventory: cluster.yaml")
    assert project.check("--since", "HEAD").one("own")["status"] == "new"


def test_a_name_in_a_file_that_the_hook_was_not_given_is_no_slip(project):
    configure(project, f"match: {{namespaces: [shops]}}\n{BUDGET}")
    assert len(faults(project.lint(WEB))) == 1
    project.write("other/app.yaml", workload(namespace="shops"))
    assert project.lint(WEB).of("own") == []


def test_a_regular_expression_s_negated_set_is_said(project):
    configure(project, f"match: {{namespaces: [^'[^k]*']}}\n{BUDGET}")
    (found,) = faults(project.lint(WEB))
    assert "write `[!...]`" in found["message"]
