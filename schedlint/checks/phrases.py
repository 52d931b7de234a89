"""How findings spell lists, nodes, labels and doubts."""

from __future__ import annotations

from collections.abc import Iterable

from schedlint.checks.near_miss import misspelling_of
from schedlint.kube.labels import HOSTNAME, ZONE
from schedlint.kube.selectors import Labels, Requirement
from schedlint.kube.words import counted
from schedlint.scheduler.masks import first
from schedlint.scheduler.node_index import NodeIndex

_MOST_NAMED = 4


def listed(names: Iterable[object], total: int | None = None) -> str:
    shown = list(map(str, names))
    rest = (len(shown) if total is None else total) - len(shown[:_MOST_NAMED])
    return ", ".join(shown[:_MOST_NAMED]) + (f" and {rest} more" if rest else "")


def nodes_named(index: NodeIndex, mask: int) -> str:
    """Such as `2 nodes (a, b)`."""
    total, names = mask.bit_count(), list[str]()
    while mask and len(names) < _MOST_NAMED:
        names.append(index.nodes[first(mask)].name)
        mask &= mask - 1
    return f"{counted(total, 'node')} ({listed(names, total)})"


def labels_text(labels: Labels) -> str:
    return ", ".join(f"{key}={value}" for key, value in labels.items()) or "no labels"


def values_text(index: NodeIndex, key: str) -> str:
    values = index.topology(key).values
    return f"the nodes' values of {key}: {listed(values)}" if values else f"no node has the label {key}"


def unmet_text(index: NodeIndex, requirement: Requirement) -> str:
    """Why no node meets a requirement, with the name that may have been meant."""
    key, values = requirement.key, index.topology(requirement.key).values
    if values:
        meant = next(filter(None, (misspelling_of(value, values) for value in requirement.values)), None)
    else:
        meant = misspelling_of(key, index.label_keys)
    return values_text(index, key) + (f'; did you mean "{meant}"?' if meant else "")


def domain_noun(key: str | None) -> str:
    return {None: "node", HOSTNAME: "host", ZONE: "zone"}.get(key, f"{key} domain")


def not_proved(doubts: Iterable[str]) -> list[str]:
    return [f"not proved: {doubt}" for doubt in doubts]
