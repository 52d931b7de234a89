"""Manifests and a cluster: all that an analysis depends on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from schedlint.api.fields import Data
from schedlint.api.kinds.registry import kind_named
from schedlint.api.operators.children import Children
from schedlint.api.reader import Manifest
from schedlint.api.replacement import is_made_anew, is_named_by_revision
from schedlint.controlplane.existing import listed_daemon_requests, root_owner
from schedlint.diagnostics.issue import Issue
from schedlint.documents.document import Document
from schedlint.kube.changes import Change
from schedlint.kube.cluster import Cluster
from schedlint.kube.labels import HOSTNAME, ZONE, ZONE_COPIES
from schedlint.kube.nodes import Node
from schedlint.kube.objects import Objects, with_workload
from schedlint.kube.refs import NOTHING, ObjectRef
from schedlint.kube.workloads import Workload


def _replaces(new: Manifest, old: Data, is_manifest: bool) -> bool:
    """Whether its tool deletes the old object, where another would update it."""
    data = new.document.data
    if is_made_anew(data) or is_named_by_revision(new.document):
        return True
    if not new.is_forced:
        return False
    from schedlint.api.written.immutable import refused_changes

    kind = kind_named(new.ref.kind)
    return any(refused_changes(kind.immutable, kind.captured, old, data, is_manifest=is_manifest))


class Scenario(NamedTuple):
    """What is applied to one cluster together."""

    manifests: Mapping[ObjectRef, Manifest]
    cluster: Cluster | None = None  # None without an inventory
    survive: tuple[str, ...] = ()  # the losses to try: "node", "zone" or a label key
    absent_meshes: tuple[str, ...] = ()  # those that are taken to inject nothing
    peak: bool = False  # every autoscaler is at its maximum
    earlier: Mapping[ObjectRef, Manifest] = NOTHING  # what these manifests update, where the inventory lacks it
    removed: frozenset[ObjectRef] = frozenset()  # what the earlier revision declares, and nothing does now
    partly_up: tuple[ObjectRef, ...] = ()  # those of `earlier` that may have had Pending pods beside running ones

    def after(self, earlier: Scenario) -> Scenario:
        """As a change to an earlier scenario, whose accepted objects run. What the inventory holds wins."""
        held = self.cluster.objects if self.cluster else Objects.of()
        running = {
            ref: old
            for ref, old in earlier.linked().manifests.items()
            if ref in self.manifests and ref not in held and not old.refused
            if not is_made_anew(old.document.data) and not _replaces(self.manifests[ref], old.document.data, True)
        }
        # A Node among the manifests only patches the inventory's.
        values = (old.value for old in running.values() if not isinstance(old.value, Node))
        cluster = self.cluster and self.cluster._replace(objects=Objects.of((*held, *values)))
        removed = frozenset(earlier.manifests.keys() - self.manifests.keys())
        return self._replace(cluster=cluster, earlier=running, removed=removed)

    def without_replaced(self) -> Scenario:
        """Without the inventory's workloads that these manifests delete and create again, and their pods."""
        cluster, manifests = self.cluster, self.manifests
        if not cluster:
            return self
        shared = (ref for ref in cluster.stored if ref in manifests)
        if not (gone := {ref for ref in shared if _replaces(manifests[ref], cluster.stored[ref], False)}):
            return self
        objects = cluster.objects
        kept = (value for value in objects if not isinstance(value, Workload) or root_owner(value, objects) not in gone)
        stored = {ref: data for ref, data in cluster.stored.items() if ref not in gone}
        return self._replace(cluster=cluster._replace(objects=Objects.of(kept), stored=stored))

    def applying(self, manifests: Iterable[Manifest]) -> Scenario:
        """A later definition replaces an earlier one, unless the API server refuses it."""
        by_ref = dict(self.manifests)
        for manifest in manifests:
            earlier = by_ref.get(manifest.ref)
            if not (manifest.refused and earlier and not earlier.refused):
                by_ref[manifest.ref] = manifest
        return self._replace(manifests=by_ref)

    def linked(self) -> Scenario:
        """With each operator's resource read beside the others that it takes fields from."""
        manifests = self.manifests
        read = {ref: manifest.beside(manifests) for ref, manifest in manifests.items() if manifest.children}
        return self._replace(manifests={**manifests, **read}) if read else self

    def written_issue(self, issue: Issue) -> Issue:
        """The issue at the fields that the user wrote, where it is about what an operator makes of them."""
        if children := self.children_of(issue.at.ref):
            issue = children.as_written(issue)
        if any(self.children_of(at.ref) for at in issue.also):
            also = (of.written_location(at) if (of := self.children_of(at.ref)) else at for at in issue.also)
            issue = issue._replace(also=tuple(dict.fromkeys(also)))
        return issue

    def written_change(self, change: Change) -> Change | None:
        """The same for a change. None if it edits what no field of an operator's resource sets."""
        edits = [of.written_edit(edit) if (of := self.children_of(edit.ref)) else edit for edit in change.edits]
        return change._replace(edits=tuple(filter(None, edits))) if all(edits) else None

    def children_of(self, ref: ObjectRef) -> Children | None:
        manifest = self.manifests.get(ref)
        return manifest.children if manifest else None

    def changed(self, *changes: Change) -> Scenario:
        """The one way to ask "what if". An edited object is read again, so the API server may now refuse it."""
        manifests, cluster = dict(self.manifests), self.cluster
        edited: dict[ObjectRef, Document] = {}
        for change in changes:
            for ref, path, value in change.edits:
                edited[ref] = edited.get(ref, manifests[ref].document).with_field(path, value)
            if cluster and change.nodes is not None:
                cluster = cluster.with_nodes(change.nodes)
            if cluster and change.add_nodes:
                cluster = cluster._replace(nodes=(*cluster.nodes, *self.copies(change, cluster)))
        manifests |= {ref: manifests[ref].reread(document) for ref, document in edited.items()}
        for workload in (workload for change in changes for workload in change.workloads):
            manifest = manifests[workload.ref]
            manifests[workload.ref] = manifest._replace(value=with_workload(manifest.value, workload))
        return self._replace(manifests=manifests, cluster=cluster)

    def copies(self, change: Change, cluster: Cluster) -> Iterator[Node]:
        """The change's new nodes, which get the DaemonSet pods that the inventory lists on their models."""
        models = change.new_nodes(cluster.nodes)
        daemons = listed_daemon_requests(cluster, self.manifests, list({node.name: node for node in models}.values()))
        for number, model in enumerate(models, 1):
            labels = {**model.labels, HOSTNAME: (name := f"{model.name}-new-{number}")}
            if change.add_zones and model.name in cluster.dumped:  # a real node's drivers copy its zone
                labels |= {key: labels[ZONE] for key in ZONE_COPIES if key in labels}
            yield model._replace(name=name, labels=labels).with_load(daemons[model.name])
