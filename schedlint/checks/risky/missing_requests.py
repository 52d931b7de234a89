"""A container that requests no cpu or no memory."""

from __future__ import annotations

from collections.abc import Iterator

from schedlint.checks.context import Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.phrases import listed
from schedlint.checks.written.subject import workload_check
from schedlint.kube.pods import Container, PodSpec, containers_of
from schedlint.kube.problem import FieldPath
from schedlint.kube.quantity import CPU, MEMORY
from schedlint.kube.requests import qos_class
from schedlint.simulation.admitted import Admitted
from schedlint.source.fields import dig, text_at

RULE = "missing-requests"


def check(admitted: Admitted, context: Context) -> Iterator[Finding]:
    workload, spec = admitted.workload, admitted.pod.spec
    if any("resources" in unknown.path for unknown in workload.unknowns) or _is_refused_for_it(admitted, context):
        return
    gaps = list(_gaps(spec))
    if not gaps:
        return
    document = context.document(workload.ref)
    at, *also = (
        Location(workload.ref, _nearest(document, (*workload.spec_path, *path)), f"no {' or '.join(names)} request")
        for path, _, names in gaps
    )
    containers = listed(f'"{container.name}"' for _, container, _ in gaps)
    missing = [name for name in (CPU, MEMORY) if any(name in names for _, _, names in gaps)]
    notes = ["the scheduler counts that as 0, and so can fill a node past what it can run"]
    if qos_class(spec) == "BestEffort":
        notes.append("the pods are BestEffort, the first to be evicted when a node runs short")
    who = f"container {containers} requests" if len(gaps) == 1 else f"containers {containers} request"
    yield Finding(
        RULE,
        f"{who} no {' or '.join(missing)}",
        at,
        # A chart's test is no part of what is installed.
        "note" if text_at(document, "metadata", "annotations", "helm.sh/hook").startswith("test") else None,
        also=tuple(also[:3]),
        notes=tuple(notes),
        fixes=(f"set {' and '.join(missing)} under resources.requests, or give the namespace a LimitRange",),
    )


def _gaps(spec: PodSpec) -> Iterator[tuple[FieldPath, Container, list[str]]]:
    """An ordinary init container is left out: it runs alone, within what the others request."""
    for path, container in containers_of(spec):
        keeps_running = path[0] == "containers" or container.sidecar
        if keeps_running and not (CPU in container.requests and MEMORY in container.requests):
            supplied = {*container.requests, *container.limits, *spec.requests, *spec.limits}
            if names := [name for name in (CPU, MEMORY) if name not in supplied]:
                yield path, container, names


def _nearest(document: object, container: FieldPath) -> FieldPath:
    fields = ((*container, "resources", "requests"), (*container, "resources"))
    return next((field for field in fields if dig(document, *field)), (*container, "name"))


def _is_refused_for_it(admitted: Admitted, context: Context) -> bool:
    """A quota that demands a request refuses the pods, and that finding says so."""
    unstated = context.world.ledger.unstated.get(admitted, ())
    return context.options.enabled("quota-exceeded") and any(not each.name.startswith("limits.") for each in unstated)


CHECKS = (workload_check(RULE, check, lambda spec: any(_gaps(spec))),)
