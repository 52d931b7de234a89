"""A check for each policy that is on: the users', and the built-in ones that were asked for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from importlib import import_module

from schedlint.checks.catalogue import Rule, builtin_rules
from schedlint.checks.context import Check, Context, Options
from schedlint.checks.finding import Finding


def policy_checks(options: Options) -> list[Check]:
    builtin = builtin_rules()
    policies = (*(builtin[rule] for rule in builtin.opt_in if options.enabled(rule)), *options.policies)
    return [Check((policy.id,), partial(_judge, policy)) for policy in policies]


def _judge(policy: Rule, context: Context) -> Iterator[Finding]:
    from schedlint.checks.policies.matching import Matcher

    matcher = Matcher(policy.match, context)
    # Each part has a module of its name, imported only when needed, since jsonschema is slow to load.
    for part, declared in (("schema", policy.schema), ("require", policy.require), ("placement", policy.placement)):
        if declared:
            yield from import_module(f"{__package__}.{part}").judge(policy, matcher, context)
