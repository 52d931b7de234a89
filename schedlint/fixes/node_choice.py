"""Proposes other nodes for a pod: by a toleration, by another label, or with no nodeName."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from schedlint.analysis.analysis import Analysis
from schedlint.checks.pending.plugins.attempt import FailedAttempt
from schedlint.checks.pending.plugins.node_affinity import unmet_requirements
from schedlint.checks.pending.plugins.taint_toleration import blocking_taints
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.spelling import nearest
from schedlint.documents.fields import items_at
from schedlint.fixes.candidates import FixCandidates, one_of, spec_edit
from schedlint.kube.changes import Change, Sacrifice
from schedlint.kube.labels import ARCH, CONTROL_PLANE, MASTER, OS, REGION, REPLACED_BY, USUAL_VALUES, ZONE
from schedlint.kube.nodes import Node
from schedlint.kube.refs import FieldPath
from schedlint.kube.selectors import Requirement
from schedlint.kube.taints import ARM_TAINT, EFFECTS, UNREACHABLE, WINDOWS_TAINT, Taint
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.masks import first, members
from schedlint.scheduler.plugins.node_affinity import matching_nodes
from schedlint.scheduler.pod import Pod

_FEW_VALUES, _LOOSELY_ALIKE, _ALIKE = 3, 0.5, 0.75
_OF_ANY_NODE = (OS, ARCH, ZONE, REGION)  # asking for one of these says nothing of whose nodes a pod is for
_GPUS, _CONTROL_PLANE = "GPU nodes", "control-plane nodes"


def special_use(node: Node, pod: Pod) -> str:
    """What kind of node it is, if not one for this pod."""
    if CONTROL_PLANE in node.labels or MASTER in node.labels:
        return _CONTROL_PLANE
    gpus = [name for name, amount in node.allocatable.items() if amount and "gpu" in name]
    return _GPUS if gpus and not any(map(pod.requests.get, gpus)) else ""


def tolerations(attempt: FailedAttempt) -> Iterator[FixCandidates]:
    """A condition's taint is not for tolerating."""
    is_cause = attempt.diagnosis.cause is Cause.TAINT
    nodes = attempt.candidates if is_cause else matching_nodes(attempt.spec, attempt.index)
    changes = {}
    for _, tainted in blocking_taints(attempt.spec, attempt.index, nodes):
        taints = [taint for taint, _ in blocking_taints(attempt.spec, attempt.index, 1 << first(tainted))]
        if any(taint.is_transient or (taint.key.startswith("node-role.") and not is_cause) for taint in taints):
            continue
        written = len(attempt.pod_set.workload.spec.tolerations)
        edits = tuple(
            spec_edit(attempt.pod_set, ("tolerations", position), _toleration_for(taint))
            for position, taint in enumerate(taints, written)
        )
        text = f"add a toleration for {' and '.join(map(str, taints))}"
        rank, gives_up = _on_entering(attempt, taints, attempt.index.nodes[first(tainted)])
        changes[text] = Change("toleration", text, edits, gives_up=gives_up, rank=rank)
    for change in sorted(changes.values(), key=lambda change: change.rank)[:_FEW_VALUES]:
        yield one_of([change])


def _on_entering(attempt: FailedAttempt, taints: Sequence[Taint], node: Node) -> tuple[Sacrifice, str]:
    is_shut_out = attempt.diagnosis.cause is Cause.TAINT and not attempt.diagnosis.gone
    if is_shut_out and _is_meant_for(attempt, taints, node):
        return Sacrifice.NOTHING, "it then runs on the nodes that it asks for"
    kind = special_use(node, attempt.pod)
    if not kind and all(re.search("spot|preemptible", str(taint), re.IGNORECASE) for taint in taints):
        return Sacrifice.GUARANTEE, "its pods may then be on nodes that the cloud takes back at short notice"
    if ARM_TAINT in taints or WINDOWS_TAINT in taints:
        return Sacrifice.LAST_RESORT, f"its images must then also run on {'Arm' if ARM_TAINT in taints else 'Windows'}"
    return Sacrifice.LAST_RESORT, f"it then takes room on {kind or 'nodes'} that are kept for others"


def _is_meant_for(attempt: FailedAttempt, taints: Sequence[Taint], node: Node) -> bool:
    """Whether its author sent it there: by a label, by a device that it requests, or by a toleration that misses."""
    spec = attempt.spec
    terms = (requirement for term in spec.required_nodes or () for requirement in term.expressions)
    keys = {wanted.key for wanted in (*spec.selector_requirements, *terms) if wanted.operator in ("In", "Exists")}
    named = {toleration.key for toleration in attempt.pod_set.workload.spec.tolerations} | keys
    if any("/" in name and node.allocatable.get(name) for name in attempt.pod.requests):
        return True
    if all(taint.key in named or (taint == WINDOWS_TAINT and OS in keys) for taint in taints):
        return True
    is_chosen = any(REPLACED_BY.get(key, key) not in _OF_ANY_NODE and key in node.labels for key in keys)
    return is_chosen and not special_use(node, attempt.pod)


