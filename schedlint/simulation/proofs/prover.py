"""Tries the proofs, cheapest first, under the cluster as it is and as it may soon be."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice

from schedlint.kube.nodes import Node
from schedlint.scheduler.cycle import assume
from schedlint.scheduler.masks import members
from schedlint.scheduler.node_index import NodeIndex
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.apply import Applied
from schedlint.simulation.needs import seat
from schedlint.simulation.proofs.contest import Entry, Proof, members_of
from schedlint.simulation.proofs.group_bounds import group_proofs
from schedlint.simulation.proofs.search import Steps, is_hopeless
from schedlint.simulation.proofs.setting import Demands, Setting
from schedlint.simulation.proofs.workload_bound import WorkloadBound

STEPS_A_RUN, STEPS_A_SEARCH, _STEPS_TO_SHRINK = 120_000, 40_000, 2_000
_MOST_BOUNDED_ONE_BY_ONE = 50

AUTOSCALED = "the nodes bear an autoscaler's marks, so more may come; list Node under `complete` if none will"
PASSING = "it rests on a cordon or a node condition's taint, which may pass; list Node under `complete` if it will stay"
PROVISIONED = "Karpenter may still provide a node, since it can overshoot a limit"


def _by_workload(entries: Sequence[Entry]) -> list[list[Entry]]:
    found: dict[Admitted, list[Entry]] = {}
    for entry in entries:
        if entry.required and not entry.pod.pinned:
            found.setdefault(entry.admitted, []).append(entry)
    return list(found.values())[:_MOST_BOUNDED_ONE_BY_ONE]


def _workload_proofs(entries: Sequence[Entry], state: State, assumed: Collection[Pod] = ()) -> Iterator[Proof]:
    for own in _by_workload(entries):
        bound = WorkloadBound(own, entries, state, assumed)
        if (short := max(bound.without_a_node, sum(entry.replicas for entry in own) - bound.most())) > 0:
            yield Proof("no-node" if bound.without_a_node else "count", members_of(own), short=short)


def _beside_daemons(entries: Sequence[Entry], state: State) -> Proof | None:
    """A DaemonSet's pods have no choice of node, so they can be put there before the others are counted."""
    daemons = [e for e in entries if e.required and e.pod.pinned]
    with state.trial():
        for position, daemon in enumerate(daemons):
            short = daemon.replicas - daemon.reach().bit_count() if position == 0 else 0
            if daemon.usable.bit_count() < daemon.replicas:
                return Proof("no-node", members_of([daemon]), short=max(1, short))
            for node in members(daemon.usable) if daemon.obeys_every_filter else ():
                if not daemon.cycle.fits(node) and not daemon.reach() >> node & 1:
                    return Proof("count", members_of([daemon, *daemons[:position]]), short=max(1, short))
                assume(daemon.pod, node, state)
        if daemons and all(entry.obeys_every_filter for entry in entries):
            assumed = {daemon.pod for daemon in daemons}
            for proof in _workload_proofs(entries, state, assumed):
                return Proof("count", proof.members + members_of(daemons))
    return None


def _seats_by_pod(admitted: Admitted) -> Iterator[tuple[Need, list[int]]]:
    seats = iter(admitted.seats)
    for need in admitted.needs(0, len(admitted.seats)):
        yield need, list(islice(seats, need.replicas))


