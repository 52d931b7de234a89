"""An update that changes a field which is fixed once the object exists."""

from collections.abc import Iterator

from schedlint.analysis.analysis import Analysis
from schedlint.api.fields import Data, labels, mappings, shown
from schedlint.api.kinds.registry import kind_named
from schedlint.api.replacement import is_made_anew
from schedlint.checks.check import INVENTORY, check
from schedlint.diagnostics.issue import Issue, Location
from schedlint.documents.fields import dig
from schedlint.kube.refs import FieldPath, dotted
from schedlint.proofs.certainty import refusal

RULE, VERSION_RULE = "invalid-field", "version-in-immutable-field"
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
        from schedlint.api.written.immutable import refused_changes

        kind = kind_named(ref.kind)
        for change in refused_changes(kind.immutable, kind.captured, old, new, is_manifest=earlier is not None):
            was = "it differs" if isinstance(change.old, list | dict) else f"it is {shown(change.old)}"
            issue = Issue(
                RULE,
                f"{dotted(change.field)} {change.complaint}, so this update is refused",
                Location(ref, change.path, f"{'it is not set' if change.old is None else was} before this update"),
                refusal().severity,
                fixes=("keep it as it is, or delete the object and create it again",),
            )
            yield issue.doubted([*change.doubts, *(earlier.document.doubts if earlier else ())])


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
