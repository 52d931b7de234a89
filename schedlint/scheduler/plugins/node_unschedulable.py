"""Keeps pods off cordoned nodes."""

from __future__ import annotations

from schedlint.kube.taints import CORDON, tolerated
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State

NAME = "NodeUnschedulable"
CORDONED = "node(s) were unschedulable"


def constraints(pod: Pod, state: State) -> list[Constraint]:
    cordoned = state.nodes.cordoned | state.drained
    if not cordoned or tolerated(CORDON, pod.spec.tolerations):
        return []
    return [Constraint(NAME, CORDONED, cordoned)]
