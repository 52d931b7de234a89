"""What a rollout and a scale-up share: how a stall is told, and how it is proved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.apply import Applied
from schedlint.simulation.diagnosis import Diagnosis
from schedlint.simulation.needs import replicas_in, whole_demand
from schedlint.simulation.proofs.prover import Prover
from schedlint.simulation.quotas import Account
from schedlint.simulation.run import Run

_MOST_BYSTANDERS = 200


class Stall(NamedTuple):
    """It stops with `reached` new pods running, for want of a node (`diagnosis`) or of quota (`account`)."""

    reached: int
    diagnosis: Diagnosis | None = None
    account: Account | None = None
    always: bool = True
    proved: bool = False
    doubts: tuple[str, ...] = ()

    @property
    def is_certain(self) -> bool:
        return self.proved and not self.doubts


def stall_in_some_run(applied: Applied, admitted: Admitted, attempt: Callable[[Run], Stall | None]) -> Stall | None:
    """Try a what-if on each placement in which the workload is whole."""
    results = [attempt(run) for run in applied.runs if admitted not in run.waiting]
    stall = max(filter(None, results), key=lambda each: each.reached, default=None)
    return stall and stall._replace(always=all(results))


def with_proof(stall: Stall, admitted: Admitted, extra: Sequence[Need], applied: Applied, prover: Prover) -> Stall:
    """Prove that these pods cannot be added to the workload's own, while all the others run."""
    if stall.account is not None:
        each = dict(applied.world.ledger.costs(admitted))[stall.account]
        proved = stall.account.lasting + each * replicas_in(extra) > stall.account.hard
        return stall._replace(proved=proved, doubts=admitted.doubts)
    if not stall.always:
        return stall
    nodes = applied.world.nodes
    needs = [*([] if admitted.seats else whole_demand(admitted, nodes)), *extra]
    if admitted.seats and len(admitted.seats) < admitted.created:
        return stall
    proof, doubts = prover.prove({admitted: needs}, seated=admitted)
    if proof is None and len(applied.world.scheduled) <= _MOST_BYSTANDERS:
        bystanders = {
            each: whole_demand(each, nodes)
            for each in applied.world.scheduled
            if each is not admitted
            and each not in prover.contenders
            and prover.setting.is_dependable(each)
            and not (each.autoscaler and each.autoscaler.minimum < each.desired)
            and not each.is_changed
            and not prover.has_drifted(each)
        }
        if bystanders:
            proof, doubts = prover.prove({admitted: needs, **bystanders}, seated=admitted)
    return stall._replace(proved=proof is not None and admitted in proof.members, doubts=tuple(doubts))
