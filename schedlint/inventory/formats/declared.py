"""The declared form: `apiVersion: schedlint/v1`."""

import re
from math import isfinite

from schedlint.diagnostics.spelling import nearest, suggestion
from schedlint.diagnostics.words import quoted
from schedlint.documents.schema_errors import validate
from schedlint.documents.typed_fields import Field
from schedlint.inventory.draft import Draft
from schedlint.kube.admission.security import PodSecurityDefaults
from schedlint.kube.cloud.reservations import DEFAULT_POD_LIMIT
from schedlint.kube.cluster import EXTENDED_RESOURCE_TOLERATION, parse_version
from schedlint.kube.feature_gates import GATES
from schedlint.kube.labels import ARCH, HOSTNAME, OS, ZONE
from schedlint.kube.nodes import Node
from schedlint.kube.quantity import CPU, EPHEMERAL_STORAGE, HUGE_PAGES, MEMORY, MILLI, PODS, Resources
from schedlint.kube.taints import Taint
from schedlint.schemas import load_schema

API_VERSION, KIND = "schedlint/v1", "Inventory"
DEFAULT_LABELS = {OS: "linux", ARCH: "amd64"}
DEFAULT_PODS = DEFAULT_POD_LIMIT * MILLI
UNKNOWN_UNLESS_STATED = frozenset((CPU, MEMORY, EPHEMERAL_STORAGE))

_NATIVE_RESOURCES = (CPU, MEMORY, PODS, EPHEMERAL_STORAGE)
_GATE_NAMES = [gate.name for gate in GATES]
_LEAST_MEMORY = 2**20 * MILLI
# As `schedlint init` writes it.
_SAMPLE_POOL = {
    "name": "workers",
    "count": 3,
    "zones": ["zone-a", "zone-b", "zone-c"],
    "allocatable": {CPU: "3920m", MEMORY: "14Gi", PODS: 110},
}


def read(root: Field, draft: Draft) -> None:
    validate(root.document, load_schema("inventory"))
    draft.name = root["name"].text(draft.name)
    if version := root["kubernetesVersion"]:
        draft.version = parse_version(version.text())
        if draft.version is None:
            raise version.error(f'{quoted(version.text())} is not a Kubernetes version, such as "1.34"')
    for pool in root["pools"]:
        _read_pool(pool, draft)
        if pool.value == _SAMPLE_POOL:
            draft.sample_nodes = pool.value["count"]
            draft.doubts.append(f"the nodes are the sample that `schedlint init` wrote; edit {root.document.file}")
    for plugin in root["admissionPlugins"]:
        if plugin.value != EXTENDED_RESOURCE_TOLERATION and nearest(plugin.value, [EXTENDED_RESOURCE_TOLERATION], 0.85):
            raise plugin.error(
                f"{quoted(plugin.value)} is not known; did you mean {quoted(EXTENDED_RESOURCE_TOLERATION)}?"
            )
    for name, setting in root["featureGates"].entries():
        # Most gates change no verdict, so only a slip in one that does is refused.
        if name not in _GATE_NAMES and (meant := nearest(name, _GATE_NAMES, 0.9)):
            raise setting.error(f"{quoted(name)} is not known; did you mean {quoted(meant)}?", on_key=True)
        draft.feature_gates[name] = setting.value
    if root["sidecars"] or root["mutations"]:
        from schedlint.inventory.formats.mutations import read_mutations

        read_mutations(root, draft)
    draft.schedulers = _united(draft.schedulers, root["schedulers"])
    draft.admission_plugins = _united(draft.admission_plugins, root["admissionPlugins"])
    if security := root["podSecurity"]:
        draft.pod_security = _pod_security(security)
    for name, price in root["prices"].entries():
        if not isfinite(price.value):
            raise price.error("expected a number")
        draft.prices[name] = price.value
    draft.complete.update(root["complete"].texts())
    draft.running.extend(root["running"])


def _pod_security(field: Field) -> PodSecurityDefaults:
    exempt = field["exemptions"]
    return PodSecurityDefaults(
        field["enforce"].text("privileged"),
        field["enforceVersion"].text("latest"),
        tuple(exempt["namespaces"].texts()),
        tuple(exempt["runtimeClasses"].texts()),
        tuple(exempt["usernames"].texts()),
    )


def _united(earlier: tuple[str, ...] | None, field: Field) -> tuple[str, ...] | None:
    return tuple(dict.fromkeys((*(earlier or ()), *field.texts()))) if field else earlier


