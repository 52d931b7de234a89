"""Read one document as the API server would: decode it, drop gated fields, fill in defaults and validate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from schedlint.api.api_versions import resolve
from schedlint.api.decoding import Subject, decode, decode_trusted
from schedlint.api.fields import Data, field_name, mapping, text
from schedlint.api.gated_fields import drop_gated_fields
from schedlint.api.kinds.registry import kind_of
from schedlint.api.kinds.workloads import build_workload, check_workload
from schedlint.api.operators.children import Children
from schedlint.api.operators.descriptions import description_of
from schedlint.api.release_names import excusing_release_name
from schedlint.api.replacement import is_forced
from schedlint.api.schema_issues import OVERFLOW_RULE
from schedlint.api.templates import CustomWorkload, Layout
from schedlint.api.type_table import group_of
from schedlint.api.unknowns import placeholder_note, placeholder_unknowns, unmodelled_features
from schedlint.api.validation.faults import Faults
from schedlint.api.validation.metadata import check_identity, check_labels_and_annotations
from schedlint.api.values.fragments import find_fragments, fragment
from schedlint.api.versions import Gates, Versions, meant
from schedlint.api.written.template import WrittenContent
from schedlint.diagnostics.issue import Issue, has_error
from schedlint.documents.document import Document
from schedlint.kube.cluster import Version
from schedlint.kube.governance import OtherObject
from schedlint.kube.objects import Counted, CustomResource, KubeObject, workloads_of
from schedlint.kube.refs import NOTHING, FieldPath, ObjectRef
from schedlint.kube.workloads import Unknown, Workload


class ReadOptions(NamedTuple):
    namespace: str = "default"
    version: Version | None = None
    custom_workloads: tuple[CustomWorkload, ...] = ()
    trusted: bool = False  # for objects already in a cluster: they are not validated, and their status is read
    feature_gates: Mapping[str, bool] = NOTHING
    forces: bool = False  # their tool deletes and creates an object whose update is refused


_TYPE_RULES = ("invalid-field", "unquoted-value")


class Manifest(NamedTuple):
    """A document, the object that the API server reads from it, and its issues with it."""

    ref: ObjectRef
    value: KubeObject  # of a refused object, as much as could be read
    document: Document
    options: ReadOptions
    issues: tuple[Issue, ...] = ()
    refused: bool = False
    source: str = ""  # the loose file, kustomization or chart that gave the document
    children: Children | None = None  # what its operator makes, if that is described

    @property
    def is_workload(self) -> bool:
        return bool(workloads_of(self.value))

    @property
    def desired(self) -> int:
        """The pods that it asks for as written; none for a DaemonSet."""
        active = (workload for workload in workloads_of(self.value) if not workload.idle)
        return sum(workload.replicas for workload in active if workload.controller != "DaemonSet")

    @property
    def is_forced(self) -> bool:
        """Whether its app, or the object itself, asks to be created again where an update is refused."""
        return self.options.forces or is_forced(self.document.data)

    def reread(self, document: Document) -> Manifest:
        return read_object(document, self.options, self.source, self.children.others if self.children else NOTHING)

    def beside(self, manifests: Mapping[ObjectRef, Manifest]) -> Manifest:
        """Read with the other objects that its operator takes fields from."""
        if not (self.children and self.children.reads):
            return self
        found = {ref: manifests[ref].document.data for ref in self.children.reads if ref in manifests}
        others = {**self.children.others, **found}
        return self if others == self.children.others else read_object(self.document, self.options, self.source, others)


def read_object(
    document: Document, options: ReadOptions, source: str = "", others: Mapping[ObjectRef, Data] = NOTHING
) -> Manifest:
    if not options.trusted and (described := _read_described(document, options, others)):
        resource, issues, children = described
        return Manifest(
            resource.ref, resource, document, options, (*document.issues, *issues), has_error(issues), source, children
        )
    value, issues = _read(document, options)
    if not issues:
        return Manifest(value.ref, value, document, options, document.issues, False, source)
    if document.other_release_names and has_error(issues):
        issues = list(excusing_release_name(document, issues, lambda renamed: _read(renamed, options)[1]))
    return Manifest(value.ref, value, document, options, (*document.issues, *issues), has_error(issues), source)


def _read_described(
    document: Document, options: ReadOptions, others: Mapping[ObjectRef, Data]
) -> tuple[CustomResource, list[Issue], Children] | None:
    group, kind = group_of(text(document.data.get("apiVersion"))), text(document.data.get("kind"))
    if "." not in group or (description := description_of(group, kind, options.custom_workloads)) is None:
        return None
    from schedlint.api.operators.resource import read_resource

    versions = meant(options.version)
    subject, _ = _identify(document.data, options, versions)
    gates = Gates(versions, options.feature_gates)
    return None if subject.builtin else read_resource(document, subject, description, gates, dict(others))


def _read(document: Document, options: ReadOptions) -> tuple[KubeObject, list[Issue]]:
    versions = meant(options.version)
    subject, issues = _identify(document.data, options, versions)
    if options.trusted:
        return _counted(_value(document.data, subject, in_cluster=True), subject), decode_trusted(document, subject)
    undecided: list[FieldPath] = []
    if not (issues and has_error(issues)):
        found, undecided = decode(document, subject, versions)
        issues += found
    data: Data = document.data
    is_decoded, gates = not (issues and has_error(issues)), Gates(versions, options.feature_gates)
    for layout in subject.layouts:
        data, dropped = drop_gated_fields(data, layout, gates)
        if is_decoded:
            issues += dropped
    overflowing, is_mistyped, is_template = [], False, document.may_have_placeholder
    for rule, at in map(attrgetter("rule", "at"), issues):
        is_mistyped |= rule in _TYPE_RULES and not at.on_key and len(at.path) > 1
        if rule == OVERFLOW_RULE:
            overflowing.append(at.path)
    value = _value(data, subject, overflowing, in_cluster=False, is_template=is_template)
    # As on the server; and a field in the wrong place is not reported again as missing.
    if is_decoded and not is_mistyped:
        issues += _validate(Faults(data, gates, undecided + overflowing), data, subject, value)
    if is_template and subject.kind.build and (note := placeholder_note(data, subject.kind.reads)):
        issues.append(note)
        value = OtherObject(subject.ref) if subject.kind.all_or_nothing else value
    return _counted(value, subject), issues


def _identify(data: Data, options: ReadOptions, versions: Versions) -> tuple[Subject, list[Issue]]:
    api_version, name, metadata = text(data.get("apiVersion")), text(data.get("kind")), mapping(data.get("metadata"))
    builtin, issue = resolve(api_version, name, versions)
    group = builtin.group if builtin else group_of(api_version)
    is_namespaced = builtin is None or builtin.namespaced
    namespace = (text(metadata.get("namespace")) or options.namespace) if is_namespaced else ""
    ref = ObjectRef(name, namespace, text(metadata.get("name")) or text(metadata.get("generateName")))
    kind = kind_of(group, name, () if builtin else options.custom_workloads)
    is_exact = builtin is not None and builtin.api_version == api_version
    return Subject(ref, kind, kind.layouts(data) if kind.layouts else (), builtin, is_exact), [issue] if issue else []


def _value(
    data: Data, subject: Subject, overflowing: Sequence[FieldPath] = (), *, in_cluster: bool, is_template: bool = False
) -> KubeObject:
    if subject.layouts:
        workloads = [
            _workload(data, subject, layout, overflowing, in_cluster, is_template) for layout in subject.layouts
        ]
        return workloads[0] if len(workloads) == 1 else CustomResource(subject.ref, workloads=tuple(workloads))
    if subject.kind.build:
        return subject.kind.build(subject.ref, data)
    if not subject.builtin and not in_cluster and (found := find_fragments(data)):
        return CustomResource(subject.ref, tuple(fragment(path, fields) for path, fields in found))
    may_be_parameters = subject.ref.kind == "ConfigMap" or not (subject.builtin or "Secret" in subject.ref.kind)
    return OtherObject(subject.ref, content=WrittenContent(data) if may_be_parameters else None)


def _workload(
    data: Data, subject: Subject, layout: Layout, overflowing: Sequence[FieldPath], in_cluster: bool, is_template: bool
) -> Workload:
    resource = "" if layout.controller == "Pod" else subject.resource  # a pod is charged with its requests instead
    workload = build_workload(subject.ref, data, subject.kind, layout, resource, in_cluster=in_cluster)
    unknowns = unmodelled_features(data, layout, is_builtin=subject.builtin is not None)
    if is_template:
        unknowns = placeholder_unknowns(data, layout) or unknowns
    if overflowing:
        unknowns += [Unknown(path, f"{field_name(path)} is more than Kubernetes can count") for path in overflowing]
    return workload._replace(unknowns=tuple(unknowns)) if unknowns else workload


def _counted(value: KubeObject, subject: Subject) -> KubeObject:
    """The value, with the resource that quotas count it as. A Workload is built with its own, since a copy is slow."""
    if isinstance(value, Workload) or not isinstance(value, Counted):
        return value
    return value._replace(resource=subject.resource)


def _validate(faults: Faults, data: Data, subject: Subject, value: KubeObject) -> list[Issue]:
    metadata, kind = mapping(data.get("metadata")), subject.kind
    check_labels_and_annotations(faults, metadata, ("metadata",))
    if subject.builtin and subject.is_exact:
        check_identity(faults, metadata, kind.name, kind.name_format, namespaced=subject.builtin.namespaced)
        if kind.validate:
            kind.validate(faults, data)
    for layout, workload in zip(subject.layouts, workloads_of(value), strict=False):
        check_workload(faults, data, workload, kind, layout, is_builtin=subject.builtin is not None)
    return faults.issues
