import gzip
import json
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from jsonschema import Draft4Validator

from schedlint import Position
from schedlint.diagnostics.finding import InternalError
from schedlint.kube.changes import Change, FieldEdit
from schedlint.report.formats import FORMATS, render
from tests.builders import cluster, crowded, joined, pool, workload
from tests.report.samples import (
    HERE,
    MISSPELT,
    ODD_NAME,
    WEB,
    WITH_A_NOTE,
    WITH_A_WARNING,
    WITH_ODD_TEXT,
    commands,
    finding,
    report,
)

SARIF_SCHEMA = Path(__file__).parent / "sarif_schema" / "sarif-schema-2.1.0.json.gz"


def output(project, name, *arguments, stdin=None):
    ran = project.run("check", "--format", name, *arguments, stdin=stdin)
    assert ran.status in (0, 1), ran.stderr
    return ran.stdout


def sarif_run(text):
    Draft4Validator(json.loads(gzip.decompress(SARIF_SCHEMA.read_bytes()))).validate(json.loads(text))
    (run,) = json.loads(text)["runs"]
    return run


def test_json_keeps_its_promise():
    changes = (
        Change("replicas", "run 2", (FieldEdit(WEB, ("spec", "replicas"), 2),)),
        Change("add-nodes", "add a node", add_nodes=("n1",)),
    )
    found = finding(related=(WEB,), nodes=("n1",), notes=("a",), fixes=("think",), changes=changes, fingerprint="f")
    document = json.loads(render("json", report(found)))
    unsaid = {"add_zones": [], "gives_up": None, "diffs": [], "by_hand": None}
    assert document["version"] == 1
    assert document["findings"] == [
        {
            "rule": "unschedulable",
            "severity": "error",
            "outcome": "pending",
            "object": "Deployment/shop/web",
            "related": ["Deployment/shop/web"],
            "target": "prod",
            "file": "web.yaml",
            "line": 7,
            "column": 13,
            "end_line": 7,
            "end_column": 14,
            "label": "too many",
            "also": [],
            "field": "",
            "message": "stays Pending",
            "notes": ["a"],
            "event": None,
            "nodes": ["n1"],
            "fixes": ["run 2", "add a node", "think"],
            "changes": [
                {
                    "kind": "replicas",
                    "text": "run 2",
                    "edits": [{"object": "Deployment/shop/web", "path": ["spec", "replicas"], "value": 2}],
                    "add_nodes": None,
                    **unsaid,
                },
                {"kind": "add-nodes", "text": "add a node", "edits": [], "add_nodes": {"like": ["n1"]}, **unsaid},
            ],
            "fingerprint": "f",
        }
    ]


def test_json_has_workloads_skipped_files_and_findings_about_files(project):
    project.write("app.yaml", workload(replicas=2))
    project.write("broken.yaml", "apiVersion: v1\nkind: Pod\nspec: [\n")
    project.write("Taskfile.yml", "tasks: {}\n")
    project.write("cluster.yaml", cluster(pool()))
    checked = project.check("-i", "cluster.yaml")
    row = checked.row("Deployment/default/web")
    assert (row["desired"], row["placed"], row["verdict"], row["event"]) == (2, 2, "fits", None)
    assert {"file": "Taskfile.yml", "reason": "not a Kubernetes manifest"} in checked.report["skipped"]
    assert checked.one("invalid-yaml")["object"] is None


@pytest.mark.parametrize("name", FORMATS)
def test_notes_need_verbose_except_in_json(project, name):
    project.write("app.yaml", WITH_A_NOTE)
    message = project.check().one("notin-matches-unlabeled")["message"].split('"')[0]
    assert message in output(project, name, "--verbose")
    assert (message in output(project, name)) == (name == "json")


@pytest.mark.parametrize("name", FORMATS)
def test_unchecked_input_shows_in_every_format(name):
    assert "shop/web" in render(name, report(finding(rule="not-checked", severity="note")))


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_passes_on_control_characters(project, name):
    project.write(ODD_NAME, WITH_ODD_TEXT)
    text = output(project, name)
    assert "img src=x" in text
    assert text.replace("\n", "").isprintable()


def test_paths_are_from_the_root_of_the_repository(project, monkeypatch):
    monkeypatch.chdir(project.write("deploy/app.yaml", MISSPELT).parent)
    assert commands(output(project, "github"))[0][1]["file"] == "deploy/app.yaml"
    assert json.loads(output(project, "gitlab"))[0]["location"]["path"] == "deploy/app.yaml"
    assert '"uri": "deploy/app.yaml"' in output(project, "sarif")


def test_github_annotates_the_field(project):
    project.write("app.yaml", MISSPELT)
    error, notice = commands(output(project, "github"))
    where = {"file": "app.yaml", "line": "14", "col": "7", "endColumn": "19"}
    assert error[:2] == ("error", {**where, "title": "schedlint unknown-field"})
    assert notice[0] == "notice"
    assert notice[2].startswith("No inventory")


def test_github_keeps_users_text_inside_its_command(project):
    project.write(ODD_NAME, WITH_ODD_TEXT)
    (name, properties, message), _ = commands(output(project, "github"))
    assert (name, properties["file"]) == ("error", ODD_NAME.replace("\n", "\\n"))
    assert "::error::x ##[error]y %0A </pre>" in message