def _read_pool(pool: Field, draft: Draft) -> None:
    name = pool["name"].text() or _spare_name(draft)
    draft.claim("pool", name, pool["name"])
    draft.written_pools[name] = pool
    stated = _resources(pool["allocatable"])
    allocatable = {PODS: DEFAULT_PODS, **stated}
    unknown_labels = frozenset(pool["unknownLabels"].texts())
    defaults = {key: value for key, value in DEFAULT_LABELS.items() if key not in unknown_labels}
    pattern = Node(
        name="",
        labels={**defaults, **pool["labels"].mapping()},
        allocatable=allocatable,
        taints=_taints(pool["taints"]),
        unknown_resources=UNKNOWN_UNLESS_STATED.difference(allocatable),
        unknown_labels=unknown_labels,
        pool=name,
        autoscaled=bool(pool["autoscaled"].value),
    )
    zones, count = pool["zones"].texts(), pool["count"]
    if pool["instanceType"]:
        from schedlint.inventory.clouds.declared_pool import on_instance_type

        pattern = on_instance_type(pattern, stated, pool, draft.version)
    elif pool["spot"]:
        raise pool["spot"].error("this needs an instanceType, which says whose labels and taints to set", on_key=True)
    pattern = pattern._replace(reserved=_reserved(pool["reserved"], pattern.allocatable))
    if zones and ZONE in pool["labels"].mapping():
        raise pool["labels"][ZONE].error("the pool has zones too; keep one of the two", on_key=True)
    if count and pool["nodes"]:
        raise count.error("the pool lists its nodes too; keep one of the two", on_key=True)
    if pool["nodes"]:
        nodes = [(_listed_node(pattern, field, zones, index), field) for index, field in enumerate(pool["nodes"])]
    else:
        least, most = (count["min"], count["max"]) if isinstance(count.value, dict) else (count, count)
        copies = draft.copies(pattern, least.count(0 if count else 1), most.count(1), zones, count)
        nodes = [(node, pool["name"]) for node in copies]
    for node, field in nodes:
        # A null label takes back one of the defaults.
        labels = {key: value for key, value in node.labels.items() if value is not None}
        draft.add_node(node if len(labels) == len(node.labels) else node._replace(labels=labels), field)


def _spare_name(draft: Draft) -> str:
    return f"pool{1 + sum(what == 'pool' for what, _ in draft.origins)}"


def _listed_node(pattern: Node, entry: Field, zones: tuple[str, ...], index: int) -> Node:
    own = entry.value if isinstance(entry.value, dict) else {"name": entry.value}
    labels = {HOSTNAME: own["name"], **pattern.labels, **own.get("labels", {})}
    node = pattern._replace(name=own["name"], labels=labels)
    zone = own.get("zone") or (zones and zones[index % len(zones)])
    return node.in_zone(zone) if zone else node


def _resources(field: Field) -> dict[str, int]:
    for name, entry in field.entries():
        if name not in _NATIVE_RESOURCES and "/" not in name and not name.startswith((HUGE_PAGES, "attachable-")):
            choices = (*_NATIVE_RESOURCES, "nvidia.com/gpu")
            raise entry.error("unknown resource" + suggestion(name, choices), on_key=True)
    amounts = field.resources()
    if 0 < amounts.get(MEMORY, 0) < _LEAST_MEMORY:
        raise field[MEMORY].error(f"{quoted(field[MEMORY].written)} is less than 1Mi; the unit is probably Mi or Gi")
    if amounts.get(PODS, 0) % MILLI:
        raise field[PODS].error("expected a whole number")
    return amounts


def _reserved(field: Field, allocatable: Resources) -> dict[str, int]:
    reserved = _resources(field)
    for name, amount in reserved.items():
        if amount > allocatable.get(name, amount if name in UNKNOWN_UNLESS_STATED else 0):
            raise field[name].error(f"this is more than the pool's allocatable {name}")
    return reserved


def _taints(field: Field) -> tuple[Taint, ...]:
    taints: dict[tuple[str, str], Taint] = {}
    definitions = load_schema("inventory")["$defs"]
    for entry in field:
        taint = entry.taint()
        for text, rule in ((taint.key, definitions["labelKey"]), (taint.value, definitions["labelValue"])):
            if not re.fullmatch(rule["pattern"], text):
                raise entry.error(f"{quoted(text)} is not {rule['title']}")
        if taints.setdefault((taint.key, taint.effect), taint) is not taint:
            raise entry.error(f"a node can have only one {taint.effect} taint with the key {quoted(taint.key)}")
    return tuple(taints.values())
