"""An anti-affinity or spread selector that takes in pods which it was not meant for."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.checks import sites
from schedlint.checks.check import INVENTORY, check
from schedlint.checks.phrases import domain_noun, within
from schedlint.checks.resemblance import own_selector
from schedlint.checks.sites import AFFINITY, ANTI_AFFINITY, SPREAD, TopologyRule
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet, replicas_in
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.words import counted, listed
from schedlint.kube.changes import Change
from schedlint.kube.selectors import LabelSelector, Requirement
from schedlint.kube.workloads import Workload
from schedlint.scheduler.pod import PodSelector
from schedlint.simulation.placement import Placement

RULE = "selector-too-broad"
_MOST_OTHERS = 20


class BroadSelector(NamedTuple):
    """`others` has the first few workloads that the rule takes in, and `narrowed` the selector that would not."""

    pod_set: PodSet
    rule: TopologyRule
    selector: PodSelector
    others: list[PodSet]
    narrowed: LabelSelector


@check(RULE, reads=(INVENTORY,))
def selector_too_broad(analysis: Analysis) -> Iterator[Issue]:
    plane = analysis.plane
    workloads = [
        pod_set for pod_set in plane.from_manifests if sites.has_topology_rules(pod_set.spec) and not pod_set.unknowns
    ]
    found = [broad for pod_set in workloads for broad in _broad_rules(pod_set, plane)]
    placement = analysis.placement if found and analysis.cluster else None
    suspects = [broad for broad in found if placement and broad.rule.required and _waiting(broad, placement)]
    rerun = Analysis(analysis.scenario.changed(_narrowing(suspects))).placement if suspects else None
    reported: set[tuple[str, PodSelector, str | None]] = set()
    for broad in found:
        freed = (
            _waiting(broad, placement) - _waiting(broad, rerun) if placement and rerun and broad.rule.required else 0
        )
        harm = f"with the narrower selector, {counted(freed, 'more pod')} would run" if freed > 0 else ""
        if _is_negative(broad.selector):
            yield _repels_all(broad, harm)
            continue
        issue = _takes_in(broad, harm or _bunching(broad, placement, plane))
        # Workloads that share a selector are one cause.
        if (cause := (broad.rule.kind, broad.selector, issue.severity)) not in reported:
            reported.add(cause)
            yield issue


def _is_negative(selector: PodSelector) -> bool:
    """Whether it matches a pod that has none of its labels."""
    return selector.labels is not None and not selector.labels.is_empty and selector.labels.matches({})


def _broad_rules(pod_set: PodSet, plane: ControlPlane) -> Iterator[BroadSelector]:
    rules = [(rule, selector) for rule, selector in sites.resolved_rules(pod_set.pod) if rule.kind != AFFINITY]
    for rule, selector in rules:
        written, pods = rule.selector or LabelSelector(), plane.pods.matching(selector).pods
        if rule.kind == ANTI_AFFINITY and selector.labels and _is_negative(selector):
            keys = dict.fromkeys(requirement.key for requirement in selector.labels.requirements)
            present = tuple(Requirement(key, "Exists") for key in keys)
            others = (plane.pod_set_of[pod] for pod in pods if pod.key != pod_set.workload.key)
            narrowed = written._replace(expressions=written.expressions + present)
            yield BroadSelector(pod_set, rule, selector, list(dict.fromkeys(islice(others, _MOST_OTHERS))), narrowed)
        elif len(pods) > 1 and pod_set.pod in pods and pod_set.is_replaced and _names_one_group(written):
            own = own_selector(pod_set.workload)
            foreign = (plane.pod_set_of[pod] for pod in pods if not own.matches(pod.labels))
            # Beside a term for its own pods, a wider one is deliberate.
            has_twin = sum(r.key == rule.key and r.kind == rule.kind and s.matches(pod_set.pod) for r, s in rules) > 1
            if not has_twin and (others_found := list(dict.fromkeys(islice(foreign, _MOST_OTHERS)))):
                yield BroadSelector(pod_set, rule, selector, others_found, own)


def _names_one_group(selector: LabelSelector) -> bool:
    """A list of values, or Exists, asks for several workloads on purpose."""
    return all(requirement.operator == "In" and len(requirement.values) == 1 for requirement in selector.expressions)


def _waiting(broad: BroadSelector, placement: Placement) -> int:
    """The Pending pods of the workloads concerned. They go by key, since a what-if has pod sets of its own."""
    keys = {pod_set.workload.key for pod_set in (broad.pod_set, *broad.others) if pod_set.from_manifests}
    return sum(replicas_in(placement.waiting[pod_set]) for pod_set in placement.pending if pod_set.workload.key in keys)


def _narrowing(suspects: list[BroadSelector]) -> Change:
    changed: dict[PodSet, Workload] = {}
    for broad in suspects:
        workload = changed.get(broad.pod_set, broad.pod_set.workload)
        spec, number = workload.spec, int(broad.rule.path[-1])
        if broad.rule.kind == SPREAD:
            spread = spec.spread[number]._replace(selector=broad.narrowed)
            spec = spec._replace(spread=(*spec.spread[:number], spread, *spec.spread[number + 1 :]))
        else:
            term = spec.anti_affinity[number]._replace(selector=broad.narrowed)
            spec = spec._replace(anti_affinity=(*spec.anti_affinity[:number], term, *spec.anti_affinity[number + 1 :]))
        changed[broad.pod_set] = workload._replace(spec=spec)
    return Change("selector", "narrow the selectors", workloads=tuple(changed.values()))


def _bunching(broad: BroadSelector, placement: Placement | None, plane: ControlPlane) -> str:
    """Says so if a hard spread is met by the others' pods, while its own share one domain."""
    pod, key = broad.pod_set.pod, broad.rule.key
    if placement is None or broad.rule.kind != SPREAD or not broad.rule.required:
        return ""
    topology, placed = plane.nodes.topology(key), placement.state.placed(pod)
    used, usable = topology.count(placement.state.holding(pod)), plane.reachable(pod) & placement.state.present
    if used == 1 and placed > pod.spec.spread[int(broad.rule.path[-1])].max_skew and topology.count(usable) > 1:
        place = f"{within(domain_noun(key))} one {domain_noun(key)}"
        return f"the others' pods even out the count, so all {placed} replicas can land {place}"
    return ""


