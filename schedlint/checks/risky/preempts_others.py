"""A workload that fits only by evicting other pods."""

from collections import Counter
from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.check import INVENTORY, check
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.words import counted, listed
from schedlint.kube.refs import ObjectRef

RULE = "preempts-others"


def _pods_of(ref: ObjectRef, number: int) -> str:
    return str(ref) if ref.kind == "Pod" else f"{counted(number, 'pod')} of {ref}"


@check(RULE, needs=(INVENTORY,))
def preempts_others(analysis: Analysis) -> Iterator[Issue]:
    plane, victims = analysis.plane, dict[PodSet, Counter[tuple[ObjectRef, int]]]()
    for preemptor, victim, _ in analysis.placement.queue.evictions:
        victims.setdefault(plane.pod_set_of[preemptor], Counter())[victim.owner, victim.priority] += 1
    for pod_set, evicted in victims.items():
        if pod_set.from_manifests:
            path = (*pod_set.workload.spec_path, "priorityClassName")
            names = [f"{_pods_of(ref, n)} (priority {priority})" for (ref, priority), n in evicted.items()]
            yield Issue(
                RULE,
                f"it fits only by evicting {listed(names)}",
                Location(pod_set.ref, path, f"priority {pod_set.pod.priority}"),
                related=tuple(dict.fromkeys(ref for ref, _ in evicted if ref in plane.by_object)),
                notes=("other pods of low priority may be evicted instead; a disruption budget does not prevent it",),
                fixes=("add capacity, or use a class with preemptionPolicy: Never",),
            )
