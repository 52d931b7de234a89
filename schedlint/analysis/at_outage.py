"""Loses each node, zone or other domain in turn, or drains a node, and finds the workloads that do not recover."""

from collections.abc import Collection, Container, Mapping, Sequence

from schedlint.analysis.shortfall import Shortfall
from schedlint.controlplane.controllers.disruption import Budget
from schedlint.controlplane.pod_set import PodSet, replicas_in
from schedlint.effort import MOST_DRAINS
from schedlint.kube.labels import HOSTNAME
from schedlint.progress import tracked
from schedlint.proofs.certainty import UNPROVED, Certainty
from schedlint.proofs.node_loss import LossProver
from schedlint.proofs.prover import Prover
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.plugins.pod_topology_spread import SkewConstraint
from schedlint.scheduler.state import State
from schedlint.simulation.apply import ApplyResult
from schedlint.simulation.diagnosis import Diagnosis
from schedlint.simulation.disruptions.outage import drain, lose
from schedlint.simulation.placement import Placement


def shortfalls_at_node_loss(key: str | None, pod_sets: Collection[PodSet], prover: Prover) -> list[Shortfall]:
    """For these workloads, which run beforehand. Without a key, each node is lost by itself."""
    applied, loss_prover = prover.applied, LossProver(prover, key, pod_sets)
    found: dict[tuple[frozenset[PodSet], bool], Shortfall] = {}
    for name, domain in tracked(f"losing each {key or 'node'}", prover.plane.nodes.topology(key).by_value.items()):
        # A pool can replace one node, but not a zone.
        if not (lost := domain if key else domain & applied.main.state.present):
            continue
        hurt: dict[PodSet, Shortfall] = {}
        in_every_order = True
        for placement in applied.placements:
            new = _hurt(placement, lost, pod_sets, hurt)
            hurt, in_every_order = new | hurt, in_every_order and bool(new)
        proved = loss_prover.prove(hurt, lost) if in_every_order else {}
        covered = {member for certainty in proved.values() for member in certainty.members}
        for pod_set, shortfall in hurt.items():
            if pod_set in proved or pod_set not in covered:
                certainty = proved.get(pod_set, UNPROVED)
                cause = frozenset((pod_set, *certainty.members)), certainty.is_certain
                found[cause] = _joined(found.get(cause, shortfall), {name: lost}, shortfall.missing, certainty)
    return list(found.values())


def _hurt(
    placement: Placement, lost: int, pod_sets: Container[PodSet], known: Container[PodSet]
) -> dict[PodSet, Shortfall]:
    queue, found = placement.queue.fork(), {}
    with placement.state.trial():
        outage = lose(queue, lost)
        waiting = set(outage.waiting)
        for pod_set, pods in queue.plane.by_workload(outage.waiting + outage.down).items():
            if pod_set in pod_sets:
                diagnosis = queue.diagnose(pods[0]) if pods[0] in waiting and pod_set not in known else None
                diagnosis = diagnosis and _lasting(diagnosis, replicas_in(pods), placement.state)
                found[pod_set] = Shortfall("node loss", pod_set, replicas_in(pods), diagnosis)
    return found


def _lasting(diagnosis: Diagnosis, waiting: int, state: State) -> Diagnosis:
    """Names a spread in place of a cause that more nodes would cure, if the lost domain holds it back on any number."""
    if diagnosis.cause not in (Cause.NO_ROOM, Cause.PORTS, Cause.ANTI_AFFINITY, Cause.MIXED):
        return diagnosis
    for skew in Cycle(diagnosis.pod, state).constraints:
        if not (isinstance(skew, SkewConstraint) and skew.self_match and skew.rule.topology_key != HOSTNAME):
            continue
        counts, nodes = skew.by_domain(), skew.counts.topology.by_value
        lost = {name: count for name, count in counts if not nodes[name] & ~state.lost}
        if lost:
            most = min(lost.values()) + skew.rule.max_skew
            if waiting > sum(max(0, most - count) for name, count in counts if name not in lost):
                parties = tuple(skew.group.pods)
                return diagnosis._replace(cause=Cause.SPREAD, constraint=skew, counts=tuple(counts), parties=parties)
    return diagnosis


def _joined(shortfall: Shortfall, domain: Mapping[str, int], missing: int, certainty: Certainty) -> Shortfall:
    """With one more domain whose loss has the same effect."""
    competitors = dict.fromkeys((*shortfall.competitors, *certainty.members))
    return shortfall._replace(
        missing=max(shortfall.missing, missing),
        certainty=shortfall.certainty if shortfall.certainty.doubts else certainty,
        competitors=tuple(other for other in competitors if other is not shortfall.pod_set),
        domains={**shortfall.domains, **domain},
    )


def shortfalls_at_drain(budgets: Sequence[Budget], applied: ApplyResult) -> list[Shortfall]:
    """One for each of these budgets that blocks a drain. It has no diagnosis where a bare pod was evicted."""
    found: dict[Budget, Shortfall] = {}
    wanted, plane = set(budgets), applied.plane
    for placement in [] if applied.headroom.drains(budgets) else applied.placements:
        state, queue = placement.state, placement.queue
        modelled = [budget for budget in budgets if not queue.karpenter.pods.keys() & budget.pods.keys()]
        crowded = sorted({node for budget in modelled for node in _crowded_nodes(budget, state)})
        for node in tracked("draining nodes", crowded[:MOST_DRAINS]):
            with state.trial():
                outage = drain(queue.fork(), node)
                for budget, pod in {
                    covering[0]: pod for pod, covering in outage.refused if covering[0] in wanted
                }.items():
                    if budget not in found:
                        stuck = next((pending for pending in outage.waiting if pending.pod in budget.pods), None)
                        pod_set = plane.pod_set_of[stuck.pod if stuck else pod]
                        found[budget] = Shortfall("drain", pod_set, 1, stuck and queue.diagnose(stuck), budget=budget)
                    domains = {**found[budget].domains, plane.nodes.nodes[node].name: 1 << node}
                    found[budget] = found[budget]._replace(domains=domains)
    return list(found.values())


def _crowded_nodes(budget: Budget, state: State) -> list[int]:
    """The nodes that hold more of its pods than it lets go at once. Draining any other never waits."""
    allowed = budget.allowed(state)
    return [node for node, count in state.replicas_by_node(budget.pods).items() if count > allowed]
