"""The admission plugins that amend or refuse a pod. Quotas, which count pods, are in `quotas`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from schedlint.kube.cluster import EXTENDED_RESOURCE_TOLERATION, Cluster
from schedlint.kube.governance import (
    BUILT_IN_NAMESPACES,
    SYSTEM_PRIORITIES,
    LimitRange,
    Namespace,
    PriorityClass,
    RuntimeClass,
)
from schedlint.kube.objects import KubeObject, Objects
from schedlint.kube.pods import PodSpec
from schedlint.kube.problem import FieldPath, Problem, Severity
from schedlint.kube.quantity import is_extended
from schedlint.kube.refs import ObjectRef
from schedlint.kube.requests import container_requests
from schedlint.kube.taints import DEFAULT_TOLERATIONS, NO_EXECUTE, NO_SCHEDULE, Taint, Toleration, tolerated
from schedlint.kube.workloads import Workload
from schedlint.simulation import limit_ranges
from schedlint.simulation.references import missing_reference

_NO_PRIORITY = PriorityClass(ObjectRef("PriorityClass", "", ""))
_NO_PODS = "no pod is created"


class Verdict:
    """What admission makes of one pod."""

    __slots__ = ("defaults", "doubts", "priority_unknown", "problems", "spec")

    def __init__(self, spec: PodSpec) -> None:
        self.spec = spec
        self.problems: list[Problem] = []
        self.doubts: list[str] = []
        self.defaults: list[str] = []
        self.priority_unknown = False


class Admission:
    """Admission in a cluster that holds its own objects and those of the manifests."""

    def __init__(self, cluster: Cluster, manifests: Objects) -> None:
        self.cluster, self.manifests = cluster, manifests
        self.objects = cluster.objects.updated(manifests)
        self._ranges: dict[str, list[LimitRange]] = {}
        for limit_range in self.objects.all(LimitRange):
            self._ranges.setdefault(limit_range.ref.namespace, []).append(limit_range)
        system = [PriorityClass(ObjectRef("PriorityClass", "", name), n) for name, n in SYSTEM_PRIORITIES.items()]
        self._priorities = {each.ref.name: each for each in (*system, *self.objects.all(PriorityClass))}
        defaults = [each for each in self._priorities.values() if each.global_default]
        self._default_priority = min(defaults, key=lambda each: each.value, default=None)
        self._runtimes = {each.ref.name: each for each in self.objects.all(RuntimeClass)}
        self._taints = {taint for node in cluster.nodes for taint in node.taints if is_extended(taint.key)}
        self._taints |= {taint for pool in cluster.provisioners for taint in pool.taints if is_extended(taint.key)}

    @cached_property
    def _positions(self) -> Mapping[ObjectRef, int]:
        return {value.ref: position for position, value in enumerate(self.manifests)}

    def arrives_late(self, governor: KubeObject, subject: ObjectRef) -> bool:
        """Whether the manifests apply this object only after the subject, which may then get past it."""
        if self._positions.get(governor.ref, -1) < self._positions.get(subject, len(self._positions)):
            return False
        return self.cluster.objects.get(type(governor), governor.ref) != governor

    def admit(self, workload: Workload, spec: PodSpec) -> Verdict:
        verdict = Verdict(spec)
        if "Namespace" in self.cluster.complete:
            self._find_namespace(workload, verdict)
        is_admitted = workload.ref.kind == "Pod" and workload.ref not in self.manifests
        if not is_admitted and (ranges := self._ranges.get(workload.ref.namespace)):
            self._apply_limit_ranges(workload, verdict, ranges)
        if spec.priority_class or self._default_priority:
            self._rank(workload, verdict)
        if spec.runtime_class:
            self._apply_runtime_class(workload, verdict)
        if (spec.priority is not None or spec.preemption_policy or spec.overhead) and workload.ref in self.manifests:
            self._compare_computed_fields(workload, verdict)
        if self._taints:
            self._tolerate_extended_resources(verdict)
        verdict.spec = verdict.spec._replace(tolerations=_with_default_tolerations(verdict.spec.tolerations))
        return verdict

    def complete_running_pod(self, pod: Workload) -> PodSpec:
        """A dumped pod has been through admission; a hand-written one still lacks its priority and overhead."""
        verdict = Verdict(pod.spec)
        if pod.spec.priority is None:
            self._rank(pod, verdict)
        if pod.spec.runtime_class and not pod.spec.overhead:
            self._apply_runtime_class(pod, verdict)
        return verdict.spec._replace(tolerations=_with_default_tolerations(verdict.spec.tolerations))

    def _missing(self, kind: type[KubeObject], name: str, path: FieldPath, known: Sequence[str]) -> Problem:
        held = [each for each in self.cluster.objects.all(kind) if each.ref.name not in SYSTEM_PRIORITIES]
        complete = kind.__name__ in self.cluster.complete
        return missing_reference(
            ObjectRef(kind.__name__, "", name),
            path,
            known=known,
            complete=complete,
            inventory_has_some=bool(held),
            consequence=_NO_PODS,
        )

    def _find_namespace(self, workload: Workload, verdict: Verdict) -> None:
        name = workload.ref.namespace
        if name not in BUILT_IN_NAMESPACES and ObjectRef("Namespace", "", name) not in self.objects:
            known = [each.ref.name for each in self.objects.all(Namespace)]
            verdict.problems.append(self._missing(Namespace, name, ("metadata", "namespace"), known))

    def _apply_limit_ranges(self, workload: Workload, verdict: Verdict, ranges: Sequence[LimitRange]) -> None:
        doubts = [
            f"{each.ref} is applied after this workload, whose first pods may get past it"
            for each in ranges
            if self.arrives_late(each, workload.ref)
        ]
        if len(ranges) > 1 and limit_ranges.defaults_disagree(ranges):
            doubts.append("several LimitRanges give different defaults, and Kubernetes may take either")
        verdict.doubts += doubts
        for limit_range in ranges:
            verdict.spec, filled = limit_ranges.with_defaults(verdict.spec, limit_range)
            verdict.defaults += filled
        found = [each for limit_range in ranges for each in limit_ranges.violations(verdict.spec, limit_range)]
        if found:
            severity: Severity = "warning" if doubts else "error"
            source, text, path = found[0]
            verdict.problems.append(
                Problem(
                    "limit-range-violation",
                    f"{source.ref} refuses its pods: {text}",
                    (*workload.spec_path, *path),
                    severity,
                    "outside the LimitRange",
                    notes=(*(f"also: {each.text}" for each in found[1:4]), *verdict.defaults, *doubts),
                    fixes=("write a request and a limit that the LimitRange allows",),
                )
            )

    def _rank(self, workload: Workload, verdict: Verdict) -> None:
        name = verdict.spec.priority_class
        found = self._priorities.get(name) if name else self._default_priority
        if found:
            if not name and self.arrives_late(found, workload.ref):
                verdict.priority_unknown = True
            verdict.spec = verdict.spec._replace(
                priority=found.value, preemption_policy=found.preemption_policy, priority_class=found.ref.name
            )
        elif name:
            path = (*workload.spec_path, "priorityClassName")
            verdict.problems.append(self._missing(PriorityClass, name, path, list(self._priorities)))
            verdict.priority_unknown = True

    def _compare_computed_fields(self, workload: Workload, verdict: Verdict) -> None:
        """Admission works these fields out from the pod's classes, and refuses a pod that states something else."""
        spec = workload.spec
        ranked = self._priorities.get(spec.priority_class) if spec.priority_class else self._default_priority
        runtime, complete = self._runtimes.get(spec.runtime_class), "PriorityClass" in self.cluster.complete
        disputed: list[tuple[str, str, bool]] = []
        if ranked or not spec.priority_class:
            computed = ranked or _NO_PRIORITY
            is_sure = (bool(ranked) or complete) and not verdict.priority_unknown
            if spec.priority not in (None, computed.value):
                disputed.append(("priority", "priorityClassName", is_sure))
            if spec.preemption_policy not in ("", computed.preemption_policy):
                disputed.append(("preemptionPolicy", "priorityClassName", is_sure))
        if spec.overhead and (runtime.overhead != spec.overhead if runtime else not spec.runtime_class):
            disputed.append(("overhead", "runtimeClassName", True))
        for field, source, is_sure in disputed:
            message = f"{field} differs from what its {source} gives, so {_NO_PODS}"
            path, fixes = (*workload.spec_path, field), (f"remove {field}, and choose a class by {source}",)
            verdict.problems.append(
                Problem("invalid-field", message, path, "error" if is_sure else "warning", fixes=fixes)
            )

    def _apply_runtime_class(self, workload: Workload, verdict: Verdict) -> None:
        spec, name = verdict.spec, verdict.spec.runtime_class
        runtime = self._runtimes.get(name)
        if runtime is None:
            path = (*workload.spec_path, "runtimeClassName")
            verdict.problems.append(self._missing(RuntimeClass, name, path, list(self._runtimes)))
            verdict.doubts.append(f'RuntimeClass "{name}" is not known, and may add tolerations or a nodeSelector')
            return
        for key, value in runtime.node_selector.items():
            if spec.node_selector.get(key, value) != value:
                message = f"its nodeSelector contradicts {runtime.ref}, which sets {key}={value}, so {_NO_PODS}"
                path = (*workload.spec_path, "nodeSelector", key)
                verdict.problems.append(Problem("invalid-field", message, path, fixes=(f"remove {key} from it",)))
        verdict.spec = spec._replace(
            overhead=runtime.overhead,
            node_selector={**spec.node_selector, **runtime.node_selector},
            tolerations=spec.tolerations + runtime.tolerations,
        )
        if runtime.node_selector:
            pairs = ", ".join(f"{key}={value}" for key, value in runtime.node_selector.items())
            verdict.defaults.append(f"{runtime.ref} adds the nodeSelector {pairs}")

    def _tolerate_extended_resources(self, verdict: Verdict) -> None:
        spec, plugins = verdict.spec, self.cluster.admission_plugins
        names = sorted({name for each in spec.all_containers for name in container_requests(each) if is_extended(name)})
        added = tuple(Toleration(name, "Exists", "", NO_SCHEDULE) for name in names)
        if plugins is not None and EXTENDED_RESOURCE_TOLERATION in plugins:
            verdict.spec = spec._replace(tolerations=spec.tolerations + added)
        elif plugins is None and any(_only_by(taint, added, spec.tolerations) for taint in self._taints):
            verdict.doubts.append(
                f"a cluster that runs {EXTENDED_RESOURCE_TOLERATION}, as managed ones often do, adds a toleration for "
                f"{', '.join(names)}; state `admissionPlugins` in the inventory to settle this"
            )


def _only_by(taint: Taint, added: tuple[Toleration, ...], written: tuple[Toleration, ...]) -> bool:
    return tolerated(taint, added) and not tolerated(taint, written)


def _with_default_tolerations(tolerations: tuple[Toleration, ...]) -> tuple[Toleration, ...]:
    if not tolerations:
        return DEFAULT_TOLERATIONS
    covered = {each.key for each in tolerations if each.effect in (NO_EXECUTE, "")}
    return tolerations + tuple(each for each in DEFAULT_TOLERATIONS if not covered & {each.key, ""})
