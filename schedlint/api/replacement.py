"""Objects that are deleted and created again, where others are updated."""

import re

from schedlint.api.fields import Data, mapping, text
from schedlint.documents.document import Document
from schedlint.documents.files import readable_text


def is_hook(annotations: Data) -> bool:
    return "helm.sh/hook" in annotations or annotations.get("argocd.argoproj.io/hook", "Skip") != "Skip"


def _sync_options(annotations: Data) -> set[str]:
    return set(text(annotations.get("argocd.argoproj.io/sync-options")).replace(",", " ").split())


def is_made_anew(data: Data) -> bool:
    """Whether each apply creates it: a hook of Helm or Argo CD, a generated name, or a forced replacement."""
    metadata = mapping(data.get("metadata"))
    annotations = mapping(metadata.get("annotations"))
    return (
        not metadata.get("name") or is_hook(annotations) or {"Force=true", "Replace=true"} <= _sync_options(annotations)
    )


def is_named_by_revision(document: Document) -> bool:
    """Whether a chart puts its release's revision in a Job's or Pod's name. `helm template` always gives it 1."""
    name = text(mapping(document.data.get("metadata")).get("name"))
    if not (document.from_helm and document.data.get("kind") in ("Job", "Pod") and "1" in name):
        return False
    template = readable_text(document.file)
    # A helper template, or a packed dependency, hides how the name is made.
    return ".Release.Revision" in template or (name.endswith("-1") and not re.search(r"name:.*-1\b", template))


def is_forced(data: Data) -> bool:
    """Whether it asks Flux or Argo CD to create it again where an update is refused."""
    metadata = mapping(data.get("metadata"))
    marks = {**mapping(metadata.get("labels")), **mapping(metadata.get("annotations"))}
    return (
        "Force=true" in _sync_options(marks)
        or text(marks.get("kustomize.toolkit.fluxcd.io/force")).lower() == "enabled"
    )
