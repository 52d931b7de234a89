"""NodeResourcesFit: a pod that is too big for any node, or for what is left of them."""

from collections.abc import Iterator, Sequence

from schedlint.checks.pending.plugins.attempt import (
    Explanation,
    FailedAttempt,
    also_in_the_way,
    detail,
    explain_constraint,
)
from schedlint.checks.phrases import agreeing, amount_of, compared, workload_called
from schedlint.diagnostics.issue import Location
from schedlint.diagnostics.words import span
from schedlint.kube.pods import Container, PodSpec, containers_of
from schedlint.kube.quantity import MILLI, PODS, describe_quantity, rounded_quantity
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.kube.requests import container_requests, pod_level_requests
from schedlint.scheduler.cycle import Cycle
from schedlint.scheduler.framework import Cause
from schedlint.scheduler.masks import members
from schedlint.scheduler.plugins.node_resources_fit import ResourceConstraint
from schedlint.simulation.diagnosis import largest_holders, parties_to


def largest_request(spec: PodSpec, resource: str) -> tuple[FieldPath, Container]:
    written = (pair for pair in containers_of(spec) if not pair[1].injected_by)
    return max(written, key=lambda pair: container_requests(pair[1]).get(resource, 0))


def request_at(attempt: FailedAttempt, resource: str, label: str) -> Location:
    written = attempt.pod_set.workload.spec
    if resource in written.requests or resource in written.limits:
        return attempt.at(("resources", "requests" if resource in written.requests else "limits", resource), label)
    if resource == PODS or not written.containers:
        return attempt.at((), label)
    path, container = largest_request(written, resource)
    side = "limits" if resource in container.limits and resource not in container.requests else "requests"
    return attempt.at((*path, "resources", side, resource), label)


def request_arithmetic(attempt: FailedAttempt, resource: str) -> Iterator[str]:
    """How the pod's request comes about, where that is more than one written number."""
    spec, parts = attempt.spec, list[str]()
    for (field, _), container in containers_of(spec):
        if amount := container_requests(container).get(resource):
            init_role = "sidecar " if container.sidecar else "init container "
            role = init_role if field == "initContainers" else ""
            role = f"{container.injected_by}'s {role}" if container.injected_by else role
            parts.append(f'{role}"{container.name}" {describe_quantity(resource, amount)}')
    if amount := pod_level_requests(spec).get(resource):
        parts = [f"pod-level {describe_quantity(resource, amount)}"]
    if amount := spec.overhead.get(resource):
        parts.append(f"RuntimeClass overhead {describe_quantity(resource, amount)}")
    if len(parts) > 1:
        total = describe_quantity(resource, attempt.pod.requests[resource])
        yield f"the pod's {resource} request is {total}, from {', '.join(parts)}"
        if any(
            not container.sidecar and resource in container_requests(container) for container in spec.init_containers
        ):
            yield "init containers run one at a time, so the pod needs the larger of its start-up and its running total"
    for container in attempt.pod_set.workload.spec.all_containers:
        if resource in container.limits and resource not in container.requests:
            yield f'container "{container.name}" has no {resource} request, so its limit is its request'


@explain_constraint.register(ResourceConstraint)
def _resource(constraint: ResourceConstraint, attempt: FailedAttempt) -> Explanation:
    return (_too_big if attempt.diagnosis.cause is Cause.TOO_BIG else _no_room)(constraint.resource, attempt)


def _too_big(resource: str, attempt: FailedAttempt) -> Explanation:
    capacity = attempt.index.capacity(resource)
    largest = max(members(attempt.candidates), key=capacity.__getitem__)
    wanted, most = compared(resource, attempt.pod.requests[resource], max(0, capacity[largest]))
    if capacity[largest] > 0:
        node = attempt.index.nodes[largest]
        which = node.name if attempt.pod.pinned else f"the largest node that it can use, {node.name},"
        about = "about " if node.machine and resource not in node.machine.stated else ""
        of_what = "left after `reserved`" if resource in node.reserved else "for pods"
        offer = f"{which} has {about}{most} {of_what}"
    else:
        offer = "no node that it can use has any"
    return Explanation(
        "request-exceeds-node",
        request_at(attempt, resource, "too much even for an empty node"),
        tuple(request_arithmetic(attempt, resource)),
        ("ask for less, or add a larger node",),
        cause=f"It needs {amount_of(resource, wanted)}; {offer}.",
    )


def _shares(resource: str, holders: Sequence[tuple[ObjectRef, int]], beside: ObjectRef) -> str:
    """Such as `api holds 7.5 and web 2`."""
    shares = [(workload_called(owner, beside), rounded_quantity(resource, amount)) for owner, amount in holders]
    return " and ".join(f"{name} {'' if number else 'holds '}{amount}" for number, (name, amount) in enumerate(shares))


def _no_room(resource: str, attempt: FailedAttempt) -> Explanation:
    diagnosis, short = attempt.diagnosis, attempt.rejected
    wanted, most = compared(resource, attempt.pod.requests[resource], max(0, diagnosis.most_free))
    need, nodes = amount_of(resource, wanted), attempt.nodes(short)
    if resource == PODS:
        need, cause = "a pod slot", f"A node runs only so many pods, and no slot is left on {nodes}."
    else:
        which = nodes if short.bit_count() == 1 else f"the emptiest of {nodes}"
        offer = f"{which} has {most} free" if diagnosis.most_free > 0 else f"none is free on {nodes}"
        cause = f"It needs {need}; {offer}."
    if diagnosis.holders:
        capacity = attempt.index.capacity(resource)
        total = rounded_quantity(resource, sum(capacity[node] for node in members(short)))
        shares = _shares(resource, diagnosis.holders, attempt.pod_set.ref)
        cause += f" Of {agreeing(short, 'its', 'their')} {total}, {shares}."
    return Explanation(
        "insufficient-capacity",
        request_at(
            attempt, resource, "no node has a pod slot left" if resource == PODS else "no node has this much free"
        ),
        (*request_arithmetic(attempt, resource), *also_in_the_way(attempt)),
        ("ask for less, or add nodes",),
        f"each replica needs {need}",
        cause,
    )


@detail.register(ResourceConstraint)
def _resources_detail(constraint: ResourceConstraint, cycle: Cycle, nodes: int) -> str:
    name, state, numbers = constraint.resource, cycle.state, members(nodes)
    capacities = [state.nodes.capacity(name)[node] for node in numbers]
    if name == PODS:
        return f"all {span(capacity // MILLI for capacity in capacities)} pod slots are taken"
    is_too_small = not nodes & ~constraint.fixed
    offers = capacities if is_too_small else [state.free[name][node] for node in numbers]
    wanted, most = compared(name, cycle.pod.requests[name], max(0, *offers))
    needs = f"needs {amount_of(name, wanted)}"
    if not any(capacities):
        return f"{needs}; there is none"
    if is_too_small:
        return f"{needs}; even an empty node has only {most}"
    text = f"{needs}; {'the emptiest' if numbers[1:] else 'the node'} has {most if max(offers) > 0 else 'none'} free"
    if holders := largest_holders(name, nodes, parties_to(constraint, nodes, state), state):
        total = rounded_quantity(name, sum(capacities))
        text += f"; of {agreeing(nodes, 'its', 'their')} {total}, {_shares(name, holders, cycle.pod.owner)}"
    return text
