"""Reruns the model with a change made, on only what the change touches."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from schedlint.api.options import ReadOptions
from schedlint.api.reader import read_object
from schedlint.checks.context import Context
from schedlint.checks.disruption.drains import RULE as DRAIN_BLOCKS
from schedlint.checks.finding import Finding
from schedlint.checks.registry import SIMULATED
from schedlint.checks.run import Crash, run_checks
from schedlint.kube.changes import Change
from schedlint.kube.cluster import Cluster
from schedlint.kube.labels import HOSTNAME
from schedlint.kube.nodes import Node
from schedlint.kube.objects import KubeObject, Objects
from schedlint.kube.problem import FieldPath
from schedlint.kube.quantity import add_up
from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.registry import constraints_of
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.placer import MOST_PODS
from schedlint.source.document import Document

_RERUN_WHOLE_UP_TO = 12
_MOST_PODS_A_NODE, _NODES_SCORED_A_POD = 110, 25


def _with_field(data: Any, path: FieldPath, value: object) -> Any:
    """A copy with one field set or deleted; the original may be shared through aliases."""
    if not path:
        return value
    step = path[0]
    if isinstance(step, int):
        items = list(data or ())
        return [
            *items[:step],
            _with_field(items[step] if step < len(items) else None, path[1:], value),
            *items[step + 1 :],
        ]
    fields = dict(data or {})
    fields[step] = _with_field(fields.get(step), path[1:], value)
    return {key: each for key, each in fields.items() if each is not None or key != step}


def _with_load(node: Node, requests: Iterable[Mapping[str, int]]) -> Node:
    return node._replace(reserved=add_up((node.reserved, *requests)))


class Rerun:
    """Tries changes against one finding.

    Among many workloads, those that the finding's own share no rule with stay where they are, as load on their nodes.
    """

    def __init__(
        self, finding: Finding, context: Context, documents: Mapping[ObjectRef, Document], options: ReadOptions
    ) -> None:
        self._finding, self._context, self._documents, self._options = finding, context, documents, options
        world = context.world
        self._subjects = [world.own[ref] for ref in finding.objects if ref in world.own]
        self._touched = set(world.own.values()) if len(world.own) <= _RERUN_WHOLE_UP_TO else self._neighbours()
        self.cost = self._cost_of(context, self._touched)

    @staticmethod
    def _cost_of(context: Context, workloads: Iterable[Admitted]) -> int:
        """What a rerun takes, in nodes and pods. A pod costs more where many nodes are scored for it."""
        world = context.world
        pods = sum(min(each.created, _MOST_PODS_A_NODE * len(world.nodes.nodes), MOST_PODS) + 3 for each in workloads)
        scored = min(context.applied.sample, len(world.nodes.nodes)) if context.cluster else 0
        return len(world.nodes.nodes) + len(world.residents) + pods * (1 + scored // _NODES_SCORED_A_POD)

    def _neighbours(self) -> set[Admitted]:
        world = self._context.world
        found = {*self._subjects, *(each for each in world.own.values() if each.is_daemon)}
        blank = world.empty_state()
        for subject in self._subjects:
            groups = [each.group for each in constraints_of(subject.pod, blank) if each.group]
            found.update(world.admitted_of[pod] for group in groups for pod in group.pods)
        quota_bound = {each.ref.namespace for each in self._subjects if world.ledger.costs(each)}
        found.update(each for each in world.own.values() if each.ref.namespace in quota_bound)
        return {each for each in found if each.own}

    @cached_property
    def _manifests(self) -> Objects:
        own = self._context.world.own
        return Objects.of(
            each for each in self._context.manifests if each.ref not in own or own[each.ref] in self._touched
        )

    @cached_property
    def _cluster(self) -> Cluster | None:
        cluster, world = self._context.cluster, self._context.world
        if cluster is None or len(self._touched) == len(world.own):
            return cluster
        still = {each.ref for each in world.own.values() if each not in self._touched}
        loads = [
            [
                {name: size * count for name, size in pod.requests.items()}
                for pod, count in pods.items()
                if pod.owner in still
            ]
            for pods in self._context.applied.main.state.pods_on
        ]
        return cluster._replace(
            nodes=tuple(map(_with_load, cluster.nodes, loads)), objects=world.inventory_without(still)
        )

    def _new_nodes(self, models: Sequence[str]) -> Iterable[Node]:
        world = self._context.world
        listed_daemons = [each for each in world.residents if each.seats and each.workload.controller == "DaemonSet"]
        for number, name in enumerate(models, 1):
            position, new_name = world.nodes.number[name], f"{name}-new-{number}"
            model = world.nodes.nodes[position]
            node = model._replace(name=new_name, labels={**model.labels, HOSTNAME: new_name}, standby=False)
            yield _with_load(node, (each.pod.requests for each in listed_daemons if position in each.seats))

    def _edited(self, change: Change) -> list[KubeObject] | None:
        """None if an edited object is not among the accepted manifests, or the API server would refuse the result."""
        data: dict[ObjectRef, dict[str, Any]] = {}
        for ref, path, value in change.edits:
            if ref not in self._context.manifests:
                return None
            data[ref] = _with_field(data.get(ref, self._documents[ref].data), path, value)
        values = []
        for ref, edited in data.items():
            options = self._options._replace(namespace=ref.namespace or self._options.namespace)
            read = read_object(Document(self._documents[ref].parsed, edited), options)
            if read.refused or read.value is None or read.ref != ref:
                return None
            values.append(read.value)
        return values

    def _context_after(self, values: Sequence[KubeObject], new_nodes: Sequence[str]) -> Context:
        cluster = self._cluster and self._cluster._replace(nodes=(*self._cluster.nodes, *self._new_nodes(new_nodes)))
        options = self._context.options._replace(progress=None, survive=())
        return Context(self._manifests.updated(Objects.of(values)), cluster, options)

    def _failures(self, context: Context) -> list[Finding]:
        crashes: list[Crash] = []
        # A blocked drain is never an error, so it is simulated only when it is the finding in question.
        checks = [each for each in SIMULATED if each.rules != (DRAIN_BLOCKS,) or self._finding.rule == DRAIN_BLOCKS]
        findings = run_checks(checks, context, crashes)
        if crashes:
            raise crashes[0][2]
        return [each for each in findings if each.severity != "note"]

    @cached_property
    def _errors_before(self) -> set[tuple[str, ObjectRef]]:
        return {(each.rule, ref) for each in self._failures(self._context_after((), ())) for ref in each.objects}

    def clears(self, change: Change) -> bool:
        """Whether the finding's workloads are whole in every simulated order, it is gone, and no error is new."""
        values = self._edited(change)
        if values is None:
            return False
        after, objects = self._context_after(values, change.add_nodes), set(self._finding.objects)
        self.cost = self._cost_of(after, after.world.own.values())
        if after.cluster:
            if any(each.ref in objects for each in after.applied.main.losers):
                return False
            if any(each.ref in objects for run in after.applied.others for each in run.losers):
                return False
        findings = self._failures(after)
        if any(each.rule == self._finding.rule and objects.intersection(each.objects) for each in findings):
            return False
        errors = [each for each in findings if each.severity == "error"]
        return all(any((each.rule, ref) in self._errors_before for ref in each.objects) for each in errors)
