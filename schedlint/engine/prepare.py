"""A run that keeps what it read and simulated: what `explain` and `simulate` start from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from schedlint.checks.context import Context, Options
from schedlint.engine.entries import Entry, apply
from schedlint.engine.loading import Loaded
from schedlint.engine.request import Request
from schedlint.engine.run import MOST_CHECKED_FIXES, Outcome, Run
from schedlint.engine.target_run import TargetRun
from schedlint.kube.cluster import Cluster
from schedlint.kube.objects import Objects
from schedlint.kube.problem import InputError, Problem
from schedlint.kube.refs import ObjectRef
from schedlint.source.document import Document
from schedlint.source.text import Span


class Prepared(NamedTuple):
    """What is applied to one cluster together. A target whose files are alternatives gives one for each variant.

    `refused` has the objects that the API server refuses, as far as they could be read, and `problems` the reasons.
    `broken` is the input that gave no objects. `own` has the objects that no earlier variant has as its own.
    `context` has the simulation that the findings rest on.
    """

    name: str
    cluster: Cluster | None
    manifests: Objects
    refused: Objects
    problems: dict[ObjectRef, tuple[Problem, ...]]
    documents: dict[ObjectRef, Document]
    broken: tuple[tuple[Problem, Span], ...]
    own: frozenset[ObjectRef]
    context: Context


def prepare(request: Request) -> tuple[list[Prepared], Outcome]:
    """With what `check` finds in the same input. Raises InputError, also where there are no manifests."""
    whole, left = Run(request), MOST_CHECKED_FIXES
    prepared: list[Prepared] = []
    results = []
    for loaded in map(whole.loader.load, whole.plan.targets):
        for error in loaded.errors:
            raise InputError(str(error))
        contexts: dict[int, Context] = {}
        results.append(TargetRun(loaded, whole.settings).result(left, None, contexts.__setitem__))
        left -= len(results[-1].tried)
        prepared += _variants(loaded, contexts)
    if not prepared:
        raise InputError(f"no Kubernetes manifests in {', '.join(request.paths) or '.'}")
    return prepared, whole.outcome(results)


def _variants(loaded: Loaded, contexts: Mapping[int, Context]) -> Iterator[Prepared]:
    broken = tuple(item for source in loaded.sources for item in source.broken)
    for index, variant in enumerate(loaded.variants):
        if variant.own or broken:
            standing = apply((*variant.context, *variant.own))
            yield Prepared(
                name=f"{loaded.target.name} ({variant.own[0].unit})" if index else loaded.target.name,
                cluster=loaded.cluster,
                manifests=standing.manifests,
                refused=standing.refused,
                problems=_refusals(standing.entries),
                documents=standing.documents,
                broken=() if index else broken,
                own=frozenset(entry.ref for entry in variant.own),
                context=contexts.get(index) or Context(standing.manifests, loaded.cluster, Options()),
            )


def _refusals(entries: dict[ObjectRef, Entry]) -> dict[ObjectRef, tuple[Problem, ...]]:
    return {
        ref: tuple(problem for problem in entry.problems if problem.severity == "error")
        for ref, entry in entries.items()
        if entry.read.refused
    }
