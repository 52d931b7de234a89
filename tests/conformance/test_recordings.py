"""schedlint against everything that a real control plane was recorded doing. Needs no Kubernetes."""

import json
import re
from collections import Counter

import pytest

from conformance.cases import CLUSTER, RECORDINGS, recorded_cases
from conformance.changes import apply_change
from conformance.judge import product
from conformance.judge.remarks import loud_findings, subjects
from conformance.judge.steps import step_outcomes
from conformance.judge.verdict import judge
from schedlint.documents.reader import read_document_text
from tests.support import with_diff

CASES = recorded_cases([RECORDINGS])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.title)
def test_agrees_with_the_recording_and_every_offered_edit_works(case, monkeypatch):
    """One test, since the search for fixes costs more than all the rest."""
    report, status = product.check(case)
    assert judge(case, (report, status)).faults == [], f"to look at the case: python -m conformance unpack {case.title}"
    monkeypatch.setattr("schedlint.commands.check.MOST_ISSUES_WITH_FIXES", 0)
    known = set().union(*errors(report))
    for finding in report["findings"]:
        for change in finding["changes"]:
            again, _ = product.check(fixed(case, change))
            left = [subjects(other) for other in loud_findings(again) if other["rule"] == finding["rule"]]
            assert all(subjects(finding).isdisjoint(names) for names in left), change["text"]
            assert all(error & known for error in errors(again)), change["text"]


def fixed(case, change):
    """With the change's YAML in its files. A dump has the new nodes once it is captured again."""
    files = dict(case.files)
    for diff in change["diffs"]:
        assert diff["replacements"], diff
        files[diff["file"]] = with_diff(files[diff["file"]], diff)
    if change["by_hand"]:
        dump = [document.data for document in read_document_text(CLUSTER, files[CLUSTER].encode())]
        apply_change(change, dump, [])
        files[CLUSTER] = "\n---\n".join(map(json.dumps, dump))
    assert files != case.files
    return case._replace(files=files)


def errors(report):
    found = (finding for finding in report["findings"] if finding["severity"] == "error")
    return [{(finding["rule"], name) for name in subjects(finding)} for finding in found]


def test_the_recordings_cover_every_family():
    groups = Counter(case.group for case in CASES if len(case.runs) >= 2)
    judged_steps = [case for case in CASES if case.group == "steps" and step_outcomes(case.runs, case.applied())]
    assert groups["apply"] >= 200
    assert sum(case.group == "upgrades" for case in CASES) >= 20
    assert groups["scores"] >= 40
    assert len(judged_steps) >= 100
    assert {next(iter(case.steps[0])) for case in judged_steps} == {"restart", "scale", "drain", "lose"}


@pytest.mark.parametrize("group", ["security", "policies"])
def test_refusals_are_in_the_api_servers_words(group):
    refusal = re.compile(r"violates PodSecurity .*|ValidatingAdmissionPolicy '.* denied request: (?!expression ').*")
    compared = 0
    for case in [case for case in CASES if case.group == group][:25]:
        (run,), (report, _) = case.runs, product.check(case)
        said = "\n".join(finding["message"] for finding in report["findings"])
        for text in [*run["apply_errors"], *(row.get("create_error", "") for row in run["workloads"].values())]:
            if match := refusal.search(text):
                compared += 1
                assert match[0] in said, case.title
    assert compared >= 10
