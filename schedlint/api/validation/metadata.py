"""Names, labels and annotations."""

from collections.abc import Callable

from schedlint.api.fields import Data, mapping, text
from schedlint.api.validation import names
from schedlint.api.validation.faults import Faults
from schedlint.kube.refs import FieldPath

_MOST_ANNOTATION_BYTES = 256 * 1024
_LONGEST_NAME_PREFIX = 58


def check_identity(
    faults: Faults, metadata: Data, kind: str, name_format: Callable[[str], str], *, namespaced: bool
) -> None:
    name, prefix = text(metadata.get("name")), text(metadata.get("generateName"))
    if name:
        if name_format(name):
            faults.well_formed(name, ("metadata", "name"), name_format)
    elif prefix:
        faults.well_formed(prefix, ("metadata", "generateName"), lambda _: name_format(_generated(prefix)))
    elif kind != "LimitRange" and not kind.endswith("Review"):  # the server needs no name for these
        faults.add(("metadata", "name"), "is required")
    if namespaced:
        faults.optional_name(metadata, ("metadata",), "namespace", names.dns_label)


def _generated(prefix: str) -> str:
    return f"{prefix[:_LONGEST_NAME_PREFIX]}xxxxx"


def check_labels(faults: Faults, labels: object, path: FieldPath) -> None:
    if not isinstance(labels, dict):
        return
    for key, value in labels.items():
        if isinstance(value, str) and (names.qualified_name(key) or names.label_value(value)):
            faults.well_formed(key, (*path, key), names.qualified_name, on_key=True)
            faults.well_formed(value, (*path, key), names.label_value)


def check_labels_and_annotations(faults: Faults, metadata: Data, path: FieldPath) -> None:
    if labels := metadata.get("labels"):
        check_labels(faults, labels, (*path, "labels"))
    if annotations := mapping(metadata.get("annotations")):
        size = 0
        for key, value in annotations.items():
            if isinstance(value, str):
                faults.well_formed(key, (*path, "annotations", key), names.annotation_key, on_key=True)
                size += len(f"{key}{value}".encode(errors="replace"))
        if size > _MOST_ANNOTATION_BYTES:
            faults.add((*path, "annotations"), f"hold {size} bytes, and the most is {_MOST_ANNOTATION_BYTES}")
