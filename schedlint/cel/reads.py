"""Which parts of the data a compiled expression reads.

The library gives its syntax tree only as a serialized `cel.expr.CheckedExpr`. The numbers below are those of the
fields in CEL's syntax.proto.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from schedlint.cel.messages import INDEXED, ITERATED, Read

_Message = Mapping[int, list[Any]]
_CONSTANT, _NAME, _SELECT, _CALL, _LIST, _MAP, _LOOP = range(3, 10)
_STRING = 6
_CONSTANT_TYPES = {2: "bool", 3: "number", 4: "number", 5: "number", _STRING: "string"}
_COMPARISONS = ("_<_", "_<=_", "_>_", "_>=_", "_==_", "_!=_")
# Their result is made of their operands, which they do not look into.
_PASSING = ("_+_", "or", "orValue", "value", "optional.of", "dyn")


class DataPart(NamedTuple):
    """A part of the data that a value may be, inside `depth` lists that the expression made."""

    path: tuple[str, ...]
    depth: int = 0


Scope = Mapping[str, list[DataPart]]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    end = next(index for index in range(at, len(data)) if data[index] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[at:end])), end


def _decoded(data: bytes) -> _Message:
    """The values of each field of a protocol buffer: numbers, or bytes."""
    fields, at = defaultdict[int, list[Any]](list), 0
    while at < len(data):
        tag, at = _varint(data, at)
        number, at = (8, at) if tag & 7 == 1 else _varint(data, at)
        if tag & 7:
            at += number
        fields[tag >> 3].append(data[at - number : at] if tag & 7 else number)
    return fields


def _part(message: _Message, field: int) -> _Message:
    return _decoded(b"".join(message[field]))


def _text(message: _Message, field: int) -> str:
    return b"".join(message[field]).decode()


def _key(expression: _Message) -> str | None:
    """The string that it spells out, if it is one."""
    constant = _part(expression, _CONSTANT)
    return _text(constant, _STRING) if constant[_STRING] else None


class ReadFinder:
    """Follows the data through one expression. What goes into a function that it does not know is read whole."""

    def __init__(self, serialized: bytes, scope: Scope) -> None:
        self.reads: dict[Read, None] = {}
        self.names: set[str] = set()
        self.result = self._origins(_part(_part(_decoded(serialized), 2), 4), scope)

    def consume(self, origins: list[DataPart], operator: str = "", constant: str = "") -> None:
        for path, depth in origins:
            self.reads[Read(path, True) if depth else Read(path, True, operator, constant)] = None

    def _origins(self, expression: _Message, scope: Scope) -> list[DataPart]:
        if expression[_NAME]:
            name = _text(_part(expression, _NAME), 1).lstrip(".")
            self.names.add(name)
            self.reads.update(dict.fromkeys(Read(path) for path, _ in scope.get(name, ())))
            return scope.get(name, [])
        if expression[_SELECT]:
            select = _part(expression, _SELECT)
            found = self._step(self._origins(_part(select, 1), scope), _text(select, 2))
            return [] if select[3] else found  # `has` gives only a truth
        if expression[_CALL]:
            return list(dict.fromkeys(self._call(_part(expression, _CALL), scope)))
        if expression[_LOOP]:
            return self._loop(_part(expression, _LOOP), scope)
        for entry in map(_decoded, _part(expression, _MAP)[2]):
            self.consume([*self._origins(_part(entry, 3), scope), *self._origins(_part(entry, 4), scope)])
        items = map(_decoded, _part(expression, _LIST)[1])
        return [DataPart(path, depth + 1) for item in items for path, depth in self._origins(item, scope)]

    def _step(self, origins: list[DataPart], step: str, operator: str = "") -> list[DataPart]:
        found = [DataPart(path, depth - 1) if depth else DataPart((*path, step)) for path, depth in origins]
        self.reads.update(dict.fromkeys(Read(path, operator=operator) for path, _ in found))
        return found

    def _call(self, call: _Message, scope: Scope) -> list[DataPart]:
        function, operands = _text(call, 2), [_decoded(operand) for operand in (*call[1], *call[3])]
        values = [self._origins(operand, scope) for operand in operands]
        if function in ("_?._", "_[_]", "_[?_]"):
            self.consume(values[1])
            return self._step(values[0], _key(operands[1]) or INDEXED)
        if function in _PASSING:
            return [origin for value in values for origin in value]
        if function == "_?_:_":
            self.consume(values[0])
            return [*values[1], *values[2]]
        if function == "@in" and (key := _key(operands[0])) and not any(depth for _, depth in values[1]):
            self._step(values[1], key, "in")
        elif function == "size":
            self._step(values[0], ITERATED, "size")
        elif function in _COMPARISONS:
            for value, other in zip(values, reversed(operands), strict=True):
                constant = "".join(_CONSTANT_TYPES.get(field, "") for field in _part(other, _CONSTANT))
                self.consume(value, function.strip("_"), constant)
        elif function != "hasValue":
            self.consume([origin for value in values for origin in value])
        return []

    def _loop(self, loop: _Message, scope: Scope) -> list[DataPart]:
        items = self._step(self._origins(_part(loop, 2), scope), ITERATED)
        total, start = _text(loop, 3), self._origins(_part(loop, 4), scope)
        inner = {**scope, _text(loop, 1): items, total: start}
        self.consume(self._origins(_part(loop, 5), inner))
        return self._origins(_part(loop, 7), {**scope, total: [*start, *self._origins(_part(loop, 6), inner)]})
