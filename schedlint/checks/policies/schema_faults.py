"""Finds what is wrong with a policy's JSON Schema, before any manifest is held against it."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from schedlint.checks.policies.schema_quantities import BOUNDS, amount_of
from schedlint.diagnostics.spelling import nearest
from schedlint.diagnostics.words import quoted
from schedlint.documents.typed_fields import Field
from schedlint.kube.refs import FieldPath

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
# Keywords whose subschemas judge the same value as their parent, and those that go down into it.
IN_PLACE = ("not", "if", "then", "else", "allOf", "anyOf", "oneOf", "dependentSchemas")
_DESCENDING = (
    "items", "prefixItems", "contains", "unevaluatedItems", "properties", "patternProperties", "propertyNames",
    "additionalProperties", "unevaluatedProperties", "$defs", "definitions",
)  # fmt: skip
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_ANNOTATIONS = ("$comment", "title", "description", "default", "examples", "deprecated")
_UNSUPPORTED = ("$id", "$anchor", "$dynamicRef", "$dynamicAnchor", "format")
_KEYWORDS = sorted(
    {*Draft202012Validator.VALIDATORS, *IN_PLACE, *_DESCENDING, *_ANNOTATIONS, "minContains", "maxContains"}
)


def refuse_faulty_schema(root: Field) -> None:
    """JSON Schema ignores a keyword that it does not know, so `requried` would pass everything: that is refused."""
    if root["$schema"] and root["$schema"].value != _DRAFT:
        raise root["$schema"].error(f"only {_DRAFT} is supported")
    meta = Draft202012Validator(Draft202012Validator.META_SCHEMA)
    if error := best_match(error for error in meta.iter_errors(root.value) if not _is_quantity_bound(error)):
        raise Field(root.document, (*root.path, *error.absolute_path), None).error(error.message[:200])
    schemas = {schema.path: schema for schema in walk(root)}
    for schema in schemas.values():
        _refuse_keywords(schema, ("of", "$schema") if schema is root else ())
        _refuse_patterns(schema)
    if not root.mapping().keys() & Draft202012Validator.VALIDATORS.keys():
        raise root.error("the schema asks for nothing; write its keywords, such as required, beside `of`")
    _refuse_loops(root, schemas)


def _is_quantity_bound(error: ValidationError) -> bool:
    """Such as `maximum: 4Gi`, where the standard wants a number."""
    is_bound = bool(error.absolute_path) and error.absolute_path[-1] in BOUNDS
    return is_bound and isinstance(error.instance, str) and amount_of(error.instance) is not None


def children(schema: Field, keywords: tuple[str, ...]) -> Iterator[Field]:
    for keyword in keywords:
        if isinstance(schema.value, dict) and keyword in schema.value:
            field = schema[keyword]
            if keyword in _BY_NAME:
                yield from (child for _, child in field.entries())
            else:
                yield from field if isinstance(field.value, list) else (field,)


def walk(schema: Field) -> Iterator[Field]:
    yield schema
    for child in children(schema, IN_PLACE + _DESCENDING):
        yield from walk(child)


def _refuse_keywords(schema: Field, allowed: tuple[str, ...]) -> None:
    if not isinstance(schema.value, dict):
        return
    for keyword in schema.value:
        if keyword in _UNSUPPORTED:
            raise schema[keyword].error("this keyword is not supported in a policy", on_key=True)
        if keyword not in _KEYWORDS and keyword not in allowed:
            meant = nearest(keyword, _KEYWORDS, 0.75)
            hint = f"did you mean {quoted(meant)}?" if meant else "a field's name goes under `properties`"
            raise schema[keyword].error(f"unknown keyword; {hint}", on_key=True)


def _refuse_patterns(schema: Field) -> None:
    if not isinstance(schema.value, dict):
        return
    for pattern, field in ((schema["pattern"].text(), schema["pattern"]), *schema["patternProperties"].entries()):
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:
            raise field.error(f"not a regular expression: {error}") from None


def referred(reference: Field, root: Field, by_pointer: dict[tuple[str, ...], Field]) -> Field:
    text = reference.text()
    if text != "#" and not text.startswith("#/"):
        raise reference.error("a $ref must stay within this schema, as `#/$defs/name` does; nothing is fetched")
    steps = tuple(step.replace("~1", "/").replace("~0", "~") for step in unquote(text).split("/")[1:])
    if (target := by_pointer.get((*map(str, root.path), *steps))) is None:
        raise reference.error(f"{quoted(text)} leads to no schema")
    return target


def _refuse_loops(root: Field, schemas: dict[FieldPath, Field]) -> None:
    from graphlib import CycleError, TopologicalSorter

    by_pointer = {tuple(map(str, path)): schema for path, schema in schemas.items()}
    leads_to = {path: [child.path for child in children(schema, IN_PLACE)] for path, schema in schemas.items()}
    for path, schema in schemas.items():
        if isinstance(schema.value, dict) and schema["$ref"]:
            leads_to[path].append(referred(schema["$ref"], root, by_pointer).path)
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError as loop:
        reference = next(schemas[path]["$ref"] for path in loop.args[1] if schemas[path]["$ref"])
        raise reference.error("this $ref leads back to itself") from None
