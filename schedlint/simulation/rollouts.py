"""The next update of a workload, stepped through as its controller does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.plugins.pod_topology_spread import Skew, spreads
from schedlint.scheduler.pod import Pod
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.apply import Applied
from schedlint.simulation.needs import replicas_in, seat, whole_demand
from schedlint.simulation.placer import Placer
from schedlint.simulation.proofs.prover import Prover
from schedlint.simulation.quotas import Account
from schedlint.simulation.run import Run
from schedlint.simulation.stalls import Stall, stall_in_some_run, with_proof
from schedlint.simulation.world import World

_FEW_DOMAINS, _MOST_RANKED = 16, 100


def _placements(pods: Sequence[Pod], state: State) -> list[tuple[Pod, int]]:
    return [(pod, node) for pod in pods for node, count in state.nodes_of.get(pod, {}).items() for _ in range(count)]


def _own(left: Sequence[Need], admitted: Admitted) -> list[Need]:
    return [need for need in left if need.pod.owner == admitted.ref]


def _retire(old: list[tuple[Pod, int]], count: int, admitted: Admitted, placer: Placer) -> None:
    """Delete old pods, first from the nodes where the workload's pods are most crowded."""
    state, revisions = placer.state, {*admitted.pods, admitted.next_pod}

    def crowding(placement: tuple[Pod, int]) -> tuple[int, int]:
        beside = sum(state.pods_on[placement[1]].get(pod, 0) for pod in revisions)
        return beside, placer.tie_break(range(_MOST_RANKED)) if placer.tie_break else 0

    old[-max(count, _MOST_RANKED) :] = sorted(old[-max(count, _MOST_RANKED) :], key=crowding)
    for _ in range(count):
        state.bind(*old.pop(), -1)


def _old_placements(admitted: Admitted, state: State) -> list[tuple[Pod, int]]:
    return _placements([pod for each in (admitted, *admitted.predecessors) for pod in each.pods], state)


def roll_deployment(admitted: Admitted, placer: Placer) -> Stall | None:
    """Leaves the state as the update does."""
    replicas, old = admitted.desired, _old_placements(admitted, placer.state)
    surge, unavailable = admitted.surge_and_unavailable
    room, account = placer.world.ledger.tightest(admitted) or (surge, None)
    created, waiting = 0, list[Need]()
    while True:
        running = created - replicas_in(waiting)
        retired = max(0, min(len(old), len(old) + running - (replicas - unavailable)))
        if retired:
            _retire(old, retired, admitted, placer)
        added = min(replicas - created, replicas + min(surge, room) - len(old) - created)
        created += added
        waiting = _own(
            placer.settle([Need(admitted.next_pod, created - running)] if created > running else []), admitted
        )
        if not retired and not added and created - replicas_in(waiting) == running:
            break
    if waiting:
        return Stall(running, placer.diagnose(waiting[0]))
    return Stall(running, account=account) if running < replicas else None


def _roll_one_by_one(admitted: Admitted, placer: Placer) -> Stall | None:
    """A StatefulSet, or a DaemonSet, which with a surge makes each new pod before it deletes the old one."""
    state, surges = placer.state, admitted.is_daemon and admitted.surge_and_unavailable[0] > 0
    if surges and (tightest := placer.world.ledger.tightest(admitted)) and not tightest[0]:
        return Stall(0, account=tightest[1])
    old = _old_placements(admitted, state)[admitted.workload.strategy.partition :]
    for updated, (pod, node) in enumerate(reversed(old)):
        if not surges:
            state.bind(pod, node, -1)
        new = pod if pod in admitted.ordinals else admitted.next_pod
        if waiting := _own(placer.settle([Need(new, 1, 1 << node) if pod.pinned else Need(new, 1)]), admitted):
            return Stall(updated, placer.diagnose(waiting[0]))
        if surges:
            state.bind(pod, node, -1)
    return None


def _surely_finishes(admitted: Admitted, run: Run) -> bool:
    """A shortcut. A deleted pod frees a place for a new one, unless a rule that counts other pods forbids it."""
    pod, (surge, unavailable) = admitted.pod, admitted.surge_and_unavailable
    if pod.affinity or admitted.seats or admitted.ordinals or admitted.next_pod is not pod or (pod.pinned and surge):
        return False
    hard = spreads(pod, hard=True)
    if unavailable and not hard:
        return True
    if len(hard) > 1 or run.placer.world.ledger.costs(admitted):
        return False
    cycle = Cycle(pod, run.state)
    for constraint in cycle.constraints:
        if isinstance(skew := constraint.varying, Skew):
            if skew.domains > _FEW_DOMAINS or skew.domains < skew.rule.min_domains or len(skew.group.pods) > 1:
                return False
            cycle.waive(constraint)
            topology = skew.tally.topology
            return all(cycle.fits_somewhere(topology.masks[each]) for each in topology.domains(skew.nodes))
    return cycle.fits_somewhere()


def _attempt(admitted: Admitted, run: Run) -> Stall | None:
    if run.placer.provisioning.hosted(admitted.pod) or _surely_finishes(admitted, run):
        return None
    with run.state.trial():
        return _roll(admitted, run.placer.fork())


def _roll(admitted: Admitted, placer: Placer) -> Stall | None:
    return (roll_deployment if admitted.workload.controller == "Deployment" else _roll_one_by_one)(admitted, placer)


def _attempt_from_predecessors(admitted: Admitted, run: Run) -> Stall | None:
    state, placer = run.state, run.placer.fork()
    with state.trial():
        for pod, node in _placements(admitted.pods, state):
            state.bind(pod, node, -1)
        seat(admitted.predecessors, state)
        for old in (each for each in admitted.predecessors if not each.seats):
            placer.settle(whole_demand(old, state.nodes) if old.is_daemon else old.needs(0, old.desired))
        return _roll(admitted, placer)


def surge_refused_by(admitted: Admitted, world: World) -> Account | None:
    """The quota entry that refuses each of a Deployment's new pods at first, until an old one has gone."""
    tightest = world.ledger.tightest(admitted) if admitted.workload.controller == "Deployment" else None
    return tightest[1] if tightest and not tightest[0] and admitted.surge_and_unavailable[0] else None


def update_stall(admitted: Admitted, applied: Applied) -> Stall | None:
    """Where the update from the pods that the cluster has now stops. A StatefulSet's deletes each old pod first."""
    if not admitted.predecessors or admitted.workload.controller == "StatefulSet":
        return None
    return stall_in_some_run(applied, admitted, partial(_attempt_from_predecessors, admitted))


def rollout_stall(admitted: Admitted, applied: Applied, prover: Prover) -> Stall | None:
    stall = stall_in_some_run(applied, admitted, partial(_attempt, admitted))
    if stall is None or (stall.reached and not admitted.is_daemon):
        return stall
    surge, unavailable = admitted.surge_and_unavailable
    # It is proved where no old pod may go first, and not even one new pod can join the old ones.
    if admitted.is_daemon and surge and not admitted.pod.affinity and not spreads(admitted.pod, hard=True):
        nodes = applied.main.state.holding(admitted.pod) & ~applied.world.nodes.standby
        extra = Need(admitted.next_pod, 1 if stall.account else nodes.bit_count(), nodes)
        return with_proof(stall, admitted, [extra], applied, prover)
    if admitted.workload.controller == "Deployment" and not unavailable:
        return with_proof(stall, admitted, [Need(admitted.next_pod, 1)], applied, prover)
    return stall
