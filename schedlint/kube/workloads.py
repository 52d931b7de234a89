"""Anything that makes pods, in one shape."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.kube.frozen import NOTHING
from schedlint.kube.pods import ClaimSpec, PodSpec
from schedlint.kube.problem import FieldPath
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import Labels, LabelSelector


class Amount(NamedTuple):
    """A number of pods, or a percentage of them."""

    value: int
    percent: bool = False

    def of(self, total: int, *, round_up: bool) -> int:
        if not self.percent:
            return self.value
        return -(-total * self.value // 100) if round_up else total * self.value // 100

    def __str__(self) -> str:
        return f"{self.value}%" if self.percent else str(self.value)


class Strategy(NamedTuple):
    """How an update replaces pods, with the kind's defaults filled in.

    `type` is RollingUpdate, Recreate or OnDelete, and empty where updates are not modelled. `path` leads to
    the mapping that holds maxSurge and maxUnavailable, whether or not it is written.
    """

    type: str = ""
    max_surge: Amount = Amount(0)
    max_unavailable: Amount = Amount(1)
    surge_written: bool = False
    unavailable_written: bool = False
    partition: int = 0
    path: FieldPath = ()


class Unknown(NamedTuple):
    """A placeholder or an unmodelled feature in a field that decides where pods go."""

    path: FieldPath
    reason: str


class Workload(NamedTuple):
    """A Pod, a controller, or a custom resource with a pod template.

    `controller` is the built-in kind that it behaves as: Pod, Deployment, ReplicaSet, StatefulSet, DaemonSet or
    Job. (A ReplicationController is a ReplicaSet, a CronJob a Job, an Argo Rollout a Deployment.)
    `replicas` is the number of pods wanted at once, so min(parallelism, completions) for a Job; unused for a
    DaemonSet. `idle` says why it wants none now ("suspended", "paused"). `finishes` is for Jobs and hooks.
    `owner`, `terminating` and `finished` (Succeeded or Failed) describe objects that are in a cluster.
    `spec_path`, `labels_path` and `replicas_path` lead to the pod's spec, the pod's labels and the count.
    """

    ref: ObjectRef
    controller: str
    spec: PodSpec
    pod_labels: Labels = NOTHING
    labels: Labels = NOTHING
    selector: LabelSelector | None = None
    replicas: int = 1
    replicas_written: bool = False
    strategy: Strategy = Strategy()
    idle: str = ""
    finishes: bool = False
    ordered: bool = False
    first_ordinal: int = 0
    indexed: bool = False
    claim_templates: tuple[tuple[str, ClaimSpec], ...] = ()
    unknowns: tuple[Unknown, ...] = ()
    owner: ObjectRef | None = None
    terminating: bool = False
    finished: bool = False
    spec_path: FieldPath = ("spec", "template", "spec")
    labels_path: FieldPath = ("spec", "template", "metadata", "labels")
    replicas_path: FieldPath = ("spec", "replicas")

    @property
    def is_scalable(self) -> bool:
        """Whether it has a replica count for an autoscaler to set, or a budget to read."""
        return self.controller in ("Deployment", "ReplicaSet", "StatefulSet")


class Fragment(NamedTuple):
    """Scheduling fields found in a custom resource that has no pod template; `path` leads to their parent."""

    path: FieldPath
    spec: PodSpec


class CustomResource(NamedTuple):
    ref: ObjectRef
    fragments: tuple[Fragment, ...]
