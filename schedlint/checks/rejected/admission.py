"""What admission objects to in one workload."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.already_running import for_update
from schedlint.checks.consequences import consequences, refused_reference
from schedlint.checks.context import Context, WorkloadCheck
from schedlint.checks.finding import Evidence, Finding, finding_from
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.claims import STORAGE_KINDS

RULES = ("missing-reference", "limit-range-violation", "invalid-field", "unknown-scheduler")


def _wants_pods(admitted: Admitted, context: Context) -> bool:
    return admitted.desired > 0 or (admitted.is_daemon and context.cluster is None)


def objections(admitted: Admitted, context: Context) -> Iterator[Finding]:
    for problem in admitted.problems:
        if refused_reference(problem, context) or admitted.workload.unknowns:
            continue
        related = consequences(context).get(admitted.ref, ()) if problem.severity == "error" else ()
        finding = finding_from(problem, admitted.ref, related)._replace(evidence=Evidence(admitted))
        waits = problem.missing is not None and problem.missing.kind in STORAGE_KINDS
        finding = finding._replace(outcome="pending") if waits else finding
        yield for_update(finding, admitted) if _wants_pods(admitted, context) else finding._replace(severity="note")


CHECKS = (WorkloadCheck(RULES, objections),)
