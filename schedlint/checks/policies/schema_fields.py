"""The parts of a policy's JSON Schema that can never apply to a Kubernetes object, which JSON Schema passes over."""

from collections.abc import Iterator, Sequence

from schedlint.checks.policies.schema_faults import IN_PLACE, children, referred, walk
from schedlint.checks.policies.schema_quantities import BOUNDS
from schedlint.checks.policies.shapes import Shape, schema_shape
from schedlint.documents.typed_fields import Field

# The JSON types that each keyword looks at.
_LOOKS_AT = {
    **dict.fromkeys(BOUNDS, ("number", "string")),
    **dict.fromkeys(("pattern", "minLength", "maxLength"), ("string",)),
    **dict.fromkeys(("items", "prefixItems", "contains", "minItems", "maxItems", "uniqueItems"), ("array",)),
    **dict.fromkeys(
        ("properties", "required", "additionalProperties", "patternProperties", "propertyNames"), ("object",)
    ),
    **dict.fromkeys(("minProperties", "maxProperties", "dependentRequired"), ("object",)),
}
_WORDS = {"object": "a mapping", "array": "a list", "string": "a string", "number": "a number", "boolean": "a boolean"}
_TYPE_OF = {dict: "object", list: "array", str: "string", int: "number", float: "number", bool: "boolean"}


def idle_parts(root: Field, kinds: Sequence[str]) -> Iterator[tuple[Field, str]]:
    """Each with the reason. `root` has passed `refuse_faulty_schema`."""
    by_pointer = {tuple(map(str, schema.path)): schema for schema in walk(root)}
    uses: dict[object, list[list[tuple[Field, str]]]] = {}
    pending, seen = [(root, schema_shape(root["of"].value, kinds))], set()
    while pending:
        schema, shape = pending.pop()
        if not isinstance(schema.value, dict) or not shape.types or (key := (schema.path, *shape.types)) in seen:
            continue
        seen.add(key)
        uses.setdefault(schema.path, []).append(list(_faults(schema, shape)))
        pending += ((child, shape) for child in children(schema, IN_PLACE))
        pending += ((child, shape.field(name)) for name, child in schema["properties"].entries())
        if "list" in shape.forms:
            pending += ((child, shape.elements) for child in children(schema, ("items", "prefixItems", "contains")))
        if "map" in shape.forms:
            pending += ((child, shape.elements) for child in children(schema, ("additionalProperties",)))
        if schema["$ref"]:
            pending.append((referred(schema["$ref"], root, by_pointer), shape))
    for found in uses.values():
        # A definition that several fields share may have parts for each.
        everywhere = set.intersection(*({field.path for field, _ in faults} for faults in found))
        yield from ((field, why) for field, why in found[0] if field.path in everywhere)


def _faults(schema: Field, shape: Shape) -> Iterator[tuple[Field, str]]:
    types = shape.json_types
    words = " or ".join(_WORDS[name] for name in sorted(types))
    for keyword, field in schema.entries():
        if keyword in _LOOKS_AT and types.isdisjoint(_LOOKS_AT[keyword]):
            hint = "; put it under `items`" if "array" in types else ""
            yield field, f"{keyword} does nothing here, since {shape.name} is {words}{hint}"
    if "object" in types:
        named = [*schema["properties"].entries(), *schema["dependentRequired"].entries()]
        named += ((field.value, field) for field in schema["required"])
        yield from ((field, fault) for name, field in named if (fault := shape.lacks(name)))
    for field in (schema["const"], schema["enum"]):
        values = field.value if field.path[-1] == "enum" and field else [field.value]
        given = {_TYPE_OF[type(value)] for value in values if type(value) in _TYPE_OF}
        if given and given.isdisjoint(types):
            yield field, f"this never matches, since {shape.name} is {words}"
