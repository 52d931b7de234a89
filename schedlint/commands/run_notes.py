"""What only the whole run can tell: of unused ignores, policies, sample nodes, and targets that were not added up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from os.path import realpath

from schedlint.checks.catalogue import no_such_rule
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.run import inputs_of, sees_all
from schedlint.commands.check_target import RunOptions, TargetResult
from schedlint.diagnostics.finding import Finding, Position, Positions
from schedlint.diagnostics.issue import NOT_CHECKED, Issue
from schedlint.diagnostics.words import some
from schedlint.documents.text import start_of
from schedlint.project.findings import about_file
from schedlint.project.ignores import Ignore, configured
from schedlint.project.severities import ON_SAMPLE_NODES
from schedlint.project.targets.target import LOOSE, Target

RULE = "unused-ignore"


def unused_ignores(results: Sequence[TargetResult], used: set[Ignore], options: RunOptions) -> Iterator[Finding]:
    """An ignore is called unused only where the run could have raised its rule."""
    config, rules, target_set = options.config, options.rules, options.target_set
    if RULE not in rules:
        return
    holders: dict[Ignore, list[Target]] = {}
    for target, result in zip(target_set.targets, results, strict=True):
        for ignore in result.ignores:
            holders.setdefault(ignore, []).append(target)
    if target_set.is_complete:
        for entry in config.ignore:
            holders[configured(entry, config)] = [
                target for target in target_set.targets if fnmatchcase(target.name, entry.target)
            ]
    # An annotation in a base is on an object of another name in each overlay.
    done = {(ignore.rule, ignore.position) for ignore in used}
    for ignore, targets in holders.items():
        if (ignore.rule, ignore.position) not in done and (issue := _unused(ignore.rule, targets, rules)):
            done.add((ignore.rule, ignore.position))
            finding = about_file(issue, Positions((ignore.position,)), targets[0].name if targets else LOOSE, rules)
            yield finding._replace(object=ignore.object, field=ignore.rule)


def _unused(rule: str, targets: list[Target], rules: EnabledRules) -> Issue | None:
    if not rule:
        return Issue(RULE, "this ignore names no rule, so it hides nothing", severity="note", fixes=("name one",))
    if rule not in rules.known:
        return Issue(RULE, f"this ignore hides nothing: {no_such_rule(rule, rules.known)}", severity="note")
    if rule in rules and all(sees_all(rule, rules, inputs_of(target.inventory, target.survive)) for target in targets):
        return Issue(RULE, f"this ignore of {rule} hides nothing", severity="note", fixes=("remove it",))
    return None


def policy_faults(results: Sequence[TargetResult], options: RunOptions) -> Iterator[Finding]:
    """Users' policies that cannot work."""
    if options.rules.policies:
        from schedlint.project.policies.faults import faulty_policies

        sightings = [result.sightings for result in results if result.sightings]
        yield from faulty_policies(sightings, options.target_set, options.config, options.rules)


def sample_nodes_note(results: Sequence[TargetResult], rules: EnabledRules) -> Iterator[Finding]:
    """One line in place of the warnings that the sample inventory would draw."""
    quiet = [result for result in results for finding in result.findings if ON_SAMPLE_NODES in finding.notes]
    if quiet and NOT_CHECKED in rules:
        message = "these nodes are a sample, so what does not fit them is only noted; describe your own"
        positions = Positions((Position(*start_of(quiet[0].summary.inventory[0])),))
        issue = Issue(NOT_CHECKED, message, severity="note")
        yield about_file(issue, positions, quiet[0].summary.name, rules)._replace(can_fail=False)


_ONE_TARGET = "list the paths of those that run together under one of the `targets` in .schedlint.yaml"


def shared_inventory_notes(results: Sequence[TargetResult], rules: EnabledRules) -> Iterator[Finding]:
    if NOT_CHECKED not in rules:
        return
    by_inventory: dict[frozenset[str], list[TargetResult]] = defaultdict(list)
    for result in results:
        if result.summary.inventory:
            by_inventory[frozenset(map(realpath, result.summary.inventory))].append(result)
    for sharing in by_inventory.values():
        if len(sharing) > 1 and len(names := _families(sharing)) > 1:
            message = f"the targets {some(names)} were each checked alone on these nodes, not together"
            issue = Issue(NOT_CHECKED, message, severity="note", fixes=(_ONE_TARGET,))
            positions = Positions((Position(*start_of(sharing[0].summary.inventory[0])),))
            yield about_file(issue, positions, names[0], rules)._replace(can_fail=False)


def _families(results: Sequence[TargetResult]) -> list[str]:
    """The first target of each family that has pods.

    Targets that share a workload, or the file of one, are alternatives, as are the overlays of one base. So are
    two that a third holds parts of.
    """
    families: dict[str, set[object]] = {}
    for result in results:
        marks: set[object] = {mark for row in result.rows if row.desired for mark in (row.object, row.file)}
        if marks:
            first, *others = [name for name, known in families.items() if not known.isdisjoint(marks)] or [
                result.summary.name
            ]
            families.setdefault(first, set()).update(marks, *(families.pop(name) for name in others))
    return list(families)
