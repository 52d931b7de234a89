"""An issue as it is reported, with its positions; and what else a run has to say of its input."""

from collections import Counter
from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from schedlint.diagnostics.issue import Severity
from schedlint.kube.changes import Change
from schedlint.kube.refs import ObjectRef


class Position(NamedTuple):
    """Counted from 1; the end is exclusive. `text` is the source line, with any Secret's data masked."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    label: str = ""
    text: str = ""


class Positions:
    """The primary position, then the further ones. They are looked up when first asked for."""

    __slots__ = ("_found",)

    def __init__(self, found: tuple[Position, ...] | Callable[[], tuple[Position, ...]]) -> None:
        self._found = found

    def get(self) -> tuple[Position, ...]:
        if not isinstance(self._found, tuple):
            self._found = self._found()
        return self._found

    def __reduce__(self) -> tuple[Any, ...]:
        return Positions, (self.get(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Positions) and self.get() == other.get()

    def __hash__(self) -> int:
        return hash(self.get())

    def __repr__(self) -> str:
        return f"Positions({self.get()!r})"


class Finding(NamedTuple):
    """`message` goes on from the object's name; `object` is None for a finding about a whole file.

    `cause` says why, where the message says only what happens.
    `field` is the path of the field at fault, without list indices.
    `fingerprint` is the same after lines move or counts change, and no two findings of a report share one.
    `fixes` is advice. `changes` are fixes that the model was rerun on, and that cleared the finding.
    `other_targets` is filled by `Report.distinct`. `can_fail` is false for a note on how the run was set up.
    `pods_short` counts the pods without a place, where it is about such. `status` is None without `--since`.
    """

    rule: str
    severity: Severity
    outcome: str
    object: ObjectRef | None
    message: str
    target: str
    positions: Positions
    field: str = ""
    fingerprint: str = ""
    related: tuple[ObjectRef, ...] = ()
    notes: tuple[str, ...] = ()
    event: str = ""
    nodes: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    other_targets: tuple[str, ...] = ()
    can_fail: bool = True
    pods_short: int = 0
    status: Literal["new", "existing", "cured"] | None = None
    cause: str = ""

    @property
    def position(self) -> Position:
        return self.positions.get()[0]

    @property
    def also(self) -> tuple[Position, ...]:
        return self.positions.get()[1:]

    @property
    def file(self) -> str:
        return self.position.file

    @property
    def line(self) -> int:
        return self.position.line

    @property
    def column(self) -> int:
        return self.position.column

    @property
    def headline(self) -> str:
        return f"{self.object}: {self.message}" if self.object else self.message


class Skipped(NamedTuple):
    file: str
    reason: str


class InternalError(NamedTuple):
    """A fault of schedlint's own. `rule` is empty where a document could not be read."""

    rule: str
    file: str
    object: ObjectRef | None
    message: str
    traceback: str = ""

    def __str__(self) -> str:
        doing = f"in rule {self.rule}" if self.rule else "while reading"
        where = "".join(f", {part}" for part in (self.file, self.object) if part)
        return f"internal error {doing}{where}: {self.message}"


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """By file and line. This looks up every position."""
    return sorted(findings, key=lambda finding: (finding.position[:3], finding.rule, finding.target))


def internal_error(rule: str, file: str, ref: ObjectRef | None, error: BaseException) -> InternalError:
    """An exception's own text may quote a value, so it is left out where that may be a Secret's.

    Running out of memory is no fault of one rule or file, so it is raised again, and ends the run.
    """
    if isinstance(error, MemoryError):
        raise error
    from traceback import format_tb

    may_be_secret = not rule or (ref is not None and ref.kind == "Secret")
    message = type(error).__name__ if may_be_secret else f"{type(error).__name__}: {error}"
    return InternalError(rule, file, ref, message, "".join(format_tb(error.__traceback__)))


def fingerprint(identity: tuple[str, ...], seen: Counter[tuple[str, ...]]) -> str:
    """`seen` counts the identities so far, which tells namesakes apart."""
    seen[identity] += 1
    return sha256(ascii((*identity, seen[identity])).encode()).hexdigest()[:32]
