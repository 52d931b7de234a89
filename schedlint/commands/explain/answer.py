"""What `explain` opens with: what happens to a workload, why, and what to do about it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.status import Status
from schedlint.checks.pending.explanation import RULED_OUT, explain
from schedlint.checks.phrases import nodes_called
from schedlint.checks.risky.not_checked import why_unknown
from schedlint.commands.views import remarks_on
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import SEVERITIES
from schedlint.diagnostics.words import counted
from schedlint.kube.changes import Change
from schedlint.kube.refs import ObjectRef

# What each outcome means for a workload that runs today. The soonest to be felt come first.
_LATER = {
    "rejected": "the API server has an objection",
    "pending": "pods can still be left Pending",
    "rollout-stalls": "an update can stall",
    "scale-stalls": "a scale-up can stall",
    "drain-blocks": "a drain of a node can hang",
    "no-failover": "a loss of nodes can leave it short",
}
_ACCOUNTS_FOR = {"rejected": ("rejected",), "pending": ("pending", "rollout-stalls", "scale-stalls", "rejected")}


class Answer(NamedTuple):
    """`changes` were checked, and `advice` was not. `finding` is the one of `check` that says the same."""

    headline: str
    cause: str
    advice: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()
    finding: Finding | None = None


def answer_for(ref: ObjectRef, pod_set: PodSet | None, analysis: Analysis, findings: Sequence[Finding]) -> Answer:
    """`pod_set` is None where the object is refused. `findings` are those that name it."""
    status = analysis.status(ref)
    finding = _leading(findings, ref, status)
    is_waiting = bool(analysis.cluster) and pod_set in analysis.placement.waiting
    if finding and (finding.object == ref or not is_waiting):
        return _of_finding(finding, ref, analysis, status)
    if pod_set and is_waiting:
        return _of_diagnosis(pod_set, analysis, finding, status)
    if pod_set is None or status.state in _ACCOUNTS_FOR:
        return _of_refusal(ref, pod_set, analysis, status)
    cause, fix = _without_fault(pod_set, analysis, status)
    if not fix:
        has_findings = any(finding.severity != "note" for finding in findings)
        fix = "none is needed to place its pods, but see the findings below" if has_findings else "none is needed"
    return Answer(_verdict(status), cause, (fix,))


def _verdict(status: Status) -> str:
    desired, placed, pods = status.desired, status.placed, counted(status.desired, "pod")
    if status.verdict == "pending" and placed == desired:
        return "its old pods run on, but a new one stays Pending"
    if desired == 1 and status.state in ("fits", "pending"):
        return f"its pod is {'placed' if placed else 'Pending'}"
    return {
        "fits": f"{placed:,} of {pods} placed",
        "pending": f"{desired - placed:,} of {pods} Pending",
        "down": f"{desired - placed:,} of {pods} down",
        "rejected": f"refused, with {placed:,} of {pods} placed" if placed else "refused",
        "gated": f"{pods} gated",
        "idle": "it wants no pods",
        "unknown": "where its pods go is not known",
    }[status.state]


def _leading(findings: Iterable[Finding], ref: ObjectRef, status: Status) -> Finding | None:
    """The one that accounts for a bad verdict. Of a workload that runs, the first that will be felt."""

    def urgency(finding: Finding) -> tuple[int, int, bool]:
        return SEVERITIES.index(finding.severity), list(_LATER).index(finding.outcome), finding.object != ref

    outcomes = _ACCOUNTS_FOR.get(status.state, _LATER)
    loud = (finding for finding in findings if finding.severity != "note" and finding.outcome in outcomes)
    return min(loud, key=urgency, default=None)


def _to_show(notes: Iterable[str]) -> tuple[str, ...]:
    """The table of nodes says which are ruled out."""
    return tuple(note for note in notes if not note.startswith(RULED_OUT))


def _of_finding(finding: Finding, ref: ObjectRef, analysis: Analysis, status: Status) -> Answer:
    headline = _verdict(status) + ("" if status.state in _ACCOUNTS_FOR else f", but {_LATER[finding.outcome]}")
    checked = {change.text for change in finding.changes}
    advice = tuple(fix for fix in finding.fixes if fix not in checked)
    if not (advice or checked):
        advice = (f"correct line {finding.line} of {finding.file}; `schedlint rules {finding.rule}` has an example",)
    cause = finding.cause or (finding.message if finding.object == ref else finding.headline)
    if finding.cause and finding.object != ref and finding.object in analysis.plane.subjects:
        cause = f"It is in the same position as {finding.object}. {cause}"
    return Answer(headline, cause, advice, finding.changes, _to_show(finding.notes), finding)


def _of_diagnosis(pod_set: PodSet, analysis: Analysis, group: Finding | None, status: Status) -> Answer:
    """For Pending pods with no finding of their own: it is ignored, or it is about a group that they belong to."""
    why = explain(pod_set, analysis.placement.diagnose(pod_set), analysis.plane)
    changes = group.changes if group else ()
    advice = () if changes else why.fixes
    return Answer(_verdict(status), why.cause or why.at.label, advice, changes, _to_show(why.notes), group)


def _of_refusal(ref: ObjectRef, pod_set: PodSet | None, analysis: Analysis, status: Status) -> Answer:
    """For one that no finding shows, as when its rule is ignored."""
    issues = pod_set.issues if pod_set else analysis.scenario.manifests[ref].issues
    issue = min(issues, key=lambda issue: issue.severity != "error", default=None)
    remarks = remarks_on(pod_set, analysis.plane) if pod_set else []
    cause = issue.message if issue else next(iter(remarks), "It waits for a pod or an object that never comes.")
    fixes = issue.fixes if issue else ()
    return Answer(_verdict(status), cause, fixes or ("correct that; `check --verbose` shows it unless it is ignored",))


def _without_fault(pod_set: PodSet, analysis: Analysis, status: Status) -> tuple[str, str]:
    """The cause and the advice, where no pod is refused, and none is known to lack a node."""
    if status.state == "unknown":
        if unknown := why_unknown(pod_set.ref, analysis):
            return unknown.message, unknown.fixes[0]
        return "There is no inventory, so no node is known.", "pass --inventory FILE; `schedlint init` writes a sample"
    if status.state == "gated":
        cause = f"No node is sought for a pod while it has scheduling gates: {', '.join(pod_set.spec.gates)}."
        return cause, "let their controller lift them, or remove schedulingGates"
    if status.state == "idle" and pod_set.is_daemon:
        return "Each node is ruled out by its selector or by a taint.", "if it should run, let it onto some node"
    if status.state == "idle":
        idle = pod_set.workload.idle
        return f"It is {idle or 'scaled to 0'}.", f"if it should run, {'resume it' if idle else 'raise its replicas'}"
    if status.state == "down":
        return "Some of its pods are gone, and nothing replaces them.", "run them under a controller"
    index = analysis.plane.nodes
    if nodes := analysis.plane.reachable(pod_set.pod) & analysis.placement.state.present:
        return f"Each pod finds a place; its rules allow {nodes_called(index, nodes)}.", ""
    return "Nodes are made for its pods as they need them.", ""
