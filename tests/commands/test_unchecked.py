"""The list of what may make pods and got no verdict, and what it does to the exit status and to baselines."""

import json

import pytest

import schedlint
from tests.builders import (
    argo_application,
    chart_file,
    cluster,
    custom_resource,
    flux_kustomization,
    helm_release,
    joined,
    pool,
    small,
    workload,
)
from tests.support import require_program

REMOTE_BASE = "resources: [https://example.invalid/base]\n"


def resource(api_version, kind, spec="{}"):
    return small(api_version, kind, "main", f"spec: {spec}", namespace="shop")


def template(held):
    return f"apiVersion: template.openshift.io/v1\nkind: Template\nmetadata: {{name: t}}\nobjects: [{held}]\n"


def listed(checked):
    return [(entry["object"], entry["file"], entry["line"]) for entry in checked.report["unchecked"]]


RELEASE = helm_release("main", "{chart: {spec: {chart: cache}}}", namespace="shop")


def test_a_release_is_listed_and_fails_the_run_only_on_request(project):
    checked = project.lint(joined(workload(), RELEASE), "--fail-on", "note", inventory=cluster(pool()))
    assert (checked.status, checked.findings) == (0, [])
    assert checked.report["unchecked"] == [
        {
            "object": "HelmRelease/shop/main",
            "file": "app.yaml",
            "line": 15,
            "target": "default",
            "reason": "it names no source for its chart",
            "remedy": "give it chart.spec.sourceRef, or chartRef",
        }
    ]
    assert project.check("--fail-on-unchecked").status == 1
    project.write(".schedlint.yaml", "failOnUnchecked: true\n")
    assert (project.check().status, project.check("--no-fail-on-unchecked").status) == (1, 0)
    report = schedlint.check(fail_on_unchecked=False)
    assert (report.exit_status, schedlint.check().exit_status) == (0, 1)
    assert [(entry.object.id, entry.file, entry.line) for entry in report.unchecked] == listed(checked)
    project.write("app.yaml", workload())
    assert project.check().status == 0


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        (resource("argoproj.io/v1alpha1", "ApplicationSet"), "not expanded"),
        (argo_application("{source: {chart: cache, repoURL: example.com/charts}}"), "is remote"),
        (argo_application("{source: {path: gone}}"), 'path "gone"'),
        (argo_application("{source: {path: gone, plugin: {}}}"), "plugin"),
        (argo_application("7"), "path"),
        (flux_kustomization("{path: ./gone}"), 'path "./gone"'),
        (flux_kustomization("{sourceRef: {kind: OCIRepository}}"), "OCIRepository"),
        (template("{apiVersion: apps/v1, kind: Deployment}"), "not processed"),
        (resource("ceph.rook.io/v1", "CephCluster"), "operator"),
        (resource("apps/v1", "'${KIND}'"), "placeholder"),
        (custom_resource("{nodeSelector: {pool: db}}"), "spec.nodeSelector"),
        (custom_resource("{tolerations: [{operator: Exists}]}"), "spec.tolerations"),
        (custom_resource("{workers: [{resources: {limits: {memory: 1Gi}}}]}"), "spec.workers[0].resources.limits"),
        (custom_resource("{template: {spec: {containers: [{name: a}]}}}"), "spec.template.spec.containers"),
        (custom_resource("{replicas: 2, image: db}"), "spec.replicas"),
        (workload(cpu="'${CPU}'"), "holds a placeholder"),
        (workload(pod="resourceClaims: [{name: gpu, resourceClaimName: gpu}]"), "not modelled"),
        (workload(pod="schedulerName: volcano"), "scheduler"),
        (workload() + "sops: {version: 3.9.0}\n---\n" + workload("api"), "encrypted"),
        (workload() + "  [", ""),
    ],
)
def test_what_may_make_pods_is_listed_whatever_the_rules(project, manifest, reason):
    checked = project.lint(manifest, "--select", "drain-blocks", inventory=cluster(pool()))
    (entry,) = checked.report["unchecked"]
    assert reason in entry["reason"]
    assert entry["remedy"]
    assert checked.status == 0


@pytest.mark.parametrize(
    "manifest",
    [
        resource("cert-manager.io/v1", "Certificate", "{secretTemplate: {labels: {a: b}}}"),
        resource("external-secrets.io/v1", "ExternalSecret", "{target: {template: {data: {a: b}}}}"),
        resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "{default: {nodeSelector: {a: b}}}"),
        resource("kueue.x-k8s.io/v1beta1", "ResourceFlavor", "{tolerations: [{key: gpu}]}"),
        resource("v1", "Service", "{selector: {app: '${APP}'}}"),
        custom_resource("{nodeSelector: {matchLabels: {a: b}}, resources: [pods], limits: {cpu: 4}}"),
        custom_resource("{claim: {resources: {requests: {storage: 1Gi}}}}"),
        template("{apiVersion: v1, kind: ConfigMap}"),
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nsops: {version: 3.9.0}\n",
        "releases:\n  - {version: 1.0, date: today}\n",
    ],
)
def test_what_makes_no_pods_is_not_listed(project, manifest):
    assert listed(project.lint(manifest, inventory=cluster(pool()))) == []


