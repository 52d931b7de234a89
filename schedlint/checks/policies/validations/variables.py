"""What expressions see of a workload. Each variable is built when one first names it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from schedlint.analysis.analysis import Analysis
from schedlint.api.type_table import Type, builtin_kinds, fields_of
from schedlint.api.written.defaults import decoded
from schedlint.cel.messages import Read
from schedlint.checks.policies.shapes import CONTAINER, POD_SPEC
from schedlint.checks.policies.validations.nodes import ReachableNodes
from schedlint.controlplane.admission.validating_policy.admitted_pod import admitted_pod, toleration_fields
from schedlint.controlplane.pod_set import PodSet
from schedlint.documents.fields import dig, mapping_at
from schedlint.kube.admission.written import Json, Opaque, Perhaps
from schedlint.kube.governance import Autoscaler, OtherObject
from schedlint.kube.pods import Container, containers_of
from schedlint.kube.quantity import counts_bytes, describe_quantity, format_quantity, parse_quantity
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.kube.workloads import Amount

# The fields that are known of an operator's pod, even where its resource does not write them.
_DESCRIBED = (
    "affinity", "containers", "initContainers", "nodeName", "nodeSelector", "overhead", "priority", "priorityClassName",
    "runtimeClassName", "schedulerName", "tolerations", "topologySpreadConstraints",
)  # fmt: skip
_BY_THE_OPERATOR = Opaque("may be set by its operator")
_SCALERS = ("HorizontalPodAutoscaler", "ScaledObject")


def object_of(ref: ObjectRef, analysis: Analysis) -> Json:
    """With the API server's defaults, but without what the tool that applies it may add."""
    data, pod_sets = analysis.scenario.manifests[ref].document.data, analysis.plane.by_object.get(ref, ())
    served = builtin_kinds().get(ref.kind, {}).get(data["apiVersion"])
    if served and pod_sets and (written := pod_sets[0].workload.written):
        return _without_client_fields(written.requests(ref, pod_sets[0].workload.resource)[0].object)
    value: Json = decoded(dict(data), served and served.type)
    if ref.namespace and isinstance(value.get("metadata"), dict):
        value["metadata"].setdefault("namespace", ref.namespace)
    return value


def written_autoscaler(pod_set: PodSet, analysis: Analysis) -> Autoscaler | None:
    """With its own minimum, also in a scenario that has it at its maximum."""
    return pod_set.autoscaler and analysis.plane.objects.get(Autoscaler, pod_set.autoscaler.ref)


def _without_client_fields(value: Json) -> Json:
    for field in ("labels", "annotations"):
        entries = mapping_at(value, "metadata", field)
        for key in [key for key, entry in entries.items() if isinstance(entry, Perhaps)]:
            del entries[key]
    return value


def _unknown_but(known: Json, of: Type, unknown: Opaque) -> Json:
    return dict.fromkeys(fields_of(of.name), unknown) | known


