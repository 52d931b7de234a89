"""ResourceQuota: what each entry holds, and how many pods it lets through."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from schedlint.controlplane.pod_set import PodSet
from schedlint.kube.governance import ResourceQuota, Service
from schedlint.kube.objects import Counted, KubeObject, Objects
from schedlint.kube.pods import ClaimSpec, PodSpec, containers_of
from schedlint.kube.quantity import CPU, HUGE_PAGES, MEMORY, MILLI, PODS, add_up, describe_quantity, is_extended
from schedlint.kube.refs import FieldPath, ObjectRef
from schedlint.kube.requests import container_requests, pod_limits, pod_requests, qos_class
from schedlint.kube.selectors import Requirement
from schedlint.kube.storage import Claim, StorageClass, default_class

_DEMANDED = (CPU, MEMORY, "requests.cpu", "requests.memory", "limits.cpu", "limits.memory")


class Charge(NamedTuple):
    """What one object takes of a quota's entry: `number` times `cost`."""

    ref: ObjectRef
    cost: int
    number: int
    pod_set: PodSet | None = None

    @property
    def total(self) -> int:
        return self.cost * self.number

    @property
    def finishes(self) -> bool:
        return self.pod_set is not None and self.pod_set.workload.finishes


class QuotaEntry:
    """One entry of one quota, with all that is charged to it."""

    __slots__ = ("charges", "hard", "name", "quota", "used")

    def __init__(self, quota: ResourceQuota, name: str) -> None:
        self.quota, self.name, self.hard = quota, name, quota.hard[name]
        self.charges: list[Charge] = []
        self.used = 0

    def __str__(self) -> str:
        return f"{self.quota.ref} allows {describe_quantity(self.name, self.hard)} {self.name}"

    def room(self, cost: int) -> int:
        return max(0, self.hard - self.used) // cost

    @property
    def lasting(self) -> int:
        """What is wanted of it for good: Jobs finish."""
        return sum(charge.total for charge in self.charges if not charge.finishes)


class UpdateShare(NamedTuple):
    """What an entry leaves to one workload, and what each of its old and new pods takes of that."""

    entry: QuotaEntry
    free: int
    old_cost: int
    new_cost: int


