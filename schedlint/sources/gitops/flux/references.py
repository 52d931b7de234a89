"""Where the files and the data that a Flux object refers to are."""

from __future__ import annotations

import posixpath
import re
from typing import Any, NamedTuple

from schedlint.diagnostics.issue import NOT_CHECKED, Issue, here, unchecked
from schedlint.diagnostics.words import quoted
from schedlint.documents.document import Document
from schedlint.documents.fields import dig, items_at, mapping_at, text_at
from schedlint.documents.placeholders import has_placeholder
from schedlint.kube.refs import FieldPath
from schedlint.sources.gitops.flux.fields import named, unread_fields
from schedlint.sources.gitops.folders import RENDER_IT, is_this_repository, local_folder, not_here
from schedlint.sources.gitops.known import KnownObjects
from schedlint.sources.remote.address import Remote

FILL_IT = "give the value with `variables` in .schedlint.yaml"
_BOOTSTRAPPED = "flux-system"  # the GitRepository that `flux bootstrap` or the Flux Operator makes of this repository


class Folder(NamedTuple):
    """A folder of a Flux source. In a remote one, paths start at its root."""

    path: str
    top: str  # the root of the source
    remote: Remote | None = None
    ignore: str = ""
    doubts: tuple[str, ...] = ()


def referred(document: Document, reference: Any, known: KnownObjects) -> Document | None:
    namespace = text_at(reference, "namespace") or known.namespace_of(document)
    return known.get(text_at(reference, "kind"), namespace, text_at(reference, "name"))


def not_found(reference: Any) -> Issue:
    kind, name = text_at(reference, "kind") or "source", text_at(reference, "name")
    return unchecked(
        f"its {kind} {quoted(name)} is not among the cluster's manifests", "add the folder that has it to the target"
    )


def data_of(document: Document, reference: Any, known: KnownObjects) -> tuple[dict[str, str | None] | None, str]:
    """The keys of a ConfigMap or Secret, if it is found, and why values are None. A finding could show a Secret's."""
    kind, name = text_at(reference, "kind"), text_at(reference, "name")
    holder, what = known.get(kind, known.namespace_of(document), name), f"{kind} {quoted(name)}"
    if holder is None:
        return None, f"{what} is not in the repository"
    data = {**mapping_at(holder.data, "data"), **mapping_at(holder.data, "stringData")}
    if "sops" in holder.data or kind != "ConfigMap":
        return dict.fromkeys(data), f"{what} is {'encrypted' if 'sops' in holder.data else 'secret'}"
    return {key: value if isinstance(value, str) else None for key, value in data.items()}, f"{what} holds no text"


def folder_in(document: Document, reference: Any, path: str, at: FieldPath, known: KnownObjects) -> Folder | Issue:
    """The folder at `path` of the source that `reference` names. `at` is where the document has the path."""
    kind = text_at(reference, "kind")
    if has_placeholder(path):
        return unchecked(f"its path {quoted(path)} holds a variable that is not known", FILL_IT)
    if kind == "ExternalArtifact":
        return _in_artifact(document, reference, path, known)
    if kind in ("", "GitRepository"):
        return _in_git(document, reference, path, at, known)
    if kind != "OCIRepository":
        return unchecked(f"its source, of the kind {quoted(kind)}, is not fetched", RENDER_IT)
    if not (source := referred(document, reference, known)):
        return not_found(reference)
    remote = Remote("artifact", text_at(source.data, "spec", "url"), oci_version(source))
    return Folder(path or ".", "", remote, text_at(source.data, "spec", "ignore"), unread_fields(source))


def oci_version(repository: Document) -> str:
    return _first(mapping_at(repository.data, "spec", "ref"), "digest", "semver", "tag") or "latest"


def _first(ref: dict[str, Any], *keys: str) -> str:
    return next((str(ref[key]) for key in keys if ref.get(key)), "")


