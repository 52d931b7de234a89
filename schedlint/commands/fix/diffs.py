"""Gives each checked fix its YAML: an edit of the user's file where one works, and else the object's own diff."""

from collections.abc import Iterator

from schedlint.analysis.scenario import Scenario
from schedlint.commands.fix.rendered import SourceEditor
from schedlint.diagnostics.paths import STDIN_NAME
from schedlint.documents.document import Document
from schedlint.documents.editing.diffs import Settings, file_diff, object_diff
from schedlint.documents.typed_fields import Field
from schedlint.inventory.growth import growth_of
from schedlint.kube.changes import Change, FileDiff
from schedlint.kube.cluster import Cluster
from schedlint.kube.nodes import by_pool
from schedlint.kube.refs import ObjectRef
from schedlint.project.loading import LoadedTarget, Loader


class DiffMaker:
    """For the fixes of one target."""

    def __init__(self, loaded: LoadedTarget, loader: Loader) -> None:
        self._sources = SourceEditor(loaded, loader)
        self._own_files = {file for source in loaded.sources if not source.remote for file in source.files}
        self._own_files.add(STDIN_NAME)

    def with_diffs(self, change: Change, scenario: Scenario) -> Change:
        diffs = []
        for ref in dict.fromkeys(edit.ref for edit in change.edits):
            settings = [(edit.path, edit.value) for edit in change.edits if edit.ref == ref]
            diffs.append(self._of_object(ref, scenario.manifests[ref].document, settings))
        if change.add_nodes and (cluster := scenario.cluster):
            if grown := list(_grown(change, cluster)):
                diffs += grown
            else:
                change = change._replace(by_hand=_in_words(change, cluster))
        return change._replace(diffs=tuple(diffs))

    def _of_object(self, ref: ObjectRef, document: Document, settings: Settings) -> FileDiff:
        if document.rendered or document.parsed.source.file not in self._own_files:
            return self._sources.diff(document, settings) or object_diff(document, settings, f"the rendered {ref}")
        if not (diff := file_diff(document, settings)):
            return object_diff(document, settings, f"{ref} as it is read, with any aliases and variables filled in")
        return diff._replace(replacements=()) if diff.file == STDIN_NAME else diff._replace(is_plain=True)


def _in_words(change: Change, cluster: Cluster) -> str:
    if not cluster.dumped.isdisjoint(change.add_nodes):
        return "the inventory is a dump: grow the cluster itself, then capture the inventory again"
    zone = "; to choose a zone, add a pool that has only that zone" if change.add_zones else ""
    return f"resize the pool where it is defined{zone}"


def _grown(change: Change, cluster: Cluster) -> Iterator[FileDiff]:
    """Nothing, unless every pool that grows can be edited."""
    by_document: dict[Document, Settings] = {}
    for added in by_pool(change.new_nodes(cluster.nodes)):
        is_dumped = any(node.pool == added[0].pool and node.name in cluster.dumped for node in cluster.nodes)
        pool = None if is_dumped else cluster.written_pools.get(added[0].pool)
        if not (
            isinstance(pool, Field) and (settings := growth_of(pool, added, cluster, in_zones=bool(change.add_zones)))
        ):
            return
        by_document[pool.document] = [*by_document.get(pool.document, ()), *settings]
    diffs = [file_diff(document, settings) for document, settings in by_document.items()]
    yield from (diff._replace(is_plain=True) for diff in diffs if diff and all(diffs))
