"""A container that requests no cpu or no memory."""

from collections.abc import Iterable, Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.check import check
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, Location
from schedlint.diagnostics.words import listed
from schedlint.documents.fields import dig, text_at
from schedlint.kube.pods import Container, PodSpec, containers_of
from schedlint.kube.quantity import CPU, MEMORY
from schedlint.kube.refs import FieldPath
from schedlint.kube.requests import qos_class
from schedlint.kube.workloads import Workload

RULE = "missing-requests"


def _has_gaps(spec: PodSpec) -> bool:
    return any(_gaps(spec))


@check(RULE, per="pod set", when=_has_gaps)
def missing_requests(pod_set: PodSet, analysis: Analysis) -> Iterable[Issue]:
    return () if _is_refused_for_it(pod_set, analysis) else _issues(pod_set, analysis)


@check(RULE, per="pod set", when=_has_gaps, unless="quota-exceeded")
def missing_requests_under_quota(pod_set: PodSet, analysis: Analysis) -> Iterable[Issue]:
    return _issues(pod_set, analysis) if _is_refused_for_it(pod_set, analysis) else ()


def _issues(pod_set: PodSet, analysis: Analysis) -> Iterator[Issue]:
    workload, spec = pod_set.workload, pod_set.spec
    if any("resources" in unknown.path for unknown in workload.unknowns):
        return
    gaps = list(_gaps(spec))
    if not gaps:
        return
    document = analysis.document(workload.ref)
    at, *also = (
        Location(workload.ref, _nearest(document, workload, path), f"no {' or '.join(names)} request")
        for path, _, names in gaps
    )
    containers = listed(f'"{container.name}"' for _, container, _ in gaps)
    missing = [name for name in (CPU, MEMORY) if any(name in names for _, _, names in gaps)]
    note = "without a request, nothing is set aside for it, so a node can get more pods than it can run"
    if qos_class(spec) == "BestEffort":
        note += "; these (BestEffort) are then evicted first"
    who = f"container {containers} requests" if len(gaps) == 1 else f"containers {containers} request"
    yield Issue(
        RULE,
        f"{who} no {' or '.join(missing)}",
        at,
        # A chart's test is no part of what is installed.
        "note" if text_at(document, "metadata", "annotations", "helm.sh/hook").startswith("test") else None,
        also=tuple(also[:3]),
        notes=(note,),
        fixes=(f"set {' and '.join(missing)} under resources.requests, or give the namespace a LimitRange",),
    )


def _gaps(spec: PodSpec) -> Iterator[tuple[FieldPath, Container, list[str]]]:
    """An ordinary init container is left out: it runs alone, within what the others request."""
    for path, container in containers_of(spec):
        keeps_running = (path[0] == "containers" or container.sidecar) and not container.injected_by
        if keeps_running and not (CPU in container.requests and MEMORY in container.requests):
            supplied = {*container.requests, *container.limits, *spec.requests, *spec.limits}
            if names := [name for name in (CPU, MEMORY) if name not in supplied]:
                yield path, container, names


def _nearest(document: object, workload: Workload, path: FieldPath) -> FieldPath:
    container = (*workload.spec_path, *path)
    fields = ((*container, "resources", "requests"), (*container, "resources"))
    return next(
        (field for field in fields if dig(document, *field)), (*container, "resources" if workload.operated else "name")
    )


def _is_refused_for_it(pod_set: PodSet, analysis: Analysis) -> bool:
    """A quota that demands a request refuses the pods, and that issue says so."""
    unstated = analysis.plane.quotas.unstated.get(pod_set, ())
    return any(not lack.name.startswith("limits.") for lack in unstated)
