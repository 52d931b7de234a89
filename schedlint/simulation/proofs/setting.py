"""What a proof may take for granted: the pods that stay put, and the rules that nothing unseen can ease."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from schedlint.scheduler.cycle import Cycle, assume
from schedlint.scheduler.framework import Constraint
from schedlint.scheduler.masks import mask_of, members, union
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.plugins.pod_topology_spread import Skew
from schedlint.scheduler.pod import Pod, PodSelector, Spread
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import ANYWHERE, Admitted, Need
from schedlint.simulation.apply import Applied
from schedlint.simulation.needs import first_needs, seat, whole_demand
from schedlint.simulation.proofs.contest import Entry
from schedlint.simulation.proofs.search import can_strand
from schedlint.simulation.provisioning import could_host
from schedlint.simulation.world import World

Demands = Mapping[Admitted, Sequence[Need]]

_ABOVE_ALL = 2**31


def _can_strand(floating: Sequence[Admitted], placed: State, world: World) -> bool:
    """Whether those pods of the inventory's unlisted workloads that did fit might not in another order."""
    if not floating:
        return False
    state = world.empty_state()
    seat([*world.residents, *world.scheduled], state)
    entries = []
    for admitted in floating:
        for pod in filter(placed.placed, admitted.pods):
            need = Need(pod, placed.placed(pod), mask_of(placed.nodes_of[pod]) if pod.pinned else ANYWHERE)
            entries.append(Entry(admitted, need, state, required=True))
    return can_strand(entries, state)


