"""The YAML of a checked fix in each format, and `--unsafe-fixes`, which makes it."""

import json
import subprocess

import pytest

from tests.builders import (
    apart,
    budget,
    chart_file,
    cluster,
    crowded,
    joined,
    node,
    pool,
    recreated,
    unquoted,
    workload,
)
from tests.support import require_program, with_diff

THREE = cluster(pool(3))
STALLS = workload(replicas=3, pod=apart())
ROLLS = STALLS.replace("  template:", "  strategy:\n    rollingUpdate:\n      maxUnavailable: 1\n  template:")
UNSAFE = ("--fix", "--unsafe-fixes")
EKSCTL = """\
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: c, region: eu-west-1}
availabilityZones: [eu-west-1a, eu-west-1b]
managedNodeGroups:
  - {name: ng, instanceType: m5.large, desiredCapacity: 2}
"""


def first_fix(checked):
    (finding,) = checked.loud
    return finding["changes"][0]


def test_the_text_shows_the_lines_to_change(project):
    project.lint(STALLS, inventory=THREE)
    lines = [line.strip() for line in project.run("check", "--inventory=cluster.yaml").stdout.splitlines()]
    start = lines.index("= fix (checked): set maxUnavailable: 1 (one replica is down during each update)")
    assert lines[start + 1 : start + 5] == [
        "6 |   selector: {matchLabels: {app: web}}",
        "7 +   strategy:",
        "8 +     rollingUpdate:",
        "9 +       maxUnavailable: 1",
    ]
    assert "cluster.yaml:" in lines
    assert "9 +       maxUnavailable: 1" in project.run("check", "--inventory=cluster.yaml", "--format=markdown").stdout


def test_a_long_diff_is_shown_only_when_asked_for(project):
    project.lint(crowded(replicas=4), inventory=THREE)
    short, full = (project.run("check", "--inventory=cluster.yaml", *more).stdout for more in ((), ("--verbose",)))
    assert ("--verbose shows the YAML" in short, "podAffinityTerm" in short, "podAffinityTerm" in full) == (
        True,
        False,
        True,
    )


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_the_first_fix_is_made_and_no_other_byte_changes(project, encoding, line_end):
    def saved(text):
        return f"# café\n{joined(workload('other'), text)}# the end".replace("\n", line_end).encode(encoding)

    assert project.lint(saved(STALLS), "--fix", inventory=THREE).rules() == ["rollout-stalls"]
    checked = project.lint(saved(STALLS), *UNSAFE, inventory=THREE)
    assert (checked.status, (project.root / "app.yaml").read_bytes()) == (0, saved(ROLLS))
    assert checked.stderr.startswith("app.yaml: for Deployment default/web, set maxUnavailable: 1 (one replica")


def test_diff_previews_safe_and_unsafe_edits_of_manifests_and_the_inventory(project):
    manifests = joined(
        STALLS, unquoted("old"), crowded("big", 4, cpu=1), workload("db", 2), budget("minAvailable: 2", "db")
    )
    inventory = cluster(pool(3, more="labels: {version: '1.10'}"))
    project.lint(manifests, inventory=inventory)
    ran = project.run("check", "--inventory=cluster.yaml", "--diff", "--unsafe-fixes", "--output=fix.patch")
    assert (ran.status, project.read("app.yaml"), project.read("cluster.yaml")) == (1, manifests, inventory)
    subprocess.run([require_program("git"), "apply", "fix.patch"], check=True, capture_output=True)
    previewed = project.read("app.yaml"), project.read("cluster.yaml")
    checked = project.lint(manifests, *UNSAFE, inventory=inventory)
    assert (checked.loud, (project.read("app.yaml"), project.read("cluster.yaml"))) == ([], previewed)
    assert "do the same in the cluster itself" in checked.stderr


def test_two_fixes_that_each_work_are_not_both_made_if_they_clash(project):
    """There is room for one more replica, and each budget would like one."""
    pairs = [
        joined(
            workload(name, cpu=1, spec="strategy: {rollingUpdate: {maxUnavailable: 1}}"),
            budget("minAvailable: 1", name, name),
        )
        for name in "ab"
    ]
    checked = project.lint(joined(*pairs), *UNSAFE, inventory=cluster(pool(3, cpu=1)))
    assert (checked.loud, project.read("app.yaml").count("replicas: 2")) == ([], 1)


def test_a_fix_that_breaks_another_target_is_left(project):
    manifest = workload(pod="nodeSelector: {disk: ssd}")
    project.write("app.yaml", manifest)
    for name in ("ssd", "hdd"):
        project.write(f"{name}.yaml", cluster(pool(more=f"labels: {{disk: {name}}}")))
    targets = (f"{{name: {name}, paths: [app.yaml], inventory: {name}.yaml}}" for name in ("ssd", "hdd"))
    project.write(".schedlint.yaml", f"targets: [{', '.join(targets)}]")
    checked = project.check(*UNSAFE)
    assert (checked.rules(), project.read("app.yaml")) == (["no-matching-node"], manifest)
    assert "left no-matching-node of Deployment default/web in app.yaml: its fix does not hold" in checked.stderr


