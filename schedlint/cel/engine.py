"""Evaluates expressions, in a process of its own. Only this process loads the CEL library."""

import faulthandler
import pickle
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_lists, ext_optional, ext_strings

from schedlint.cel import quantities
from schedlint.cel.messages import Evaluation, Inspection, NoValue, Read, Reading
from schedlint.cel.reads import DataPart, ReadFinder
from schedlint.effort import CEL_BYTES, CEL_SECONDS_AN_EVALUATION


class _LacksKey:
    """The value of a variable that read a missing field. CEL cannot convert it, so it fails only where it is used."""


_MISSING_KEY = ("Key not found in map", "no_such_field", _LacksKey.__name__)
_LONGEST_REASON = 120


@lru_cache(maxsize=256)
def _environment(names: tuple[str, ...]) -> cel.Env:
    return cel.NewEnv(
        variables=dict.fromkeys(names, cel.Type.DYN),
        extensions=[ext_optional.ExtOptional(), ext_strings.ExtStrings(), ext_lists.ExtLists()],
        functions=quantities.functions(),
    )


@lru_cache(maxsize=4096)
def _compiled(expression: str, names: tuple[str, ...]) -> cel.Expression:
    return _environment(names).compile(expression)


def _value(expression: str, data: dict[str, Any]) -> Any:
    try:
        result = _compiled(expression, tuple(data)).eval(data=data)
        value = result.plain_value()
        if result.type() != cel.Type.ERROR:
            pickle.dumps(value)
            return value
        fault = str(value)
    except Exception as error:  # the library raises several types, for syntax and for values that Python cannot hold
        fault = str(error)
    if any(words in fault for words in _MISSING_KEY):
        return NoValue("it reads a field that is not there", is_missing_key=True)
    if "Non-CEL value" in fault:
        return NoValue("a variable that it uses has no value")
    return _failure(fault)


def _failure(fault: str) -> NoValue:
    return NoValue(re.sub(r"^([A-Z_]+: )+", "", fault.partition("\n")[0])[:_LONGEST_REASON])


def _readings(inspection: Inspection) -> Iterator[Reading | NoValue]:
    scope = {name: [DataPart((name,))] for name in inspection.names}
    of_variables: dict[str, tuple[Read, ...]] = {}
    named = [(f"variables.{name}", expression) for name, expression in inspection.variables]
    for name, expression in (*named, *(("", expression) for expression in inspection.expressions)):
        try:
            compiled = _compiled(expression, tuple(scope))
        except Exception as error:
            yield _failure(str(error))
            continue
        finder = ReadFinder(compiled.serialize(), scope)
        if not name:
            finder.consume(finder.result)
        inherited = (read for used, reads in of_variables.items() if used in finder.names for read in reads)
        reads = tuple(dict.fromkeys((*inherited, *finder.reads)))
        if name:
            scope[name], of_variables[name] = finder.result, reads
        yield Reading(compiled.return_type().name().lower(), reads)


def _results(evaluation: Evaluation) -> list[Any]:
    data = dict(evaluation.data)
    for name, expression in evaluation.variables:
        value = _value(expression, data)
        if isinstance(value, NoValue):
            value = _LacksKey() if value.is_missing_key else object()
        data[f"variables.{name}"] = value
    return [_value(expression, data) for expression in evaluation.expressions]


def serve() -> None:
    """Answers until its input ends, and dies of an evaluation that takes too much time or memory."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (CEL_BYTES, CEL_BYTES))
    while True:
        question = pickle.load(sys.stdin.buffer)
        # This watchdog is a C thread, so it fires even while the library holds the interpreter.
        faulthandler.dump_traceback_later(CEL_SECONDS_AN_EVALUATION, exit=True)
        answer = _results(question) if isinstance(question, Evaluation) else list(_readings(question))
        pickle.dump(answer, sys.stdout.buffer)
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.flush()
