import json
import random
from os.path import realpath, relpath

import pytest

from schedlint.sources.discovery.deployed import with_files
from schedlint.sources.discovery.discover import discover, read_by
from schedlint.sources.follow import follow
from schedlint.sources.render import render
from schedlint.sources.source import RenderOptions
from tests.builders import chart_file, flux_kustomization, workload

PATCH = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 5}\n"
FLUX = "kustomize.toolkit.fluxcd.io/v1"
CHART = chart_file("shop")


@pytest.fixture
def repository(project):
    for name, text in {
        ".git/config": '[remote "origin"]\n\turl = git@example.com:team/shop.git\n',
        "base/kustomization.yaml": "resources: [web.yaml]",
        "base/web.yaml": workload(),
        "base/forgotten-patch.yaml": PATCH,
        "components/big/kustomization.yaml": "kind: Component\npatches: [{path: big.yaml}]",
        "components/big/big.yaml": PATCH,
        "components/unused/kustomization.yaml": "kind: Component\npatches: [{path: big.yaml}]",
        "components/unused/big.yaml": PATCH,
        "overlays/dev/kustomization.yml": "resources: [../../base]\npatches: [{path: ../../shared/patch.yaml}]",
        "overlays/prod/Kustomization": "resources: [../../base]\ncomponents: [../../components/big]",
        "shared/patch.yaml": PATCH,
        "chart/Chart.yaml": CHART,
        "chart/templates/web.yaml": workload(),
        "chart/templates/_helpers.tpl": "",
        "chart/charts/sub/Chart.yaml": CHART,
        "library/Chart.yaml": CHART + "type: library\n",
        "loose/job.yaml": workload("job"),
    }.items():
        project.write(name, text)
    return project


def names(*paths, **options):
    return [source.name or source.files for source in discover(paths, **options).sources]


def test_sources_of_a_repository(repository):
    assert names(".") == [("loose/job.yaml",), "overlays/dev", "overlays/prod", "chart"]
    assert [file for file, _ in discover(["."]).skipped] == [
        "base/forgotten-patch.yaml",
        "components/unused/kustomization.yaml",
        "library/Chart.yaml",
    ]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("base", ["base"]),
        ("base/web.yaml", ["overlays/dev", "overlays/prod"]),
        ("base/kustomization.yaml", ["overlays/dev", "overlays/prod"]),
        ("components/big/big.yaml", ["overlays/prod"]),
        ("shared/patch.yaml", ["overlays/dev"]),
        ("components/unused/big.yaml", []),
        ("base/forgotten-patch.yaml", []),
        ("chart/templates", ["chart"]),
        ("chart/templates/_helpers.tpl", ["chart"]),
        ("chart/charts/sub/Chart.yaml", ["chart"]),
        ("loose/job.yaml", [("loose/job.yaml",)]),
    ],
)
def test_a_path_widens_to_what_holds_it(repository, path, expected):
    assert names(path) == expected
    assert bool(discover([path]).skipped) == (not expected or path == "base")


def test_which_source_reads_a_file(repository):
    sources, changed = discover(["."]).sources, [realpath("components/big/big.yaml")]
    assert [source.name for source in sources if read_by(source, changed)] == ["overlays/prod"]


def test_kustomizations_in_a_cycle_are_not_lost(project):
    project.write("a/kustomization.yaml", "resources: [../b]")
    project.write("b/kustomization.yaml", "resources: [../a]")
    assert names(".") == ["a"]


def test_gitignore_and_exclude(project):
    for name in ["k8s/a.yaml", "k8s/a.local.yaml", "k8s/kept.local.yaml", "k8s/vendor/b.yaml", "build/c.yaml"]:
        project.write(name, workload())
    project.write(".git/HEAD", "")
    project.write(".gitignore", "*.local.yaml\n/build/\n\\\n[z-a]\n")
    project.write("k8s/.gitignore", "!kept.local.yaml\n")
    assert names(".", exclude=["k8s/vendor/**"]) == [("k8s/a.yaml", "k8s/kept.local.yaml")]
    assert names("k8s", exclude=["vendor"]) == [("k8s/a.yaml", "k8s/kept.local.yaml")]
    assert names("build", "k8s/a.local.yaml") == [("build/c.yaml", "k8s/a.local.yaml")]
    assert names("k8s/vendor/b.yaml", exclude=["vendor"]) == []


def deployed():
    """Each source that an app deploys, with what it rendered."""
    parts = follow(
        discover(["."]).sources,
        lambda level: [render(part, RenderOptions()) for part in level],
        with_files,
        RenderOptions(),
    )
    return [(source, stream) for source, stream in parts.parts if source.app]


