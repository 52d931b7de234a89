"""Findings about objects that the cluster already has."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Check, Context
from schedlint.checks.finding import Finding, Location
from schedlint.kube.governance import PriorityClass
from schedlint.kube.objects import KubeObject
from schedlint.kube.problem import FieldPath
from schedlint.kube.selectors import LabelSelector
from schedlint.kube.words import counted
from schedlint.kube.workloads import Workload
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.running import schedules_alike

_FIXED_SELECTOR = ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet")


def for_update(finding: Finding, admitted: Admitted, message: str | None = None) -> Finding:
    """Where the old pods keep running, it is only the update, or the next replacement, that fails."""
    update = admitted.update
    if update is None or not update.stays_whole or finding.severity == "note":
        return finding
    is_now = update.changed and admitted.is_updated_in_place
    lead = "this update stalls" if is_now else "its pods cannot be updated or replaced"
    return finding._replace(
        message=f"{lead}: {message or finding.message}",
        severity=finding.severity if is_now else "warning",
        outcome="rollout-stalls",
        notes=(
            *finding.notes,
            f"by the inventory it has {counted(update.existing, 'pod')} already, which this does not stop",
        ),
    )


def _requirements(selector: LabelSelector | None) -> set[object]:
    return set(selector.requirements) if selector else set()


def _immutable_changes(old: KubeObject | None, new: KubeObject) -> Iterator[FieldPath]:
    if isinstance(old, PriorityClass) and isinstance(new, PriorityClass):
        if old.value != new.value:
            yield ("value",)
        if old.preemption_policy != new.preemption_policy:
            yield ("preemptionPolicy",)
    if not (isinstance(old, Workload) and isinstance(new, Workload)) or new.unknowns:
        return
    kind = new.ref.kind
    if kind in _FIXED_SELECTOR and old.selector and _requirements(old.selector) != _requirements(new.selector):
        yield ("spec", "selector")
    if kind == "StatefulSet" and old.claim_templates != new.claim_templates:
        yield ("spec", "volumeClaimTemplates")
    if kind == "StatefulSet" and old.ordered != new.ordered:
        yield ("spec", "podManagementPolicy")
    if kind == "Job" and not old.idle and not schedules_alike(old, new.spec, new.pod_labels):
        yield ("spec", "template")


def immutable_fields(context: Context) -> Iterator[Finding]:
    """A warning, since a tool may delete the object and create it again."""
    earlier = context.world.cluster.objects
    for value in context.manifests:
        for path in _immutable_changes(earlier.get(type(value), value.ref), value) if value.ref in earlier else ():
            yield Finding(
                "invalid-field",
                f"{path[-1]} cannot be changed once the object exists, so this update is refused",
                Location(value.ref, path, "the cluster's differs"),
                "warning",
                fixes=("keep it as it is, or delete the object and create it again",),
            )


def second_default(context: Context) -> Iterator[Finding]:
    """Two that are created together can both get past the check, so that is a warning."""
    defaults = [each.ref for each in context.world.objects.all(PriorityClass) if each.global_default]
    for ref in defaults[1:]:
        if ref in context.manifests and ref not in context.world.cluster.objects:
            yield Finding(
                "invalid-field",
                f"{defaults[0]} is the global default already, and there can be only one",
                Location(ref, ("globalDefault",)),
                "warning" if defaults[0] in context.manifests else "error",
                fixes=("take globalDefault off one of them",),
            )


CHECKS = (Check(("invalid-field",), immutable_fields, needs_inventory=True), Check(("invalid-field",), second_default))
