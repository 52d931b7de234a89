"""Whether the scheduler that a pod names exists, and is one that the model follows."""

from __future__ import annotations

from schedlint.kube.cluster import Cluster
from schedlint.kube.pods import DEFAULT_SCHEDULER
from schedlint.kube.problem import FieldPath, Problem, Severity
from schedlint.kube.spelling import nearest
from schedlint.kube.workloads import Unknown
from schedlint.simulation.admitted import Admitted


def find_scheduler(admitted: Admitted, cluster: Cluster) -> None:
    """Where it is not, the workload gets an unknown or a problem."""
    spec = admitted.pod.spec
    name, path = spec.scheduler_name, (*admitted.workload.spec_path, "schedulerName")
    if spec.node_name or admitted.unknowns:
        return
    if reason := admitted.pod.profile.unmodelled:
        admitted.unknowns += (Unknown(path, reason),)
    elif name in cluster.profiles or name == DEFAULT_SCHEDULER:
        return
    elif name in (cluster.schedulers or ()):
        admitted.unknowns += (Unknown(path, f'scheduler "{name}" is not modelled'),)
    else:
        admitted.problems += (_unknown_scheduler(name, path, cluster),)


def _unknown_scheduler(name: str, path: FieldPath, cluster: Cluster) -> Problem:
    meant = nearest(name, [DEFAULT_SCHEDULER, *(cluster.schedulers or ()), *cluster.profiles])
    severity: Severity
    if cluster.schedulers is not None:
        severity, message = "error", f'no scheduler is named "{name}", so its pods stay Pending, without any event'
    else:
        severity = "warning" if meant else "note"
        message = f'nothing declares a scheduler "{name}"; unless one runs, its pods stay Pending'
    fix = f'did you mean "{meant}"?' if meant else "remove schedulerName, or list it under `schedulers`"
    return Problem("unknown-scheduler", message, path, severity, "no such scheduler", fixes=(fix,))
