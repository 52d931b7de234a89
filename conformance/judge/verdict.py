"""Everything that one case says about schedlint."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from conformance.cases import Case
from conformance.documents import Json
from conformance.fixes import is_cured
from conformance.judge import product
from conformance.judge.apply import apply_claims, confirms, judge_apply
from conformance.judge.form import judge_form, judge_rules
from conformance.judge.remarks import FAULTS, STRICT_FAULTS, STRICT_GROUPS, Remark
from conformance.judge.steps import judge_step, step_outcomes
from conformance.judge.update import judge_update, update_failed
from conformance.outcomes import apply_failed, short, step_outcome


class Verdict(NamedTuple):
    case: Case
    remarks: list[Remark]
    counts: Counter[str]  # what the case put to the test, for the figures

    @property
    def faults(self) -> list[Remark]:
        kinds = STRICT_FAULTS if self.case.group in STRICT_GROUPS else FAULTS
        return [remark for remark in self.remarks if remark.kind in kinds]


def judge(case: Case, checked: tuple[Json, int] | None = None) -> Verdict:
    """`checked` is what `product.check` gave, if that has run."""
    verdict = Verdict(case, [], Counter())
    try:
        verdict = judge_report(case, *(checked or product.check(case)))
        if workload := case.about.get("best_node_for"):
            judge_best_nodes(verdict, workload, product.best_nodes(case, workload))
        if case.steps and "upgrade" in case.steps[0]:
            judge_upgrade(verdict, product.upgraded(case))

        if "plan" in case.about:
            judge_plan(verdict)
        if case.steps and "apply" in case.steps[0]:
            results = [run["then"][0] for run in case.runs]
            was_whole = bool(step_outcomes(case.runs, case.applied()))
            verdict.remarks.extend(judge_update(results, product.check_update(case), was_whole=was_whole))
            verdict.counts.update({"steps": 1, "steps failed": int(all(map(update_failed, results)))})
    except product.CrashError as crash:
        verdict.remarks.append(Remark("crash", str(crash)))
    if fix := case.about.get("fix"):
        cured = is_cured(case)
        verdict.counts.update({"fixes": 1, "cured": cured, f"fix: {fix['kind']}": 1})
        if not cured:
            verdict.remarks.append(Remark("not-cured", f"{fix['rule']}: {fix['text']}"))
    return verdict


def judge_report(case: Case, report: Json, status: int) -> Verdict:
    runs, applied = case.runs, case.applied()
    names = applied - set(case.about.get("waits_by_design", []))
    remarks = [*judge_form(case, applied, report, status), *judge_apply(runs, names, report)]
    remarks += judge_rules(case, report)
    counts: Counter[str] = Counter()
    if all(apply_failed(run, names) for run in runs):
        errors = [claim for claim in apply_claims(report) if claim["severity"] == "error"]
        proved = any(all(confirms(run, error, names) for run in runs) for error in errors)
        counts.update({"failed": 1, "proved": int(proved)})
    if (real := step_outcomes(runs, names)) and case.steps[0].keys().isdisjoint(("upgrade", "apply")):
        remarks += judge_step(case.steps[0], real, report)
        counts.update({"steps": 1, "steps failed": int(all(real))})
    return Verdict(case, remarks, counts)


def judge_upgrade(verdict: Verdict, target: Json) -> None:
    """An upgrade ends as predicted if it hangs or finishes alike, and if it finishes, with the same workloads short."""
    hangs = bool(target["upgrades"][0]["hangsOn"])
    predicted = "hangs" if hangs else sorted({entry["object"] for entry in target["pending"]})
    results, names = [run["then"][0] for run in verdict.case.runs], verdict.case.applied()
    real = ["hangs" if result["blocked"] else sorted(short(result["workloads"], names)) for result in results]
    agrees = all(ending == predicted for ending in real)
    verdict.counts.update({"upgrades": 1, "upgrades hung": int(real[0] == "hangs"), "upgrades predicted": int(agrees)})
    if not agrees:
        verdict.remarks.append(Remark("upgrade", f"predicted {predicted}; the runs gave {real}"))


def judge_plan(verdict: Verdict) -> None:
    case, names = verdict.case, verdict.case.applied()
    recorded, planned = case.about["plan"]["needed"], product.planned(case)
    failed = any(
        apply_failed(run, names) or any(step_outcome(result, names) for result in run["then"]) for run in case.runs
    )
    verdict.counts.update({"plans": 1, "plans held": not failed})
    if planned != recorded:
        verdict.remarks.append(Remark("plan", f"it now gives {planned}, and the recording is of {recorded}"))
    elif failed:
        verdict.remarks.append(Remark("plan", f"not everything ran on {recorded}"))


def judge_best_nodes(verdict: Verdict, workload: str, best: list[str]) -> None:
    chosen = {node for run in verdict.case.runs for node in run["workloads"][workload]["nodes"]}
    agrees = chosen <= set(best) and bool(chosen) == bool(best)
    if len(best) == 1:
        verdict.counts.update({"one best": 1, "one best chosen": int(agrees)})
    if not agrees:
        verdict.remarks.append(
            Remark("best-node", f"the model's best are {best}; the scheduler chose {sorted(chosen)}")
        )
