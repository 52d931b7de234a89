"""Sorts the workloads that stay Pending by cause, and proves what can be proved."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.masks import members
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.apply import Applied
from schedlint.simulation.diagnosis import Cause, Diagnosis, obstacles_of, parties_to
from schedlint.simulation.needs import first_needs, replicas_in, seat, whole_demand
from schedlint.simulation.placer import Placer
from schedlint.simulation.proofs.contest import Proof
from schedlint.simulation.proofs.prover import Prover
from schedlint.simulation.run import Run

_MOST_GROUP_PROOFS = 25


class Failure:
    """One cause. `subject` is short by `missing` pods in `run`.

    `rivals` compete with it, so that any of them may be the one left Pending. `casualties` fail only because these
    do. `always` says whether every simulated order failed.
    """

    __slots__ = ("always", "casualties", "diagnosis", "doubts", "missing", "proof", "rivals", "run", "subject")

    def __init__(self, subject: Admitted, run: Run, diagnosis: Diagnosis, missing: int) -> None:
        self.subject, self.run, self.diagnosis, self.missing = subject, run, diagnosis, missing
        self.proof: Proof | None = None
        self.doubts: list[str] = []
        self.rivals: dict[Admitted, None] = {}
        self.casualties: dict[Admitted, None] = {}
        self.always = True

    @property
    def is_certain(self) -> bool:
        return self.proof is not None and not self.doubts

    @property
    def everyone(self) -> list[Admitted]:
        return list({self.subject: None, **self.rivals, **self.casualties})


class _Triage:
    def __init__(self, applied: Applied, prover: Prover) -> None:
        self._applied, self._world, self._prover = applied, applied.world, prover
        self._lost_in: dict[Admitted, Run] = {}
        for run in applied.runs:
            for admitted in run.losers:
                self._lost_in.setdefault(admitted, run)
        self.failures: list[Failure] = []
        self._failure_of: dict[Admitted, Failure] = {}
        self._occupants = cache(self._find_occupants)

    def sort(self) -> list[Failure]:
        for admitted in self._lost_in:
            if self._always_short([admitted]):
                self._prove_alone(admitted)
        self._prove_groups()
        for admitted in self._lost_in:
            if admitted not in self._failure_of:
                self._attach(admitted)
        for failure in self.failures:
            if failure.proof is None:
                failure.always = self._always_short(failure.everyone)
        self._prover.contenders.update(each for failure in self.failures for each in failure.everyone)
        return self._fold_followers()

    def _always_short(self, workloads: Sequence[Admitted]) -> bool:
        return all(any(each in run.waiting for each in workloads) for run in self._applied.runs)

    def _open(self, admitted: Admitted, diagnosis: Diagnosis | None = None, short: int | None = None) -> Failure:
        run = self._lost_in[admitted]
        waiting = run.waiting[admitted]
        failure = Failure(admitted, run, diagnosis or run.diagnose(admitted), short or replicas_in(waiting))
        self.failures.append(failure)
        self._failure_of[admitted] = failure
        return failure

    @cached_property
    def _before(self) -> State:
        return self._applied.before(())[0].state

    def _alone(self, admitted: Admitted, needs: Sequence[Need], sample: int) -> tuple[int, Diagnosis | None]:
        with self._before.trial():
            seat([admitted], self._before)
            placer = Placer(self._world, self._before, sample)
            left = placer.settle(needs)
            left = [need for need in left if self._world.admitted_of[need.pod] is admitted]
            return replicas_in(left), placer.diagnose(left[0]) if left else None

    def _prove_alone(self, admitted: Admitted) -> None:
        needs = first_needs(admitted, self._before)
        if admitted.workload.finishes and not admitted.is_daemon:
            needs = [needs[0]._replace(replicas=1)] if needs else []
        has_company = len(self._world.scheduled) > 1
        short, diagnosis = self._alone(admitted, needs, sample=1) if has_company else (0, None)
        if has_company and not short and not admitted.pod.spread:
            return
        proof, doubts = self._prover.prove({admitted: needs}, seated=admitted)
        if proof is None:
            return
        relies_on_others = any(
            pod.owner != admitted.ref and self._world.admitted_of[pod].own
            for each in Cycle(admitted.pod, self._before).constraints
            if each.eased_by_pods and each.group
            for pod in each.group.pods
        )
        if relies_on_others:
            short, diagnosis = 0, None
        elif admitted.workload.finishes:
            short = 0
        elif has_company and short < replicas_in(needs) and self._applied.sample > 1:
            short, diagnosis = self._alone(admitted, needs, self._applied.sample)
        if admitted.runs_already and not admitted.seats:
            doubts.append("the inventory has this workload without its pods, which may have been placed long ago")
        failure = self._open(admitted, diagnosis, short)
        failure.proof, failure.doubts = proof, doubts

    def _may_be_blamed(self, admitted: Admitted) -> bool:
        """Jobs finish, and a preempted bare pod is gone rather than Pending, so neither counts in a group's proof."""
        setting = self._prover.setting
        vanishes = admitted.workload.finishes or (not admitted.is_replaced and setting.is_removable(admitted))
        keeps_old_pods = admitted.is_changed and admitted.stays_whole
        return not (
            vanishes or keeps_old_pods or setting.is_provided_for(admitted) or self._prover.has_drifted(admitted)
        )

    def _prove_groups(self) -> None:
        tried: list[list[Admitted]] = []
        for loser in self._applied.main.losers:
            if loser in self._failure_of or not self._may_be_blamed(loser):
                continue
            if len(tried) > _MOST_GROUP_PROOFS:
                break
            everyone = [e for e in self._world.scheduled if e not in self._failure_of and self._may_be_blamed(e)]
            blockers = self._blockers(loser)
            near = [each for each in everyone if each is loser or each in blockers]
            for group in (near, everyone) if len(self._applied.main.losers) == 1 else (everyone, near):
                if group not in tried and len(group) > 1 and self._always_short(group):
                    tried.append(group)
                    self._prove_group(group)
                if loser in self._failure_of:
                    break

    def _prove_group(self, group: Sequence[Admitted]) -> None:
        proof, doubts = self._prover.prove({each: whole_demand(each, self._world.nodes) for each in group})
        blamed = [each for each in proof.members if each.own] if proof else []
        subject = next((each for each in blamed if each in self._applied.main.waiting), None)
        if proof and subject:
            failure = self._open(subject)
            failure.proof, failure.doubts = proof, doubts
            failure.rivals = dict.fromkeys(each for each in blamed if each is not subject)
            self._failure_of |= dict.fromkeys(blamed, failure)

    def _find_occupants(self, run: Run, nodes: int) -> dict[Admitted, None]:
        pods = [pod for node in members(nodes) for pod in run.state.pods_on[node]]
        return dict.fromkeys(each for each in map(self._world.admitted_of.__getitem__, pods) if each.own)

    def _blockers(self, loser: Admitted) -> dict[Admitted, None]:
        """The manifests' workloads that are in its way."""
        run = self._lost_in[loser]
        need = run.waiting[loser][0]
        cycle = Cycle(need.pod, run.state)
        found: dict[Admitted, None] = {}
        for constraint, nodes in obstacles_of(cycle, cycle.usable & need.within):
            if constraint.group is None:
                found |= self._occupants(run, nodes)
            else:
                owners = (self._world.admitted_of[pod] for pod in parties_to(constraint, nodes, run.state))
                found |= dict.fromkeys(each for each in owners if each.own)
        found.pop(loser, None)
        return found

    def _attach(self, loser: Admitted) -> None:
        """Add a loser without a proof to the failure of a workload that is in its way, or give it its own."""
        blockers = self._blockers(loser)
        failure = next((self._failure_of[each] for each in blockers if each in self._failure_of), None)
        if failure is None:
            failure = self._open(loser)
            failure.rivals = dict.fromkeys(each for each in blockers if each.is_simulated)
            failure.doubts = self._prover.doubts([loser])
            self._failure_of |= dict.fromkeys(failure.rivals, failure)
        else:
            (failure.casualties if failure.proof else failure.rivals)[loser] = None
            self._failure_of[loser] = failure

    def _fold_followers(self) -> list[Failure]:
        """A workload that waits for the pods of one that failed is no cause of its own."""
        kept = list(self.failures)
        for failure in self.failures:
            leaders = [self._world.admitted_of[pod] for pod in failure.diagnosis.parties]
            leaders = [each for each in leaders if each is not failure.subject]
            if failure.diagnosis.cause is Cause.AFFINITY and not any(map(failure.run.placed, leaders)):
                causes = (self._failure_of.get(each) for each in leaders)
                cause = next((each for each in causes if each in kept and each is not failure), None)
                if cause and (cause.is_certain or not failure.is_certain):
                    cause.casualties |= dict.fromkeys(failure.everyone)
                    self._failure_of |= dict.fromkeys(failure.everyone, cause)
                    kept.remove(failure)
        return kept


def find_failures(applied: Applied, prover: Prover) -> list[Failure]:
    return _Triage(applied, prover).sort()
