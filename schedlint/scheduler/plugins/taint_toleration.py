"""Keeps pods off, or steers them from, the nodes whose taints they do not tolerate."""

from schedlint.kube.cluster import Plugin
from schedlint.kube.taints import (
    CORDON,
    NO_EXECUTE,
    NO_SCHEDULE,
    PREFER_NO_SCHEDULE,
    UNREACHABLE,
    Taint,
    tolerated,
)
from schedlint.scheduler.framework import Cause, Constraint, Scorer, scaled
from schedlint.scheduler.masks import union
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State

NAME = Plugin.TAINT_TOLERATION
LOST_NODE_TAINTS = (Taint(UNREACHABLE, "", NO_SCHEDULE), Taint(UNREACHABLE, "", NO_EXECUTE))


class TaintConstraint(Constraint):
    plugin, cause = NAME, Cause.TAINT
    reason = "node(s) had untolerated taint(s)"


def untolerated(pod: Pod, state: State) -> list[tuple[Taint, int]]:
    """Each taint that keeps the pod out, with its nodes. The kubelet, unlike the scheduler, minds only NoExecute."""
    tolerations = pod.spec.tolerations
    taints = [(taint, state.nodes.taints[taint]) for taint in state.nodes.untolerated(tolerations)]
    if state.lost:
        taints += [(taint, state.lost) for taint in LOST_NODE_TAINTS if not tolerated(taint, tolerations)]
    if state.drained and not tolerated(CORDON, tolerations):
        taints.append((CORDON, state.drained))
    effects = (NO_EXECUTE,) if pod.spec.node_name else (NO_SCHEDULE, NO_EXECUTE)
    return [(taint, nodes) for taint, nodes in taints if taint.effect in effects]


def tainted(pod: Pod, state: State) -> int:
    if not (state.lost or state.drained or pod.spec.node_name):
        return state.nodes.repelling(pod.spec.tolerations)
    return union(nodes for _, nodes in untolerated(pod, state))


def constraints(pod: Pod, state: State) -> list[Constraint]:
    nodes = tainted(pod, state)
    return [TaintConstraint(nodes)] if nodes else []


def scorer(pod: Pod, state: State) -> Scorer | None:
    index = state.nodes
    masks = [
        index.taints[taint] for taint in index.untolerated(pod.spec.tolerations) if taint.effect == PREFER_NO_SCHEDULE
    ]
    if not masks:
        return None
    return lambda nodes: scaled([sum(mask >> node & 1 for mask in masks) for node in nodes], invert=True)
