"""JSON Schema's keywords, made to compare amounts. By themselves they pass over a string such as `3000m`."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import extend
from referencing import Registry

from schedlint.checks.policies.shapes import Shape
from schedlint.kube.quantity import parse_quantity
from schedlint.kube.refs import FieldPath

BOUNDS: dict[str, Callable[[int, int], bool]] = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
    "multipleOf": lambda amount, step: bool(step) and amount % step == 0,
}
_FOR_STRINGS = ("type", "pattern", "enum", "const")
_STANDARD = Draft202012Validator.VALIDATORS


class _Placed:
    """A string or a number that knows where it stands, since a keyword is not told."""

    path: FieldPath
    is_quantity: bool


_PLACED = {plain: type(plain.__name__, (_Placed, plain), {}) for plain in (str, int, float)}


def amount_of(value: object) -> int | None:
    """The API's parser takes a bare unit, such as `m`, for zero."""
    return parse_quantity(value) if any(map(str.isdigit, str(value))) else None


def _placed(value: Any, shape: Shape, path: FieldPath) -> Any:
    if isinstance(value, dict):
        return {key: _placed(item, shape.field(key), (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_placed(item, shape.elements, (*path, number)) for number, item in enumerate(value)]
    if type(value) not in _PLACED:
        return value
    placed = _PLACED[type(value)](value)
    placed.path = path
    placed.is_quantity = "quantity" in shape.forms if shape.types else path[-2:-1] in (("requests",), ("limits",))
    return placed


class QuantityValidator:
    """After `errors`, `uncompared` has the keyword that met each string which is no amount, such as `25%`."""

    def __init__(self, schema: Any) -> None:
        self.uncompared: dict[FieldPath, tuple[str, str]] = {}
        keywords = {keyword: self._bound(keyword) for keyword in BOUNDS}
        keywords |= {"const": _const, "enum": _enum, "pattern": _pattern}
        # An empty registry fetches nothing, whatever a $ref says.
        self._validator = extend(Draft202012Validator, keywords)(schema, registry=Registry())  # type: ignore[no-untyped-call]

    def errors(self, value: Any, shape: Shape) -> Iterator[ValidationError]:
        self.uncompared.clear()
        yield from self._validator.iter_errors(_placed(value, shape, ()))

    def _bound(self, keyword: str) -> Callable[..., Iterator[ValidationError]]:
        def judge(validator: Any, bound: Any, found: Any, schema: Any) -> Iterator[ValidationError]:
            if not isinstance(found, _Placed):
                return
            if not (isinstance(found, str) or isinstance(bound, str) or found.is_quantity):
                yield from _STANDARD[keyword](validator, bound, found, schema)
            elif (amount := amount_of(found)) is not None:
                if not BOUNDS[keyword](amount, amount_of(bound) or 0):
                    yield ValidationError(keyword)
            elif not any(other in schema for other in _FOR_STRINGS):
                self.uncompared[found.path] = keyword, str(found)

        return judge


def _is_quantity(found: object) -> bool:
    return isinstance(found, _Placed) and found.is_quantity and amount_of(found) is not None


def _enum(validator: Any, allowed: Any, found: Any, schema: Any) -> Iterator[ValidationError]:
    if not (_is_quantity(found) and amount_of(found) in map(amount_of, allowed)):
        yield from _STANDARD["enum"](validator, allowed, found, schema)


def _const(validator: Any, wanted: Any, found: Any, schema: Any) -> Iterator[ValidationError]:
    return _enum(validator, [wanted], found, schema)


def _pattern(validator: Any, pattern: Any, found: Any, schema: Any) -> Iterator[ValidationError]:
    """`cpu: 3` is the string "3" to Kubernetes."""
    text = str(found) if _is_quantity(found) and "type" not in schema else found
    yield from _STANDARD["pattern"](validator, pattern, text, schema)
