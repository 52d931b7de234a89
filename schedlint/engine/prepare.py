"""The targets of a run, read but not checked: what `explain` and `simulate` start from."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.api.options import ReadOptions
from schedlint.engine.config import load_config
from schedlint.engine.entries import Entry, apply
from schedlint.engine.loading import Loader
from schedlint.engine.request import Request
from schedlint.engine.targets import plan
from schedlint.kube.cluster import Cluster
from schedlint.kube.objects import Objects
from schedlint.kube.problem import InputError, Problem
from schedlint.kube.refs import ObjectRef
from schedlint.source.document import Document, Span


class Prepared(NamedTuple):
    """What is applied to one cluster together. A target whose files are alternatives gives one for each variant.

    `refused` has the objects that the API server refuses, as far as they could be read, and `problems` the reasons.
    `broken` is the input that gave no objects. `own` has the objects that no earlier variant has as its own.
    """

    name: str
    cluster: Cluster | None
    manifests: Objects
    refused: Objects
    problems: dict[ObjectRef, tuple[Problem, ...]]
    documents: dict[ObjectRef, Document]
    broken: tuple[tuple[Problem, Span], ...]
    own: frozenset[ObjectRef]
    read_options: ReadOptions


def prepare(request: Request) -> list[Prepared]:
    """Raises InputError, also where there are no manifests."""
    config = load_config(request.config)
    targets = plan(request, config).targets
    prepared = []
    for loaded in map(Loader(targets, request, config).load, targets):
        for error in loaded.errors:
            raise InputError(str(error))
        broken = tuple(item for source in loaded.sources for item in source.broken)
        for index, variant in enumerate(loaded.variants):
            if variant.own or broken:
                applied = apply((*variant.context, *variant.own))
                prepared.append(
                    Prepared(
                        name=f"{loaded.target.name} ({variant.own[0].unit})" if index else loaded.target.name,
                        cluster=loaded.cluster,
                        manifests=applied.manifests,
                        refused=applied.refused,
                        problems=_refusals(applied.entries),
                        documents=applied.documents,
                        broken=() if index else broken,
                        own=frozenset(entry.ref for entry in variant.own),
                        read_options=loaded.read_options,
                    )
                )
    if not prepared:
        raise InputError(f"no Kubernetes manifests in {', '.join(request.paths) or '.'}")
    return prepared


def _refusals(entries: dict[ObjectRef, Entry]) -> dict[ObjectRef, tuple[Problem, ...]]:
    return {
        ref: tuple(problem for problem in entry.problems if problem.severity == "error")
        for ref, entry in entries.items()
        if entry.read.refused
    }