def flux(path, settings):
    return flux_kustomization(f"{{path: {path}, sourceRef: {{kind: GitRepository, name: shop}}, {settings}}}")


@pytest.mark.parametrize(("more", "cpu"), [("", "200m"), (", substituteFrom: [{name: x}]", "${CPU:=200m}")])
def test_flux_supplies_the_namespace_and_variables(repository, more, cpu):
    repository.write("apps/web.yaml", workload(namespace="default", replicas='"${R}"', cpu='"${CPU:=200m}"'))
    repository.write(
        "flux.yaml",
        flux("./apps", f"targetNamespace: shop, postBuild: {{substitute: {{R: '4'}}{more}}}"),
    )
    ((source, stream),) = deployed()
    (document,) = stream.documents
    assert (source.namespace, document.data["metadata"]["namespace"], document.data["spec"]["replicas"]) == (
        "shop",
        "shop",
        4,
    )
    assert document.data["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"] == cpu


@pytest.mark.parametrize(
    ("url", "expected"), [("team/shop", [("shop", "web", ("chart/prod.yaml",))]), ("else/other", [])]
)
def test_argo_supplies_settings_for_this_repository_only(repository, url, expected):
    repository.write(
        "argo.yaml",
        f"""
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {{name: shop-prod}}
        spec:
          destination: {{namespace: shop}}
          source:
            repoURL: https://example.com/{url}
            path: chart
            helm: {{releaseName: web, valueFiles: [prod.yaml]}}
        """,
    )
    assert [
        (source.namespace, source.release, source.values) for source, _ in deployed() if not source.remote
    ] == expected


WRONG = [None, 1, "x", "a\0b", [], [None, 1, [], {}, ""], {"path": 1}, [{"path": [], "name": {}, "files": "x"}]]


@pytest.mark.parametrize("wrong", WRONG, ids=repr)
def test_fields_of_any_type_cause_no_crash(project, wrong):
    def all_wrong(fields):
        return dict.fromkeys(fields.split(), wrong)

    settings = all_wrong("components patches replicas namespace namePrefix labels commonLabels transformers helmCharts")
    helm = all_wrong("valueFiles values valuesObject parameters releaseName")
    source = {"path": "app", "helm": helm, "kustomize": settings, **all_wrong("directory repoURL")}
    flux_spec = {"path": "app", **settings, **all_wrong("postBuild sourceRef targetNamespace commonMetadata")}
    argo = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "spec": {"source": source}}
    project.write("app/kustomization.yaml", json.dumps({"resources": ["web.yaml"], **settings}))
    project.write("app/web.yaml", workload())
    project.write("argo.json", json.dumps(argo))
    project.write("flux.json", json.dumps({**argo, "apiVersion": FLUX, "kind": "Kustomization", "spec": flux_spec}))
    # A `directory` with any field makes Argo CD read plain files, so it skips the kustomization.
    streams = [stream for _, stream in deployed() if not stream.skipped]
    assert len(streams) == 2
    assert all(stream.documents or stream.broken for stream in streams)
    assert not project.check().report["internal_errors"]


def test_a_file_is_widened_to_the_same_overlays_as_if_every_kustomization_were_parsed(project, monkeypatch):
    folders = ["a", "a/base", "a/base/in", "a/prod", "b/base", "b/x y", "b/é", "hidden/mid", "c", "c/d/e"]
    project.write(".gitignore", "hidden/")
    project.write("base.yaml", workload())
    (project.root / "way").symlink_to("b")

    def widened(folder):
        sources, skipped = discover([f"{folder}/own.yaml"])
        return [(realpath(source.root), set(map(realpath, source.files))) for source in sources], skipped

    for seed in range(4):
        dice = random.Random(seed)
        for folder in folders:
            named = (dice.choice([other, other.replace("b/", "way/")]) for other in dice.sample(folders, seed % 2 + 1))
            paths = [relpath(other, folder) for other in (*named, "base.yaml") if dice.random() < 0.6]
            project.write(f"{folder}/own.yaml", workload())
            text = json.dumps({"resources": ["own.yaml", *paths]}, ensure_ascii=dice.random() < 0.5)
            project.write(f"{folder}/kustomization.yaml", text)
        narrowed = list(map(widened, folders))
        with monkeypatch.context() as patch:
            patch.setattr(f"{discover.__module__}.folders_that_may_read", lambda *given: given[2].build_folders)
            assert narrowed == list(map(widened, folders)), seed
