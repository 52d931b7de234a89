"""Workloads whose verdict is not known."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context, WorkloadCheck
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import listed
from schedlint.kube.problem import dotted
from schedlint.simulation.admitted import Admitted

RULE = "not-checked"


def unknown_placement(admitted: Admitted, _context: Context) -> Iterator[Finding]:
    if admitted.unknowns:
        path, reason = admitted.unknowns[0]
        more = tuple(f"also {dotted(each.path)}: {each.reason}" for each in admitted.unknowns[1:4])
        yield Finding(
            RULE, f"where its pods go is not known: {reason}", Location(admitted.ref, path), "note", notes=more
        )


def unknown_capacity(context: Context) -> Iterator[Finding]:
    unknown = {
        each.ref: names for each in context.world.scheduled if (names := context.applied.main.unknown_capacity(each))
    }
    if unknown:
        first, *others = unknown
        resources = listed(dict.fromkeys(name for names in unknown.values() for name in names))
        yield Finding(
            RULE,
            f"whether its requests fit is not known: the inventory does not give the nodes' {resources}",
            Location(first, (*context.world.own[first].workload.spec_path, "containers")),
            "note",
            related=tuple(others),
            fixes=("declare the pools with their `allocatable`, or run `schedlint inventory capture`",),
        )


CHECKS = (
    WorkloadCheck((RULE,), unknown_placement),
    Check((RULE,), unknown_capacity, needs_inventory=True),
)
