"""Write docs/rules.md from the files in rules/."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from schedlint.checks.catalogue import OUTCOMES, Rule, builtin_rules

PAGE = Path(__file__).resolve().parent.parent / "docs" / "rules.md"
INTRODUCTION = """\
# Rules

<!-- Generated from rules/ by scripts/generate_rule_reference.py. Edit those files, and run it. -->

The severity is the default. A rule that is an error gives a warning where it has no proof, and a rule that is a warning
gives a note where it sees an intended idiom. `schedlint rules ID` prints the same text. Opt-in rules run only when the
config's `rules` or `--select` names them; [policies.md](policies.md) shows how to write your own.

| rule | severity | outcome | finds |
| --- | --- | --- | --- |"""


def reference() -> str:
    rules = sorted(builtin_rules().values(), key=lambda rule: OUTCOMES.index(rule.outcome))
    rows = (f"| [`{rule.id}`](#{rule.id}) | {_severity(rule)} | {rule.outcome} | {rule.summary} |" for rule in rules)
    return "\n\n".join(("\n".join((INTRODUCTION, *rows)), *(part for rule in rules for part in _section(rule)))) + "\n"


def _severity(rule: Rule) -> str:
    return f"{rule.severity}, opt-in" if rule.opt_in else rule.severity


def _section(rule: Rule) -> Iterator[str]:
    examples = rule.examples
    yield f"## {rule.id}"
    yield f"{rule.summary}. Severity: {_severity(rule)}. Outcome: `{rule.outcome}`."
    yield f"**Why it matters.** {rule.why}"
    yield f"**How to fix it.** {rule.fix}"
    yield "<details><summary>Examples</summary>"
    survive = "".join(f" with `--survive {key}`" for key in examples.survive)
    for title, text in (
        ("Inventory", examples.inventory),
        (f"Reported{survive}", examples.failing),
        (f"Not reported{survive}", examples.passing),
    ):
        if text:
            yield f"{title}:\n\n```yaml\n{text}```"
    yield "</details>"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
