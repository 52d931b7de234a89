"""What goes to the process that evaluates expressions, and what comes back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

# Steps of a path that name no one field: what a macro such as `all` goes through, and what an index picks.
ITERATED, INDEXED = "[each]", "[any]"


class Evaluation(NamedTuple):
    expressions: tuple[str, ...]
    data: Mapping[str, Any]  # plain values, by name
    variables: tuple[tuple[str, str], ...] = ()  # each is `variables.NAME` to the expressions after it


class Inspection(NamedTuple):
    """Asks for a `Reading` of each variable, and then of each expression, over data with these names."""

    expressions: tuple[str, ...]
    names: tuple[str, ...]
    variables: tuple[tuple[str, str], ...] = ()


class Read(NamedTuple):
    """A part of the data that an expression looks at."""

    path: tuple[str, ...]  # from the data's name on
    is_whole: bool = False  # else it is only tested for, or passed through
    operator: str = ""  # that compares it, such as `<`; or `in` or `size`, where that takes the last step
    constant: str = ""  # the type of what it is compared with, if that is written out: bool, number or string


class Reading(NamedTuple):
    """What compiling tells of an expression. Its `reads` include those of the variables that it uses."""

    type: str  # of its result, in lower case; `dyn` where that depends on the data
    reads: tuple[Read, ...]


class NoValue(NamedTuple):
    """An expression gave no result."""

    reason: str
    is_missing_key: bool = False  # it read a field that is not there, which fails in any implementation of CEL
    remedy: str = ""  # where the fault is not the expression's
    is_unknown: bool = False  # the data is not known well enough
