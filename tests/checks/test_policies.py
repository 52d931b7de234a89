import re

import pytest

from tests.builders import (
    ZONE,
    apart,
    budget,
    cluster,
    joined,
    node_affinity,
    node_pool,
    pool,
    two_node_pools,
    workload,
)
from tests.support import REPOSITORY

HEAD = "id: own\nsummary: Our rule\n"
POOLS = two_node_pools("zones: [a], labels: {pool: web}", "zones: [b], labels: {pool: spot}")
TINY_SPOT = cluster(
    pool(2, zones="a", more="labels: {pool: web}"),
    pool(2, name="spot", cpu="50m", zones="b", more="labels: {pool: spot}"),
)
ON_WEB = "nodeSelector: {pool: web}"
DOCUMENTED = re.findall(r"(?s)```yaml\n(id:.*?)```", (REPOSITORY / "docs/policies.md").read_text())


def configure(project, body):
    project.write(".schedlint.yaml", "version: 1\npolicies: [policies]\n")
    project.write("policies/own.yaml", body if body.startswith("id:") else HEAD + body)


@pytest.mark.parametrize(
    ("match", "matches"),
    [
        ("{}", True),
        ("{namespaces: ['sh*'], kinds: [Deployment], labels: {app: [api, web]}, minReplicas: 2}", True),
        ("{namespaces: [default]}", False),
        ("{kinds: [StatefulSet]}", False),
        ("{labels: {app: web, tier: critical}}", False),
        ("{minReplicas: 3}", False),
    ],
)
def test_match(project, match, matches):
    configure(project, f"match: {match}\nrequire: {{budget: true}}\n")
    assert bool(project.lint(workload(replicas=2, namespace="shop")).of("own")) == matches


@pytest.mark.parametrize(
    ("schema", "position", "message"),
    [
        (
            "{of: container, properties: {image: {pattern: '^ours/'}}}",
            (12, 18),
            'container "app": image must match "^ours/"',
        ),
        ("{of: pod, required: [priorityClassName]}", (9, 5), "priorityClassName is required"),
        (
            "{of: object, properties: {spec: {properties: {replicas: {minimum: 2}}}}}",
            (5, 13),
            "spec.replicas must be at least 2",
        ),
        ("{of: pod, $ref: '#/$defs/a', $defs: {a: {required: [os], description: say x}}}", (9, 5), "say x"),
    ],
)
def test_a_schema_violation_is_on_its_line(project, schema, position, message):
    configure(project, f"severity: error\nschema: {schema}\n")
    found = project.lint(workload()).one("own")
    assert (found["line"], found["column"]) == position
    assert (found["severity"], found["outcome"]) == ("error", "policy")
    assert found["message"].endswith(message)


def test_a_placeholder_is_no_violation(project):
    configure(project, "schema: {of: container, properties: {image: {pattern: '^ours/'}}}\n")
    checked = project.lint(workload().replace("example/app:1", "${IMAGE}"))
    assert [found["rule"] for found in checked.findings] == ["not-checked"]


@pytest.mark.parametrize("keyword", ["maxProperties: 0", "additionalProperties: {maxLength: 3}", "not: {}", "const: 1"])
@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_a_secret_is_never_printed(project, keyword, form):
    configure(
        project, f"match: {{kinds: [Secret]}}\nschema: {{of: object, properties: {{stringData: {{{keyword}}}}}}}\n"
    )
    project.write("app.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: hunter2}\n")
    ran = project.run("check", "app.yaml", "--format", form)
    assert ran.status == 1
    assert "hunter2" not in ran.stdout + ran.stderr


@pytest.mark.parametrize(
    ("placement", "spec", "inventory", "is_broken"),
    [
        ("neverOn: {pool: spot}", "", POOLS, True),
        ("neverOn: {pool: spot}", ON_WEB, POOLS, False),
        (
            "neverOn: {pool: spot}",
            "",
            TINY_SPOT,
            False,
        ),
        (
            "neverOn: {tier: spot}",
            "",
            joined(POOLS, node_pool("{key: tier, operator: In, values: [spot, firm]}")),
            True,
        ),
        (
            "neverOn: {tier: spot}",
            node_affinity("tier NotIn spot"),
            joined(POOLS, node_pool("{key: tier, operator: Exists}")),
            False,
        ),
        ("onlyOn: {pool: web}", "", POOLS, True),
        ("onlyOn: {pool: [web, spot]}", "", POOLS, False),
        (f"minDomains: {{{ZONE}: 2}}", ON_WEB, POOLS, True),
        (f"minDomains: {{{ZONE}: 2}}", "", POOLS, False),
        (f"minDomains: {{{ZONE}: 3}}", "", joined(POOLS, node_pool()), False),
        (
            f"minDomains: {{{ZONE}: 3}}",
            "",
            joined(POOLS, node_pool(f"{{key: {ZONE}, operator: In, values: [a]}}")),
            True,
        ),
        ("survive: [zone]", ON_WEB, POOLS, True),
        ("survive: [zone]", apart(), POOLS, False),
        ("survive: [node]", ON_WEB, POOLS, False),
    ],
)
def test_placement(project, placement, spec, inventory, is_broken):
    configure(project, f"placement: {{{placement}}}\n")
    checked = project.lint(workload(replicas=2, pod=spec), inventory=inventory)
    assert checked.rules() == (["own"] if is_broken else [])


