"""`--scale`, `--lose` and `--drain`: what they name, and what comes of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schedlint.checks.context import Context
from schedlint.engine.prepare import Prepared
from schedlint.engine.views.naming import find_workload
from schedlint.engine.views.nodes import pods_by
from schedlint.engine.views.words import Data
from schedlint.kube.objects import Objects
from schedlint.kube.problem import InputError
from schedlint.kube.spelling import likely_meant
from schedlint.kube.words import counted, some
from schedlint.kube.workloads import Workload
from schedlint.scheduler.masks import members, union
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.state import State
from schedlint.simulation import outages
from schedlint.simulation.admitted import Need
from schedlint.simulation.budgets import Budget
from schedlint.simulation.needs import still_wanted
from schedlint.simulation.run import Run
from schedlint.simulation.world import World

_MOST_REPLICAS = 2**31 - 1


class WhatIfs(NamedTuple):
    """As they were typed. They happen in this order."""

    scale: tuple[str, ...] = ()
    lose: tuple[str, ...] = ()
    drain: tuple[str, ...] = ()


class Aftermath(NamedTuple):
    """`waiting` has every pod that is Pending in the end, also from before."""

    steps: list[str]
    waiting: list[Need]
    moved: list[Data]
    refused: list[Data]
    down: list[Data]


def scaled(targets: Sequence[Prepared], scales: Iterable[str], namespace: str | None) -> list[dict[str, Workload]]:
    """For each target, the workloads that change, under the words for that change."""
    changed: dict[int, dict[object, tuple[str, Workload]]] = {id(target): {} for target in targets}
    for text in scales:
        name, _, number = text.rpartition("=")
        if not (name and number.isascii() and number.isdigit() and len(number) <= 10 and int(number) <= _MOST_REPLICAS):
            raise InputError(f'--scale: "{text}" is not KIND/NAME=N, with N from 0 to {_MOST_REPLICAS}')
        for target, ref in find_workload(name, targets, namespace):
            workload = target.manifests.get(Workload, ref)
            if workload is None:
                raise InputError(f"--scale: the API server refuses {ref}; `schedlint check` says why")
            if workload.controller in ("Pod", "DaemonSet"):
                raise InputError(f"--scale: {ref} has no replica count")
            step = f"scale {ref} to {int(number):,}"
            changed[id(target)][ref] = step, workload._replace(replicas=int(number), replicas_written=True)
    return [dict(changed[id(target)].values()) for target in targets]


def with_workloads(context: Context, workloads: Sequence[Workload]) -> Context:
    if not workloads:
        return context
    return Context(context.manifests.updated(Objects.of(workloads)), context.cluster, context.options)


def _nodes(text: str, index: NodeIndex) -> int:
    key, equals, value = text.partition("=")
    return index.with_labels([(key, value)]) if equals else index.named(text)


def require_nodes(what_ifs: WhatIfs, states: Sequence[State]) -> None:
    """Each what-if must name a node of some target's cluster."""
    for option, text in (
        *(("--lose", each) for each in what_ifs.lose),
        *(("--drain", each) for each in what_ifs.drain),
    ):
        key, equals, _ = text.partition("=")
        if equals and option == "--drain":
            raise InputError(f'--drain takes the name of one node, not "{text}"; repeat it to drain several in turn')
        if any(_nodes(text, state.nodes) & state.present for state in states):
            continue
        if any(_nodes(text, state.nodes) for state in states):
            raise InputError(f"{option}: {text} names only nodes that their pool has not added")
        nodes = [state.nodes.nodes[node] for state in states for node in members(state.present)]
        if equals:
            choices = [f"{key}={node.labels[key]}" for node in nodes if key in node.labels]
            choices = choices or ["=".join(label) for node in nodes for label in node.labels.items()]
        else:
            choices = [node.name for node in nodes]
        meant = likely_meant(text, choices)
        advice = f'did you mean "{meant}"?' if meant else f"there are {some(dict.fromkeys(choices)) or 'none'}"
        raise InputError(f'{option}: no node {"has the label" if equals else "is named"} "{text}"; {advice}')


def disrupt(run: Run, what_ifs: WhatIfs) -> Aftermath:
    """Changes the run's state for good."""
    placer, state, world = run.placer, run.state, run.placer.world
    before = state.copy()
    waiting = [need for admitted, needs in run.waiting.items() if not admitted.runs_later for need in needs]
    losses = {text: nodes for text in what_ifs.lose if (nodes := _nodes(text, state.nodes) & state.present)}
    steps = [
        f"lose {text}" + f" ({counted(nodes.bit_count(), 'node')})" * ("=" in text) for text, nodes in losses.items()
    ]
    down, refused = [], []
    if losses:
        outage = outages.lose(placer, union(losses.values()))
        waiting += outage.waiting
        down += _down(outage.down, world)
    for name in dict.fromkeys(what_ifs.drain):
        if state.nodes.named(name) & state.lost:
            raise InputError(f"--drain: {name} is lost, and a lost node cannot be drained")
        if state.nodes.named(name) & before.present:
            steps.append(f"drain {name}")
            node = state.nodes.number[name]
            outage = outages.drain(placer, node)
            waiting += outage.waiting
            down += _down(outage.down, world)
            refused += [
                {"object": pod.owner.id, "node": name, "pods": state.pods_on[node][pod], "reason": _why(budgets, state)}
                for pod, budgets in outage.refused
                if pod in state.pods_on[node]
            ]
    if steps:
        waiting = placer.settle(still_wanted(waiting, state.lost))
    waiting += [need for admitted, needs in run.waiting.items() if admitted.runs_later for need in needs]
    return Aftermath(steps, waiting, _moved(before, state, world) if steps else [], refused, down)


def _down(needs: Iterable[Need], world: World) -> list[Data]:
    counts: Counter[tuple[str, str]] = Counter()
    for need in needs:
        if need.pod.spec.node_name and world.admitted_of[need.pod].is_replaced:
            reason = "nodeName ties it to a lost node"
        elif need.within > 0:
            reason = "it tolerates node.kubernetes.io/unreachable, and stays on or returns to a lost node"
        else:
            reason = "no controller replaces it"
        counts[need.pod.owner.id, reason] += need.replicas
    return [{"object": owner, "pods": count, "reason": reason} for (owner, reason), count in counts.items()]


def _why(budgets: Sequence[Budget], state: State) -> str:
    if len(budgets) > 1:
        return f"several budgets select it, which the eviction API refuses: {some(str(each.ref) for each in budgets)}"
    budget = budgets[0]
    if (required := budget.required()) is None:
        return f"{budget.ref} never allows an eviction"
    return f"{budget.ref} needs {counted(required, 'pod')} up, and has {sum(map(state.placed, budget.pods)):,}"


def _moved(before: State, after: State, world: World) -> list[Data]:
    names = [node.name for node in world.nodes.nodes]
    moves = []
    for admitted in (*world.own.values(), *world.residents):
        old, new = before.replicas_by_node(admitted.pods), after.replicas_by_node(admitted.pods)
        if new - old and not admitted.is_daemon:
            moves.append(
                {"object": admitted.ref.id, "from": pods_by(names, old - new), "to": pods_by(names, new - old)}
            )
    return moves
