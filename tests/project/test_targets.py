import pytest

from tests.builders import chart_file, cluster, crowded, joined, node, pool, quota, without_requests, workload
from tests.support import require_program

WORKFLOW = "on: push\njobs: {}\n"


@pytest.fixture
def shop(project):
    """Two targets of loose files, and a stray file. Each file has one warning."""
    project.write(
        ".schedlint.yaml",
        """
        inventory: clusters/dev.yaml
        policies: policies
        targets:
          - {name: prod, paths: [prod], inventory: clusters/prod.yaml}
          - {name: staging, paths: [staging]}
        """,
    )
    project.write("clusters/dev.yaml", cluster(pool()))
    project.write("clusters/prod.yaml", cluster(pool(1)))
    project.write("policies/any.yaml", "id: any\nsummary: Anything goes\nschema: {of: object, type: object}")
    for file in ("prod/a", "prod/b", "staging/c", "lab/d"):
        project.write(f"{file}.yaml", without_requests(file[-1]))
    return project


@pytest.fixture
def overlays(project):
    """A base with a fault that only the small cluster of `prod` shows."""
    require_program("kustomize")
    project.write("base/kustomization.yaml", "resources: [web.yaml, db.yaml]")
    project.write("base/web.yaml", crowded(replicas=1))
    project.write("base/db.yaml", without_requests("db"))
    project.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: more.yaml}]")
    project.write("prod/more.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 3}")
    project.write("staging/kustomization.yaml", "resources: [../base]")
    project.write("cluster.yaml", cluster(pool(2)))
    project.write(".schedlint.yaml", "inventory: cluster.yaml")
    return project


def by_target(checked):
    return sorted((found["target"], found["object"].rpartition("/")[2]) for found in checked.loud)


def test_what_no_target_names_is_checked_too(shop):
    assert by_target(shop.check()) == [("default", "d"), ("prod", "a"), ("prod", "b"), ("staging", "c")]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--target", "prod"], "ab"),
        (["--target", "prod", "--target", "default"], "abd"),
        (["--target", "prod", "prod/a.yaml", "staging/c.yaml"], "a"),
        (["prod"], "ab"),
        (["prod/a.yaml"], "a"),
        (["./prod/../prod/a.yaml", "lab/d.yaml"], "ad"),
        (["clusters/prod.yaml"], "ab"),
        (["clusters/dev.yaml"], "cd"),
        (["clusters/dev.yaml", "prod/b.yaml"], "bcd"),
        ([".schedlint.yaml"], "abcd"),
        (["policies/any.yaml"], "abcd"),
        (["policies/deleted.yaml"], "abcd"),
        (["prod/deleted.yaml"], "ab"),
    ],
)
def test_a_run_reports_what_its_paths_bear_on(shop, arguments, expected):
    assert "".join(shop.check(*arguments).names()) == expected


def test_a_named_file_is_checked_with_the_rest_of_its_target(shop):
    shop.write("prod/a.yaml", workload("a", cpu="3"))
    shop.write("prod/b.yaml", workload("b", cpu="3"))
    for file in ("prod/a.yaml", "prod/b.yaml"):
        assert shop.check(file).one("insufficient-capacity")["severity"] == "error"


def test_a_changed_quota_reports_the_workload_that_it_refuses(shop):
    shop.write("prod/a.yaml", workload("a", replicas=3))
    shop.write("prod/quota.yaml", quota("pods: 2"))
    assert "quota-exceeded" in shop.check("prod/quota.yaml").rules()


def test_a_new_daemon_set_reports_the_workload_that_it_crowds_out(shop):
    shop.write("prod/agent.yaml", workload("agent", kind="DaemonSet", namespace="system", cpu="2"))
    shop.write("prod/a.yaml", workload("a", cpu="3"))
    assert [found["outcome"] for found in shop.check("prod/agent.yaml").loud] == ["pending"]


def test_an_emptied_file_reports_its_whole_target(shop):
    shop.write("prod/a.yaml", "")
    assert shop.check("prod/a.yaml").names() == ["b"]


@pytest.mark.parametrize("file", ["prod/workflow.yml", ".github/workflows/ci.yml"])
def test_named_files_that_are_no_manifests_pass(shop, file):
    shop.write(file, WORKFLOW)
    checked = shop.check(file)
    assert (checked.status, checked.report["skipped"]) == (0, [{"file": file, "reason": "not a Kubernetes manifest"}])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["lab/typo.yaml"], "lab/typo.yaml: no such file or folder"),
        (["--target", "prd"], 'there is no target "prd"; did you mean "prod"?'),
        (["docs"], "no Kubernetes manifests in docs\n  skipped docs/ci.yml: not a Kubernetes manifest"),
        (["prod", "docs"], "no Kubernetes manifests in docs"),
        (["lab", "--target", "prod"], "lab is not part of the target prod"),
        (["-", "--target", "prod"], "no Kubernetes manifests on standard input"),
        (["-o", "json"], "--output names a file, and --format the format"),
        (["--survive", "node,zones"], 'has the label "zones"'),
        (["-"], "no Kubernetes manifests on standard input"),
        ([""], "is not a file name"),
        (["--inventory", "typo.yaml"], "typo.yaml"),
        (["--select", "missing-request"], 'did you mean "missing-requests"?'),
        (["--survive", "zones"], 'has the label "zones"; did you mean "zone"?'),
        (["--namespace", "My Shop"], "must hold only lower-case letters"),
        (["--kubernetes-version", "new"], '"new" is not a Kubernetes version'),
    ],
)
def test_a_run_that_would_check_the_wrong_thing_exits_2(shop, arguments, expected):
    shop.write("docs/ci.yml", WORKFLOW)
    ran = shop.run("check", *arguments, stdin="")
    assert (ran.status, ran.stdout) == (2, "")
    assert expected in ran.stderr


