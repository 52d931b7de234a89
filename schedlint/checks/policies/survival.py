"""A placement's `survive`: what `--survive` asks of every workload, for those that a policy matches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from schedlint.checks.catalogue import Rule
from schedlint.checks.context import Context
from schedlint.checks.disruption import failover
from schedlint.checks.finding import Finding
from schedlint.checks.policies.violation import not_checked, violation
from schedlint.simulation.admitted import Admitted


def judge_survival(policy: Rule, workloads: Sequence[Admitted], context: Context) -> Iterator[Finding]:
    for domain in dict.fromkeys(policy.placement["survive"]):
        for found in failover.failover_findings(context, domain, workloads):
            if found.rule != failover.RULE:
                yield not_checked(policy, found.message, found.at)._replace(severity=found.severity)
                continue
            # Without a proof it is no error, whatever the policy's severity.
            is_milder = found.severity == "warning" and policy.severity == "error"
            broken = violation(policy, found.message, found.at, *found.notes)
            yield broken._replace(
                severity="warning" if is_milder else None,
                related=found.related,
                event=found.event,
                nodes=found.nodes,
                fixes=broken.fixes + found.fixes,
            )
