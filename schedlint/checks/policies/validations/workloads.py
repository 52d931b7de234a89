"""Validations of objects and containers."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from schedlint.analysis.analysis import Analysis
from schedlint.cel.messages import INDEXED, ITERATED, Read
from schedlint.checks.catalogue import Rule
from schedlint.checks.policies.matching import Matcher, needs_inventory_note
from schedlint.checks.policies.placement import at_node_rules
from schedlint.checks.policies.validations.judging import PolicyJudge
from schedlint.checks.policies.validations.nodes import ReachableNodes
from schedlint.checks.policies.validations.program import CompiledValidation, validations_of
from schedlint.checks.policies.validations.variables import WorkloadVariables, object_of, written_autoscaler
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.words import counted
from schedlint.kube.pods import containers_of
from schedlint.kube.refs import FieldPath, ObjectRef

_OF_THE_POD = {"pod", "container", "nodes"}


def issues_under(policy: Rule, matcher: Matcher, analysis: Analysis) -> Iterator[Issue]:
    validations, workloads = validations_of(policy), matcher.workloads()
    if workloads and not analysis.cluster and any("nodes" in one.test.names for one in validations):
        reason = f"`nodes` needs an inventory, for {counted(len(workloads), 'workload')}"
        yield needs_inventory_note(policy, reason, workloads[0].ref)
        validations = [one for one in validations if "nodes" not in one.test.names]
    nodes, judge = ReachableNodes(analysis.plane), PolicyJudge(policy, analysis.plane.state.evaluator)
    for pod_set in workloads:
        variables = WorkloadVariables(pod_set, analysis, nodes)
        for path, container in containers_of(pod_set.spec) if policy.of == "container" else [((), None)]:
            name = f'container "{container.name}": ' if container else ""
            for validation in validations:
                at = _place(_last_read(validation, "container" if container else ""), pod_set, path)
                if container and container.injected_by:
                    at = pod_set.at(("containers",), f"{container.injected_by} adds it to these", on_key=True)
                issue = judge.issue(validation, partial(variables.lookup, path), at, name)
                if issue and issue.severity is None:
                    issue = _explained(issue._replace(severity=policy.severity), validation, pod_set, analysis)
                if issue:
                    yield issue
    for ref in matcher.other_objects() if policy.of == "object" else ():
        lookup = partial(_without_pods, ref, analysis)
        for validation in validations:
            at = Location(ref, _fields(_last_read(validation))[1:] or ("metadata", "name"))
            if issue := judge.issue(validation, lookup, at):
                yield issue


def _without_pods(ref: ObjectRef, analysis: Analysis, name: str, _reads: Sequence[Read]) -> Any:
    return object_of(ref, analysis) if name == "object" else None


def _explained(issue: Issue, validation: CompiledValidation, pod_set: PodSet, analysis: Analysis) -> Issue:
    """With what the user did not write in the workload."""
    reads, scaler = validation.test.reads, written_autoscaler(pod_set, analysis)
    bounds = [read.path[1:] for read in reads if read.path[0] in ("replicas", "autoscaler")]
    if scaler and bounds:
        path = scaler.maximum_path if bounds[-1] in (("max",), ("maxReplicas",)) else scaler.minimum_path
        if scaler.ref in analysis.scenario.manifests:
            issue = issue._replace(also=(Location(scaler.ref, path, "its autoscaler sets the count"),))
        else:
            issue = issue._replace(notes=(f"{scaler.ref}, in the inventory, sets the count", *issue.notes))
    if any("resources" in read.path and read.path[0] != "object" for read in reads):
        issue = issue._replace(notes=(*pod_set.defaults, *issue.notes))
    if _OF_THE_POD.isdisjoint(validation.test.names):
        return issue
    doubts = [f"{mutation.name} may change these pods" for mutation in pod_set.unmodelled]
    if (pod_set.workload.operated or pod_set.mesh) and any(read.path[:2] == ("pod", "metadata") for read in reads):
        doubts.append(f"{pod_set.mesh or 'its operator'} adds labels and annotations to its pods")
    return issue.doubted(doubts)


def _last_read(validation: CompiledValidation, variable: str = "") -> tuple[str, ...]:
    """The field at fault, as far as that can be told: conditions come first in an expression, and the demand last."""
    reads = [read for read in validation.test.reads if read.path[0] == variable] or validation.test.reads
    return reads[-1].path if reads else (variable or "object",)


def _fields(path: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(takewhile(lambda step: step not in (ITERATED, INDEXED), path))


def _place(read: tuple[str, ...], pod_set: PodSet, container: FieldPath) -> Location:
    (variable, *fields), workload = _fields(read), pod_set.workload
    if variable == "container":
        return pod_set.at((*container, *fields))
    if variable == "pod":
        return Location(pod_set.ref, (*workload.spec_path[:-1], *fields))
    if variable == "nodes":
        return at_node_rules(pod_set)
    if variable in ("replicas", "autoscaler") and workload.replicas_written:
        return pod_set.at_replicas()
    return Location(pod_set.ref, tuple(fields) if variable == "object" and fields else ("metadata", "name"))
