"""A workload after its controller and admission have made its pods."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schedlint.diagnostics.issue import Issue, Location
from schedlint.kube.governance import Autoscaler, Mutation
from schedlint.kube.pods import PodSpec
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.kube.workloads import BLUE_GREEN, Unknown, Workload
from schedlint.scheduler.cycle import assume
from schedlint.scheduler.masks import mask_of, members
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State

ANYWHERE = -1


class PendingPods(NamedTuple):
    """Like replicas that want a node, among the nodes `within`. A DaemonSet's want one each of those nodes."""

    pod: Pod
    replicas: int
    within: int = ANYWHERE


class Update(NamedTuple):
    """What applying a workload means where the cluster has it already."""

    existing: int  # its pods there
    changed: bool  # the new ones differ in what the scheduler reads
    stays_whole: bool  # enough of the old ones keep running even when no new one can
    earlier: Workload | None = None


class PodSet(NamedTuple):
    """The like pods of one workload, after its controller and admission. Compared by identity."""

    workload: Workload
    from_manifests: bool  # else it is the inventory's
    spec: PodSpec
    desired: int = 0  # the pods that it asks for
    created: int = 0  # those that admission and quota let through
    pods: tuple[Pod, ...] = ()  # as the scheduler sees them. The last stands for every further replica
    revised_pod: Pod | None = None  # that of the next update, where a rule can tell it apart
    daemon_nodes: int = 0
    autoscaler: Autoscaler | None = None
    bound_nodes: Sequence[int] = ()  # of each replica that already runs
    update: Update | None = None
    predecessors: Sequence[PodSet] = ()  # the unlike pods that applying it replaces
    issues: tuple[Issue, ...] = ()  # admission's objections
    unknowns: tuple[Unknown, ...] = ()  # these keep it out of the simulation
    doubts: tuple[str, ...] = ()  # these keep its failures from being proved
    defaults: tuple[str, ...] = ()  # what was added that nobody wrote, in words
    mesh: str = ""  # the one whose sidecar it has
    is_mesh_assumed: bool = False  # the inventory does not confirm that
    unmodelled: tuple[Mutation, ...] = ()  # these may change its pods further
    never_starts: bool = False  # its pods get a node, and do not start there
    priority_unknown: bool = False
    shaped_by: tuple[ObjectRef, ...] = ()  # the other objects that it depends on

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__  # type: ignore[misc]

    def noting(
        self,
        *issues: Issue,
        doubts: Iterable[str] = (),
        defaults: Iterable[str] = (),
        shaped_by: Iterable[ObjectRef] = (),
    ) -> PodSet:
        """A copy with these added."""
        return self._replace(
            issues=(*self.issues, *(issue.about(self.ref) for issue in issues)),
            doubts=(*self.doubts, *doubts),
            defaults=(*self.defaults, *defaults),
            shaped_by=(*self.shaped_by, *shaped_by),
        )

    def at(self, path: FieldPath, label: str = "", *, on_key: bool = False) -> Location:
        """A field of its pod spec."""
        return Location(self.ref, (*self.workload.spec_path, *path), label, on_key)

    def at_replicas(self, label: str = "") -> Location:
        return Location(self.ref, self.workload.replicas_path, label)

    @property
    def ref(self) -> ObjectRef:
        return self.workload.ref

    @property
    def pod(self) -> Pod:
        return self.pods[-1]

    @property
    def ordinals(self) -> tuple[Pod, ...]:
        """The first replicas, where they differ from the rest in a label or claim that matters."""
        return self.pods[:-1]

    @property
    def next_pod(self) -> Pod:
        return self.revised_pod or self.pods[-1]

    @property
    def is_daemon(self) -> bool:
        return self.workload.controller == "DaemonSet"

    @property
    def is_replaced(self) -> bool:
        """Whether a controller makes a new pod when one is deleted."""
        return self.workload.controller != "Pod"

    @property
    def is_rescaled(self) -> bool:
        """Whether its autoscaler, and not its own `replicas`, gives its count."""
        workload = self.workload
        return bool(self.autoscaler) and not (workload.replicas_written and workload.replicas == self.desired)

    @property
    def runs_later(self) -> bool:
        return self.ref.kind in ("CronJob", "ScaledJob")

    @property
    def is_simulated(self) -> bool:
        return self.created > 0 and not self.unknowns and not self.spec.gates

    @property
    def is_scheduled(self) -> bool:
        """Whether its pods reach a scheduler that is modelled."""
        return self.is_simulated and not self.uses_other_scheduler

    @property
    def uses_other_scheduler(self) -> bool:
        return bool(self.issues) and any(issue.rule == "unknown-scheduler" for issue in self.issues)

    @property
    def is_changed(self) -> bool:
        """Whether the cluster may go on running pods of it that are unlike these."""
        return self.update is not None and self.update.changed

    @property
    def has_new_template(self) -> bool:
        """Whether an earlier manifest shows that applying it starts an update, if only of an image."""
        earlier = self.update and self.update.earlier
        return bool(earlier and templates_differ(earlier, self.workload))

    @property
    def is_rolled(self) -> bool:
        """Whether applying it makes its controller replace the pods that run."""
        has_pods = self.update is not None and self.update.existing > 0
        return bool(self.predecessors) or (has_pods and self.is_updated_in_place and self.has_new_template)

    @property
    def stays_whole(self) -> bool:
        return self.update is not None and self.update.stays_whole

    @property
    def runs_already(self) -> bool:
        return self.stays_whole and not self.is_changed

    @property
    def runs_throughout(self) -> bool:
        """Whether it runs already, and gives up no room at any time during the apply."""
        return self.runs_already and (self.waits_for_new_pods or not self.is_rolled)

    @property
    def waits_for_new_pods(self) -> bool:
        """Whether the old pods all stay for as long as no new one runs."""
        if not self.is_updated_in_place:
            return True
        surge, unavailable = self.surge_and_unavailable
        return bool(surge) if self.is_daemon else self.workload.controller == "Deployment" and not unavailable

    @property
    def is_updated_in_place(self) -> bool:
        strategy = self.workload.strategy
        return strategy.type in ("RollingUpdate", "Recreate", BLUE_GREEN) and strategy.partition < self.desired

    @property
    def is_blue_green(self) -> bool:
        return self.workload.strategy.type == BLUE_GREEN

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
        return self.pods[min(position, len(self.pods) - 1)]

    def replicas(self, start: int = 0, stop: int | None = None) -> list[PendingPods]:
        """The replicas from one position to another; by default, all that are created."""
        stop = self.created if stop is None else stop
        pending_pods = [PendingPods(pod, 1) for pod in self.ordinals[start:stop]]
        if (alike := stop - max(start, len(self.ordinals))) > 0:
            pending_pods.append(PendingPods(self.pod, alike))
        return pending_pods

    def __repr__(self) -> str:
        return f"<{self.ref}>"


