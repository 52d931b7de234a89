"""Documents, each with the object that it was read as."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from schedlint.api.reader import ReadResult
from schedlint.kube.objects import Objects
from schedlint.kube.problem import Problem
from schedlint.kube.refs import ObjectRef
from schedlint.source.document import Document


class Entry(NamedTuple):
    """`unit` is the loose file, kustomization or chart that gave the document."""

    ref: ObjectRef
    document: Document
    read: ReadResult
    unit: str

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (*self.document.problems, *self.read.problems)


class Standing(NamedTuple):
    """What is left once entries are applied in order. `refused` has only objects that no entry created."""

    manifests: Objects
    refused: Objects
    entries: dict[ObjectRef, Entry]

    @property
    def documents(self) -> dict[ObjectRef, Document]:
        return {ref: entry.document for ref, entry in self.entries.items()}


def apply(entries: Iterable[Entry]) -> Standing:
    """A later definition replaces an earlier one, unless the API server refuses it."""
    by_ref: dict[ObjectRef, Entry] = {}
    for entry in entries:
        earlier = by_ref.get(entry.ref)
        if not (entry.read.refused and earlier and not earlier.read.refused):
            by_ref[entry.ref] = entry
    reads = [entry.read for entry in by_ref.values()]
    return Standing(
        Objects.of(read.value for read in reads if read.value is not None and not read.refused),
        Objects.of(read.value for read in reads if read.value is not None and read.refused),
        by_ref,
    )
