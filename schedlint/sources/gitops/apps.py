"""The objects that deploy further sources."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from schedlint.diagnostics.issue import Issue
from schedlint.documents.document import Document
from schedlint.documents.files import mentions, readable_text
from schedlint.documents.manifests import is_helmfile
from schedlint.sources.gitops.flux.kustomization import kustomization
from schedlint.sources.gitops.flux.release import helm_release
from schedlint.sources.gitops.known import KnownObjects
from schedlint.sources.source import Source

Reader = Callable[[Document, KnownObjects], Iterator[Source | Issue]]


def _argo(document: Document, known: KnownObjects) -> Iterator[Source | Issue]:
    from schedlint.sources.gitops.argo.readers import read

    return read(document, known)


# By API group and kind. A reader gives a source for each thing that the object deploys, whose files it may leave to be
# listed, an `unchecked` issue for each part that is out of reach, and a `not-checked` warning for a mistake.
READERS: dict[tuple[str, str], Reader] = {
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): kustomization,
    ("helm.toolkit.fluxcd.io", "HelmRelease"): helm_release,
    ("argoproj.io", "Application"): _argo,
    ("argoproj.io", "ApplicationSet"): _argo,
}
_GROUPS = {f"{group}/v".encode() for group, _ in READERS}


def reader_of(data: Mapping[str, Any]) -> Reader | None:
    return READERS.get((data["apiVersion"].partition("/")[0], data["kind"]))


def may_deploy(file: str) -> bool:
    """Whether a file, which may be a template, names the API group of such an object, or is a helmfile."""
    if not mentions(file, (*_GROUPS, b"releases:", b"helmfiles:")):
        return False
    return mentions(file, _GROUPS) or is_helmfile(readable_text(file))
