"""The cluster after one order of events."""

from __future__ import annotations

from collections.abc import Sequence

from schedlint.kube.quantity import EPHEMERAL_STORAGE, PODS
from schedlint.simulation.admitted import Admitted, Need
from schedlint.simulation.diagnosis import Diagnosis
from schedlint.simulation.placer import Placer


class Run:
    """`waiting` has the pods of each workload that stay Pending. `later` and `diagnosed` are for CronJobs."""

    def __init__(self, placer: Placer, left: Sequence[Need]) -> None:
        self.placer, self.state = placer, placer.state
        self.waiting = placer.world.by_workload(left)
        self.later: dict[Admitted, int] = {}
        self.diagnosed: dict[Admitted, Diagnosis] = {}

    def diagnose(self, admitted: Admitted) -> Diagnosis:
        """Why the first of a workload's waiting pods waits."""
        return self.diagnosed.get(admitted) or self.placer.diagnose(self.waiting[admitted][0])

    def placed(self, admitted: Admitted) -> int:
        if admitted in self.later:
            return self.later[admitted]
        return sum(self.state.placed(pod) + self.placer.provisioning.hosted(pod) for pod in admitted.pods)

    def desired(self, admitted: Admitted) -> int:
        return (admitted.daemon_nodes & self.state.present).bit_count() if admitted.is_daemon else admitted.desired

    def unknown_capacity(self, admitted: Admitted) -> list[str]:
        """The resources that it asks of nodes which do not say how much they have."""
        index = self.state.nodes
        asked = [
            name for name in admitted.pod.requests if name not in (PODS, EPHEMERAL_STORAGE) and index.unmeasured(name)
        ]
        used = self.state.holding(*admitted.pods) if asked else 0
        return [name for name in asked if used & index.unmeasured(name)]

    @property
    def losers(self) -> list[Admitted]:
        return [admitted for admitted in self.waiting if admitted.own]
