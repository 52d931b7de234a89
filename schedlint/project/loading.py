"""Reads a target: its cluster, its files, and the objects in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from copy import copy
from pathlib import Path
from typing import NamedTuple

from schedlint.analysis.scenario import Scenario
from schedlint.api.api_versions import served_api_versions
from schedlint.api.reader import Manifest, ReadOptions, read_object
from schedlint.diagnostics.finding import InternalError, internal_error
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.spelling import likely_meant
from schedlint.documents.document import DocumentStream
from schedlint.documents.typed_fields import Field
from schedlint.inventory.formats.registry import is_inventory
from schedlint.inventory.load import load_cluster, load_origins
from schedlint.kube.cluster import Cluster, Version
from schedlint.kube.governance import OtherObject
from schedlint.progress import Phase, tracked
from schedlint.project.alternatives import scenarios
from schedlint.project.config import Config
from schedlint.project.gaps import with_gaps
from schedlint.project.request import Request
from schedlint.project.superseded import superseded
from schedlint.project.targets.input_paths import INVENTORY
from schedlint.project.targets.target import Target
from schedlint.sources.delivered import created_namespaces
from schedlint.sources.discovery.deployed import with_files
from schedlint.sources.discovery.walk import exclude_patterns
from schedlint.sources.follow import Followed, follow
from schedlint.sources.remote.address import Remote
from schedlint.sources.render import render
from schedlint.sources.source import RenderOptions, Source
from schedlint.workers import MOST_SHARED, share_jobs

_DOMAINS = ("node", "zone")
_FILES_PER_BATCH = 20
# With fewer, starting it and taking back what it read cost what it saves.
_FILES_WORTH_A_PROCESS = 100


class LoadedTarget(NamedTuple):
    target: Target
    cluster: Cluster | None
    streams: list[DocumentStream]
    scenarios: list[tuple[Scenario, list[Manifest]]]  # each with the manifests that it reports on
    read_options: ReadOptions
    errors: list[InternalError]
    followed: Followed

    @property
    def sources(self) -> list[Source]:
        """The target's own, and all that they deploy."""
        return [source for source, _ in self.followed.parts]

    @property
    def manifests(self) -> Iterator[Manifest]:
        return (manifest for _, own in self.scenarios for manifest in own)


class _Rendered(NamedTuple):
    """What one source gave."""

    stream: DocumentStream
    manifests: list[Manifest]
    errors: list[InternalError]


