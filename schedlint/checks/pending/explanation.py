"""From a diagnosis to an issue's location, notes and advice, whichever event left the pod without a node."""

from collections.abc import Iterator

from schedlint.checks.check import modules_in
from schedlint.checks.pending.plugins.attempt import (
    Explanation,
    FailedAttempt,
    detail,
    explain_constraint,
    obstacles_on,
)
from schedlint.checks.pending.plugins.taint_toleration import blocking_taints, by_nodes, steering_path
from schedlint.checks.sites import NODE_PREFERENCES
from schedlint.controlplane.autoscaling.cluster_autoscaler import PRIORITY_CUTOFF, is_expendable
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Location
from schedlint.kube.taints import CORDON
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import Cause, Constraint
from schedlint.scheduler.plugins.node_affinity import matching_nodes, unparsable_preference
from schedlint.simulation.diagnosis import Diagnosis

RULED_OUT = "ruled out: "  # starts the note on the nodes that were never candidates
_PLUGINS = "pending.plugins"  # importing one of its modules registers that plugin's constraints


def rejection_detail(constraint: Constraint, cycle: Cycle, nodes: int) -> str:
    modules_in(_PLUGINS)
    return detail(constraint, cycle, nodes)


def explain(pod_set: PodSet, diagnosis: Diagnosis, plane: ControlPlane) -> Explanation:
    modules_in(_PLUGINS)
    attempt = FailedAttempt(pod_set, diagnosis, plane)
    refused_by_pools: list[str] = []
    if plane.cluster.node_pools:
        from schedlint.checks.pending.autoscalers.karpenter import pool_refusal, refusals

        if refusal := pool_refusal(attempt):
            return refusal
        refused_by_pools = refusals(attempt)
    if expendable := _expendable(attempt):
        return expendable
    if not diagnosis.candidates:
        at = attempt.at(steering_path(attempt), "no node is left for it")
        fixes = ("correct the selector, or add nodes that match it",)
        return Explanation("no-matching-node", at, (), fixes, cause="No node that it could use is left.")
    if diagnosis.cause is Cause.SCORING:
        found = _scoring(attempt)
    elif diagnosis.cause is Cause.MIXED or diagnosis.constraint is None:
        found = _mixed(attempt)
    else:
        found = explain_constraint(diagnosis.constraint, attempt)
    notes = [*found.notes, *pod_set.defaults, *refused_by_pools]
    if attempt.spec.node_name and diagnosis.cause is not Cause.NODE_NAME:
        notes.append(f"nodeName skips the scheduler, but the kubelet of {attempt.spec.node_name} refuses the pod")
        found = found._replace(rule="node-name-unusable")
    elif diagnosis.cause not in (Cause.NODE_NAME, Cause.NO_MATCH, Cause.TAINT) and not pod_set.is_daemon:
        reasons = "; ".join(_ruled_out(attempt))
        notes += [RULED_OUT + reasons] if reasons else []
    if pod_set.is_daemon and diagnosis.cause is not Cause.NODE_NAME:
        notes.append("a DaemonSet wants a pod on each node; this is about the first node that gets none")
        found = found._replace(fixes=("resolve it on each node, or keep the DaemonSet off those nodes",))
    if plane.nodes.standby & diagnosis.candidates:
        notes.append("this holds even after the autoscaler has added every node that it may")
    return found._replace(notes=tuple(notes))


def _expendable(attempt: FailedAttempt) -> Explanation | None:
    """For a pod that would fit a node which its pool does not add for it."""
    standby = attempt.candidates & attempt.index.standby
    if not (standby and attempt.diagnosis.cause is Cause.SCORING and is_expendable(attempt.pod)):
        return None
    at = attempt.at(("priorityClassName",), "too low to get a new node")
    cause = f"It needs a new node, and Cluster Autoscaler adds none for a pod of priority {attempt.pod.priority}."
    note = f"its cutoff is {PRIORITY_CUTOFF}, unless --expendable-pods-priority-cutoff moves it"
    fix = f"give it a priority of {PRIORITY_CUTOFF} or more, or raise the pool's minimum"
    return Explanation("insufficient-capacity", at, (note,), (fix,), cause=cause)


def _ruled_out(attempt: FailedAttempt) -> Iterator[str]:
    """Why the other nodes are no candidates."""
    index, spec = attempt.index, attempt.spec
    matching = matching_nodes(spec, index)
    others = matching & ~attempt.candidates & ~attempt.diagnosis.gone
    for mask, taints in by_nodes(pair for pair in blocking_taints(spec, index, others) if pair[0] != CORDON):
        yield f"{attempt.nodes(mask)} by the taint {taints}"
    if cordoned := others & index.cordoned:
        yield f"{attempt.nodes(cordoned)} by a cordon"
    if (added := attempt.pod.profile.added_required) and (enforced := others & ~index.matching_any(added)):
        yield f"{attempt.nodes(enforced)} by the scheduler profile's addedAffinity"
    if unmatched := index.all & ~matching:
        yield f"{attempt.nodes(unmatched)} by its nodeSelector or node affinity"


def _scoring(attempt: FailedAttempt) -> Explanation:
    position = unparsable_preference(attempt.spec)
    if position is None:
        at = Location(attempt.pod_set.ref, attempt.pod_set.workload.replicas_path, "not all of these start")
        cause = "It waits for an earlier pod, or there are more replicas than a cluster may hold."
        return Explanation("unschedulable", at, fixes=("let the earlier pod run, or ask for fewer",), cause=cause)
    at = attempt.at((*NODE_PREFERENCES, position), "Gt and Lt need an integer")
    cause = "The scheduler cannot read this node preference, and gives up whenever it has two nodes to choose from."
    return Explanation("unschedulable", at, (), ("give it an integer value",), cause=cause)


def _mixed(attempt: FailedAttempt) -> Explanation:
    at = attempt.at((), "no single rule stops it, but together they leave no node")
    cause = (
        f"Each node that it can use has something against it: {'; '.join(obstacles_on(attempt.candidates, attempt))}."
    )
    return Explanation("unschedulable", at, (), ("relax one of those rules, or add nodes",), cause=cause)
