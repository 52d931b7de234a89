"""Turns the fixes that schedlint offers for recorded failures into cases, and tells whether they cured them."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from conformance.cases import CLUSTER, MANIFESTS, Case, make_case
from conformance.changes import apply_change
from conformance.documents import CONTROLLER_KINDS, Json, load_documents
from conformance.judge.apply import AT_APPLY, confirms
from conformance.judge.remarks import loud_findings, subjects
from conformance.judge.steps import speaks_of, step_outcomes
from conformance.outcomes import is_whole, step_outcome

GROUP = "fixes"


def fixed_cases(case: Case, report: Json) -> Iterator[Case]:
    """A case for each change that the report offers for a failure that happened in every run."""
    findings = [finding for finding in loud_findings(report) if _happened(case, finding, report)]
    offers = [(finding, change) for finding in findings for change in finding.get("changes", [])]
    for number, (finding, change) in enumerate(offers, 1):
        cluster, manifests = load_documents(case.files[CLUSTER]), load_documents(case.files[MANIFESTS])
        apply_change(change, cluster, manifests)
        workloads = [name for name in subjects(finding) if name.split("/")[0] in (*CONTROLLER_KINDS, "Pod")]
        fix = {"rule": finding["rule"], "kind": change["kind"], "text": change["text"]}
        about = {
            "about": f"{case.title} after a fix that schedlint offered.",
            "fix": {**fix, "of": case.title, "workloads": sorted(case.applied().intersection(workloads))},
            "waits_by_design": case.about.get("waits_by_design", []),
            "then": [] if finding["outcome"] in AT_APPLY else [_step_after_fix(case.steps[0], manifests)],
        }
        yield make_case(GROUP, f"{case.name}-{change['kind']}-{number}", about, cluster, manifests)


def _happened(case: Case, finding: Json, report: Json) -> bool:
    if not finding.get("changes"):
        return False
    names = case.applied()
    if finding["outcome"] in AT_APPLY:
        return all(confirms(run, finding, names) for run in case.runs)
    if set(step_outcomes(case.runs, names)) != {finding["outcome"]}:
        return False
    # A recording does not say whose fault a failed step was, so only a step with one cause can show a cure.
    causes = [other for other in loud_findings(report) if other["outcome"] == finding["outcome"]]
    return [other for other in causes if speaks_of(other, case.steps[0])] == [finding]


def _step_after_fix(step: Json, manifests: list[Json]) -> Json:
    """A scale step goes to the autoscaler's maximum, which the fix may have lowered."""
    for document in manifests:
        if "scale" in step and document["kind"] == "HorizontalPodAutoscaler":
            target, namespace = document["spec"]["scaleTargetRef"], document["metadata"].get("namespace", "default")
            if step["scale"] == f"{target['kind']}/{namespace}/{target['name']}":
                return {**step, "to": document["spec"]["maxReplicas"]}
    return step


def spread_over_kinds(cases: Iterable[Case], count: int) -> list[Case]:
    """Take the kinds of change in turn, and within a kind the rules in turn."""
    by_kind: dict[str, dict[str, list[Case]]] = {}
    for case in cases:
        fix = case.about["fix"]
        by_kind.setdefault(fix["kind"], {}).setdefault(fix["rule"], []).append(case)
    return _in_turn(_in_turn(by_rule.values()) for by_rule in by_kind.values())[:count]


def _in_turn(lists: Iterable[list[Case]]) -> list[Case]:
    return [case for round_ in itertools.zip_longest(*lists) for case in round_ if case is not None]


def is_cured(case: Case) -> bool:
    workloads = case.about["fix"]["workloads"]
    for run in case.runs:
        if not all(name in run["workloads"] and is_whole(run["workloads"][name]) for name in workloads):
            return False
        # After a drain the question is whether every eviction went through, so no workload is named.
        if case.steps and step_outcome(run["then"][0], set()):
            return False
    return True
