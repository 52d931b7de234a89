"""The arithmetic behind a plugin's rejection of some nodes. The plugins decide; this only spells out their figures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

from schedlint.engine.views.words import span, tallied
from schedlint.kube.pods import Volume
from schedlint.kube.quantity import MILLI, PODS, describe_quantity
from schedlint.kube.selectors import NodeSelectorTerm, Requirement
from schedlint.kube.words import counted, some
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.masks import members
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins import (
    inter_pod_affinity,
    node_affinity,
    node_name,
    node_ports,
    node_resources_fit,
    node_unschedulable,
    node_volume_limits,
    pod_topology_spread,
    taint_toleration,
    volume_binding,
    volume_restrictions,
    volume_zone,
)
from schedlint.scheduler.pod import Pod, PodClaim, Spread, Term
from schedlint.scheduler.state import State
from schedlint.simulation.diagnosis import parties_to


def _owners(pods: Iterable[Pod], nodes: int, state: State) -> str:
    counts: Counter[str] = Counter()
    for pod in pods:
        counts[str(pod.owner)] += sum(n for node, n in state.nodes_of.get(pod, {}).items() if nodes >> node & 1)
    return tallied(dict((+counts).most_common()), 2)


def _holders(constraint: Constraint, nodes: int, state: State) -> str:
    return _owners(parties_to(constraint, nodes, state), nodes, state)


def _label(key: str, nodes: int, index: NodeIndex) -> str:
    values = dict.fromkeys(index.nodes[node].labels.get(key) for node in members(nodes))
    if list(values) == [None]:
        return "the label is missing"
    return "has " + some("no such label" if value is None else value or '""' for value in values)


def _unmet(requirements: Iterable[Requirement], nodes: int, index: NodeIndex) -> list[str]:
    failing = [(each, nodes & ~index.meeting(each)) for each in requirements]
    return [f"{each} ({_label(each.key, failed, index)})" for each, failed in failing if failed]


def _unmet_terms(terms: Iterable[NodeSelectorTerm], nodes: int, index: NodeIndex) -> str:
    parts = (" and ".join(_unmet(term.expressions, nodes, index)) or str(term) for term in terms)
    return ", or ".join(parts) or "one of no terms"


def _node_affinity(cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    spec, index = cycle.pod.spec, cycle.state.nodes
    if constraint.reason == node_affinity.ENFORCED:
        return f"the scheduler's profile wants {_unmet_terms(cycle.pod.profile.added_required or (), nodes, index)}"
    if constraint.reason != node_affinity.MISMATCH:
        return f"matchFields admits only {some(sorted(node_affinity.named_nodes(spec) or ())) or 'no name at all'}"
    parts = [f"nodeSelector wants {each}" for each in _unmet(spec.selector_requirements, nodes, index)]
    if spec.required_nodes is not None and (failed := nodes & ~index.matching_any(spec.required_nodes)):
        parts.append(f"node affinity wants {_unmet_terms(spec.required_nodes, failed, index)}")
    return "; ".join(parts)


def _taints(cycle: Cycle, _constraint: Constraint, nodes: int) -> str:
    taints = [str(taint) for taint, tainted in taint_toleration.untolerated(cycle.pod, cycle.state) if tainted & nodes]
    return f"does not tolerate {some(taints)}"


def _resources(cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    name, state, numbers = str(constraint.subject), cycle.state, members(nodes)
    spell = partial(describe_quantity, name)
    capacities = [state.nodes.capacity(name)[node] for node in numbers]
    if name == PODS:
        return f"all {span(each // MILLI for each in capacities)} pod slots are taken"
    wants = f"wants {name} {spell(cycle.pod.requests[name])}"
    if not any(capacities):
        return f"{wants}; there is none"
    if not nodes & ~constraint.fixed:
        return f"{wants}; even an empty node has only {span(capacities, spell)}"
    free = span((max(0, state.free[name][node]) for node in numbers), spell)
    taken: Counter[str] = Counter()
    for node in numbers:
        for pod, count in state.pods_on[node].items():
            if name in pod.requests:
                taken[str(pod.owner)] += count * pod.requests[name]
    takers = some((f"{spell(total)} by {owner}" for owner, total in taken.most_common()), 2)
    in_all = " in all" * (len(numbers) > 1)
    return f"{wants}; {free} free of {span(capacities, spell)}" + (f" (taken{in_all}: {takers})" if taken else "")


def _spread(_cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    rule, skew = cast("Spread", constraint.subject).rule, constraint.varying
    if not isinstance(skew, pod_topology_spread.Skew):
        return f"spreads over {rule.topology_key}, and the label is missing"
    topology, by_domain, least = skew.tally.topology, skew.tally.by_domain, skew.least()
    here = [by_domain.get(each, 0) for each in topology.domains(nodes)]
    counts = sorted((by_domain.get(each, 0), topology.values[each]) for each in topology.domains(skew.nodes))
    text = (
        f"skew over {rule.topology_key} would be {span(each + skew.own - least for each in here)}, above maxSkew "
        f"{rule.max_skew}: {span(here)} here + {skew.own} new - {least} in the emptiest domain "
        f"({some((f'{value}: {count}' for count, value in counts), 4)})"
    )
    if skew.domains < rule.min_domains:
        text += f"; that counts as 0, with {counted(skew.domains, 'domain')} for minDomains {rule.min_domains}"
    return text


def _other_pods(cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    term, state = cast("Term", constraint.subject), cycle.state
    if constraint.reason == inter_pod_affinity.NO_COMPANY:
        wanted = " and ".join(
            f"{each.selector.labels or 'nothing'} on the same {each.key}" for each in cycle.pod.affinity
        )
        if not nodes & ~constraint.fixed:
            return f"needs a pod matching {wanted}, and the label is missing"
        elsewhere = _holders(constraint, state.nodes.all, state)
        return f"needs a pod matching {wanted}; " + (f"they run elsewhere: {elsewhere}" if elsewhere else "none runs")
    holders = _holders(constraint, state.nodes.topology(term.key).widen(nodes), state)
    if constraint.reason == inter_pod_affinity.REPELS:
        return f"avoids {term.selector.labels}, and the same {term.key} has {holders}"
    return f"the same {term.key} has {holders}, whose anti-affinity repels {term.selector.labels}"


def _ports(cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    return f"host port {constraint.subject} is held by {_holders(constraint, nodes, cycle.state)}"


def _exclusive_volume(cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    subject, state = constraint.subject, cycle.state
    if isinstance(subject, PodClaim):
        users = _holders(constraint, state.nodes.all, state)
        return f"claim {subject.ref.name} is ReadWriteOncePod, and is used by {users}"
    return f"the disk of volume {cast('Volume', subject).name} is used by {_holders(constraint, nodes, state)}"


def _attach_limit(cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    driver, state = cast("PodClaim", constraint.subject).driver, cycle.state
    limits = span(state.attach_limits[driver][node] for node in members(nodes))
    users = _holders(constraint, nodes, state)
    return f"a node attaches at most {limits} volumes of {driver}" + (f"; {users} use some" if users else "")


def _binding(cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    claim, index = cast("PodClaim", constraint.subject), cycle.state.nodes
    name = f"claim {claim.ref.name}"
    if claim.fault:
        return f"{name}: {claim.fault}"
    volume = claim.volume or cycle.state.bindings.get(claim.ref)
    if volume and constraint.reason == volume_binding.OUT_OF_REACH:
        return f"{name} is bound to {volume.ref}, which wants {_unmet_terms(volume.node_affinity or (), nodes, index)}"
    if claim.provisioned and claim.storage_class and claim.storage_class.allowed_topologies:
        unmet = _unmet_terms(claim.storage_class.allowed_topologies, nodes, index)
        return f"{name}: {claim.storage_class.ref} makes volumes only for {unmet}"
    return f"{name}: no free volume is within reach, of {counted(len(claim.candidates), 'volume')} that suit it"


def _volume_zone(_cycle: Cycle, constraint: Constraint, _nodes: int) -> str:
    claim = cast("PodClaim", constraint.subject)
    labels = claim.volume.labels.items() if claim.volume else ()
    places = ", ".join(value for key, value in labels if key.endswith(("/zone", "/region")))
    return f"the volume of claim {claim.ref.name} is in {places}"


_DETAILS: dict[str, Callable[[Cycle, Constraint, int], str]] = {
    node_unschedulable.NAME: lambda _cycle, _constraint, _nodes: "cordoned",
    node_name.NAME: lambda cycle, _constraint, _nodes: f"nodeName is {cycle.pod.spec.node_name}",
    taint_toleration.NAME: _taints,
    node_affinity.NAME: _node_affinity,
    node_ports.NAME: _ports,
    node_resources_fit.NAME: _resources,
    volume_restrictions.NAME: _exclusive_volume,
    node_volume_limits.NAME: _attach_limit,
    volume_binding.NAME: _binding,
    volume_zone.NAME: _volume_zone,
    pod_topology_spread.NAME: _spread,
    inter_pod_affinity.NAME: _other_pods,
}


def detail(cycle: Cycle, constraint: Constraint, nodes: int) -> str:
    """Why the constraint rejects these nodes, all of which it does reject."""
    describe = _DETAILS.get(constraint.plugin)
    return describe(cycle, constraint, nodes) if describe else constraint.reason
