"""A live cluster, as a declared inventory that is short and stable enough to commit."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from schedlint.api.fields import Data, mapping, mappings
from schedlint.api.kinds.cluster import node as node_value
from schedlint.api.kinds.registry import KINDS, kind_named
from schedlint.diagnostics.issue import InputError
from schedlint.documents.fields import dig
from schedlint.documents.yaml.scalars import plain_value
from schedlint.inventory.capture import pools
from schedlint.inventory.capture.kubectl import Kubectl, NotListed
from schedlint.inventory.capture.mutations import MUTATORS, declared_mutations
from schedlint.inventory.capture.slim import slim_object
from schedlint.inventory.capture.workloads import fold_pods, owner_of, ref_of
from schedlint.inventory.formats.declared import API_VERSION, KIND
from schedlint.inventory.providers import shows_cluster_autoscaler, with_provider_facts
from schedlint.kube.cluster import format_version, parse_version
from schedlint.kube.nodes import Node
from schedlint.kube.refs import ObjectRef
from schedlint.progress import tracked
from schedlint.schemas import load_schema

_WIDTH = 120
_PLAIN = re.compile(r"[A-Za-z][-A-Za-z0-9_./=]*|[0-9]+(m|[kMGTP]i?|Ki)")
_HEADER = (
    "# Written by `schedlint inventory capture`. Capture again rather than edit; put additions in a second file.\n"
)
_CONTROLLERS = [kind for kind in KINDS if kind.captured and kind.layouts]
_OTHERS = [kind for kind in KINDS if kind.captured and not kind.layouts]
_SHOW_AN_AUTOSCALER = {"NodePool", "Deployment", "ConfigMap"}
_AUTOSCALER_STATUS = (
    "configmaps",
    "--namespace=kube-system",
    "--field-selector=metadata.name=cluster-autoscaler-status",
)


class Captured(NamedTuple):
    text: str
    warnings: tuple[str, ...]  # one for each kind that could not be read


def capture(context: str | None, kubeconfig: str | None, timeout: float) -> Captured:
    """`timeout` is in seconds, for each run of kubectl. Raises InputError."""
    kubectl = Kubectl(context, kubeconfig, timeout)
    version = kubectl.server_version()
    found = {"Node": kubectl.items("nodes")}
    warnings = []
    requests = {kind.name: (kind.resource,) for kind in (*_CONTROLLERS, kind_named("Pod"), *_OTHERS, *MUTATORS)}
    for kind, request in tracked("listing kinds", {**requests, "ConfigMap": _AUTOSCALER_STATUS}.items()):
        try:
            # Without their owners, pods could not be told from those of the manifests, and would count twice.
            if kind != "Pod" or found.keys() >= {"Deployment", "ReplicaSet"}:
                found[kind] = kubectl.items(*request)
        except NotListed:
            warnings.append(f"you may not list {request[0]}, so the inventory goes without them")
    return Captured(inventory_text(found, version), tuple(warnings))


def inventory_text(found: Mapping[str, Sequence[Data]], server_version: str) -> str:
    """`found` has the objects of each kind that could be listed."""
    nodes = _nodes(found)
    if not nodes and not found.get("NodePool"):
        raise InputError("the cluster has no nodes")
    folded = pools.fold([node for node in nodes if not node.unschedulable])
    cordoned = [pools.node_object(node) for node in nodes if node.unschedulable]
    controllers = [data for kind in _CONTROLLERS for data in found.get(kind.name, ())]
    workloads, running = fold_pods(controllers, found.get("Pod", ()), {node.name for node in nodes})
    may_scale = found.get("NodePool") or not found.keys() >= _SHOW_AN_AUTOSCALER
    is_fixed = not cordoned and not may_scale and not any(node.autoscaled for node in nodes)
    can_be_complete = load_schema("inventory")["properties"]["complete"]["items"]["enum"]
    listed = [
        kind.name for kind in KINDS if kind.name in found and kind.name in can_be_complete and kind.name != "Node"
    ]
    version = parse_version(server_version)
    head = {
        "apiVersion": API_VERSION,
        "kind": KIND,
        "kubernetesVersion": version and format_version(version),
        "complete": ["Node", *listed] if is_fixed else listed,
        "mutations": list(declared_mutations(found)),
        "pools": [pools.declared_pool(name, members) for name, members in folded.items()],
        "running": [_running(ref, names, folded) for ref, names in running.items()],
    }
    documents = [{key: value for key, value in head.items() if value}, *cordoned, *_others(found), *workloads]
    return _HEADER + "---\n".join(map(_yaml_text, documents))


def _nodes(found: Mapping[str, Sequence[Data]]) -> list[Node]:
    scaled = shows_cluster_autoscaler(
        ref_of(data) for kind in ("Deployment", "ConfigMap") for data in found.get(kind, ())
    )
    nodes = []
    for data in sorted(found["Node"], key=ref_of):
        node = with_provider_facts(node_value(ref_of(data), data), mapping(data["metadata"].get("annotations")))
        nodes.append(pools.lasting(node._replace(autoscaled=node.autoscaled or scaled)))
    # One marked node makes the whole cluster open; the marks on single nodes come and go.
    is_open = any(node.autoscaled for node in nodes)
    return [node._replace(autoscaled=is_open) for node in nodes]


def _running(ref: ObjectRef, names: list[str], folded: Mapping[str, Sequence[Node]]) -> Data:
    whole = []
    if ref.kind == "DaemonSet":
        left = Counter(names)
        whole = [pool for pool, nodes in folded.items() if all(left[node.name] for node in nodes)]
        left.subtract(node.name for pool in whole for node in folded[pool])
        names = list(left.elements())
    return {key: value for key, value in {"workload": ref.id, "pools": whole, "nodes": names}.items() if value}


def _others(found: Mapping[str, Sequence[Data]]) -> list[Data]:
    # The claims of generic ephemeral volumes bear their pods' random names, and go when the pods go.
    claims = found.get("PersistentVolumeClaim", ())
    ephemeral = [claim for claim in claims if (owner := owner_of(claim)) and owner.kind == "Pod"]
    dropped = set(map(ref_of, ephemeral))
    dropped |= {ObjectRef("PersistentVolume", "", dig(claim, "spec", "volumeName")) for claim in ephemeral}
    return [
        slim_object(data)
        for kind in _OTHERS
        for data in sorted(found.get(kind.name, ()), key=ref_of)
        if ref_of(data) not in dropped and _matters(data)
    ]


def _matters(data: Data) -> bool:
    if data["kind"] == "CSINode":
        return any(driver.get("allocatable") for driver in mappings(dig(data, "spec", "drivers")))
    if data["kind"] == "ServiceAccount":
        return bool(data["metadata"]["name"] != "default")
    return data["kind"] != "Service" or bool(dig(data, "spec", "selector"))


def _yaml_text(data: Data) -> str:
    """Compact YAML that kubectl's typing reads back unchanged, which a YAML 1.2 emitter does not promise."""
    return "".join(f"{line}\n" for line in _block(dict(data), 0))


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and plain_value(value) == value:
        return value
    return json.dumps(value)


def _block(value: dict[str, Any] | list[Any], indent: int) -> Iterator[str]:
    """A collection stays on one line if it fits."""
    pairs = [(f"{_flow(k)}:", v) for k, v in value.items()] if isinstance(value, dict) else [("-", v) for v in value]
    for lead, item in pairs:
        line = f"{' ' * indent}{lead} {_flow(item)}"
        if len(line) <= _WIDTH or not item or not isinstance(item, dict | list):
            yield line
            continue
        lines = _block(item, indent + 2)
        yield f"{' ' * indent}- {next(lines).lstrip()}" if lead == "-" else f"{' ' * indent}{lead}"
        yield from lines
