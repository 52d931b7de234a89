"""Runs schedlint, and asserts on what it says. The `project` fixture is a `Project` in an empty working directory.

def test_it(project):
    checked = project.lint(crowded(replicas=3), inventory=cluster(pool(2)))  # from tests/builders.py
    expect(checked, "anti-affinity-exceeds-domains", "error", "replicas: ^3", "1 of 3 replicas")
"""

import json
import os
import shutil
import sys
from collections import Counter
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from schedlint.cli.main import cli

REPOSITORY = Path(__file__).resolve().parent.parent
SCHEDLINT = [sys.executable, "-m", "schedlint"]


class Ran(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Checked(NamedTuple):
    """A run of `check --format json`."""

    status: int
    report: dict
    stderr: str

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def loud(self):
        """Errors and warnings."""
        return [finding for finding in self.findings if finding["severity"] != "note"]

    def of(self, rule):
        return [finding for finding in self.findings if finding["rule"] == rule]

    def one(self, rule):
        assert len(self.of(rule)) == 1, self.findings
        return self.of(rule)[0]

    def rules(self):
        """The rules of the errors and warnings."""
        return sorted(finding["rule"] for finding in self.loud)

    def names(self):
        """The names of the objects of the errors and warnings."""
        return sorted(finding["object"].rpartition("/")[2] for finding in self.loud)

    def positions(self, rule=None):
        """(rule, file, line, column) of one rule's findings, or of all errors and warnings."""
        findings = self.of(rule) if rule else self.loud
        return sorted((found["rule"], found["file"], found["line"], found["column"]) for found in findings)

    def row(self, name):
        """The workload row of an object such as `Deployment/default/web`."""
        (row,) = (row for row in self.report["workloads"] if row["object"] == name)
        return row


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        """Text is dedented, and a leading line break is dropped. Bytes are written as they are."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).removeprefix("\n").encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def run(self, *arguments, stdin=None, env=None):
        return run(*arguments, stdin=stdin, env=env)

    def check(self, *arguments, stdin=None):
        ran = run("check", *arguments, "--format", "json", stdin=stdin)
        assert ran.status in (0, 1), ran.stderr
        return Checked(ran.status, json.loads(ran.stdout), ran.stderr)

    def lint(self, manifests, *arguments, inventory=None):
        """Check inline manifests, as `app.yaml`, against an inline inventory."""
        self.write("app.yaml", manifests)
        if inventory is not None:
            self.write("cluster.yaml", inventory)
            arguments = (*arguments, "--inventory", "cluster.yaml")
        return self.check("app.yaml", *arguments)

    def show_inventory(self, *texts):
        """What `inventory show --format json` says of inline files that make one inventory."""
        ran = run("inventory", "show", "--format=json", *(f"--inventory={name}" for name in self._inventories(texts)))
        assert ran.status == 0, ran.stderr
        return json.loads(ran.stdout)["inventories"][0]

    def inventory_error(self, *texts):
        """Why the inventory of these inline files is refused."""
        ran = run("inventory", "show", *self._inventories(texts))
        assert (ran.status, ran.stdout) == (2, "")
        return ran.stderr.removeprefix("error: ").strip()

    def _inventories(self, texts):
        return [self.write(f"cluster{index or ''}.yaml", text).name for index, text in enumerate(texts)]


def run(*arguments, stdin=None, env=None):
    """Run the command line in this process."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, env=env, catch_exceptions=False)
    return Ran(result.exit_code, result.stdout, result.stderr)


def require_program(name):
    """The program's path. A missing one skips the test, but fails it in CI."""
    path = shutil.which(name) or shutil.which(name, path=str(Path(sys.executable).parent))
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
    return path


def position_of(marked, file="app.yaml"):
    """The line and column of `^` in a snippet that occurs once in the file."""
    text, snippet = Path(file).read_text(), marked.replace("^", "")
    assert text.count(snippet) == 1, f"{snippet!r} occurs {text.count(snippet)} times"
    before = text[: text.index(snippet) + marked.index("^")]
    return before.count("\n") + 1, len(before) - before.rfind("\n")


def pointed_at(finding):
    """The rest of the line, from the finding's column."""
    return Path(finding["file"]).read_text().splitlines()[finding["line"] - 1][finding["column"] - 1 :]


def words_of(finding):
    """All that a reader is told, but for the fixes."""
    labels = [position["label"] for position in (finding, *finding["also"])]
    return "\n".join([finding["message"], *labels, *finding["notes"], finding["event"] or ""])


def expect(checked, rule, severity, at, *phrases):
    """The rule has one finding, which is returned. No other rule has an error or a warning."""
    finding = checked.one(rule)
    assert finding["severity"] == severity, words_of(finding)
    assert checked.rules() == ([] if severity == "note" else [rule])
    assert (finding["file"], finding["line"], finding["column"]) == ("app.yaml", *position_of(at))
    for phrase in phrases:
        assert phrase in words_of(finding)
    assert checked.status == (severity != "note")
    return finding


def blamed(finding):
    """The names of the finding's objects."""
    return sorted(ref.rpartition("/")[2] for ref in (finding["object"], *finding["related"]))


def verdict(checked, name="web"):
    (row,) = (row for row in checked.report["workloads"] if row["object"].endswith(f"/{name}"))
    return row["verdict"], row["placed"], row["desired"]


def expect_fit(checked, replicas, name="web"):
    assert [(finding["rule"], words_of(finding)) for finding in checked.loud] == []
    assert verdict(checked, name) == ("fits", replicas, replicas)


def severity_of(project, rule, manifests, inventory=None):
    """The severity of the rule's one finding, or None."""
    found = project.lint(manifests, inventory=inventory).of(rule)
    assert len(found) <= 1, found
    return found[0]["severity"] if found else None


def with_diff(text, diff):
    """The text after one of a JSON report's `diffs`, whose lines must be just those that go and come."""
    lines = text.splitlines(keepends=True)
    new = text
    for one in reversed(diff["replacements"]):
        start = len("".join(lines[: one["line"] - 1])) + one["column"] - 1
        end = len("".join(lines[: one["end_line"] - 1])) + one["end_column"] - 1
        new = new[:start] + one["text"] + new[end:]
    gone, come = (Counter(line[1:] for line in diff["lines"] if line[0] == sign) for sign in "-+")
    assert Counter(text.splitlines()) + come == Counter(new.splitlines()) + gone
    return new
