"""What happens when the manifests are applied: one run in a fixed order, and others where order could matter."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from schedlint.scheduler.cycle import ALWAYS_SCORED, TieBreak, upstream_sample
from schedlint.scheduler.masks import members
from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.needs import first_needs, replicas_in, seat
from schedlint.simulation.placer import MOST_PODS, Placer
from schedlint.simulation.run import Run
from schedlint.simulation.world import World

Progress = Callable[[int, int], None]

# Effort is counted in nodes scored. These keep a run's cost near that of reading its files.
SCORING_EFFORT = 10_000
_SAMPLE_WHEN_TIGHT = 4
_TINY, _MOST_PODS_DEALT = 400, 4_000
_EFFORT_WHEN_TIGHT = 150_000
_EFFORT_A_POD = 10
_MOST_OTHER_ORDERS = 24
_TIGHT_PERCENT = 85


def _usual_order(admitted: Admitted) -> tuple[bool, bool, int, bool]:
    pod = admitted.pod
    return not pod.spec.node_name, admitted.workload.finishes, -pod.priority, not pod.pinned


def _one_by_one(needs: Sequence[Need]) -> list[Need]:
    singles = []
    for need in needs:
        if need.pod.pinned:
            singles += [Need(need.pod, 1, 1 << node) for node in members(need.within)]
        else:
            singles += [need._replace(replicas=1)] * need.replicas
    return singles


class Applied:
    """`main` is the run that reports describe."""

    def __init__(self, world: World, progress: Progress | None = None, effort: int = SCORING_EFFORT) -> None:
        self.world = world
        residents = [each for each in world.residents if each.is_simulated and not each.uses_other_scheduler]
        self.floating = sorted((each for each in residents if not each.seats), key=_usual_order)
        self._pods = sum(min(each.created - len(each.seats), MOST_PODS) for each in (*self.floating, *world.scheduled))
        nodes = len(world.nodes.nodes)
        affordable = max(1, effort // max(1, self._pods))
        self.sample = ALWAYS_SCORED if nodes <= ALWAYS_SCORED else min(upstream_sample(nodes), affordable)
        self.is_sampled_thinly = nodes > ALWAYS_SCORED and self.sample < upstream_sample(nodes)
        self.main = self.run(world.scheduled, progress=progress)
        self._tight = bool(self.main.losers) or self._is_tight()
        # A thin sample packs nodes less evenly than the scheduler does, which matters only where room is short.
        is_boundless = any(each.created > MOST_PODS for each in world.scheduled)
        if self._tight and self.sample < _SAMPLE_WHEN_TIGHT and not is_boundless:
            self.sample = _SAMPLE_WHEN_TIGHT
            self.main = self.run(world.scheduled, progress=progress)

    def before(self, workloads: Sequence[Admitted], tie_break: TieBreak | None = None) -> tuple[Placer, list[Need]]:
        """The cluster with the inventory's own pods and those of `workloads` that run already, and what is Pending."""
        state = self.world.empty_state()
        seat([*self.world.residents, *workloads], state)
        placer = Placer(self.world, state, self.sample, tie_break)
        left = placer.settle(need for each in self.floating for need in first_needs(each, state))
        return placer, left

    def run(
        self,
        workloads: Sequence[Admitted],
        arrange: Callable[[list[list[Need]]], list[Need]] | None = None,
        tie_break: TieBreak | None = None,
        progress: Progress | None = None,
    ) -> Run:
        """Apply these workloads. `arrange` puts their pods in the order in which they reach the scheduler."""
        placer, left = self.before(workloads, tie_break)
        now = [each for each in workloads if not each.runs_later]
        if already := [each for each in now if each.runs_already]:
            left = placer.settle(left + [need for each in already for need in first_needs(each, placer.state)])
            now = [each for each in now if not each.runs_already]
        if arrange is None:
            queue = [need for each in sorted(now, key=_usual_order) for need in first_needs(each, placer.state)]
        else:
            queue = arrange([first_needs(each, placer.state) for each in now])
        served = iter(range(1, len(queue) + len(left) + 1))
        report = (lambda _: progress(next(served), len(queue) + len(left))) if progress else None
        run = Run(placer, placer.settle(left + queue, report))
        for admitted in workloads:
            if admitted.runs_later:
                self._try_later(admitted, run)
        return run

    def _try_later(self, admitted: Admitted, run: Run) -> None:
        """A CronJob's pods come and go, so each is tried by itself, and leaves nothing behind."""
        with run.state.trial():
            left = run.placer.fork().settle(admitted.needs())
            if waiting := [need for need in left if need.pod.owner == admitted.ref]:
                run.waiting[admitted], run.diagnosed[admitted] = waiting, run.placer.diagnose(waiting[0])
        run.later[admitted] = admitted.created - replicas_in(waiting)

    @cached_property
    def others(self) -> list[Run]:
        """Runs with other orders and tie-breaks: file order does not fix scheduling order."""
        effort = max(1, self._pods) * min(self.sample, max(1, len(self.world.nodes.nodes)))
        if self._tight:
            count = _EFFORT_WHEN_TIGHT // (effort + _EFFORT_A_POD * self._pods)
            count = count or int(not self.main.losers and self._pods * _EFFORT_A_POD <= _EFFORT_WHEN_TIGHT)
        else:
            count = _MOST_OTHER_ORDERS if effort <= _TINY else 0
        if self._pods <= 1 or not count:
            return []
        return [run for _, run in zip(range(min(count, _MOST_OTHER_ORDERS)), self._other_runs(), strict=False)]

    @property
    def runs(self) -> list[Run]:
        return [self.main, *self.others]

    def _other_runs(self) -> Iterator[Run]:
        from random import Random

        draw = Random(0)

        def in_turn(queues: list[list[Need]]) -> list[Need]:
            return [need for needs in queues for need in needs]

        def dealt(queues: list[list[Need]]) -> list[Need]:
            return [need for row in zip_longest(*map(_one_by_one, queues)) for need in row if need]

        workloads = self.world.scheduled[::-1]
        can_deal = self._pods < _MOST_PODS_DEALT
        yield self.run(workloads, in_turn, draw.choice)
        yield self.run(workloads[::-1], in_turn, draw.choice)
        while True:
            for arrange in (dealt if can_deal else in_turn, in_turn):
                yield self.run(draw.sample(workloads, len(workloads)), arrange, draw.choice)

    def _is_tight(self) -> bool:
        """Whether the nodes that some workload can reach are nearly full, or workloads have rules about each other."""
        world, state = self.world, self.main.state
        for admitted in world.scheduled:
            pod = admitted.pod
            rivals = [holder for _, holders in world.pods.repelled_by.get(pod, ()) for holder in holders.pods]
            if pod.affinity or any(holder.owner != pod.owner for holder in rivals):
                return True
        asked = {name for each in world.scheduled for name in each.pod.requests}
        for reach in {world.reachable(each.pod) & state.present for each in world.scheduled}:
            nodes = members(reach)
            for name in asked:
                capacity, free = state.nodes.capacity(name), state.free[name]
                if 100 * sum(free[n] for n in nodes) < (100 - _TIGHT_PERCENT) * sum(capacity[n] for n in nodes):
                    return True
        return False
