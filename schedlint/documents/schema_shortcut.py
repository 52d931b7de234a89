"""Tells that one of schedlint's own files fits its JSON Schema, without jsonschema.

Importing jsonschema takes as long as the rest of a small run, and fastjsonschema and jsonschema-rs are not much quicker
to start. So jsonschema sees only a file that this does not accept. The tests hold the two against each other.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

Schema = Mapping[str, Any]

_TYPES: dict[type, set[str]] = {
    dict: {"object"},
    list: {"array"},
    str: {"string"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    type(None): {"null"},
}
# Each with the type of the values that it judges.
_BOUNDS: dict[str, tuple[str, Callable[[Any, Any], object]]] = {
    "minimum": ("number", lambda value, least: value >= least),
    "maximum": ("number", lambda value, most: value <= most),
    "minLength": ("string", lambda value, least: len(value) >= least),
    "maxLength": ("string", lambda value, most: len(value) <= most),
    "pattern": ("string", lambda value, pattern: re.search(pattern, value)),
    "minItems": ("array", lambda value, least: len(value) >= least),
    "maxItems": ("array", lambda value, most: len(value) <= most),
    "minProperties": ("object", lambda value, least: len(value) >= least),
    "required": ("object", lambda value, names: all(name in value for name in names)),
}
_OF_FIELDS = ("properties", "patternProperties", "additionalProperties", "propertyNames")
_OTHERS = ("$ref", "type", "enum", "const", "anyOf", "items", "if", "then", "else")
_KEYWORDS = {*_BOUNDS, *_OF_FIELDS, *_OTHERS, "$schema", "$defs", "title", "description", "default"}


class _UnknownKeyword(Exception):
    pass


def is_surely_valid(value: object, schema: Schema) -> bool:
    try:
        return _fits(value, schema, schema.get("$defs", {}))
    except _UnknownKeyword:
        return False


def _fits(value: Any, schema: Schema | bool, definitions: Schema) -> bool:
    if isinstance(schema, bool):
        return schema
    if not _KEYWORDS.issuperset(schema):
        raise _UnknownKeyword
    types = _TYPES[type(value)]
    holds: object
    for keyword, wanted in schema.items():
        if keyword == "type":
            holds = wanted in types if isinstance(wanted, str) else not types.isdisjoint(wanted)
        elif keyword == "$ref":
            holds = _fits(value, definitions[wanted.removeprefix("#/$defs/")], definitions)
        elif keyword in ("enum", "const"):
            choices = wanted if keyword == "enum" else [wanted]
            holds = any(type(choice) is type(value) and choice == value for choice in choices)
        elif keyword == "anyOf":
            holds = any(_fits(value, choice, definitions) for choice in wanted)
        elif keyword == "if":
            branch = "then" if _fits(value, wanted, definitions) else "else"
            holds = _fits(value, schema.get(branch, True), definitions)
        elif keyword == "items":
            holds = "array" not in types or all(_fits(item, wanted, definitions) for item in value)
        else:
            holds = keyword not in _BOUNDS or _BOUNDS[keyword][0] not in types or _BOUNDS[keyword][1](value, wanted)
        if not holds:
            return False
    return "object" not in types or all(_field_fits(key, value[key], schema, definitions) for key in value)


def _field_fits(key: str, value: object, schema: Schema, definitions: Schema) -> bool:
    schemas = [part for pattern, part in schema.get("patternProperties", {}).items() if re.search(pattern, key)]
    if key in schema.get("properties", ()):
        schemas.append(schema["properties"][key])
    return _fits(key, schema.get("propertyNames", True), definitions) and all(
        _fits(value, part, definitions) for part in schemas or [schema.get("additionalProperties", True)]
    )
