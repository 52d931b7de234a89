"""`plan`: searches each target's pools, and says what was found."""

from collections.abc import Iterator, Sequence

from schedlint.analysis.analysis import Analysis
from schedlint.checks.disruption.controller_stalls import ROLLOUT, SCALE
from schedlint.checks.disruption.no_failover import RULE as NO_FAILOVER
from schedlint.checks.disruption.no_failover import loss_key
from schedlint.checks.pending.explanation import explain
from schedlint.commands.check import CheckResult
from schedlint.commands.plan.causes import lasting_text, limit_text
from schedlint.commands.plan.failures import Failure, is_proved
from schedlint.commands.plan.fullness import Fullness
from schedlint.commands.plan.pools import Counts, Pool, pools_of
from schedlint.commands.plan.search import CountSearch
from schedlint.commands.plan.view import CauseView, PlanView, PoolPlanView, SizeView, TargetPlanView
from schedlint.commands.scenarios import AnalysedScenario, analyse
from schedlint.diagnostics.issue import InputError, Issue
from schedlint.diagnostics.spelling import suggestion
from schedlint.diagnostics.words import quoted, some
from schedlint.kube.labels import INSTANCE_TYPE
from schedlint.kube.quantity import MILLI, PODS
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import Workload
from schedlint.progress import Phase
from schedlint.project.config import enabled_rules
from schedlint.project.ignores import Ignores
from schedlint.project.request import Request

_RULES = {"rollout": ROLLOUT, "scale-up": SCALE, "node loss": NO_FAILOVER}


def plan(request: Request, names: Sequence[str], types: Sequence[str]) -> tuple[PlanView, CheckResult, int]:
    """With the run that read the input, and the exit status. `names` are the pools to plan. Raises InputError."""
    # What the checks say of today's nodes is no part of the answer.
    targets, result = analyse(request._replace(select=("not-checked",), ignore=(), uses_baseline=False))
    rules = enabled_rules(result.options.config, request.select, request.ignore)
    result = result._replace(options=result.options._replace(rules=rules))
    planned = [target for target in targets if target.analysis.cluster]
    if not planned:
        raise InputError("plan needs an inventory; name one with --inventory")
    planners = [_Planner(target, names, result) for target in planned]
    known = [pool.name for planner in planners for pool in planner.pools]
    for name in names:
        if name not in known:
            raise InputError(f"--pool: there is no pool {quoted(name)}{suggestion(name, known)}")
    if not any(planner.free for planner in planners):
        reasons = (f"{pool.name}: {pool.kept}" for planner in planners for pool in planner.pools)
        raise InputError(f"no pool can be planned ({some(reasons) or 'Karpenter makes all nodes'})")
    view = PlanView(
        pools=[pool for planner in planners if planner.free for pool in planner.answer(types)],
        targets=[planner.summary() for planner in planners],
        withoutInventory=[target.name for target in targets if not target.analysis.cluster],
    )
    report = result.report
    is_open = any(planner.refused for planner in planners) or (report.fail_on_unchecked and report.unchecked)
    fails = is_open or report.nothing_rendered or any(map(_is_unsolved, view["pools"]))
    return view, result, report.exit_status if report.internal_errors else int(bool(fails))


def _is_unsolved(pool: PoolPlanView) -> bool:
    return all(size["needed"] is None for size in (pool, *pool["instanceTypes"]))


