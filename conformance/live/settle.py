"""Plays the kubelet, and waits until the cluster has nothing left to do."""

from __future__ import annotations

import time

from conformance.documents import Json
from conformance.live.client import RecordingError
from conformance.live.plane import ControlPlane, path_of
from conformance.live.snapshot import Snapshot, awaits_scheduler, terminating
from conformance.outcomes import is_whole

UNREACHABLE = "node.kubernetes.io/unreachable"
POLL_SECONDS = 0.25
QUIET_SECONDS = 0.5
QUIET_BEFORE_FAILURE_SECONDS = 1.5
LIMIT_SECONDS = 120


def settle(plane: ControlPlane) -> Json:
    """Return the workloads' rows once they are final.

    Success is final as soon as the controllers have caught up. A failure might be a retry that is not yet due, so
    whatever failed is made to try again, and the failure counts only if that changes nothing.
    """
    nodes = {node["metadata"]["name"] for node in plane.items("Node") if _reachable(node)}
    deadline = time.monotonic() + LIMIT_SECONDS
    retried_at, quiet = None, QUIET_SECONDS
    while True:
        snapshot = Snapshot.take(plane, _run_pods_until_quiet(plane, nodes, quiet, deadline))
        rows, due, quiet = snapshot.workloads(), next(snapshot.unfinished(), None), QUIET_SECONDS
        if due is None and all(map(is_whole, rows.values())):
            return rows
        if due is None and retried_at != _placement(snapshot):
            _retry(plane, snapshot)
            retried_at, quiet = _placement(snapshot), QUIET_BEFORE_FAILURE_SECONDS
        elif due is None and _scheduler_idle(plane, snapshot):
            return rows
        if time.monotonic() > deadline:
            raise RecordingError(f"never settled: {due or 'the scheduler is busy'}")


def _reachable(node: Json) -> bool:
    return all(taint["key"] != UNREACHABLE for taint in node["spec"].get("taints", []))


def _run_pods_until_quiet(plane: ControlPlane, nodes: set[str], quiet: float, deadline: float) -> list[Json]:
    before, changed = None, time.monotonic()
    while time.monotonic() < deadline + LIMIT_SECONDS / 10:
        asked = time.monotonic()
        pods = plane.items("Pod")
        acted = [_run_pod(plane, pod) for pod in pods if pod["spec"].get("nodeName") in nodes]
        state = {(pod["metadata"]["uid"], pod["metadata"]["resourceVersion"]) for pod in pods}
        if state != before or any(acted):
            before, changed = state, time.monotonic()
        elif asked - changed >= quiet:
            return pods
        time.sleep(POLL_SECONDS)
    raise RecordingError("never settled: the pods kept changing")


def _run_pod(plane: ControlPlane, pod: Json) -> bool:
    """Do what the pod's kubelet would, if anything. The uid keeps this off a successor of the same name."""
    this_pod = {"uid": pod["metadata"]["uid"]}
    if terminating(pod):
        plane.api.request("DELETE", path_of(pod), {"gracePeriodSeconds": 0, "preconditions": this_pod})
        return True
    if pod["status"]["phase"] == "Pending":
        since = "2020-01-01T00:00:00Z"  # long ago, so that minReadySeconds has passed
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": since}]}
        plane.api.request("PATCH", f"{path_of(pod)}/status", {"metadata": this_pod, "status": status})
        return True
    return False


def _placement(snapshot: Snapshot) -> set[tuple[str, str | None]]:
    return {(pod["metadata"]["uid"], pod["spec"].get("nodeName")) for pod in snapshot.pods}


def _retry(plane: ControlPlane, snapshot: Snapshot) -> None:
    """Cut short the back-off of controllers, and the five minutes after which the scheduler retries any pod."""
    for controller in snapshot.refused_controllers():
        plane.api.request("PATCH", path_of(controller), {"metadata": {"annotations": {"retry": str(time.time())}}})
    if any(map(awaits_scheduler, snapshot.pods)):
        plane.restart_scheduler()


def _scheduler_idle(plane: ControlPlane, snapshot: Snapshot) -> bool:
    waiting = sum(map(awaits_scheduler, snapshot.pods))
    if not waiting:
        return True
    if snapshot.is_preempting():
        return False
    queues = plane.scheduler_queues()
    return queues.get("unschedulable", 0) + queues.get("gated", 0) == waiting
