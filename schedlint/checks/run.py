"""Runs the checks on one set of manifests and one cluster."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from schedlint.checks.consequences import consequences
from schedlint.checks.context import AnyCheck, Context, Options, WorkloadCheck
from schedlint.checks.finding import Finding
from schedlint.checks.policies.registry import policy_checks
from schedlint.checks.registry import CHECKS
from schedlint.checks.rows import Row, row_of
from schedlint.kube.cluster import Cluster
from schedlint.kube.objects import Objects
from schedlint.kube.refs import ObjectRef

Crash = tuple[str, ObjectRef | None, Exception]


class Analysis(NamedTuple):
    """`consequences` has, for a refused object, the workloads that fail only because of it."""

    context: Context
    findings: list[Finding]
    rows: list[Row]
    consequences: Mapping[ObjectRef, tuple[ObjectRef, ...]]
    crashes: list[Crash]


def run_checks(checks: Iterable[AnyCheck], context: Context, crashes: list[Crash]) -> list[Finding]:
    """A check that crashes is noted, and leaves the other findings standing."""
    findings: list[Finding] = []
    for check in checks:
        if (check.needs_inventory and context.cluster is None) or not any(map(context.options.enabled, check.rules)):
            continue
        if isinstance(check, WorkloadCheck):
            for admitted in context.world.own.values():
                try:
                    findings += check.run(admitted, context)
                except Exception as error:
                    crashes.append((", ".join(check.rules), admitted.ref, error))
        else:
            try:
                findings += check.run(context)
            except Exception as error:
                crashes.append((", ".join(check.rules), None, error))
    return findings


def analyse(manifests: Objects, cluster: Cluster | None, options: Options) -> Analysis:
    context, crashes = Context(manifests, cluster, options), list[Crash]()
    rows = [row_of(admitted, context) for admitted in context.world.own.values()]
    findings = run_checks((*CHECKS, *policy_checks(options)), context, crashes)
    return Analysis(context, findings, rows, consequences(context) if any(options.refused) else {}, crashes)
