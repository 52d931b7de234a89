"""Draining a node, and losing some. Each changes the placer's state, so callers hold it in a trial."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.kube.labels import ZONE
from schedlint.kube.taints import tolerated
from schedlint.scheduler.masks import members
from schedlint.scheduler.plugins.taint_toleration import LOST_NODE_TAINTS
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import ANYWHERE, Need
from schedlint.simulation.budgets import Budget
from schedlint.simulation.placer import Placer


class Outage(NamedTuple):
    """`waiting` pods have nowhere to go. `down` has the pods that nothing replaces, or that are on a lost node.

    `refused` has the pods that a drain cannot evict, each with the budgets that cover it.
    """

    waiting: list[Need]
    down: list[Need]
    refused: list[tuple[Pod, list[Budget]]]


def has_zonal_volume(pod: Pod) -> bool:
    """A volume that was provisioned for the pod's node is taken to be tied to that node's zone."""
    return any(each.provisioned and each.storage_class and each.storage_class.waits_for_consumer for each in pod.claims)


def _replacement(pod: Pod, node: int, replicas: int, state: State) -> Need:
    zone = state.nodes.topology(ZONE).widen(1 << node) if pod.claims and has_zonal_volume(pod) else 0
    return Need(pod, replicas, zone or ANYWHERE)


def _outstays_loss(pod: Pod) -> bool:
    return tolerated(LOST_NODE_TAINTS[1], pod.spec.tolerations) and not any(
        each.seconds is not None and each.tolerates(LOST_NODE_TAINTS[1]) for each in pod.spec.tolerations
    )


def _movable(placer: Placer, nodes: int) -> list[tuple[Pod, int, int]]:
    state, admitted_of = placer.state, placer.world.admitted_of
    found = [(pod, node, count) for node in members(nodes) for pod, count in state.pods_on[node].items()]
    return [each for each in found if not admitted_of[each[0]].is_daemon]


def _in_queue_order(needs: list[Need], placer: Placer) -> list[Need]:
    if placer.tie_break:
        needs = [needs.pop(placer.tie_break(range(len(needs)))) for _ in range(len(needs))]
    return sorted(needs, key=lambda need: -need.pod.priority)


def lose(placer: Placer, nodes: int) -> Outage:
    """The nodes stay registered, and so still count as domains of a spread."""
    state = placer.state
    state.lost |= nodes
    moving: dict[tuple[Pod, int], int] = {}
    gone = []
    for pod, node, count in _movable(placer, nodes):
        if _outstays_loss(pod):
            continue
        state.bind(pod, node, -count)
        if placer.world.admitted_of[pod].is_replaced:
            key = pod, _replacement(pod, node, count, state).within
            moving[key] = moving.get(key, 0) + count
        else:
            gone.append(Need(pod, count))
    waiting = placer.settle(_in_queue_order([Need(pod, n, within) for (pod, within), n in moving.items()], placer))
    stranded = [Need(pod, count, 1 << node) for pod, node, count in _movable(placer, nodes)]
    return Outage(waiting, gone + stranded, [])


def drain(placer: Placer, node: int) -> Outage:
    """Cordon and evict as `kubectl drain` does, retrying until no refusal clears."""
    state, world = placer.state, placer.world
    state.drained |= 1 << node
    staying = [pod for pod, _, count in _movable(placer, 1 << node) for _ in range(count)]
    waiting: list[Need] = []
    gone = []
    while True:
        refused = []
        for pod in staying:
            budgets = world.budgets.of.get(pod, [])
            if len(budgets) > 1 or (budgets and not budgets[0].allowed(state)):
                refused.append(pod)
            elif pod in state.pods_on[node]:  # unless it was preempted meanwhile
                state.bind(pod, node, -1)
                if world.admitted_of[pod].is_replaced:
                    waiting.append(_replacement(pod, node, 1, state))
                else:
                    gone.append(Need(pod, 1))
        if len(refused) == len(staying):
            return Outage(waiting, gone, [(pod, world.budgets.of[pod]) for pod in dict.fromkeys(refused)])
        waiting, staying = placer.settle(_in_queue_order(waiting, placer)), refused
