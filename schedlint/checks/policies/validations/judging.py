"""Holds one subject, such as a container or a pool, to one validation."""

from collections.abc import Callable, Sequence
from typing import Any

from schedlint.cel.evaluator import CelEvaluator
from schedlint.cel.messages import INDEXED, ITERATED, NoValue, Read
from schedlint.checks.catalogue import Rule
from schedlint.checks.policies.matching import cannot_work, not_checked, violation
from schedlint.checks.policies.validations.program import CompiledValidation, PolicyExpression, variables_of
from schedlint.controlplane.admission.validating_policy.outcomes import outcomes
from schedlint.diagnostics.issue import Issue, Location
from schedlint.documents.redaction import redact
from schedlint.kube.admission.written import Json, Opaque, Perhaps

# A variable's value, from its name and the parts of it that are read.
Lookup = Callable[[str, Sequence[Read]], Any]

_LONGEST_MESSAGE = 500
_SECRET_FIELDS = ("data", "stringData")
_MAY_BE_ABSENT = "test for it with `has(a.b)`, or give it a default with `a.?b.orValue(...)`"
_OF_NULL = "Applying SELECT to non-message type"


class PolicyJudge:
    """For one policy in one scenario. Subjects that are alike in what is read share a result."""

    def __init__(self, policy: Rule, evaluator: CelEvaluator) -> None:
        self._policy, self._evaluator = policy, evaluator
        self._results: dict[tuple[object, ...], Any] = {}

    def issue(self, validation: CompiledValidation, lookup: Lookup, at: Location, name: str = "") -> Issue | None:
        """None if it holds. `name` opens the message. Whatever is printed comes from data with its Secrets masked."""
        policy, test = self._policy, validation.test
        result = self._result(test, lookup)
        if result is True:
            return None
        if isinstance(result, NoValue) and result.is_unknown:
            return not_checked(policy, name + result.reason, at)
        if isinstance(result, NoValue):
            reason, fix = _failure(self._result(test, lookup, is_shown=True))
        elif result is not False:
            reason, fix = "the expression does not give true or false", ""
        else:
            return self._violation(validation, lookup, at, name)
        return cannot_work(policy, name + reason, at, fix)._replace(notes=(f"expression: {_one_line(test.text)}",))

    def _violation(self, validation: CompiledValidation, lookup: Lookup, at: Location, name: str) -> Issue:
        message, notes = validation.message or f"failed expression: {validation.test.text}", []
        if validation.message_expression:
            text = self._result(validation.message_expression, lookup, is_shown=True)
            if isinstance(text, str) and text.strip():
                message, at = text, at._replace(label=at.label or _one_line(validation.message))
            else:
                why = f": {text.reason}" if isinstance(text, NoValue) else ""
                notes.append(f"its messageExpression gave no text{why}")
        return violation(self._policy, name + _one_line(message), at, *notes)

    def _result(self, expression: PolicyExpression, lookup: Lookup, *, is_shown: bool = False) -> Any:
        reads = {name: [read for read in expression.reads if read.path[0] == name] for name in expression.names}
        values = {name: lookup(name, own) for name, own in reads.items()}
        # There may be thousands of nodes, and `ReachableNodes` keeps one list for all that reach the same.
        nodes = values.pop("nodes", None)
        data = {name: _pruned(_masked(value) if is_shown else value, reads[name], 1) for name, value in values.items()}
        key = expression.text, repr(data), id(nodes) if isinstance(nodes, list) else nodes
        if key not in self._results:
            if "nodes" in reads:
                data["nodes"] = _pruned(nodes, reads["nodes"], 1)
            (result,) = outcomes([expression.text], variables_of(self._policy), data, self._evaluator)
            if isinstance(result, NoValue) and not result.is_unknown and (why := _first_unknown(data)):
                result = NoValue(f"a value that it reads {why}", is_unknown=True)
            self._results[key] = result
        return self._results[key]


def _failure(result: object) -> tuple[str, str]:
    if not isinstance(result, NoValue):
        return "the expression fails on a Secret's data", ""
    if result.reason == _OF_NULL:
        return "the expression reads a field of null", "test for that first, as in `budget != null && ...`"
    if result.is_missing_key:
        return "the expression reads a field that is not there", _MAY_BE_ABSENT
    return f"the expression fails: {result.reason}", ""


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_MESSAGE]


def _pruned(value: Any, reads: Sequence[Read], depth: int) -> Any:
    """Only what is read. So like subjects share an evaluation, and what is unknown elsewhere does not count."""
    if not isinstance(value, dict | list) or any(read.is_whole and len(read.path) == depth for read in reads):
        return value
    deeper = [read for read in reads if len(read.path) > depth]
    to_any = [read for read in deeper if read.path[depth] in (ITERATED, INDEXED)]
    if isinstance(value, list):
        if len(to_any) < len(deeper):  # `in` looks for an item
            return value
        return [_pruned(item, to_any, depth + 1) for item in value] if to_any else []
    keys = value if to_any else dict.fromkeys(read.path[depth] for read in deeper if read.path[depth] in value)
    kept = {
        key: _pruned(value[key], [read for read in deeper if read.path[depth] in (key, ITERATED, INDEXED)], depth + 1)
        for key in keys
    }
    # `outcomes` leaves an empty map of labels out. Nothing goes through this one, so nothing sees the filler.
    return kept or ({"": ""} if value else {})


def _first_unknown(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.why
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | Perhaps) else ()
    return next(filter(None, map(_first_unknown, parts)), "")


def _masked(value: Any) -> Any:
    """With the data of any Secret in it masked, also where a string holds one."""
    if isinstance(value, str):
        return "\n".join(redact(value.split("\n"))) if "\n" in value or ":" in value else value
    if isinstance(value, list):
        return list(map(_masked, value))
    if not isinstance(value, dict):
        return value
    masked: Json = {key: _masked(item) for key, item in value.items()}
    if str(value.get("kind")).startswith("Secret"):
        masked |= {key: _stars(value[key]) for key in (*_SECRET_FIELDS, "items") if key in value}
        if isinstance(metadata := masked.get("metadata"), dict) and "annotations" in metadata:
            metadata["annotations"] = _stars(metadata["annotations"])  # tools keep a copy of the object there
    return masked


def _stars(value: Any) -> Any:
    return dict.fromkeys(value, "***") if isinstance(value, dict) else "***"
