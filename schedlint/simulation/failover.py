"""Loses each node, zone or other domain in turn, and finds the workloads that do not recover."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from schedlint.kube.labels import ZONE
from schedlint.kube.taints import CORDON, tolerated
from schedlint.scheduler.plugins.pod_topology_spread import Skew, spreads
from schedlint.scheduler.plugins.taint_toleration import LOST_NODE_TAINTS
from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.apply import Applied
from schedlint.simulation.diagnosis import Diagnosis
from schedlint.simulation.needs import replicas_in, still_wanted, whole_demand
from schedlint.simulation.outages import lose
from schedlint.simulation.proofs.prover import Prover
from schedlint.simulation.run import Run

_MOST_PROOFS, _MOST_GROUP_PROOFS = 300, 8


class Exposure:
    """A workload that loses up to `missing` pods with any one of `domains`, which maps their names to their nodes.

    `diagnosis` is None where its pods are not Pending, but gone or left on a lost node.
    """

    __slots__ = ("diagnosis", "domains", "doubts", "missing", "proved", "rivals", "subject")

    def __init__(self, subject: Admitted, diagnosis: Diagnosis | None, *, proved: bool) -> None:
        self.subject, self.diagnosis, self.proved = subject, diagnosis, proved
        self.domains: dict[str, int] = {}
        self.rivals: dict[Admitted, None] = {}
        self.doubts: list[str] = []
        self.missing = 0


def domain_key(survive: str) -> str | None:
    """The label that `--survive` names; None stands for each node by itself."""
    return {"node": None, "zone": ZONE}.get(survive, survive)


class Failover:
    """`only` narrows it to some of the manifests' workloads."""

    def __init__(self, applied: Applied, prover: Prover, key: str | None, only: Collection[Admitted]) -> None:
        self._applied, self._world, self._key, self._only = applied, applied.world, key, only
        self._prover = Prover(applied, prover.steps, after_loss=True)
        self._found: dict[tuple[frozenset[Admitted], bool], Exposure] = {}
        self._proofs = self._group_proofs = 0

    def exposures(self) -> list[Exposure]:
        nodes = self._world.nodes
        for name, domain in nodes.topology(self._key).by_value.items():
            # A pool can replace one node, but not a zone.
            lost = domain if self._key else domain & self._applied.main.state.present
            hurt: dict[Admitted, tuple[int, Diagnosis | None]] = {}
            always = True
            for run in self._applied.runs if lost else ():
                found = dict(self._hurt(run, lost, hurt))
                hurt, always = found | hurt, always and bool(found)
            if hurt:
                self._record(name, lost, hurt, always=always)
        return list(self._found.values())

    def _hurt(
        self, run: Run, lost: int, known: Collection[Admitted]
    ) -> Iterator[tuple[Admitted, tuple[int, Diagnosis | None]]]:
        with run.state.trial():
            outage = lose(run.placer.fork(), lost)
            needs = self._world.by_workload(outage.waiting + outage.down)
            waiting = set(outage.waiting)
            found = [
                (each, (replicas_in(own), self._diagnose(each, own[0], run, known) if own[0] in waiting else None))
                for each, own in needs.items()
                if each in self._only
            ]
        yield from found

    def _diagnose(self, admitted: Admitted, need: Need, run: Run, known: Collection[Admitted]) -> Diagnosis | None:
        return None if admitted in known else run.placer.diagnose(need)

    def _record(
        self, name: str, lost: int, hurt: dict[Admitted, tuple[int, Diagnosis | None]], *, always: bool
    ) -> None:
        proofs = self._prove(list(hurt), lost) if always else {}
        covered = {rival for rivals, _ in proofs.values() for rival in rivals}
        for admitted, (short, diagnosis) in hurt.items():
            if admitted in covered and admitted not in proofs:
                continue
            rivals, doubts = proofs.get(admitted, ((), []))
            proved = admitted in proofs and not doubts
            blamed = frozenset((admitted, *rivals))
            exposure = self._found.setdefault((blamed, proved), Exposure(admitted, diagnosis, proved=proved))
            exposure.domains[name] = lost
            exposure.missing = max(exposure.missing, short)
            exposure.rivals |= dict.fromkeys(each for each in rivals if each is not exposure.subject)
            exposure.doubts = exposure.doubts or doubts

    def _is_provable(self, admitted: Admitted) -> bool:
        """Its lost pods are replaced, and cannot go back to a node that is lost or being drained."""
        returns = any(tolerated(taint, admitted.pod.spec.tolerations) for taint in (CORDON, LOST_NODE_TAINTS[0]))
        replaced = admitted.is_replaced and not admitted.workload.finishes and not admitted.pod.spec.node_name
        return replaced and (admitted.is_daemon or not returns) and not self._prover.has_drifted(admitted)

    def _demand(self, admitted: Admitted, lost: int) -> list[Need]:
        return still_wanted(whole_demand(admitted, self._world.nodes), lost)

    def _prove(self, hurt: Sequence[Admitted], lost: int) -> dict[Admitted, tuple[Sequence[Admitted], list[str]]]:
        """For each workload that heads a proof, the proof's members and doubts."""
        proofs: dict[Admitted, tuple[Sequence[Admitted], list[str]]] = {}
        provable = [each for each in hurt if self._is_provable(each) and not each.is_daemon]
        for admitted in provable:
            if self._spread_strands(admitted, lost):
                proofs[admitted] = (admitted,), self._prover.doubts([admitted])
            elif self._proofs < _MOST_PROOFS:
                self._proofs += 1
                proof, doubts = self._prover.prove({admitted: self._demand(admitted, lost)}, lost=lost)
                if proof:
                    proofs[admitted] = proof.members, doubts
        if len(proofs) < len(provable) and self._group_proofs < _MOST_GROUP_PROOFS:
            self._group_proofs += 1
            group = [each for each in self._world.scheduled if each in self._only and each not in proofs]
            demands = {each: self._demand(each, lost) for each in group if self._is_provable(each)}
            proof, doubts = self._prover.prove(demands, lost=lost)
            if proof and (subject := next((each for each in provable if each in proof.members), None)):
                proofs[subject] = proof.members, doubts
        return proofs

    def _spread_strands(self, admitted: Admitted, lost: int) -> bool:
        """A lost domain counts as empty, so a replacement needs a domain with fewer than maxSkew pods.

        The spread was even before, so the other domains then hold under twice maxSkew each.
        """
        pod, setting, standby = admitted.pod, self._prover.setting, self._world.nodes.standby
        if admitted.seats or admitted.ordinals or setting.is_removable(admitted) or pod.profile.disabled_filters:
            return False
        for spread in spreads(pod, hard=True):
            skew = Skew(pod, spread, self._applied.main.state)
            topology, most = skew.tally.topology, spread.rule.max_skew
            survivors = topology.count(skew.nodes & ~lost)
            is_fixed = not topology.widen(standby) & ~topology.widen(skew.nodes & ~standby)
            if list(skew.group.pods) != [pod] or spread.rule.honor_taints or survivors == skew.domains or not is_fixed:
                continue
            loses_whole_domains = not topology.widen(lost) & (skew.nodes | standby) & ~lost
            if loses_whole_domains and admitted.created > most + (survivors - 1) * (2 * most - 1):
                return True
        return False
