"""Runs the checks on an analysis."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.shortfall import shortfall_of
from schedlint.checks.catalogue import Rule
from schedlint.checks.check import INVENTORY, SURVIVE, Check, Input, modules_in
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.mutation_doubts import mutation_doubts
from schedlint.checks.written_spec import WrittenSpec, is_idle, spec_of
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue
from schedlint.documents.manifests import MADE_UP_RELEASE, MADE_UP_RELEASE_DOUBT
from schedlint.kube.objects import CustomResource
from schedlint.kube.refs import ObjectRef

# A folder for each outcome, the gravest first. Every `@check` in their modules is found.
_FOLDERS = ("rejected", "pending", "disruption", "ineffective", "risky")
_OF_STYLE = ("missing-requests", "replicas-share-domain", "placement-drift")


class Crash(NamedTuple):
    """A fault in a check, which leaves the other issues standing."""

    rules: tuple[str, ...]
    ref: ObjectRef | None
    error: Exception


@cache
def builtin_checks() -> tuple[Check, ...]:
    modules = (module for folder in _FOLDERS for module in modules_in(folder))
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Check))


def checks_for(rules: EnabledRules) -> list[Check]:
    every = (*builtin_checks(), *map(_policy_check, rules.declared))
    return [check for check in every if any(rule in rules for rule in check.rules) and check.unless not in rules]


def sees_all(rule: str, rules: EnabledRules, given: Collection[Input]) -> bool:
    """Whether a run with these inputs finds all that the rule can."""
    wanted = (name for check in checks_for(rules) if rule in check.rules for name in (*check.needs, *check.reads))
    return all(name in given for name in wanted)


def needs_inventory(rule: str, rules: EnabledRules) -> bool:
    """Whether the rule finds nothing without one."""
    checks = [check for check in checks_for(rules) if rule in check.rules]
    return bool(checks) and all(INVENTORY in check.needs for check in checks)


def inputs_of(has_inventory: object, survive: object) -> set[Input]:
    return {name for name, is_given in ((INVENTORY, has_inventory), (SURVIVE, survive)) if is_given}


def run_checks(
    analysis: Analysis, rules: EnabledRules, on_crash: Callable[[Crash], None], but: str = ""
) -> Iterator[Issue]:
    """The issues of the rules that are on, each with its severity. None is an error while it rests on a doubt."""
    given = inputs_of(analysis.cluster, analysis.scenario.survive)
    written, issues_in = _WrittenIssues(analysis), cache(_all_issues)
    for check in checks_for(rules):
        if not given.issuperset(check.needs) or but in check.rules:
            continue
        rerun = partial(issues_in, check)
        for ref, call in _calls(check, analysis):
            try:
                issues = list(call())
            except Exception as error:
                on_crash(Crash(check.rules, ref, error))
                continue
            if not issues:
                continue
            kept = (one for one in issues if one.rule in rules and not _is_operators_choice(one, rules, analysis))
            for issue in filter(None, map(written, kept)):
                issue = issue._replace(severity=issue.severity or rules[issue.rule].severity)
                if analysis.scenario.peak and shortfall_of(issue):
                    issue = issue._replace(notes=(*issue.notes, "this is with every autoscaler at its maximum"))
                if issue.missing and MADE_UP_RELEASE in issue.missing.name:
                    issue = issue.doubted([MADE_UP_RELEASE_DOUBT])
                if issue.severity == "error":
                    issue = issue.doubted(
                        [*analysis.doubts_about(issue.objects), *mutation_doubts(issue, analysis, rerun)]
                    )
                yield issue


def _all_issues(check: Check, analysis: Analysis) -> list[Issue]:
    return [issue for _, call in _calls(check, analysis) for issue in call()]


def _is_operators_choice(issue: Issue, rules: EnabledRules, analysis: Analysis) -> bool:
    """Whether it only finds fault with the style of what an operator adds by itself."""
    children = analysis.scenario.children_of(issue.at.ref)
    if children is None or not (issue.rule in _OF_STYLE or rules[issue.rule].outcome == "ineffective"):
        return False
    return children.is_operators_choice(issue.at.path)


class _WrittenIssues:
    """Puts issues at the fields that the user wrote. A repeat, from sets of pods that share a field, is None."""

    def __init__(self, analysis: Analysis) -> None:
        self._scenario, self._seen = analysis.scenario, set[tuple[object, ...]]()

    def __call__(self, issue: Issue) -> Issue | None:
        issue = self._scenario.written_issue(issue)
        if self._scenario.children_of(issue.at.ref):
            if (key := (issue.rule, issue.message, issue.at, issue.also)) in self._seen:
                return None
            self._seen.add(key)
        return issue


def _calls(check: Check, analysis: Analysis) -> Iterator[tuple[ObjectRef | None, Callable[[], Iterable[Issue]]]]:
    """One for each object, where the check allows it, so that a crash can name its file."""
    if check.per == "analysis":
        yield None, partial(check.run, analysis)
        return
    when = check.when
    for pod_set in analysis.pod_sets:
        if when is None or when(pod_set.workload.spec):
            yield pod_set.workload.ref, partial(_on_pod_set, check, pod_set, analysis)
    if check.per == "pod spec":
        for resource in analysis.objects.all(CustomResource):
            for path, spec in resource.fragments:
                if when is None or when(spec):
                    yield resource.ref, partial(check.run, WrittenSpec(resource.ref, path, spec, None, analysis))


def _on_pod_set(check: Check, pod_set: PodSet, analysis: Analysis) -> Iterable[Issue]:
    issues = list(check.run(spec_of(pod_set, analysis)) if check.per == "pod spec" else check.run(pod_set, analysis))
    if issues and check.when and is_idle(pod_set, analysis) and not (check.explains_idleness and pod_set.is_daemon):
        return [issue._replace(severity="note") for issue in issues]
    return issues


def _policy_check(policy: Rule) -> Check:
    reads = (INVENTORY,) if policy.placement or policy.validations else ()
    return Check(partial(_run_policy, policy), (policy.id,), reads=reads)


def _run_policy(policy: Rule, analysis: Analysis) -> Iterator[Issue]:
    from schedlint.checks.policies.matching import Matcher

    matcher = Matcher(policy.match, analysis)
    # Each part has a module, imported only when needed, since jsonschema and CEL are slow to load.
    parts = {"schema": policy.schema, "require": policy.require, "placement": policy.placement}
    for part, declared in (*parts.items(), ("validations.workloads", policy.validations)):
        if declared and not policy.is_about_pools:
            yield from import_module(f"{__package__}.policies.{part}").issues_under(policy, matcher, analysis)
