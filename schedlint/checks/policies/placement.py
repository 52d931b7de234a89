"""A policy's `placement`, judged on every node that the pods could reach."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from schedlint.checks.catalogue import Rule
from schedlint.checks.context import Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.near_miss import misspelling_of
from schedlint.checks.phrases import listed, nodes_named
from schedlint.checks.policies.matching import Matcher, requirements
from schedlint.checks.policies.violation import not_checked, violation
from schedlint.checks.sites import NODE_TERMS
from schedlint.checks.written.future_nodes import providers
from schedlint.kube.selectors import Requirement
from schedlint.kube.words import counted
from schedlint.scheduler.masks import mask_where, union
from schedlint.scheduler.registry import constraints_of
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.world import World


def judge(policy: Rule, matcher: Matcher, context: Context) -> Iterator[Finding]:
    workloads, world = matcher.workloads(), context.world
    if not workloads:
        return
    first = Location(workloads[0].ref, ("metadata", "name"))
    if not world.nodes.all and not world.cluster.provisioners:
        reason = f"its placement needs an inventory, for {counted(len(workloads), 'workload')}"
        yield not_checked(policy, reason, first, "give --inventory, or set `inventory` in the config")
        return
    placement = _Placement(policy, world)
    for reason in placement.blind_spots():
        yield not_checked(policy, reason, first)
    for admitted in workloads:
        if admitted.unknowns:
            yield not_checked(policy, admitted.unknowns[0].reason, Location(admitted.ref, admitted.unknowns[0].path))
        else:
            yield from placement.judge(admitted)
    if "survive" in policy.placement:
        from schedlint.checks.policies.survival import judge_survival

        yield from judge_survival(policy, workloads, context)


class _Placement:
    def __init__(self, policy: Rule, world: World) -> None:
        self._policy, self._world, self._state = policy, world, world.empty_state()
        self._never = requirements(policy.placement.get("neverOn", {}))
        self._only = requirements(policy.placement.get("onlyOn", {}))
        self._domains: dict[str, int] = policy.placement.get("minDomains", {})
        self._reserved = _offered(policy.placement.get("reserve", ()), world)

    def blind_spots(self) -> Iterator[str]:
        index = self._world.nodes
        for key in dict.fromkeys((*(each.key for each in self._never + self._only), *self._domains)):
            if key in index.unknown_keys:
                yield f"the inventory does not give every node's {key} label"
        for each in self._never:
            values = index.topology(each.key).values
            slips = [misspelling_of(each.key, index.label_keys), *(misspelling_of(v, values) for v in each.values)]
            if not index.meeting(each) and (meant := next(filter(None, slips), None)):
                yield f'no node has {each}; did you mean "{meant}"?'

    def judge(self, admitted: Admitted) -> Iterator[Finding]:
        reach = self._reach(admitted)
        for each in self._never:
            fix = f"require {each._replace(operator='NotIn')} in its node affinity"
            yield from self._forbid(admitted, reach, each, f"with {each}", fix)
        for each in self._only:
            fix = f"require {each} in its nodeSelector or node affinity"
            yield from self._forbid(admitted, reach, each._replace(operator="NotIn"), f"without {each}", fix)
        for key, fewest in self._domains.items():
            yield from self._count_domains(admitted, reach, key, fewest)
        yield from self._keep_reserved(admitted, reach)

    def _reach(self, admitted: Admitted) -> int:
        """The nodes that would take one of its pods if they were empty."""
        nodes = admitted.daemon_nodes if admitted.is_daemon else self._world.nodes.all
        return union(nodes & ~union(each.fixed for each in constraints_of(pod, self._state)) for pod in admitted.pods)

    def _forbid(self, admitted: Admitted, reach: int, wrong: Requirement, words: str, fix: str) -> Iterator[Finding]:
        index = self._world.nodes
        nodes = reach & index.meeting(wrong)
        if wrong.key in index.unknown_keys:
            nodes &= index.topology(wrong.key).labelled
        pools = providers(self._world.cluster, admitted.pod.spec, wrong)
        if nodes or pools:
            where = nodes_named(index, nodes) if nodes else f"nodes of NodePool {listed(pool.name for pool in pools)}"
            yield violation(self._policy, f"its pods can run on {where} {words}", _at_node_rules(admitted), fix=fix)

    def _count_domains(self, admitted: Admitted, reach: int, key: str, fewest: int) -> Iterator[Finding]:
        world, topology = self._world, self._world.nodes.topology(key)
        if topology.count(reach) >= fewest or key in world.nodes.unknown_keys:
            return
        values = [topology.values[domain] for domain in topology.domains(reach)]
        if self._pools_make_up(admitted, key, values, fewest):
            return
        message = f"its pods can reach {counted(len(values), 'domain')} of {key}, and need {fewest}"
        notes = [f"they can reach {listed(values)}"] if values else []
        notes.append(f"the cluster has {listed(topology.values) or 'no node with that label'}")
        yield violation(self._policy, message, _at_node_rules(admitted), *notes)

    def _pools_make_up(self, admitted: Admitted, key: str, values: list[str], fewest: int) -> bool:
        """Whether NodePools could add enough domains: those that somebody names, or any number of others."""
        cluster, spec = self._world.cluster, admitted.pod.spec
        named = [each for pool in cluster.provisioners for each in pool.requirements]
        named += [each for term in spec.required_nodes or () for each in term.expressions]
        candidates = {value for each in named if each.key == key for value in each.values}
        candidates |= {
            labels[key] for labels in (spec.node_selector, *(p.labels for p in cluster.provisioners)) if key in labels
        }
        others = Requirement(key, "NotIn", (*candidates, *values))
        offered = {value for value in candidates if providers(cluster, spec, Requirement(key, "In", (value,)))}
        return len(offered.union(values)) >= fewest or bool(
            providers(cluster, spec, Requirement(key, "Exists"), others)
        )

    def _keep_reserved(self, admitted: Admitted, reach: int) -> Iterator[Finding]:
        entitled = union(nodes for name, nodes in self._reserved.items() if name in admitted.pod.requests)
        if nodes := reach & union(self._reserved.values()) & ~entitled:
            names = listed(name for name, offering in self._reserved.items() if offering & nodes)
            message = f"its pods request no {names}, but can run on {nodes_named(self._world.nodes, nodes)} with it"
            yield violation(self._policy, message, _at_node_rules(admitted))


def _offered(patterns: Sequence[str], world: World) -> dict[str, int]:
    """The nodes that offer each resource which the patterns name."""
    nodes = world.nodes.nodes if patterns else ()
    names = sorted({name for node in nodes for name in node.allocatable})
    reserved = (name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns))
    return {name: mask_where([node.allocatable.get(name, 0) > 0 for node in nodes]) for name in reserved}


def _at_node_rules(admitted: Admitted) -> Location:
    spec, path = admitted.workload.spec, admitted.workload.spec_path
    written = (
        (spec.node_name, ("nodeName",)),
        (spec.required_nodes, NODE_TERMS),
        (spec.node_selector, ("nodeSelector",)),
        (spec.tolerations, ("tolerations",)),
    )
    if field := next((field for value, field in written if value), None):
        return Location(admitted.ref, (*path, *field), "this decides where the pods can run")
    return Location(admitted.ref, path, "no nodeSelector or node affinity")
