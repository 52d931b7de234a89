"""An edit of a field changes the lines of that field, however the file is laid out, or it is not made."""

import json
import random

import pytest

from schedlint.documents.editing.diffs import file_diff, with_settings
from schedlint.documents.edits import with_replacements
from schedlint.documents.fields import walk
from schedlint.documents.reader import read_document_text, read_manifest_text
from tests.support import REPOSITORY

NEW = {"key": "k", "values": ["on", "1.10"]}
# The text, the fields to set, and the text afterwards.
CASES = {
    "a scalar keeps its comment": ("a: 1  # one\n", {"a": 2}, "a: 2  # one\n"),
    "a string keeps its quotes": ("a: 'x'\n", {"a": "z"}, "a: 'z'\n"),
    "a string that would read as another type": ("a: x\nb: x\n", {"a": "y", "b": "2"}, 'a: "y"\nb: "2"\n'),
    "no line break at the end": ("a: 1", {"b": 2}, "a: 1\nb: 2"),
    "four spaces": ("a:\n    b: 1\n", {"a.c.d": 2}, "a:\n    b: 1\n    c:\n        d: 2\n"),
    "dashes below the key": ("a:\n- x\nb:\n  c: 1\n", {"b.d.0": "z"}, "a:\n- x\nb:\n  c: 1\n  d:\n  - z\n"),
    "dashes further in": ("a:\n    - x\n# b\nb: 1\n", {"a.1": {"c": 1}}, "a:\n    - x\n    - c: 1\n# b\nb: 1\n"),
    "above a long entry and its comment": (
        "a:\n  # c\n  c:\n    d: 1\n",
        {"a.b": 1},
        "a:\n  b: 1\n  # c\n  c:\n    d: 1\n",
    ),
    "after a block scalar": ("a:\n- b: |\n    # x\n\nc: 1\n", {"a.0.d": 1}, "a:\n- b: |\n    # x\n  d: 1\n\nc: 1\n"),
    "an empty list": ("a: []  # none\nb: 1\n", {"a.0": "x"}, "a:  # none\n  - x\nb: 1\n"),
    "an empty value": ("a:\nb: 1\n", {"a.c": 1}, "a:\n  c: 1\nb: 1\n"),
    "flow": ("a: {b: 1, c: [x]}\n", {"a.b": None, "a.c.1": "z", "a.d.e": 1}, "a: {c: [x, z], d: {e: 1}}\n"),
    "flow over lines": ("a: [\n  x,  # x\n]\n", {"a.1": "z"}, "a: [\n  x,  # x\n  z,\n]\n"),
    "a key in another's place": ("a: 1\nb: 1\nc: 1\n", {"b": None, "d": 2}, "a: 1\nd: 2\nc: 1\n"),
    "the key at a dash": ("a:\n- b: 1\n  c: 2\n", {"a.0.b": None}, "a:\n- c: 2\n"),
    "comments outlive their lines": ("a: 1\nb:  # why\n  c: 1\n", {"b": None}, "a: 1\n# why\n"),
    "beside an alias": ("a: &x [1]\nb:\n  c: *x\nd: 1\n", {"b.e": 2}, "a: &x [1]\nb:\n  c: *x\n  e: 2\nd: 1\n"),
    "beside a merge": (
        "a: &x {b: 1}\nc:\n  <<: *x\n  d: 1\n",
        {"c.e": 2},
        "a: &x {b: 1}\nc:\n  <<: *x\n  d: 1\n  e: 2\n",
    ),
    "through an alias": ("a: &x {b: 1}\nc: *x\n", {"c.b": 2}, None),
    "under an anchor": ("a: &x {b: 1}\nc: *x\n", {"a.b": 2}, None),
    "through a merge": ("a: &x {b: 1}\nc:\n  <<: *x\n", {"c.b": 2}, None),
    "JSON on a line": ('{"a": {"b": 1}}', {"a.c": "x"}, '{"a": {"b": 1, "c": "x"}}'),
    "JSON over lines": ('{\n\t"a": 1\n}\n', {"b.c": "x"}, '{\n\t"a": 1,\n\t"b": {\n\t\t"c": "x"\n\t}\n}\n'),
    "the last of several documents": ("a: 1\n---\n# two\na: 1\n", {"a": 2}, "a: 1\n---\n# two\na: 2\n"),
}


def edited(data, settings):
    diff = file_diff(read_document_text("f.yaml", data)[-1], settings)
    return diff and with_replacements(data, diff)


def paths(fields):
    return [(tuple(int(step) if step.isdigit() else step for step in at.split(".")), fields[at]) for at in fields]


@pytest.mark.parametrize("case", CASES)
def test_an_edit_keeps_the_layout(case):
    text, fields, wanted = CASES[case]
    assert edited(text.encode(), paths(fields)) == (wanted and wanted.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_new_lines_end_as_the_file_s_do(encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    assert edited(saved("é: ü\n"), paths({"é": "x", "b.c": 1})) == saved("é: x\nb:\n  c: 1\n")


def test_a_variable_is_not_overwritten():
    text = b"apiVersion: v1\nkind: A\nname: ${NAME}\nk: ${N}\nm: 1\n"
    (document,) = read_manifest_text("f.yaml", text, {"NAME": "a-long-name", "N": "3"}).documents
    assert file_diff(document, paths({"k": 2})) is None
    assert with_replacements(text, file_diff(document, paths({"m": 2}))) == text.replace(b"m: 1", b"m: 2")


def test_no_diff_holds_the_data_of_a_secret_on_the_same_line():
    secret = {"apiVersion": "v1", "kind": "Secret", "stringData": {"password": "hunter2"}}
    items = [secret, {"apiVersion": "v1", "kind": "A", "m": 1}]
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": items}).encode()
    document = read_manifest_text("f.json", text).documents[1]
    assert "hunter2" not in repr(file_diff(document, paths({"m": 2})))


@pytest.mark.parametrize("file", sorted((REPOSITORY / "examples" / "shop").glob("*.yaml")), ids=lambda file: file.name)
def test_any_field_of_the_examples_can_be_set_added_to_or_removed(file):
    dice, data = random.Random(file.name), file.read_bytes()
    document = read_document_text("f.yaml", data)[-1]
    for path, value in dice.choices([pair for pair in walk(document.data) if len(pair[0]) > 1], k=25):
        if isinstance(value, dict | list):
            settings = [((*path, "new" if isinstance(value, dict) else len(value)), NEW)]
        else:
            settings = [(path, dice.choice(["other", NEW, None if isinstance(path[-1], str) else 7]))]
        after = edited(data, settings)
        assert after, settings
        assert read_document_text("f.yaml", after)[-1].data == with_settings(document, settings)
