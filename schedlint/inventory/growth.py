"""What to write in an inventory's file for a pool to have more nodes, in the zones that are wanted."""

from collections.abc import Sequence
from itertools import count, cycle, islice
from typing import Any

from schedlint.documents.typed_fields import Field
from schedlint.kube.cluster import Cluster
from schedlint.kube.labels import HOSTNAME, ZONE
from schedlint.kube.nodes import Node
from schedlint.kube.refs import FieldPath

Setting = tuple[FieldPath, Any]


def growth_of(pool: Field, added: Sequence[Node], cluster: Cluster, *, in_zones: bool) -> list[Setting] | None:
    """`pool` is a declared pool or an eksctl node group, and each of `added` has the name of the node that it copies.

    None where the file has no way to say it. Unless `in_zones`, it does not matter where the cloud puts them.
    """
    if added[0].pool not in cluster.counted_pools:
        return _listed(pool, added, cluster)
    nodes = [node for node in cluster.nodes if node.pool == added[0].pool]
    zones, wanted = cluster.counted_pools[added[0].pool][1], [node.labels.get(ZONE, "") for node in added]
    label = None if added[0].guesses.name or zones else pool["labels"][ZONE]
    zones = (label.value,) if label else zones
    dealt = list(islice(cycle(zones), len(nodes) + len(added)))
    is_in_turn = not zones or sorted(dealt[len(nodes) :]) == sorted(wanted)
    most, has_range = len(nodes) + len(added), any(node.standby for node in nodes)
    if added[0].guesses.name:
        # The cloud deals the nodes, and only a whole round is sure to reach each zone.
        is_sure = is_in_turn and not (in_zones and zones and most % len(zones))
        fields = ["maxSize"] if has_range else ["desiredCapacity", *(["maxSize"] if pool["maxSize"] else [])]
        return [(pool[field].path, most) for field in fields] if is_sure else None
    size = pool["count"]
    fields_of_size = [size["max"], *([] if has_range else [size["min"]])] if isinstance(size.value, dict) else [size]
    settings: list[Setting] = [(field.path, most) for field in fields_of_size]
    if not is_in_turn:
        # Zones are dealt in turn, so a list with one for each node puts each where it is wanted.
        listed = [*dealt[: len(nodes)], *wanted]
        settings.append((pool["zones"].path, [*listed, *(zone for zone in zones if zone not in listed)]))
        if label:
            settings.append((label.path, None))
    return settings


def _listed(pool: Field, added: Sequence[Node], cluster: Cluster) -> list[Setting]:
    entries = [entry.value if isinstance(entry.value, dict) else {"name": entry.value} for entry in pool["nodes"]]
    by_name = {entry["name"]: entry for entry in entries}
    zone_of = {node.name: node.labels.get(ZONE) for node in cluster.nodes}
    names = (name for number in count(len(entries) + 1) if (name := f"{added[0].pool}-{number}") not in zone_of)
    settings: list[Setting] = []
    for index, (node, name) in enumerate(zip(added, names, strict=False), len(entries)):
        entry = {**by_name[node.name], "name": name}
        if pool["zones"].value or node.labels.get(ZONE) != zone_of[node.name]:
            entry["zone"] = node.labels[ZONE]
        if HOSTNAME in entry.get("labels", ()):
            entry["labels"] = {**entry["labels"], HOSTNAME: name}
        settings.append(((*pool["nodes"].path, index), entry if len(entry) > 1 else name))
    return settings
