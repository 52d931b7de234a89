"""An update that changes a field which is fixed once the object exists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from schedlint.analysis.analysis import Analysis
from schedlint.analysis.scenario import Scenario
from schedlint.api.fields import Data, labels, mappings, shown
from schedlint.api.kinds.registry import kind_named
from schedlint.api.reader import Manifest
from schedlint.api.replacement import is_made_anew
from schedlint.checks.check import INVENTORY, check
from schedlint.diagnostics.issue import Issue, Location
from schedlint.documents.document import Document
from schedlint.documents.fields import dig
from schedlint.documents.files import readable_text
from schedlint.kube.refs import FieldPath, ObjectRef, dotted
from schedlint.proofs.certainty import refusal

if TYPE_CHECKING:
    from schedlint.api.written.immutable import RefusedChange

RULE, VERSION_RULE = "invalid-field", "version-in-immutable-field"
_DATA = ("data", "stringData", "binaryData")  # of a ConfigMap or Secret, whose values are never shown
_VERSION_KEYS = ("app.kubernetes.io/version", "helm.sh/chart", "chart")


@check(RULE, reads=(INVENTORY,))
def immutable_fields(analysis: Analysis) -> Iterator[Issue]:
    scenario = analysis.scenario
    stored = scenario.cluster.stored if scenario.cluster else {}
    for ref, manifest in scenario.manifests.items():
        earlier, new = scenario.earlier.get(ref), manifest.document.data
        old = earlier.document.data if earlier else stored.get(ref)
        if old is None or old == new or manifest.refused:
            continue
        from schedlint.api.written.immutable import refused_changes, refused_growth

        kind = kind_named(ref.kind)
        changes = list(refused_changes(kind.immutable, kind.captured, old, new, is_manifest=earlier is not None))
        if ref.kind == "PersistentVolumeClaim":
            changes += refused_growth(old, new, partial(_can_expand, scenario))
        for change in changes:
            issue = _issue(manifest, change)
            yield issue.doubted([*change.doubts, *(earlier.document.doubts if earlier else ())])


def _issue(manifest: Manifest, change: RefusedChange) -> Issue:
    is_data = change.field[0] in _DATA
    was = "differs" if is_data or isinstance(change.old, list | dict) else f"is {shown(change.old)}"
    was = "is not set" if change.old is None else was
    subject = change.path[-1] if isinstance(change.path[-1], str) and change.path != change.field else "it"
    complaint = "cannot be changed while immutable is true" if is_data else change.complaint
    remedy = "give the object a new name" if is_data else "delete the object and create it again"
    issue = Issue(
        RULE,
        f"{dotted(change.field)} {complaint}, so this update is refused",
        Location(manifest.ref, change.path, f"{subject} {was} before this update"),
        refusal().severity,
        fixes=(f"keep it as it is, or {remedy}",),
    )
    if is_data and _may_keep_its_data(manifest.document):
        note = "unless the chart keeps the cluster's value with `lookup`, which finds nothing here"
        return issue._replace(severity="note", notes=(note,))
    return issue


def _can_expand(scenario: Scenario, name: str) -> bool | None:
    """None where nothing says. A capture keeps neither this field nor `reclaimPolicy`, which a whole dump has."""
    ref = ObjectRef("StorageClass", "", name)
    stored = scenario.cluster.stored.get(ref) if scenario.cluster else None
    written = [side[ref].document.data for side in (scenario.manifests, scenario.earlier) if ref in side]
    said = [data.get("allowVolumeExpansion") for data in (*written, stored or {})]
    if any(said):
        return True
    return False if False in said or ref in scenario.earlier or "reclaimPolicy" in (stored or {}) else None


def _may_keep_its_data(document: Document) -> bool:
    """Charts draw a random password only while `lookup` finds none, so each rendering has another."""
    if not document.from_helm:
        return False
    template = readable_text(document.file)
    data = re.search(r"(?ms)^(data|stringData):.*", template)
    is_indirect = not data or re.search(r"include|template|tpl|\$", data[0])
    return "lookup" in template or (document.data["kind"] == "Secret" and bool(is_indirect))


def _fixed_labels(data: Data) -> Iterator[FieldPath]:
    yield "spec", "selector", "matchLabels"
    for index in range(len(mappings(dig(data, "spec", "volumeClaimTemplates")))):
        yield "spec", "volumeClaimTemplates", index, "metadata", "labels"


@check(VERSION_RULE)
def version_in_immutable_field(analysis: Analysis) -> Iterator[Issue]:
    for ref, manifest in analysis.scenario.manifests.items():
        data = manifest.document.data
        if data.get("apiVersion") != "apps/v1":
            continue
        for path in _fixed_labels(data):
            for key, value in labels(dig(data, *path)).items():
                is_version = key in _VERSION_KEYS and any(map(str.isdigit, value)) and (key != "chart" or "." in value)
                if is_version and not (manifest.is_forced or is_made_anew(data)):
                    yield Issue(
                        VERSION_RULE,
                        f"{path[1]} cannot be changed, and its label {key} holds a version: "
                        "the next upgrade will be refused",
                        Location(ref, (*path, key), "changes with each version"),
                        fixes=("leave the label out here; an object that exists must be created again for that",),
                    )
