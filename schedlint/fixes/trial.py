"""Tries changes against one issue, on only the workloads that they can touch."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.scenario import Scenario
from schedlint.analysis.shortfall import shortfall_of
from schedlint.checks.compare import compare
from schedlint.checks.enabled_rules import EnabledRules
from schedlint.checks.run import Crash, run_checks
from schedlint.controlplane.existing import root_owner
from schedlint.controlplane.plane import ControlPlane
from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue
from schedlint.effort import MOST_PODS, MOST_WORKLOADS_RERUN, SEARCH_NODES
from schedlint.kube.changes import Change
from schedlint.kube.objects import Objects
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import Workload
from schedlint.scheduler.registry import constraints_of
from schedlint.simulation.placement import Placement

_MOST_PODS_A_NODE, _NODES_SCORED_A_POD = 110, 25


class Trial:
    """Among many workloads, those that share no rule with the issue's stay where they are, as load on their nodes."""

    def __init__(self, issue: Issue, analysis: Analysis, rules: EnabledRules, every: Sequence[Issue]) -> None:
        self._issue, self._analysis, self._rules, self._every = issue, analysis, rules, every
        shortfall = shortfall_of(issue)
        # All that ran on a lost or drained node competes for the rest.
        self.is_of_outage = bool(shortfall and shortfall.diagnosis and shortfall.diagnosis.gone)
        self._pool_policies = [policy for policy in rules.policies if policy.is_about_pools]
        is_whole = self.is_of_outage or self._pool_policies or len(analysis.pod_sets) <= MOST_WORKLOADS_RERUN
        self._touched = set(analysis.pod_sets) if is_whole else _neighbours(issue, analysis.plane)
        self.cost = _cost(analysis, self._touched)  # of the last try, or else a guess

    def clears(self, change: Change) -> bool:
        """Whether the issue is gone, its workloads are whole in every simulated order, and nothing else is worse."""
        if not all(edit.ref in self._analysis.objects for edit in change.edits):
            return False
        for after in map(Analysis, self._changed(change)):
            if not all(edit.ref in after.objects for edit in change.edits):
                return False
            is_cleared = self._is_cleared(after)
            self.cost = _cost(after, after.pod_sets) + after.plane.turns
            if not is_cleared:
                return False
        return True

    def _is_cleared(self, after: Analysis) -> bool:
        objects = set(self._issue.objects)
        if after.cluster and (
            _leaves_pending([after.placement], objects) or _leaves_pending(after.applied.others, objects)
        ):
            return False
        # A large group gets few tries, so there only a proved shortfall counts, which a blocked drain never is.
        is_large = len(objects) > MOST_WORKLOADS_RERUN
        skipped = "drain-blocks" if is_large and self._issue.rule != "drain-blocks" else ""
        issues = list(self._graded(run_checks(after, self._rules, _raise, but=skipped)))
        if any(issue.rule == self._issue.rule and not objects.isdisjoint(issue.objects) for issue in issues):
            return False
        if is_large:
            issues = [issue for issue in issues if issue.severity == "error" or not shortfall_of(issue)]
        if issues and any(compare(self._issues_before, issues)):
            return False
        on_pools = self._on_pools(after)
        return not on_pools or not any(compare(self._on_pools_before, on_pools))

    def _on_pools(self, analysis: Analysis) -> list[Issue]:
        """Each is told apart by its pool alone, whatever runs there."""
        if not (self._pool_policies and analysis.cluster):
            return []
        from schedlint.checks.policies.validations.pools import pool_issues

        found = (issue for issue in pool_issues(self._pool_policies, analysis) if issue.rule in self._rules)
        return list(
            self._graded(
                one._replace(related=(), severity=one.severity or self._rules[one.rule].severity) for one in found
            )
        )

    @cached_property
    def _on_pools_before(self) -> list[Issue]:
        return self._on_pools(self._analysis)

    def _changed(self, change: Change) -> Iterator[Scenario]:
        """The order of nodes breaks ties. A pool's new ones follow its others, and a dump may list them anywhere."""
        scenario, whole = self._scenario.changed(change._replace(add_nodes=())), self._analysis.scenario
        if not (change.add_nodes and (cluster := scenario.cluster) and whole.cluster):
            yield scenario
            return
        # Their models here lack the load of the workloads that stay where they are.
        added = list(whole.copies(change, whole.cluster))
        ends = {node.pool: position for position, node in enumerate(cluster.nodes)}
        placed = (*enumerate(cluster.nodes), *((ends[node.pool], node) for node in added))
        in_pools = (node for _, node in sorted(placed, key=lambda pair: pair[0]))
        yield scenario._replace(cluster=cluster._replace(nodes=tuple(in_pools)))
        if not cluster.dumped.isdisjoint(change.add_nodes) and len(cluster.nodes) <= SEARCH_NODES:
            yield scenario._replace(cluster=cluster._replace(nodes=(*reversed(added), *cluster.nodes)))

    def _graded(self, issues: Iterable[Issue]) -> Iterator[Issue]:
        """The errors and warnings, as the configuration grades them."""
        for issue in issues:
            if (severity := self._rules.severity(issue.rule, issue.severity)[0]) != "note":
                yield issue._replace(severity=severity)

    @cached_property
    def _issues_before(self) -> list[Issue]:
        is_whole = len(self._touched) == len(self._analysis.pod_sets)
        return list(
            self._graded(self._every if is_whole else run_checks(Analysis(self._scenario), self._rules, _raise))
        )

    @cached_property
    def _scenario(self) -> Scenario:
        analysis, cluster = self._analysis, self._analysis.cluster
        still = {pod_set.ref for pod_set in analysis.pod_sets} - {pod_set.ref for pod_set in self._touched}
        if cluster and still:
            objects = cluster.objects
            kept = (
                value for value in objects if not isinstance(value, Workload) or root_owner(value, objects) not in still
            )
            nodes = (
                node.with_load(
                    {name: size * count for name, size in pod.requests.items()}
                    for pod, count in pods.items()
                    if pod.owner in still
                )
                for node, pods in zip(cluster.nodes, analysis.placement.state.pods_on, strict=True)
            )
            cluster = cluster._replace(nodes=tuple(nodes), objects=Objects.of(kept))
        budgets = [
            budget for budget in analysis.plane.budgets.all if budget.owners and budget.ref not in self._issue.objects
        ]
        still |= {budget.ref for budget in budgets if all(owner.ref in still for owner in budget.owners)}
        manifests = {ref: manifest for ref, manifest in analysis.scenario.manifests.items() if ref not in still}
        return analysis.scenario._replace(manifests=manifests, cluster=cluster)


