"""What readers, admission and checks report. It holds field paths; positions are looked up only for what is shown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from schedlint.kube.changes import Change
from schedlint.kube.refs import FieldPath, ObjectRef

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

NOT_CHECKED = "not-checked"
# No rule: it marks an entry of the report's `unchecked` list, which nothing may quiet.
UNCHECKED = "unchecked"

WILL_OR_MAY = (" will ", " may ")

_BEING_READ = ObjectRef("", "", "")


class Location(NamedTuple):
    """A field of an object in the manifests, with the words to print under it."""

    ref: ObjectRef
    path: FieldPath = ()
    label: str = ""
    on_key: bool = False


def here(path: FieldPath = (), label: str = "", *, on_key: bool = False) -> Location:
    """A field of the document that is being read, whose identity `Issue.about` fills in."""
    return Location(_BEING_READ, path, label, on_key)


class Issue(NamedTuple):
    """Something wrong with an object, or worth knowing about it."""

    rule: str
    message: str  # goes on from the object's name: "1 of 3 replicas will stay Pending"
    at: Location = here()
    severity: Severity | None = None  # None for the rule's own. A reader's error means that the object is refused
    outcome: str | None = None  # None for the rule's own
    also: tuple[Location, ...] = ()
    related: tuple[ObjectRef, ...] = ()  # the other objects that are to blame, or that fail with this one
    notes: tuple[str, ...] = ()
    event: str = ""
    nodes: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()  # advice
    changes: tuple[Change, ...] = ()  # fixes that were tried, and cleared it
    missing: ObjectRef | None = None  # the object that it names, if the fault is that nothing declares it
    refuses_object: bool = False  # admission refuses the workload itself, whether or not it wants pods
    hedge: tuple[str, str] = ("", "")  # the words of the message that state a fact, and those for a doubted one
    evidence: object = None  # the analysis's Shortfall, from which fixes are proposed
    cause: str = ""  # why, in one plain sentence, where the message says only what happens

    @property
    def objects(self) -> tuple[ObjectRef, ...]:
        return (self.at.ref, *self.related)

    def about(self, ref: ObjectRef, related: tuple[ObjectRef, ...] = ()) -> Issue:
        return self._replace(at=self.at._replace(ref=ref), related=related)

    def doubted(self, doubts: Iterable[str]) -> Issue:
        """An error that rests on these assumptions is a warning, and names them."""
        notes = not_proved(doubts) if self.severity == "error" else ()
        if not notes:
            return self
        return self._replace(
            message=self.message.replace(*self.hedge, 1), severity="warning", notes=(*self.notes, *notes)
        )


def unchecked(reason: str, remedy: str, path: FieldPath = ()) -> Issue:
    """Says that a document or a source makes pods, or may, and that they get no verdict."""
    return Issue(UNCHECKED, reason, here(path), "note", fixes=(remedy,))


def not_proved(doubts: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"not proved: {doubt}" for doubt in dict.fromkeys(doubts))


def has_error(issues: Iterable[Issue]) -> bool:
    return any(issue.severity == "error" for issue in issues)


class InputError(Exception):
    """The run cannot go on. The message names the file and the cause."""
