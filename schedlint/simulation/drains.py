"""Finds the drains that hang because an evicted pod's replacement never comes up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from schedlint.simulation.admitted import Admitted
from schedlint.simulation.apply import Applied
from schedlint.simulation.budgets import Budget
from schedlint.simulation.diagnosis import Diagnosis
from schedlint.simulation.outages import drain
from schedlint.simulation.run import Run

_MOST_DRAINS = 300


class BlockedDrain(NamedTuple):
    """`stuck` is the workload whose replacement finds no node; None where a bare pod was evicted."""

    nodes: list[str]
    stuck: Admitted | None
    diagnosis: Diagnosis | None


def _crowded_nodes(budget: Budget, run: Run) -> list[int]:
    """The nodes that hold more of its pods than it lets go at once. Draining any other never waits."""
    held, allowed = run.state.replicas_by_node(budget.pods), budget.allowed(run.state)
    return [node for node, count in held.items() if count > allowed]


def blocked_drains(applied: Applied, budgets: Sequence[Budget]) -> dict[Budget, BlockedDrain]:
    found: dict[Budget, BlockedDrain] = {}
    wanted, world = set(budgets), applied.world
    for run in applied.runs:
        hosted = run.placer.provisioning.pods
        modelled = [budget for budget in budgets if not hosted.keys() & budget.pods.keys()]
        for node in sorted({node for budget in modelled for node in _crowded_nodes(budget, run)})[:_MOST_DRAINS]:
            with run.state.trial():
                outage = drain(run.placer.fork(), node)
                for budget in {covering[0]: None for _, covering in outage.refused if covering[0] in wanted}:
                    if budget not in found:
                        need = next((need for need in outage.waiting if need.pod in budget.pods), None)
                        stuck = need and world.admitted_of[need.pod]
                        found[budget] = BlockedDrain([], stuck, need and run.placer.diagnose(need))
                    if (name := world.nodes.nodes[node].name) not in found[budget].nodes:
                        found[budget].nodes.append(name)
    return found
