"""A policy's `placement`, judged on every node that the pods could reach."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from schedlint.analysis.analysis import Analysis
from schedlint.checks.catalogue import Rule
from schedlint.checks.disruption.no_failover import failover_issues
from schedlint.checks.future_nodes import known_values, providers
from schedlint.checks.phrases import nodes_named
from schedlint.checks.policies.matching import Matcher, needs_inventory_note, not_checked, requirements, violation
from schedlint.checks.sites import NODE_TERMS
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.spelling import misspelling_of
from schedlint.diagnostics.words import counted, listed
from schedlint.kube.selectors import Requirement
from schedlint.scheduler.masks import mask_where, union


def issues_under(policy: Rule, matcher: Matcher, analysis: Analysis) -> Iterator[Issue]:
    workloads, plane = matcher.workloads(), analysis.plane
    if not workloads:
        return
    first = Location(workloads[0].ref, ("metadata", "name"))
    if not plane.nodes.all and not plane.cluster.node_pools:
        reason = f"its placement needs an inventory, for {counted(len(workloads), 'workload')}"
        yield needs_inventory_note(policy, reason, first.ref)
        return
    placement = _PlacementPolicy(policy, plane)
    for reason in placement.blind_spots():
        yield not_checked(policy, reason, first)
    for pod_set in workloads:
        if pod_set.unknowns:
            yield not_checked(policy, pod_set.unknowns[0].reason, Location(pod_set.ref, pod_set.unknowns[0].path))
        else:
            yield from placement.issues(pod_set)
    if "survive" in policy.placement:
        yield from _survival(policy, workloads, analysis)


class _PlacementPolicy:
    def __init__(self, policy: Rule, plane: ControlPlane) -> None:
        self._policy, self._plane = policy, plane
        self._never = requirements(policy.placement.get("neverOn", {}))
        self._only = requirements(policy.placement.get("onlyOn", {}))
        self._domains: dict[str, int] = policy.placement.get("minDomains", {})
        self._reserved = _offered(policy.placement.get("reserve", ()), plane)

    def blind_spots(self) -> Iterator[str]:
        index = self._plane.nodes
        for key in dict.fromkeys((*(requirement.key for requirement in self._never + self._only), *self._domains)):
            if index.is_unknown(key):
                yield f"the inventory does not give every node's {key} label"
        for requirement in self._never:
            if not index.meeting(requirement) and (meant := label_meant(self._plane, requirement)):
                yield f'no node has {requirement}; did you mean "{meant}"?'

    def issues(self, pod_set: PodSet) -> Iterator[Issue]:
        reach = reach_of(pod_set, self._plane)
        for requirement in self._never:
            fix = f"require {requirement._replace(operator='NotIn')} in its node affinity"
            yield from self._forbid(pod_set, reach, requirement, f"with {requirement}", fix)
        for requirement in self._only:
            fix = f"require {requirement} in its nodeSelector or node affinity"
            yield from self._forbid(
                pod_set, reach, requirement._replace(operator="NotIn"), f"without {requirement}", fix
            )
        for key, fewest in self._domains.items():
            yield from self._count_domains(pod_set, reach, key, fewest)
        yield from self._keep_reserved(pod_set, reach)

    def _forbid(self, pod_set: PodSet, reach: int, wrong: Requirement, words: str, fix: str) -> Iterator[Issue]:
        index = self._plane.nodes
        nodes = reach & index.meeting(wrong)
        if index.is_unknown(wrong.key):
            nodes &= index.topology(wrong.key).labelled
        pools = providers(self._plane, pod_set.spec, wrong, surely=True)
        if nodes or pools:
            where = nodes_named(index, nodes) if nodes else f"nodes of NodePool {listed(pool.name for pool in pools)}"
            yield violation(self._policy, f"its pods can run on {where} {words}", at_node_rules(pod_set), fix=fix)

    def _count_domains(self, pod_set: PodSet, reach: int, key: str, fewest: int) -> Iterator[Issue]:
        plane, topology = self._plane, self._plane.nodes.topology(key)
        if topology.count(reach) >= fewest or plane.nodes.is_unknown(key):
            return
        values = [topology.values[domain] for domain in topology.domains(reach)]
        if self._pools_make_up(pod_set, key, values, fewest):
            return
        message = f"its pods can reach {counted(len(values), 'domain')} of {key}, and need {fewest}"
        notes = [f"they can reach {listed(values)}"] if values else []
        notes.append(f"the cluster has {listed(topology.values) or 'no node with that label'}")
        yield violation(self._policy, message, at_node_rules(pod_set), *notes)

    def _pools_make_up(self, pod_set: PodSet, key: str, values: list[str], fewest: int) -> bool:
        """Whether NodePools could add enough domains: those that somebody names, or any number of others."""
        plane, cluster, spec = self._plane, self._plane.cluster, pod_set.spec
        named = [requirement for pool in cluster.node_pools for requirement in pool.requirements]
        named += [requirement for term in spec.required_nodes or () for requirement in term.expressions]
        candidates = {value for requirement in named if requirement.key == key for value in requirement.values}
        candidates |= {
            labels[key] for labels in (spec.node_selector, *(p.labels for p in cluster.node_pools)) if key in labels
        }
        others = Requirement(key, "NotIn", (*candidates, *values))
        offered = {value for value in candidates if providers(plane, spec, Requirement(key, "In", (value,)))}
        return len(offered.union(values)) >= fewest or bool(providers(plane, spec, Requirement(key, "Exists"), others))

    def _keep_reserved(self, pod_set: PodSet, reach: int) -> Iterator[Issue]:
        entitled = union(nodes for name, nodes in self._reserved.items() if name in pod_set.pod.requests)
        if nodes := reach & union(self._reserved.values()) & ~entitled:
            names = listed(name for name, offering in self._reserved.items() if offering & nodes)
            message = f"its pods request no {names}, but can run on {nodes_named(self._plane.nodes, nodes)} with it"
            yield violation(self._policy, message, at_node_rules(pod_set))


def label_meant(plane: ControlPlane, wanted: Requirement) -> str | None:
    """A key or a value that the nodes or NodePools have, and that is nearly the wanted one."""
    index, pools = plane.nodes, plane.cluster.node_pools
    keys = [*index.label_keys, *(key for pool in pools for key in pool.labels)]
    keys += (requirement.key for pool in pools for requirement in pool.requirements)
    values = known_values(index, pools, wanted.key)
    slips = [misspelling_of(wanted.key, keys), *(misspelling_of(value, values) for value in wanted.values)]
    return next(filter(None, slips), None)


def reach_of(pod_set: PodSet, plane: ControlPlane) -> int:
    """The nodes that would take one of its pods if they were empty."""
    nodes = pod_set.daemon_nodes if pod_set.is_daemon else plane.nodes.all
    return union(nodes & plane.fitting_when_empty(pod) for pod in pod_set.pods)


def _offered(patterns: Sequence[str], plane: ControlPlane) -> dict[str, int]:
    """The nodes that offer each resource which the patterns name."""
    nodes = plane.nodes.nodes if patterns else ()
    names = sorted({name for node in nodes for name in node.allocatable})
    reserved = (name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns))
    return {name: mask_where([node.allocatable.get(name, 0) > 0 for node in nodes]) for name in reserved}


def at_node_rules(pod_set: PodSet) -> Location:
    spec, path = pod_set.workload.spec, pod_set.workload.spec_path
    written = (
        (spec.node_name, ("nodeName",)),
        (spec.required_nodes, NODE_TERMS),
        (spec.node_selector, ("nodeSelector",)),
        (spec.tolerations, ("tolerations",)),
    )
    if field := next((field for value, field in written if value), None):
        return Location(pod_set.ref, (*path, *field), "this decides where the pods can run")
    return Location(pod_set.ref, path, "no nodeSelector or node affinity")


def _survival(policy: Rule, workloads: Sequence[PodSet], analysis: Analysis) -> Iterator[Issue]:
    for domain in dict.fromkeys(policy.placement["survive"]):
        for found in failover_issues(analysis, domain, workloads):
            if found.rule != "no-failover":
                yield not_checked(policy, found.message, found.at)._replace(severity=found.severity)
                continue
            # Without a proof it is no error, whatever the policy's severity.
            is_milder = found.severity == "warning" and policy.severity == "error"
            broken = violation(policy, found.message, found.at, *found.notes)
            yield broken._replace(
                severity="warning" if is_milder else None,
                related=found.related,
                event=found.event,
                nodes=found.nodes,
                fixes=broken.fixes + found.fixes,
            )
