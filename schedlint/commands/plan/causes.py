"""A failure in words."""

from schedlint.checks.disruption.no_failover import loss_key
from schedlint.checks.pending.explanation import RULED_OUT, explain
from schedlint.checks.phrases import domain_noun
from schedlint.commands.plan.failures import Failure
from schedlint.diagnostics.words import counted
from schedlint.effort import MOST_NODES_PLANNED
from schedlint.kube.quantity import PODS
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.plugins.node_resources_fit import ResourceConstraint
from schedlint.simulation.disruptions.outage import has_zonal_volume

_RULES = {
    Cause.ANTI_AFFINITY: "anti-affinity",
    Cause.AFFINITY: "pod affinity",
    Cause.SPREAD: "hard spread",
    Cause.MISSING_KEY: "topology key",
    Cause.PORTS: "host port",
    Cause.VOLUME: "volume",
    Cause.NODE_NAME: "nodeName",
}


def _occasion(failure: Failure) -> str:
    goal, shortfall = failure.goal, failure.shortfall
    if goal.during == "node loss":
        return f" after losing {domain_noun(loss_key(goal.survive))} {next(iter(shortfall.domains))}"
    if goal.during == "scale-up":
        return f", with {shortfall.pod_set.workload.title} at its maximum"
    return ", and one to roll" if goal.during == "rollout" else ""


def limit_text(failure: Failure) -> str:
    """What sets a count, from what fails with one node fewer: "memory after losing zone a"."""
    diagnosis, title = failure.shortfall.diagnosis, failure.shortfall.pod_set.workload.title
    if diagnosis and diagnosis.cause is Cause.NO_ROOM and isinstance(diagnosis.constraint, ResourceConstraint):
        resource = "the pod limit" if diagnosis.constraint.resource == PODS else diagnosis.constraint.resource
        return resource + (f" to roll {title}" if failure.goal.during == "rollout" else _occasion(failure))
    if diagnosis and diagnosis.cause in _RULES:
        return f"the {_RULES[diagnosis.cause]} of {title}{_occasion(failure)}"
    return f"a node for {title}{_occasion(failure)}"


def lasting_text(failure: Failure) -> tuple[str, list[str]]:
    """Why no count helps, with the details."""
    shortfall, pod_set = failure.shortfall, failure.shortfall.pod_set
    fate = {"rollout": "cannot be updated", "scale-up": "cannot reach its autoscaler's maximum"}.get(
        failure.goal.during, f"lacks {counted(shortfall.missing, 'pod')}{_occasion(failure)}"
    )
    lead = f"{pod_set.workload.title} {fate}"
    if shortfall.diagnosis is None:
        return f"{lead}: {shortfall.quota or 'nothing replaces its pod on another node'}", []
    cause = shortfall.diagnosis.cause
    is_stranded = (
        cause in (Cause.NO_MATCH, Cause.TAINT) or not shortfall.diagnosis.candidates & ~shortfall.diagnosis.gone
    )
    if failure.goal.during == "node loss" and is_stranded:
        is_tied = has_zonal_volume(pod_set.pod)
        return f"{lead}: {'its volume stays in that zone' if is_tied else 'every node that suits it is lost'}", []
    if cause in (Cause.TOO_BIG, Cause.NO_ROOM):
        is_largest = cause is Cause.NO_ROOM and len(failure.analysis.plane.nodes.nodes) >= MOST_NODES_PLANNED
        reason = f"{MOST_NODES_PLANNED:,} nodes have no room for it" if is_largest else "no node has room for its pod"
    else:
        reason = f"its {_RULES[cause]} leaves no node" if cause in _RULES else "no node suits it"
    why = explain(pod_set, shortfall.diagnosis, failure.analysis.plane)
    # The nodes that are ruled out are those of a trial, which nobody has.
    return f"{lead}: {reason}", [note for note in (why.cause, *why.notes) if note and not note.startswith(RULED_OUT)]
