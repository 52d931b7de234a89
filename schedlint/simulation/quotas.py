"""The ResourceQuota admission plugin: what each entry holds, and how many pods it lets through."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from schedlint.kube.governance import ResourceQuota
from schedlint.kube.objects import Objects
from schedlint.kube.pods import ClaimSpec, containers_of
from schedlint.kube.problem import FieldPath
from schedlint.kube.quantity import CPU, MEMORY, add_up
from schedlint.kube.refs import ObjectRef
from schedlint.kube.requests import container_requests
from schedlint.kube.storage import StorageClass, default_class
from schedlint.simulation.admitted import Admitted
from schedlint.simulation.quota_usage import claim_usage, in_scope, object_usage, pod_usage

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
            usage = object_usage(value, self._default_class)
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
        return [account for account in accounts if all(in_scope(scope, spec) for scope in account.quota.scopes)]

    def costs(self, admitted: Admitted) -> list[tuple[Account, int]]:
        """What one more replica takes of each entry."""
        if admitted.ref.namespace not in self._accounts:
            return []
        usage = pod_usage(admitted.pod.spec)
        claims = add_up(claim_usage(spec, self._default_class) for spec in self._new_claims(admitted))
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
        if admitted.own and not admitted.update and admitted.ref in self._too_many:
            admitted.created = 0
            return
        wanted = self._admit_own(admitted) if admitted.own else self._admit_resident(admitted)
        for account, each in self.costs(admitted):
            account.charges.append(Charge(admitted.ref, each, wanted, admitted))
            account.used += 0 if admitted.runs_later else each * admitted.created

    def _admit_own(self, admitted: Admitted) -> int:
        """Returns the number of pods that want a share. Those that run already are never refused."""
        update, wanted = admitted.update, admitted.created
        running = update.existing if update and (update.stays_whole or not update.changed) else 0
        if unstated := list(self._unstated(admitted)):
            self.unstated[admitted] = unstated
            admitted.created = wanted = running
        if (tightest := self.tightest(admitted)) and max(tightest[0], running) < wanted:
            admitted.created, self.limited[admitted] = max(tightest[0], running), tightest[1]
        return wanted

    def _admit_resident(self, admitted: Admitted) -> int:
        """The same for a workload of the inventory, where only the pods that it does not list are in doubt."""
        wanted = admitted.created
        if not admitted.seats and (tightest := self.tightest(admitted)) and tightest[0] < wanted:
            admitted.created = tightest[0] if admitted.is_replaced else wanted
            admitted.doubts += (f"{tightest[1].quota.ref} may have refused some pods of {admitted.ref}",)
        return wanted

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
