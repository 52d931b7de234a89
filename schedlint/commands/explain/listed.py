"""A workload or a pod of the inventory, which is explained on the cluster as it is, with nothing applied."""

from collections.abc import Sequence
from os.path import isfile
from typing import NamedTuple

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.scenario import Scenario
from schedlint.api.fields import mapping
from schedlint.controlplane.existing import root_owner
from schedlint.diagnostics.issue import InputError
from schedlint.inventory.formats.dumps import unpack
from schedlint.inventory.pages import read_in_pages
from schedlint.kube.objects import Objects
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import Workload


class Listed(NamedTuple):
    analysis: Analysis
    ref: ObjectRef  # the one whose pods are simulated
    remarks: list[str]


def listed_subject(ref: ObjectRef, analysis: Analysis) -> Listed:
    """A pod that waits for a node is tried as it is listed. Any other stands for its owner. Raises InputError."""
    if analysis.scenario.manifests:
        analysis = Analysis(Scenario({}, analysis.cluster))
    cluster, subjects = analysis.cluster, analysis.plane.subjects
    if ref in subjects or not cluster or not (listed := cluster.objects.get(Workload, ref)):
        return Listed(analysis, ref, [])
    if listed.finished or listed.terminating:
        raise InputError(f"{ref} {'has finished' if listed.finished else 'is being deleted'}, and needs no node")
    root, node = root_owner(listed, cluster.objects), listed.spec.node_name
    if root not in subjects:
        raise InputError(f"{ref} has no pods on the inventory's nodes, and none that wait for one")
    if ref.kind == "Pod" and not node and any(pod_set.bound_nodes for pod_set in subjects[root]):
        objects = cluster.objects.updated(Objects.of([listed._replace(owner=None)]))
        apart = Analysis(analysis.scenario._replace(cluster=cluster._replace(objects=objects)))
        return Listed(apart, ref, [f"it belongs to {root}"])
    return Listed(analysis, root, [f"{ref} {f'runs on {node}, and ' if node else ''}belongs to it"])


def where_listed(ref: ObjectRef, files: Sequence[str]) -> tuple[str, int]:
    """The file and line of its name. Of an owner that only its pods name, the start of the first file."""
    for file in filter(isfile, reversed(files)):  # a pipe cannot be read again
        for item in (item for document in read_in_pages(file) for item in unpack(document, {})):
            metadata = mapping(item.data.get("metadata"))
            if (item.data.get("kind"), metadata.get("namespace") or "default", metadata.get("name")) == ref:
                span = item.locate(("metadata", "name"))
                return span.file, span.line
    return files[0], 1
