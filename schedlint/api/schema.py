"""Hold a document against the type table, as the API server's strict decoding does. This is a hot loop."""

from typing import Any

from schedlint.api import schema_issues as describe
from schedlint.api.type_table import Type, accepts, fields_of
from schedlint.api.versions import EVERY, NEWEST, Versions
from schedlint.diagnostics.issue import Issue
from schedlint.documents.document import Document
from schedlint.documents.placeholders import has_placeholder
from schedlint.kube.quantity import overflows
from schedlint.kube.refs import FieldPath

_RETYPED_WORDS = ("true", "false")
_NUMBER_STARTS = frozenset("0123456789-")


class SchemaWalk:
    """Collects `issues`, and the `undecided` fields, on which no error may rest.

    Those are null map entries, which one client drops and another sends, and fields that a newer version may have.
    """

    __slots__ = ("_allows_unknown", "_document", "_root", "_skipped", "_versions", "issues", "undecided")

    def __init__(
        self,
        document: Document,
        versions: Versions,
        skipped: frozenset[str] = frozenset(),
        *,
        allows_unknown: bool = False,
    ) -> None:
        self._allows_unknown = allows_unknown
        self._document = document
        self._versions = versions
        self._skipped = skipped
        self.issues: list[Issue] = []
        self.undecided: list[FieldPath] = []

    def check(self, value: object, expected: Type, path: FieldPath = ()) -> None:
        self._root = (path, expected)
        if value is not None:
            self._value(value, expected, path)

    def _value(self, value: Any, expected: Type, path: FieldPath) -> None:
        shape, found = expected.shape, type(value)
        if found is dict and shape == "struct":
            self._struct(value, expected, path)
        elif found is dict and shape == "map":
            self._map(value, expected.element, path)
        elif found is list and shape == "list":
            self._list(value, expected.element, path)
        elif not accepts(shape, value) and not (found is str and has_placeholder(value)):
            self.issues.append(describe.wrong_type(self._document, path, value, expected))
        elif shape == "quantity" and overflows(str(path[-1]), value):
            self.issues.append(describe.overflowing_quantity(path))

    def _struct(self, value: dict[str, Any], struct: Type, path: FieldPath) -> None:
        fields, skipped = fields_of(struct.name), self._skipped
        for key, child in value.items():
            expected, found = fields.get(key), type(child)
            if expected is None:
                if not self._allows_unknown and not has_placeholder(key):
                    self._unknown(value, (*path, key))
            elif found is expected.plain or key in skipped or (found is int and 0 <= child < expected.whole_below):
                continue
            elif found is dict and expected.is_lasting_struct:
                self._struct(child, expected, (*path, key))
            elif found is dict and expected.is_lasting_map:
                self._map(child, expected.element, (*path, key))
            elif child is None:
                self._add(describe.empty_field(self._document, (*path, key), struct))
            elif expected.versions is EVERY or self._is_served(expected.versions, (*path, key)):
                self._value(child, expected, (*path, key))

    def _unknown(self, parent: dict[str, Any], path: FieldPath) -> None:
        issue = describe.unknown_field(path, parent, self._root, self._versions)
        self.issues.append(issue)
        if issue.severity != "error":
            self.undecided.append(path)

    def _is_served(self, served: Versions, path: FieldPath) -> bool:
        is_served = served.overlaps(self._versions)
        if not is_served or (served.last < NEWEST and not served.covers(self._versions)):
            self.issues.append(describe.field_of_other_versions(path, served, is_sure=not is_served))
        return is_served

    def _map(self, value: dict[str, Any], element: Type, path: FieldPath) -> None:
        for key, child in value.items():
            if key in _RETYPED_WORDS or key[:1] in _NUMBER_STARTS:
                self._add(describe.retyped_key(self._document, (*path, key)))
            if child is None:
                self.undecided.append((*path, key))
                self._add(describe.empty_entry(self._document, (*path, key), element))
            elif type(child) is not element.plain:
                self._value(child, element, (*path, key))

    def _list(self, value: list[Any], element: Type, path: FieldPath) -> None:
        for index, item in enumerate(value):
            if type(item) is dict and element.is_lasting_struct:
                self._struct(item, element, (*path, index))
            elif item is None:
                self._add(describe.empty_item((*path, index)))
            elif type(item) is not element.plain:
                self._value(item, element, (*path, index))

    def _add(self, issue: Issue | None) -> None:
        if issue:
            self.issues.append(issue)
