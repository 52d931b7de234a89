"""Validations of each pool, and of the cluster. Their issues are about the inventory, not about a manifest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.fullness import fullness, pools_of
from schedlint.cel.messages import Read
from schedlint.checks.catalogue import Rule
from schedlint.checks.policies.matching import Matcher
from schedlint.checks.policies.validations.judging import PolicyJudge
from schedlint.checks.policies.validations.program import CompiledValidation, validations_of
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.words import some
from schedlint.kube.admission.written import Json, Opaque
from schedlint.kube.nodes import shared_labels
from schedlint.kube.quantity import CPU, MEMORY, describe_quantity, format_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.masks import mask_of
from schedlint.scheduler.state import State

POOL, _CLUSTER = "Pool", ObjectRef("Cluster", "", "nodes")
_UNMEASURED = Opaque("is not given by the inventory")
_OF_THE_LOAD = ("requested", "percentFree", "nodes")
_MAY_DIFFER = "some of these pods may go to another pool, and this is one placement of them"


def matched_pools(policy: Rule, analysis: Analysis) -> dict[str, list[int]]:
    nodes, matcher = analysis.plane.nodes.nodes, Matcher(policy.match, analysis)
    return {
        name: numbers
        for name, numbers in pools_of(nodes).items()
        if matcher.applies_to(ObjectRef(POOL, "", name), shared_labels([nodes[number] for number in numbers]))
    }


def pool_issues(policies: Sequence[Rule], analysis: Analysis) -> Iterator[Issue]:
    """Of policies that are about pools, in a scenario that has a cluster."""
    # Preferences decide between pools, and so do not matter where there is one.
    detailed = analysis.in_detail() if len(pools_of(analysis.plane.nodes.nodes)) > 1 else analysis
    return (issue for policy in policies for issue in _issues_under(policy, detailed))


def _issues_under(policy: Rule, analysis: Analysis) -> Iterator[Issue]:
    """`related` are the workloads on the nodes in question. A pool that has no node now is not judged."""
    state, members = analysis.placement.state, matched_pools(policy, analysis)
    up = {name: [node for node in nodes if state.present >> node & 1] for name, nodes in members.items()}
    pools = {name: _pool(name, nodes, len(members[name]), state) for name, nodes in up.items() if nodes}

    def lookup(own: str, name: str, _reads: Sequence[Read]) -> Any:
        return pools[own] if name == "pool" else list(pools.values())

    judge = PolicyJudge(policy, analysis.plane.state.evaluator)
    subjects = {name: up[name] for name in pools}
    if policy.of == "cluster" and pools:
        subjects = {"": [node for nodes in up.values() for node in nodes]}
    for name, nodes in subjects.items():
        for number, validation in enumerate(validations_of(policy)):
            ref = ObjectRef(POOL, "", name) if name else _CLUSTER
            at = Location(ref, ("validations", str(number)))
            if issue := judge.issue(validation, partial(lookup, name), at):
                issue = issue._replace(nodes=tuple(state.nodes.names(mask_of(nodes))))
                yield _with_load(issue, policy, validation, nodes, analysis)


def _pool(name: str, nodes: Sequence[int], most: int, state: State) -> Json:
    members = [state.nodes.nodes[node] for node in nodes]
    resources = sorted({CPU, MEMORY, *(resource for node in members for resource in node.allocatable)})
    pool: Json = {"name": name, "labels": shared_labels(members), "nodes": len(nodes), "maxNodes": most}
    pool |= {"allocatable": {}, "requested": {}, "percentFree": {}}
    for resource in resources:
        requested, total = fullness(state, nodes, resource)
        if state.nodes.unmeasured(resource) & mask_of(nodes):
            for field in ("allocatable", "requested", "percentFree"):
                pool[field][resource] = _UNMEASURED
        elif total:
            pool["allocatable"][resource] = format_quantity(resource, total)
            pool["requested"][resource] = format_quantity(resource, requested)
            pool["percentFree"][resource] = 1000 * (total - requested) // total / 10
    return pool


def _with_load(
    issue: Issue, policy: Rule, validation: CompiledValidation, nodes: Sequence[int], analysis: Analysis
) -> Issue:
    """Names the workloads that fill the nodes, where the validation is about that."""
    reads = [read.path for read in validation.test.reads if not {*_OF_THE_LOAD}.isdisjoint(read.path[1:3])]
    if issue.severity or not reads:
        return issue
    plane, state, resource = analysis.plane, analysis.placement.state, reads[-1][-1]
    load, pods = Counter[ObjectRef](), set()
    for node in nodes:
        for pod, count in state.pods_on[node].items():
            load[pod.owner] += count * pod.requests.get(resource, 0)
            pods.add(pod)
    shares = [f"{ref} ({describe_quantity(resource, amount)})" for ref, amount in load.most_common() if amount]
    notes = (f"{resource} is requested by {some(shares)}",) if shares else ()
    issue = issue._replace(severity=policy.severity, related=tuple(load), notes=(*notes, *issue.notes))
    free = (pod for pod in pods if not (pod.pinned or plane.pod_set_of[pod].bound_nodes))
    elsewhere = plane.nodes.all & ~mask_of(nodes)
    may_differ = any(plane.fitting_when_empty(pod) & elsewhere for pod in free) or plane.cluster.node_pools
    doubts = [*plane.cluster.doubts, *([_MAY_DIFFER] if may_differ else [])]
    return issue.doubted(doubts) if issue.severity == "error" else issue._replace(notes=(*issue.notes, *doubts))
