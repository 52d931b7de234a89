"""Updates and scale-ups that stop for want of a node, or of quota."""

from collections.abc import Container, Iterable, Iterator
from functools import partial

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import Shortfall, shortfall_of
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.disruption.at_peak import maxima_together, rollouts_at_maximum
from schedlint.checks.pending.explanation import explain
from schedlint.checks.reporting import merged
from schedlint.controlplane.admission.resource_quota import QuotaEntry
from schedlint.controlplane.pod_set import PodSet, replicas_in
from schedlint.diagnostics.issue import WILL_OR_MAY, Issue, Location
from schedlint.diagnostics.words import counted, listed
from schedlint.kube.quantity import describe_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.simulation.disruptions.rollout import pending_beside_old_pods, surge_refused_by

ROLLOUT, SCALE = "rollout-stalls", "scale-stalls"


def _quota_arithmetic(entry: QuotaEntry, shortfall: Shortfall, analysis: Analysis) -> str:
    pod_set, shown = shortfall.pod_set, partial(describe_quantity, entry.name)
    if shortfall.competitors:
        return f"{entry}, and the old and new pods of every update count toward that"
    old = pod_set.predecessors if shortfall.during == "update" else ()
    share = next(share for share in analysis.plane.quotas.shares(pod_set, old) if share.entry is entry)
    if share.old_cost == share.new_cost:
        return f"{entry}; {shown(entry.used)} is in use, and each pod takes {shown(share.new_cost)}"
    costs = f"each old pod takes {shown(share.old_cost)}, and each new one {shown(share.new_cost)}"
    return f"{entry}; others use {shown(entry.hard - share.free)}, {costs}"


def _with_cause(issue: Issue, shortfall: Shortfall, analysis: Analysis) -> Issue:
    pod_set, certainty, notes, also = shortfall.pod_set, shortfall.certainty, list(issue.notes), issue.also
    cause = ""
    if shortfall.diagnosis:
        why = explain(pod_set, shortfall.diagnosis, analysis.plane)
        notes, also, cause = [*notes, *why.notes], (*also, why.at), why.cause
    elif entry := shortfall.quota:
        cause = f"{_quota_arithmetic(entry, shortfall, analysis)}."
        notes.append("the pod is never created, so nothing shows as Pending")
    if shortfall.competitors:
        rivals = listed(dict.fromkeys(rival.ref for rival in shortfall.competitors))
        notes.append(f"this depends on timing: the same change also starts pods of {rivals}")
        issue = issue._replace(related=shortfall.related, fixes=("apply them one after the other", *issue.fixes))
    elif not certainty.in_every_order:
        notes.append("this depends on where the pods happen to be")
    notes += certainty.notes
    issue = issue._replace(cause=f"{issue.cause} {cause}".strip())
    return issue._replace(
        severity=certainty.severity, also=also, notes=tuple(notes), event=shortfall.event, evidence=shortfall
    )


def _bounds(pod_set: PodSet) -> str:
    strategy, (surge, unavailable) = pod_set.workload.strategy, pod_set.surge_and_unavailable
    early, extra = (
        f"{counted(pods, 'pod')} {when} ({name}: {amount}{'' if written else ' by default'})"
        for name, amount, written, pods, when in (
            ("maxUnavailable", strategy.max_unavailable, strategy.unavailable_written, unavailable, "early"),
            ("maxSurge", strategy.max_surge, strategy.surge_written, surge, "extra"),
        )
    )
    return f"an update may stop {early} and start {extra}"


def _rollout(shortfall: Shortfall, analysis: Analysis) -> Issue:
    pod_set, reached = shortfall.pod_set, shortfall.reached
    update = (
        "it runs, but its next update"
        if shortfall.during == "rollout"
        else "the pods that run now are in the way: this update"
    )
    workload, (surge, unavailable) = pod_set.workload, pod_set.surge_and_unavailable
    strategy, waits = workload.strategy, bool(surge) and (not unavailable or pod_set.is_daemon)
    path = workload.replicas_path
    if pod_set.is_daemon or strategy.unavailable_written:
        path = (*strategy.path, "maxSurge" if pod_set.is_daemon else "maxUnavailable")
    label = "a new pod must run before an old one may go" if waits else "a new pod finds no place"
    progress = f"after {reached} of {counted(pod_set.desired, 'pod')}" if reached else "at its first pod"
    progress = "before every node has its new pod" if pod_set.is_daemon else progress
    issue = Issue(
        ROLLOUT,
        f"{update} {'will' if shortfall.certainty.is_certain else 'can'} stall {progress}",
        Location(pod_set.ref, path, label),
        notes=(_bounds(pod_set),) if surge else (),
        hedge=WILL_OR_MAY,
        cause="An update needs room for one more pod." if waits else "",
        fixes=("let an old pod go first, or leave room for one more" if waits else "leave room for its new pods",),
    )
    if pod_set.is_blue_green:
        issue = issue._replace(
            at=Location(pod_set.ref, strategy.path, "all new pods must run before an old one may go", on_key=True),
            notes=(),
            cause=f"A blue-green update needs room for {counted(2 * pod_set.desired, 'pod')}.",
            fixes=("leave room for a second set of its pods, or use a canary",),
        )
    return _with_cause(issue, shortfall, analysis)


