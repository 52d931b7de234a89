"""A value as YAML or JSON that kubectl reads back as the same value, laid out like the text around it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from schedlint.documents.yaml.scalars import plain_value


class YamlStyle(NamedTuple):
    indent: int = 2  # of a mapping below its key
    dash_indent: int = 2  # of a list's dashes below its key
    is_json: bool = False

    @classmethod
    def of(cls, text: str, is_json: bool = False) -> "YamlStyle":
        """As the first nested mapping and the first list of a document have it."""

        def below_a_key(start: str) -> int | None:
            pairs = re.finditer(rf"(?m)^( *(?:- +)?)[^\s#-][^\n#]*: *(?:#.*)?\n(?=(?: *(?:#.*)?\n)*( *){start})", text)
            steps = (len(pair[2]) - len(pair[1]) for pair in pairs)
            return next((step for step in steps if step > 0 or (step == 0 and start == "- ")), None)

        indent, dashes = below_a_key(r"[^\s#-]") or 2, below_a_key("- ")
        return cls(indent, indent if dashes is None else dashes, is_json)

    def inline(self, value: Any) -> str:
        if self.is_json:
            return json.dumps(value)
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self.inline(key)}: {self.inline(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(map(self.inline, value))}]"
        return value if _can_be_plain(value) else json.dumps(value)

    def block(self, value: Any, column: int = 0) -> Iterator[str]:
        """The lines of a mapping or a list that is not empty."""
        margin = " " * column
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            lead = f"{margin}{self.inline(key)}:" if isinstance(value, dict) else f"{margin}-"
            if not is_nested(item):
                yield f"{lead} {self.inline(item)}"
            elif isinstance(value, dict):
                yield from (lead, *self.below(item, column))
            else:
                first, *rest = self.block(item, column + 2)
                yield from (f"{lead} {first.lstrip()}", *rest)

    def below(self, value: Any, column: int) -> Iterator[str]:
        """The same, under a key at this column."""
        return self.block(value, column + (self.indent if isinstance(value, dict) else self.dash_indent))


def is_nested(value: object) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _can_be_plain(value: object) -> bool:
    """Of what starts with a digit, only a quantity is, since other readers take some for dates or times."""
    if not (isinstance(value, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_./-]*|[0-9.]+[A-Za-z]+", value)):
        return False
    return plain_value(value) == value
