"""Judges the form of a report, and the rules that a case expects or forbids."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.cases import MANIFESTS, Case
from conformance.documents import Json
from conformance.judge.remarks import Remark, about, loud_findings


def judge_form(case: Case, names: set[str], report: Json, status: int) -> Iterator[Remark]:
    loud = loud_findings(report)
    if status != int(bool(loud)):
        yield Remark("report", f"exit status {status} with {len(loud)} errors and warnings")
    if rowless := (names & set(case.runs[0]["workloads"])) - {row["object"] for row in report["workloads"]}:
        yield Remark("report", f"no row for {sorted(rowless)}")
    lines = len(case.files[MANIFESTS].splitlines())
    for finding in loud:
        placed = finding["file"] == MANIFESTS and 1 <= finding["line"] <= lines
        if not placed or (names and finding["object"] not in names):
            yield Remark("report", f"{finding['rule']}: {finding['object']} at {finding['file']}:{finding['line']}")


def judge_rules(case: Case, report: Json) -> Iterator[Remark]:
    loud = loud_findings(report)
    if case.name.endswith("-fixed"):
        yield from (about("noise", finding) for finding in loud if finding["outcome"] in ("ineffective", "risky"))
    fired = {finding["rule"] for finding in report["findings"]}
    for key, heard in (("expect", {finding["rule"] for finding in loud}), ("expect_note", fired)):
        for rule in case.about.get(key, []):
            if rule not in heard:
                yield Remark("rule", f"{rule} was silent, or too quiet")
    yield from (Remark("rule", f"{rule} reported") for rule in case.about.get("forbid", []) if rule in fired)
