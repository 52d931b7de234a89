"""`rules`: finds rules, and runs their examples apart from any configuration of the project."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from schedlint.checks.catalogue import CANNOT_WORK, OUTCOMES, Rule, builtin_rules, no_such_rule
from schedlint.checks.policies.loading import load_policies
from schedlint.commands.result import Report
from schedlint.diagnostics.finding import Finding
from schedlint.diagnostics.issue import InputError
from schedlint.project.config import load_config

__all__ = ["OUTCOMES", "Rule", "example_faults", "find_rules", "rule_ids", "rules_to_test", "run_example"]


def find_rules(ids: Sequence[str], config: str | None) -> list[Rule]:
    """The built-in rules and configured policies with these ids, or else all."""
    policies = {policy.id: policy for policy in load_policies(load_config(config).policies)}
    known = (*builtin_rules(), *policies)
    for name in ids:
        if name not in known:
            raise InputError(no_such_rule(name, known))
    return [policies.get(name) or builtin_rules()[name] for name in ids or known]


def rule_ids() -> list[str]:
    """For completion, which a bad configuration must not stop."""
    try:
        return [*builtin_rules(), *(policy.id for policy in load_policies(load_config().policies))]
    except InputError:
        return list(builtin_rules())


def rules_to_test(names: Sequence[str], config: str | None) -> list[Rule]:
    """`names` are ids, files and folders. Without any, the configured policies are meant."""
    paths = [name for name in names if Path(name).suffix or os.sep in name or Path(name).is_dir()]
    ids = [name for name in names if name not in paths]
    if names:
        return [*load_policies(paths), *(find_rules(ids, config) if ids else ())]
    if policies := load_policies(load_config(config).policies):
        return policies
    raise InputError("there is no policy to test: name a file, or list some under `policies` in the config")


def run_example(rule: Rule, manifests: str) -> Report:
    """Check these manifests with the rule on, and with its examples' inventory and options."""
    from schedlint.commands.api import check

    with TemporaryDirectory(prefix="schedlint-") as name:
        folder, examples = Path(name), rule.examples
        config: dict[str, object] = {"version": 1}
        if rule.file:
            config["policies"] = [str(Path(rule.file).resolve())]
            config["rules"] = {other.id: "ignore" for other in load_policies([rule.file]) if other.id != rule.id}
        if rule.opt_in:
            config["rules"] = {rule.id: rule.severity}
        if examples.inventory:
            config["inventory"] = "inventory.yaml"
        files = {".schedlint.yaml": json.dumps(config), "example.yaml": manifests, "inventory.yaml": examples.inventory}
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8", errors="replace")
        try:
            return check(folder / "example.yaml", config=folder / ".schedlint.yaml", survive=examples.survive)
        except InputError as error:
            message = str(error).replace(f"{os.path.relpath(folder)}{os.sep}", "").replace(f"{folder}{os.sep}", "")
            raise InputError(f"{rule.file or rule.id}: the examples of {rule.id}: {message}") from None


def example_faults(rule: Rule) -> Iterator[str]:
    """What is wrong with the rule's examples. One that the rule never got to judge proves nothing."""
    for name, manifests in (("failing", rule.examples.failing), ("passing", rule.examples.passing)):
        report = run_example(rule, manifests)
        own = [finding for finding in report.findings if finding.rule == rule.id]
        yield from (f"the {name} example: {error}" for error in report.internal_errors)
        if faults := [finding for finding in own if rule.file and finding.outcome == CANNOT_WORK]:
            yield from (f"on the {name} example: {finding.headline}" for finding in faults)
            return
        if own and name == "passing":
            yield f"the passing example is reported, at its line {own[0].line}: {own[0].headline}"
        elif not own and (obstacle := next(filter(_is_obstacle, report.findings), None)):
            yield f"the {name} example could not be judged, at its line {obstacle.line}: {obstacle.headline}"
        elif not own and not report.files:
            yield f"the {name} example holds no manifest"
        elif not own and name == "failing":
            yield "the failing example is not reported"


def _is_obstacle(finding: Finding) -> bool:
    return finding.rule == "not-checked" or (finding.outcome == "rejected" and finding.severity == "error")
