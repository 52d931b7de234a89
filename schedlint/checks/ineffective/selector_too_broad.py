"""An anti-affinity or spread selector that takes in pods which it was not meant for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from schedlint.checks import sites
from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.ineffective.resemblance import own_selector
from schedlint.checks.phrases import listed
from schedlint.checks.sites import AFFINITY, ANTI_AFFINITY, SPREAD, TopologyRule
from schedlint.kube.objects import Objects
from schedlint.kube.selectors import LabelSelector, Requirement
from schedlint.kube.words import counted
from schedlint.kube.workloads import Workload
from schedlint.scheduler.pod import PodSelector
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.apply import Applied
from schedlint.simulation.run import Run
from schedlint.simulation.world import World

RULE = "selector-too-broad"
_MOST_OTHERS = 20


class Broad(NamedTuple):
    """`others` has the first few workloads that the rule takes in, and `narrowed` the selector that would not."""

    admitted: Admitted
    rule: TopologyRule
    selector: PodSelector
    others: list[Admitted]
    narrowed: LabelSelector


def check(context: Context) -> Iterator[Finding]:
    world = context.world
    workloads = [each for each in world.own.values() if sites.has_topology_rules(each.pod.spec) and not each.unknowns]
    found = [broad for admitted in workloads for broad in _broad_rules(admitted, world)]
    run = context.applied.main if found and context.cluster else None
    suspects = [each for each in found if run and each.rule.required and _waiting(each, run)]
    rerun = _run_narrowed(suspects, world) if suspects else None
    reported: set[tuple[str, PodSelector, str | None]] = set()
    for broad in found:
        freed = _waiting(broad, run) - _waiting(broad, rerun) if run and rerun and broad.rule.required else 0
        harm = f"with the narrower selector, {counted(freed, 'more pod')} would run" if freed > 0 else ""
        if _is_negative(broad.selector):
            yield _repels_all(broad, harm)
            continue
        finding = _takes_in(broad, harm or _bunching(broad, run, world))
        # Workloads that share a selector are one cause.
        if (cause := (broad.rule.kind, broad.selector, finding.severity)) not in reported:
            reported.add(cause)
            yield finding


def _is_negative(selector: PodSelector) -> bool:
    """Whether it matches a pod that has none of its labels."""
    return selector.labels is not None and not selector.labels.is_empty and selector.labels.matches({})


def _broad_rules(admitted: Admitted, world: World) -> Iterator[Broad]:
    rules = [(rule, selector) for rule, selector in sites.resolved_rules(admitted.pod) if rule.kind != AFFINITY]
    for rule, selector in rules:
        written, pods = rule.selector or LabelSelector(), world.pods.matching(selector).pods
        if rule.kind == ANTI_AFFINITY and selector.labels and _is_negative(selector):
            keys = dict.fromkeys(each.key for each in selector.labels.requirements)
            present = tuple(Requirement(key, "Exists") for key in keys)
            others = (world.admitted_of[pod] for pod in pods if pod.owner != admitted.ref)
            narrowed = written._replace(expressions=written.expressions + present)
            yield Broad(admitted, rule, selector, list(dict.fromkeys(islice(others, _MOST_OTHERS))), narrowed)
        elif len(pods) > 1 and admitted.pod in pods and admitted.is_replaced and _names_one_group(written):
            own = own_selector(admitted.workload)
            foreign = (world.admitted_of[pod] for pod in pods if not own.matches(pod.labels))
            # Beside a term for its own pods, a wider one is deliberate.
            has_twin = sum(r.key == rule.key and r.kind == rule.kind and s.matches(admitted.pod) for r, s in rules) > 1
            if not has_twin and (others_found := list(dict.fromkeys(islice(foreign, _MOST_OTHERS)))):
                yield Broad(admitted, rule, selector, others_found, own)


def _names_one_group(selector: LabelSelector) -> bool:
    """A list of values, or Exists, asks for several workloads on purpose."""
    return all(each.operator == "In" and len(each.values) == 1 for each in selector.expressions)


def _waiting(broad: Broad, run: Run) -> int:
    """The Pending pods of the workloads concerned. They go by name, since a rerun has workloads of its own."""
    own = run.placer.world.own
    parties = [own[each.ref] for each in (broad.admitted, *broad.others) if each.own]
    return sum(need.replicas for each in parties for need in run.waiting.get(each, ()))


def _run_narrowed(suspects: list[Broad], world: World) -> Run:
    changed: dict[Admitted, Workload] = {}
    for broad in suspects:
        workload = changed.get(broad.admitted, broad.admitted.workload)
        spec, number = workload.spec, int(broad.rule.path[-1])
        if broad.rule.kind == SPREAD:
            spread = spec.spread[number]._replace(selector=broad.narrowed)
            spec = spec._replace(spread=(*spec.spread[:number], spread, *spec.spread[number + 1 :]))
        else:
            term = spec.anti_affinity[number]._replace(selector=broad.narrowed)
            spec = spec._replace(anti_affinity=(*spec.anti_affinity[:number], term, *spec.anti_affinity[number + 1 :]))
        changed[broad.admitted] = workload._replace(spec=spec)
    return Applied(World(world.manifests.updated(Objects.of(changed.values())), world.cluster)).main


def _bunching(broad: Broad, run: Run | None, world: World) -> str:
    """Says so if a hard spread is met by the others' pods, while its own share one domain."""
    pod, key = broad.admitted.pod, broad.rule.key
    if run is None or broad.rule.kind != SPREAD or not broad.rule.required:
        return ""
    topology, placed = world.nodes.topology(key), run.state.placed(pod)
    used, usable = topology.count(run.state.holding(pod)), world.reachable(pod) & run.state.present
    if used == 1 and placed > pod.spec.spread[int(broad.rule.path[-1])].max_skew and topology.count(usable) > 1:
        return f"the others' pods even out the count, so all {placed} replicas can land in one domain"
    return ""