def _issue(broad: BroadSelector, message: str, label: str, harm: str, fix: str) -> Issue:
    return Issue(
        RULE,
        message,
        Location(broad.pod_set.ref, (*broad.pod_set.workload.spec_path, *broad.rule.path, "labelSelector"), label),
        None if harm else "note",
        related=tuple(pod_set.ref for pod_set in broad.others if pod_set.from_manifests),
        notes=(harm,) if harm else (),
        fixes=(fix,),
    )


def _takes_in(broad: BroadSelector, harm: str) -> Issue:
    others = listed(pod_set.ref for pod_set in broad.others[:3]) + (" and others" if broad.others[3:] else "")
    effect = "counts them as its own" if broad.rule.kind == SPREAD else "keeps it away from them too"
    message = f"its {broad.rule.kind} selects {broad.rule.selector}, which also matches the pods of {others}"
    return _issue(broad, message, effect, harm, f"select {broad.narrowed}")


def _repels_all(broad: BroadSelector, harm: str) -> Issue:
    labels = broad.selector.labels or LabelSelector()
    keys = list(dict.fromkeys(requirement.key for requirement in labels.requirements))
    daemon = next((pod_set for pod_set in broad.others if pod_set.is_daemon), None)
    unlabelled = [pod_set.ref for pod_set in broad.others if not any(key in pod_set.pod.labels for key in keys)]
    if broad.rule.required and not harm:
        if daemon and not daemon.spec.node_selector and daemon.spec.required_nodes is None:
            harm = f"that takes in {daemon.ref}, which wants a pod on every node"
        elif broad.selector.namespaces is None:
            harm = "it spans all namespaces, so it takes in the system's pods on every node"
        elif unlabelled and any(requirement.operator == "NotIn" for requirement in labels.requirements):
            harm = f"that takes in {listed(unlabelled)}, with no such label"
    only_excludes = all(requirement.operator == "NotIn" for requirement in labels.requirements)
    is_inverted = only_excludes and labels.matches(broad.pod_set.pod.labels)
    if is_inverted and broad.rule.required and not harm:
        harm = "the pods that it names are the only ones that it does not avoid"
    if only_excludes and not daemon and not is_inverted:
        fix = f"add {{key: {keys[0]}, operator: Exists}}, or name the pods to avoid with In"
    else:
        fix = "name the pods to avoid with In"
    message = f"its anti-affinity to {labels} repels every other pod, even one with no {listed(keys)} label"
    return _issue(broad, message, "matches pods that lack the label", harm, fix)