def templates_differ(old: Workload, new: Workload) -> bool:
    before, after = old.written, new.written
    return bool(before and after and before != after and before.template() != after.template())


def unbound_replicas(pod_set: PodSet, state: State) -> list[PendingPods]:
    """The replicas that do not run yet."""
    if not pod_set.is_daemon:
        return pod_set.replicas(len(pod_set.bound_nodes))
    wanting = pod_set.daemon_nodes & ~state.nodes.standby & ~mask_of(pod_set.bound_nodes)
    nodes = members(wanting)[: pod_set.created - len(pod_set.bound_nodes)]
    return [PendingPods(pod_set.pod, len(nodes), mask_of(nodes))] if nodes else []


def bind_running(workloads: Sequence[PodSet], state: State) -> None:
    for pod_set in workloads:
        for position, node in enumerate(pod_set.bound_nodes):
            assume(pod_set.replica(position), node, state)


def all_replicas(pod_set: PodSet, nodes: NodeIndex) -> list[PendingPods]:
    """Every replica, wherever it runs now."""
    if not pod_set.is_daemon:
        return pod_set.replicas()
    wanted = pod_set.daemon_nodes & ~nodes.standby
    return [PendingPods(pod_set.pod, wanted.bit_count(), wanted)] if wanted else []


def one_by_one(pending_pods: Iterable[PendingPods]) -> list[PendingPods]:
    singles = []
    for pending in pending_pods:
        if pending.pod.pinned:
            singles += [PendingPods(pending.pod, 1, 1 << node) for node in members(pending.within)]
        else:
            singles += [pending._replace(replicas=1)] * pending.replicas
    return singles


def replicas_in(pending_pods: Iterable[PendingPods]) -> int:
    return sum(pending.replicas for pending in pending_pods)


def still_wanted(pending_pods: Iterable[PendingPods], lost: int) -> list[PendingPods]:
    """A DaemonSet's pod for a lost node is no loss."""
    left = (
        PendingPods(pending.pod, (pending.within & ~lost).bit_count(), pending.within & ~lost)
        if pending.pod.pinned
        else pending
        for pending in pending_pods
    )
    return [pending for pending in left if pending.replicas]
