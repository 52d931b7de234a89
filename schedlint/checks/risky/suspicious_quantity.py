"""A quantity that is valid, but in the wrong unit."""

from __future__ import annotations

import re
from collections.abc import Iterator

from schedlint.api.fields import dig
from schedlint.checks.context import Context
from schedlint.checks.finding import Finding, Location
from schedlint.checks.written.subject import workload_check
from schedlint.kube.pods import Container, PodSpec
from schedlint.kube.problem import FieldPath
from schedlint.kube.quantity import CPU, EPHEMERAL_STORAGE, MEMORY, MILLI, format_quantity
from schedlint.simulation.admitted import Admitted

RULE = "suspicious-quantity"
_FEWEST_BYTES = {MEMORY: 2**20 * MILLI, EPHEMERAL_STORAGE: 2**16 * MILLI}
_MANY_CORES, _TOO_MANY_CORES = 100 * MILLI, 1000 * MILLI
_LEAST_MEMORY_PER_CORE = 2**28


def check(admitted: Admitted, context: Context) -> Iterator[Finding]:
    workload = admitted.workload
    for path, holder in _holders(workload.spec):
        for resource in (CPU, MEMORY, EPHEMERAL_STORAGE):
            places = []
            for side, amounts in (("requests", holder.requests), ("limits", holder.limits)):
                if _is_suspicious(resource, amounts.get(resource, 0), holder):
                    field = (*workload.spec_path, *path, "resources", side, resource)
                    written = dig(context.document(workload.ref), *field)
                    text = str(format_quantity(resource, amounts[resource]) if written is None else written).strip()
                    places.append((field, text, _meaning(resource, amounts[resource])))
            if places:
                at, *also = (Location(workload.ref, field, f"this is {meaning}") for field, _, meaning in places)
                fixes = dict.fromkeys(f"write {_meant(resource, text)} for {text}" for _, text, _ in places)
                _, text, meaning = places[0]
                yield Finding(RULE, f"{resource}: {text} means {meaning}", at, also=tuple(also), fixes=tuple(fixes))


def _holders(spec: PodSpec) -> Iterator[tuple[FieldPath, Container | PodSpec]]:
    yield (), spec
    for field, containers in (("containers", spec.containers), ("initContainers", spec.init_containers)):
        yield from (((field, number), container) for number, container in enumerate(containers))


def _is_suspicious(resource: str, amount: int, holder: Container | PodSpec) -> bool:
    if resource != CPU:
        return 0 < amount < _FEWEST_BYTES.get(resource, 0)
    if amount < _MANY_CORES:
        return False
    # Machines with hundreds of cores exist, and pods that use them ask for memory to match.
    memory = max(holder.requests.get(MEMORY, 0), holder.limits.get(MEMORY, 0))
    return (
        amount >= _TOO_MANY_CORES if not memory and amount % (50 * MILLI) else memory < amount * _LEAST_MEMORY_PER_CORE
    )


def _meaning(resource: str, amount: int) -> str:
    whole, thousandths = divmod(amount, MILLI)
    number = f"{whole:,}" + (f".{thousandths:03}".rstrip("0") if thousandths else "")
    return f"{number} {'core' if resource == CPU else 'byte'}{'' if amount == MILLI else 's'}"


def _meant(resource: str, text: str) -> str:
    number = re.sub("[A-Za-z]+$", "", text)
    if resource == CPU:
        return f"{number}m"
    return f"{number}{'Gi' if number == text and float(number or 0) <= 32 else 'Mi'}"


def _has_one(spec: PodSpec) -> bool:
    holders: tuple[Container | PodSpec, ...] = (spec, *spec.containers, *spec.init_containers)
    for holder in holders:
        for amounts in (holder.requests, holder.limits):
            for resource, amount in amounts.items():
                if _is_suspicious(resource, amount, holder):
                    return True
    return False


CHECKS = (workload_check(RULE, check, _has_one),)