def test_github_gives_no_columns_across_lines_and_no_file_for_standard_input(project):
    assert "line=1,endLine=3,title" in render("github", report(finding(Position("a", 1, 5, 3, 2))))
    assert commands(output(project, "github", "-", stdin=MISSPELT))[0][1] == {"title": "schedlint unknown-field"}


def test_sarif_is_valid_and_describes_its_rules(project):
    project.write(ODD_NAME, WITH_ODD_TEXT)
    project.write("broken.yaml", "apiVersion: v1\nkind: Pod\nspec: [\n")
    run = sarif_run(output(project, "sarif"))
    rules = run["tool"]["driver"]["rules"]
    assert [rules[result["ruleIndex"]]["id"] for result in run["results"]] == ["unknown-field", "invalid-yaml"]
    assert all(rule["shortDescription"]["text"] and rule["help"]["text"] for rule in rules)
    location = run["results"][0]["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"].startswith("a%20b%2Cc%3Ad%250A%23%C3%A9%0A")
    assert unquote(location["artifactLocation"]["uri"]) == ODD_NAME
    assert (location["region"]["startLine"], location["region"]["startColumn"]) == (14, 7)
    assert r"\[a\](b) {{0}}" in run["results"][0]["message"]["text"]


def test_sarif_has_related_locations_and_owns_up_to_internal_errors(project):
    outside = project.root.parent / "a b.yaml"
    found = finding(HERE, HERE._replace(file=str(outside), label="the budget"))
    run = sarif_run(render("sarif", report(found, internal_errors=(InternalError("r", "web.yaml", WEB, "boom"),))))
    (related,) = run["results"][0]["relatedLocations"]
    assert related["message"] == {"text": "the budget"}
    assert related["physicalLocation"]["artifactLocation"] == {"uri": outside.as_uri()}
    assert run["invocations"][0]["executionSuccessful"] is False


def test_sarif_has_the_edits_of_checked_fixes(project):
    project.lint(crowded(replicas=4), inventory=cluster(pool(3)))
    (result,) = sarif_run(output(project, "sarif", "--inventory=cluster.yaml"))["results"]
    files = [fix["artifactChanges"][0]["artifactLocation"]["uri"] for fix in result["fixes"]]
    assert files == ["cluster.yaml", "app.yaml", "app.yaml"]
    region = {"startLine": 5, "startColumn": 13, "endLine": 5, "endColumn": 14}
    (change,) = result["fixes"][2]["artifactChanges"]
    assert change["replacements"] == [{"deletedRegion": region, "insertedContent": {"text": "3"}}]


def test_a_clean_run_is_an_empty_report(project):
    project.write("app.yaml", workload())
    assert sarif_run(output(project, "sarif"))["results"] == json.loads(output(project, "gitlab")) == []


def test_fingerprints_survive_moved_lines(project):
    project.write("app.yaml", MISSPELT)
    (before,) = json.loads(output(project, "gitlab"))
    assert (before["check_name"], before["severity"]) == ("unknown-field", "critical")
    project.write("app.yaml", f"# moved\n{MISSPELT}")
    assert json.loads(output(project, "gitlab")) == [
        {**before, "location": {"path": "app.yaml", "lines": {"begin": 15}}}
    ]
    (result,) = sarif_run(output(project, "sarif"))["results"]
    assert result["partialFingerprints"] == {"schedlint/v1": before["fingerprint"]}


@pytest.mark.parametrize(("fail_on", "failures"), [("warning", 3), ("error", 2)])
def test_junit_fails_what_fails_the_run(project, fail_on, failures):
    twice = WITH_ODD_TEXT + "\n      nodeSelecter: {}\n"
    project.write("app.yaml", joined(twice, WITH_A_WARNING.replace("web", "api"), workload("fine")))
    root = ElementTree.fromstring(output(project, "junit", "--fail-on", fail_on))
    assert [case.get("name") for case in root.iter("testcase")] == [
        "unknown-field: Deployment/default/web",
        "unknown-field: Deployment/default/web (2)",
        "missing-requests: Deployment/default/api",
        "Deployment/default/fine",
    ]
    assert (root.get("tests"), root.get("failures"), root[0].get("failures")) == ("4", str(failures), str(failures))
    assert root.findtext(".//failure").startswith("app.yaml:14:7: error\n")


def test_junit_tells_unchecked_input_and_internal_errors_from_passes():
    broken = report(finding(rule="not-checked", severity="note"), internal_errors=(InternalError("", "a", None, "x"),))
    root = ElementTree.fromstring(render("junit", broken))
    assert [root.get(tally) for tally in ("tests", "failures", "skipped", "errors")] == ["2", "0", "1", "1"]


def test_verbose_markdown_lists_the_skipped_files(project):
    project.write("web.yaml", workload())
    project.write("ci.yaml", "jobs: {}")
    quiet, verbose = (project.run("check", "--format", "markdown", *flags).stdout for flags in ((), ("--verbose",)))
    assert "--verbose shows the skipped files" in quiet
    assert "ci.yaml" not in quiet
    assert "### Skipped\n\n- `ci.yaml`: `not a Kubernetes manifest`\n" in verbose
