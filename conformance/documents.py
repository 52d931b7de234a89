"""Kubernetes objects as plain dictionaries, and their YAML."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable
from typing import Any

from ruamel.yaml import YAML

Json = dict[str, Any]

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
CONTROLLER_KINDS = ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job")


def load_documents(text: str) -> list[Json]:
    reader = YAML(typ="safe")
    reader.allow_duplicate_keys = True
    return [document for document in reader.load_all(text) if document]


def dump_documents(documents: Iterable[Json]) -> str:
    writer = YAML(typ="safe")
    writer.default_flow_style = False
    writer.representer.sort_base_mapping_type_on_output = False
    text = io.StringIO()
    # The trip through JSON unshares values, which would be written as anchors.
    writer.dump_all(json.loads(json.dumps(list(documents), default=str)), text)
    return text.getvalue()


def object_name(document: Json) -> str:
    """KIND/NAMESPACE/NAME, as recordings and reports name an object."""
    metadata = document["metadata"]
    return f"{document['kind']}/{metadata.get('namespace', 'default')}/{metadata['name']}"
