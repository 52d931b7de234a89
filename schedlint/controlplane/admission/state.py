"""What admission plugins can look up."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from schedlint.controlplane.pod_set import PodSet
from schedlint.diagnostics.issue import Issue, here
from schedlint.diagnostics.spelling import nearest
from schedlint.kube.cluster import Cluster
from schedlint.kube.governance import SYSTEM_PRIORITIES, Namespace
from schedlint.kube.objects import KubeObject, Objects
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.scheduler.node_index import NodeIndex

if TYPE_CHECKING:
    from schedlint.cel.evaluator import CelEvaluator

NO_PODS = "no pod is created"
PERHAPS_NO_PODS = "its pods may be refused"


class ClusterState:
    """A cluster that holds its own objects and those of the manifests."""

    def __init__(self, cluster: Cluster, manifests: Objects, nodes: NodeIndex) -> None:
        self.cluster, self.manifests, self.nodes = cluster, manifests, nodes
        self.objects = cluster.objects.updated(manifests)

    @cached_property
    def _positions(self) -> Mapping[ObjectRef, int]:
        return {value.ref: position for position, value in enumerate(self.manifests)}

    @cached_property
    def evaluator(self) -> "CelEvaluator":
        from schedlint.cel.evaluator import CelEvaluator

        return CelEvaluator()

    def namespace(self, name: str) -> Namespace | None:
        """An apply keeps the labels and annotations that others have set."""
        ref = ObjectRef("Namespace", "", name)
        before, now = self.cluster.objects.get(Namespace, ref), self.objects.get(Namespace, ref)
        if before is None or now is None or before is now:
            return now
        return now._replace(
            labels={**before.labels, **now.labels}, annotations={**before.annotations, **now.annotations}
        )

    def arrives_late(self, governor: KubeObject, subject: ObjectRef) -> bool:
        """Whether the manifests apply this object only after the subject, which may then get past it."""
        if self._positions.get(governor.ref, -1) < self._positions.get(subject, len(self._positions)):
            return False
        return self.cluster.objects.get(type(governor), governor.ref) != governor

    def missing(
        self, kind: type[KubeObject], ref: ObjectRef, path: FieldPath, known: Collection[str], effect: str = NO_PODS
    ) -> Issue:
        """A reference that nothing declares.

        It is an error where the kind is complete, and a warning where others are listed or the name is a near miss.
        """
        meant, named = nearest(ref.name, known), f'{ref.kind} "{ref.name}"'
        fix = f'did you mean "{meant}"?' if meant else f"create {named}, or name one that exists"
        at = here(path, f"no such {ref.kind}")
        issue = Issue(
            "missing-reference", f"{named} does not exist, so {effect}", at, "error", fixes=(fix,), missing=ref
        )
        if ref.kind in self.cluster.complete:
            return issue
        if ref in self.cluster.removed:
            message = f"this change removes {named}; unless the cluster keeps it, {effect}"
            return issue._replace(message=message, severity="warning", fixes=(f"keep {named}, or stop naming it",))
        has_others = any(other.ref.name not in SYSTEM_PRIORITIES for other in self.cluster.objects.all(kind))
        remedy = f"list {ref.kind} under `complete` there"
        return issue._replace(
            message=f"nothing declares {named}; unless the cluster has it, {effect}",
            severity="warning" if has_others or meant else "note",
            notes=(f"add it to the inventory if it exists, or {remedy} to make this an error",),
        )


def computed_field(pods: PodSet, field: str, source: str, *, is_sure: bool = True) -> Issue:
    """Admission works some fields out from a class, and refuses a pod that states something else."""
    message = f"{field} differs from what its {source} gives, so {NO_PODS}"
    fixes = (f"remove {field}, and choose a class by {source}",)
    return Issue("invalid-field", message, pods.at((field,)), "error" if is_sure else "warning", fixes=fixes)