class _Planner:
    """Plans one target."""

    def __init__(self, target: AnalysedScenario, names: Sequence[str], result: CheckResult) -> None:
        self._target, self._result = target, result
        self._scenario, self._prices = target.analysis.scenario, target.analysis.plane.cluster.prices
        self.pools = pools_of(self._scenario, names)
        self.free = [number for number, pool in enumerate(self.pools) if not pool.kept]
        kept = (one.kept for one in result.targets if one.kept)
        owners = (loaded for loaded, analyses in kept if target.analysis in analyses.values())
        self._ignores = [Ignores(loaded, result.options.config) for loaded in owners]
        self._notes = [f"pool {pool.name} stays as it is: {pool.kept}" for pool in self.pools if pool.kept]
        self.refused = [ref for ref in self._scenario.manifests if self._is_refused(target.analysis, ref)]

    @staticmethod
    def _is_refused(analysis: Analysis, ref: ObjectRef) -> bool:
        pod_sets = analysis.plane.pod_sets_of([ref])
        is_invalid = ref in analysis.refused and analysis.scenario.manifests[ref].is_workload
        return is_invalid or any(pod_set.created < pod_set.desired for pod_set in pod_sets)

    def answer(self, types: Sequence[str]) -> Iterator[PoolPlanView]:
        if types and len(self.free) > 1:
            choices = some(self.pools[number].name for number in self.free)
            raise InputError(f"--instance-type compares types for one pool; name one of {choices} with --pool")
        variants = [self.pools[self.free[0]].on_type(name) for name in dict.fromkeys(types)]
        today = tuple(pool.current for pool in self.pools)
        search, counts = self._search(self.pools, today)
        self._notes += (
            f"left aside, since no count helps: {lasting_text(failure)[0]}"
            for failure in search.lasting.values()
            if not self._blocks(failure)
        )
        for number in self.free:
            pool, size = self.pools[number], self._size(search, counts, number)
            others = [
                self._size(*self._search([variant if other is pool else other for other in self.pools], today), number)
                for variant in variants
            ]
            costs = [other["cost"] for other in others if other["cost"] is not None]
            for other in others:
                other["cheapest"] = bool(costs) and other["cost"] == min(costs)
            yield PoolPlanView(
                name=pool.name,
                target=self._target.name,
                current=pool.current,
                maximum=pool.maximum,
                currentCost=self._cost(pool, pool.current),
                **size,
                instanceTypes=others,
            )

    def summary(self) -> TargetPlanView:
        scenario, plane, notes = self._scenario, self._target.analysis.plane, list(self._notes)
        if plane.cluster.node_pools:
            notes.append("pods that a Karpenter NodePool can take need no node of these pools")
        for key in filter(None, map(loss_key, scenario.survive)):
            if not any(key in node.labels for pool in self.pools for node in (*pool.listed, *pool.nodes(1))):
                notes.append(f"the inventory gives no node the label {key}, so its loss is not planned for")
        if any(one.is_daemon and one.bound_nodes for one in plane.existing):
            empty = (pool.name for pool in self.pools if not (pool.kept or pool.current))
            notes += (
                f"pool {name} has no node today, so the inventory's DaemonSets are not counted there" for name in empty
            )
        notes += plane.cluster.doubts
        unchecked = [entry.headline for entry in self._result.report.unchecked if self._target.owns(entry)]
        unchecked += (f"{one.ref}: {one.unknowns[0].reason}" for one in plane.existing if one.unknowns)
        for ref, parts in plane.existing_by_object.items():
            workload, counted = plane.objects.get(Workload, ref), sum(part.desired for part in parts)
            if workload and workload.is_scalable and workload.replicas > counted > 0 and not parts[0].autoscaler:
                unchecked.append(f"{ref}: it asks for {workload.replicas} pods, and the inventory lists only {counted}")
        refused = [f"{ref}: it is refused, or some of its pods are; `schedlint check` says why" for ref in self.refused]
        return TargetPlanView(
            name=self._target.name,
            peak=scenario.peak,
            survive=list(scenario.survive),
            notCounted=list(dict.fromkeys((*refused, *unchecked))),
            notes=notes,
        )

    def _search(self, pools: Sequence[Pool], today: Counts) -> tuple[CountSearch, Counts]:
        with Phase(f"trying node counts for {self._target.name}") as phase:
            search = CountSearch(self._scenario, pools, self.free, self._is_ignored, phase.advance)
            return search, search.fewest(today)

    def _is_ignored(self, failure: Failure) -> bool:
        """Whether its rule is off, or ignored for its workload."""
        pod_set, diagnosis = failure.shortfall.pod_set, failure.shortfall.diagnosis
        why = diagnosis and explain(pod_set, diagnosis, failure.analysis.plane)
        rule = _RULES.get(failure.goal.during) or (why.rule if why else "unschedulable")
        rules, manifests = self._result.options.rules, self._scenario.manifests
        if rule not in rules:
            return True
        refs = (pod_set.ref, pod_set.autoscaler.ref) if pod_set.autoscaler else (pod_set.ref,)
        parties = [manifests[ref] for ref in refs if ref in manifests]
        issue = Issue(rule, "", why.at if why and rule == NO_FAILOVER else pod_set.at_replicas())
        return bool(parties) and any(ignores.hides(issue, parties, rules[rule].outcome) for ignores in self._ignores)

    def _blocks(self, failure: Failure) -> bool:
        """Beside manifests, what is amiss with the inventory's own workloads is not the user's to mend."""
        is_subject = failure.shortfall.pod_set.ref in failure.analysis.plane.subjects
        return is_subject and not self._is_ignored(failure)

    def _size(self, search: CountSearch, counts: Counts, number: int) -> SizeView:
        pool, causes = search.pools[number], []
        for failure in filter(self._blocks, search.lasting.values()):
            reach = search.demand.reach.get(failure.goal.workload, frozenset())
            if number in reach or not reach:
                text, notes = lasting_text(failure)
                causes.append(CauseView(object=failure.shortfall.pod_set.ref.id, text=text, notes=notes))
            elif reach.isdisjoint(self.free):
                note = f"in a pool that stays as it is, {lasting_text(failure)[0]}"
                self._notes += [note] * (note not in self._notes)
        failures, is_exact = search.with_one_fewer(counts, number)
        proved = next(filter(is_proved, failures), None) if is_exact else None
        fullness = Fullness(pool, counts[number], search.analysis(counts), search.demand.daemons[number])
        return SizeView(
            instanceType=pool.model.labels.get(INSTANCE_TYPE),
            needed=None if causes else counts[number],
            neededForTheRest=counts[number],
            causes=causes,
            setBy=limit_text(proved or failures[0]) if failures else None,
            oneFewer="proved" if proved else "seen" if failures else None,
            fullness=fullness.percentages(),
            daemonSetShare=fullness.daemon_share(),
            podLimit=pool.model.allocatable.get(PODS, 0) // MILLI,
            cost=None if causes else self._cost(pool, counts[number]),
            cheapest=False,
            curves=fullness.curves(),
        )

    def _cost(self, pool: Pool, nodes: int) -> float | None:
        """The price of a pool's name is that of the nodes that it has, and says nothing of another type."""
        price = self._prices.get(pool.name) if pool in self.pools else None
        price = self._prices.get(pool.model.labels.get(INSTANCE_TYPE, "")) if price is None else price
        return None if price is None else round(price * nodes, 6)
