"""The render cache: a cached run equals a fresh one, and a second run starts no program."""

import io
import os
import random
import shlex
import stat
import subprocess
import tarfile
import zlib
from pathlib import Path

import pytest

import schedlint
from schedlint.sources.renders import store
from tests import builders
from tests.builders import chart_file
from tests.support import SCHEDLINT, require_program


def workload(name, replicas):
    """Its name may be a template."""
    return builders.workload(f'"{name}"', replicas, selects="app: web")


def packed_chart(replicas):
    files = {"Chart.yaml": chart_file("packed"), "templates/a.yaml": workload("packed", replicas)}
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"packed/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def patch(name, replicas):
    return f"apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec: {{replicas: {replicas}}}\n"


def named_by(generator, name):
    """A replacement that makes a generated value the name of a workload, where a report shows it."""
    source = f"{{kind: ConfigMap, name: {generator}, fieldPath: data.name}}"
    return f"- source: {source}\n  targets: [{{select: {{name: {name}}}, fieldPaths: [metadata.name]}}]\n"


def target(more):
    return f"version: 1\ntargets:\n  - {{name: prod, paths: [app], {more}}}\n"


class Link(str):
    """Where a symbolic link leads."""


# Each gives, for a digit, the files that an edit writes. None removes a file.
CHART_EDITS = {
    "template": lambda n: {"app/templates/own.yaml": workload("own", n)},
    "values": lambda n: {"app/values.yaml": f"a: {n}\n"},
    "values of the target": lambda n: {"prod.yaml": f"b: {n}\n"},
    "file": lambda n: {"app/files/count.txt": f"{n}"},
    "added and removed": lambda n: {
        f"app/templates/{n}.yaml": workload(f"n{n}", 1),
        f"app/templates/{n - 1}.yaml": None,
    },
    "renamed": lambda n: {f"app/names/{n}": "", f"app/names/{n - 1}": None},
    "ignored": lambda n: {"app/.helmignore": "optional.yaml" if n % 2 else "optional.json"},
    "link": lambda n: {f"outside/{n}.txt": workload("link", n), "app/templates/l.yaml": Link(f"../../outside/{n}.txt")},
    "behind a linked folder": lambda n: {"linked/a.yaml": workload("behind", n)},
    "subchart": lambda n: {"app/charts/sub/templates/a.yaml": workload("sub", n)},
    "packed subchart": lambda n: {"app/charts/packed-1.0.0.tgz": packed_chart(n)},
    "dependency": lambda n: {"lib/templates/a.yaml": workload("lib", n)},
    "settings": lambda n: {".schedlint.yaml": target(f"values: [prod.yaml], release: r{n}")},
}
CHART = {
    "app/Chart.yaml": chart_file("app", "dependencies: [{name: lib, version: 1.0.0, repository: file://../lib}]"),
    "app/charts/sub/Chart.yaml": chart_file("sub"),
    "lib/Chart.yaml": chart_file("lib"),
    "app/templates/optional.yaml": workload("optional", 1),
    "app/templates/linked": Link("../../linked"),
    "app/templates/reads.yaml": workload(
        "{{ .Release.Name }}-{{ .Values.a }}-{{ .Values.b }}"
        "{{ range $n, $_ := .Files.Glob `names/*` }}-{{ base $n }}{{ end }}",
        "{{ .Files.Get `files/count.txt` }}",
    ),
}
OVERLAY = """\
namespace: n{}
resources: [../base, link.yaml]
components: [../component]
patches: [{{path: patch.yaml}}]
transformers: [plugin.yaml]
replacements: [{{path: names.yaml}}]
configMapGenerator: [{{name: from-file, files: [name]}}, {{name: from-env, envs: [a.env]}}]
"""
KUSTOMIZE_EDITS = {
    "overlay": lambda n: {"app/kustomization.yaml": OVERLAY.format(n)},
    "base": lambda n: {"base/own.yaml": workload("own", n)},
    "renamed": lambda n: {
        "base/kustomization.yaml": f"resources: [own.yaml, rest.yaml, {n}.yaml]\n",
        f"base/{n}.yaml": workload(f"n{n}", 1),
        f"base/{n - 1}.yaml": None,
    },
    "patch": lambda n: {"app/patch.yaml": patch("a", n)},
    "component": lambda n: {"component/patch.yaml": patch("b", n)},
    "plugin's file": lambda n: {"app/by-plugin.yaml": patch("c", n)},
    "generator's file": lambda n: {"app/name": f"file{n}"},
    "generator's env file": lambda n: {"app/a.env": f"name=env{n}"},
    "link": lambda n: {f"app/{n}.txt": workload("link", n), "app/link.yaml": Link(f"{n}.txt")},
}
KUSTOMIZATION = {
    ".schedlint.yaml": target(""),
    "base/rest.yaml": "---\n".join(workload(name, 1) for name in "abcde"),
    "component/kustomization.yaml": "kind: Component\npatches: [{path: patch.yaml}]\n",
    "app/plugin.yaml": "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: by-plugin.yaml\n",
    "app/names.yaml": named_by("from-file", "d") + named_by("from-env", "e"),
}
FLUX = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: team, namespace: flux-system}}
spec: {{path: ./team, namePrefix: p{}-, sourceRef: {{kind: GitRepository, name: flux-system}}}}
"""
RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: web, namespace: flux-system}}
spec:
  chart: {{spec: {{chart: ./charts/web, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}
  valuesFrom: [{{kind: ConfigMap, name: values}}]
  postRenderers: [{{kustomize: {{patches: [{{target: {{kind: Deployment}}, patch: '{}'}}]}}}}]
"""
FLUX_EDITS = {
    "the app's settings": lambda n: {"app/team.yaml": FLUX.format(n)},
    "added and removed": lambda n: {f"team/{n}.yaml": workload(f"n{n}", 1), f"team/{n - 1}.yaml": None},
    "inflated chart": lambda n: {"team/inner/charts/c/templates/a.yaml": workload("inflated", n)},
    "values": lambda n: {
        "app/values.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: values, namespace: flux-system}\n"
        f"data: {{values.yaml: 'a: {n}'}}\n"
    },
    "post-renderer": lambda n: {
        "app/release.yaml": RELEASE.format(f'[{{"op": "replace", "path": "/spec/replicas", "value": {n}}}]')
    },
}
CLUSTER = {
    ".schedlint.yaml": target(""),
    "charts/web/Chart.yaml": chart_file("web"),
    "charts/web/templates/a.yaml": workload("web-{{ .Values.a }}", 1),
    "team/inner/kustomization.yaml": "helmCharts: [{name: c, releaseName: c}]\n",
    "team/inner/charts/c/Chart.yaml": chart_file("c"),
    "team/inner/charts/c/values.yaml": "",
}


