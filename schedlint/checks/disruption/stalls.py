"""Updates and scale-ups that stop for want of a node, or of quota."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Evidence, Finding, Location
from schedlint.checks.merging import merged
from schedlint.checks.pending.explanation import explain
from schedlint.checks.phrases import not_proved
from schedlint.checks.rejected.quotas import account_text
from schedlint.kube.quantity import describe_quantity
from schedlint.kube.words import counted
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.rollouts import rollout_stall, surge_refused_by, update_stall
from schedlint.simulation.scaling import scale_stall
from schedlint.simulation.stalls import Stall

ROLLOUT, SCALE = "rollout-stalls", "scale-stalls"


def _with_cause(finding: Finding, admitted: Admitted, stall: Stall, short: int, context: Context) -> Finding:
    notes, also, event = list(finding.notes), list(finding.also), ""
    if stall.diagnosis:
        why = explain(admitted, stall.diagnosis, context.world)
        notes, also, event = [*notes, *why.notes], [*also, why.at], stall.diagnosis.event
    elif account := stall.account:
        each = describe_quantity(account.name, dict(context.world.ledger.costs(admitted))[account])
        used = describe_quantity(account.name, account.used)
        notes.append(f"{account_text(account)}; {used} is in use, and each pod takes {each}")
        notes.append("the pod is never created, so nothing shows as Pending")
    if not stall.always:
        notes.append("this depends on where the pods happen to be")
    notes += not_proved(stall.doubts)
    return finding._replace(
        severity="error" if stall.is_certain else "warning",
        also=tuple(also),
        notes=tuple(notes),
        event=event,
        evidence=Evidence(admitted, stall.diagnosis, short),
    )


def _bounds(admitted: Admitted) -> str:
    strategy, (surge, unavailable) = admitted.workload.strategy, admitted.surge_and_unavailable
    parts = [
        f"{name} is {amount}{'' if written else ' by default'}" + (f", which comes to {pods}" if amount.percent else "")
        for name, amount, written, pods in (
            ("maxUnavailable", strategy.max_unavailable, strategy.unavailable_written, unavailable),
            ("maxSurge", strategy.max_surge, strategy.surge_written, surge),
        )
    ]
    return "; ".join(parts)


def _rollout(admitted: Admitted, stall: Stall, update: str, context: Context) -> Finding:
    workload, (surge, unavailable) = admitted.workload, admitted.surge_and_unavailable
    strategy, waits = workload.strategy, bool(surge) and (not unavailable or admitted.is_daemon)
    path = workload.replicas_path
    if admitted.is_daemon or strategy.unavailable_written:
        path = (*strategy.path, "maxSurge" if admitted.is_daemon else "maxUnavailable")
    label = "a new pod must run before an old one may go" if waits else "a new pod finds no place"
    progress = f"after {stall.reached} of {counted(admitted.desired, 'pod')}" if stall.reached else "at its first pod"
    progress = "before every node has its new pod" if admitted.is_daemon else progress
    finding = Finding(
        ROLLOUT,
        f"{update} {'will' if stall.is_certain else 'can'} stall {progress}",
        Location(admitted.ref, path, label),
        notes=(_bounds(admitted),) if surge else (),
        fixes=("let an old pod go first, or leave room for one more" if waits else "leave room for its new pods",),
    )
    return _with_cause(finding, admitted, stall, 1, context)


def _rollouts(context: Context) -> Iterator[Finding]:
    for admitted in context.updated:
        if stall := rollout_stall(admitted, context.applied, context.prover):
            yield _rollout(admitted, stall, "it runs, but its next update", context)
        elif stall := update_stall(admitted, context.applied):
            yield _rollout(admitted, stall, "the pods that run now are in the way: this update", context)
        elif account := surge_refused_by(admitted, context.world):
            yield Finding(
                ROLLOUT,
                "its next update can crawl: the quota has no room for a surge pod",
                Location(admitted.ref, admitted.workload.replicas_path, "these use up the quota"),
                "warning",
                notes=(
                    _bounds(admitted),
                    account_text(account),
                    "each refusal makes the controller wait twice as long",
                ),
                fixes=("set maxSurge: 0, or raise the quota",),
            )


def _scale_ups(context: Context) -> Iterator[Finding]:
    for admitted in context.running:
        scaler = admitted.autoscaler
        if not scaler or scaler.maximum <= admitted.desired:
            continue
        if stall := scale_stall(admitted, scaler.maximum, context.applied, context.prover):
            asks = f"{scaler.maximum}{'' if scaler.maximum_written else ' (by default)'}"
            message = f"only {stall.reached} replicas fit, and {scaler.ref} may ask for {asks}"
            finding = Finding(SCALE, message, Location(admitted.ref, admitted.workload.replicas_path))
            if scaler.ref in context.manifests:
                at = Location(scaler.ref, scaler.maximum_path, f"{stall.reached} of these fit")
                message = f"it may ask for {asks} replicas of {admitted.ref}, and only {stall.reached} fit"
                finding = Finding(SCALE, message, at, related=(admitted.ref,))
            finding = finding._replace(fixes=("lower the maximum, or make room for it",))
            yield _with_cause(finding, admitted, stall, scaler.maximum - stall.reached, context)


CHECKS = (
    Check((ROLLOUT,), lambda context: merged(_rollouts(context)), needs_inventory=True),
    Check((SCALE,), lambda context: merged(_scale_ups(context)), needs_inventory=True),
)
