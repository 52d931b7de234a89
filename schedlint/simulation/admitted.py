"""A workload after its controller and admission have made its pods."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from schedlint.kube.governance import Autoscaler
from schedlint.kube.problem import Problem
from schedlint.kube.workloads import Unknown, Workload
from schedlint.scheduler.pod import Pod

ANYWHERE = -1


class Need(NamedTuple):
    """Replicas that want a node, among the nodes `within`. Pinned pods want one each of those nodes."""

    pod: Pod
    replicas: int
    within: int = ANYWHERE


class Update(NamedTuple):
    """The cluster has `existing` pods of the workload. `changed` if the new ones differ in what the scheduler reads.

    It `stays_whole` if enough of the old pods keep running even when no new one can.
    """

    existing: int
    changed: bool
    stays_whole: bool


class Admitted:
    """Compared by identity.

    `own` is true for the manifests' workloads and false for the inventory's. `pod` stands for every replica but the
    first few `ordinals`, which differ in a label or claim that matters. `next_pod` is the pod of the next update.
    `desired` is what the workload asks for, and `created` what admission and quota let through; a DaemonSet has
    `daemon_nodes` too. `seats` has the node of each replica that already runs. `problems` are admission's
    objections. `unknowns` keep the workload out of the simulation, and `doubts` keep its failures from being proved.
    `predecessors` are the unlike pods that applying it will replace.
    """

    __slots__ = (
        "autoscaler", "created", "daemon_nodes", "defaults", "desired", "doubts", "next_pod", "ordinals", "own", "pod",
        "predecessors", "priority_unknown", "problems", "ref", "seats", "unknowns", "update", "workload",
    )  # fmt: skip

    def __init__(self, workload: Workload, pod: Pod, *, own: bool) -> None:
        self.workload, self.ref, self.own = workload, workload.ref, own
        self.pod = self.next_pod = pod
        self.ordinals: tuple[Pod, ...] = ()
        self.desired = self.created = self.daemon_nodes = 0
        self.autoscaler: Autoscaler | None = None
        self.seats: Sequence[int] = ()
        self.problems: tuple[Problem, ...] = ()
        self.unknowns: tuple[Unknown, ...] = workload.unknowns
        self.doubts: tuple[str, ...] = ()
        self.defaults: tuple[str, ...] = ()
        self.priority_unknown = False
        self.update: Update | None = None
        self.predecessors: Sequence[Admitted] = ()

    @property
    def pods(self) -> tuple[Pod, ...]:
        return (*self.ordinals, self.pod)

    @property
    def is_daemon(self) -> bool:
        return self.pod.pinned

    @property
    def is_replaced(self) -> bool:
        """Whether a controller makes a new pod when one is deleted."""
        return self.workload.controller != "Pod"

    @property
    def runs_later(self) -> bool:
        return self.ref.kind == "CronJob"

    @property
    def is_simulated(self) -> bool:
        return self.created > 0 and not self.unknowns and not self.pod.spec.gates

    @property
    def uses_other_scheduler(self) -> bool:
        return any(problem.rule == "unknown-scheduler" for problem in self.problems)

    @property
    def is_changed(self) -> bool:
        """Whether the cluster may go on running pods of it that are unlike these."""
        return self.update is not None and self.update.changed

    @property
    def stays_whole(self) -> bool:
        return self.update is not None and self.update.stays_whole

    @property
    def runs_already(self) -> bool:
        return self.stays_whole and not self.is_changed

    @property
    def is_updated_in_place(self) -> bool:
        strategy = self.workload.strategy
        return strategy.type in ("RollingUpdate", "Recreate") and strategy.partition < self.desired

    @property
    def surge_and_unavailable(self) -> tuple[int, int]:
        """How far above and below its replicas an update may go."""
        strategy, replicas = self.workload.strategy, self.desired
        if strategy.type == "Recreate":
            return 0, replicas
        surge = strategy.max_surge.of(replicas, round_up=True)
        unavailable = strategy.max_unavailable.of(replicas, round_up=self.is_daemon)
        return surge, min(replicas, unavailable) or int(not surge)

    def replica(self, position: int) -> Pod:
        return self.ordinals[position] if position < len(self.ordinals) else self.pod

    def needs(self, start: int = 0, stop: int | None = None) -> list[Need]:
        """The replicas from one position to another; by default, all that are created."""
        stop = self.created if stop is None else stop
        needs = [Need(pod, 1) for pod in self.ordinals[start:stop]]
        if (alike := stop - max(start, len(self.ordinals))) > 0:
            needs.append(Need(self.pod, alike))
        return needs

    def __repr__(self) -> str:
        return f"<{self.ref}>"
