"""A pod as the mutating plugins hand it to the validating ones."""

from typing import Any

from schedlint.controlplane.pod_set import PodSet
from schedlint.kube.admission.written import Json, Opaque, Perhaps
from schedlint.kube.pods import Container
from schedlint.kube.quantity import Resources, canonical_quantity
from schedlint.kube.taints import Toleration

_TOKEN = "kube-api-access-xxxxx"
_TOKEN_VOLUME = {
    "name": _TOKEN,
    "projected": {"defaultMode": 0o644, "sources": Opaque("is set by the cluster")},
}
_TOKEN_MOUNT = {"name": _TOKEN, "readOnly": True, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}
_INJECTED = Opaque("is changed by a webhook")


def admitted_pod(pod: Json, pods: PodSet) -> Json:
    """Changes `pod`, which is as its controller sent it, by what admission has made of the pod set's spec."""
    spec, before, after = pod["spec"], pods.workload.spec, pods.spec
    if not isinstance(spec, dict):
        return pod
    account = spec.get("serviceAccountName", "default")
    spec.update(serviceAccountName=account, serviceAccount=account)
    spec.setdefault("imagePullSecrets", Perhaps(Opaque("may come from its ServiceAccount")))
    spec.setdefault("preemptionPolicy", after.preemption_policy or "PreemptLowerPriority")
    spec["priority"] = Opaque("comes from a PriorityClass") if pods.priority_unknown else after.priority or 0
    if after.priority_class != before.priority_class:
        spec["priorityClassName"] = after.priority_class
    if after.node_selector != before.node_selector:
        spec["nodeSelector"] = {**after.node_selector, **_mapping(spec.get("nodeSelector"))}
    if after.overhead:
        spec["overhead"] = _spelled(after.overhead)
    _extend(
        spec,
        "tolerations",
        [toleration_fields(added) for added in after.tolerations if added not in before.tolerations],
    )
    if after.runtime_class and not any(ref.kind == "RuntimeClass" for ref in pods.shaped_by):
        spec.update(
            dict.fromkeys(("nodeSelector", "tolerations", "overhead"), Opaque("may come from its RuntimeClass"))
        )
    if any(container.injected_by for container in after.all_containers):
        spec.update(dict.fromkeys(("containers", "initContainers", "volumes", "securityContext"), _INJECTED))
        pod["metadata"].update(labels=_INJECTED, annotations=_INJECTED)
        return pod
    # Unless the pod says, its account decides whether a token is mounted.
    mounts = spec.get("automountServiceAccountToken")
    _extend(spec, "volumes", _token(_TOKEN_VOLUME, mounts))
    for group, admitted in (("containers", after.containers), ("initContainers", after.init_containers)):
        for container, value in zip(spec.get(group, ()), admitted, strict=False):
            if isinstance(container, dict):
                _extend(container, "volumeMounts", _token(_TOKEN_MOUNT, mounts))
                _add_resources(_mapping(container.get("resources")), value)
    return pod


def _mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _token(part: Json, mounts: object) -> list[Any]:
    return [] if mounts is False else [part if mounts is True else Perhaps(part)]


def _extend(holder: Json, field: str, items: list[Any]) -> None:
    if items and isinstance(written := holder.get(field, []), list):
        holder[field] = written + items


def _spelled(amounts: Resources) -> Json:
    """The model keeps the amounts, but not whether their suffix was binary."""
    return {
        name: Perhaps(canonical_quantity(amount, binary=True), canonical_quantity(amount, binary=False))
        for name, amount in amounts.items()
    }


def _add_resources(resources: Json, admitted: Container) -> None:
    for side, amounts in (("requests", admitted.requests), ("limits", admitted.limits)):
        if amounts and isinstance(written := resources.get(side, {}), dict):
            resources[side] = _spelled(amounts) | written


def toleration_fields(toleration: Toleration) -> Json:
    fields = dict(zip(("key", "operator", "value", "effect", "tolerationSeconds"), toleration, strict=True))
    return {field: value for field, value in fields.items() if value not in ("", None)}
