"""Of one target: the findings on its pools, and what it has of the things that policies name."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.policies.sightings import Sightings, add_sightings
from schedlint.diagnostics.finding import Finding, Positions
from schedlint.diagnostics.issue import Issue
from schedlint.project.findings import about_file, position
from schedlint.project.loading import LoadedTarget, Loader


class TargetPolicies:
    def __init__(self, loaded: LoadedTarget, rules: EnabledRules, loader: Loader) -> None:
        self._loaded, self._rules, self._loader = loaded, rules, loader
        self._seen: set[tuple[object, ...]] = set()
        self.sightings = Sightings(set(), set(), {})

    def issues(self, analysis: Analysis) -> Iterator[Issue]:
        """Those on pools, each for the first of the target's scenarios that has it."""
        add_sightings(self._rules.policies, analysis, self.sightings)
        policies = [policy for policy in self._rules.policies if policy.is_about_pools]
        if not (policies and analysis.cluster):
            return
        from schedlint.checks.policies.validations.pools import pool_issues

        for issue in pool_issues(policies, analysis):
            if issue.rule in self._rules and (key := (issue.rule, issue.at)) not in self._seen:
                self._seen.add(key)
                yield issue

    def finding(self, issue: Issue) -> Finding:
        """At the pool's line in the inventory."""
        field = self._loader.origin_of(self._loaded.target, issue.at.ref.name, issue.nodes[0])
        positions = Positions(lambda: (position(field.document.locate(field.path), field.document.lines),))
        finding = about_file(issue, positions, self._loaded.target.name, self._rules)
        return finding._replace(object=issue.at.ref, field=".".join(map(str, issue.at.path)), nodes=issue.nodes)