def _finding(broad: Broad, message: str, label: str, harm: str, fix: str) -> Finding:
    return Finding(
        RULE,
        message,
        Location(broad.admitted.ref, (*broad.admitted.workload.spec_path, *broad.rule.path, "labelSelector"), label),
        None if harm else "note",
        related=tuple(each.ref for each in broad.others if each.own),
        notes=(harm,) if harm else (),
        fixes=(fix,),
    )


def _takes_in(broad: Broad, harm: str) -> Finding:
    others = listed(each.ref for each in broad.others[:3]) + (" and others" if broad.others[3:] else "")
    effect = "counts them as its own" if broad.rule.kind == SPREAD else "repels them too"
    message = f"its {broad.rule.kind} selects {broad.rule.selector}, which also matches the pods of {others}"
    return _finding(broad, message, effect, harm, f"select {broad.narrowed}")


def _repels_all(broad: Broad, harm: str) -> Finding:
    labels = broad.selector.labels or LabelSelector()
    keys = list(dict.fromkeys(each.key for each in labels.requirements))
    daemon = next((each for each in broad.others if each.is_daemon), None)
    unlabelled = [each.ref for each in broad.others if not any(key in each.pod.labels for key in keys)]
    if broad.rule.required and not harm:
        if daemon and not daemon.pod.spec.node_selector and daemon.pod.spec.required_nodes is None:
            harm = f"that takes in {daemon.ref}, which wants a pod on every node"
        elif broad.selector.namespaces is None:
            harm = "it spans all namespaces, so it takes in the system's pods on every node"
        elif unlabelled and any(each.operator == "NotIn" for each in labels.requirements):
            harm = f"that takes in {listed(unlabelled)}, with no such label"
    only_excludes = all(each.operator == "NotIn" for each in labels.requirements)
    is_inverted = only_excludes and labels.matches(broad.admitted.pod.labels)
    if is_inverted and broad.rule.required and not harm:
        harm = "the pods that it names are the only ones that it does not avoid"
    if only_excludes and not daemon and not is_inverted:
        fix = f"add {{key: {keys[0]}, operator: Exists}}, or name the pods to avoid with In"
    else:
        fix = "name the pods to avoid with In"
    message = f"its anti-affinity to {labels} repels every other pod, even one with no {listed(keys)} label"
    return _finding(broad, message, "matches pods that lack the label", harm, fix)


CHECKS = (Check((RULE,), check),)
