"""Which of a workload's replicas want a node, and which have one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from schedlint.scheduler.cycle import assume
from schedlint.scheduler.masks import mask_of, members
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Admitted, Need


def first_needs(admitted: Admitted, state: State) -> list[Need]:
    """The replicas that do not run yet."""
    if not admitted.is_daemon:
        return admitted.needs(len(admitted.seats))
    wanting = admitted.daemon_nodes & ~state.nodes.standby & ~mask_of(admitted.seats)
    nodes = members(wanting)[: admitted.created - len(admitted.seats)]
    return [Need(admitted.pod, len(nodes), mask_of(nodes))] if nodes else []


def seat(workloads: Sequence[Admitted], state: State) -> None:
    for admitted in workloads:
        for position, node in enumerate(admitted.seats):
            assume(admitted.replica(position), node, state)


def whole_demand(admitted: Admitted, nodes: NodeIndex) -> list[Need]:
    """Every replica, wherever it runs now."""
    if not admitted.is_daemon:
        return admitted.needs()
    wanted = admitted.daemon_nodes & ~nodes.standby
    return [Need(admitted.pod, wanted.bit_count(), wanted)] if wanted else []


def replicas_in(needs: Iterable[Need]) -> int:
    return sum(need.replicas for need in needs)


def still_wanted(needs: Iterable[Need], lost: int) -> list[Need]:
    """A DaemonSet's pod for a lost node is no loss."""
    left = (
        Need(need.pod, (need.within & ~lost).bit_count(), need.within & ~lost) if need.pod.pinned else need
        for need in needs
    )
    return [need for need in left if need.replicas]