class WorkloadVariables:
    """Of one pod set."""

    def __init__(self, pod_set: PodSet, analysis: Analysis, nodes: ReachableNodes) -> None:
        self._pod_set, self._analysis, self._nodes = pod_set, analysis, nodes
        self._written = mapping_at(analysis.document(pod_set.ref), *pod_set.workload.spec_path)

    def lookup(self, container: FieldPath, name: str, reads: Sequence[Read]) -> Any:
        if name == "container":
            return dig(self.pod, "spec", *container) or Opaque("is not known")
        return self._nodes.of(self._pod_set, reads) if name == "nodes" else getattr(self, name)

    @cached_property
    def object(self) -> Json:
        return object_of(self._pod_set.ref, self._analysis)

    @cached_property
    def pod(self) -> Json:
        pod_set, workload = self._pod_set, self._pod_set.workload
        assert workload.written
        pod = _without_client_fields(workload.written.requests(pod_set.ref, workload.resource)[-1].object)
        # Admission gives up on the containers and labels of a pod with a sidecar. Here the written ones stay known.
        metadata = dict(pod["metadata"])
        groups = {group: dig(pod, "spec", group) for group in ("containers", "initContainers")}
        spec = admitted_pod(pod, pod_set)["spec"]
        pod["metadata"] = metadata
        if not isinstance(spec, dict) or any(isinstance(group, Opaque) for group in groups.values()):
            return pod
        for group in groups:
            spec.pop(group, None)
        for path, container in containers_of(pod_set.spec):
            spec.setdefault(path[0], []).append(self._container(dig(groups, *path), path, container))
        if pod_set.is_daemon and not pod_set.unknowns:
            spec["tolerations"] = list(map(toleration_fields, pod_set.spec.tolerations))
        if workload.operated:
            pod["spec"] = {
                field: spec.get(field) if field in (*_DESCRIBED, *self._written) else _BY_THE_OPERATOR
                for field in fields_of(POD_SPEC.name)
                if field in spec or field not in _DESCRIBED
            }
        return pod

    def _container(self, value: Any, path: FieldPath, admitted: Container) -> Any:
        if admitted.injected_by:
            known = {"name": admitted.name, "resources": self._resources({}, path, admitted)}
            return _unknown_but(known, CONTAINER, Opaque(f"is set by {admitted.injected_by}"))
        if not isinstance(value, dict):
            return Opaque("is not known")
        if self._pod_set.workload.operated:
            known = {field: value[field] for field in mapping_at(self._written, *path) if field in value}
            value = _unknown_but(known, CONTAINER, _BY_THE_OPERATOR) | {"resources": value.get("resources", {})}
        return value | {"resources": self._resources(value.get("resources", {}), path, admitted)}

    def _resources(self, resources: Any, path: FieldPath, admitted: Container) -> Any:
        """Each amount has one spelling, so that equal amounts are equal strings."""
        if not isinstance(resources, dict):
            return resources
        own = self._pod_set.at((*path, "resources")).path
        if any(at[: len(own)] == own for at, _ in self._pod_set.workload.unknowns):
            return resources
        sides = {"requests": {**admitted.limits, **admitted.requests}, "limits": admitted.limits}
        return resources | {
            side: {name: _spelled(name, amount) for name, amount in amounts.items()}
            for side, amounts in sides.items()
            if amounts
        }

    @cached_property
    def autoscaler(self) -> Json | Opaque | None:
        if not (scaler := written_autoscaler(self._pod_set, self._analysis)):
            return self._unread(*_SCALERS)
        bounds = {"minReplicas": scaler.minimum, "maxReplicas": scaler.maximum}
        return {"kind": scaler.ref.kind, "name": scaler.ref.name, **bounds}

    @cached_property
    def replicas(self) -> Json | Opaque:
        pod_set, workload = self._pod_set, self._pod_set.workload
        if pod_set.is_daemon:
            if not self._analysis.cluster or self._analysis.plane.cluster.node_pools or pod_set.unknowns:
                return Opaque("of a DaemonSet depends on nodes that are not known")
            return {"min": pod_set.desired, "max": pod_set.daemon_nodes.bit_count()}
        scaler = written_autoscaler(pod_set, self._analysis)
        if scaler and (pod_set.desired or workload.idle):  # 0 replicas switch an HPA off
            return {"min": 0 if scaler.may_idle else scaler.minimum, "max": scaler.maximum}
        if any(path == workload.replicas_path for path, _ in workload.unknowns):
            return Opaque("holds a placeholder")
        unread = self._unread(*_SCALERS) if workload.is_scalable else None
        return unread or {"min": workload.replicas, "max": workload.replicas}

    @cached_property
    def budget(self) -> Json | Opaque | None:
        budgets = self._analysis.plane.budgets.of
        if not (found := next((budget for pod in self._pod_set.pods for budget in budgets.get(pod, ())), None)):
            return self._unread("PodDisruptionBudget")
        required, rule = found.required(), found.rule
        bounds = {"minAvailable": rule.min_available, "maxUnavailable": rule.max_unavailable}
        allowed = 0 if required is None else max(0, found.expected() - required)
        return {
            "name": found.ref.name,
            **{field: _int_or_string(amount) for field, amount in bounds.items() if amount is not None},
            "disruptionsAllowed": Opaque("counts pods that are not known") if found.is_unknown else allowed,
        }

    def _unread(self, *kinds: str) -> Opaque | None:
        """An object that holds a placeholder is read as one of no particular type."""
        for other in self._analysis.objects.all(OtherObject):
            if other.ref.kind in kinds and other.ref.namespace == self._pod_set.ref.namespace:
                return Opaque(f"may depend on {other.ref}, which holds a placeholder")
        return None


def _spelled(resource: str, amount: int) -> str:
    """`1.2Gi` is no whole number of bytes, and reads better than 1288490188800m."""
    short = describe_quantity(resource, amount)
    return short if counts_bytes(resource) and parse_quantity(short) == amount else format_quantity(resource, amount)


def _int_or_string(amount: Amount) -> int | str:
    return str(amount) if amount.percent else amount.value
