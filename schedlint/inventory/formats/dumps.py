"""Kubernetes objects, as kubectl and the API print them."""

from collections.abc import Iterator
from typing import Any

from schedlint.api.fields import Data, mapping, mappings
from schedlint.api.kinds.registry import kind_named
from schedlint.api.reader import ReadOptions, read_object
from schedlint.api.values.pods import SCHEDULED_SOURCES
from schedlint.documents.document import Document
from schedlint.documents.typed_fields import Field
from schedlint.inventory.draft import Draft
from schedlint.inventory.providers import with_provider_facts
from schedlint.kube.nodes import Node
from schedlint.kube.workloads import Workload

_TRUSTED = ReadOptions(trusted=True)
_NODE_STATUS = ("allocatable", "nodeInfo", "daemonEndpoints")
_OWN_FIELDS = {"nodeName": None, "volumes": None, "containers": None, "initContainers": None}


def is_list(data: dict[str, Any]) -> bool:
    return "items" in data and str(data.get("kind") or "List").endswith("List")


def typed(data: dict[str, Any], holder: dict[str, Any]) -> dict[str, Any]:
    """The object with its kind and apiVersion, which the API leaves out of the items of a list."""
    if data.get("kind") and data.get("apiVersion"):
        return data
    kind = data.get("kind") or str(holder.get("kind") or "").removesuffix("List") or _kind_by_shape(data)
    if not kind or (not holder and kind not in ("Node", "Pod")):
        return data
    return {**data, "kind": kind, "apiVersion": data.get("apiVersion") or holder.get("apiVersion") or "v1"}


def _kind_by_shape(data: dict[str, Any]) -> str:
    spec, status = data.get("spec"), data.get("status")
    if isinstance(spec, dict) and "containers" in spec:
        return "Pod"
    return "Node" if isinstance(status, dict) and any(key in status for key in _NODE_STATUS) else ""


def unpack(document: Document, holder: dict[str, Any]) -> Iterator[Document]:
    """The document itself, or the items of a list; `holder` is the list that it came from, or empty."""
    data = document.data
    if not is_list(data):
        whole = typed(data, holder)
        yield document if whole is data else Document(document.parsed, whole, document.prefix)
        return
    root = Field.root(document)
    if isinstance(data.get("metadata"), dict) and data["metadata"].get("continue"):
        raise root["metadata"]["continue"].error("this is only one page of a list; get it whole, with kubectl get")
    for item in root["items"]:
        yield from unpack(Document(document.parsed, item.mapping(), (*document.prefix, *item.path)), data)


def read(root: Field, draft: Draft) -> None:
    data = root.value
    alike = _likeness(data) if data["kind"] == "Pod" and data["apiVersion"] == "v1" else None
    # Most of a large dump is pods that differ only in name and node, so one reading serves them all.
    # kubectl sorts by name, which puts the pods of one controller side by side.
    if draft.last_pod and alike == draft.last_pod[0]:
        replica = _replica_of(draft.last_pod[1], data)
        draft.objects[replica.ref] = replica
        return
    manifest = read_object(root.document, _TRUSTED)
    for issue in manifest.issues:
        if issue.severity == "error":
            raise Field(root.document, issue.at.path, None).error(issue.message, issue.at.on_key)
    if not manifest.ref.name:
        raise root["metadata"]["name"].error("a name is required")
    if isinstance(manifest.value, Node):
        _add_node(manifest.value, root, draft)
    else:
        draft.objects[manifest.ref] = manifest.value
        # Admission has changed a running pod too much to compare it with a manifest.
        if data["kind"] != "Pod" and kind_named(data["kind"]).immutable:
            draft.stored[manifest.ref] = data
    if alike and isinstance(manifest.value, Workload):
        draft.last_pod = alike, manifest.value


def _add_node(node: Node, root: Field, draft: Draft) -> None:
    if node.taints:
        root["spec"]["taints"].taints()  # refuses a taint that has no key or no known effect
    metadata = root["metadata"]
    # The draft keeps where the name stands, which must not keep all of the node's fields.
    place = Field(Document(root.document.parsed, {}, root.document.prefix), metadata["name"].path, node.name)
    draft.add_node(with_provider_facts(node, metadata["annotations"].mapping()), place)
    draft.dumped.add(node.name)


def _likeness(pod: Data) -> list[object] | None:
    """Equal for two pods that read alike. None for one that was not bound by a real cluster."""
    metadata, spec = mapping(pod.get("metadata")), mapping(pod.get("spec"))
    if "uid" not in metadata or type(metadata.get("name")) is not str or type(spec.get("nodeName")) is not str:
        return None
    containers = (*mappings(spec.get("containers")), {}, *mappings(spec.get("initContainers")))
    return [
        *map(metadata.get, ("namespace", "ownerReferences", "labels", "deletionTimestamp")),
        mapping(metadata.get("annotations")).keys(),
        mapping(pod.get("status")).get("phase"),
        {**spec, **_OWN_FIELDS},
        # Each pod mounts its token under a random name.
        [{**container, "volumeMounts": None} for container in containers],
        [None if SCHEDULED_SOURCES.isdisjoint(volume) else volume for volume in mappings(spec.get("volumes"))],
    ]


def _replica_of(original: Workload, pod: Data) -> Workload:
    ref = original.ref._replace(name=pod["metadata"]["name"])
    return original._replace(ref=ref, spec=original.spec._replace(node_name=pod["spec"]["nodeName"]))