@pytest.mark.parametrize(
    ("inventory", "reason"),
    [
        (None, "needs an inventory"),
        (two_node_pools("unknownLabels: [pool]"), "does not give every node's pool label"),
        (two_node_pools("labels: {pool: Spot}"), 'did you mean "Spot"?'),
    ],
)
def test_a_placement_that_cannot_be_judged_says_so(project, inventory, reason):
    configure(project, "placement: {neverOn: {pool: spot}}\n")
    checked = project.lint(workload(), inventory=inventory)
    assert checked.status == ("did you mean" in reason)
    assert reason in checked.one("not-checked")["message"]


def test_an_opt_in_rule_runs_only_when_asked_for(project):
    assert project.lint(workload(replicas=2)).rules() == []
    assert project.lint(workload(replicas=2), "--select", "require-budget").rules() == ["require-budget"]
    assert project.lint(joined(workload(replicas=2), budget()), "--select", "require-budget").rules() == []


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("placment: {}\n", 'own.yaml:3:1: placment: unknown field; did you mean "placement"?'),
        ("match: {kinds: [Pod]}\n", "checks nothing"),
        ("placement: {neverOn: {spot: true}}\n", "quote it"),
        ("match: {kinds: [deployment]}\nrequire: {budget: true}\n", 'did you mean "Deployment"?'),
        ("schema: {of: pod}\n", "asks for nothing"),
        (
            "schema: {of: pod, requried: [a]}\n",
            'own.yaml:3:19: schema.requried: unknown keyword; did you mean "required"?',
        ),
        ("schema: {of: pod, required: a}\n", "own.yaml:3:29: schema.required"),
        ("schema: {of: pod, not: {pattern: '('}}\n", "not a regular expression"),
        ("schema: {of: pod, items: {$ref: 'https://example.invalid/s.json'}}\n", "nothing is fetched"),
        ("schema: {of: pod, $ref: '#/$defs/gone'}\n", "leads to no schema"),
        ("schema: {of: pod, allOf: [{$ref: '#'}]}\n", "leads back to itself"),
        ("id: missing-requests\nsummary: s\nrequire: {budget: true}\n", "built-in rule"),
        (f"require: {{budget: true}}\n---\n{HEAD}require: {{budget: true}}\n", "also the id of the policy at"),
    ],
)
def test_a_faulty_policy_stops_the_run(project, body, complaint):
    configure(project, body)
    project.write("app.yaml", workload())
    ran = project.run("check", "app.yaml")
    assert (ran.status, ran.stdout) == (2, "")
    assert complaint in ran.stderr


def test_the_documented_policies_load_and_pass_their_examples(project):
    configure(project, joined(*DOCUMENTED))
    ran = project.run("rules", "--test")
    assert (ran.status, ran.stdout.splitlines()[-1]) == (0, "1 passed, 0 failed, 3 without examples")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("onlyOn: {pool: web}", "onlyOn: {pool: [web, batch]}", "the failing example is not reported"),
        ("onlyOn: {pool: web}", "onlyOn: {pool: batch}", "the passing example is reported, at its line 5"),
        ("nodeSelector:", "nodeSelecter:", "the passing example could not be judged"),
    ],
)
def test_a_wrong_example_fails_the_test(project, old, new, complaint):
    project.write("policy.yaml", DOCUMENTED[-1].replace(old, new))
    ran = project.run("rules", "--test", "policy.yaml")
    assert ran.status == 1
    assert complaint in ran.stdout


def test_testing_nothing_is_refused(project):
    assert project.run("rules", "--test").status == 2
    configure(project, "require: {budget: true}\n")
    assert "nothing to test" in project.run("rules", "--test").stderr


def test_a_shipped_policy_can_be_copied(project):
    files = sorted((REPOSITORY / "rules/opt-in").iterdir())
    configure(project, joined(*(file.read_text().replace("id: ", "id: our-", 1) for file in files)))
    assert project.run("rules", "--test").stdout.endswith(f"{len(files)} passed, 0 failed, 0 without examples\n")