class Setting:
    """`state` holds the inventory's pods that nothing can move, on every node that the cluster could have.

    `settled` has the inventory's other workloads that are sure to be running, somewhere.
    """

    def __init__(self, applied: Applied, nodes: NodeIndex, *, after_loss: bool = False) -> None:
        self.world = world = applied.world
        self.state = world.empty_state(nodes)
        self.state.present = nodes.all
        self._after_loss = after_loss
        before, pending = applied.before(world.scheduled)
        waiting = {world.admitted_of[need.pod] for need in pending}
        self._preemptors = self._find_preemptors(waiting)
        self.threatened = cache(self._threatened)
        self._restless: set[Admitted] = set()
        for admitted in world.residents:
            self._fix(admitted, admitted.seats)
        # If one that could have been placed was not, which of them run is a matter of order.
        in_order = not any(Cycle(need.pod, self.state).fits_somewhere(need.within) for need in pending)
        in_order = in_order and not _can_strand(applied.floating, before.state, world)
        self.settled: dict[Admitted, Sequence[Need]] = {}
        for admitted in applied.floating:
            is_fixed = in_order and admitted.is_daemon and not admitted.doubts
            if is_fixed:
                self._fix(admitted, list(before.state.nodes_of.get(admitted.pod, ())))
            if is_fixed and admitted not in waiting:
                continue
            self._restless.add(admitted)
            if in_order and admitted not in waiting and not after_loss and self.is_dependable(admitted):
                self.settled[admitted] = first_needs(admitted, self.state)
                self._restless.remove(admitted)
        self._fix_daemons_on_standby()
        has_unseen_pods = any(each.unknowns or each.is_changed for each in world.own.values())
        self._pods_are_known = "Pod" in world.cluster.complete and not has_unseen_pods
        self._scheduled = set(world.scheduled)

    def _find_preemptors(self, waiting: set[Admitted]) -> dict[int, int]:
        """For each priority, the nodes where a pod of that priority might evict others."""
        world = self.world
        found: dict[int, int] = {}

        def add(admitted: Admitted) -> None:
            priority = _ABOVE_ALL if admitted.priority_unknown else admitted.pod.priority
            # The kubelet evicts for a critical pod with nodeName, so that counts here too.
            if priority > world.pods.lowest_priority and admitted.pod.spec.preemption_policy != "Never":
                reach = world.nodes.all if admitted.unknowns else world.reachable(admitted.pod)
                found[priority] = found.get(priority, 0) | reach

        for admitted in world.own.values():
            add(admitted)
        for admitted in sorted(world.residents, key=lambda each: -each.pod.priority):
            may_move = self._after_loss or any(priority > admitted.pod.priority for priority in found)
            if admitted in waiting or (may_move and admitted.is_replaced and not admitted.is_daemon):
                add(admitted)
        return found

    def _threatened(self, priority: int) -> int:
        return union(nodes for higher, nodes in self._preemptors.items() if higher > priority)

    def is_removable(self, admitted: Admitted) -> bool:
        threat = self.threatened(admitted.pod.priority)
        return admitted.workload.finishes or bool(threat and threat & self.world.reachable(admitted.pod))

    def is_provided_for(self, admitted: Admitted) -> bool:
        return any(could_host(pool, admitted.pod) for pool in self.world.cluster.provisioners)

    def is_dependable(self, admitted: Admitted) -> bool:
        """Whether, once it runs, it keeps its room on these nodes."""
        return not (self.is_removable(admitted) or admitted.doubts or self.is_provided_for(admitted))

    def _fix(self, admitted: Admitted, nodes: Iterable[int]) -> None:
        threat = -1 if admitted.workload.finishes else self.threatened(admitted.pod.priority)
        for node in nodes:
            if threat >> node & 1:
                self._restless.add(admitted)
            else:
                assume(admitted.pod, node, self.state)

    def _fix_daemons_on_standby(self) -> None:
        for daemon in self.world.daemons if self.state.nodes.standby else ():
            if not daemon.own:
                nodes = daemon.daemon_nodes & self.state.nodes.standby & ~self.state.holding(daemon.pod)
                self._fix(daemon, Cycle(daemon.pod, self.state).feasible(nodes))

    def lose(self, nodes: int) -> None:
        """Call inside a trial."""
        self.state.lost = nodes
        for node in members(nodes):
            for pod, count in list(self.state.pods_on[node].items()):
                self.state.bind(pod, node, -count)

    def entries(self, demands: Demands, seated: Admitted | None = None) -> list[Entry]:
        """The demanded pods, and every other pod that could ease one of their rules."""
        entries: list[Entry] = []
        known = set(demands)
        queue = [(admitted, need, True) for admitted, needs in demands.items() for need in needs]
        for admitted, need, required in queue:
            entry = Entry(admitted, need, self.state, required=required)
            entry.removable = self.is_removable(admitted)
            entries.append(entry)
            # Pods that already run have met these rules, under conditions that we cannot know.
            has_history = self._after_loss or (bool(admitted.seats) and admitted is not seated)
            for constraint in entry.eased:
                if has_history or not self._is_reliable(entry.pod, constraint):
                    entry.waive(constraint)
                    continue
                for helper in self._helpers(constraint):
                    if helper not in known:
                        known.add(helper)
                        queue += [(helper, each, False) for each in whole_demand(helper, self.state.nodes)]
        return entries

    def _helpers(self, constraint: Constraint) -> list[Admitted]:
        owners = dict.fromkeys(
            self.world.admitted_of[pod] for pod in (constraint.group.pods if constraint.group else ())
        )
        return [each for each in owners if each in self._scheduled or each in self.settled]

    def _is_reliable(self, pod: Pod, constraint: Constraint) -> bool:
        """False where pods or nodes that the proof does not track could meet the constraint."""
        world, skew = self.world, constraint.varying
        owners = [world.admitted_of[each] for each in (constraint.group.pods if constraint.group else ())]
        if world.cluster.provisioners or any(self._is_untracked(each, pod) for each in owners):
            return False
        if isinstance(skew, Skew) and skew.tally.topology.count(skew.nodes & ~world.nodes.standby) < skew.domains:
            return False
        subject = constraint.subject
        selectors = [subject.selector] if isinstance(subject, Spread) else [term.selector for term in pod.affinity]
        if self._pods_are_known or any(selector.labels is None for selector in selectors):
            return True
        # Unknown pods are assumed not to carry the labels of a workload in the manifests.
        return any(each.own for each in owners) and any(map(_names_labels, selectors))

    def _is_untracked(self, owner: Admitted, pod: Pod) -> bool:
        if owner.is_daemon and self.state.nodes.standby:
            return True
        if not owner.own:
            return owner in self._restless or owner.ref in self.world.own or not (owner.is_simulated or owner.is_daemon)
        if owner.ref == pod.owner:
            return False
        may_change = owner.autoscaler is not None or owner in self.world.ledger.limited or bool(owner.update)
        return may_change or (owner.created > 0 and owner not in self._scheduled)


def _names_labels(selector: PodSelector) -> bool:
    return selector.labels is not None and any(each.operator == "In" for each in selector.labels.requirements)
