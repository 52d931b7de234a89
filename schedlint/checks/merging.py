"""A mass failure with one cause reads as one finding."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator

from schedlint.checks.finding import Finding
from schedlint.kube.words import counted
from schedlint.scheduler.plugins import node_affinity
from schedlint.scheduler.pod import Spread
from schedlint.simulation.diagnosis import Cause, Diagnosis

MASS = 5
_SHARED_CAUSES = (Cause.TAINT, Cause.CORDON, Cause.NO_ROOM, Cause.MISSING_KEY)


def _cause(diagnosis: Diagnosis | None) -> Hashable:
    """What workloads have in common when one change to the cluster would help them all; else None."""
    if diagnosis is None or diagnosis.constraint is None:
        return None
    spec = diagnosis.pod.spec
    if diagnosis.constraint.plugin == node_affinity.NAME:
        return frozenset(spec.node_selector.items()), spec.required_nodes
    if diagnosis.gone and isinstance(spread := diagnosis.constraint.subject, Spread):
        return spread.rule.topology_key
    return diagnosis.cause if diagnosis.cause in _SHARED_CAUSES else None


def merged(findings: Iterable[Finding]) -> Iterator[Finding]:
    alike: dict[Hashable, list[Finding]] = {}
    for number, finding in enumerate(findings):
        diagnosis = finding.evidence.diagnosis if finding.evidence else None
        cause = _cause(diagnosis)
        nodes = diagnosis.candidates if diagnosis and diagnosis.cause not in (Cause.NO_ROOM, Cause.SPREAD) else None
        key = number if cause is None else (finding.rule, finding.severity, finding.nodes, cause, nodes)
        alike.setdefault(key, []).append(finding)
    for first, *rest in alike.values():
        if len(rest) + 1 < MASS:
            yield from (first, *rest)
            continue
        others = dict.fromkeys(ref for each in (first, *rest) for ref in each.objects if ref != first.at.ref)
        short = sum(each.evidence.short for each in (first, *rest) if each.evidence)
        yield first._replace(
            message=f"{first.message}; {counted(len(rest), 'more workload')} fail in the same way",
            related=tuple(others),
            evidence=first.evidence and first.evidence._replace(short=short),
        )
