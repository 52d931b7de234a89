"""Fields that the API server drops without a word while their feature gate is off."""

from collections.abc import Iterator

from schedlint.api.fields import Data, field_name, mapping, sequence, without
from schedlint.api.templates import Layout
from schedlint.api.values.pods import POD_GROUP_FIELDS, PREFERRED, REQUIRED
from schedlint.api.versions import Gates
from schedlint.diagnostics.issue import Issue, here
from schedlint.documents.fields import dig
from schedlint.kube.feature_gates import (
    AFFINITY_LABEL_KEYS,
    POD_GROUPS,
    POD_RESOURCES,
    RESOURCE_CLAIMS,
    STATEFUL_MAX_UNAVAILABLE,
    FeatureGate,
)
from schedlint.kube.refs import FieldPath

_EFFECTS = {
    AFFINITY_LABEL_KEYS: "the term goes by its labelSelector alone",
    POD_GROUPS: "its pods are placed one by one",
    POD_RESOURCES: "only the containers' requests count",
    RESOURCE_CLAIMS: "the pod is placed without its devices",
    STATEFUL_MAX_UNAVAILABLE: "pods are replaced one at a time",
}
_GATED_IN_SPEC = {
    "resources": POD_RESOURCES,
    "resourceClaims": RESOURCE_CLAIMS,
    **dict.fromkeys(POD_GROUP_FIELDS, POD_GROUPS),
}


def _gated_paths(data: Data, layout: Layout, gates: Gates) -> Iterator[tuple[FieldPath, FeatureGate]]:
    spec = (*layout.template, "spec")
    written = mapping(dig(data, *spec))
    for field in filter(written.__contains__, _GATED_IN_SPEC):
        yield (*spec, field), _GATED_IN_SPEC[field]
    if layout.controller == "StatefulSet":
        yield ("spec", "updateStrategy", "rollingUpdate", "maxUnavailable"), STATEFUL_MAX_UNAVAILABLE
    if "affinity" not in written or gates.on(AFFINITY_LABEL_KEYS).overlaps(gates.versions):
        return
    for side in ("podAffinity", "podAntiAffinity"):
        for strength, inner in ((REQUIRED, ()), (PREFERRED, ("podAffinityTerm",))):
            terms = (*spec, "affinity", side, strength)
            for index in range(len(sequence(dig(data, *terms)))):
                for field in ("matchLabelKeys", "mismatchLabelKeys"):
                    yield (*terms, index, *inner, field), AFFINITY_LABEL_KEYS


def drop_gated_fields(data: Data, layout: Layout, gates: Gates) -> tuple[Data, list[Issue]]:
    """The document as it is stored, and a warning for each field that was lost."""
    issues: list[Issue] = []
    for path, gate in list(_gated_paths(data, layout, gates)):
        if (value := dig(data, *path)) is None or gates.on(gate).overlaps(gates.versions):
            continue
        data = without(data, path)
        if value:
            is_set = gate.name in gates.settings
            message = f"{'the cluster' if is_set else gates.versions} drops {field_name(path)}, so {_EFFECTS[gate]}"
            where = "in the inventory" if is_set else "by default in this version"
            note = f"the feature gate {gate.name} is off {where}"
            issues.append(Issue("unknown-field", message, here(path, "dropped", on_key=True), "warning", notes=(note,)))
    return data, issues
