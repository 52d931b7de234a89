import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schedlint.documents.comments import ignore_comments
from schedlint.documents.edits import apply_edits, quote_edit
from schedlint.documents.reader import read_manifest_text
from schedlint.documents.yaml.parser import build_list
from schedlint.documents.yaml.simple_yaml import NotSimple, build_simple
from schedlint.documents.yaml.values import Built, build

seeded = settings(
    derandomize=True, max_examples=300, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

HEAD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
SYNTAX = "a b: <<: - ? : , [ ] { } &x *x ! !!int !!binary !!merge | > ' \" \\' # ~ 1.10 .inf 1e39: --- ... %YAML"
PIECES = [
    *SYNTAX.split(),
    *["\n", "\n  ", "\n- ", " ", ": ", "\t", "\r", "\ufeff", "\u2028", "\x85", "é", "{{ x }}", "${V}", "${W:=1}"],
    *[
        "# schedlint: ignore[a] b",
        "kind: Secret",
        "items:",
        "kind: List",
        "\nspec:\n",
        "\nkind: CustomResourceDefinition\n",
    ],
]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)

KEYS = ["a:", "b:", "c:", "on:", "1.10:", "a.b/c:", "", "a :", "null:"]
VALUES = [
    "",
    "x",
    "1",
    "no",
    "{}",
    "[]",
    '"q"',
    "''",
    "a b",
    "a#b",
    "a #b",
    "#c",
    "-1",
    "-",
    "- x",
    "a:b",
    "a:",
    '"q" x',
    "é",
    "~",
]
line = st.builds(
    lambda indent, dash, key, value, pad: f"{' ' * indent}{dash}{key}{' ' * bool(key)}{value}{pad}",
    st.sampled_from([0, 0, 0, 1, 2, 2, 2, 4, 4]),
    st.sampled_from(["", "", "- ", "-   "]),
    st.sampled_from(KEYS),
    st.just("") | st.sampled_from(VALUES),
    st.sampled_from(["", " ", " # note"]),
)
flow_scalars = st.sampled_from(
    ["a", "b", "on", "1.10", "0x1f", "null", "1e3", ".nan", "a/b-c", '"x, y: #z"', "'😀'", "''"]
)
flows = st.recursive(
    flow_scalars,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.lists(st.tuples(flow_scalars, inner).map(": ".join), max_size=3).map(
            lambda pairs: f"{{{','.join(pairs)} }}"
        )
    ),
    max_leaves=6,
)
block_line = st.tuples(
    st.sampled_from([" " * width for width in (0, 1, 2, 2, 4, 4, 6, 6, 6, 7)]),
    st.sampled_from(["", "", "x", "y z ", "# c", "c: d", "- e", "f: |", "- >", "\tg", "...", "h: >- "]),
)
block_lines = st.lists(block_line.map("".join), max_size=6).flatmap(
    lambda lines: st.sampled_from([[*lines, ""], lines])
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=10,
)


def paths(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths(child, (*path, step))


def exercise(data, variables=None):
    stream = read_manifest_text("a", data, variables)
    assert bool(stream.skipped) != bool(stream.documents or stream.broken)
    spans = [span for _, span in stream.broken]
    for document in stream.documents:
        spans += [document.locate(path, on_key) for path, _ in paths(document.data) for on_key in (False, True)]
    if stream.text:
        spans += [comment.span for comment in ignore_comments(stream.text)]
    lines = [*stream.lines("a"), ""]
    assert all(1 <= span.column <= len(lines[span.line - 1]) + 1 for span in spans)


@seeded
@given(st.sampled_from(["", HEAD, HEAD + "spec: "]), soup, st.sampled_from([None, {"V": "x\n y"}]))
def test_any_text_is_read_or_reported(head, text, variables):
    exercise((head + text).encode(), variables)


@seeded
@given(st.sampled_from([b"", b"\xff\xfe", b"{", HEAD.encode()]), st.binary(max_size=40))
def test_any_bytes_are_read_or_reported(head, data):
    exercise(head + data)


@settings(seeded, max_examples=1500)
@given(st.lists(line, max_size=6).map(lambda lines: "\n".join(["top:", *lines])) | soup)
def test_the_shortcut_agrees_with_the_c_parser(text):
    try:
        value = build_simple(text)
    except NotSimple:
        return
    assert repr(build(text)) == repr(Built(value, []))


@settings(seeded, max_examples=600)
@given(flows, st.integers(0, 30), st.just("") | st.sampled_from([*PIECES, " # note", " #]", "1", "e", "."]))
def test_the_shortcut_agrees_on_flow_collections(flow, cut, slip):
    text = f"a:\n- b: {flow[:cut]}{slip}{flow[cut:]}\n- {flow}\n"
    try:
        value = build_simple(text)
    except NotSimple:
        return
    assert repr(build(text)) == repr(Built(value, []))


@settings(seeded, max_examples=600)
@given(st.sampled_from(["a: ", "a:\n- ", "a:\n  - b: "]), st.sampled_from(["|", "|-", ">", ">-", "|+"]), block_lines)
def test_the_shortcut_agrees_on_block_scalars(start, header, lines):
    text = "\n".join([start + header, *lines])
    try:
        value = build_simple(text)
    except NotSimple:
        return
    assert repr(build(text)) == repr(Built(value, []))


def test_the_shortcut_reads_the_flow_collections_and_block_scalars_that_people_write():
    text = "a: {cpu: 100m, zones: [a, 'b c'], on: {n: 1}}  # note\nb: >-\n  c\n  d\ne:\n- |\n  # f\n\n   g\n"
    flow = {"cpu": "100m", "zones": ["a", "b c"], "true": {"false": 1}}
    assert build_simple(text) == {"a": flow, "b": "c d", "e": ["# f\n\n g\n"]}


@seeded
@given(st.lists(line | soup | st.sampled_from(["- a: [b]", "  c: |+", "", "    d", "kind: List"]), max_size=6))
def test_a_list_reads_the_same_item_by_item(lines):
    text = "\n".join(["apiVersion: v1", "items:", "- first:", *lines])
    try:
        value = build_list(text)
    except NotSimple:
        return
    assert repr(build(text)) == repr(Built(value, []))


@seeded
@given(json_values, st.sampled_from([None, 2, "\t"]))
def test_json_positions_hold_their_values(value, indent):
    text = json.dumps({"apiVersion": "v1", "kind": "Pod", "spec": value}, indent=indent)
    (document,) = read_manifest_text("a", text.encode()).documents
    for path, inner in paths(value, ("spec",)):
        if not isinstance(inner, dict | list):
            span = document.locate(path)
            assert json.loads(text.split("\n")[span.line - 1][span.column - 1 : span.end_column - 1]) == inner


@seeded
@given(st.from_regex(r"[-+.0-9a-fxon_]{1,8}", fullmatch=True), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_quoting_keeps_a_scalar_as_written(word, encoding):
    data = f"{HEAD}spec: {{é😀: {word} }}\r\n".encode(encoding)
    for document in read_manifest_text("a", data).documents:
        fixed = apply_edits(data, [quote_edit(document, ("spec", "é😀"))])
        assert read_manifest_text("a", fixed).documents[0].data["spec"] == {"é😀": word}
