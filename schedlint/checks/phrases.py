"""How issues speak of nodes, their labels, and amounts."""

from collections.abc import Sequence

from schedlint.diagnostics.spelling import misspelling_of, short_name
from schedlint.diagnostics.words import MOST_LISTED, counted, in_prose, listed, spelt
from schedlint.kube.labels import HOSTNAME
from schedlint.kube.quantity import CPU, PODS, counts_bytes, format_quantity, rounded_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import Requirement
from schedlint.scheduler.masks import first, union
from schedlint.scheduler.node_index import NodeIndex


def nodes_named(index: NodeIndex, mask: int) -> str:
    """Such as `2 nodes (a, b)`."""
    total, names = mask.bit_count(), list[str]()
    while mask and len(names) < MOST_LISTED:
        names.append(index.nodes[first(mask)].name)
        mask &= mask - 1
    return f"{counted(total, 'node')} ({listed(names, total)})"


def values_text(index: NodeIndex, key: str) -> str:
    values = index.topology(key).values
    return f"the nodes have {key}={in_prose(values, 'or')}" if values else f"no node has the label {key}"


def unmet_text(index: NodeIndex, requirement: Requirement) -> str:
    """Why no node meets a requirement, with the name that may have been meant."""
    key, values = requirement.key, index.topology(requirement.key).values
    if values:
        meant = next(filter(None, (misspelling_of(value, values) for value in requirement.values)), None)
    else:
        meant = misspelling_of(key, index.label_keys)
    return values_text(index, key) + (f'; did you mean "{meant}"?' if meant else "")


def domain_noun(key: str | None) -> str:
    """What to call the nodes that share a value of this label: a node, a zone, a rack."""
    return "node" if key in (None, HOSTNAME) else short_name(key or "")


def within(noun: str) -> str:
    return "on" if noun == "node" else "in"


def place_named(key: str, values: Sequence[str]) -> str:
    """Such as `in zone a or b`."""
    return f"{within(domain_noun(key))} {domain_noun(key)} {in_prose(values, 'or')}"


def nodes_called(index: NodeIndex, mask: int) -> str:
    """As a person would: `the spot nodes` for whole pools, and else by name."""
    pools = {name: nodes for name, nodes in index.pools().items() if nodes & mask}
    whole = union(pools.values())
    if mask.bit_count() > 1 and len(pools) <= MOST_LISTED and not (mask & ~whole or whole & ~mask & ~index.standby):
        return f"the {in_prose(pools)} nodes"
    return in_prose(index.names(mask)) if 0 < mask.bit_count() <= 2 else nodes_named(index, mask)


def agreeing(mask: int, singular: str, plural: str) -> str:
    """The verb that goes with these nodes."""
    return singular if mask.bit_count() == 1 else plural


def all_of(count: int, noun: str) -> str:
    """Such as `both zones`."""
    return {1: f"the only {noun}", 2: f"both {noun}s"}.get(count, f"all {spelt(count)} {noun}s")


def workload_called(ref: ObjectRef, beside: ObjectRef) -> str:
    """With its kind and namespace only where the reader would not assume them."""
    name = ref.name if ref.namespace == beside.namespace else f"{ref.namespace}/{ref.name}"
    return name if ref.kind in ("Deployment", "Pod") else f"{ref.kind} {name}"


def resource_noun(resource: str) -> str:
    return {CPU: "CPU", PODS: "pod slots"}.get(resource, resource)


def amount_of(resource: str, amount: str) -> str:
    """Such as `1.5 CPU` or `2Gi of memory`."""
    return f"{amount}{' of' if counts_bytes(resource) else ''} {resource_noun(resource)}"


def compared(resource: str, *amounts: int) -> list[str]:
    """Rounded, unless that would make different amounts look alike."""
    texts = [rounded_quantity(resource, amount, finely=True) for amount in amounts]
    return texts if len(set(texts)) == len(set(amounts)) else [format_quantity(resource, amount) for amount in amounts]