class Loader:
    """Reads each inventory once."""

    def __init__(self, request: Request, config: Config) -> None:
        allow_remote = config.allow_remote if request.allow_remote is None else request.allow_remote
        self._config = config
        self.wanted: dict[Remote, str] = {}
        self._render_options = RenderOptions(
            allow_remote=allow_remote,
            stdin=request.stdin,
            unsaved=request.unsaved,
            mirrors=config.mirrors,
            wanted=self.wanted,
            cache={} if request.cache else None,
        )
        self._jobs, self._exclude = request.jobs, exclude_patterns(config.exclude, config.root)
        self._clusters: dict[tuple[tuple[str, ...], Version | None], Cluster] = {}
        self._origins: dict[tuple[str, ...], Mapping[tuple[str, str], Field]] = {}
        self._reached: list[tuple[Target, tuple[Followed, list[_Rendered]]]] = []
        self._kept: dict[tuple[tuple[str, ...], Version | None, str], _Rendered] = {}

    def cluster_of(self, target: Target) -> Cluster | None:
        files, version = key = target.inventory, target.version
        if files and key not in self._clusters:
            self._clusters[key] = load_cluster([Path(file) for file in files], version, self._render_options.unsaved)
        return self._clusters.get(key)

    def origin_of(self, target: Target, pool: str, node: str) -> Field:
        """Where the inventory declares a pool; or else one of its nodes."""
        if target.inventory not in self._origins:
            self._origins[target.inventory] = load_origins([Path(file) for file in target.inventory])
        origins = self._origins[target.inventory]
        return origins.get(("pool", pool), origins["node", node])

    def share_cluster(self, target: Target, other: Loader) -> None:
        """Takes what another loader has read of the same inventory."""
        if cluster := other._clusters.get(key := (target.inventory, target.version)):
            self._clusters[key] = cluster

    def share_files(self, target: Target, other: LoadedTarget, same: Set[str]) -> None:
        """Takes what another revision of the target has read of the plain files that are the same in both."""
        if other.errors or other.read_options != self._read_options(target) or any(one.app for one in other.sources):
            return
        read = {manifest.document: manifest for manifest in other.manifests}
        for source, stream in other.followed.parts:
            is_plain = not source.is_built and not source.remote and read.keys() >= set(stream.documents)
            if is_plain and source.files and same >= set(source.files):
                manifests = [read[document] for document in stream.documents]
                self._kept[target.inventory, target.version, _name_of(source)] = _Rendered(stream, manifests, [])

    def reach(self, target: Target) -> tuple[Source, ...]:
        """All that the target comes to. What is rendered to learn that is kept for `load`."""
        followed, _ = found = self._follow(target, self._jobs, keeps=True)
        self._reached.append((_as_followed(target), found))
        return tuple(source for source, _ in followed.parts)

    def load(self, target: Target, jobs: int = 1) -> LoadedTarget:
        cluster = self.cluster_of(target)
        if cluster:
            _check_survive(target, cluster)
        wanted = _as_followed(target)
        reached = (found for other, found in self._reached if other == wanted)
        followed, rendered = next(reached, None) or self._follow(target, jobs)
        streams, cluster = [stream for _, stream in followed.parts], with_gaps(cluster, followed)
        found = scenarios(
            [part.manifests for part in rendered], Scenario({}, cluster, target.survive, peak=target.settings.peak)
        )
        errors = [error for part in rendered for error in part.errors]
        return LoadedTarget(target, cluster, streams, found, self._read_options(target), errors, followed)

    def render_beside(self, source: Source, loaded: LoadedTarget) -> DocumentStream:
        """One more source, with the settings of a target that is loaded. It is a temporary copy, so none is cached."""
        definitions = self._definitions(loaded.target, [_Rendered(DocumentStream(""), list(loaded.manifests), [])])
        uncached = copy(self)
        uncached._render_options = self._render_options._replace(cache=None)
        return uncached._render(source, loaded.read_options, definitions).stream

    def _read_options(self, target: Target) -> ReadOptions:
        cluster, sources = self.cluster_of(target), (*target.sources, target.stdin)
        return ReadOptions(
            namespace=next((source.namespace for source in sources if source and source.namespace), "default"),
            version=cluster.version if cluster else target.version,
            feature_gates=cluster.feature_gates if cluster else {},
            custom_workloads=self._config.custom_workloads,
        )

    def _follow(self, target: Target, jobs: int, *, keeps: bool = False) -> tuple[Followed, list[_Rendered]]:
        options = self._read_options(target)
        by_stream: dict[int, _Rendered] = {}

        def render_all(sources: Sequence[Source]) -> list[DocumentStream]:
            names = (_name_of(source) if keeps or self._kept else str(index) for index, source in enumerate(sources))
            definitions = self._definitions(target, by_stream.values()) if _has_chart(sources) else frozenset()
            keys = [(target.inventory, target.version, name) for name in names]
            new = {key: source for key, source in zip(keys, sources, strict=True) if key not in self._kept}
            done = dict(zip(new, self._render_all(list(new.values()), options, definitions, jobs), strict=True))
            if keeps:
                self._kept.update(done)
            parts = [done.get(key) or self._kept[key] for key in keys]
            by_stream.update((id(part.stream), part) for part in parts)
            return [part.stream for part in parts]

        sources = [*target.sources, target.stdin] if target.stdin else target.sources
        followed = follow(
            sources,
            render_all,
            lambda app: target.set_up_deployed(with_files(app, self._exclude)),
            self._render_options._replace(argo_cluster=target.settings.argo_cluster),
            target.context,
        )
        if followed.unreached:
            _keep_later_definitions(followed.parts, by_stream)
        for source, stream in list(created_namespaces(followed.parts)):
            followed.parts.append((source, stream))
            by_stream[id(stream)] = _read(stream, options)
        return followed, [by_stream[id(stream)] for _, stream in followed.parts if id(stream) in by_stream]

    def _definitions(self, target: Target, rendered: Iterable[_Rendered]) -> frozenset[str]:
        """The names of the CustomResourceDefinitions in the inventory, and in what is rendered so far."""
        cluster = self.cluster_of(target)
        refs = [manifest.ref for part in rendered for manifest in part.manifests]
        refs += (value.ref for value in (cluster.objects.all(OtherObject) if cluster else ()))
        return frozenset(ref.name for ref in refs if ref.kind == "CustomResourceDefinition")

    def _render_all(
        self,
        sources: Sequence[Source],
        options: ReadOptions,
        definitions: frozenset[str],
        jobs: int,
    ) -> list[_Rendered]:
        # What a program rendered keeps links into its sources, which are not worth sending between processes.
        if any(source.is_built or source.remote for source in sources):
            from schedlint.sources.programs import at_once

            parts = at_once(lambda at: self._render(sources[at], options, definitions), len(sources), jobs)
            return list(tracked("rendering sources", parts, len(sources)))
        size = max(_FILES_PER_BATCH, len(sources) // MOST_SHARED + 1)
        with Phase("reading files", len(sources)) as phase:
            batches = share_jobs(
                lambda at: [
                    self._render(source, options, definitions) for source in sources[at * size : (at + 1) * size]
                ],
                -(-len(sources) // size),
                min(jobs, len(sources) // _FILES_WORTH_A_PROCESS),
                lambda at: phase.reach(at * size),
            )
        return [part for batch in batches for part in batch]

    def _render(self, source: Source, options: ReadOptions, definitions: frozenset[str]) -> _Rendered:
        try:
            settings = self._render_options._replace(
                version=options.version, api_versions=served_api_versions(options.version), definitions=definitions
            )
            stream = render(source, settings)
        except InputError:
            raise
        except Exception as error:
            where = source.root if source.is_built else source.files[0]
            return _Rendered(DocumentStream(where), [], [internal_error("", where, None, error)])
        if (namespace := source.namespace or "default") != options.namespace:
            options = options._replace(namespace=namespace)
        return _read(stream, options._replace(forces=True) if source.forces else options)


def _as_followed(target: Target) -> Target:
    """Without what has no bearing on where its sources lead."""
    return target._replace(name="", changed_files=None, reached=())


def _keep_later_definitions(parts: list[tuple[Source, DocumentStream]], by_stream: dict[int, _Rendered]) -> None:
    read = [
        (index, source, part) for index, (source, stream) in enumerate(parts) if (part := by_stream.get(id(stream)))
    ]
    changes = superseded((source, part.manifests) for _, source, part in read)
    twins = {document: manifest.document for document, manifest in changes.items() if manifest}
    for index, source, part in read if changes else ():
        stream = parts[index][1]
        if not twins.keys().isdisjoint(stream.documents):
            stream = stream._replace(documents=tuple(twins.get(document, document) for document in stream.documents))
        manifests = [kept for manifest in part.manifests if (kept := changes.get(manifest.document, manifest))]
        parts[index], by_stream[id(stream)] = (source, stream), part._replace(manifests=manifests)


def _has_chart(sources: Sequence[Source]) -> bool:
    return any(source.kind == "chart" or source.remote for source in sources)


def _name_of(source: Source) -> str:
    """Two clusters share what they render alike, if findings in it would point at the same files."""
    return f"{source.key} {source.settings_files} {source.parent and source.parent.root}"


def _read(stream: DocumentStream, options: ReadOptions) -> _Rendered:
    if any(not document.rendered and is_inventory(document.data) for document in stream.documents):
        stream = DocumentStream(stream.file, skipped=INVENTORY)
    rendered = _Rendered(stream, [], [])
    for document in stream.documents:
        try:
            rendered.manifests.append(read_object(document, options, stream.file))
        except Exception as error:
            rendered.errors.append(internal_error("", document.file, None, error))
    return rendered


def _check_survive(target: Target, cluster: Cluster) -> None:
    """A mistyped key would lose no node, and so pass. A NodePool's nodes may have any label."""
    if (keys := [key for key in target.survive if key not in _DOMAINS]) and not cluster.node_pools:
        known = sorted({label for node in cluster.nodes for label in (*node.labels, *node.unknown_labels)})
        for key in keys:
            if key not in known:
                meant = likely_meant(key, (*_DOMAINS, *known))
                hint = f'did you mean "{meant}"?' if meant else "expected node, zone or the key of a label"
                raise InputError(f'survive: no node of target "{target.name}" has the label "{key}"; {hint}')
