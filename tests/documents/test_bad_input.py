import os

import pytest

from schedlint.documents.faults import MAX_FILE_BYTES
from tests.builders import workload

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
JSON_HEAD = '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": '
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
ALIAS_CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (HEAD + ALIAS_BOMB, "limit of 500,000 values"),
        (HEAD + ALIAS_CHAIN, "limit of 200 levels"),
        (HEAD + "data: " + "[" * 100_000, "limit of 200 levels"),
        (HEAD + "data: [a:b, " + "{" * 100_000, "limit of 200 levels"),
        (HEAD + "".join(f"{' ' * depth}a:\n" for depth in range(300)), "limit of 200 levels"),
        (JSON_HEAD + "[" * 300 + "]" * 300 + "}", "limit of 200 levels"),
        (JSON_HEAD + "[" * 100_000 + "]" * 100_000 + "}", "limit of 200 levels"),
    ],
    ids=["aliases", "alias-depth", "flow", "repaired", "block", "json", "json-beyond-recursion"],
)
def test_input_past_a_limit_is_refused_by_name(project, text, limit):
    checked = project.lint(text)
    assert checked.status == 1
    assert limit in checked.one("not-checked")["message"]


def test_a_huge_file_is_refused_unread(project):
    os.truncate(project.write("huge.yaml", HEAD), MAX_FILE_BYTES + 1)
    assert "limit of 1 GiB" in project.check("huge.yaml").one("not-checked")["message"]


def test_empty_and_binary_files_are_listed(project):
    project.write("app.yaml", workload())
    project.write("empty.yaml", "")
    project.write("image.json", b"\x89PNG\0\0")
    checked = project.check(".")
    assert checked.status == 0
    assert checked.report["skipped"] == [
        {"file": "empty.yaml", "reason": "empty"},
        {"file": "image.json", "reason": "a binary file"},
    ]


def test_process_substitution_is_read(project):
    reading, writing = os.pipe()
    os.write(writing, workload().encode())
    os.close(writing)
    try:
        assert project.check(f"/dev/fd/{reading}").row("Deployment/default/web")["desired"] == 1
    finally:
        os.close(reading)


@pytest.mark.parametrize(
    ("text", "named", "line", "column"),
    [
        ("```yaml\n" + HEAD, "Markdown code fence", 1, 1),
        (HEAD + "data:\n\ta: b\n", "a tab cannot indent", 5, 1),
        (HEAD + "data:\n  a:\u00a0b\n  c: d\n", "no-break space", 5, 5),
        (HEAD.replace("kind: ", "kind:\u00a0"), "no-break space", 2, 6),
    ],
)
def test_what_a_paste_brings_along_is_named(project, text, named, line, column):
    found = project.lint(text.encode()).one("invalid-yaml")
    assert (named in found["message"], found["line"], found["column"]) == (True, line, column)
