"""A broken policy as a finding."""

from __future__ import annotations

from schedlint.checks.catalogue import Rule
from schedlint.checks.finding import Finding, Location


def violation(policy: Rule, message: str, at: Location, *notes: str, fix: str = "") -> Finding:
    fixes = tuple(text for text in (policy.fix, fix) if text)
    return Finding(policy.id, message, at, notes=(*notes, f"policy: {policy.summary}"), fixes=fixes)


def not_checked(policy: Rule, reason: str, at: Location, fix: str = "") -> Finding:
    message = f"policy {policy.id} is not checked: {reason}"
    return Finding("not-checked", message, at, "note", fixes=(fix,) if fix else ())
