"""Something to render, with the settings to render it with."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from schedlint.documents.document import Document
from schedlint.documents.faults import RENDER_SECONDS
from schedlint.documents.fields import dig, text_at, texts_at
from schedlint.kube.cluster import Version
from schedlint.kube.refs import NOTHING
from schedlint.sources.remote.address import Remote


class Source(NamedTuple):
    """One kustomization, one chart, or some plain files. Its paths open from the working directory."""

    kind: Literal["files", "kustomization", "chart"]
    name: str
    root: str
    files: tuple[str, ...] = ()
    namespace: str | None = None  # for objects that name none
    variables: Mapping[str, str] | None = None
    values: tuple[str, ...] = ()  # Helm values files; the last one wins
    release: str | None = None
    app: GitOpsApp | None = None
    doubts: tuple[str, ...] = ()  # what was assumed or not read. They lower the errors in its documents to warnings
    # With it, `root` and `values` start at the root of what is fetched. An absolute values file is the user's own.
    remote: Remote | None = None
    left_out: tuple[str, ...] = ()  # files in its folder that its app does not apply
    # Following an app sets these.
    parent: Source | None = None  # the source that rendered `deployer`
    deployer: Document | None = None  # the object that `app` was read from
    referred: tuple[Document, ...] = ()  # the other objects that its settings come from

    @property
    def is_built(self) -> bool:
        """Whether Helm or Kustomize has to run. Plain files can be given a namespace without."""
        return self.kind != "files" or bool(self.app and self.app.overlay.keys() - {"namespace"})

    @property
    def forces(self) -> bool:
        """Whether Flux or Argo CD deletes and creates an object whose update is refused."""
        if not self.deployer:
            return False
        spec = dig(self.deployer.data, "spec")
        options = (option for _, option in texts_at(spec, "syncPolicy", "syncOptions"))
        in_set = (option for _, option in texts_at(spec, "template", "spec", "syncPolicy", "syncOptions"))
        return dig(spec, "force") is True or "Force=true" in (*options, *in_set)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files that decide what it gives."""
        return (*self.files, *self.settings_files)

    @property
    def settings_files(self) -> tuple[str, ...]:
        """The files that say how it is rendered."""
        objects = (document.file for document in (self.deployer, *self.referred) if document)
        return (*self.values, *objects, *(self.app.read_files if self.app else ()))

    @property
    def chain(self) -> tuple[Source, ...]:
        """The sources that led to it, from the entry point down to itself."""
        return (*self.parent.chain, self) if self.parent else (self,)

    @property
    def route(self) -> tuple[str, ...]:
        """The objects that led to it, in words."""
        deployers = (link.deployer.data for link in self.chain if link.deployer)
        return tuple(f"{data['kind']} {text_at(data, 'metadata', 'name')}" for data in deployers)

    @property
    def key(self) -> str:
        """The same for sources that render alike, however they were reached."""
        app = self.app and self.app._replace(file="")
        return repr(self._replace(app=app, parent=None, deployer=None, referred=()))


class GitOpsApp(NamedTuple):
    """A Flux Kustomization or Argo CD Application, with what it changes on top of the files that it points at."""

    tool: str  # such as "flux" or "argo", whose ways of listing and building files are followed
    name: str
    file: str
    overlay: Mapping[str, Any]  # fields of a kustomization that wraps the source
    is_recursive: bool  # whether plain files in subfolders count
    inline_values: str = ""  # as YAML text
    parameters: tuple[str, ...] = ()  # as arguments of helm
    has_more_variables: bool = False  # which only the cluster knows
    overridable: Mapping[str, str] = NOTHING  # the variables that those may override, each with the doubt
    ignore: tuple[str, str] = (".", "")  # the way up to the root of a Flux source, and the source's `ignore`
    resources: tuple[str, ...] = ()  # of the kustomization that Flux generates, where they are not just the files
    post_renderers: tuple[Mapping[str, Any], ...] = ()  # each as fields of a kustomization over Helm's output
    creates_namespace: bool = False
    read_files: tuple[str, ...] = ()  # further files that its settings come from
    applies: Literal["all", "apps", "nothing"] = "all"  # what of its source belongs to the target
    destination: str = ""  # if that is not the target's cluster


class ArgoCluster(NamedTuple):
    """A cluster as Argo CD knows it."""

    name: str = ""
    server: str = ""
    labels: Mapping[str, str] = NOTHING
    annotations: Mapping[str, str] = NOTHING


class RenderOptions(NamedTuple):
    version: Version | None = None
    allow_remote: bool = False
    stdin: bytes = b""
    unsaved: Mapping[str, bytes] = NOTHING  # as in a Request
    timeout: float = RENDER_SECONDS
    mirrors: Mapping[str, str] = NOTHING  # the configuration's `sources`
    wanted: dict[Remote, str] | None = None  # is given all that no mirror has, each with why its download failed
    cache: dict[str, str] | None = None  # turns the render cache on, which notes here the build of each program
    argo_cluster: ArgoCluster | None = None  # the target's
    api_versions: tuple[str, ...] = ()  # the built-in ones, also with their kinds
    definitions: frozenset[str] = frozenset()  # the names of the cluster's CustomResourceDefinitions
