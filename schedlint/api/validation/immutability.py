"""Which fields of each kind an update may not change. Each function is given the object before and after."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator

from schedlint.api.fields import Data, mapping, mappings
from schedlint.documents.fields import dig
from schedlint.kube.refs import FieldPath

Immutable = Callable[[Data, Data], Iterable[FieldPath]]

_MUTABLE_IN_POD = ("containers", "initContainers", "activeDeadlineSeconds", "tolerations", "schedulingGates")
_STEERING = ("nodeSelector", "affinity")


def _paths(names: str, *parent: str) -> list[FieldPath]:
    return [(*parent, name) for name in names.split()]


def _keys(old: Data, new: Data, path: FieldPath, but: Iterable[str]) -> list[FieldPath]:
    keys = {**mapping(dig(new, *path)), **mapping(dig(old, *path))}
    return [(*path, key) for key in keys if key not in but]


def fixed(names: str, *parent: str) -> Immutable:
    return lambda _old, _new: _paths(names, *parent)


def in_job(old: Data, new: Data) -> Iterator[FieldPath]:
    yield from _paths("podFailurePolicy backoffLimitPerIndex managedBy successPolicy", "spec")
    if dig(old, "spec", "manualSelector") is True:
        yield "spec", "selector"
    is_elastic = dig(new, "spec", "completionMode") == "Indexed"
    # An absent count has a default only where parallelism is absent too.
    is_default = {dig(data, "spec", "completions") for data in (old, new)} == {None, 1}
    if is_elastic != (dig(old, "spec", "completionMode") == "Indexed"):
        yield "spec", "completionMode"
    if not is_elastic and not is_default:
        yield "spec", "completions"
    if dig(old, "spec", "suspend") is not True:
        yield "spec", "template"
    else:  # it may still be steered, and on newer versions resized
        yield from _in_pod_spec(old, new, ("spec", "template", "spec"), _STEERING, "resources")


def in_pod(old: Data, new: Data) -> Iterator[FieldPath]:
    steering = _STEERING if dig(old, "spec", "schedulingGates") else ()
    return _in_pod_spec(old, new, ("spec",), (*steering, "terminationGracePeriodSeconds"), "image")


def _in_pod_spec(old: Data, new: Data, path: FieldPath, free: Iterable[str], in_container: str) -> Iterator[FieldPath]:
    yield from _keys(old, new, path, (*_MUTABLE_IN_POD, *free))
    for group in ("containers", "initContainers"):
        before, after = (mappings(dig(data, *path, group)) for data in (old, new))
        if len(before) != len(after):
            yield (*path, group)
            continue
        for index in range(len(after)):
            # The default pull policy follows the image, but the stored one stays.
            has_new_image = before[index].get("image") != after[index].get("image")
            but = (in_container, "imagePullPolicy") if has_new_image else (in_container,)
            yield from _keys(old, new, (*path, group, index), but)


def _if_both_set(old: Data, new: Data, names: str) -> list[FieldPath]:
    """Fields of the spec that the cluster fills in where they are absent."""
    return [path for path in _paths(names, "spec") if dig(old, *path) and dig(new, *path)]


def in_claim(old: Data, new: Data) -> list[FieldPath]:
    filled = _if_both_set(old, new, "storageClassName volumeName dataSource dataSourceRef")
    return [*_paths("accessModes volumeMode selector", "spec"), *filled]


def in_persistent_volume(old: Data, new: Data) -> list[FieldPath]:
    csi = _keys(old, new, ("spec", "csi"), ["controllerExpandSecretRef"])
    return [*_paths("volumeMode local hostPath nfs", "spec"), *csi, *_if_both_set(old, new, "nodeAffinity")]


def in_node(old: Data, new: Data) -> list[FieldPath]:
    return _if_both_set(old, new, "podCIDR providerID")


def in_csi_node(old: Data, new: Data) -> Iterator[FieldPath]:
    before, after = (mappings(dig(data, "spec", "drivers")) for data in (old, new))
    for index, (one, other) in enumerate(zip(before, after, strict=False)):
        if one.get("name") == other.get("name"):
            yield from (("spec", "drivers", index, field) for field in ("nodeID", "topologyKeys"))


def in_config_map(old: Data, _new: Data) -> list[FieldPath]:
    return _paths("immutable data binaryData") if old.get("immutable") is True else []


def in_secret(old: Data, new: Data) -> Iterator[FieldPath]:
    if (old.get("type") or "Opaque") != (new.get("type") or "Opaque"):
        yield ("type",)
    if old.get("immutable") is not True:
        return
    yield ("immutable",)
    before, after = _secret_data(old), _secret_data(new)
    # An apply leaves the key of a `stringData` that is taken out.
    for key in {**after, **mapping(old.get("data"))}:
        if before.get(key) != after.get(key):
            yield "stringData" if key in mapping(new.get("stringData")) else "data", key
            return


def _secret_data(secret: Data) -> dict[str, object]:
    """As it is stored: in base64, which may be written with line breaks."""
    data, plain = mapping(secret.get("data")), mapping(secret.get("stringData"))
    return {key: "".join(value.split()) if isinstance(value, str) else value for key, value in data.items()} | {
        key: b64encode(value.encode(errors="replace")).decode() if isinstance(value, str) else value
        for key, value in plain.items()
    }


def in_service(old: Data, new: Data) -> Iterator[FieldPath]:
    types = {dig(data, "spec", "type") for data in (old, new)}
    # A Service that names no address has been given one.
    is_set = dig(old, "spec", "clusterIP") or (
        dig(new, "spec", "clusterIP") == "None" and not dig(old, "spec", "clusterIPs")
    )
    if "ExternalName" not in types and is_set and dig(new, "spec", "clusterIP"):
        yield "spec", "clusterIP"
    if types == {"LoadBalancer"}:
        yield from _if_both_set(old, new, "loadBalancerClass")
