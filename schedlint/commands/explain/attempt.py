"""One scheduling attempt, laid open: every filter on every node, preemption, and the scores."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from schedlint.checks.pending.explanation import rejection_detail
from schedlint.commands.views import UsageView, usage, zone_of
from schedlint.diagnostics.words import counted, some
from schedlint.kube.nodes import shared_labels
from schedlint.kube.quantity import CPU, MEMORY, PODS
from schedlint.scheduler.cycle import ALWAYS_SCORED, Cycle
from schedlint.scheduler.masks import mask_of, members
from schedlint.scheduler.plugins.node_affinity import unparsable_preference
from schedlint.scheduler.preemption import lower_pods, worth_trying
from schedlint.scheduler.registry import scorers_of

# Past this many rows, nodes are told apart only by the filters that they fail.
_MOST_GROUPS = 10


class FilterView(TypedDict, total=False):
    plugin: str
    passed: bool
    reason: str  # this and `detail` only where it did not pass
    detail: str


class FilteredNodesView(TypedDict):
    name: str
    nodes: list[str]
    zones: dict[str, int]
    standby: bool
    feasible: bool
    labels: dict[str, str]
    taints: list[str]
    usage: dict[str, UsageView]
    filters: list[FilterView]


class AttemptView(TypedDict):
    replica: int
    pending: bool
    groups: list[FilteredNodesView]
    preemption: str | None  # why there is none


class ScoredNodesView(TypedDict):
    nodes: list[str]
    scores: dict[str, int]
    total: int


class ScoresView(TypedDict):
    weights: dict[str, int]
    rows: list[ScoredNodesView]


def _filters(cycle: Cycle, failing: Sequence[int], nodes: int) -> list[FilterView]:
    constraints = [cycle.constraints[position] for position in failing]
    failed = dict.fromkeys(
        (constraint.plugin, constraint.reason, rejection_detail(constraint, cycle, nodes)) for constraint in constraints
    )
    views: list[FilterView] = [
        {"plugin": plugin, "passed": False, "reason": reason, "detail": text} for plugin, reason, text in failed
    ]
    plugins = dict.fromkeys(constraint.plugin for constraint in cycle.constraints)
    return views + [{"plugin": name, "passed": True} for name in plugins if all(name != key[0] for key in failed)]


def filter_groups(cycle: Cycle, group_of: Sequence[str], nodes: int) -> list[FilteredNodesView]:
    """Like nodes that fail the same filters. Unlike the scheduler, this goes on after a node's first failure."""
    state = cycle.state
    rejected = [constraint.rejected() for constraint in cycle.constraints]
    verdicts = {
        node: (not state.present >> node & 1, tuple(at for at, mask in enumerate(rejected) if mask >> node & 1))
        for node in members(nodes)
    }
    is_crowded = len({(group_of[node], verdict) for node, verdict in verdicts.items()}) > _MOST_GROUPS
    groups: dict[tuple[bool, tuple[int, ...], str], list[int]] = {}
    for node, verdict in verdicts.items():
        groups.setdefault((*verdict, "" if is_crowded else group_of[node]), []).append(node)
    resources = dict.fromkeys((CPU, MEMORY, *(name for name in cycle.pod.requests if name != PODS), PODS))
    found: list[FilteredNodesView] = []
    for (standby, failing, _), numbers in sorted(groups.items(), key=lambda pair: (pair[0][0], len(pair[0][1]))):
        alike = [state.nodes.nodes[node] for node in numbers]
        found.append(
            {
                "name": some(dict.fromkeys(group_of[node] for node in numbers), 2),
                "nodes": [node.name for node in alike],
                "zones": dict(Counter(map(zone_of, alike))),
                "standby": standby,
                "feasible": not failing,
                "labels": shared_labels(alike),
                "taints": list(dict.fromkeys(str(taint) for node in alike for taint in node.taints)),
                "usage": usage(state, numbers, resources),
                "filters": _filters(cycle, failing, mask_of(numbers)),
            }
        )
    return found


def scores(cycle: Cycle, within: int) -> ScoresView:
    """Every feasible node, best first. Nodes with the same scores share a row."""
    feasible = cycle.feasible(within)
    if not feasible or (len(feasible) > 1 and unparsable_preference(cycle.pod.spec) is not None):
        return {"weights": {}, "rows": []}
    scorers = scorers_of(cycle.pod, cycle.state)
    weights = {plugin.name: weight for plugin, weight, _ in scorers}
    columns = [scorer(feasible) for _, _, scorer in scorers]
    alike: dict[tuple[int, ...], list[str]] = {}
    for position, node in enumerate(feasible):
        alike.setdefault(tuple(column[position] for column in columns), []).append(cycle.state.nodes.nodes[node].name)
    rows: list[ScoredNodesView] = [
        {
            "nodes": names,
            "scores": dict(zip(weights, row, strict=True)),
            "total": sum(weight * score for weight, score in zip(weights.values(), row, strict=True)),
        }
        for row, names in alike.items()
    ]
    return {"weights": weights, "rows": sorted(rows, key=lambda row: -row["total"])}


def is_sampled(view: ScoresView) -> bool:
    """Whether the scheduler would score only some of these nodes."""
    return sum(len(row["nodes"]) for row in view["rows"]) > ALWAYS_SCORED


def why_not_preempt(cycle: Cycle, within: int) -> str:
    """For a pod that the queue has given up on, and that therefore found no victims."""
    pod = cycle.pod
    if pod.spec.node_name:
        return "a pod with nodeName never meets the scheduler, so nothing is preempted for it"
    if not pod.may_preempt:
        return "its preemptionPolicy is Never" if pod.profile.preempts else "the scheduler's profile has it turned off"
    nodes = members(worth_trying(cycle) & within)
    if not nodes:
        return "evicting other pods would help on no node"
    lower = sum(len(lower_pods(cycle, node)) for node in nodes)
    where = f"on the {counted(len(nodes), 'node')} where it could help"
    if not lower:
        return f"it may evict only pods of a priority below {pod.priority:,}, and there is none {where}"
    return f"evicting the {counted(lower, 'pod')} of priority below {pod.priority:,} {where} would not be enough"