def test_what_an_alias_shares_is_shown_and_left(project):
    shared = "nodeSelector: &labels {disk: sdd}"
    manifest = workload(pod=shared) + "status: {x: *labels}\n"
    checked = project.lint(
        manifest, *UNSAFE, "--select=no-matching-node", inventory=cluster(pool(more="labels: {disk: ssd}"))
    )
    (diff,) = first_fix(checked)["diffs"]
    assert (diff["lines"], diff["replacements"], project.read("app.yaml")) == (
        ["-disk: sdd", "+disk: ssd"],
        [],
        manifest,
    )
    assert "aliases" in diff["caption"]
    assert "left no-matching-node" in checked.stderr


def test_a_dump_gets_words_and_no_diff(project):
    checked = project.lint(crowded(replicas=2), *UNSAFE, inventory=node("one"))
    fix = first_fix(checked)
    assert (fix["text"], fix["diffs"]) == ("add 1 node like one", [])
    assert "capture the inventory again" in fix["by_hand"]
    assert fix["by_hand"] in checked.stderr


@pytest.mark.parametrize(("zone", "is_edit"), [("", True), ("eu-west-1b", False)])
def test_an_eksctl_group_is_resized_unless_the_zone_matters(project, zone, is_edit):
    selector = f"\nnodeSelector: {{topology.kubernetes.io/zone: {zone}}}" if zone else ""
    manifest = recreated(replicas=2 if zone else 3, pod=apart() + selector)
    checked = project.lint(manifest, *UNSAFE, inventory=EKSCTL)
    assert project.read("cluster.yaml") == (EKSCTL.replace("Capacity: 2", "Capacity: 3") if is_edit else EKSCTL)
    assert (checked.loud == [], "only that zone" in checked.stderr) == (is_edit, not is_edit)


def chart(project, template):
    require_program("helm")
    project.write("app/Chart.yaml", chart_file("shop"))
    project.write("app/values.yaml", "disk: sdd  # fast\n")
    project.write("app/templates/web.yaml", template)
    project.write("cluster.yaml", cluster(pool(more="labels: {disk: ssd}")))
    return project.check("app", "--inventory=cluster.yaml", *UNSAFE)


def test_a_chart_s_fix_is_shown_in_its_values_and_not_made(project):
    checked = chart(project, workload(pod="nodeSelector:\n  disk: {{ .Values.disk }}"))
    (diff,) = first_fix(checked)["diffs"]
    assert (diff["file"], project.read("app/values.yaml")) == ("app/values.yaml", "disk: sdd  # fast\n")
    assert "as an edit of a plain file" in checked.stderr
    project.write(diff["file"], with_diff(project.read(diff["file"]), diff))
    assert project.check("app", "--inventory=cluster.yaml").loud == []


def test_a_value_that_sets_more_gets_the_diff_of_the_rendered_object(project):
    checked = chart(project, workload(pod="hostname: {{ .Values.disk }}\nnodeSelector:\n  disk: {{ .Values.disk }}"))
    (diff,) = first_fix(checked)["diffs"]
    assert diff["caption"] == "the rendered Deployment default/web, under spec.template.spec.nodeSelector"
    assert (diff["lines"], diff["replacements"]) == (["-disk: sdd", "+disk: ssd"], [])


@pytest.mark.parametrize("is_overridden", [False, True])
def test_a_kustomization_s_fix_is_in_its_base_unless_a_patch_undoes_it(project, is_overridden):
    require_program("kustomize")
    patch = json.dumps([{"op": "add", "path": "/spec/strategy", "value": {}}])
    patches = f"\npatches: [{{target: {{name: web}}, patch: '{patch}'}}]" if is_overridden else ""
    project.write("base/kustomization.yaml", "resources: [web.yaml]")
    project.write("base/web.yaml", STALLS)
    project.write("prod/kustomization.yaml", f"resources: [../base]\nnamePrefix: prod-{patches}")
    project.write("cluster.yaml", THREE)
    (diff,) = first_fix(project.check("prod", "--inventory=cluster.yaml", *UNSAFE))["diffs"]
    assert project.read("base/web.yaml") == STALLS
    assert diff["caption"] if is_overridden else (diff["file"], with_diff(STALLS, diff)) == ("base/web.yaml", ROLLS)


def test_no_fix_shows_a_secret_beside_it(project):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"password": "hunter2"}}
    pod = {"containers": [{"name": "a", "image": "a"}], "nodeName": "gone"}
    items = [secret, {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": pod}]
    project.lint(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}), inventory=THREE)
    for arguments in (["--verbose"], ["--format=json"], ["--format=sarif"], ["--diff", "--unsafe-fixes"]):
        ran = project.run("check", "--inventory=cluster.yaml", *arguments)
        assert "node-name-unusable" in ran.stdout + ran.stderr
        assert "hunter2" not in ran.stdout + ran.stderr


def test_unsafe_fixes_alone_is_refused(project):
    project.write("app.yaml", STALLS)
    assert project.run("check", "--unsafe-fixes").status == 2
