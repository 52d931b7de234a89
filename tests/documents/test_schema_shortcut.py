"""The shortcut for schedlint's own files must accept just what jsonschema does."""

from copy import deepcopy
from pathlib import Path
from random import Random

import pytest
from jsonschema import Draft202012Validator

from schedlint.documents.fields import dig, walk
from schedlint.documents.reader import read_documents
from schedlint.documents.schema_shortcut import is_surely_valid
from schedlint.schemas import load_schema

ROOT = Path(__file__).parents[2]
VALUES = [None, True, 0, -1, 1, 1.5, 10**9, "", "a b", "a.b", "x" * 300, [], ["a"], [{}], {}, {"a": 1}, {"A b": "c"}]
OPERATOR = {"kind": "A", "group": "a.b", "like": "B"}
WRITTEN = {"config": [{"version": 1, "workloads": [OPERATOR, {"kind": "A", "template": "spec.template"}]}]}


def samples(name):
    validator = Draft202012Validator(load_schema(name))
    files = (file for folder in ("examples", "rules/opt-in", "tests/released") for file in (ROOT / folder).rglob("*"))
    own = (file for file in sorted(files) if file.suffix in (".yaml", ".json") and "{{" not in file.read_text())
    found = [document.data for file in own for document in read_documents(file)]
    return [*filter(validator.is_valid, found), *WRITTEN.get(name, ())]


@pytest.mark.parametrize("name", ["baseline", "config", "inventory", "policy"])
def test_it_agrees_with_jsonschema_after_any_slip(name):
    schema, draw, valid = load_schema(name), Random(0), samples(name)
    validator, verdicts = Draft202012Validator(schema), set()
    assert all(is_surely_valid(sample, schema) for sample in valid)
    for _ in range(400):
        data = deepcopy(draw.choice(valid))
        *above, step = draw.choice([path for path, _ in walk(data) if path])
        parent = dig(data, *above)
        old = parent.pop(step)
        if isinstance(parent, list):
            parent.extend(draw.sample(VALUES, draw.randrange(2)))
        else:
            parent.update(draw.choice([{}, {step: draw.choice(VALUES)}, {step: draw.choice(VALUES)}, {"a b": old}]))
        verdicts.add(is_valid := validator.is_valid(data))
        assert is_surely_valid(data, schema) == is_valid, data
    assert verdicts == {True, False}


def test_a_keyword_that_it_does_not_know_is_left_to_jsonschema():
    assert not is_surely_valid(3, {"if": {"multipleOf": 3}, "then": False})