def test_an_inventory_is_never_a_manifest(project):
    project.write("app.yaml", workload())
    project.write("nodes.yaml", joined(node("n1"), without_requests("dumped")))
    project.write("running.yaml", without_requests("running"))
    project.write("cluster.yaml", cluster(pool()))
    checked = project.check(".", "--inventory", "cluster.yaml", "--inventory", "running.yaml")
    assert [row["object"] for row in checked.report["workloads"]] == ["Deployment/default/web"]


def test_standard_input_is_checked_with_the_named_files(project):
    project.write("cluster.yaml", cluster(pool(1)))
    project.write("a.yaml", workload("a", cpu="3"))
    assert project.check("-", stdin=without_requests()).one("missing-requests")["file"] == "<stdin>"
    checked = project.check("a.yaml", "-", "--inventory", "cluster.yaml", stdin=workload("b", cpu="3"))
    assert checked.rules() == ["insufficient-capacity"]


def test_an_absolute_path_is_shown_from_the_working_directory(project):
    assert project.check(project.write("a/app.yaml", without_requests())).loud[0]["file"] == "a/app.yaml"


def test_a_file_that_cannot_be_read_is_listed_even_if_its_rule_is_off(project):
    checked = project.lint(workload() + "  broken: [", "--select", "missing-requests")
    assert [skipped["file"] for skipped in checked.report["skipped"]] == ["app.yaml"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], [("prod", "db"), ("prod", "web"), ("staging", "db")]),
        (["staging"], [("staging", "db")]),
        (["--target", "staging"], [("staging", "db")]),
        (["base/web.yaml"], [("prod", "web")]),
        (["prod/more.yaml"], [("prod", "db"), ("prod", "web")]),
    ],
)
def test_a_file_widens_to_the_overlays_that_hold_it(overlays, arguments, expected):
    assert by_target(overlays.check(*arguments)) == expected


def test_a_base_is_no_target_beside_its_configured_overlays(overlays):
    overlays.write(".schedlint.yaml", "targets: [{name: live, paths: prod, inventory: cluster.yaml}]")
    assert by_target(overlays.check()) == [("live", "db"), ("live", "web"), ("staging", "db")]
    assert by_target(overlays.check("base/web.yaml")) == [("live", "web")]


def test_deleting_a_file_that_a_kustomization_needs_is_reported(overlays):
    (overlays.root / "base/db.yaml").unlink()
    assert set(overlays.check("base/db.yaml").rules()) == {"not-checked"}


def test_text_shows_a_finding_of_several_targets_once(overlays):
    assert overlays.run("check").stdout.count("[missing-requests]") == 1


def test_a_chart_gets_its_target_s_values_and_namespace(project):
    require_program("helm")
    project.write("chart/Chart.yaml", chart_file("shop"))
    project.write("chart/values.yaml", "replicas: 1")
    template = crowded(replicas="{{ .Values.replicas }}")
    project.write("chart/templates/web.yaml", template)
    project.write("big.yaml", "replicas: 3")
    project.write("cluster.yaml", cluster(pool(2)))
    project.write(
        ".schedlint.yaml",
        """
        inventory: cluster.yaml
        targets:
          - {name: small, paths: chart}
          - {name: big, paths: chart, values: big.yaml, namespace: shop}
        """,
    )
    for arguments in ([], ["big.yaml"], ["chart/templates/web.yaml"]):
        found = [(finding["target"], finding["object"]) for finding in project.check(*arguments).loud]
        assert found == [("big", "Deployment/shop/web")]


def test_standard_input_gets_the_settings_of_the_chosen_target(shop):
    assert by_target(shop.check("-", "--target", "prod", "--target", "staging", stdin=crowded())) == [("prod", "web")]
    assert by_target(shop.check("-", "prod/a.yaml", "--target", "prod", stdin=crowded())) == [
        ("prod", "a"),
        ("prod", "web"),
    ]


def test_standard_input_is_refused_by_a_discovered_target(overlays):
    ran = overlays.run("check", "-", ".", "--target", "prod", stdin=crowded())
    assert (ran.status, "standard input is not part of the target prod" in ran.stderr) == (2, True)


def test_a_file_outside_the_chosen_target_is_listed(shop):
    checked = shop.check("lab/d.yaml", "prod/a.yaml", "--target", "prod")
    assert checked.report["skipped"] == [{"file": "lab/d.yaml", "reason": "not part of the target prod"}]


def test_from_a_subfolder_paths_do_not_climb_out_and_back(overlays, monkeypatch):
    monkeypatch.chdir("base")
    assert {(found["file"], found["target"]) for found in overlays.check("db.yaml").loud} == {
        ("db.yaml", "prod"),
        ("db.yaml", "staging"),
    }


def test_a_report_is_not_written_over_a_patch(overlays):
    ran = overlays.run("check", "--output", "prod/more.yaml")
    assert (ran.status, "is an input of this run" in ran.stderr) == (2, True)


def test_a_folder_that_is_excluded_whole_says_so(project):
    project.write("vendor/web.yaml", workload())
    project.write(".schedlint.yaml", "exclude: [/vendor]")
    done = project.run("check", "vendor")
    assert done.status == 2
    assert "no Kubernetes manifests in vendor, which `exclude` in .schedlint.yaml leaves out" in done.stderr
