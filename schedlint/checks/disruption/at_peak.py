"""Notes on what `--peak` would report. They rest on one simulated order, and nothing is proved."""

from collections.abc import Container, Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.pending.explanation import explain
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.words import counted
from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.framework import Cause
from schedlint.simulation.disruptions.rollout import next_update

_ADVICE = "run with --peak to judge it there"


def _at_maximum(pod_set: PodSet, analysis: Analysis, label: str) -> Location:
    scaler = pod_set.autoscaler
    if scaler and scaler.ref in analysis.objects:
        return Location(scaler.ref, scaler.maximum_path, label)
    return pod_set.at_replicas(label)


def _short_at_peak(analysis: Analysis) -> dict[PodSet, int]:
    """The pods that each workload lacks at the peak, if it is whole today."""
    peak, whole = analysis.at_peak, {pod_set.workload.key for pod_set in analysis.running}
    lacking = {
        pod_set: pod_set.desired - peak.placement.placed(pod_set)
        for pod_set in peak.pod_sets
        if pod_set.workload.key in whole and (pod_set in peak.placement.waiting or pod_set.created < pod_set.desired)
    }
    return {pod_set: count for pod_set, count in lacking.items() if count > 0}


def maxima_together(rule: str, analysis: Analysis) -> Iterator[Issue]:
    """For autoscalers that each fit alone."""
    if not (short := _short_at_peak(analysis)):
        return
    first, *others = analysis.growing
    victim, peak = next(iter(short)), analysis.at_peak
    notes = (f"a quota refuses pods of {victim.ref}",)
    if victim in peak.placement.waiting:
        notes = (f"{victim.ref} is left with Pending pods: {peak.placement.diagnose(victim).event}",)
    at = _at_maximum(first, analysis, "this fits only while the others are low")
    yield Issue(
        rule,
        f"the autoscalers' maxima do not fit together: {counted(sum(short.values()), 'pod')} would not run",
        at,
        "note",
        related=tuple(dict.fromkeys(pod_set.ref for pod_set in (first, *others) if pod_set.ref != at.ref)),
        notes=notes,
        fixes=(_ADVICE,),
    )


def rollouts_at_maximum(rule: str, analysis: Analysis, reported: Container[ObjectRef]) -> Iterator[Issue]:
    peak, short = analysis.at_peak, _short_at_peak(analysis)
    growing = {pod_set.workload.key for pod_set in analysis.growing if pod_set.ref not in reported}
    for pod_set in peak.plane.scheduled:
        if pod_set.workload.key not in growing or pod_set in short or not pod_set.is_updated_in_place:
            continue
        stop = next_update(pod_set, peak.placement)
        # Where the maxima do not fit, a want of room is no news.
        if not stop or (short and (not stop.diagnosis or stop.diagnosis.cause is Cause.NO_ROOM)):
            continue
        why = explain(pod_set, stop.diagnosis, peak.plane) if stop.diagnosis else None
        yield Issue(
            rule,
            f"an update can stall while its autoscaler holds the maximum of {counted(pod_set.desired, 'replica')}",
            pod_set.at_replicas("a new pod then finds no place"),
            "note",
            notes=why.notes if why else (str(stop.quota),),
            cause=why.cause if why else "",
            fixes=(_ADVICE,),
        )
