"""A policy's expressions, compiled, and held against the fields that their variables have."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from schedlint.api.type_table import type_named
from schedlint.cel.evaluator import readings
from schedlint.cel.messages import INDEXED, ITERATED, Inspection, NoValue, Read, Reading
from schedlint.checks.catalogue import Rule
from schedlint.checks.policies.matching import kinds_named
from schedlint.checks.policies.shapes import CONTAINER, Shape, object_shape
from schedlint.diagnostics.spelling import nearest
from schedlint.diagnostics.words import quoted
from schedlint.documents.typed_fields import Field

_TEXT, _COUNT, _AMOUNTS, _LABELS = map(type_named, ("string", "int64", "{}quantity", "{}string"))
_SHARE = type_named("intorstring")
_POOL = {
    "name": _TEXT,
    "labels": _LABELS,
    "nodes": _COUNT,
    "maxNodes": _COUNT,
    "allocatable": _AMOUNTS,
    "requested": _AMOUNTS,
    "percentFree": type_named("{}double"),
}
_NODE = {"name": _TEXT, "pool": _TEXT, "labels": _LABELS, "allocatable": _AMOUNTS, "exists": type_named("boolean")}
_OF_A_WORKLOAD: Mapping[str, Any] = {
    "pod": type_named("core.v1.Pod"),
    "replicas": {"min": _COUNT, "max": _COUNT},
    "autoscaler": {"kind": _TEXT, "name": _TEXT, "minReplicas": _COUNT, "maxReplicas": _COUNT},
    "budget": {"name": _TEXT, "minAvailable": _SHARE, "maxUnavailable": _SHARE, "disruptionsAllowed": _COUNT},
    "nodes": [{**_NODE, "taints": type_named("[]core.v1.Taint")}],
}
_TYPES = {**_OF_A_WORKLOAD, "container": CONTAINER, "pool": _POOL, "pools": [_POOL]}
# The variables under each value of `of`.
VARIABLES = {
    "object": ("object", *_OF_A_WORKLOAD),
    "container": ("container", "object", *_OF_A_WORKLOAD),
    "pool": ("pool", "pools"),
    "cluster": ("pools",),
}
_COMPARE_AMOUNTS = "compare it as in `quantity(...).isGreaterThan(quantity('2'))`"


class PolicyExpression(NamedTuple):
    text: str
    reads: tuple[Read, ...]

    @property
    def names(self) -> list[str]:
        """The variables that it needs."""
        return list(dict.fromkeys(read.path[0] for read in self.reads))


class CompiledValidation(NamedTuple):
    test: PolicyExpression
    message: str
    message_expression: PolicyExpression | None


def variables_of(policy: Rule) -> tuple[tuple[str, str], ...]:
    return tuple((variable["name"], variable["expression"]) for variable in policy.variables)


def _readings(policy: Rule) -> list[Reading | NoValue]:
    """Of the variables, then of each validation's expression and any messageExpression."""
    texts = (one[key] for one in policy.validations for key in ("expression", "messageExpression") if key in one)
    return readings(Inspection(tuple(texts), VARIABLES[policy.of], variables_of(policy)))


def missing_library(policy: Rule) -> NoValue | None:
    first = _readings(policy)[0]
    return first if isinstance(first, NoValue) and first.remedy else None


def validations_of(policy: Rule) -> list[CompiledValidation]:
    """None without the library."""
    if missing_library(policy):
        return []
    found = iter([reading for reading in _readings(policy) if isinstance(reading, Reading)][len(policy.variables) :])
    return [
        CompiledValidation(
            PolicyExpression(one["expression"], next(found).reads),
            one.get("message", ""),
            PolicyExpression(one["messageExpression"], next(found).reads) if "messageExpression" in one else None,
        )
        for one in policy.validations
    ]


def refuse_faulty_expressions(policy: Rule, root: Field) -> None:
    names = [name for name, _ in variables_of(policy)]
    for number, variable in enumerate(root["variables"]):
        if names[number] in names[:number]:
            raise variable["name"].error("an earlier variable has this name")
    if missing_library(policy):
        return
    fields = [(variable["expression"], "") for variable in root["variables"]]
    wanted = {"expression": "bool", "messageExpression": "string"}
    fields += ((one[key], result) for one in root["validations"] for key, result in wanted.items() if one[key])
    shapes = {name: Shape((of,), name) for name, of in _TYPES.items()}
    shapes["object"] = object_shape(kinds_named(policy.match))
    for (field, result), reading in zip(fields, _readings(policy), strict=True):
        if isinstance(reading, NoValue):
            raise field.error(_compile_fault(reading.reason, policy))
        if result and reading.type not in (result, "dyn"):
            raise field.error(f"it must give a {result}, not a value of type {reading.type}")
        for read in reading.reads:
            if fault := _fault(read, shapes[read.path[0]]):
                raise field.error(fault)


def _compile_fault(reason: str, policy: Rule) -> str:
    if not (unknown := re.search(r"undeclared reference to '((?:variables\.)?\w+)", reason)):
        hint = f"; if it is a quantity, {_COMPARE_AMOUNTS}" if "applied to '(map(" in reason else ""
        return re.sub(r"^<input>:(\d+):(\d+)", r"it does not compile at its line \1, column \2", reason) + hint
    name, known = unknown[1], [*VARIABLES[policy.of], *(f"variables.{name}" for name, _ in variables_of(policy))]
    if of := next((of for of, names in VARIABLES.items() if name in names), None):
        return f"{quoted(name)} is a variable only with `of: {of}`"
    if name in known:
        return f"{quoted(name)} is not defined before this"
    meant = nearest(name, known, 0.75)
    hint = f"did you mean {quoted(meant)}?" if meant else f"the variables are {', '.join(known)}"
    return f"there is no variable or function {quoted(name)}; {hint}"


def _fault(read: Read, shape: Shape) -> str:
    for number, step in enumerate(read.path[1:], 2):
        is_test = number == len(read.path) and read.operator in ("in", "size")
        if step == ITERATED and "list" not in shape.forms:
            if shape.forms.isdisjoint(("map", "struct")) and shape.types and not is_test:
                return f"{shape.name} is one value, not a list"
            shape = Shape((_TEXT,) if shape.types else (), f"a key of {shape.name}")
        elif step in (ITERATED, INDEXED) or (is_test and "list" in shape.forms and not _holds_structs(shape)):
            shape = shape.elements
        elif fault := shape.lacks(step):
            return fault
        else:
            shape = shape.field(step)
    return _comparison_fault(read, shape) if read.is_whole and read.operator and shape.types else ""


def _holds_structs(shape: Shape) -> bool:
    return "struct" in shape.elements.forms


def _comparison_fault(read: Read, shape: Shape) -> str:
    """CEL orders strings by their letters, and finds values of two types unequal."""
    if shape.forms == {"quantity"} and (read.operator not in ("==", "!=") or read.constant == "number"):
        return f"{shape.name} is a quantity in a string; {_COMPARE_AMOUNTS}"
    if read.constant and {"bool": "boolean"}.get(read.constant, read.constant) not in shape.json_types:
        fields = shape.types[0] if isinstance(shape.types[0], dict) else ()
        hint = f"; it has the fields {', '.join(fields)}" if fields else ""
        return f"{shape.name} is never a {read.constant}{hint}"
    return ""
