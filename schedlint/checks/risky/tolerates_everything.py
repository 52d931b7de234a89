"""A toleration without a key, on a workload that is no DaemonSet."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.finding import Finding
from schedlint.checks.phrases import listed
from schedlint.checks.written.subject import Spec, spec_checks
from schedlint.kube.pods import PodSpec
from schedlint.kube.taints import NO_EXECUTE, NO_SCHEDULE, PREFER_NO_SCHEDULE, Toleration, tolerated

RULE = "tolerates-everything"
_HARMS = {
    NO_SCHEDULE: "a replacement can land on a node that is cordoned or unreachable",
    NO_EXECUTE: "the pods are never moved off a node that has died",
}


def check(subject: Spec) -> Iterator[Finding]:
    admitted, index = subject.admitted, subject.context.world.nodes
    if admitted and admitted.is_daemon:
        return
    blanket = _blanket(subject.spec)
    effects = [effect for effect in _HARMS if any(each.effect in ("", effect) for each in blanket.values())]
    at, *also = (subject.at(("tolerations", number, "operator"), "no key, so any taint") for number in blanket)
    notes = [_HARMS[effect] for effect in effects]
    keyless = tuple(blanket.values())
    if taints := [each for each in index.taints if not each.is_passing and tolerated(each, keyless)]:
        notes.append(f"in this cluster it tolerates {listed(taints)}")
    yield Finding(
        RULE,
        f"it tolerates every {'' if len(effects) > 1 else f'{effects[0]} '}taint",
        at,
        # A custom resource may be describing a DaemonSet.
        None if admitted and not _must_run_anywhere(subject.spec) else "note",
        also=tuple(also),
        notes=tuple(notes),
        fixes=("name the key of each taint that the pods need to tolerate",),
    )


def _must_run_anywhere(spec: PodSpec) -> bool:
    """A network operator has to start on nodes that are not ready, and a pod with nodeName has nowhere else to go."""
    return bool(spec.node_name) or spec.host_network or spec.priority_class.startswith("system-")


def _blanket(spec: PodSpec) -> dict[int, Toleration]:
    return {
        number: each
        for number, each in enumerate(spec.tolerations)
        if not each.key and each.operator == "Exists" and each.effect != PREFER_NO_SCHEDULE and each.seconds is None
    }


CHECKS = spec_checks(RULE, check, lambda spec: spec.tolerations and _blanket(spec))
