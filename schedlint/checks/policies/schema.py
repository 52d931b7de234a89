"""A policy's `schema`, held against containers, pods' specs or whole objects as they are written."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from jsonschema import ValidationError

from schedlint.analysis.analysis import Analysis
from schedlint.api.fields import sequence
from schedlint.checks.catalogue import Rule
from schedlint.checks.policies.matching import Matcher, cannot_work, not_checked, violation
from schedlint.checks.policies.schema_quantities import QuantityValidator
from schedlint.checks.policies.shapes import schema_shape
from schedlint.diagnostics.issue import Issue, Location
from schedlint.documents.fields import dig
from schedlint.documents.placeholders import has_placeholder
from schedlint.kube.refs import FieldPath, ObjectRef, dotted

_MOST_FAULTS = 20
_LONGEST_QUOTE = 120
_DEMANDS = {
    "const": "must be {}",
    "enum": "must be one of {}",
    "type": "must be of type {}",
    "pattern": "must match {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be above {}",
    "exclusiveMaximum": "must be below {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must be {} or more characters long",
    "maxLength": "must be at most {} characters long",
    "minItems": "must have {} or more entries",
    "maxItems": "must have at most {} entries",
    "not": "must not match {}",
    "contains": "must have an entry that matches {}",
    "anyOf": "must match one of {}",
    "oneOf": "must match exactly one of {}",
}


def issues_under(policy: Rule, matcher: Matcher, analysis: Analysis) -> Iterator[Issue]:
    validator, of = QuantityValidator(policy.schema), policy.schema["of"]
    for ref, path, name in _parts(of, matcher, analysis):
        value = dig(analysis.document(ref), *path) if path else analysis.scenario.manifests[ref].document.data
        errors = list(islice(validator.errors(value, schema_shape(of, [ref.kind])), _MOST_FAULTS))
        for field, (keyword, text) in islice(validator.uncompared.items(), _MOST_FAULTS):
            at = Location(ref, (*path, *field))
            if has_placeholder(text):
                yield not_checked(policy, "a field holds a placeholder", at)
            else:
                reason = f"{name}{dotted(field)} is no number or quantity, so `{keyword}` passes over it"
                yield cannot_work(
                    policy, reason, at, f"say which strings are allowed, with `pattern` or `type` beside `{keyword}`"
                )
        settled = [
            error for error in errors if not (isinstance(error.instance, str) and has_placeholder(error.instance))
        ]
        if settled:
            faults = list(dict.fromkeys(fault for error in settled for fault in _faults(error, name)))
            at, *also = (Location(ref, (*path, *field), text) for field, text in faults[:4])
            yield violation(policy, at.label, at._replace(label=""))._replace(also=tuple(also))
        elif errors:
            yield not_checked(policy, "a field holds a placeholder", Location(ref, (*path, *errors[0].absolute_path)))


def _parts(of: str, matcher: Matcher, analysis: Analysis) -> Iterator[tuple[ObjectRef, FieldPath, str]]:
    """Each thing to judge: its object, its path, and its name if it is a container."""
    for pod_set in matcher.workloads():
        ref, path = pod_set.ref, pod_set.workload.spec_path
        if of == "object":
            yield ref, (), ""
        elif of == "pod" and dig(analysis.document(ref), *path):
            yield ref, path, ""
        elif of == "container":
            for field in ("containers", "initContainers"):
                for number, container in enumerate(sequence(dig(analysis.document(ref), *path, field))):
                    yield ref, (*path, field, number), f'container "{dig(container, "name")}": '
    if of == "object":
        yield from ((ref, (), "") for ref in matcher.other_objects())


def _faults(error: ValidationError, name: str) -> Iterator[tuple[FieldPath, str]]:
    """Worded from the schema alone. jsonschema's messages quote the value, which may be a secret."""
    path: FieldPath = tuple(error.absolute_path)
    wanted: Any = error.validator_value
    schema: Any = error.schema
    found: Any = error.instance
    if isinstance(schema, Mapping) and "description" in schema:
        yield path, f"{name}{schema['description'].strip()}"
    elif error.validator == "required":
        yield from (((*path, key), f"{name}{dotted((*path, key))} is required") for key in wanted if key not in found)
    elif error.validator is None:
        yield path, f"{name}{dotted(path) or 'it'} has a field that is not allowed"
    else:
        quote = json.dumps(wanted, ensure_ascii=False)
        quote = quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}..."
        demand = _DEMANDS.get(str(error.validator), f"must meet {error.validator}: {{}}").format(quote)
        yield path, f"{name}{dotted(path) or 'it'} {demand}"
