"""Workloads that do not recover when a node, a zone or another domain is lost."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Evidence, Finding, Location
from schedlint.checks.merging import merged
from schedlint.checks.pending.explanation import explain
from schedlint.checks.phrases import domain_noun, listed, not_proved
from schedlint.kube.words import counted
from schedlint.scheduler.masks import union
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.failover import Exposure, Failover, domain_key
from schedlint.simulation.outages import has_zonal_volume

RULE = "no-failover"


def _finding(exposure: Exposure, key: str | None, context: Context) -> Finding:
    admitted, diagnosis, workload = exposure.subject, exposure.diagnosis, exposure.subject.workload
    names = list(exposure.domains)
    loss = f"if {domain_noun(key)} {names[0]} is lost" if len(names) == 1 else f"if a {domain_noun(key)} is lost"
    pods = "its pod" if admitted.desired == 1 else f"up to {exposure.missing} of its {counted(admitted.desired, 'pod')}"
    notes = [] if len(names) == 1 else [f"this holds for any of {listed(names)}"]
    if diagnosis is not None:
        why = explain(admitted, diagnosis, context.world)
        at, fixes, fate = why.at, why.fixes, f"{'will' if exposure.proved else 'can'} be left Pending"
        notes += why.notes
        if has_zonal_volume(admitted.pod):
            notes.append("a volume that was provisioned in a zone is taken to stay there")
            if key is not None and not exposure.proved:
                at = Location(admitted.ref, admitted.pod.claims[0].path, "its pod can run only in this volume's zone")
                fixes = ("use storage that spans zones, or make sure that the other replicas can carry on without it",)
    elif admitted.is_replaced and admitted.pod.spec.node_name:
        at = Location(admitted.ref, (*workload.spec_path, "nodeName"), "each replacement is bound to this node")
        fixes, fate = ("remove nodeName, and let the scheduler choose",), "cannot move"
    elif admitted.is_replaced:
        at = Location(admitted.ref, (*workload.spec_path, "tolerations"), "this tolerates an unreachable node")
        fixes, fate = ("tolerate only the taints that it needs",), "can stay on it, or be sent back to it"
    else:
        at = Location(admitted.ref, ("kind",), "no controller replaces a bare Pod")
        fixes, fate = ("run it under a Deployment",), "is gone for good"
    if exposure.rivals:
        notes.append(f"it competes for what is left with {listed(each.ref for each in exposure.rivals)}; any may lose")
    return Finding(
        RULE,
        f"{loss}, {pods} {fate}",
        at,
        "error" if exposure.proved else "warning",
        related=tuple(each.ref for each in exposure.rivals),
        notes=(*notes, *not_proved(exposure.doubts)),
        event=diagnosis.event if diagnosis else "",
        nodes=tuple(context.world.nodes.names(union(exposure.domains.values()))),
        fixes=fixes,
        evidence=Evidence(admitted, diagnosis, exposure.missing),
    )


def failover_findings(context: Context, survive: str, workloads: Collection[Admitted]) -> list[Finding]:
    """For those of the workloads that run today. `survive` is "node", "zone" or a label key."""
    key, running = domain_key(survive), {each for each in workloads if each in context.running}
    if running and not context.world.nodes.topology(key).labelled:
        at = Location(next(each.ref for each in context.running if each in running), ("kind",))
        return [Finding("not-checked", f"no node has the label {key}, so its loss is not checked", at, "warning")]
    exposures = Failover(context.applied, context.prover, key, running).exposures()
    return [_finding(exposure, key, context) for exposure in exposures]


def check(context: Context) -> Iterator[Finding]:
    for survive in dict.fromkeys(context.options.survive):
        yield from merged(failover_findings(context, survive, context.running))


CHECKS = (Check((RULE,), check, needs_inventory=True),)