def _in_git(document: Document, reference: Any, path: str, at: FieldPath, known: KnownObjects) -> Folder | Issue:
    source = referred(document, reference, known)
    spec, doubts = (mapping_at(source.data, "spec"), unread_fields(source)) if source else ({}, ())
    url, ref, ignore = text_at(spec, "url"), mapping_at(spec, "ref"), text_at(spec, "ignore")
    version = re.sub("^refs/(heads|tags)/", "", _first(ref, "commit", "name", "semver", "tag", "branch"))
    if found := local_folder(document.file, path, url):
        if source and _first(ref, "commit", "semver", "tag"):
            doubts += (f"{named(source)} is at {quoted(version)}, but the files were read as they are now",)
        return Folder(found[1], found[0], None, ignore, doubts)
    is_bootstrapped = not source and text_at(reference, "name") == _BOOTSTRAPPED
    if is_bootstrapped and (found := local_folder(document.file, ".", "", is_confirmed=True)) and not path.strip("./"):
        return Folder(found[1], found[0])
    if is_this_repository(document.file, url) and not items_at(spec, "include"):
        message = f"the path {quoted(path)} is no folder of this repository, so Flux deploys nothing from it"
        return Issue(NOT_CHECKED, message, here(at), "warning", fixes=("correct the path",))
    if url and not is_this_repository(document.file, url):
        return Folder(path or ".", "", Remote("git", url, version), ignore, doubts)
    return not_here(path)


def _in_artifact(document: Document, reference: Any, path: str, known: KnownObjects) -> Folder | Issue:
    namespace = text_at(reference, "namespace") or known.namespace_of(document)
    for generator in known.of_kind("ArtifactGenerator"):
        is_near = not namespace or known.namespace_of(generator) in ("", namespace)
        for artifact in items_at(generator.data, "spec", "artifacts") if is_near else ():
            if text_at(artifact, "name") == text_at(reference, "name"):
                return _copied(generator, items_at(artifact, "copy"), path, known)
    return unchecked(f"no ArtifactGenerator makes its ExternalArtifact {quoted(text_at(reference, 'name'))}", RENDER_IT)


class _Copy(NamedTuple):
    """One operation of an ArtifactGenerator that copies a whole folder."""

    alias: str
    origin: str
    destination: str


def _copy(operation: Any) -> _Copy | None:
    origin = re.fullmatch(r"@([^/]+)/((?:[^*?\[{]*/)?)(\*\*)?", text_at(operation, "from"))
    if not origin or not text_at(operation, "to").startswith("@artifact/"):
        return None
    # As with cp, `folder/` is copied under its name, and `folder/**` without.
    name = "" if origin[3] else posixpath.basename(origin[2].rstrip("/"))
    return _Copy(origin[1], _absolute(origin[2]), _absolute(text_at(operation, "to").partition("/")[2], name))


def _absolute(*parts: str) -> str:
    return posixpath.normpath("/" + "/".join(parts).lstrip("/"))


def _copied(generator: Document, operations: list[Any], path: str, known: KnownObjects) -> Folder | Issue:
    """The artifact is read in place, which is right where its operations keep the layout of one source."""
    copies, wanted = [_copy(operation) for operation in operations], _absolute(path)

    def origin_by(copy: _Copy) -> tuple[str, str]:
        return copy.alias, _absolute(copy.origin, posixpath.relpath(wanted, copy.destination))

    holders = [copy for copy in copies if copy and posixpath.commonpath([copy.destination, wanted]) == copy.destination]
    sources = {text_at(source, "alias"): source for source in items_at(generator.data, "spec", "sources")}
    if not holders or text_at(sources.get(holders[-1].alias), "kind") in ("", "ExternalArtifact"):
        return unchecked(f"{named(generator)} puts its files together in a way that is not modelled", RENDER_IT)
    alias, origin = origin_by(holders[-1])
    folder = folder_in(generator, sources[alias], origin[1:], (), known)
    is_in_place = all(copy and origin_by(copy) == (alias, origin) for copy in copies)
    if isinstance(folder, Issue) or (is_in_place and not any(dig(operation, "exclude") for operation in operations)):
        return folder
    return folder._replace(doubts=(*folder.doubts, f"what else {named(generator)} copies or excludes is not read"))
