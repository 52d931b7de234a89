"""The Action's own script, run as a runner would run it."""

import json
import os
import re
import subprocess
import sys
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from schedlint.report import markdown
from schedlint.report.formats import Options
from tests.builders import cluster, helm_release, pool, workload
from tests.report.samples import MISSPELT, ODD_NAME, WITH_A_WARNING, WITH_ODD_TEXT, commands, finding, report
from tests.support import REPOSITORY, require_program

ACTION = YAML(typ="safe").load(REPOSITORY / "action.yml")
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}


class Job(NamedTuple):
    status: int
    log: str
    summary: str
    outputs: str


@pytest.fixture
def action(project, tmp_path_factory):
    def run(step="check", **inputs):
        runner = tmp_path_factory.mktemp("runner")
        values = {f"inputs.{name}": about.get("default", "") for name, about in ACTION["inputs"].items()}
        values |= {f"inputs.{name.replace('_', '-')}": value for name, value in inputs.items()}
        values["steps.install.outputs.python"] = sys.executable
        files = {"GITHUB_STEP_SUMMARY": runner / "summary", "GITHUB_OUTPUT": runner / "outputs"}
        for file in files.values():
            file.touch()
        step = STEPS[step]
        env = {name: values[expression.strip("${ }")] for name, expression in step["env"].items()}
        env |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": project.root, "RUNNER_TEMP": runner, **files}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=project.root / values[step["working-directory"].strip("${ }")],
            env={"PATH": os.environ["PATH"], "SCHEDLINT_CACHE_DIR": os.environ["SCHEDLINT_CACHE_DIR"], **env},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.stderr == ""
        return Job(done.returncode, done.stdout, *(file.read_text("utf-8") for file in files.values()))

    return run


def tags_in(summary):
    return set(re.findall(r"</?(\w+)", MarkdownIt().enable("table").render(summary)))