def _rollouts(analysis: Analysis) -> Iterator[Issue]:
    for pod_set in analysis.running:
        if not pod_set.is_updated_in_place:
            continue
        if stalls := analysis.at_rollout(pod_set):
            yield from (_rollout(shortfall, analysis) for shortfall in stalls)
        elif entry := surge_refused_by(pod_set, analysis.plane):
            yield Issue(
                ROLLOUT,
                "its next update can crawl: the quota has no room for an extra pod",
                pod_set.at_replicas("these use up the quota"),
                "warning",
                notes=(
                    _bounds(pod_set),
                    str(entry),
                    "each refusal makes the controller wait twice as long",
                ),
                fixes=("set maxSurge: 0, or raise the quota",),
            )


def _crowded_out(stalled: Iterable[Shortfall], analysis: Analysis) -> Iterator[Issue]:
    """The workloads that fit only once the old pods of these updates have gone."""
    for shortfall in stalled:
        pod_set = shortfall.pod_set
        is_race = shortfall is analysis.in_races.get(pod_set)
        if shortfall.during == "rollout" or is_race or not (pod_set.predecessors and pod_set.stays_whole):
            continue
        waiting = analysis.plane.by_workload(pending_beside_old_pods(pod_set, analysis.placement))
        for other, pending in waiting.items():
            if other in analysis.running and not other.runs_already:
                yield Issue(
                    ROLLOUT,
                    f"{counted(replicas_in(pending), 'pod')} can stay Pending: "
                    f"the update of {pod_set.ref} stalls, and its old pods keep their room",
                    other.at_replicas(),
                    "warning",
                    fixes=(f"let the update of {pod_set.ref} finish",),
                    outcome="pending",
                )


def _outraced(analysis: Analysis, reported: Container[ObjectRef]) -> Iterator[Issue]:
    """The new workloads, and those that grow, whose room an update of the same change can take."""
    for pod_set, shortfall in analysis.in_races.items():
        if shortfall.during == "apply" and pod_set in analysis.running and pod_set.ref not in reported:
            fate = "be refused" if shortfall.quota else "stay Pending"
            message = f"a pod can {fate}: an update that runs at the same time can take its room"
            yield _with_cause(Issue(ROLLOUT, message, pod_set.at_replicas(), outcome="pending"), shortfall, analysis)


def _scale_ups(analysis: Analysis) -> Iterator[Issue]:
    for pod_set in analysis.growing:
        scaler = pod_set.autoscaler
        assert scaler
        if shortfall := analysis.at_scale_up(pod_set, scaler.maximum):
            asks = f"{scaler.maximum}{'' if scaler.maximum_written else ' (by default)'}"
            message = f"only {shortfall.reached} replicas fit, and {scaler.ref} may ask for {asks}"
            issue = Issue(SCALE, message, pod_set.at_replicas())
            if scaler.ref in analysis.objects:
                at = Location(scaler.ref, scaler.maximum_path, f"{shortfall.reached} of these fit")
                message = f"it may ask for {asks} replicas of {pod_set.ref}, and only {shortfall.reached} fit"
                issue = Issue(SCALE, message, at, related=(pod_set.ref,))
            issue = issue._replace(fixes=("lower the maximum, or make room for it",))
            yield _with_cause(issue, shortfall, analysis)


@check(ROLLOUT, needs=(INVENTORY,))
def rollout_stalls(analysis: Analysis) -> Iterator[Issue]:
    stalls = list(_rollouts(analysis))
    issues = list(merged(stalls))
    yield from issues
    crowded = list(_crowded_out((*analysis.shortfalls, *filter(None, map(shortfall_of, stalls))), analysis))
    yield from crowded
    yield from _outraced(analysis, {ref for issue in (*issues, *crowded) for ref in issue.objects})
    if analysis.growing:
        yield from rollouts_at_maximum(ROLLOUT, analysis, {ref for issue in issues for ref in issue.objects})


@check(SCALE, needs=(INVENTORY,))
def scale_stalls(analysis: Analysis) -> Iterator[Issue]:
    issues = list(merged(_scale_ups(analysis)))
    yield from issues
    if analysis.growing and not issues:
        yield from maxima_together(SCALE, analysis)
