import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schedlint import ObjectRef, Position
from schedlint.commands.result import TargetSummary
from schedlint.diagnostics.finding import Positions
from schedlint.kube.changes import Change
from schedlint.report.formats import render
from tests.builders import apart, cluster, pool, without_requests, workload
from tests.report.samples import HERE, MISSPELT, ODD_NAME, WITH_A_NOTE, WITH_ODD_TEXT, finding, report
from tests.support import REPOSITORY, require_program


def snippet_of(position):
    return render("text", report(finding(position))).splitlines()[2:4]


def test_a_finding_with_every_part():
    found = finding(
        HERE,
        Position("budget.yaml", 104, 3, 104, 6, "the budget", "  min: 1"),
        Position("web.yaml", 2, 7, 3, 1, "", "kind: Deployment"),
        Position("web.yaml", 7, 3, 7, 11, "this key", "  replicas: 3"),
        cause="the nodes are full",
        notes=("control-1 is tainted",),
        related=tuple(ObjectRef("Pod", "a", f"p{number}") for number in range(300)),
        nodes=("n1", "n2"),
        event="0/3 nodes are available",
        fixes=("ask for less", "add a node"),
        changes=(Change("add-nodes", "add a node"),),
    )
    assert render("text", report(found)).splitlines() == [
        "error[unschedulable]: Deployment shop/web: stays Pending",
        "   --> web.yaml:7:13",
        "  2 | kind: Deployment",
        "    |       ^^^^^^^^^^",
        "  7 |   replicas: 3",
        "    |   ^^^^^^^^ this key",
        "    |             ^ too many",
        "   --> budget.yaml:104:3",
        "104 |   min: 1",
        "    |   ^^^ the budget",
        "    = why: the nodes are full",
        "    = control-1 is tainted",
        "    = related: Pod a/p0, Pod a/p1, Pod a/p2, Pod a/p3, Pod a/p4 and 295 more",
        "    = nodes: n1, n2",
        "    = event: 0/3 nodes are available",
        "    = fix (checked): add a node",
        "    = fix: ask for less",
        "",
        "Checked 0 workloads in 1 file: 1 error.",
    ]


@pytest.mark.parametrize(
    ("before", "cells"), [("a:\t", 6), ("名前: ", 6), ("e\u0301: ", 3), ("\x1b: ", 6), ("\u202e: ", 8)]
)
def test_carets_line_up(before, cells):
    column = len(before) + 1
    assert snippet_of(Position("a", 1, column, 1, column + 2, "", f"{before}値x"))[1] == f"   | {' ' * cells}^^^"


def test_a_long_line_is_cut_around_the_carets():
    text, carets = snippet_of(Position("a", 1, 50_001, 1, 50_004, "", "a" * 50_000 + "BAD" + "z" * 50_000))
    assert re.fullmatch(r" 1 \| \.\.\.a{40}BADz{97}\.\.\.", text)
    assert (carets.index("^"), carets.count("^")) == (text.index("BAD"), 3)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.characters(exclude_categories=())), st.integers(0, 300), st.integers(0, 300))
def test_any_text_and_any_columns_print_harmlessly(text, start, end):
    found = finding(Position(text, 1, start, 1, end, text, text * 20), message=text, notes=(text,), fixes=(text,))
    assert render("text", report(found)).replace("\n", "").isprintable()


def test_a_run_shows_the_source(project):
    project.write("app.yaml", MISSPELT)
    ran = project.run("check", "app.yaml")
    assert ran.stdout.startswith("error[unknown-field]: Deployment default/web: ")
    assert "  --> app.yaml:14:7\n14 |       nodeSelecter: {disk: ssd}\n   |       ^^^^^^^^^^^^" in ran.stdout
    assert ran.stdout.endswith("Checked 1 workload in 1 file: 1 error.\n")


def test_colour_is_only_decoration_and_only_when_asked_for(project):
    project.write(ODD_NAME, WITH_ODD_TEXT)
    bare = project.run("check", env={"FORCE_COLOR": None}).stdout
    coloured = project.run("check", env={"FORCE_COLOR": "1", "NO_COLOR": None}).stdout
    assert bare.replace("\n", "").isprintable()
    assert coloured != bare == re.sub("\x1b\\[[\\d;]+m", "", coloured)


def test_notes_and_skipped_files_are_counted_until_verbose(project):
    project.write("app.yaml", WITH_A_NOTE)
    project.write("Taskfile.yml", "tasks: {}\n")
    assert project.run("check").stdout.splitlines()[-1] == (
        "Checked 1 workload in 1 file: no errors or warnings, 1 note. 1 file skipped. "
        "--verbose shows the notes and skipped files."
    )
    assert "note[" not in project.run("check").stdout
    verbose = project.run("check", "--verbose").stdout
    assert verbose.startswith("skipped Taskfile.yml: not a Kubernetes manifest\n\nnote[notin-matches-unlabeled]")