def edit(project, files):
    """Every file gets the same time, so an edit of a digit changes neither that nor the size."""
    for name, content in files.items():
        path = project.root / name
        if content is None or isinstance(content, Link):
            path.unlink(missing_ok=True)
        if isinstance(content, Link):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(content)
        elif content is not None:
            os.utime(project.write(name, content), (1e9, 1e9))


def write_all(project, fixed, edits):
    for files in (fixed, *(make(1) for make in edits.values())):
        edit(project, files)


def entries(cache):
    return sorted(cache.glob("renders/*/*"))


@pytest.fixture
def renders(monkeypatch):
    """The command lines of the renders that were started."""
    require_program("helm"), require_program("kustomize")
    started, real = [], subprocess.Popen.__init__

    def noting(self, command, *more, **options):
        started.extend([command] if command[1] in ("template", "build") else [])
        real(self, command, *more, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    return started


@pytest.fixture
def base(project):
    require_program("kustomize")
    project.write("app/web.yaml", workload("web", 2))
    return project.write("app/kustomization.yaml", "resources: [web.yaml]\n")


def chart(project, replicas, name="web"):
    project.write("app/Chart.yaml", chart_file("app"))
    project.write("app/templates/web.yaml", workload(name, replicas))


@pytest.mark.parametrize(
    ("fixed", "edits"), [(CHART, CHART_EDITS), (KUSTOMIZATION, KUSTOMIZE_EDITS), (CLUSTER, FLUX_EDITS)]
)
def test_after_any_edit_a_cached_run_equals_a_fresh_one(project, renders, fixed, edits):
    write_all(project, fixed, edits)
    before, digits, dice = project.check(), dict.fromkeys(edits, 1), random.Random(17)
    for name in [*dice.sample(list(edits), len(edits)), *dice.choices(list(edits), k=1)]:
        digits[name] += 1
        edit(project, edits[name](digits[name]))
        cached = project.check()
        assert cached == project.check("--no-cache"), name
        assert cached.report["unchecked"] == [] and cached.report["workloads"] != before.report["workloads"], name
        before = cached
    renders.clear()
    assert (project.check(), renders) == (before, [])


@pytest.mark.parametrize(
    "files",
    [
        {"app/kustomization.yml": "resources: [web.yaml]\n"},
        {"outside.txt": workload("web", 2), "app/web.yaml": Link("../outside.txt")},
    ],
)
def test_what_kustomize_refuses_is_refused_though_the_content_is_the_same(project, base, files):
    assert project.check("app").report["unchecked"] == []
    edit(project, files)
    assert len(project.check("app").report["unchecked"]) == 1


def test_a_folder_s_name_counts_where_a_transformer_may_write_it(project, base):
    plugin = "{apiVersion: builtin, kind: ValueAddTransformer, metadata: {name: folder}, targets: [%s]}"
    project.write("app/folder.yaml", plugin % "{fieldPath: metadata/namespace}")
    project.write("app/kustomization.yaml", "resources: [web.yaml]\ntransformers: [folder.yaml]\n")
    assert project.check("app").row("Deployment/app/web")
    Path("app").rename("shop")
    assert project.check("shop").row("Deployment/shop/web")


def launcher(project, monkeypatch, name, script):
    path = project.write(f".git/bin/{name}", f"#!/bin/sh\nreal={shlex.quote(require_program(name))}\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv("PATH", str(path.parent), prepend=os.pathsep)


@pytest.mark.parametrize("variable", ["KUSTOMIZE_ANY", "BARE_NAME", "PINNED_VERSION"])
def test_the_environment_and_the_version_behind_a_launcher_count(project, base, monkeypatch, variable):
    project.write("app/a.env", "BARE_NAME\n")
    base.write_text("resources: [web.yaml]\nconfigMapGenerator: [{name: a, envs: [a.env]}]\n")
    script = (
        f'[ "$1" = version ] && exec echo "$PINNED_VERSION"\n"$real" "$@" | sed "s/replicas: 2/replicas: ${variable}/"'
    )
    launcher(project, monkeypatch, "kustomize", script)
    for replicas in (3, 4):
        monkeypatch.setenv(variable, str(replicas))
        assert project.check().row("Deployment/default/web")["desired"] == replicas


def test_a_file_that_changes_during_a_render_leaves_no_entry(project, base, monkeypatch, cache):
    launcher(project, monkeypatch, "kustomize", '[ "$1" = build ] && echo "# more" >> app/web.yaml\nexec "$real" "$@"')
    assert len(project.check().report["workloads"]) == 1
    assert entries(cache) == []


def test_a_chart_that_reads_the_clock_is_not_kept(project, renders, cache):
    chart(project, "{{ now | date `2` }}")
    assert len(project.check().report["workloads"]) == 1
    assert entries(cache) == []


def test_a_template_s_fault_is_kept_until_it_is_mended(project, renders):
    chart(project, '{{ required "give a count" .Values.count }}')
    failed = project.check()
    assert "give a count" in failed.report["unchecked"][0]["reason"]
    assert (project.check(), len(renders)) == (failed, 1)
    project.write("app/values.yaml", "count: 2")
    assert project.check().report["unchecked"] == []


def test_any_other_failure_is_not_kept(project, base, monkeypatch, cache):
    launcher(project, monkeypatch, "kustomize", '[ "$1" = version ]')
    assert (len(project.check().report["unchecked"]), entries(cache)) == (1, [])


def test_a_random_chart_keeps_its_draw_in_one_working_directory(project, renders, monkeypatch):
    chart(project, 1, "{{ randAlpha 20 | lower }}")
    first, second = (project.check("app").report["workloads"][0]["object"] for _ in range(2))
    monkeypatch.chdir("app")
    assert first == second != project.check().report["workloads"][0]["object"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[::-1], lambda data: zlib.compress(b"a: b")]
)
def test_a_damaged_entry_is_rendered_again(project, base, renders, cache, damage):
    first = project.check()
    (entry,) = entries(cache)
    entry.write_bytes(damage(entry.read_bytes()))
    assert project.check() == project.check() == first
    assert len(renders) == 2


@pytest.mark.parametrize("blocked", ["", "renders", "renders/*"])
def test_a_folder_that_cannot_be_written_only_costs_time(project, base, cache, blocked):
    for name in {blocked.replace("*", digit) for digit in "0123456789abcdef"}:
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).touch()
    assert project.check() == project.check("--no-cache")


