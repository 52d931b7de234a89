"""Nodes and namespaces, and the kinds of which only the name is validated."""

import re

from schedlint.api.fields import Data, integer_or, labels, mapping, mappings, mask, resources, text, texts
from schedlint.api.kinds.kind import Kind
from schedlint.api.validation import names
from schedlint.api.validation.faults import Faults
from schedlint.api.validation.immutability import fixed, in_config_map, in_node, in_secret
from schedlint.documents.fields import dig
from schedlint.kube.admission.security import LEVEL_VERSION, LEVELS, POD_SECURITY
from schedlint.kube.governance import Namespace
from schedlint.kube.labels import LINKERD_ANNOTATIONS, NAMESPACE_NAME
from schedlint.kube.nodes import Node
from schedlint.kube.refs import ObjectRef
from schedlint.kube.taints import EFFECTS, Taint

_NAMESPACE_FIELDS = mask(metadata=mask("name labels", annotations=dict.fromkeys(LINKERD_ANNOTATIONS)))


def node(ref: ObjectRef, data: Data) -> Node:
    spec, status = mapping(data.get("spec")), mapping(data.get("status"))
    return Node(
        ref.name,
        labels(dig(data, "metadata", "labels")),
        resources(status.get("allocatable") or status.get("capacity")),
        tuple(
            Taint(text(taint.get("key")), text(taint.get("value")), text(taint.get("effect")))
            for taint in mappings(spec.get("taints"))
        ),
        spec.get("unschedulable") is True,
        images={
            name: integer_or(image.get("sizeBytes"), 0)
            for image in mappings(status.get("images"))
            for name in texts(image.get("names"))
        },
    )


def _check_node(faults: Faults, data: Data) -> None:
    seen: set[object] = set()
    for index, taint in enumerate(mappings(dig(data, "spec", "taints"))):
        here = ("spec", "taints", index)
        faults.well_formed(taint.get("key"), (*here, "key"), names.qualified_name)
        faults.optional_name(taint, here, "value", names.label_value)
        faults.one_of(taint.get("effect"), (*here, "effect"), EFFECTS)
        faults.unique(f"{taint.get('key')}:{taint.get('effect')}", here, seen)


def _namespace(ref: ObjectRef, data: Data) -> Namespace:
    own, annotations = (labels(dig(data, "metadata", field)) for field in ("labels", "annotations"))
    return Namespace(ref, {**own, NAMESPACE_NAME: ref.name}, annotations)


def _level_version(value: str) -> str:
    return "" if re.fullmatch(LEVEL_VERSION, value) else 'must be "latest" or "v1.x"'


def _check_namespace(faults: Faults, data: Data) -> None:
    written, path = labels(dig(data, "metadata", "labels")), ("metadata", "labels")
    for key in (POD_SECURITY + mode for mode in ("enforce", "audit", "warn")):
        if key in written:
            faults.one_of(written[key], (*path, key), LEVELS)
        if (versioned := f"{key}-version") in written:
            faults.well_formed(written[versioned], (*path, versioned), _level_version)


KINDS = (
    Kind("", "Node", build=node, validate=_check_node, immutable=in_node),
    Kind(
        "",
        "Namespace",
        name_format=names.dns_label,
        build=_namespace,
        validate=_check_namespace,
        reads=_NAMESPACE_FIELDS,
        captured=_NAMESPACE_FIELDS,
    ),
    Kind("", "ServiceAccount", "sa", captured=mask(metadata=mask("name"))),
    Kind("", "ConfigMap", immutable=in_config_map),
    Kind("", "Secret", immutable=in_secret),
    *(
        Kind("rbac.authorization.k8s.io", name, name_format=names.path_segment, immutable=fixed("kind name", "roleRef"))
        for name in ("RoleBinding", "ClusterRoleBinding")
    ),
    *(Kind("networking.k8s.io", name) for name in ("Ingress", "NetworkPolicy")),
)
