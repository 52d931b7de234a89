"""Holds a document against a JSON Schema, and words the faults for the person who wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.spelling import suggestion
from schedlint.diagnostics.words import quoted
from schedlint.documents.document import Document
from schedlint.documents.schema_shortcut import is_surely_valid
from schedlint.documents.typed_fields import Field

if TYPE_CHECKING:
    from jsonschema import ValidationError

_MOST_SHOWN = 10
_MOST_READ = 200
_TYPE_NAMES = {
    "object": "a mapping",
    "array": "a list",
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "nothing",
}


def validate(document: Document, schema: Mapping[str, Any]) -> None:
    """Raise InputError with a line for each fault. A `title` beside a `pattern` says what the pattern stands for."""
    for issue in document.issues:
        raise Field(document, issue.at.path, None).error(issue.message, issue.at.on_key)
    if is_surely_valid(document.data, schema):
        return
    from jsonschema import Draft202012Validator

    faults: dict[str, tuple[int, int]] = {}
    for error in islice(Draft202012Validator(schema).iter_errors(document.data), _MOST_READ):
        for field, message, on_key in _explain(document, error):
            span = document.locate(field.path, on_key)
            faults[field.describe(message, on_key)] = (span.line, span.column)
    if faults:
        lines = sorted(faults, key=lambda line: (faults[line], line))
        raise InputError("\n".join(lines[:_MOST_SHOWN] + (["and more"] if len(lines) > _MOST_SHOWN else [])))


def _explain(document: Document, error: ValidationError) -> Iterator[tuple[Field, str, bool]]:
    field = Field(document, tuple(error.absolute_path), error.instance)
    schema: Any = error.schema
    if error.context:
        yield from _explain_alternatives(field, error.context)
    elif "propertyNames" in error.absolute_schema_path:
        key = Field(document, (*field.path, field.value), field.value)
        yield key, _message(key, error), True
    elif error.validator == "additionalProperties":
        for key_name in _unknown_keys(field.value, schema):
            yield field[key_name], "unknown field" + suggestion(key_name, schema.get("properties", ())), True
    elif error.validator == "required":
        missing = [name for name in schema["required"] if name not in field.value]
        # An unknown field is reported as such, and is probably the missing one misspelt.
        if schema.get("additionalProperties") is not False or not _unknown_keys(field.value, schema):
            yield field, f"{' and '.join(missing)} {'is' if len(missing) == 1 else 'are'} required", False
    else:
        yield field, _message(field, error), False


def _explain_alternatives(field: Field, errors: list[ValidationError]) -> Iterator[tuple[Field, str, bool]]:
    """Go by the first alternative that is of the value's type."""
    mistyped = {error.relative_schema_path[0]: error for error in errors if _is_mistyped(error)}
    meant = [error for error in errors if error.relative_schema_path[0] not in mistyped]
    for error in meant:
        if error.relative_schema_path[0] == meant[0].relative_schema_path[0]:
            yield from _explain(field.document, error)
    if not meant:
        yield field, _wrong_type(field, [name for error in mistyped.values() for name in _types(error)]), False


def _is_mistyped(error: ValidationError) -> bool:
    return error.validator == "type" and not error.relative_path


def _types(error: ValidationError) -> list[str]:
    wanted: Any = error.validator_value
    return [wanted] if isinstance(wanted, str) else list(wanted)


def _unknown_keys(value: Mapping[str, Any], schema: Mapping[str, Any]) -> list[str]:
    known, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    return [key for key in value if key not in known and not any(re.search(pattern, key) for pattern in patterns)]


def _message(field: Field, error: ValidationError) -> str:
    wanted: Any = error.validator_value
    schema: Any = error.schema
    if error.validator == "type":
        return _wrong_type(field, _types(error))
    if error.validator in ("enum", "const"):
        choices = map(str, wanted if error.validator == "enum" else [wanted])
        return f"{_found(field)} is not allowed here" + suggestion(field.value if field else "", choices)
    if error.validator == "pattern":
        return f"{_found(field)} is not {schema.get('title') or f'of the form {wanted}'}"
    if error.validator in ("minimum", "maximum"):
        return f"must be at {'least' if error.validator == 'minimum' else 'most'} {wanted}"
    if error.validator in ("minLength", "minItems", "minProperties") and wanted == 1:
        return "must not be empty"
    if error.validator == "maxLength":
        return f"must be at most {wanted} characters long"
    return "has the same entry twice" if error.validator == "uniqueItems" else error.message[:200]


def _found(field: Field) -> str:
    if isinstance(field.value, dict | list):
        return "a mapping" if isinstance(field.value, dict) else "a list"
    return quoted(field.written) if field else "an empty value"


def _wrong_type(field: Field, types: list[str]) -> str:
    if "string" in types and isinstance(field.value, int | float):
        read_as = "a boolean" if isinstance(field.value, bool) else "a number"
        return f"{field.written} is read as {read_as}; quote it: {quoted(field.written)}"
    expected = " or ".join(dict.fromkeys(_TYPE_NAMES[name] for name in types if name != "null" or len(types) == 1))
    return f"expected {expected}, found {_found(field)}"
