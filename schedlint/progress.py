"""What a run is doing now. Any layer notes its phases, at no cost to speak of; the command line may show them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TypeVar

_Step = TypeVar("_Step")
_open: list[Phase] = []


class Phase:
    """A `with` block that may take long. `total` is 0 where it is not known."""

    __slots__ = ("doing", "done", "total", "unit")

    def __init__(self, doing: str, total: int = 0, unit: str = "") -> None:
        self.doing, self.total, self.unit, self.done = doing, total, unit, 0

    def __enter__(self) -> Phase:
        _open.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open.remove(self)

    def advance(self) -> None:
        self.done += 1

    def reach(self, done: int) -> None:
        self.done = done

    def __str__(self) -> str:
        if self.total > 1:
            return f"{self.doing}: {self.done:,} of {self.total:,}{self.unit}"
        return f"{self.doing}: {self.done:,}{self.unit}" if self.done and not self.total else self.doing


def tracked(doing: str, steps: Iterable[_Step], total: int = 0) -> Iterator[_Step]:
    """The steps, in a phase that counts them. A collection gives its own total."""
    with Phase(doing, len(steps) if isinstance(steps, Collection) else total) as phase:
        for step in steps:
            yield step
            phase.done += 1


def current_phases() -> list[str]:
    """The outermost first. Another thread may ask."""
    return list(map(str, _open.copy()))
