"""A dump that is read a page at a time gives what it would if it were read whole."""

import json
import os
import random
import re
import tracemalloc
from functools import cache

import pytest

from benchmarks import make_dump
from schedlint.documents.faults import MAX_INVENTORY_BYTES
from tests.builders import cluster, pool, workload


@cache
def json_items():
    return [json.loads(item) for item in make_dump.items(2, 26, make_dump.as_json)][:14]


@cache
def yaml_items():
    return list(make_dump.items(2, 26, make_dump.as_yaml))[:14]


def json_list(items, **layout):
    return json.dumps({"apiVersion": "v1", "items": items, "kind": "List"}, **layout) + "\n"


def yaml_list(items):
    return f"apiVersion: v1\nitems:\n{''.join(items)}kind: List\n"


def untyped_deployments():
    items = [{**item, "kind": None, "apiVersion": None} for item in json_items() if item["kind"] == "Deployment"]
    return json.dumps({"apiVersion": "apps/v1", "items": items * 4, "kind": "DeploymentList"})


def with_alias():
    first, rest = yaml_list(yaml_items()).split("dnsPolicy: ClusterFirst", 1)
    return f"{first}dnsPolicy: &dns ClusterFirst{rest.replace('dnsPolicy: ClusterFirst', 'dnsPolicy: *dns')}"


FORMS = {
    "json": lambda: json_list(json_items(), indent=4),
    "one line": lambda: json_list(json_items()),
    "two json lists": lambda: json_list(json_items()[:4], indent=1) + json_list(json_items()[4:], indent=1),
    "json objects": lambda: "\n".join(map(json.dumps, json_items())),
    "kind last": lambda: json_list(json_items()[:2]) + untyped_deployments(),
    "yaml": lambda: yaml_list(yaml_items()),
    "indented": lambda: yaml_list(re.sub(r"(?m)^(?=.)", "  ", item) for item in yaml_items()),
    "two yaml lists": lambda: f"# nodes\n---\n{yaml_list(yaml_items()[:4])}---\n{yaml_list(yaml_items()[4:])}",
    "aliases": with_alias,
}


def shown(project, monkeypatch, page_bytes):
    monkeypatch.setattr("schedlint.inventory.pages.PAGE_BYTES", page_bytes)
    ran = project.run("inventory", "show", "dump", "--format", "json")
    return ran.status, ran.stdout, ran.stderr


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_pages_give_the_same_cluster(project, monkeypatch, form, encoding):
    project.write("dump", "").write_bytes(FORMS[form]().replace("\n", "\r\n").encode(encoding))
    whole = shown(project, monkeypatch, 2**20)
    assert whole[0] == 0
    assert shown(project, monkeypatch, 3001) == whole


@pytest.mark.parametrize("form", FORMS)
def test_a_fault_keeps_its_line_column_and_index(project, monkeypatch, form):
    text, dice = FORMS[form](), random.Random(form)
    at = dice.choice(list(re.finditer('cpu"?: "?(250m)', text))[:4]).start(1)
    end = text.index("\n", at) if form.startswith(("yaml", "two yaml", "ind", "ali")) else at + 5
    for broken in (
        f"{text[:at]}lots{text[at + 4 :]}",
        f"{text[:end]}: ]{text[end:]}",
        text.replace("node-0", "node-1"),
    ):
        project.write("dump", broken)
        whole = shown(project, monkeypatch, 2**20)
        assert re.match(r"error: dump:\d+:\d+: ", whole[2])
        assert shown(project, monkeypatch, dice.randrange(500, 9000)) == whole


@pytest.mark.parametrize("form", ["json", "yaml"])
def test_an_early_fault_is_reported_before_the_rest_is_read(project, monkeypatch, form):
    project.write("dump", FORMS[form]().replace("node-0", 'node-0": "]', 1))
    whole = shown(project, monkeypatch, 2**20)
    monkeypatch.setattr("schedlint.inventory.pages._LONGEST_VALUE", 15_000)
    monkeypatch.setattr("schedlint.inventory.pages.MAX_FILE_BYTES", 70_000)
    assert (whole[0], shown(project, monkeypatch, 1000)) == (2, whole)


@pytest.mark.parametrize("page_bytes", [2**20, 3001])
def test_a_yaml_dump_that_was_cut_short_is_refused(project, monkeypatch, page_bytes):
    project.write("dump", yaml_list(yaml_items()).removesuffix("kind: List\n"))
    assert "dump: the dump seems cut short" in shown(project, monkeypatch, page_bytes)[2]


def test_memory_does_not_grow_with_the_text(project, monkeypatch):
    pod = json_items()[-1]
    padded = {**pod, "status": {**pod["status"], "message": "x" * 50_000}}
    size = project.write("dump", json_list([*json_items(), *[padded] * 200])).stat().st_size
    shown(project, monkeypatch, 100_000)  # imports
    tracemalloc.start()
    try:
        assert shown(project, monkeypatch, 100_000)[0] == 0
        assert tracemalloc.get_traced_memory()[1] < size / 4
    finally:
        tracemalloc.stop()


def test_what_cannot_be_paged_has_the_limit_of_other_files(project, monkeypatch):
    project.write("dump", with_alias())
    monkeypatch.setattr("schedlint.inventory.pages.MAX_FILE_BYTES", 20_000)
    assert re.match(r"error: dump:\d+: from here on .* item by item", shown(project, monkeypatch, 1000)[2])


def test_an_item_nested_too_deep_is_refused(project, monkeypatch):
    deep = {**json_items()[0], "x": json.loads("[" * 300 + "]" * 300)}
    project.write("dump", json_list([deep, *json_items()]))
    assert "limit of 200 levels" in shown(project, monkeypatch, 1000)[2]


def test_a_huge_inventory_is_refused_unread(project):
    os.truncate(project.write("dump", cluster(pool())), MAX_INVENTORY_BYTES + 1)
    assert "dump: the file is larger than the limit of 4 GiB" in project.run("inventory", "show", "dump").stderr


def test_standard_input_has_the_limit_of_a_file(project, monkeypatch):
    monkeypatch.setattr("schedlint.documents.files.MAX_FILE_BYTES", 100)
    ran = project.run("check", "-", stdin=workload())
    assert (ran.status, "standard input is larger than the limit" in ran.stderr) == (2, True)


@pytest.fixture
def piped():
    reading, writing = os.pipe()
    os.write(writing, cluster(pool()).encode())
    os.close(writing)
    yield f"/dev/fd/{reading}"
    os.close(reading)


def test_a_pipe_serves_a_run_that_reads_it_twice(project, piped):
    project.write("app.yaml", workload(labels="version: 1.10"))
    checked = project.check("--fix", "--inventory", piped)
    assert (checked.status, checked.row("Deployment/default/web")["verdict"]) == (0, "fits")


def test_a_large_pipe_is_not_kept(project, piped, monkeypatch):
    monkeypatch.setattr("schedlint.documents.files.MAX_PIPE_BYTES_KEPT", 10)
    assert project.run("inventory", "show", piped).status == 0
    assert "must read twice; save it first" in project.run("inventory", "show", piped).stderr
