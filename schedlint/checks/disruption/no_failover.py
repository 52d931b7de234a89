"""Workloads that do not recover when a node, a zone or another domain is lost."""

from collections.abc import Collection, Iterator
from functools import partial

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import Shortfall
from schedlint.checks.check import INVENTORY, SURVIVE, check
from schedlint.checks.pending.explanation import explain
from schedlint.checks.phrases import domain_noun
from schedlint.checks.reporting import merged_losses
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import WILL_OR_MAY, Issue, Location
from schedlint.diagnostics.words import counted, listed
from schedlint.kube.labels import ZONE
from schedlint.scheduler.masks import union
from schedlint.simulation.disruptions.outage import has_zonal_volume

RULE = "no-failover"


def _issue(shortfall: Shortfall, key: str | None, analysis: Analysis) -> Issue:
    pod_set, diagnosis, certainty = shortfall.pod_set, shortfall.diagnosis, shortfall.certainty
    names = list(shortfall.domains)
    loss = f"if {domain_noun(key)} {names[0]} is lost" if len(names) == 1 else f"if a {domain_noun(key)} is lost"
    pods = "its pod" if pod_set.desired == 1 else f"up to {shortfall.missing} of its {counted(pod_set.desired, 'pod')}"
    notes = [] if len(names) == 1 else [f"this holds for any of {listed(names)}"]
    cause = ""
    if diagnosis is not None:
        why = explain(pod_set, diagnosis, analysis.plane)
        at, fixes, fate = why.at, why.fixes, f"{'will' if certainty.is_certain else 'can'} be left Pending"
        notes, cause = [*notes, *why.notes], why.cause
        if has_zonal_volume(pod_set.pod):
            notes.append("a volume that was provisioned in a zone is taken to stay there")
            if key is not None and not certainty.is_certain:
                at = Location(pod_set.ref, pod_set.pod.claims[0].path, "its pod can run only in this volume's zone")
                cause = "Its disk stays in the zone where it was made, and the pod can run only beside it."
                fixes = ("use storage that spans zones, or make sure that the other replicas can carry on without it",)
    elif pod_set.is_replaced and pod_set.spec.node_name:
        at = pod_set.at(("nodeName",), "each replacement is bound to this node")
        fixes, fate = ("remove nodeName, and let the scheduler choose",), "cannot move"
    elif pod_set.is_replaced:
        at = pod_set.at(("tolerations",), "this tolerates an unreachable node")
        fixes, fate = ("tolerate only the taints that it needs",), "can stay on it, or be sent back to it"
    else:
        at = Location(pod_set.ref, ("kind",), "no controller replaces a bare Pod")
        fixes, fate = ("run it under a Deployment",), "is gone for good"
    if shortfall.competitors:
        notes.append(f"it competes for what is left with {listed(shortfall.related) or 'its other pods'}; any may lose")
    return Issue(
        RULE,
        f"{loss}, {pods} {fate}",
        at,
        certainty.severity,
        related=shortfall.related,
        notes=(*notes, *certainty.notes),
        event=shortfall.event,
        nodes=tuple(analysis.plane.nodes.names(union(shortfall.domains.values()))),
        fixes=fixes,
        hedge=WILL_OR_MAY,
        evidence=shortfall,
        cause=cause,
    )


def loss_key(survive: str) -> str | None:
    """The label whose domains are lost; None for each node by itself."""
    return {"node": None, "zone": ZONE}.get(survive, survive)


def failover_issues(
    analysis: Analysis, survive: str, workloads: Collection[PodSet], *, merges: bool = False
) -> list[Issue]:
    """For those of the workloads that run today. `survive` is "node", "zone" or a label key."""
    key = loss_key(survive)
    running = {pod_set for pod_set in workloads if pod_set in analysis.running}
    is_unknown = key is not None and analysis.plane.nodes.is_unknown(key)
    if running and (is_unknown or not analysis.plane.nodes.topology(key).labelled):
        at = Location(next(pod_set.ref for pod_set in analysis.running if pod_set in running), ("kind",))
        lack = f"the inventory does not give the nodes' {key} label" if is_unknown else f"no node has the label {key}"
        return [Issue("not-checked", f"{lack}, so its loss is not checked", at, "warning")]
    shortfalls, issue_of = analysis.at_node_loss(key, running), partial(_issue, key=key, analysis=analysis)
    return list(merged_losses(shortfalls, issue_of) if merges else map(issue_of, shortfalls))


@check(RULE, needs=(INVENTORY, SURVIVE))
def no_failover(analysis: Analysis) -> Iterator[Issue]:
    for survive in dict.fromkeys(analysis.scenario.survive):
        yield from failover_issues(analysis, survive, analysis.running, merges=True)
