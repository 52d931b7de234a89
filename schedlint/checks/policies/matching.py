"""Which objects a policy applies to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from schedlint.api.fields import labels
from schedlint.checks.context import Context
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import Labels, Requirement
from schedlint.simulation.admitted import Admitted
from schedlint.source.fields import dig

WORKLOAD_KINDS = (
    "Pod", "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CronJob",
    "Rollout", "DeploymentConfig",
)  # fmt: skip


def requirements(declared: Mapping[str, str | list[str]]) -> list[Requirement]:
    """A policy gives each label one value or a list of them."""
    return [Requirement(key, "In", (v,) if isinstance(v, str) else tuple(v)) for key, v in declared.items()]


class Matcher:
    def __init__(self, match: Mapping[str, Any], context: Context) -> None:
        self._context = context
        self._kinds, self._namespaces = match.get("kinds"), match.get("namespaces")
        self._labels, self._fewest = requirements(match.get("labels", {})), match.get("minReplicas", 0)

    def workloads(self) -> list[Admitted]:
        return [
            each
            for each in self._context.world.own.values()
            if self._has_identity(each.ref)
            and _most_replicas(each) >= self._fewest
            and (self._has_labels(each.workload.labels) or self._has_labels(each.workload.pod_labels))
        ]

    def other_objects(self) -> Iterator[ObjectRef]:
        """What makes no pods is matched only where `kinds` names it."""
        context = self._context
        for value in context.manifests if self._kinds and not self._fewest else ():
            is_named = value.ref not in context.world.own and self._has_identity(value.ref)
            if is_named and self._has_labels(labels(dig(context.document(value.ref), "metadata", "labels"))):
                yield value.ref

    def _has_identity(self, ref: ObjectRef) -> bool:
        if self._kinds and ref.kind not in self._kinds:
            return False
        return not self._namespaces or any(fnmatchcase(ref.namespace, pattern) for pattern in self._namespaces)

    def _has_labels(self, found: Labels) -> bool:
        return all(each.admits(found.get(each.key)) for each in self._labels)


def _most_replicas(admitted: Admitted) -> int:
    return admitted.autoscaler.maximum if admitted.autoscaler else admitted.desired
