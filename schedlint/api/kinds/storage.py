"""Claims, persistent volumes, their classes, and the nodes' limits on them."""

from schedlint.api.fields import Data, integer, labels, mapping, mappings, mask, sequence, text, texts
from schedlint.api.kinds.kind import Kind
from schedlint.api.type_table import fields_of
from schedlint.api.validation import names
from schedlint.api.validation.faults import Faults
from schedlint.api.validation.immutability import fixed, in_claim, in_csi_node, in_persistent_volume
from schedlint.api.validation.pods import check_claim_spec, check_volume_traits
from schedlint.api.validation.selectors import check_node_selector
from schedlint.api.values.pods import CLASS_ANNOTATION, claim_spec, storage_class_name
from schedlint.api.values.selectors import node_selector_terms
from schedlint.documents.fields import dig
from schedlint.kube.quantity import parse_quantity
from schedlint.kube.refs import ObjectRef
from schedlint.kube.selectors import NodeSelectorTerm, Requirement
from schedlint.kube.storage import Claim, CSINode, PersistentVolume, StorageClass

_SPEC = ("spec",)
_REQUIRED_OF_SOURCE = (("csi", "driver"), ("csi", "volumeHandle"), ("local", "path"))
_NOT_SOURCES = ("capacity", "claimRef", "nodeAffinity")
_DEFAULT_CLASS_ANNOTATIONS = (
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
)
CLASS_ANNOTATIONS = dict.fromkeys((CLASS_ANNOTATION, *_DEFAULT_CLASS_ANNOTATIONS))
CLAIM_FIELDS = mask("accessModes storageClassName volumeName volumeMode selector", resources=mask("requests"))
_CLASS_FIELDS = mask("provisioner volumeBindingMode allowedTopologies")
_VOLUME_FIELDS = mask(
    "capacity accessModes storageClassName volumeMode nodeAffinity", claimRef=mask("namespace name"), csi=mask("driver")
)


def _claim(ref: ObjectRef, data: Data) -> Claim:
    return Claim(ref, claim_spec(data))


def _check_claim(faults: Faults, data: Data) -> None:
    check_claim_spec(faults, mapping(data.get("spec")), _SPEC)


def _persistent_volume(ref: ObjectRef, data: Data) -> PersistentVolume:
    spec = mapping(data.get("spec"))
    bound = mapping(spec.get("claimRef"))
    claim_ref = ObjectRef("PersistentVolumeClaim", text(bound.get("namespace")), text(bound.get("name")))
    return PersistentVolume(
        ref,
        storage=parse_quantity(dig(spec, "capacity", "storage")) or 0,
        storage_class=storage_class_name(data) or "",
        access_modes=texts(spec.get("accessModes")),
        volume_mode=text(spec.get("volumeMode")) or "Filesystem",
        labels=labels(dig(data, "metadata", "labels")),
        node_affinity=node_selector_terms(dig(spec, "nodeAffinity", "required")),
        claim=claim_ref if bound else None,
        driver=text(dig(spec, "csi", "driver")),
        released=dig(data, "status", "phase") in ("Released", "Failed"),
        is_attached=not any(spec.get(source) for source in ("nfs", "cephfs", "glusterfs", "azureFile", "hostPath")),
    )


def _check_persistent_volume(faults: Faults, data: Data) -> None:
    spec = mapping(data.get("spec"))
    check_volume_traits(faults, spec, _SPEC, "capacity", "storage")
    faults.optional_choice(spec, _SPEC, "persistentVolumeReclaimPolicy", ("Retain", "Delete", "Recycle"))
    sources = fields_of("core.v1.PersistentVolumeSpec").keys() - _NOT_SOURCES
    if sum(isinstance(value, dict) for key, value in spec.items() if key in sources) != 1:
        faults.add(_SPEC, "must have exactly one source, such as csi, local or nfs")
    for source, field in _REQUIRED_OF_SOURCE:
        if spec.get(source) is not None:
            faults.require(mapping(spec[source]), ("spec", source), field)
    if spec.get("nodeAffinity") is not None:
        required = mapping(dig(spec, "nodeAffinity", "required"))
        check_node_selector(faults, required, ("spec", "nodeAffinity", "required"))
    elif spec.get("local") is not None:
        faults.add(("spec", "nodeAffinity"), "is required for a local volume")


