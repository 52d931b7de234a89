"""`check --since`, on real repositories."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import schedlint
from tests.builders import (
    argo_application,
    chart_file,
    cluster,
    flux_kustomization,
    helm_release,
    job,
    joined,
    pool,
    priority_class,
    quota,
    recreated,
    small,
    with_ignore,
    without_requests,
    workload,
)
from tests.support import pointed_at, require_program

SINCE = ("--since", "HEAD")
RELABELLED = workload(selects="app: shop")


def git(*arguments):
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    return subprocess.run(["git", *author, *arguments], check=True, capture_output=True, text=True).stdout.strip()


def commit():
    git("add", "--all")
    git("commit", "--allow-empty", "--message=Change")


@pytest.fixture
def repo(project, monkeypatch):
    for name in ("GITHUB_SHA", "CI_COMMIT_SHA"):
        monkeypatch.delenv(name, raising=False)
    git("init", "--initial-branch=main")
    project.write("cluster.yaml", cluster(pool(2)))
    project.write(".schedlint.yaml", "inventory: cluster.yaml\n")
    return project


def change(repo, old, new, *arguments, file="app.yaml"):
    repo.write(file, old)
    commit()
    repo.write(file, new)
    return repo.check(*SINCE, *arguments)


def statuses(checked):
    return sorted((found["status"], found["object"].rpartition("/")[2]) for found in checked.loud)


def refuses_the_selector(checked):
    return [(found["status"], found["outcome"]) for found in checked.loud] == [("new", "rejected")]


@pytest.mark.parametrize(
    "broken",
    [
        workload("old", cpu="9"),
        recreated("old", 3, cpu="3"),
        without_requests("old"),
        joined(quota("requests.cpu: 1"), workload("old", 2, cpu="750m")),
    ],
)
def test_what_was_there_is_counted_and_fails_nothing(repo, broken):
    checked = change(
        repo, joined(broken, workload(namespace="shop")), joined(workload(replicas=2, namespace="shop"), broken)
    )
    assert (checked.status, statuses(checked), checked.report["cured"]) == (0, [("existing", "old")], [])
    quiet = repo.run("check", *SINCE).stdout
    assert "no new errors or warnings" in quiet
    assert "existing finding" in quiet
    assert "default/old" not in quiet
    assert "existing: it was there before" in repo.run("check", *SINCE, "--verbose").stdout


def test_a_worse_count_is_new_and_a_better_one_is_not(repo):
    checked = change(repo, recreated(replicas=4, cpu="3"), recreated(replicas=5, cpu="3"))
    assert (checked.status, statuses(checked)) == (1, [("new", "web")])
    repo.write("app.yaml", recreated(replicas=3, cpu="3"))
    assert statuses(repo.check(*SINCE)) == [("existing", "web")]


def test_what_is_cured_is_named_but_not_what_is_ignored(repo):
    checked = change(repo, without_requests(), workload())
    assert [(old["rule"], old["status"]) for old in checked.report["cured"]] == [("missing-requests", "cured")]
    assert "cured warning[missing-requests]: Deployment default/web" in repo.run("check", *SINCE).stdout
    repo.write("app.yaml", with_ignore(without_requests(), "missing-requests"))
    assert repo.check(*SINCE).report["cured"] == []


def test_a_stalling_rollout_is_not_cured_by_pods_that_fit_nowhere(repo):
    stalling = workload(replicas=2, cpu="3")
    checked = change(repo, stalling, workload(replicas=2, cpu="1"))
    assert [old["rule"] for old in checked.report["cured"]] == ["rollout-stalls"]
    repo.write("app.yaml", workload(replicas=2, cpu="5"))
    checked = repo.check(*SINCE)
    assert (checked.one("request-exceeds-node")["status"], checked.report["cured"]) == ("new", [])


@pytest.mark.parametrize("fault", [{"cpu": "9"}, {"cpu": None}])
def test_nothing_is_cured_by_an_object_that_is_refused(repo, fault):
    checked = change(repo, workload(**fault), workload(**fault, labels="version: 1.10"))
    assert (checked.one("unquoted-value")["status"], checked.report["cured"]) == ("new", [])


def test_an_ignore_that_was_unused_is_not_new(repo):
    ignored = with_ignore(workload(), "missing-requests")
    checked = change(repo, ignored, joined(workload("api"), ignored))
    assert checked.one("unused-ignore")["status"] == "existing"


def test_a_finding_points_at_the_touched_line(repo):
    checked = change(repo, recreated(replicas=3, cpu="1"), recreated(replicas=3, cpu="3"))
    (finding,) = checked.loud
    assert pointed_at(finding).startswith("3, memory")
    assert 5 in [place["line"] for place in finding["also"]]


def test_a_finding_points_at_the_namespace_that_turned_restricted(repo):
    repo.write("web.yaml", workload())
    namespace = small("v1", "Namespace", "default, labels: {pod-security.kubernetes.io/enforce: baseline}")
    (finding,) = change(repo, namespace, namespace.replace("baseline", "restricted")).loud
    assert (finding["status"], pointed_at(finding)) == ("new", "restricted}}")


def test_a_quota_that_is_set_below_what_runs_is_a_warning(repo):
    repo.write("web.yaml", recreated(replicas=3))
    (finding,) = change(repo, quota("pods: 5"), quota("pods: 2")).loud
    assert (finding["status"], finding["severity"], pointed_at(finding)) == ("new", "warning", "2}")
    repo.write("app.yaml", quota("pods: 3"))
    assert repo.check(*SINCE).loud == []


def test_removing_what_a_workload_names_is_a_warning(repo):
    web = workload(pod="priorityClassName: batch")
    finding = change(repo, joined(priority_class("batch", 5), web), web).one("missing-reference")
    assert (finding["status"], finding["severity"], "removes" in finding["message"]) == ("new", "warning", True)


def test_a_workload_that_joins_a_shortage_is_new(repo):
    full = joined(recreated("a", 2, cpu="3"), recreated("b", cpu="3"))
    assert change(repo, full, joined(full, recreated("c", cpu="3"))).status == 1


def test_a_stall_is_new_in_the_change_that_starts_the_rollout(repo):
    tight = workload(replicas=2, cpu="3")
    assert statuses(change(repo, tight, f"# a comment\n{tight}")) == [("existing", "web")]
    repo.write("app.yaml", tight.replace("image: ", "image: next-"))
    assert statuses(repo.check(*SINCE)) == [("new", "web")]


def test_the_inventory_is_read_at_the_revision_too(repo):
    repo.write("app.yaml", recreated(replicas=2, cpu="3"))
    checked = change(repo, cluster(pool(2)), cluster(pool(1)), file="cluster.yaml")
    assert [(found["status"], found["file"]) for found in checked.loud] == [("new", "cluster.yaml")]
    (row,) = checked.report["changed_pools"]
    assert (row["name"], row["before"]["nodes"], row["after"]["nodes"]) == ("workers", 2, 1)


def test_settings_that_the_revision_lacks_are_todays(repo):
    repo.write("app.yaml", workload(cpu="9"))
    git("add", "app.yaml")
    git("commit", "--message=First")
    repo.write("api.yaml", workload("api"))
    assert statuses(repo.check(*SINCE)) == [("existing", "web")]


def test_a_branch_is_read_at_the_merge_base(repo):
    repo.write("app.yaml", workload())
    commit()
    git("branch", "work")
    repo.write("app.yaml", RELABELLED)
    commit()
    git("checkout", "work")
    assert repo.check("--since", "main").status == 0
    assert refuses_the_selector(repo.check("--since", git("rev-parse", "main")))


def test_the_working_tree_and_the_index_stay_as_they_are(repo):
    change(repo, workload(), RELABELLED)
    files = {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}
    report = schedlint.check(repo.root / "app.yaml", since="HEAD")
    assert (report.exit_status, Path.cwd()) == (1, repo.root)
    assert files == {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("paths", [(), ("new/web.yaml",), ("new",)])
def test_a_renamed_file_is_an_update(repo, paths):
    repo.write("old/app.yaml", workload())
    commit()
    Path("old/app.yaml").unlink()
    repo.write("new/web.yaml", RELABELLED)
    assert refuses_the_selector(repo.check(*paths, *SINCE))


def test_a_renamed_kustomization_is_an_update_and_a_removed_one_is_cured(repo):
    require_program("kustomize")
    for name, text in (("old", workload()), ("gone", without_requests("api"))):
        repo.write(f"{name}/kustomization.yaml", f"namespace: {name}\nresources: [app.yaml]\n")
        repo.write(f"{name}/app.yaml", text)
    commit()
    git("mv", "old", "new")
    git("rm", "-r", "gone")
    repo.write("new/app.yaml", RELABELLED)
    checked = repo.check(*SINCE)
    assert refuses_the_selector(checked)
    assert "Deployment/gone/api" in [old["object"] for old in checked.report["cured"]]


FROM_FLUX = "path: ./app, sourceRef: {kind: GitRepository, name: flux-system}"
FROM_ARGO = "source: {path: app}, destination: {namespace: default}"


@pytest.mark.parametrize(
    ("app", "is_refused"),
    [
        (flux_kustomization(f"{{{FROM_FLUX}}}"), True),
        (flux_kustomization(f"{{{FROM_FLUX}, force: true}}"), False),
        (argo_application(f"{{{FROM_ARGO}}}"), True),
        (argo_application(f"{{{FROM_ARGO}, syncPolicy: {{syncOptions: [Force=true, Replace=true]}}}}"), False),
    ],
    ids=["flux", "flux forces", "argo", "argo forces"],
)
def test_an_app_that_forces_replaces_what_cannot_be_updated(repo, app, is_refused):
    require_program("kustomize")
    repo.write("deploy.yaml", app)
    checked = change(
        repo, workload(namespace="default"), workload(selects="app: shop", namespace="default"), file="app/web.yaml"
    )
    assert refuses_the_selector(checked) if is_refused else checked.loud == []


@pytest.mark.parametrize(("key", "is_refused"), [("name", True), ("generateName", False)])
def test_a_generated_name_is_no_update(repo, key, is_refused):
    old, new = (job(cpu=cpu).replace("name: batch", f"{key}: batch", 1) for cpu in ("100m", "200m"))
    assert [found["outcome"] for found in change(repo, old, new).loud] == ["rejected"] * is_refused


def volume(source):
    return small(
        "v1",
        "PersistentVolume",
        "disk",
        f"spec: {{capacity: {{storage: 1Gi}}, accessModes: [ReadWriteOnce], {source}}}",
    )


def frozen(kind, body):
    return small("v1", kind, "settings", f"immutable: true\n{body}")


@pytest.mark.parametrize(
    ("old", "edit", "severity"),
    [
        (volume("csi: {driver: example.com, volumeHandle: a}"), ("Handle: a", "Handle: next"), "error"),
        (volume("nfs: {server: example.com, path: /a}"), ("/a", "next"), "error"),
        (volume("hostPath: {path: /a}"), ("1Gi", "2Gi"), None),
        (frozen("ConfigMap", "data: {mode: a}"), ("mode: a", "mode: next"), "error"),
        (frozen("ConfigMap", "data: {run: echo $HOME}"), ("echo", "next"), "warning"),
        (small("v1", "ConfigMap", "settings", "data: {mode: a}"), ("mode: a", "mode: next"), None),
        (job(), ("image: ", "image: next-${TAG}"), "warning"),
    ],
    ids=["csi", "nfs", "capacity", "data", "script", "mutable", "placeholder"],
)
def test_fields_that_only_an_earlier_manifest_shows(repo, old, edit, severity):
    found = change(repo, old, old.replace(*edit)).of("invalid-field")
    assert [(one["severity"], "next" in pointed_at(one)) for one in found] == [(severity, True)] * bool(severity)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif"])
def test_the_data_of_an_immutable_secret_is_never_shown(repo, form):
    change(repo, *(frozen("Secret", f"stringData:\n  key: hunter{number}") for number in (1, 2)))
    ran = repo.run("check", *SINCE, "--verbose", f"--format={form}")
    assert (ran.status, "stringData.key cannot be changed" in ran.stdout, "hunter" in ran.stdout) == (1, True, False)


@pytest.mark.parametrize(
    ("template", "is_refused"),
    [
        (job().replace("name: batch", "name: batch-1", 1), True),
        (job().replace("name: batch", 'name: "batch-{{ .Release.Revision }}"', 1), False),
        (frozen("Secret", "stringData:\n  key: 100m"), True),
        (frozen("Secret", '{{ $old := lookup "v1" "Secret" "" "a" }}\nstringData:\n  key: a{{ randAlpha 9 }}'), False),
    ],
    ids=["job", "job of a revision", "secret", "kept secret"],
)
def test_what_helm_renders_otherwise_in_a_cluster_is_not_refused(repo, template, is_refused):
    require_program("helm")
    repo.write("chart/Chart.yaml", chart_file("web"))
    checked = change(repo, template, template.replace("100m", "200m"), file="chart/templates/app.yaml")
    assert [found["outcome"] for found in checked.loud] == ["rejected"] * is_refused


def test_a_version_in_a_selector_is_refused_at_the_line_that_raises_it(repo):
    require_program("helm")
    repo.write("chart/templates/app.yaml", workload(selects='app: "web-{{ .Chart.Version }}"'))
    chart = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
    (finding,) = change(repo, chart, chart.replace("1.0.0", "1.0.1"), file="chart/Chart.yaml").loud
    assert (finding["file"], finding["line"]) == ("chart/Chart.yaml", 3)
    assert [place["file"] for place in finding["also"]] == ["chart/templates/app.yaml"]


def test_a_dependency_that_git_ignores_is_todays(repo):
    require_program("helm")
    repo.write("chart/Chart.yaml", f"{chart_file('web')}\ndependencies: [{{name: db, version: '*'}}]\n")
    repo.write("chart/charts/db/Chart.yaml", chart_file("db"))
    repo.write("chart/charts/db/templates/app.yaml", workload(selects='app: "{{ .Values.app }}"'))
    shutil.move(shutil.make_archive("db-1", "gztar", "chart/charts", "db"), "db-1.tgz")
    shutil.rmtree("chart/charts/db")
    shutil.move("db-1.tgz", "chart/charts")
    repo.write(".gitignore", "*.tgz\n")
    assert refuses_the_selector(change(repo, "db: {app: web}", "db: {app: shop}", file="chart/values.yaml"))


def test_the_pods_that_came_up_beside_a_pending_one_are_in_the_way(repo):
    checked = change(repo, workload(replicas=3, cpu="3500m"), workload(replicas=3, cpu="1"))
    assert [(found["status"], found["rule"], found["severity"]) for found in checked.loud] == [
        ("new", "rollout-stalls", "warning")
    ]
    repo.write("app.yaml", workload(replicas=3, cpu="250m"))
    assert repo.check(*SINCE).loud == []


def test_a_changed_selector_is_refused_without_an_inventory(repo):
    repo.write(".schedlint.yaml", "version: 1\n")
    Path("cluster.yaml").unlink()
    assert refuses_the_selector(change(repo, workload(), RELABELLED))


def test_a_file_is_no_update_of_its_alternative(repo):
    repo.write("a.yaml", workload())
    assert change(repo, RELABELLED, RELABELLED.replace("100m", "200m"), file="b.yaml").loud == []


def test_links_and_submodules_are_read_at_the_revision(repo, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    (other / "web.yaml").write_text(workload())
    for arguments in (["init"], ["add", "."], ["commit", "--message=First"]):
        git("-C", other, *arguments)
    git("-c", "protocol.file.allow=always", "submodule", "add", other, "vendor")
    Path("app.yaml").symlink_to("vendor/web.yaml")
    commit()
    repo.write("vendor/web.yaml", RELABELLED)
    assert refuses_the_selector(repo.check("app.yaml", *SINCE))


def test_everything_in_a_first_commit_is_new(repo):
    repo.write("app.yaml", without_requests())
    assert statuses(repo.check(*SINCE)) == [("new", "web")]
    commit()
    assert statuses(repo.check("--since", "HEAD~1")) == [("new", "web")]


def test_a_linked_worktree_and_a_subfolder(repo, tmp_path_factory, monkeypatch):
    repo.write("apps/app.yaml", workload())
    commit()
    linked = tmp_path_factory.mktemp("linked")
    git("worktree", "add", linked)
    (linked / "apps/app.yaml").write_text(RELABELLED)
    monkeypatch.chdir(linked / "apps")
    assert refuses_the_selector(repo.check("--since", "main"))


@pytest.mark.parametrize(
    ("ref", "says"),
    [
        ("origin/nope", "git fetch origin nope:refs/remotes/origin/nope"),
        ("--all", "not a branch"),
        ("", "not a branch"),
    ],
)
def test_a_bad_ref_is_refused(repo, ref, says):
    commit()
    ran = repo.run("check", f"--since={ref}")
    assert (ran.status, says in ran.stderr) == (2, True)


def test_a_shallow_clone_is_told_what_to_fetch(repo, tmp_path_factory, monkeypatch):
    commit()
    commit()
    clone = tmp_path_factory.mktemp("clone")
    git("clone", "--depth=1", repo.root.as_uri(), clone)
    monkeypatch.chdir(clone)
    ran = repo.run("check", "--since", "HEAD~1")
    assert (ran.status, "git fetch --unshallow" in ran.stderr) == (2, True)


@pytest.mark.parametrize("file", ["chart/templates/app.yaml", "cluster.yaml", ".schedlint.yaml"])
def test_a_base_that_cannot_be_read_is_unchecked(repo, file):
    require_program("helm")
    repo.write("chart/Chart.yaml", chart_file("web"))
    repo.write("chart/templates/app.yaml", workload())
    checked = change(repo, "{{ oops", repo.read(file), file=file)
    assert (checked.status, checked.report["cured"], checked.report["changed_workloads"]) == (0, [], [])
    assert [entry["reason"][:29] for entry in checked.report["unchecked"]] == ["it could not be read at HEAD:"]


def test_only_unchecked_input_that_changed_fails_the_run(repo):
    repo.write("release.yaml", helm_release("db"))
    assert change(repo, workload(), workload(replicas=2), "--fail-on-unchecked").status == 0
    repo.write("release.yaml", helm_release("db", "{values: {size: 2}}"))
    assert repo.check(*SINCE, "--fail-on-unchecked").status == 1
    Path("release.yaml").unlink()
    assert repo.check(*SINCE).report["unchecked"] == []


def test_staged_reads_the_index_alone(repo):
    change(repo, workload(), RELABELLED)
    assert repo.run("check", *SINCE, "--staged") == (0, "", "")
    git("add", "app.yaml")
    repo.write("app.yaml", workload())
    repo.write("untracked.yaml", without_requests("api"))
    assert refuses_the_selector(repo.check(*SINCE, "--staged"))


def test_a_passing_change_shows_what_it_does(repo):
    spare = pool("{max: 3}", name="spare", zones="a", more="taints: [{key: spare, effect: NoSchedule}]")
    repo.write("cluster.yaml", cluster(pool(2), spare))
    tolerant = recreated(replicas=3, cpu="3", pod="tolerations: [{key: spare, operator: Exists}]")
    checked = change(repo, recreated(replicas=3, cpu="1500m"), tolerant)
    (row,) = checked.report["changed_workloads"]
    assert (checked.status, row["before"]["requests"]["cpu"], row["after"]["requests"]["cpu"]) == (0, 4.5, 9)
    lines = repo.run("check", *SINCE, "--format=markdown").stdout.splitlines()
    requests = "`4500m cpu, 192Mi memory` → `9 cpu, 192Mi memory`"
    assert f"| `Deployment default/web` | 3 | {requests} | now `spare` |" in lines
    assert "| `spare` | 0 → 1 | 0 → 1 | none → `75% cpu, 0% memory` |" in lines


def test_markdown_links_to_both_revisions_and_keeps_text_as_text(repo):
    name = "a](b) `|*x*<i>.yaml"
    change(repo, without_requests(), joined(workload(), without_requests("'x`|<i>@team'")), file=name)
    job = {"GITHUB_SERVER_URL": "https://example.com", "GITHUB_REPOSITORY": "a/b", "GITHUB_SHA": "tip"}
    html = MarkdownIt().enable("table").render(repo.run("check", *SINCE, "--format=markdown", env=job).stdout)
    links = set(re.findall(r'href="https://example.com/a/b/blob/(\w+)/a%5D%28b%29[^"]*#L\d+"', html))
    assert links == {"tip", git("rev-parse", "HEAD")}
    assert not re.search("<i>|<em>|@team", re.sub(r"(?s)<code.*?</code>", "", html))


def test_markdown_links_to_gitlab(repo):
    change(repo, workload(), RELABELLED)
    job = {"CI_PROJECT_URL": "https://example.com/a/b", "CI_COMMIT_SHA": "tip"}
    assert (
        "(https://example.com/a/b/-/blob/tip/app.yaml#L"
        in repo.run("check", *SINCE, "--format=markdown", env=job).stdout
    )


@pytest.mark.parametrize("limit", ["", quota("requests.cpu: 7500m")], ids=["room", "quota"])
def test_a_stall_that_rests_on_a_new_workload_is_proved_only_of_the_next_update(repo, limit):
    web = joined(*filter(None, (limit, workload(cpu="3"))))
    checked = change(repo, web, joined(web.replace("image: ", "image: next-"), recreated("other", cpu="3")))
    about_web = [found for found in checked.loud if found["object"].endswith("/web")]
    assert {("this update" in found["message"], found["severity"]) for found in about_web} == {
        (True, "warning"),
        (False, "error"),
    }


def test_only_new_findings_are_fixed(repo):
    def unquoted(name):
        return workload(name, container="env: [{name: PORT, value: 80}]")

    change(repo, unquoted("old"), unquoted("old"))
    assert repo.run("check", *SINCE, "--diff").status == 0
    repo.write("app.yaml", joined(unquoted("old"), unquoted("web")))
    assert repo.run("check", *SINCE, "--fix").status == 0
    assert re.findall("value: (.*)}]", (repo.root / "app.yaml").read_text()) == ["80", '"80"']


def test_no_checked_fix_is_made_for_an_existing_finding_whose_numbers_moved(repo):
    change(repo, recreated(replicas=4, cpu="3"), recreated(replicas=3, cpu="3"))
    ran = repo.run("check", *SINCE, "--diff", "--unsafe-fixes")
    assert (ran.status, ran.stdout) == (0, "")