class Prover:
    """`contenders` are the workloads that an apply may leave short, which no later proof takes to be running."""

    def __init__(self, applied: Applied, steps: Steps | None = None, *, after_loss: bool = False) -> None:
        self._applied, self._world, self._after_loss = applied, applied.world, after_loss
        self.contenders: set[Admitted] = set()
        self.steps = steps or Steps(STEPS_A_RUN)

    @cached_property
    def setting(self) -> Setting:
        return Setting(self._applied, self._world.nodes, after_loss=self._after_loss)

    @cached_property
    def _recovered(self) -> Setting | None:
        """The cluster once its cordons and condition taints are lifted, if the inventory leaves that open."""
        cluster = self._world.cluster
        nodes = [_recover(node) if node.name in cluster.dumped else node for node in cluster.nodes]
        if "Node" in cluster.complete or tuple(nodes) == cluster.nodes:
            return None
        return Setting(self._applied, NodeIndex(nodes), after_loss=self._after_loss)

    def prove(
        self, demands: Demands, *, seated: Admitted | None = None, lost: int = 0
    ) -> tuple[Proof | None, list[str]]:
        """A proof that the demands cannot all be met, and the doubts that keep it from being an error.

        The running pods of `seated` are taken to stay where they are.
        """
        proof = self._attempt(self.setting, demands, seated, lost)
        if proof is None:
            return None, []
        doubts = self.doubts(proof.members)
        if self._recovered and not self._attempt(self._recovered, demands, seated, lost):
            doubts.append(PASSING)
        return proof, doubts

    def doubts(self, workloads: Sequence[Admitted]) -> list[str]:
        cluster = self._world.cluster
        doubts = [doubt for each in workloads for doubt in each.doubts]
        can_move = [each for each in workloads if not each.is_daemon and not each.pod.spec.node_name]
        if can_move and "Node" not in cluster.complete and any(node.autoscaled for node in cluster.nodes):
            doubts.append(AUTOSCALED)
        if any(map(self.setting.is_provided_for, workloads)):
            doubts.append(PROVISIONED)
        return list(dict.fromkeys(doubts))

    def has_drifted(self, admitted: Admitted) -> bool:
        """Whether it runs where it could not be placed today, which no count of today's places allows for."""
        return bool(admitted.seats) and admitted in self._drifted

    @cached_property
    def _drifted(self) -> set[Admitted]:
        """Seats the running pods one by one, so that those which are left could all have been placed together."""
        state, found = self.setting.state, set()
        with state.trial():
            for admitted in self._world.scheduled:
                for need, nodes in _seats_by_pod(admitted):
                    entry = Entry(admitted, need, state, required=True)
                    for constraint in entry.eased:
                        entry.waive(constraint)
                    for node in nodes:
                        if entry.cycle.fits(node):
                            assume(need.pod, node, state)
                        else:
                            found.add(admitted)
        return found

    def _attempt(self, setting: Setting, demands: Demands, seated: Admitted | None, lost: int) -> Proof | None:
        state = setting.state
        with state.trial():
            setting.lose(lost)
            if seated and seated.seats:
                if setting.is_removable(seated):
                    return None
                seat([seated], state)
            contests = (demands, {**demands, **setting.settled}) if setting.settled else (demands,)
            for wanted in contests:
                if proof := self._bound(setting.entries(wanted, seated), state):
                    return _blaming(proof, demands)
            for wanted in contests:
                if is_hopeless(setting.entries(wanted, seated), state, self.steps, STEPS_A_SEARCH):
                    return _blaming(Proof("search", self._shrink(setting, wanted, seated)), demands)
        return None

    def _bound(self, entries: Sequence[Entry], state: State) -> Proof | None:
        proof = next(_workload_proofs(entries, state), None) or next(group_proofs(entries, state), None)
        return proof or _beside_daemons(entries, state)

    def _shrink(self, setting: Setting, demands: Demands, seated: Admitted | None) -> tuple[Admitted, ...]:
        """Leave out the workloads that the failure does not need."""
        kept = dict(demands)
        for admitted in reversed(list(demands)):
            rest = {each: needs for each, needs in kept.items() if each is not admitted}
            if rest and is_hopeless(setting.entries(rest, seated), setting.state, self.steps, _STEPS_TO_SHRINK):
                kept = rest
        return tuple(kept)


def _blaming(proof: Proof, demands: Demands) -> Proof | None:
    """A proof about the inventory's own workloads alone says nothing of the manifests."""
    return proof if any(member in demands for member in proof.members) else None


def _recover(node: Node) -> Node:
    return node._replace(unschedulable=False, taints=tuple(taint for taint in node.taints if not taint.is_passing))