def _storage_class(ref: ObjectRef, data: Data) -> StorageClass:
    annotations = mapping(dig(data, "metadata", "annotations"))
    return StorageClass(
        ref,
        text(data.get("provisioner")),
        data.get("volumeBindingMode") == "WaitForFirstConsumer",
        tuple(map(_topology_term, mappings(data.get("allowedTopologies")))),
        any(text(annotations.get(key)) == "true" for key in _DEFAULT_CLASS_ANNOTATIONS),
    )


def _topology_term(term: Data) -> NodeSelectorTerm:
    expressions = mappings(term.get("matchLabelExpressions"))
    return NodeSelectorTerm(
        tuple(
            Requirement(text(expression.get("key")), "In", texts(expression.get("values")))
            for expression in expressions
        )
    )


def _check_storage_class(faults: Faults, data: Data) -> None:
    if faults.require(data, (), "provisioner"):
        faults.optional_name(data, (), "provisioner", names.annotation_key)
    faults.optional_choice(data, (), "reclaimPolicy", ("Delete", "Retain"))
    faults.choice_if_set(data, (), "volumeBindingMode", ("Immediate", "WaitForFirstConsumer"))
    for position, term in enumerate(mappings(data.get("allowedTopologies"))):
        faults.require(term, ("allowedTopologies", position), "matchLabelExpressions")
        keys: set[object] = set()
        for index, expression in enumerate(mappings(term.get("matchLabelExpressions"))):
            here = ("allowedTopologies", position, "matchLabelExpressions", index)
            faults.well_formed(expression.get("key"), (*here, "key"), names.qualified_name)
            faults.unique(expression.get("key"), (*here, "key"), keys)
            faults.require(expression, here, "values")
            values: set[object] = set()
            for at, value in enumerate(sequence(expression.get("values"))):
                faults.unique(value, (*here, "values", at), values)


def _csi_node(ref: ObjectRef, data: Data) -> CSINode:
    drivers = mappings(dig(data, "spec", "drivers"))
    counts = {text(driver.get("name")): integer(dig(driver, "allocatable", "count")) for driver in drivers}
    return CSINode(ref, {name: count for name, count in counts.items() if count is not None})


def _check_csi_node(faults: Faults, data: Data) -> None:
    seen: set[object] = set()
    for index, driver in enumerate(mappings(dig(data, "spec", "drivers"))):
        here = ("spec", "drivers", index)
        if faults.require(driver, here, "name"):
            faults.unique(driver["name"], (*here, "name"), seen)
        faults.require(driver, here, "nodeID")
        faults.not_negative(mapping(driver.get("allocatable")), (*here, "allocatable"), "count")


KINDS = (
    Kind(
        "storage.k8s.io",
        "StorageClass",
        build=_storage_class,
        validate=_check_storage_class,
        immutable=fixed("provisioner parameters reclaimPolicy volumeBindingMode"),
        reads=_CLASS_FIELDS,
        captured=_CLASS_FIELDS,
    ),
    Kind(
        "",
        "PersistentVolume",
        build=_persistent_volume,
        validate=_check_persistent_volume,
        immutable=in_persistent_volume,
        reads=mask(spec=mask("capacity storageClassName accessModes volumeMode nodeAffinity claimRef")),
        captured=mask(metadata=mask("labels"), spec=_VOLUME_FIELDS, status=mask("phase")),
    ),
    Kind(
        "",
        "PersistentVolumeClaim",
        build=_claim,
        validate=_check_claim,
        immutable=in_claim,
        captured=mask(spec=CLAIM_FIELDS),
    ),
    Kind(
        "storage.k8s.io",
        "CSINode",
        build=_csi_node,
        validate=_check_csi_node,
        immutable=in_csi_node,
        captured=mask(spec=mask(drivers=mask("name allocatable"))),
    ),
)
