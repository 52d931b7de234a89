"""PodDisruptionBudgets, as the disruption controller counts them."""

from collections.abc import Iterable, Mapping, Sequence

from schedlint.controlplane.pod_set import PodSet
from schedlint.controlplane.selectors import only
from schedlint.kube.governance import DisruptionBudget
from schedlint.kube.refs import NOTHING
from schedlint.scheduler.pod import Pod, PodSelector
from schedlint.scheduler.pod_index import PodIndex
from schedlint.scheduler.state import State


class Budget:
    """A budget with the pods that it selects. `owners` has how many pods of each workload those are."""

    __slots__ = ("_required", "owners", "pods", "ref", "rule")

    def __init__(self, rule: DisruptionBudget, index: PodIndex, pod_set_of: Mapping[Pod, PodSet]) -> None:
        self.rule, self.ref = rule, rule.ref
        self.pods = index.matching(PodSelector(rule.selector, only(rule.ref.namespace))).pods
        self.owners: dict[PodSet, int] = {}
        for pod_set in dict.fromkeys(pod_set_of[pod] for pod in self.pods):
            count = sum(pending.replicas for pending in pod_set.replicas() if pending.pod in self.pods)
            if count and not pod_set.runs_later:
                self.owners[pod_set] = count
        self._required = self._required_at(NOTHING)

    @property
    def is_unknown(self) -> bool:
        return any(pod_set.workload.unknowns for pod_set in self.owners)

    @property
    def counts_by_scale(self) -> bool:
        """Whether the expected pods are the owners' replicas, rather than the pods that exist."""
        least = self.rule.min_available
        return self.rule.max_unavailable is not None or (least is not None and least.percent)

    @property
    def uncountable(self) -> list[PodSet]:
        """The owners that have no replica count for the controller to read, where it needs one."""
        owners = [pod_set for pod_set in self.owners if not pod_set.workload.is_scalable]
        if not self.counts_by_scale:
            return []
        # Bare pods are only left out of the sum, whereas a Job or a DaemonSet fails the whole calculation.
        return [pod_set for pod_set in owners if pod_set.is_replaced] or (
            owners if len(owners) == len(self.owners) else []
        )

    def expected(self, sizes: Mapping[PodSet, int] = NOTHING) -> int:
        if self.counts_by_scale:
            return sum(sizes.get(pod_set, pod_set.desired) for pod_set in self.owners if pod_set.is_replaced)
        return sum(sizes.get(pod_set, count) for pod_set, count in self.owners.items())

    def required(self, sizes: Mapping[PodSet, int] = NOTHING) -> int | None:
        """The pods that must stay up, at these workload sizes; None where no eviction is ever allowed."""
        return self._required_at(sizes) if sizes else self._required

    def _required_at(self, sizes: Mapping[PodSet, int]) -> int | None:
        rule, expected = self.rule, self.expected(sizes)
        if self.uncountable:
            return None
        if rule.max_unavailable is not None:
            return max(0, expected - rule.max_unavailable.of(expected, round_up=True))
        return None if rule.min_available is None else rule.min_available.of(expected, round_up=True)

    def allowed(self, state: State, elsewhere: int = 0) -> int:
        """`elsewhere` of its pods are up on nodes that the state does not have."""
        required = self.required()
        return 0 if required is None else max(0, sum(map(state.placed, self.pods)) + elsewhere - required)


class Budgets:
    def __init__(self, rules: Iterable[DisruptionBudget], index: PodIndex, pod_set_of: Mapping[Pod, PodSet]) -> None:
        self.all = [Budget(rule, index, pod_set_of) for rule in rules]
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
