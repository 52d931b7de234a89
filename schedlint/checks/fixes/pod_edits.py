"""Proposes edits to a pod's spec."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.api.values.pods import PREFERRED, REQUIRED
from schedlint.checks.context import Context
from schedlint.checks.fixes.ladder import Ladder, one_of
from schedlint.checks.pending.node_causes import blocking_taints, toleration_for, unmet_requirements
from schedlint.checks.pending.resource_causes import largest_request
from schedlint.checks.pending.scene import Scene
from schedlint.checks.sites import spread_path
from schedlint.checks.written.node_labels import REPLACED_BY
from schedlint.kube.changes import Change, FieldEdit
from schedlint.kube.problem import FieldPath
from schedlint.kube.quantity import CPU, MEMORY, MILLI, format_quantity
from schedlint.kube.requests import container_requests
from schedlint.kube.selectors import Requirement
from schedlint.kube.spelling import nearest
from schedlint.scheduler.masks import first
from schedlint.scheduler.plugins import inter_pod_affinity, node_affinity
from schedlint.scheduler.pod import Spread, Term
from schedlint.simulation.diagnosis import Cause
from schedlint.source.fields import dig

_SMALLEST_STEP = {CPU: 10, MEMORY: 16 * 2**20 * MILLI}
_FEW_VALUES, _MOST_STEPS, _LOOSELY_ALIKE = 3, 64, 0.5


def edit(scene: Scene, path: FieldPath, value: object) -> FieldEdit:
    return FieldEdit(scene.admitted.ref, (*scene.admitted.workload.spec_path, *path), value)


def tolerations(scene: Scene) -> Iterator[Ladder]:
    """A condition's taint is not for tolerating, nor the control plane's unless the pod was sent there."""
    is_sent = scene.diagnosis.cause is Cause.TAINT
    nodes = scene.candidates if is_sent else node_affinity.matching(scene.spec, scene.index)
    changes = {}
    for _, tainted in blocking_taints(scene.spec, scene.index, nodes):
        taints = [each for each, _ in blocking_taints(scene.spec, scene.index, 1 << first(tainted))]
        if not any(each.is_passing or (each.key.startswith("node-role.") and not is_sent) for each in taints):
            written = len(scene.admitted.workload.spec.tolerations)
            edits = tuple(edit(scene, ("tolerations", written + n), toleration_for(t)) for n, t in enumerate(taints))
            text = f"add a toleration for {' and '.join(map(str, taints))}"
            changes[text] = Change("toleration", text, edits)
    yield one_of(list(changes.values())[:_FEW_VALUES])


def _relabellings(scene: Scene, path: FieldPath, wanted: Requirement) -> Iterator[Change]:
    index, key, in_selector = scene.index, wanted.key, path[0] == "nodeSelector"
    if values := [value for value in index.topology(key).values if value not in wanted.values]:
        meant = nearest(wanted.values[0], values, _LOOSELY_ALIKE)
        few = values if len(values) <= _FEW_VALUES else []
        for value in [meant] if meant else few:
            change = edit(scene, path, value) if in_selector else edit(scene, (*path, "values"), [value])
            yield Change("label-value", f'ask for {key}: "{value}"', (change,))
    elif meant := REPLACED_BY.get(key) or nearest(key, index.label_keys):
        edits = (edit(scene, path, None), edit(scene, ("nodeSelector", meant), wanted.values[0]))
        yield Change(
            "label-value", f"write {meant} for {key}", edits if in_selector else (edit(scene, (*path, "key"), meant),)
        )


def labels(scene: Scene) -> Iterator[Ladder]:
    if scene.diagnosis.cause is Cause.NO_MATCH:
        unmet = unmet_requirements(scene.admitted.workload.spec, scene.index, scene.candidates)
        yield one_of([each for path, r, _ in unmet if r.operator == "In" for each in _relabellings(scene, path, r)])
    if scene.spec.node_name:
        yield one_of([Change("remove-field", "remove nodeName", (edit(scene, ("nodeName",), None),))])


def taints_policy(scene: Scene) -> Iterator[Ladder]:
    spread = scene.subject
    if isinstance(spread, Spread) and spread.position is not None and not spread.rule.honor_taints:
        change = edit(scene, (*spread_path(spread), "nodeTaintsPolicy"), "Honor")
        if scene.index.repelling(scene.spec.tolerations):
            yield one_of([Change("taints-policy", "set nodeTaintsPolicy: Honor on the spread constraint", (change,))])


def softening(scene: Scene, context: Context) -> Iterator[Ladder]:
    rule, constraint = scene.subject, scene.diagnosis.constraint
    if isinstance(rule, Spread) and rule.position is not None:
        path = spread_path(rule)
        edits = (edit(scene, (*path, "whenUnsatisfiable"), "ScheduleAnyway"), edit(scene, (*path, "minDomains"), None))
        text = "set whenUnsatisfiable: ScheduleAnyway" + (", with no minDomains" if rule.rule.min_domains > 1 else "")
        yield one_of([Change("prefer", text, edits)])
    elif isinstance(rule, Term) and constraint and constraint.reason != inter_pod_affinity.REPELLED:
        repels = constraint.reason == inter_pod_affinity.REPELS
        path = ("affinity", "podAntiAffinity" if repels else "podAffinity")
        written = dig(context.document(scene.admitted.ref), *scene.admitted.workload.spec_path, *path) or {}
        required = list(written.get(REQUIRED) or ())
        softened = [required.pop(rule.position)] if repels and required else [required.pop() for _ in list(required)]
        preferred = [*(written.get(PREFERRED) or ()), *({"weight": 100, "podAffinityTerm": each} for each in softened)]
        edits = (edit(scene, (*path, REQUIRED), required or None), edit(scene, (*path, PREFERRED), preferred))
        yield one_of([Change("prefer", f"make the {'anti-' if repels else ''}affinity preferred", edits)])


def smaller_request(scene: Scene) -> Iterator[Ladder]:
    resource, spec = scene.subject, scene.spec
    if not isinstance(resource, str) or resource not in _SMALLEST_STEP or spec.requests or spec.limits:
        return
    path, container = largest_request(spec, resource)
    asked, step = container_requests(container).get(resource, 0), _SMALLEST_STEP[resource]
    for factor in (5, 2, 5, 2, 5, 2) if resource == CPU else (2,) * 16:
        step *= factor if asked // step > _MOST_STEPS else 1
    amounts = range((asked - 1) // step * step, 0, -step)

    def rung(number: int) -> Change:
        amount = format_quantity(resource, amounts[number])
        text = f'request at most {amount} {resource} in container "{container.name}"'
        return Change("request", text, (edit(scene, (*path, "resources", "requests", resource), amount),))

    yield Ladder(len(amounts), rung, is_monotone=True)
