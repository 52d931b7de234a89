"""From a diagnosis to a finding's location, notes and advice, whichever event left the pod without a node."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from schedlint.checks.pending import node_causes, pod_causes, pool_causes, resource_causes, volume_causes
from schedlint.checks.pending.scene import Explanation, Scene
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.diagnosis import Cause, Diagnosis
from schedlint.simulation.world import World

_EXPLAINERS: Mapping[Cause, Callable[[Scene], Explanation]] = {
    Cause.NODE_NAME: node_causes.node_name,
    Cause.NO_MATCH: node_causes.no_match,
    Cause.TAINT: node_causes.taint,
    Cause.CORDON: node_causes.cordon,
    Cause.TOO_BIG: resource_causes.too_big,
    Cause.NO_ROOM: resource_causes.no_room,
    Cause.MISSING_KEY: pod_causes.missing_key,
    Cause.PORTS: pod_causes.ports,
    Cause.ANTI_AFFINITY: pod_causes.anti_affinity,
    Cause.AFFINITY: pod_causes.affinity,
    Cause.VOLUME: volume_causes.volume,
    Cause.SPREAD: pod_causes.spread,
    Cause.SCORING: pod_causes.scoring,
    Cause.MIXED: pod_causes.mixed,
}


def explain(admitted: Admitted, diagnosis: Diagnosis, world: World) -> Explanation:
    scene = Scene(admitted, diagnosis, world)
    if exhausted := pool_causes.pool_exhausted(scene):
        return exhausted
    if not diagnosis.candidates:
        return pool_causes.no_pool(scene)
    found = _EXPLAINERS[diagnosis.cause](scene)
    notes = [*found.notes, *admitted.defaults, *pool_causes.refusals(scene)]
    if scene.spec.node_name and diagnosis.cause is not Cause.NODE_NAME:
        notes.append(f"nodeName skips the scheduler, but the kubelet of {scene.spec.node_name} refuses the pod")
        found = found._replace(rule="node-name-unusable")
    elif diagnosis.cause not in (Cause.NODE_NAME, Cause.NO_MATCH, Cause.TAINT) and not admitted.is_daemon:
        notes += node_causes.ruled_out(scene)
    if admitted.is_daemon and diagnosis.cause is not Cause.NODE_NAME:
        notes.append("a DaemonSet's pod is tied to its node, so this is about the first node that is left without one")
        found = found._replace(fixes=("resolve it on each node, or keep the DaemonSet off those nodes",))
    if world.nodes.standby & diagnosis.candidates:
        notes.append("this counts the pools at their maximum")
    return found._replace(notes=tuple(notes))