def room_for_new(shares: Iterable[UpdateShare], old: int, new: int, wanted: int) -> tuple[int, QuotaEntry | None]:
    """How many of the `wanted` new pods are admitted beside these, and the entry that refuses the next."""
    rooms = (
        (max(0, share.free - old * share.old_cost - new * share.new_cost) // share.new_cost, share.entry)
        for share in shares
    )
    return min(((wanted, None), *rooms), key=lambda pair: pair[0])


def most_old(shares: Iterable[UpdateShare], wanted: int) -> int:
    return min((wanted, *(share.free // share.old_cost for share in shares if share.old_cost)))


class Unstated(NamedTuple):
    """A value that a quota demands of a container which lacks it. `path` starts at the pod's spec."""

    quota: ResourceQuota
    name: str
    container: str
    path: FieldPath


class QuotaUsage:
    """What the quotas hold once everything is applied. Pending pods are charged like running ones."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        default = default_class(objects.all(StorageClass))
        self._default_class = default.ref.name if default else None
        self._entries: dict[str, list[QuotaEntry]] = {}
        for quota in objects.all(ResourceQuota):
            self._entries.setdefault(quota.ref.namespace, []).extend(QuotaEntry(quota, name) for name in quota.hard)
        self._too_many: set[ObjectRef] = set()
        self.unstated: dict[PodSet, list[Unstated]] = {}
        self.limited: dict[PodSet, QuotaEntry] = {}
        if not self._entries:
            return
        for value in objects:
            usage = object_usage(value, self._default_class)
            for entry in self._entries.get(value.ref.namespace, ()):
                if usage.get(entry.name) and not entry.quota.scopes:
                    entry.charges.append(Charge(value.ref, usage[entry.name], 1))
                    entry.used += usage[entry.name]
                    if entry.used > entry.hard:
                        self._too_many.add(value.ref)

    @property
    def entries(self) -> list[QuotaEntry]:
        return [entry for entries in self._entries.values() for entry in entries]

    def _entries_of(self, pod_set: PodSet) -> list[QuotaEntry]:
        spec = pod_set.spec
        entries = self._entries.get(pod_set.ref.namespace, ())
        return [entry for entry in entries if all(in_scope(scope, spec) for scope in entry.quota.scopes)]

    def costs(self, pod_set: PodSet) -> list[tuple[QuotaEntry, int]]:
        """What one more replica takes of each entry."""
        if pod_set.ref.namespace not in self._entries:
            return []
        usage = pod_usage(pod_set.spec)
        claims = add_up(claim_usage(spec, self._default_class) for spec in self._new_claims(pod_set))
        amounts = [
            (entry, usage.get(entry.name) or (0 if entry.quota.scopes else claims.get(entry.name, 0)))
            for entry in self._entries_of(pod_set)
        ]
        return [(entry, amount) for entry, amount in amounts if amount > 0]

    def _new_claims(self, pod_set: PodSet) -> Iterator[ClaimSpec]:
        workload = pod_set.workload
        if not pod_set.update and not pod_set.bound_nodes:
            yield from (volume.ephemeral for volume in workload.spec.volumes if volume.ephemeral)
        for name, spec in workload.claim_templates:
            first = f"{name}-{workload.name}-{workload.first_ordinal}"
            if ObjectRef("PersistentVolumeClaim", workload.ref.namespace, first) not in self._objects:
                yield spec

    def tightest(self, pod_set: PodSet) -> tuple[int, QuotaEntry] | None:
        """How many more replicas the quotas admit, and the entry that decides it."""
        rooms = [(entry.room(cost), entry) for entry, cost in self.costs(pod_set)]
        return min(rooms, key=lambda pair: pair[0], default=None)

    def shares(self, pod_set: PodSet, old: Sequence[PodSet] = ()) -> list[UpdateShare]:
        """For an update from the `old` pods, of which the smallest count; without any, from pods like its own."""
        usages = [(self._entries_of(one), pod_usage(one.spec)) for one in old]
        return [
            UpdateShare(
                entry,
                entry.hard - entry.used + cost * pod_set.created,
                min((usage.get(entry.name, 0) if entry in entries else 0 for entries, usage in usages), default=cost),
                cost,
            )
            for entry, cost in self.costs(pod_set)
        ]

    def admit(self, pods: PodSet, most: int | None = None) -> PodSet:
        """Charge the pods, and lower `created` to the number that the quotas let through.

        A StatefulSet that is stuck makes no more than `most` of them.
        """
        if pods.ref.namespace not in self._entries or not pods.created or pods.workload.unknowns:
            return pods
        pods = pods.noting(shaped_by=dict.fromkeys(entry.quota.ref for entry in self._entries[pods.ref.namespace]))
        if pods.from_manifests and not pods.update and pods.ref in self._too_many:
            return pods._replace(created=0)
        pods, wanted = self._admit_applied(pods) if pods.from_manifests else (self._admit_existing(pods), pods.created)
        wanted, made = (wanted, pods.created) if most is None else (min(wanted, most), min(pods.created, most))
        for entry, cost in self.costs(pods):
            entry.charges.append(Charge(pods.ref, cost, wanted, pods))
            entry.used += 0 if pods.runs_later else cost * made
        return pods

    def _admit_applied(self, pods: PodSet) -> tuple[PodSet, int]:
        """With the number of pods that want a share. Those that run already are never refused."""
        update, unstated = pods.update, list(self._unstated(pods))
        running = update.existing if update and (update.stays_whole or not update.changed) else 0
        wanted = running if unstated else pods.created
        room, entry = self.tightest(pods) or (wanted, None)
        pods = pods._replace(created=min(wanted, max(room, running)))
        if unstated:
            self.unstated[pods] = unstated
        if entry and pods.created < wanted:
            self.limited[pods] = entry
        return pods, wanted

    def _admit_existing(self, pods: PodSet) -> PodSet:
        """For a workload of the inventory, only the pods that it does not list are in doubt."""
        if pods.bound_nodes or not (tightest := self.tightest(pods)) or tightest[0] >= pods.created:
            return pods
        pods = pods.noting(doubts=[f"{tightest[1].quota.ref} may have refused some pods of {pods.ref}"])
        return pods._replace(created=tightest[0]) if pods.is_replaced else pods

    def _unstated(self, pod_set: PodSet) -> Iterator[Unstated]:
        spec = pod_set.spec
        if spec.requests or spec.limits:
            return
        for entry in self._entries_of(pod_set):
            if entry.name not in _DEMANDED:
                continue
            side, _, resource = entry.name.rpartition(".")
            for path, container in containers_of(spec):
                if resource not in (container.limits if side == "limits" else container_requests(container)):
                    yield Unstated(entry.quota, entry.name, container.name, (*path, "resources"))


def in_scope(scope: Requirement, spec: PodSpec) -> bool:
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


def pod_usage(spec: PodSpec) -> dict[str, int]:
    usage = {PODS: MILLI, "count/pods": MILLI}
    for name, amount in pod_requests(spec).items():
        usage[f"requests.{name}"] = amount
        if not is_extended(name):
            usage[name] = amount
    limited = {name: amount for name, amount in pod_limits(spec).items() if not is_extended(name)}
    return usage | {f"limits.{name}": amount for name, amount in limited.items() if not name.startswith(HUGE_PAGES)}


def claim_usage(spec: ClaimSpec, default_class: str | None) -> dict[str, int]:
    usage = {"persistentvolumeclaims": MILLI, "requests.storage": spec.storage}
    storage_class = default_class if spec.storage_class is None else spec.storage_class
    by_class = {f"{storage_class}.storageclass.storage.k8s.io/{name}": amount for name, amount in usage.items()}
    return usage | by_class | {"count/persistentvolumeclaims": MILLI}


def object_usage(value: KubeObject, default_class: str | None) -> dict[str, int]:
    if isinstance(value, Claim):
        return claim_usage(value.spec, default_class)
    resource = value.resource if isinstance(value, Counted) else ""
    usage = {resource: MILLI, f"count/{resource}": MILLI} if resource else {}
    if isinstance(value, Service):
        usage |= {
            "services.loadbalancers": value.is_load_balancer * MILLI,
            "services.nodeports": value.node_ports * MILLI,
        }
    return usage
