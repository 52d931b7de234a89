"""The ResourceQuota admission plugin, for pods and for counts of objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from schedlint.kube.governance import OtherObject, ResourceQuota, Service
from schedlint.kube.objects import KubeObject, Objects
from schedlint.kube.pods import ClaimSpec, PodSpec, containers_of
from schedlint.kube.problem import FieldPath
from schedlint.kube.quantity import CPU, HUGE_PAGES, MEMORY, MILLI, PODS, add_up, is_extended
from schedlint.kube.refs import ObjectRef
from schedlint.kube.requests import container_requests, pod_limits, pod_requests, qos_class
from schedlint.kube.selectors import Requirement
from schedlint.kube.storage import Claim, StorageClass, default_class
from schedlint.simulation.admitted import Admitted

_RESOURCES = {
    "Service": "services",
    "ReplicationController": "replicationcontrollers",
    "ResourceQuota": "resourcequotas",
    "LimitRange": "limitranges",
    "Deployment": "deployments.apps",
    "ReplicaSet": "replicasets.apps",
    "StatefulSet": "statefulsets.apps",
    "DaemonSet": "daemonsets.apps",
    "Job": "jobs.batch",
    "CronJob": "cronjobs.batch",
    "PodDisruptionBudget": "poddisruptionbudgets.policy",
    "HorizontalPodAutoscaler": "horizontalpodautoscalers.autoscaling",
}
_DEMANDED = (CPU, MEMORY, "requests.cpu", "requests.memory", "limits.cpu", "limits.memory")


class Charge(NamedTuple):
    """`number` things of one object, each of which takes `each` of a quota's entry."""

    ref: ObjectRef
    each: int
    number: int
    admitted: Admitted | None = None

    @property
    def finishes(self) -> bool:
        return self.admitted is not None and self.admitted.workload.finishes


class Account:
    """One entry of one quota, with all that is charged to it."""

    __slots__ = ("charges", "hard", "name", "quota", "used")

    def __init__(self, quota: ResourceQuota, name: str) -> None:
        self.quota, self.name, self.hard = quota, name, quota.hard[name]
        self.charges: list[Charge] = []
        self.used = 0

    def room(self, each: int) -> int:
        return max(0, self.hard - self.used) // each

    @property
    def lasting(self) -> int:
        """What is wanted of it for good: Jobs finish."""
        return sum(charge.each * charge.number for charge in self.charges if not charge.finishes)


class Unstated(NamedTuple):
    """A value that a quota demands of a container which lacks it. `path` starts at the pod's spec."""

    quota: ResourceQuota
    name: str
    container: str
    path: FieldPath


def _in_scope(scope: Requirement, spec: PodSpec) -> bool:
    if scope.key == "PriorityClass":
        return scope.admits(spec.priority_class or None)
    if scope.key == "CrossNamespacePodAffinity":
        return any(term.namespaces or term.namespace_selector is not None for term in spec.affinity_terms)
    best_effort = qos_class(spec) == "BestEffort"
    return {
        "Terminating": spec.has_deadline,
        "NotTerminating": not spec.has_deadline,
        "BestEffort": best_effort,
        "NotBestEffort": not best_effort,
    }.get(scope.key, False)


def _pod_usage(spec: PodSpec) -> dict[str, int]:
    usage = {PODS: MILLI, "count/pods": MILLI}
    for name, amount in pod_requests(spec).items():
        usage[f"requests.{name}"] = amount
        if not is_extended(name):
            usage[name] = amount
    limited = {name: amount for name, amount in pod_limits(spec).items() if not is_extended(name)}
    return usage | {f"limits.{name}": amount for name, amount in limited.items() if not name.startswith(HUGE_PAGES)}


def _claim_usage(spec: ClaimSpec, default_class: str | None) -> dict[str, int]:
    usage = {"persistentvolumeclaims": MILLI, "requests.storage": spec.storage}
    storage_class = default_class if spec.storage_class is None else spec.storage_class
    by_class = {f"{storage_class}.storageclass.storage.k8s.io/{name}": amount for name, amount in usage.items()}
    return usage | by_class | {"count/persistentvolumeclaims": MILLI}


def _object_usage(value: KubeObject, default_class: str | None) -> dict[str, int]:
    if isinstance(value, Claim):
        return _claim_usage(value.spec, default_class)
    resource = value.resource if isinstance(value, OtherObject) else _RESOURCES.get(value.ref.kind)
    usage = {resource: MILLI, f"count/{resource}": MILLI} if resource else {}
    if isinstance(value, Service):
        usage |= {
            "services.loadbalancers": value.is_load_balancer * MILLI,
            "services.nodeports": value.node_ports * MILLI,
        }
    return usage


