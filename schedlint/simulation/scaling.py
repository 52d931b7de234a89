"""A workload at its autoscaler's maximum."""

from __future__ import annotations

from schedlint.simulation.admitted import Admitted
from schedlint.simulation.apply import Applied
from schedlint.simulation.needs import replicas_in
from schedlint.simulation.proofs.prover import Prover
from schedlint.simulation.run import Run
from schedlint.simulation.stalls import Stall, stall_in_some_run, with_proof


def scale_stall(admitted: Admitted, replicas: int, applied: Applied, prover: Prover) -> Stall | None:
    """Where growing to `replicas` stops. `reached` counts all the replicas that run."""
    world, start = applied.world, admitted.created
    room, account = world.ledger.tightest(admitted) or (replicas, None)
    allowed = min(replicas, start + room)

    def attempt(run: Run) -> Stall | None:
        with run.state.trial():
            left = run.placer.fork().settle(admitted.needs(start, allowed))
            if left := [need for need in left if world.admitted_of[need.pod] is admitted]:
                return Stall(allowed - replicas_in(left), run.placer.diagnose(left[0]))
        return Stall(allowed, account=account) if allowed < replicas else None

    stall = stall_in_some_run(applied, admitted, attempt)
    return stall and with_proof(stall, admitted, admitted.needs(start, replicas), applied, prover)
