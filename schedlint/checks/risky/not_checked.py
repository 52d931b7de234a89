"""Workloads whose verdict is not known."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.status import status_of
from schedlint.checks.check import INVENTORY, check
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import NOT_CHECKED, UNCHECKED, Issue, Location, unchecked
from schedlint.diagnostics.words import listed
from schedlint.documents.placeholders import has_placeholder
from schedlint.kube.refs import ObjectRef, dotted

RULE = NOT_CHECKED
_FILL = "give the placeholder a value, as with `variables` in .schedlint.yaml"
_ASK_CLUSTER = "add what the inventory lacks, as with `schedlint inventory capture`, or try it on a cluster"
_MEASURE = "declare the pools with their `allocatable`, or run `schedlint inventory capture`"
_SIZE_POOL = "declare the nodes that the NodePool makes as a pool, with their `allocatable`"


def why_unknown(ref: ObjectRef, analysis: Analysis) -> Issue | None:
    """For a workload whose verdict is unknown. None where only an inventory is lacking, which a report says once."""
    placement = analysis.placement if analysis.cluster else None
    pod_set = next(
        pod_set for pod_set in analysis.plane.subjects[ref] if status_of(pod_set, placement).verdict == "unknown"
    )
    spec_path = pod_set.workload.spec_path
    if pod_set.unknowns:
        path, reason = pod_set.unknowns[0]
        return unchecked(reason, _FILL if has_placeholder(reason) else _ASK_CLUSTER, path)
    if placement is None:
        return None
    if pod_set.uses_other_scheduler:
        reason = "its pods go to a scheduler that is not modelled"
        remedy = "if that is a profile of kube-scheduler, add its KubeSchedulerConfiguration to the inventory"
        return unchecked(reason, remedy, (*spec_path, "schedulerName"))
    if reason := placement.why_unsized(pod_set):
        return unchecked(reason, _SIZE_POOL, (*spec_path, "containers"))
    resources = listed(placement.unknown_capacity(pod_set))
    return unchecked(f"the inventory does not give the nodes' {resources}", _MEASURE, (*spec_path, "containers"))


def left_open_by_admission(ref: ObjectRef, analysis: Analysis) -> Issue | None:
    """For a workload that admission may refuse, by a level or a policy that could not be judged."""
    issues = (issue for pod_set in analysis.plane.by_object.get(ref, ()) for issue in pod_set.issues)
    return next((issue for issue in issues if issue.rule == UNCHECKED), None)


@check(RULE, per="pod set")
def unknown_placement(pod_set: PodSet, _analysis: Analysis) -> Iterator[Issue]:
    if pod_set.unknowns:
        path, reason = pod_set.unknowns[0]
        more = tuple(f"also {dotted(unknown.path)}: {unknown.reason}" for unknown in pod_set.unknowns[1:4])
        yield Issue(RULE, f"where its pods go is not known: {reason}", Location(pod_set.ref, path), "note", notes=more)


@check(RULE, needs=(INVENTORY,))
def unknown_capacity(analysis: Analysis) -> Iterator[Issue]:
    unknown = {
        pod_set.ref: names
        for pod_set in analysis.plane.scheduled
        if (names := analysis.placement.unknown_capacity(pod_set))
    }
    if unknown:
        first, *others = unknown
        resources = listed(dict.fromkeys(name for names in unknown.values() for name in names))
        yield Issue(
            RULE,
            f"whether its requests fit is not known: the inventory does not give the nodes' {resources}",
            Location(first, (*analysis.plane.by_object[first][0].workload.spec_path, "containers")),
            "note",
            related=tuple(others),
            fixes=(_MEASURE,),
        )


@check(RULE, needs=(INVENTORY,))
def unsized_node_pools(analysis: Analysis) -> Iterator[Issue]:
    by_reason: dict[str, dict[ObjectRef, PodSet]] = {}
    for pod_set in analysis.plane.scheduled if analysis.placement.unsized else ():
        if reason := analysis.placement.why_unsized(pod_set):
            by_reason.setdefault(reason, {}).setdefault(pod_set.ref, pod_set)
    for reason, pod_sets in by_reason.items():
        first, *others = pod_sets
        message, at = f"whether its requests fit is not known: {reason}", pod_sets[first].at(("containers",))
        yield Issue(RULE, message, at, "note", related=tuple(others), fixes=(_SIZE_POOL,))


@check(RULE, reads=(INVENTORY,))
def unmodelled_mutations(analysis: Analysis) -> Iterator[Issue]:
    reached: dict[str, dict[ObjectRef, PodSet]] = {}
    for pod_set in analysis.pod_sets:
        for mutation in pod_set.unmodelled:
            reached.setdefault(mutation.name, {})[pod_set.ref] = pod_set
    for name, pod_sets in reached.items():
        first, *others = pod_sets
        yield Issue(
            RULE,
            f"the webhook or policy {name} may change its pods, in ways that are not modelled",
            pod_sets[first].at(()),
            "note",
            related=tuple(others),
            fixes=(f"say what it does, if anything, with `mutations: [{{name: {name}}}]` in the inventory",),
        )
