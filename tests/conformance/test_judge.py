"""The judge must find fault with wrong reports, or agreement with the recordings would mean nothing."""

import pytest

from conformance.cases import TRUTH, make_case
from conformance.fixes import fixed_cases, is_cured
from conformance.generate.scene import App, make, workload
from conformance.judge.figures import figure_lines
from conformance.judge.verdict import judge_best_nodes, judge_report

WEB = "Deployment/default/web"


def rows(running, updated=2, pending=0):
    row = {"desired": 2, "running": running, "updated": updated, "pending": pending}
    return {WEB: {**row, "nodes": ["node-1"] * running, "messages": []}}


def recording(*running, step=None, after=None, blocked=(), group="apply", **about):
    runs = [{"apply_errors": [], "workloads": rows(count)} for count in running]
    for run in runs if step else []:
        run["then"] = [{"step": step, "workloads": after, "blocked": list(blocked)}]
    manifests = [workload("Deployment", App("web", "default", {"app": "web"}), {}, 2)]
    case = make_case(group, "case", {"then": [step] if step else [], **about}, [make("Node", "node-1")], manifests)
    return case.with_json(TRUTH, {"runs": runs})


def finding(severity="error", outcome="pending", **more):
    place = {"object": WEB, "file": "manifests.yaml", "line": 1}
    return {"rule": "some-rule", "severity": severity, "outcome": outcome, "message": "", **place, **more}


def judged(case, *findings, status=None):
    row = {"object": WEB, "placed": case.runs[0]["workloads"][WEB]["running"]}
    report = {"findings": list(findings), "workloads": [row]}
    return judge_report(case, report, int(bool(findings)) if status is None else status)


RESTART, DRAIN, LOSE = {"restart": WEB}, {"drain": "node-1"}, {"lose": ["node-1"]}
STALLED = rows(2, updated=1, pending=1)


@pytest.mark.parametrize(
    ("case", "findings", "faults"),
    [
        (recording(2, 2), [], []),
        (recording(1, 1), [finding()], []),
        (recording(1, 2), [finding("warning")], []),
        (recording(1, 2), [finding()], ["false-error"]),
        (recording(1, 1), [], ["missed"]),
        (recording(2, 2), [finding("warning")], []),
        (recording(2, 2, group="basics"), [finding("warning")], ["false-warning"]),
        (recording(1, 1), [finding(line=999)], ["report"]),
        (recording(2, expect=["some-rule"]), [], ["rule"]),
        (recording(1, forbid=["some-rule"]), [finding()], ["rule"]),
        (recording(2, step=RESTART, after=STALLED), [], ["missed"]),
        (recording(2, step=RESTART, after=STALLED), [finding(outcome="rollout-stalls")], []),
        (recording(2, step=RESTART, after=rows(2)), [finding(outcome="rollout-stalls")], ["false-error"]),
        (recording(2, step=DRAIN, after=rows(2), blocked=["no"]), [], ["missed"]),
        (recording(2, step=LOSE, after=rows(2)), [finding(outcome="no-failover")], ["false-error"]),
        (recording(2, step=LOSE, after=rows(2)), [finding(outcome="no-failover", nodes=["node-2"])], []),
    ],
)
def test_faults(case, findings, faults):
    assert [fault.kind for fault in judged(case, *findings).faults] == faults


def test_a_wrong_exit_status_is_a_fault():
    assert [fault.kind for fault in judged(recording(1), finding(), status=0).faults] == ["report"]


@pytest.mark.parametrize(("best", "faults"), [(["node-1"], 0), (["node-1", "node-2"], 0), (["node-2"], 1), ([], 1)])
def test_the_scheduler_must_choose_among_the_best_nodes(best, faults):
    verdict = judged(recording(2))
    judge_best_nodes(verdict, WEB, best)
    assert len(verdict.faults) == faults


def test_figures_count_only_errors_as_proofs():
    verdicts = [judged(recording(1), finding()), judged(recording(1), finding("warning")), judged(recording(1))]
    assert list(figure_lines(verdicts))[:3] == [
        "apply: 2 of 3 cases right",
        "  false errors: 0; misses: 1",
        "  applies that failed in every run: 3; proved as errors: 1 (33.3%)",
    ]


def test_a_fix_is_tried_only_on_a_real_failure_and_cures_only_if_every_run_is_whole():
    change = {"kind": "add-nodes", "text": "add a node", "edits": [], "add_nodes": {"like": ["node-1"]}}
    report = {"findings": [finding(changes=[change])]}
    assert list(fixed_cases(recording(2, 1), report)) == []
    [fixed] = fixed_cases(recording(1, 1), report)
    assert "kubernetes.io/hostname: added-1" in fixed.files["cluster.yaml"]
    assert is_cured(fixed.with_json(TRUTH, {"runs": recording(2, 2).runs}))
    assert not is_cured(fixed.with_json(TRUTH, {"runs": recording(2, 1).runs}))
