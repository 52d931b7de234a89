"""The list of what makes or may make pods, and got no verdict. No choice of rules, ignore or baseline shortens it.

A reader or renderer adds to it with `diagnostics.issue.unchecked(reason, remedy)`, among a document's `issues` or a
source's `broken`.
"""

from collections.abc import Iterable, Iterator

from schedlint.api.pod_makers import may_make_pods, unread_pods
from schedlint.api.reader import Manifest
from schedlint.commands.result import Unchecked
from schedlint.diagnostics.finding import Position, Positions, Skipped
from schedlint.diagnostics.issue import NOT_CHECKED, UNCHECKED, Issue, unchecked
from schedlint.documents.document import DocumentStream
from schedlint.documents.files import readable_text
from schedlint.documents.manifests import CHART_NAME, HELMFILE, KUSTOMIZATION_NAMES, is_helmfile
from schedlint.documents.text import Span, start_of
from schedlint.project.changed_files import ChangedFiles
from schedlint.project.loading import LoadedTarget

_ENCRYPTED = unchecked("it is encrypted with SOPS", "decrypt it, and pipe the result to `schedlint check -`")
_HELMFILE = unchecked(
    "the helmfile's releases are not rendered", "run `helmfile template`, and pipe the result to `schedlint check -`"
)
_MEND = "mend what the reason names"


def unchecked_in(
    loaded: LoadedTarget, unknown: Iterable[tuple[Manifest, Issue]], changed: ChangedFiles
) -> Iterator[Unchecked]:
    """`unknown` has the workloads whose verdict is unknown, each with the reason."""
    target = loaded.target.name
    manifests = {manifest.document: manifest for manifest in loaded.manifests} if loaded.followed.unreached else {}
    for source, stream in loaded.followed.parts:
        # Where nothing came of an app, the app is what goes unchecked.
        app = None if stream.documents or stream.text or not source.deployer else manifests.get(source.deployer)
        for issue, span in _unread_parts(stream):
            if changed.has_file(span.file):
                item = _of_file(issue, span, _kind_of(stream), target)
                yield item._replace(object=app.ref, kind=app.ref.kind) if app else item
    for manifest, issue in _unread_objects(loaded):
        if changed.has(manifest):
            yield _of_object(issue, manifest, target)
    yield from (_of_object(issue, manifest, target) for manifest, issue in unknown)


def helmfiles(skipped: Iterable[Skipped], target: str) -> Iterator[Unchecked]:
    return (_of_file(_HELMFILE, start_of(file), "helmfile", target) for file, reason in skipped if reason == HELMFILE)


def failed_to_render(stream: DocumentStream) -> bool:
    """A loose file that is a template, or has a syntax error, was never to be rendered."""
    faults = (issue for issue, _ in stream.broken if issue.rule == NOT_CHECKED and issue.severity != "note")
    return not (stream.text or stream.documents) and any(faults)


def unread_files(loaded: LoadedTarget) -> frozenset[str]:
    """The files whose objects may be missing from the target. One fault stops a whole chart or kustomization."""
    files = {stream.file for stream in loaded.streams if any(_unread_parts(stream))}
    if any(failed_to_render(stream) or _is_out_of_reach(stream) for stream in loaded.streams):
        files.update(
            file for source in loaded.sources if source.kind != "files" or source.app for file in source.inputs
        )
    return frozenset(files)


def _is_out_of_reach(stream: DocumentStream) -> bool:
    return not (stream.text or stream.documents) and any(issue.rule == UNCHECKED for issue, _ in stream.broken)


def _unread_parts(stream: DocumentStream) -> Iterator[tuple[Issue, Span]]:
    """A failed build counts once, not again for each syntax error that explains it."""
    rules = (NOT_CHECKED,) if failed_to_render(stream) else (NOT_CHECKED, UNCHECKED, "invalid-yaml")
    yield from ((issue, span) for issue, span in stream.broken if issue.rule in rules)
    for document in stream.encrypted:
        hides_kind = document.data["kind"].startswith("ENC[")
        if "spec" in document.data and (hides_kind or may_make_pods(document.data)):
            yield _ENCRYPTED, document.locate(())


def _unread_objects(loaded: LoadedTarget) -> Iterator[tuple[Manifest, Issue]]:
    for manifest in loaded.manifests:
        issue = next((issue for issue in manifest.issues if issue.rule == UNCHECKED), None) if manifest.issues else None
        if not (issue or manifest.is_workload or manifest.children):
            if (unreached := loaded.followed.unreached.get(manifest.document)) is None:
                issue = unread_pods(manifest.document.data, manifest.options.custom_workloads)
            else:
                issue = next(iter(unreached), None)
        if issue:
            yield manifest, issue


def _kind_of(stream: DocumentStream) -> str:
    if not stream.text and is_helmfile(readable_text(stream.file)):
        return "helmfile"
    if stream.file.endswith(CHART_NAME):
        return "chart"
    return "kustomization" if stream.file.endswith(KUSTOMIZATION_NAMES) else "file"


def _of_file(issue: Issue, span: Span, kind: str, target: str) -> Unchecked:
    return Unchecked(None, kind, target, issue.message, _remedy(issue), Positions((Position(*span),)))


def _of_object(issue: Issue, manifest: Manifest, target: str) -> Unchecked:
    positions = Positions(lambda: (Position(*manifest.document.locate(issue.at.path)),))
    return Unchecked(manifest.ref, manifest.ref.kind, target, issue.message, _remedy(issue), positions)


def _remedy(issue: Issue) -> str:
    return "; ".join(issue.fixes) or _MEND
