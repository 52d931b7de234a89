"""Read one document as the API server would."""

from __future__ import annotations

from typing import NamedTuple

from schedlint.api.fields import mapping, text
from schedlint.api.options import CustomWorkload, ReadOptions
from schedlint.api.templates import layout_of
from schedlint.api.values.fragments import find_fragments, fragment
from schedlint.api.values.objects import BUILDERS
from schedlint.api.values.workloads import workload
from schedlint.kube.governance import OtherObject
from schedlint.kube.objects import KubeObject
from schedlint.kube.problem import Problem
from schedlint.kube.refs import ObjectRef
from schedlint.kube.workloads import CustomResource
from schedlint.source.document import Document

__all__ = ["CustomWorkload", "ReadOptions", "ReadResult", "read_object"]

_CLUSTER_SCOPED = {"Node", "Namespace", "PersistentVolume", "RuntimeClass", "PriorityClass", "CSINode", "StorageClass"}


class ReadResult(NamedTuple):
    """A refused object still has a value, as far as it could be read. `desired` is 0 for a DaemonSet."""

    ref: ObjectRef
    value: KubeObject | None
    problems: tuple[Problem, ...] = ()
    refused: bool = False
    is_workload: bool = False
    desired: int = 0


def read_object(document: Document, options: ReadOptions) -> ReadResult:
    data = document.data
    group, kind = text(data.get("apiVersion")).rpartition("/")[0], text(data.get("kind"))
    metadata = mapping(data.get("metadata"))
    namespace = "" if kind in _CLUSTER_SCOPED else text(metadata.get("namespace")) or options.namespace
    ref = ObjectRef(kind, namespace, text(metadata.get("name")) or text(metadata.get("generateName")))
    if layout := layout_of(group, kind, options.custom_workloads):
        value = workload(ref, data, layout, in_cluster=options.trusted)
        desired = 0 if value.idle or value.controller == "DaemonSet" else value.replicas
        return ReadResult(ref, value, is_workload=True, desired=desired)
    if build := BUILDERS.get((group, kind)):
        return ReadResult(ref, build(ref, data))
    if found := find_fragments(data):
        return ReadResult(ref, CustomResource(ref, tuple(fragment(*each) for each in found)))
    return ReadResult(ref, OtherObject(ref))
