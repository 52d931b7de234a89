"""What each scalar type of the type table accepts."""

from __future__ import annotations

import re
from typing import Any

from schedlint.kube.quantity import parse_quantity

_INTEGER_BITS = {"int32": 31, "intorstring": 31, "int64": 63}
_TIME = r"\d{4}-\d\d-\d\dT\d\d?:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:\d\d)"
_BASE64 = r"[A-Za-z0-9+/]*={0,2}"

EXPECTED = {
    "struct": "a mapping",
    "map": "a mapping",
    "list": "a list",
    "string": "a string",
    "boolean": "true or false",
    "int32": "a 32-bit integer",
    "int64": "a 64-bit integer",
    "double": "a number",
    "intorstring": "a 32-bit integer or a string",
    "quantity": "a quantity, such as 500m, 2 or 512Mi",
    "time": "a time, such as 2024-01-15T10:00:00Z",
    "bytes": "base64 text",
}


def accepts(shape: str, value: Any) -> bool:
    found = type(value)
    if found is int and shape in _INTEGER_BITS:
        return bool(-(1 << _INTEGER_BITS[shape]) <= value < 1 << _INTEGER_BITS[shape])
    if shape == "quantity":
        return parse_quantity(value) is not None
    if found is str:
        if shape == "time":
            return re.fullmatch(_TIME, value) is not None
        return _is_base64(value) if shape == "bytes" else shape in ("string", "intorstring", "any")
    if shape == "double":
        return found in (int, float)
    return shape == "any" or (shape, found) in (("boolean", bool), ("bytes", list))


def _is_base64(text: str) -> bool:
    if text.startswith("<") and text.endswith(">"):
        return True  # a vault plugin's placeholder
    text = text.replace("\n", "").replace("\r", "")
    return len(text) % 4 == 0 and re.fullmatch(_BASE64, text) is not None
