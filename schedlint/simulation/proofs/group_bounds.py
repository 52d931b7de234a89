"""Counting bounds on workloads that compete for resources, domains, ports or volumes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from schedlint.scheduler.masks import members, union
from schedlint.scheduler.plugins import node_resources_fit, volume_restrictions
from schedlint.scheduler.state import State
from schedlint.simulation.proofs.contest import Arithmetic, Entry, Proof, members_of

_MOST_NODE_SETS = 24
_MOST_SIZES = 8
_MOST_RIVALS = 60


def _node_sets(entries: Sequence[Entry]) -> Iterator[tuple[int, list[Entry]]]:
    """Sets of nodes, each with the entries that can go nowhere else; the widest first."""
    common = [mask for mask, _ in Counter(entry.usable for entry in entries).most_common(_MOST_NODE_SETS)]
    everything = union(entry.usable for entry in entries)
    for nodes in sorted(dict.fromkeys([everything, *common]), key=lambda mask: -mask.bit_count()):
        yield nodes, [entry for entry in entries if not entry.usable & ~nodes]


def _resources(entries: Sequence[Entry], state: State) -> Iterator[Proof]:
    for nodes, inside in _node_sets(entries):
        asking: dict[str, list[tuple[Entry, int]]] = {}
        for entry in inside:
            for name, amount in node_resources_fit.checked_requests(entry.pod).items():
                asking.setdefault(name, []).append((entry, amount))
        for name, requests in asking.items():
            free = [max(0, state.free[name][node]) for node in members(nodes)]
            wanted = sum(entry.replicas * amount for entry, amount in requests)
            if wanted > sum(free):
                yield Proof("resources", members_of(e for e, _ in requests), Arithmetic(name, wanted, sum(free), nodes))
            # The total may fit while the large pods do not: each takes whole slots of some size.
            for size in sorted({amount for _, amount in requests}, reverse=True)[:_MOST_SIZES]:
                large = [(entry, amount // size) for entry, amount in requests if amount >= size]
                if sum(entry.replicas * slots for entry, slots in large) > sum(left // size for left in free):
                    yield Proof("count", members_of(entry for entry, _ in large))


def _repel(one: Entry, other: Entry, key: str) -> bool:
    pairs = ((one.pod, other.pod), (other.pod, one.pod))
    return any(term.key == key and term.selector.matches(b) for a, b in pairs for term in a.anti_affinity)


def _exclusion(entries: Sequence[Entry], state: State) -> Iterator[Proof]:
    """Pods that all repel each other need a domain each."""
    by_pod = {entry.pod: entry for entry in entries if entry.obeys_every_filter}
    terms = dict.fromkeys(term for pod in by_pod for term in pod.anti_affinity)
    for term in terms:
        topology = state.nodes.topology(term.key)
        rivals = [by_pod[pod] for pod in state.pods.matching(term.selector).pods if pod in by_pod]
        clique: list[Entry] = []
        for entry in sorted(rivals, key=lambda each: -each.replicas)[:_MOST_RIVALS] if len(rivals) > 1 else ():
            alone = entry.replicas == 1 or _repel(entry, entry, term.key)
            if alone and not entry.usable & ~topology.labelled and all(_repel(entry, e, term.key) for e in clique):
                clique.append(entry)
        nodes, wanted = union(entry.reach() for entry in clique), sum(entry.replicas for entry in clique)
        if wanted > topology.count(nodes):
            yield Proof("exclusion", members_of(clique), Arithmetic(term.key, wanted, topology.count(nodes), nodes))


def _ports(entries: Sequence[Entry]) -> Iterator[Proof]:
    holders: dict[str, list[Entry]] = {}
    for entry in entries:
        for port in dict.fromkeys(map(str, entry.pod.ports)) if not entry.pod.profile.disabled_filters else ():
            holders.setdefault(port, []).append(entry)
    for port, rivals in holders.items():
        for nodes, inside in _node_sets(rivals):
            if (wanted := sum(entry.replicas for entry in inside)) > nodes.bit_count():
                yield Proof("ports", members_of(inside), Arithmetic(port, wanted, nodes.bit_count(), nodes))


def _volumes(entries: Sequence[Entry], state: State) -> Iterator[Proof]:
    users: dict[object, list[Entry]] = {}
    claims: dict[object, dict[object, Entry]] = {}
    volumes: dict[object, set[object]] = {}
    for entry in entries:
        if entry.pod.claims and entry.obeys_every_filter:
            for ref in {claim.ref for claim in volume_restrictions.exclusive_claims(entry.pod)}:
                users.setdefault(ref, []).append(entry)
            for claim in entry.pod.claims:
                if claim.candidates and not claim.provisioned and claim.ref not in state.bindings:
                    claims.setdefault(claim.storage_class, {})[claim.ref] = entry
                    volumes.setdefault(claim.storage_class, set()).update(each.ref for each in claim.candidates)
    for sharing in users.values():
        if sum(entry.replicas for entry in sharing) > 1:
            yield Proof("volumes", members_of(sharing))
    for storage_class, waiting in claims.items():
        if len(waiting) > len(volumes[storage_class]):
            yield Proof("volumes", members_of(waiting.values()))


def group_proofs(entries: Sequence[Entry], state: State) -> Iterator[Proof]:
    required = [entry for entry in entries if entry.required]
    yield from _exclusion(required, state)
    yield from _ports(required)
    yield from _volumes(required, state)
    yield from _resources(required, state)
