"""What a change does to the workloads and the pools, whether or not anything is wrong with it."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.fullness import pools_of
from schedlint.commands.result import PoolChange, PoolState, WorkloadChange, WorkloadState
from schedlint.commands.views import usage
from schedlint.controlplane.pod_set import PodSet
from schedlint.kube.quantity import CPU, MEMORY, MILLI, PODS, describe_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.kube.requests import pod_requests
from schedlint.kube.workloads import Workload
from schedlint.scheduler.masks import mask_of, members, union
from schedlint.scheduler.registry import constraints_of


def changes(
    target: str, before: Sequence[Analysis], after: Sequence[Analysis]
) -> tuple[list[WorkloadChange], list[PoolChange]]:
    """Only what differs. Among alternatives, the first definition of an object stands for it."""
    same = _untouched(before[0], after[0]) if len(before) == len(after) == 1 else set()
    old, new = _workloads(before, same), _workloads(after, same)
    workloads = [
        WorkloadChange(ref, target, old.get(ref), new.get(ref))
        for ref in {**new, **old}
        if old.get(ref) != new.get(ref)
    ]
    was, now = (dict(_pool_states(side[0])) if side else {} for side in (before, after))
    pools = [
        PoolChange(name, target, was.get(name), now.get(name))
        for name in {**now, **was}
        if after and was.get(name) != now.get(name)
    ]
    return workloads, pools


def _untouched(before: Analysis, after: Analysis) -> set[ObjectRef]:
    """The objects whose rows surely do not differ, which is nearly all of them."""
    if before.plane.cluster.nodes != after.plane.cluster.nodes:
        return set()

    def is_same(old: PodSet, new: PodSet) -> bool:
        needs_others = new.is_daemon or new.spec.affinity or old.pod.claims or new.pod.claims
        return not needs_others and (old.desired, old.spec, old.pod.profile) == (new.desired, new.spec, new.pod.profile)

    earlier = before.plane.by_object
    return {
        ref
        for ref, pod_sets in after.plane.by_object.items()
        if len(earlier.get(ref, ())) == len(pod_sets) and all(map(is_same, earlier[ref], pod_sets))
    }


def _workloads(analyses: Sequence[Analysis], skipped: Container[ObjectRef]) -> dict[ObjectRef, WorkloadState]:
    states = {}
    for analysis in reversed(analyses):
        pools = {name: mask_of(nodes) for name, nodes in pools_of(analysis.plane.nodes.nodes).items()}
        for workload in analysis.refused.all(Workload):
            states[workload.ref] = _state([(workload.replicas, pod_requests(workload.spec))], ())
        for ref, pod_sets in analysis.plane.by_object.items():
            if ref in analysis.scenario.manifests and ref not in skipped:
                reach = union([_reach(pod_set, analysis) for pod_set in pod_sets])
                sizes = [
                    (analysis.status(ref).desired if one.is_daemon else one.desired, pod_requests(one.spec))
                    for one in pod_sets
                ]
                states[ref] = _state(sizes, tuple(sorted(name for name, nodes in pools.items() if nodes & reach)))
    return states


def _reach(pod_set: PodSet, analysis: Analysis) -> int:
    """The nodes that its pods could have if no other pod ran, also those that are yet to be added."""
    if not (analysis.cluster and pod_set.pods):
        return 0
    if pod_set.is_daemon:
        return pod_set.daemon_nodes
    return ~union([constraint.fixed for constraint in constraints_of(pod_set.pod, analysis.placement.state)])


def _state(sizes: Sequence[tuple[int, Mapping[str, int]]], pools: tuple[str, ...]) -> WorkloadState:
    total: Counter[str] = Counter()
    for count, requests in sizes:
        total.update({name: count * amount for name, amount in requests.items() if name != PODS and count * amount})
    amounts = {name: total[name] / MILLI if name == CPU else total[name] // MILLI for name in sorted(total)}
    text = ", ".join(f"{describe_quantity(name, total[name])} {name}" for name in amounts)
    return WorkloadState(sum(count for count, _ in sizes), amounts, text, pools)


def _pool_states(analysis: Analysis) -> Iterator[tuple[str, PoolState]]:
    if not analysis.cluster:
        return
    state = analysis.placement.state
    present, added = set(members(state.present)), state.present & state.nodes.standby
    resources = sorted({CPU, MEMORY, *(name for pod in analysis.plane.pods.pods for name in pod.requests)} - {PODS})
    for name, nodes in pools_of(analysis.plane.nodes.nodes).items():
        there = [node for node in nodes if node in present]
        percent = {resource: view["percent"] for resource, view in usage(state, there, resources).items()}
        yield name, PoolState(len(there), (added & mask_of(there)).bit_count(), percent)
    hosted: Counter[str] = Counter()
    for by_pool in analysis.placement.queue.karpenter.pods.values():
        hosted.update(by_pool)
    yield from ((f"NodePool {name}", PoolState(0, 0, {}, count)) for name, count in hosted.items())
