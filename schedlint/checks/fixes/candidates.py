"""The changes worth trying for a finding, those that give up least first."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Context
from schedlint.checks.disruption.stalls import ROLLOUT, SCALE
from schedlint.checks.finding import Finding
from schedlint.checks.fixes import pod_edits, workload_edits
from schedlint.checks.fixes.ladder import Ladder
from schedlint.checks.fixes.more_nodes import more_nodes
from schedlint.checks.pending.scene import Scene
from schedlint.simulation.diagnosis import Cause


def candidates(finding: Finding, context: Context) -> Iterator[Ladder]:
    if finding.evidence is None:
        return
    admitted, diagnosis, short, budget = finding.evidence
    if budget and not diagnosis:
        yield from workload_edits.looser_budget(budget)
        yield from workload_edits.one_more_replica(admitted) if admitted else ()
    if admitted is None:
        return
    if finding.rule == "unknown-scheduler":
        yield from workload_edits.default_scheduler(admitted)
    if finding.rule == ROLLOUT:
        yield from workload_edits.old_pod_first(admitted)
    if finding.rule == SCALE and admitted.autoscaler:
        yield from workload_edits.lower_maximum(admitted.autoscaler, admitted.autoscaler.maximum - short)
    if diagnosis is None:
        return
    scene = Scene(admitted, diagnosis, context.world)
    yield from pod_edits.labels(scene)
    yield from pod_edits.taints_policy(scene)
    yield from more_nodes(finding, diagnosis, short, context)
    yield from pod_edits.tolerations(scene)
    # The update that brings a smaller request, or a softer anti-affinity, would itself meet the old pods.
    if finding.rule != ROLLOUT:
        yield from pod_edits.smaller_request(scene)
    if finding.rule != ROLLOUT or diagnosis.cause is not Cause.ANTI_AFFINITY:
        yield from pod_edits.softening(scene, context)
    if admitted in context.applied.main.waiting:
        yield from workload_edits.fewer_replicas(admitted, admitted.desired - short)
