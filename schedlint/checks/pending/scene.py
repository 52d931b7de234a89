"""What the explanations of each cause start from, and what they return."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.checks.finding import Location
from schedlint.checks.phrases import listed, nodes_named
from schedlint.kube.problem import FieldPath
from schedlint.kube.refs import ObjectRef
from schedlint.scheduler.pod import Pod
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.diagnosis import Diagnosis
from schedlint.simulation.world import World


class Explanation(NamedTuple):
    """`at` is the field that holds the constraint. `per_replica` labels the count, where fewer replicas would fit."""

    rule: str
    at: Location
    notes: tuple[str, ...] = ()
    fixes: tuple[str, ...] = ()
    per_replica: str = ""


class Scene:
    """One pod that fits nowhere."""

    def __init__(self, admitted: Admitted, diagnosis: Diagnosis, world: World) -> None:
        self.admitted, self.diagnosis, self.world = admitted, diagnosis, world
        self.pod, self.spec, self.index = diagnosis.pod, diagnosis.pod.spec, world.nodes
        self.candidates = diagnosis.candidates
        self.subject = diagnosis.constraint.subject if diagnosis.constraint else None

    def at(self, path: FieldPath, label: str) -> Location:
        return Location(self.admitted.ref, (*self.admitted.workload.spec_path, *path), label)

    def nodes(self, mask: int | None = None) -> str:
        return nodes_named(self.index, self.candidates if mask is None else mask)

    def exists(self, pod: Pod) -> bool:
        """False for the pod of a replica, or a revision, that nothing asks for yet."""
        admitted = self.world.admitted_of[pod]
        return pod.pinned or any(need.pod is pod for need in admitted.needs(0, admitted.desired))

    @property
    def others(self) -> list[ObjectRef]:
        """The other workloads whose pods are party to it."""
        return list(dict.fromkeys(pod.owner for pod in self.diagnosis.parties if pod.owner != self.admitted.ref))

    @property
    def others_named(self) -> str:
        return listed(self.others)
