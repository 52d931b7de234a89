"""Which rules run, and how loud each issue is."""

from collections.abc import Iterable, Iterator, Mapping

from schedlint.checks.catalogue import Rule, builtin_rules, no_such_rule
from schedlint.diagnostics.issue import SEVERITIES, InputError, Severity


class EnabledRules(Mapping[str, Rule]):
    """The rules that run. A built-in rule's file is read only when the rule is looked up."""

    def __init__(
        self,
        levels: Mapping[str, str],
        policies: Iterable[Rule],
        select: Iterable[str] = (),
        ignore: Iterable[str] = (),
    ) -> None:
        """`levels` has the configuration's severity, or "ignore", for some rules."""
        self._levels, self._policies = levels, {rule.id: rule for rule in policies}
        self.known = (*builtin_rules(), *self._policies)
        selected, ignored = self._listed("--select", select), self._listed("--ignore", ignore)
        chosen = selected or {rule for rule in self.known if self._is_on(rule)}
        self._enabled = dict.fromkeys(rule for rule in self.known if rule in chosen and rule not in ignored)

    def _is_on(self, rule: str) -> bool:
        return self._levels[rule] != "ignore" if rule in self._levels else rule not in builtin_rules().opt_in

    def _listed(self, option: str, values: Iterable[str]) -> set[str]:
        rules = [rule for value in values for rule in value.replace(",", " ").split()]
        for rule in rules:
            if rule not in self.known:
                raise InputError(f"{option}: {no_such_rule(rule, self.known)}")
        return set(rules)

    def __getitem__(self, rule: str) -> Rule:
        if rule not in self._enabled:
            raise KeyError(rule)
        return self._policies.get(rule) or builtin_rules()[rule]

    def __contains__(self, rule: object) -> bool:
        return rule in self._enabled

    def __iter__(self) -> Iterator[str]:
        return iter(self._enabled)

    def __len__(self) -> int:
        return len(self._enabled)

    @property
    def declared(self) -> list[Rule]:
        """Those that are on and have no code of their own: the opt-in rules, and the users' policies."""
        return [self[rule] for rule in (*builtin_rules().opt_in, *self._policies) if rule in self]

    @property
    def policies(self) -> list[Rule]:
        """The users' own that are on."""
        return [policy for policy in self._policies.values() if policy.id in self]

    def severity(self, rule: str, judged: Severity | None) -> tuple[Severity, tuple[str, ...]]:
        """An issue's severity, and the note that owns up to an error which the configuration made.

        What a check judged to be milder than its rule, for want of a proof or as an idiom, is never raised.
        """
        default = self[rule].severity
        judged = judged or default
        level = next((severity for severity in SEVERITIES if severity == self._levels.get(rule)), judged)
        if SEVERITIES.index(judged) > SEVERITIES.index(default):
            return max(judged, level, key=SEVERITIES.index), ()
        if level == "error" and judged != "error":
            return level, (f"the configuration makes this an error; by default it is a {judged}",)
        return level, ()
