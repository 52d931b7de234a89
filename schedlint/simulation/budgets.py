"""PodDisruptionBudgets, as the disruption controller counts them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from schedlint.kube.frozen import NOTHING
from schedlint.kube.governance import DisruptionBudget
from schedlint.scheduler.pod import Pod, PodSelector
from schedlint.scheduler.state import State
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.selection import only

if TYPE_CHECKING:
    from schedlint.simulation.world import World


class Budget:
    """A budget with the pods that it selects. `owners` has how many pods of each workload those are."""

    __slots__ = ("owners", "pods", "ref", "rule")

    def __init__(self, rule: DisruptionBudget, world: World) -> None:
        self.rule, self.ref = rule, rule.ref
        self.pods = world.pods.matching(PodSelector(rule.selector, only(rule.ref.namespace))).pods
        self.owners: dict[Admitted, int] = {}
        for admitted in dict.fromkeys(world.admitted_of[pod] for pod in self.pods):
            count = sum(need.replicas for need in admitted.needs() if need.pod in self.pods)
            if count and not admitted.runs_later:
                self.owners[admitted] = count

    @property
    def is_unknown(self) -> bool:
        return any(each.workload.unknowns for each in self.owners)

    @property
    def counts_by_scale(self) -> bool:
        """Whether the expected pods are the owners' replicas, rather than the pods that exist."""
        least = self.rule.min_available
        return self.rule.max_unavailable is not None or (least is not None and least.percent)

    @property
    def uncountable(self) -> list[Admitted]:
        """The owners that have no replica count for the controller to read, where it needs one."""
        owners = [each for each in self.owners if not each.workload.is_scalable]
        if not self.counts_by_scale:
            return []
        # Bare pods are only left out of the sum, whereas a Job or a DaemonSet fails the whole calculation.
        return [each for each in owners if each.is_replaced] or (owners if len(owners) == len(self.owners) else [])

    def expected(self, sizes: Mapping[Admitted, int] = NOTHING) -> int:
        if self.counts_by_scale:
            return sum(sizes.get(each, each.desired) for each in self.owners if each.is_replaced)
        return sum(sizes.get(each, count) for each, count in self.owners.items())

    def required(self, sizes: Mapping[Admitted, int] = NOTHING) -> int | None:
        """The pods that must stay up, at these workload sizes; None where no eviction is ever allowed."""
        rule, expected = self.rule, self.expected(sizes)
        if self.uncountable:
            return None
        if rule.max_unavailable is not None:
            return max(0, expected - rule.max_unavailable.of(expected, round_up=True))
        return None if rule.min_available is None else rule.min_available.of(expected, round_up=True)

    def allowed(self, state: State) -> int:
        required = self.required()
        return 0 if required is None else max(0, sum(map(state.placed, self.pods)) - required)


class Budgets:
    def __init__(self, world: World) -> None:
        self.all = [Budget(rule, world) for rule in world.objects.all(DisruptionBudget)]
        self.of: dict[Pod, list[Budget]] = {}
        for budget in self.all:
            for pod in budget.pods:
                self.of.setdefault(pod, []).append(budget)

    def would_break(self, state: State, victims: Sequence[Pod]) -> list[bool]:
        """For each victim in turn, whether evicting it overdraws a budget."""
        left = {budget: budget.allowed(state) for pod in victims for budget in self.of.get(pod, ())}
        broken = []
        for pod in victims:
            for budget in self.of.get(pod, ()):
                left[budget] -= 1
            broken.append(any(left[budget] < 0 for budget in self.of.get(pod, ())))
        return broken