def test_it_is_private(project, base, cache):
    (cache / "renders").mkdir(0o755, parents=True)
    project.check()
    (entry,) = entries(cache)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (entry, *entry.parents[:2])] == [0o600, 0o700, 0o700]


def test_it_is_never_in_a_repository(project, base, monkeypatch):
    monkeypatch.setenv("SCHEDLINT_CACHE_DIR", str(project.root / "cache"))
    assert len(project.check().report["workloads"]) == 1
    assert not Path("cache").exists()


@pytest.mark.parametrize("limit", [("_FOLDER_ENTRIES", 3), ("_FOLDER_BYTES", 3500)])
def test_the_longest_unused_entries_make_room(cache, monkeypatch, limit):
    monkeypatch.setattr(store, *limit)
    folder, dice = store.private_folder(), random.Random(0)
    store.save(folder, b"in use", b"output")
    for number in range(150):
        store.save(folder, bytes([number]), dice.randbytes(1000))
        for entry in entries(cache):  # the clock of a file system is coarse
            os.utime(entry, (entry.stat().st_mtime - 1,) * 2)
        assert store.load(folder, b"in use") == b"output"
    assert 16 < len(entries(cache)) <= 16 * 3 + 1


def test_parallel_runs_share_it(project, base, cache):
    runs = [subprocess.Popen([*SCHEDLINT, "check", "--format=json"], stdout=subprocess.PIPE) for _ in range(3)]
    assert {run.communicate()[0].decode() for run in runs} == {project.run("check", "--format=json").stdout}
    assert len(entries(cache)) == 1


@pytest.mark.parametrize("command", ["check", "simulate", "explain deployment/web", "plan", "fetch", "init"])
def test_no_cache_turns_it_off(project, base, renders, cache, command):
    project.write("app/flux.yaml", FLUX.format(1))  # for which `init` renders too
    project.write("team/a.yaml", workload("a", 1))
    base.write_text("resources: [web.yaml, flux.yaml]\n")
    if command != "init":
        project.write(".schedlint.yaml", "version: 1\ninventory: cluster.yaml\n")
        pool = "{name: a, count: 1, allocatable: {cpu: 1, memory: 1Gi}}"
        project.write("cluster.yaml", f"apiVersion: schedlint/v1\nkind: Inventory\npools: [{pool}]\n")
    project.run(*command.split(), "--no-cache")
    assert renders and entries(cache) == []


def test_the_api_can_turn_it_off(base, cache):
    schedlint.check("app", cache=False)
    assert entries(cache) == []
    schedlint.check("app")
    assert len(entries(cache)) == 1
