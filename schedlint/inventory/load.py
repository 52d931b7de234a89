"""Files to one cluster."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from os.path import realpath
from pathlib import Path

from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.words import plain
from schedlint.documents.fields import dig
from schedlint.documents.reader import read_document_text
from schedlint.documents.typed_fields import Field
from schedlint.inventory.clouds.table import instance_types
from schedlint.inventory.draft import Draft
from schedlint.inventory.formats import dumps
from schedlint.inventory.formats.registry import read_into
from schedlint.inventory.pages import read_in_pages
from schedlint.inventory.providers import shows_cluster_autoscaler
from schedlint.kube.cluster import Cluster, Version
from schedlint.kube.labels import OS, WINDOWS_BUILD
from schedlint.kube.nodes import Node
from schedlint.kube.objects import Objects
from schedlint.kube.refs import NOTHING
from schedlint.progress import Phase

_MEGABYTE = 10**6


def load_cluster(
    paths: Sequence[Path], version: Version | None = None, unsaved: Mapping[str, bytes] = NOTHING
) -> Cluster:
    """Merge the files in order; `version` overrides what they say. Raises InputError."""
    return _finished(_merged(paths, unsaved), version)


def load_origins(paths: Sequence[Path]) -> Mapping[tuple[str, str], Field]:
    """Where each "pool" and "node" is written. A cluster does not keep that, since it would hold whole dumps."""
    return _merged(paths).origins


def _merged(paths: Sequence[Path], unsaved: Mapping[str, bytes] = NOTHING) -> Draft:
    draft = Draft()
    for path in {Path(path).absolute(): path for path in paths}.values():
        _read_file(Path(path), draft, unsaved.get(realpath(path)) if unsaved else None)
    if not draft.nodes and not draft.node_pools:
        raise InputError(
            f"{plain(', '.join(map(str, paths)))}: the inventory has no nodes; "
            "declare pools, or add the output of `kubectl get nodes -o yaml` as another inventory"
        )
    if draft.running:
        from schedlint.inventory.formats.running import add_running_pods

        add_running_pods(draft)
    return draft


def _read_file(path: Path, draft: Draft, unsaved: bytes | None) -> None:
    document, total, is_from_server = None, 0, False
    with suppress(OSError, ValueError):  # reading it will say what is wrong
        total = path.stat().st_size
    with Phase(f"reading {path}", total // _MEGABYTE, " MB") as phase:
        documents = read_in_pages(path, lambda size: phase.reach(size // _MEGABYTE))
        for document in read_document_text(str(path), unsaved) if unsaved else documents:
            for item in dumps.unpack(document, {}):
                read_into(draft, Field.root(item))
                is_from_server = is_from_server or bool(dig(item.data, "metadata", "resourceVersion"))
    if document is None:
        raise InputError(plain(f"{path}: the inventory is empty"))
    # Unlike JSON, YAML that stops halfway is still valid, and the pods that it lacks would pass for room.
    if is_from_server and document.parsed.yaml is not None and list(document.data) == ["apiVersion", "items"]:
        cause = "the dump seems cut short, since it lacks the `kind: List` that kubectl writes last"
        raise InputError(plain(f"{path}: {cause}; dump it again, or add that line"))


def _with_build(node: Node) -> Node:
    """On Windows the kubelet sets a label whose value a declared node may leave out."""
    if node.labels.get(OS) != "windows" or WINDOWS_BUILD in node.labels:
        return node
    return node._replace(unknown_labels=node.unknown_labels | {WINDOWS_BUILD})


def _finished(draft: Draft, version: Version | None) -> Cluster:
    nodes = tuple(node if node.name in draft.dumped else _with_build(node) for node in draft.nodes.values())
    if any(node.machine for node in nodes):
        from schedlint.inventory.clouds.pools import taint_gke_gpu_nodes

        nodes = taint_gke_gpu_nodes(nodes)
    if draft.dumped and shows_cluster_autoscaler(draft.objects):
        nodes = tuple(node._replace(autoscaled=True) if node.name in draft.dumped else node for node in nodes)
    return Cluster(
        nodes=nodes,
        objects=Objects(draft.objects),
        stored=draft.stored,
        name=draft.name,
        version=version or draft.version,
        node_pools=tuple(draft.node_pools.values()),
        instance_types=instance_types,
        schedulers=None if draft.schedulers is None else tuple(dict.fromkeys((*draft.schedulers, *draft.profiles))),
        profiles=draft.profiles,
        admission_plugins=draft.admission_plugins,
        feature_gates=draft.feature_gates,
        pod_security=draft.pod_security,
        sidecars=draft.sidecars,
        mutations=draft.mutations,
        complete=frozenset(draft.complete),
        dumped=frozenset(draft.dumped),
        doubts=tuple(draft.doubts),
        is_sample=0 < draft.sample_nodes == len(nodes) and not draft.node_pools,
        counted_pools=draft.counted_pools,
        written_pools=draft.written_pools,
        prices=draft.prices,
    )