def test_a_note_that_fails_the_run_is_shown(project):
    project.write("app.yaml", WITH_A_NOTE)
    assert project.run("check", "--fail-on", "note").stdout.startswith("note[notin-matches-unlabeled]")


def test_one_line_says_that_there_is_no_inventory(project):
    project.write("app.yaml", workload())
    project.write("cluster.yaml", cluster(pool()))
    assert project.run("check", "app.yaml").stdout.count("No inventory: ") == 1
    assert "inventory" not in project.run("check", "app.yaml", "-i", "cluster.yaml").stdout


def test_a_hidden_note_on_unchecked_input_is_named_but_not_located():
    note = finding(rule="not-checked", severity="note", positions=Positions(lambda: pytest.fail("looked up")))
    assert render("text", report(note)).startswith("Not fully checked: Deployment shop/web.\n")


def test_what_holds_in_several_targets_is_shown_and_counted_once():
    findings = [finding(target=name, severity=level) for name in ("prod", "dev") for level in ("error", "note")]
    targets = (TargetSummary("prod", ("c.yaml",), 1), TargetSummary("dev", (), 1))
    text = render("text", report(*findings, targets=targets, ignored=2, baselined=1200, stale=1))
    assert text.count("error[") == text.count(" (in targets prod, dev)\n") == text.count("No inventory for dev: ") == 1
    assert "1 error, 1 note. 2 findings ignored, 1,200 findings in the baseline, 1 baselined finding gone." in text


def many_warnings_and_an_error(project):
    project.write("a.yaml", MISSPELT)
    for number in range(8):
        project.write(f"b{number}.yaml", workload(f"w{number}", resources=""))


def test_a_repeated_finding_is_shown_once_and_the_error_comes_last(project):
    many_warnings_and_an_error(project)
    warning, error, end = project.run("check").stdout.split("\n\n")
    assert warning.startswith("warning[missing-requests]: Deployment default/w0: ")
    last = re.sub(r":\d+:\d+", "", warning.splitlines()[-1])
    assert last == "   = also: b1.yaml, b2.yaml, b3.yaml and 4 more; --verbose shows all"
    assert error.startswith("error[unknown-field]")
    assert end.splitlines()[-2:] == [
        "Errors: 1 unknown-field. Warnings: 8 missing-requests.",
        "Checked 9 workloads in 9 files: 1 error, 8 warnings.",
    ]


@pytest.mark.parametrize(
    ("arguments", "mark", "count"),
    [
        (["--verbose"], "warning[missing-requests]", 8),
        (["--format=json"], '"rule": "missing-requests"', 8),
        (["--format=github"], "::warning ", 8),
        (["--format=markdown", "--verbose"], "**warning**", 8),
        (["--format=markdown"], "**warning**", 1),
        (["--format=markdown"], "\n- also: ", 4),
    ],
)
def test_only_the_short_reports_for_people_fold(project, arguments, mark, count):
    many_warnings_and_an_error(project)
    assert project.run("check", *arguments).stdout.count(mark) == count


@pytest.mark.parametrize("difference", [{"message": "is refused"}, {"cause": "x"}, {"event": "x"}])
def test_errors_that_differ_in_what_they_say_are_both_shown(difference):
    other = finding(HERE._replace(line=9), object=ObjectRef("Deployment", "shop", "api"))
    assert render("text", report(finding(), other)).count("error[") == 1
    assert render("text", report(finding(), other._replace(**difference))).count("error[") == 2


def test_related_objects_that_the_text_names_are_not_listed_again():
    api = ObjectRef("Deployment", "shop", "api")
    assert "related" not in render("text", report(finding(related=(api,), notes=("beside Deployment shop/api",))))
    assert "related" in render("text", report(finding(related=(api,), notes=("beside Deployment shop/api-2",))))


def test_a_first_run_on_a_project_of_overlays_fits_on_one_screen(project):
    """Many workloads without requests, one that lacks its image, and a stalled update, each in two overlays."""
    require_program("kustomize")
    files = {f"app{number}.yaml": without_requests(f"app{number}") for number in range(19)}
    files["proxy.yaml"] = workload("proxy", replicas=3, pod=apart("proxy"))
    files["db.yaml"] = workload("db", kind="StatefulSet").replace("image:", "workingDir:")
    for name, text in files.items():
        project.write(f"base/{name}", text)
    project.write("base/kustomization.yaml", f"resources: [{', '.join(files)}]")
    for overlay in ("ha", "small"):
        project.write(f"{overlay}/kustomization.yaml", "resources: [../base]")
    inventory = str(REPOSITORY / "examples/cluster.yaml")
    lines = project.run("check", "-i", inventory).stdout.splitlines()
    headlines = [line.partition(":")[0] for line in lines if line.startswith(("error[", "warning["))]
    assert headlines == ["warning[missing-requests]", "error[invalid-field]", "error[rollout-stalls]"]
    assert sum("= fix (checked" in line for line in lines) == 3
    assert len(lines) <= 45
