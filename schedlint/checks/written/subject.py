"""A pod's spec as it is written, in a workload or in a custom resource."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from schedlint.checks.context import AnyCheck, Check, Context, WorkloadCheck
from schedlint.checks.finding import Finding, Location
from schedlint.kube.pods import PodSpec
from schedlint.kube.problem import FieldPath
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import CustomResource
from schedlint.simulation.admitted import Admitted
from schedlint.source.fields import dig


class Spec:
    """`admitted` is None for the scheduling fields of a custom resource, whose pods we do not know."""

    __slots__ = ("admitted", "context", "path", "ref", "spec")

    def __init__(
        self, ref: ObjectRef, path: FieldPath, spec: PodSpec, admitted: Admitted | None, context: Context
    ) -> None:
        self.ref, self.path, self.spec, self.admitted, self.context = ref, path, spec, admitted, context

    def at(self, path: FieldPath, label: str = "", *, on_key: bool = False) -> Location:
        if not self.admitted and path[0] == "affinity" and dig(self.context.document(self.ref), *self.path, path[1]):
            path = path[1:]  # written with no `affinity` around it
        return Location(self.ref, (*self.path, *path), label, on_key)

    @property
    def reach(self) -> int:
        """The nodes that the pods can reach; none where that is not known."""
        if self.admitted is None or self.admitted.unknowns:
            return 0
        return self.context.world.reachable(self.admitted.pod)

    @property
    def is_pending(self) -> bool:
        """Whether some pods find no node, which another finding explains."""
        return self.context.cluster is not None and self.admitted in self.context.applied.main.waiting


SpecJudge = Callable[[Spec], Iterable[Finding]]
WorkloadJudge = Callable[[Admitted, Context], Iterable[Finding]]


def spec_of(admitted: Admitted, context: Context) -> Spec:
    return Spec(admitted.ref, admitted.workload.spec_path, admitted.workload.spec, admitted, context)


def is_idle(admitted: Admitted, context: Context) -> bool:
    """Whether the workload runs no pod on purpose."""
    if admitted.unknowns:
        return False
    if admitted.is_daemon:
        return bool(context.world.nodes.all) and not admitted.daemon_nodes and not context.world.cluster.provisioners
    return bool(admitted.workload.spec.gates) or not (admitted.desired or admitted.autoscaler)


def workload_check(
    rule: str,
    judge: WorkloadJudge,
    when: Callable[[PodSpec], object],
    *,
    needs_inventory: bool = False,
    explains_idleness: bool = False,
) -> WorkloadCheck:
    """Judge the workloads that `when` picks. An idle one draws only notes, unless the rule may say why it is idle."""

    def run(admitted: Admitted, context: Context) -> Iterable[Finding]:
        if not when(admitted.workload.spec):
            return ()
        found = list(judge(admitted, context))
        if found and is_idle(admitted, context) and not (explains_idleness and admitted.is_daemon):
            return [finding._replace(severity="note") for finding in found]
        return found

    return WorkloadCheck((rule,), run, needs_inventory)


def spec_checks(
    rule: str, judge: SpecJudge, when: Callable[[PodSpec], object], *, explains_idleness: bool = False
) -> tuple[AnyCheck, ...]:
    """Like `workload_check`, and for custom resources too."""

    def in_workload(admitted: Admitted, context: Context) -> Iterable[Finding]:
        return judge(spec_of(admitted, context))

    def in_custom_resources(context: Context) -> Iterator[Finding]:
        for resource in context.manifests.all(CustomResource):
            for fragment in resource.fragments:
                if when(fragment.spec):
                    yield from judge(Spec(resource.ref, fragment.path, fragment.spec, None, context))

    for_workloads = workload_check(rule, in_workload, when, explains_idleness=explains_idleness)
    return for_workloads, Check((rule,), in_custom_resources)
