"""Explains a pod that is too big for any node, or for what is left of them."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.finding import Location
from schedlint.checks.pending.scene import Explanation, Scene
from schedlint.kube.pods import Container, PodSpec, containers_of
from schedlint.kube.problem import FieldPath
from schedlint.kube.quantity import PODS, describe_quantity
from schedlint.kube.requests import container_requests, pod_level_requests
from schedlint.scheduler.masks import members


def largest_request(spec: PodSpec, resource: str) -> tuple[FieldPath, Container]:
    return max(containers_of(spec), key=lambda pair: container_requests(pair[1]).get(resource, 0))


def request_at(scene: Scene, resource: str, label: str) -> Location:
    written = scene.admitted.workload.spec
    if resource in written.requests or resource in written.limits:
        return scene.at(("resources", "requests" if resource in written.requests else "limits", resource), label)
    if resource == PODS or not written.containers:
        return scene.at((), label)
    path, container = largest_request(written, resource)
    side = "limits" if resource in container.limits and resource not in container.requests else "requests"
    return scene.at((*path, "resources", side, resource), label)


def request_arithmetic(scene: Scene, resource: str) -> Iterator[str]:
    """How the pod's request comes about, where that is more than one written number."""
    spec, parts = scene.spec, list[str]()
    for (field, _), container in containers_of(spec):
        if amount := container_requests(container).get(resource):
            init_role = "sidecar " if container.sidecar else "init container "
            role = init_role if field == "initContainers" else ""
            parts.append(f'{role}"{container.name}" {describe_quantity(resource, amount)}')
    if amount := pod_level_requests(spec).get(resource):
        parts = [f"pod-level {describe_quantity(resource, amount)}"]
    if amount := spec.overhead.get(resource):
        parts.append(f"RuntimeClass overhead {describe_quantity(resource, amount)}")
    if len(parts) > 1:
        total = describe_quantity(resource, scene.pod.requests[resource])
        yield f"the pod's {resource} request is {total}, from {', '.join(parts)}"
        if any(not each.sidecar and resource in container_requests(each) for each in spec.init_containers):
            yield "an init container counts alone, with the sidecars listed before it, if that is more than the rest"
    for container in scene.admitted.workload.spec.all_containers:
        if resource in container.limits and resource not in container.requests:
            yield f'container "{container.name}" has no {resource} request, so its limit is its request'


def too_big(scene: Scene) -> Explanation:
    resource = str(scene.subject)
    capacity = scene.index.capacity(resource)
    largest = max(members(scene.candidates), key=capacity.__getitem__)
    wanted = f"the pod needs {describe_quantity(resource, scene.pod.requests[resource])} {resource}"
    if capacity[largest] > 0:
        most = describe_quantity(resource, capacity[largest])
        node = scene.index.nodes[largest]
        which = node.name if scene.pod.pinned else f"the largest node it can use, {node.name},"
        label = (
            f"{wanted}; {which} has {most} {'left after `reserved`' if resource in node.reserved else 'allocatable'}"
        )
    else:
        label = f"{wanted}; no node that it can use has any"
    notes = tuple(request_arithmetic(scene, resource))
    return Explanation(
        "request-exceeds-node", request_at(scene, resource, label), notes, ("ask for less, or add a larger node",)
    )


def no_room(scene: Scene) -> Explanation:
    resource, diagnosis = str(scene.subject), scene.diagnosis
    short = next(nodes for constraint, nodes in diagnosis.obstacles if constraint is diagnosis.constraint)
    wanted = describe_quantity(resource, scene.pod.requests[resource])
    if resource == PODS:
        label, per_replica = f"no pod slot is left on {scene.nodes(short)}", "each replica takes a pod slot"
    else:
        most = describe_quantity(resource, max(0, diagnosis.most_free))
        label = f"the most {resource} left on {scene.nodes(short)} is {most}"
        per_replica = f"each replica needs {wanted} {resource}"
    notes = list(request_arithmetic(scene, resource))
    if scene.others:
        notes.append(f"{resource} there is also taken by {scene.others_named}")
    if resource != PODS and scene.admitted.desired == 1:
        label = f"the pod needs {wanted} {resource}; {label}"
    at = request_at(scene, resource, label)
    return Explanation("insufficient-capacity", at, tuple(notes), ("ask for less, or add nodes",), per_replica)