def actionlint(*files):
    done = subprocess.run([require_program("actionlint"), *files], cwd=REPOSITORY, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_one_run_gives_annotations_a_summary_outputs_and_sarif(project, action):
    project.write("deploy/my app.yaml", workload(cpu="8"))
    project.write("deploy/other.yaml", WITH_A_WARNING.replace("web", "api"))
    project.write("deploy/unnamed.yaml", MISSPELT)
    project.write("cluster.yaml", cluster(pool()))
    job = action(
        working_directory="deploy", paths="my app.yaml\nother.yaml\n", inventory="../cluster.yaml", sarif_file="a.sarif"
    )
    assert (job.status, job.outputs) == (1, "errors=1\nwarnings=1\n")
    assert [(name, where["file"]) for name, where, _ in commands(job.log)] == [
        ("error", "deploy/my app.yaml"),
        ("warning", "deploy/other.yaml"),
    ]
    assert job.summary.startswith("## schedlint failed\n")
    assert "**error** `request-exceeds-node` at [`deploy/my app.yaml:" in job.summary
    assert len(json.loads(project.read("deploy/a.sarif"))["runs"][0]["results"]) == 2


def test_with_since_only_what_is_new_fails(project, action):
    project.write("old.yaml", WITH_A_WARNING)
    for arguments in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-mx"]):
        subprocess.run(["git", *arguments], check=True, capture_output=True)
    project.write("new.yaml", workload("api"))
    job = action(since="HEAD")
    assert (job.status, job.outputs) == (0, "errors=0\nwarnings=0\n")
    assert "| `Deployment default/api` | none → 1 |" in job.summary


def test_fail_on_is_the_configurations_unless_given(project, action):
    project.write("app.yaml", WITH_A_WARNING)
    project.write(".schedlint.yaml", "version: 1\nfailOn: error\n")
    assert action().summary.startswith("## schedlint passed\n")
    assert action(fail_on="warning").status == 1


def test_unchecked_input_is_in_the_summary_and_fails_on_request(project, action):
    project.write("app.yaml", helm_release("<b>"))
    job = action()
    assert job.status == 0
    assert "Not checked: 1 HelmRelease." in job.summary
    assert "#L1): `HelmRelease default/<b>: it names no source" in job.summary
    assert action(fail_on_unchecked="true").status == 1
    project.write(".schedlint.yaml", "failOnUnchecked: true\n")
    assert (action().status, action(fail_on_unchecked="false").status) == (1, 0)


def test_an_explicit_false_forbids_what_the_configuration_allows(project, action, cache):
    """The cache is a file, which stops a download that is allowed before it starts."""
    cache.parent.mkdir(exist_ok=True)
    cache.touch()
    project.write(".schedlint.yaml", "allowRemote: true\n")
    project.write("app/kustomization.yaml", "resources: ['http://127.0.0.1:1/a.yaml']\n")
    assert "has not been fetched" in action(allow_remote="false").log
    assert "could not be fetched" in action().log


def test_a_fetch_warns_of_what_it_could_not_get_and_goes_on(project, action, web, cache):
    web.write("web.yaml", WITH_A_WARNING)
    project.write("app/kustomization.yaml", f"resources: ['{web.url}/gone.yaml', '{web.url}/web.yaml']")
    job = action("fetch", fetch="true")
    assert (job.status, job.outputs) == (0, "fetched=1\n")
    assert [(name, "gone.yaml" in text) for name, _, text in commands(job.log)] == [("warning", True)]
    assert not (cache / "renders").exists()  # the Action saves the folder now
    web.stop()
    assert "missing-requests" in action().log
    assert (cache / "renders").exists()
    assert action("fetch", fetch="yes").status == 2


def test_the_repository_stays_data(project, action):
    project.write(ODD_NAME, WITH_ODD_TEXT)
    project.write("schedlint/__init__.py", "raise SystemExit(42)\n")
    job = action()
    assert job.status == 1
    assert [name for name, _, _ in commands(job.log)] == ["error", "notice"]
    assert tags_in(job.summary) <= {"h2", "h3", "p", "strong", "a", "code", "pre", "ul", "li"}


@pytest.mark.parametrize(
    "name",
    ["since", "paths", "inventory", "config", "target", "select", "fail_on", "baseline", "verbose", "sarif_file"],
)
def test_inputs_stay_data(project, action, name):
    project.write("app.yaml", workload())
    job = action(**{name: "--x\"; touch ran; ' $(touch ran) `touch ran` <b>\n::warning::x ##[warning]y"})
    assert (job.status, job.outputs) == (2, "")
    assert [name for name, _, _ in commands(job.log)] == ["error"]
    assert job.summary.startswith("## schedlint could not run\n")
    assert tags_in(job.summary) == {"h2", "code", "pre"}
    assert "Traceback" not in job.log
    assert sorted(path.name for path in project.root.iterdir()) == [".git", "app.yaml"]


def test_every_input_is_used_and_none_is_pasted_into_a_script():
    assert set(re.findall(r"inputs\.([\w-]+)", json.dumps(STEPS))) == set(ACTION["inputs"])
    assert not any("${{" in step.get("run", "") for step in STEPS.values())


@pytest.mark.parametrize("note", ["long " * 60, "é" * 20_000], ids=["long", "wide"])
def test_a_long_summary_keeps_the_errors_and_fits_githubs_limit(note):
    findings = [finding(severity="warning", message=f"w{n}", event=f"e{n // 2}", notes=(note,)) for n in range(600)]
    summary = markdown.render(report(*findings, finding()), Options())
    assert len(summary.encode()) < 2**16
    assert summary.index("**error**") < summary.index("**warning**")
    assert summary.endswith(f"`--format json` has {600 - 2 * summary.count('**warning**')} more findings.\n")


def test_the_projects_workflow_passes_actionlint():
    assert actionlint(".github/workflows/ci.yml") == (0, "")


def test_the_actions_steps_pass_actionlint(tmp_path):
    """actionlint reads only workflows, so the steps are put in one."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": list(STEPS.values())}
    YAML().dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}, tmp_path / "steps.yml")
    assert actionlint(tmp_path / "steps.yml") == (0, "")


def test_the_guides_workflow_passes_actionlint(tmp_path):
    workflow = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs/github-actions.md").read_text("utf-8"), re.S)[1]
    (tmp_path / "guide.yml").write_text(workflow)
    assert actionlint(tmp_path / "guide.yml") == (0, "")
