"""A workload that fits only by evicting other pods."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import listed
from schedlint.kube.refs import ObjectRef
from schedlint.kube.words import counted
from schedlint.simulation.admitted import Admitted

RULE = "preempts-others"


def _pods_of(ref: ObjectRef, number: int) -> str:
    return str(ref) if ref.kind == "Pod" else f"{counted(number, 'pod')} of {ref}"


def check(context: Context) -> Iterator[Finding]:
    world, victims = context.world, dict[Admitted, Counter[tuple[ObjectRef, int]]]()
    for preemptor, victim, _ in context.applied.main.placer.evictions:
        victims.setdefault(world.admitted_of[preemptor], Counter())[victim.owner, victim.priority] += 1
    for admitted, evicted in victims.items():
        if admitted.own:
            path = (*admitted.workload.spec_path, "priorityClassName")
            names = [f"{_pods_of(ref, n)} (priority {priority})" for (ref, priority), n in evicted.items()]
            yield Finding(
                RULE,
                f"it fits only by evicting {listed(names)}",
                Location(admitted.ref, path, f"priority {admitted.pod.priority}"),
                related=tuple(dict.fromkeys(ref for ref, _ in evicted if ref in world.own)),
                notes=("the scheduler may pick other victims that are as cheap; budgets do not stop it",),
                fixes=("add capacity, or use a class with preemptionPolicy: Never",),
            )


CHECKS = (Check((RULE,), check, needs_inventory=True),)
