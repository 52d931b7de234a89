"""Workloads that fail only because another object is refused. They are listed with it, not reported again."""

from __future__ import annotations

from schedlint.checks.context import Context
from schedlint.kube.problem import Problem, has_error
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import Workload
from schedlint.scheduler.pod import Pod
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.controllers import pod_labels
from schedlint.simulation.diagnosis import Cause
from schedlint.simulation.failures import Failure


def awaited_refusal(failure: Failure, context: Context) -> ObjectRef | None:
    """The refused workload whose pods this one must follow."""
    diagnosis, world = failure.diagnosis, context.world
    leaders = [world.admitted_of[pod] for pod in diagnosis.parties]
    if diagnosis.cause is not Cause.AFFINITY or any(map(failure.run.placed, leaders)):
        return None
    for leader in leaders:
        is_refused = not leader.created or has_error(leader.problems)
        if leader.own and leader.desired and is_refused and leader is not failure.subject:
            return leader.ref
    for workload in context.options.refused.all(Workload):
        pod = Pod(workload.ref, pod_labels(workload), workload.spec)
        if all(term.selector.matches(pod) for term in diagnosis.pod.affinity):
            return workload.ref
    return None


def refused_reference(problem: Problem, context: Context) -> ObjectRef | None:
    """The object that a workload names, if it is missing because the API server refuses it."""
    return problem.missing if problem.missing and problem.missing in context.options.refused else None


def consequences(context: Context) -> dict[ObjectRef, tuple[ObjectRef, ...]]:
    found: dict[ObjectRef, dict[Admitted, None]] = {}
    for failure in context.failures if context.cluster else ():
        if cause := awaited_refusal(failure, context):
            found.setdefault(cause, {}).update(dict.fromkeys(failure.everyone))
    for admitted in context.world.own.values():
        for problem in admitted.problems:
            if cause := refused_reference(problem, context):
                found.setdefault(cause, {})[admitted] = None
    return {cause: tuple(each.ref for each in failing if each.ref != cause) for cause, failing in found.items()}