def test_a_custom_workload_that_is_described_is_checked(project):
    project.write(".schedlint.yaml", "workloads: [{group: example.com, kind: Database, template: spec.template}]")
    checked = project.lint(
        custom_resource("{template: {spec: {containers: [{name: a, image: a}]}}}"), inventory=cluster(pool())
    )
    assert (listed(checked), checked.row("Database/default/db")["verdict"]) == ([], "fits")


def test_each_workload_of_unknown_fit_is_listed(project):
    nodes = "apiVersion: v1\nkind: Node\nmetadata: {name: a}\n"
    checked = project.lint(joined(workload(), workload("api")), inventory=nodes)
    assert listed(checked) == [("Deployment/default/web", "app.yaml", 10), ("Deployment/default/api", "app.yaml", 24)]


def test_a_missing_inventory_is_said_once_and_not_for_each_workload(project):
    checked = project.lint(workload())
    assert listed(checked) == []
    assert checked.report["caveats"][0].startswith("No inventory")


@pytest.mark.parametrize("name", ["live.yaml", "helmfile.yaml.gotmpl", "helmfile.d/a.yaml.gotmpl"])
def test_a_helmfile_is_listed_by_its_content(project, name):
    project.write("app.yaml", workload())
    project.write(name, "releases:\n{{ range .Values.names }}\n  - name: {{ . }}\n    chart: vendor/cache\n{{ end }}\n")
    assert listed(project.check()) == listed(project.check(name)) == [(None, name, 1)]


@pytest.mark.parametrize("deployer", [flux_kustomization("{path: ./web}"), argo_application("{source: {path: web}}")])
def test_a_deployer_is_not_listed_where_it_is_followed(project, deployer):
    project.write("cluster/sync.yaml", deployer)
    project.write("web/app.yaml", workload())
    assert listed(project.check()) == listed(project.check("cluster/sync.yaml")) == []
    assert project.check("cluster").row("Deployment/default/web")["file"] == "web/app.yaml"


def test_a_run_of_some_files_lists_only_theirs(project):
    project.write(".schedlint.yaml", "targets: [{name: prod, paths: apps}]")
    project.write("apps/web.yaml", workload())
    project.write("apps/cache.yaml", RELEASE)
    assert listed(project.check("apps/web.yaml")) == []
    assert listed(project.check("apps/cache.yaml")) == [("HelmRelease/shop/main", "apps/cache.yaml", 1)]


@pytest.mark.parametrize(
    ("config", "arguments"),
    [
        ("", ("--select", "drain-blocks")),
        ("", ("--ignore", "not-checked")),
        ("", ("--fail-on", "error")),
        ("", ("--baseline", "known.json")),
        ("ignore: [{rule: not-checked}]", ()),
        ("rules: {not-checked: ignore}", ()),
    ],
)
def test_a_failed_build_stays_listed_and_fails_a_run_that_has_nothing_else(project, config, arguments):
    project.write("app/kustomization.yaml", "resources: [gone.yaml]\n")
    assert project.run("check", "--write-baseline", "known.json").status == 1
    project.write(".schedlint.yaml", config)
    alone = project.check(*arguments)
    project.write("web.yaml", workload())
    beside = project.check(*arguments)
    assert listed(alone) == listed(beside) == [(None, "app/kustomization.yaml", 1)]
    assert (alone.status, beside.status) == (1, 0)


def test_a_loose_template_alone_still_passes(project):
    checked = project.lint(workload().replace("  replicas: 1", "{% if a %}\n  replicas: 1\n{% endif %}"))
    assert (checked.status, len(listed(checked))) == (0, 1)


