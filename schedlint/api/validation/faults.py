"""Collects what validation finds, and decides how sure each fault is."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from schedlint.api.fields import Data, either, field_name, integer, shown
from schedlint.api.unknowns import placeholders
from schedlint.api.versions import EVERY, STATE_THE_VERSION, Gates, Versions
from schedlint.diagnostics.issue import Issue, Severity, here
from schedlint.documents.fields import dig
from schedlint.documents.placeholders import has_placeholder
from schedlint.kube.feature_gates import FeatureGate
from schedlint.kube.refs import FieldPath


class Stage(NamedTuple):
    at_apply: Versions = EVERY  # the versions that refuse the object itself; the others refuse only its pods
    pod_severity: Severity = "error"  # of a refusal of its pods: an error only where it surely wants some


_AT_APPLY = Stage()


class Faults:
    """`stage` applies to the faults that are added while it is set."""

    __slots__ = ("_data", "_undecided", "gates", "issues", "makes_pods", "stage", "versions")

    def __init__(self, data: Data, gates: Gates, undecided: Sequence[FieldPath]) -> None:
        self._data = data
        self._undecided = undecided
        self.gates, self.versions = gates, gates.versions
        self.stage = _AT_APPLY
        self.makes_pods = False
        self.issues: list[Issue] = []

    def add(
        self,
        path: FieldPath,
        complaint: str,
        *,
        fix: str = "",
        given: Sequence[FieldPath] = (),
        during: Versions = EVERY,
        at_apply: Versions = EVERY,
        rule: str = "invalid-field",
        on_key: bool = False,
    ) -> None:
        """`given` are the other fields that the fault rests on, and `during` the versions in which it is one."""
        if not during.overlaps(self.versions) or any(map(self._is_undecided, given)):
            return
        if self._is_undecided(path) if not on_key else has_placeholder(str(path[-1])):
            return
        message = f"{field_name(path[:-1] if on_key else path)} {complaint}"
        severity: Severity = "error"
        notes: tuple[str, ...] = ()
        stages = (at_apply, self.stage.at_apply) if self.makes_pods else ()
        if not all(stage.covers(self.versions) for stage in stages):
            severity = self.stage.pod_severity
            if all(stage.overlaps(self.versions) for stage in stages):
                message += "; the workload or its pods are refused, depending on the version"
            else:
                message += "; the workload is accepted, but its pods are never created"
        if not during.covers(self.versions):
            severity = "warning" if severity == "error" else severity
            notes = (f"this is refused by {during}; {STATE_THE_VERSION}",)
        issue = Issue(rule, message, here(path, on_key=on_key), severity, notes=notes, fixes=(fix,) if fix else ())
        self.issues.append(issue)

    def needs_gate(self, path: FieldPath, complaint: str, gate: FeatureGate) -> None:
        """A fault only while the gate is off."""
        fix = ""
        if self.versions.last >= gate.alpha:
            complaint += f" while the feature gate {gate.name} is off"
            fix = f"if the cluster has it on, add `featureGates: {{{gate.name}: true}}` to the inventory"
        self.add(path, complaint, fix=fix, during=self.gates.off(gate))

    def _is_undecided(self, path: FieldPath) -> bool:
        """Whether a placeholder is at, above or below the field, or an undecided field at or below it."""
        if any(entry[: len(path)] == path for entry in self._undecided):
            return True
        above = (dig(self._data, *path[:depth]) for depth in range(len(path)))
        if any(isinstance(ancestor, str) and has_placeholder(ancestor) for ancestor in above):
            return True
        value, parent = dig(self._data, *path), dig(self._data, *path[:-1])
        return bool(placeholders(value) if value is not None else placeholders(parent, {}))

    def require(self, parent: Data, path: FieldPath, field: str) -> bool:
        if parent.get(field):
            return True
        self.add((*path, field), "is required", fix=f"add {field} here")
        return False

    def one_of(self, value: Any, path: FieldPath, choices: tuple[str, ...]) -> None:
        if value not in choices:
            expected = f"must be {either(choices)}"
            self.add(path, f"is required, and {expected}" if value is None else f"{expected}, not {shown(value)}")

    def optional_choice(self, parent: Data, path: FieldPath, field: str, choices: tuple[str, ...]) -> None:
        """For a field in which an empty string asks for the default."""
        if (value := parent.get(field)) and value not in choices:
            self.one_of(value, (*path, field), choices)

    def choice_if_set(self, parent: Data, path: FieldPath, field: str, choices: tuple[str, ...]) -> None:
        if (value := parent.get(field)) is not None:
            self.one_of(value, (*path, field), choices)

    def in_range(self, value: object, path: FieldPath, least: int, most: int | None = None) -> None:
        number = value if value is None or type(value) is int else integer(value)
        if number is not None and (number < least or (most is not None and number > most)):
            bounds = f"at least {least}" if most is None else f"from {least} to {most}"
            self.add(path, f"must be {bounds}, not {number}")

    def not_negative(self, parent: Data, path: FieldPath, *fields: str) -> None:
        for field in fields:
            if field in parent:
                self.in_range(parent[field], (*path, field), 0)

    def well_formed(self, value: object, path: FieldPath, fault_of: Callable[[str], str], **how: Any) -> None:
        """`fault_of` is one of the functions in `names`. A null is an empty string."""
        value = "" if value is None else value
        if isinstance(value, str) and (fault := fault_of(value)):
            self.add(path, f"{'key ' if how.get('on_key') else ''}{shown(value)} {fault}", **how)

    def optional_name(self, parent: Data, path: FieldPath, field: str, fault_of: Callable[[str], str]) -> None:
        if (value := parent.get(field)) and isinstance(value, str) and fault_of(value):
            self.well_formed(value, (*path, field), fault_of)

    def unique(self, value: object, path: FieldPath, seen: set[object]) -> None:
        if value in seen:
            self.add(path, f"repeats {shown(value)}, which must be unique")
        seen.add(value)