def _toleration_for(taint: Taint) -> dict[str, str]:
    match = {"operator": "Equal", "value": taint.value} if taint.value else {"operator": "Exists"}
    return {"key": taint.key, **match, "effect": taint.effect}


def labels(attempt: FailedAttempt) -> Iterator[FixCandidates]:
    if attempt.diagnosis.cause is Cause.NO_MATCH and not attempt.diagnosis.gone:
        for path, wanted, _ in unmet_requirements(attempt.pod_set.workload.spec, attempt.index, attempt.candidates):
            if wanted.operator == "In" and REPLACED_BY.get(wanted.key, wanted.key) != OS:
                yield from (one_of([change]) for change in _relabellings(attempt, path, wanted))
            elif wanted.operator == "In":  # an image for one system does not run on another
                respelt = (change for change in _relabellings(attempt, path, wanted) if not change.rank)
                yield one_of(list(respelt))
    if attempt.spec.node_name:
        yield _no_node_name(attempt.pod_set)


def _relabellings(attempt: FailedAttempt, path: FieldPath, wanted: Requirement) -> Iterator[Change]:
    pod_set, index, key, in_selector = attempt.pod_set, attempt.index, wanted.key, path[0] == "nodeSelector"
    if values := [value for value in index.topology(key).values if value not in wanted.values]:
        meant = nearest(wanted.values[0], values, _LOOSELY_ALIKE)
        for value in [meant] if meant else values if len(values) <= _FEW_VALUES else ():
            edit = spec_edit(pod_set, path, value) if in_selector else spec_edit(pod_set, (*path, "values"), [value])
            rank, gives_up = _on_moving(attempt, wanted, value)
            yield Change("label-value", f'ask for {key}: "{value}"', (edit,), gives_up=gives_up, rank=rank)
    elif meant := REPLACED_BY.get(key) or nearest(key, index.label_keys):
        renamed = (spec_edit(pod_set, path, None), spec_edit(pod_set, ("nodeSelector", meant), wanted.values[0]))
        edits = renamed if in_selector else (spec_edit(pod_set, (*path, "key"), meant),)
        yield Change("label-value", f"write {meant} for {key}", edits)


def _on_moving(attempt: FailedAttempt, wanted: Requirement, value: str) -> tuple[Sacrifice, str]:
    written, key = wanted.values[0], REPLACED_BY.get(wanted.key, wanted.key)
    is_real = written in attempt.index.topology(wanted.key).values or written in USUAL_VALUES.get(key, ())
    # One letter is all that tells two zones apart, and one digit two hosts.
    is_slip = key != ZONE and not re.search(r"\d", written) and nearest(written, [value], _ALIKE)
    if not is_real and (is_slip or written.lower() == value.lower()):
        return Sacrifice.NOTHING, ""
    if key == ARCH:
        return Sacrifice.GUARANTEE, f"its images must then be built for {value}"
    nodes = members(attempt.index.topology(wanted.key).by_value[value])
    kinds = {special_use(attempt.index.nodes[node], attempt.pod) for node in nodes}
    if all(kinds):
        return Sacrifice.LAST_RESORT, f"it then takes room on {min(kinds)} that are kept for others"
    return Sacrifice.GUARANTEE, f'it then does not get the "{written}" that it asked for'


def _no_node_name(pod_set: PodSet) -> FixCandidates:
    edit, gives_up = spec_edit(pod_set, ("nodeName",), None), "the scheduler then chooses the node"
    return one_of([Change("remove-field", "remove nodeName", (edit,), gives_up=gives_up, rank=Sacrifice.SLACK)])


def off_a_lost_node(pod_set: PodSet, analysis: Analysis) -> Iterator[FixCandidates]:
    """For pods that are bound to it, or that tolerate its being unreachable for good."""
    if pod_set.spec.node_name:
        yield _no_node_name(pod_set)
    written = items_at(analysis.document(pod_set.ref), *pod_set.workload.spec_path, "tolerations")
    kept = [
        entry
        for entry, toleration in zip(written, pod_set.workload.spec.tolerations, strict=False)
        if toleration.seconds is not None or not any(toleration.tolerates(Taint(UNREACHABLE, "", e)) for e in EFFECTS)
    ]
    if len(kept) < len(written):
        edit, text = spec_edit(pod_set, ("tolerations",), kept or None), "remove what tolerates an unreachable node"
        gives_up = "its pods then keep off every taint that no other toleration names"
        yield one_of([Change("toleration", text, (edit,), gives_up=gives_up, rank=Sacrifice.GUARANTEE)])