@pytest.mark.parametrize("targets", ["", "targets: [{name: prod, paths: chart}]\n"])
def test_a_missing_helm_wipes_no_baseline_entry(project, monkeypatch, targets):
    require_program("helm")
    project.write(".schedlint.yaml", f"inventory: cluster.yaml\nbaseline: known.json\n{targets}")
    project.write("cluster.yaml", cluster(pool()))
    project.write("chart/Chart.yaml", chart_file("web"))
    project.write("chart/templates/web.yaml", workload(cpu="8"))
    project.write("api.yaml", workload("api", cpu="8"))
    project.run("check", "--write-baseline")
    project.write("api.yaml", workload("api"))
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert project.check().report["stale"] == 1
        for _ in range(2):
            assert "could not check all of" in project.run("check", "--write-baseline").stderr
    objects = [entry.get("object") for entry in json.loads(project.read("known.json"))["findings"]]
    assert list(filter(None, objects)) == ["Deployment/default/web"]
    assert project.check().status == 0


def test_a_baseline_keeps_the_entry_of_a_workload_that_lost_its_verdict(project):
    project.lint(workload(cpu="8"), inventory=cluster(pool()))
    for cpu in ("8", "'${CPU}'"):
        project.write("app.yaml", workload(cpu=cpu))
        project.run("check", "-i", "cluster.yaml", "--write-baseline", "known.json")
        assert "request-exceeds-node" in project.read("known.json")


def overlay(project, folder, text):
    require_program("kustomize")
    project.write(f"{folder}/kustomization.yaml", text)


def test_targets_that_share_an_inventory_get_a_note_that_never_fails(project):
    project.write("cluster.yaml", cluster(pool()))
    for name in ("shop", "metrics"):
        project.write(f"{name}/app.yaml", workload(name))
        overlay(project, name, "resources: [app.yaml]")
    checked = project.check("-i", "cluster.yaml", "--fail-on", "note", "--fail-on-unchecked")
    assert (checked.status, checked.positions("not-checked")) == (0, [("not-checked", "cluster.yaml", 1, 1)])
    assert "the targets metrics, shop were each checked alone" in project.run("check", "-i", "cluster.yaml").stdout
    for config in ("ignore: [{rule: not-checked, file: cluster.yaml}]", "targets: [{name: a, paths: [shop, metrics]}]"):
        project.write(".schedlint.yaml", config)
        assert project.check("-i", "cluster.yaml").findings == []


def test_overlays_of_one_base_are_alternatives_and_get_no_note(project):
    project.write("cluster.yaml", cluster(pool()))
    project.write("base/app.yaml", workload())
    project.write("namespace.yaml", small("v1", "Namespace", "dev"))
    overlay(project, "base", "resources: [app.yaml]")
    for name in ("dev", "prod"):
        overlay(project, name, f"resources: [../base]\nnamespace: {name}\nnamePrefix: {name}-")
    assert project.check("-i", "cluster.yaml").of("not-checked") == []


def test_the_caller_has_the_last_word_on_fetching(project, monkeypatch):
    """With no program on PATH, a download that is allowed stops at that, and nothing is fetched."""
    monkeypatch.setenv("PATH", "")
    project.write(".schedlint.yaml", "allowRemote: true\ninventory: cluster.yaml\n")
    project.write("cluster.yaml", cluster(pool()))
    project.write("web.yaml", workload())
    project.write("app/kustomization.yaml", "resources: ['http://127.0.0.1:1/team/repo.git']")
    assert project.run("simulate", "--no-allow-remote").status == 0
    assert project.run("explain", "deploy/web", "--no-allow-remote").status == 0
    assert "is remote" in project.check("--no-allow-remote").report["unchecked"][0]["reason"]
    assert "is remote" in schedlint.check(allow_remote=False).unchecked[0].reason
    assert "git is not installed" in schedlint.check().unchecked[0].reason


@pytest.mark.parametrize(
    ("api_version", "kind", "meant"),
    [
        ("helm.toolkit.fluxcd.io/v2", "Helmrelease", "helm.toolkit.fluxcd.io/HelmRelease"),
        ("helm.tolkit.fluxcd.io/v2", "HelmRelease", "helm.toolkit.fluxcd.io/HelmRelease"),
        ("argoproj.io/v1alpha1", "Aplication", "argoproj.io/Application"),
        ("monitoring.coreos.com/v1", "prometheus", "monitoring.coreos.com/Prometheus"),
        ("example.com/v1", "Farm", "example.com/FARM"),
        ("argoproj.io/v1alpha1", "AppProject", None),
        ("monitoring.coreos.com/v1", "PrometheusRule", None),
        ("app.k8s.io/v1beta1", "Application", None),
    ],
)
def test_a_near_miss_of_a_kind_that_makes_pods_is_listed(project, api_version, kind, meant):
    project.write(".schedlint.yaml", "workloads: [{group: example.com, kind: FARM, template: spec.template}]\n")
    reasons = [entry["reason"] for entry in project.lint(resource(api_version, kind)).report["unchecked"]]
    assert reasons == ([f"its group and kind are nearly {meant}, but not quite"] if meant else [])
