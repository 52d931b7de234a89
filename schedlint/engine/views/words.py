"""Counts and lists in words, short enough for a cluster of any size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from schedlint.kube.words import some

Data = dict[str, Any]


def tallied(counts: Mapping[str, int], most: int = 3) -> str:
    return some((name if count == 1 else f"{name} ({count:,})" for name, count in counts.items()), most)


def span(values: Iterable[int], spell: Callable[[int], str] = str) -> str:
    every = list(values)
    least, most = spell(min(every)), spell(max(every))
    return least if least == most else f"{least} to {most}"


def spoken(object_id: str) -> str:
    """`Deployment/shop/web` as messages spell it."""
    return object_id.replace("/", " ", 1)
