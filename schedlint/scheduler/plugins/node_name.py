"""Ties a pod with `nodeName` to that node."""

from __future__ import annotations

from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State

NAME = "NodeName"
OTHER_NODE = "node(s) didn't match the requested node name"


def constraints(pod: Pod, state: State) -> list[Constraint]:
    if not pod.spec.node_name:
        return []
    return [Constraint(NAME, OTHER_NODE, state.nodes.all & ~state.nodes.named(pod.spec.node_name))]