def _neighbours(issue: Issue, plane: ControlPlane) -> set[PodSet]:
    """The issue's workloads, the DaemonSets, and those that share a rule or a quota with the first."""
    subjects = plane.pod_sets_of(issue.objects)
    groups = (constraint.group for pod_set in subjects for constraint in constraints_of(pod_set.pod, plane.blank))
    counted = {plane.pod_set_of[pod] for group in groups if group for pod in group.pods}.union(subjects)
    under_quota = {pod_set.ref.namespace for pod_set in subjects if plane.quotas.costs(pod_set)}
    return {
        other
        for other in plane.from_manifests
        if other in counted or other.is_daemon or other.ref.namespace in under_quota
    }


def _cost(analysis: Analysis, pod_sets: Iterable[PodSet]) -> int:
    """What a try takes before other orders and disruptions, in nodes and pods. A pod costs more among many nodes."""
    nodes = len(analysis.plane.nodes.nodes)
    pods = sum(min(pod_set.created, _MOST_PODS_A_NODE * nodes, MOST_PODS) + 3 for pod_set in pod_sets)
    scored = min(analysis.applied.sample, nodes) if analysis.cluster else 0
    losses = 1 + len(analysis.scenario.survive)  # between them, the domains of one key hold each pod once
    return (nodes + len(analysis.plane.existing) + pods * (1 + scored // _NODES_SCORED_A_POD)) * losses


def _leaves_pending(placements: Iterable[Placement], objects: Container[ObjectRef]) -> bool:
    return any(pod_set.ref in objects for placement in placements for pod_set in placement.pending)


def _raise(crash: Crash) -> None:
    raise crash.error