class Ledger:
    """What the quotas hold once everything is applied. Pending pods are charged like running ones."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        default = default_class(objects.all(StorageClass))
        self._default_class = default.ref.name if default else None
        self._accounts: dict[str, list[Account]] = {}
        for quota in objects.all(ResourceQuota):
            self._accounts.setdefault(quota.ref.namespace, []).extend(Account(quota, name) for name in quota.hard)
        self._too_many: set[ObjectRef] = set()
        self.unstated: dict[Admitted, list[Unstated]] = {}
        self.limited: dict[Admitted, Account] = {}
        for value in objects if self._accounts else ():
            usage = _object_usage(value, self._default_class)
            for account in self._accounts.get(value.ref.namespace, ()):
                if usage.get(account.name) and not account.quota.scopes:
                    account.charges.append(Charge(value.ref, usage[account.name], 1))
                    account.used += usage[account.name]
                    if account.used > account.hard:
                        self._too_many.add(value.ref)

    @property
    def accounts(self) -> list[Account]:
        return [account for accounts in self._accounts.values() for account in accounts]

    def _accounts_of(self, admitted: Admitted) -> list[Account]:
        spec = admitted.pod.spec
        accounts = self._accounts.get(admitted.ref.namespace, ())
        return [account for account in accounts if all(_in_scope(scope, spec) for scope in account.quota.scopes)]

    def costs(self, admitted: Admitted) -> list[tuple[Account, int]]:
        """What one more replica takes of each entry."""
        if admitted.ref.namespace not in self._accounts:
            return []
        usage = _pod_usage(admitted.pod.spec)
        claims = add_up(_claim_usage(spec, self._default_class) for spec in self._new_claims(admitted))
        amounts = [
            (account, usage.get(account.name) or (0 if account.quota.scopes else claims.get(account.name, 0)))
            for account in self._accounts_of(admitted)
        ]
        return [(account, amount) for account, amount in amounts if amount > 0]

    def _new_claims(self, admitted: Admitted) -> Iterator[ClaimSpec]:
        workload = admitted.workload
        if not admitted.update and not admitted.seats:
            yield from (volume.ephemeral for volume in workload.spec.volumes if volume.ephemeral)
        for name, spec in workload.claim_templates:
            first = f"{name}-{workload.ref.name}-{workload.first_ordinal}"
            if ObjectRef("PersistentVolumeClaim", workload.ref.namespace, first) not in self._objects:
                yield spec

    def tightest(self, admitted: Admitted) -> tuple[int, Account] | None:
        """How many more replicas the quotas admit, and the entry that decides it."""
        rooms = [(account.room(each), account) for account, each in self.costs(admitted)]
        return min(rooms, key=lambda pair: pair[0], default=None)

    def charge(self, admitted: Admitted) -> None:
        """Charge a workload's pods, and lower `created` to the number that the quotas let through."""
        if admitted.ref.namespace not in self._accounts or not admitted.created or admitted.workload.unknowns:
            return
        update = admitted.update
        if admitted.own and not update and admitted.ref in self._too_many:
            admitted.created = 0
            return
        wanted, running = (
            admitted.created,
            update.existing if update and (update.stays_whole or not update.changed) else 0,
        )
        if admitted.own and (unstated := list(self._unstated(admitted))):
            self.unstated[admitted] = unstated
            admitted.created = wanted = running
        if admitted.own and (tightest := self.tightest(admitted)) and max(tightest[0], running) < wanted:
            admitted.created, self.limited[admitted] = max(tightest[0], running), tightest[1]
        elif not admitted.own and not admitted.seats and (tightest := self.tightest(admitted)) and tightest[0] < wanted:
            admitted.created = tightest[0] if admitted.is_replaced else wanted
            admitted.doubts += (f"{tightest[1].quota.ref} may have refused some pods of {admitted.ref}",)
        for account, each in self.costs(admitted):
            account.charges.append(Charge(admitted.ref, each, wanted, admitted))
            account.used += 0 if admitted.runs_later else each * admitted.created

    def _unstated(self, admitted: Admitted) -> Iterator[Unstated]:
        spec = admitted.pod.spec
        if spec.requests or spec.limits:
            return
        for account in self._accounts_of(admitted):
            if account.name not in _DEMANDED:
                continue
            side, _, resource = account.name.rpartition(".")
            for path, container in containers_of(spec):
                if resource not in (container.limits if side == "limits" else container_requests(container)):
                    yield Unstated(account.quota, account.name, container.name, (*path, "resources"))
