"""Makes a fix to a rendered object at the line that set the field, and renders a copy to see that it works there."""

import shutil
from collections.abc import Iterator
from os.path import isabs, isfile, realpath, relpath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from schedlint.diagnostics.issue import InputError
from schedlint.documents.document import Document, DocumentStream, Place
from schedlint.documents.editing.diffs import Settings, file_diff, with_settings
from schedlint.documents.editing.editor import differences
from schedlint.documents.edits import with_replacements
from schedlint.documents.fields import dig
from schedlint.effort import MOST_FIXES_RENDERED
from schedlint.kube.changes import FileDiff
from schedlint.kube.refs import FieldPath
from schedlint.project.loading import LoadedTarget, Loader
from schedlint.sources.source import Source
from schedlint.sources.tracing import RenderedDocument


class SourceEditor:
    def __init__(self, loaded: LoadedTarget, loader: Loader) -> None:
        self._loaded, self._loader, self._renders_left = loaded, loader, MOST_FIXES_RENDERED

    def diff(self, document: Document, settings: Settings) -> FileDiff | None:
        """None unless one edit of the user's file changes these fields of this object, and no other object."""
        part = next((part for part in self._loaded.followed.parts if document in part[1].documents), None)
        if not (part and isinstance(document, RenderedDocument) and self._renders_left):
            return None
        source, stream = part
        places = [place for path, _ in settings if (place := _written_at(document, path))]
        if len(places) < len(settings) or len({written for written, _ in places}) > 1:
            return None
        written = places[0][0]
        if type(written) is not Document or not _is_own(written.file, source):
            return None
        diff = file_diff(written, [(path, value) for (_, path), (_, value) in zip(places, settings, strict=True)])
        if diff is None:
            return None
        self._renders_left -= 1
        wanted = [with_settings(one, settings) if one is document else one.data for one in stream.documents]
        try:
            rendered = [one.data for one in self._rendered(source, diff).documents]
        except (OSError, InputError):
            return None
        return diff if len(rendered) == len(wanted) and all(map(_is_alike, rendered, wanted)) else None

    def _rendered(self, source: Source, diff: FileDiff) -> DocumentStream:
        """Each file is copied to its real path below a temporary folder, so that relative paths hold."""
        with TemporaryDirectory(prefix="schedlint-") as name:
            folder, own = realpath(name), set(_own_files(source))

            def copy_of(path: str) -> str:
                return folder + realpath(path)

            for file in own:
                Path(copy_of(file)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy_of(file))
            edited = Path(copy_of(diff.file))
            edited.write_bytes(with_replacements(edited.read_bytes(), diff))
            copy = source._replace(values=tuple(copy_of(file) if file in own else file for file in source.values))
            if not source.remote:
                copy = copy._replace(root=copy_of(source.root), files=tuple(map(copy_of, source.files)))
            if source.app:
                copy = copy._replace(app=source.app._replace(resources=tuple(map(copy_of, source.app.resources))))
            return self._loader.render_beside(copy, self._loaded)


def _own_files(source: Source) -> Iterator[str]:
    return filter(isfile, filter(isabs, source.values) if source.remote else (*source.files, *source.values))


def _is_own(file: str, source: Source) -> bool:
    """The values of a chart's dependency are not the user's."""
    is_vendored = source.kind == "chart" and Path(relpath(file, source.root)).parts[0] == "charts"
    return not is_vendored and realpath(file) in map(realpath, _own_files(source))


def _written_at(document: RenderedDocument, path: FieldPath) -> Place | None:
    """Below the deepest parent that can be traced."""
    for length in range(len(path), 0, -1):
        place = document.origin.place(document.data, path[:length])
        if place and (dig(document.data, *path[:length]) is not None or place[1][-1:] == path[length - 1 : length]):
            return place[0], (*place[1], *path[length:])
    return None


def _is_alike(rendered: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """A chart may make up a password each time, and put its checksum in an annotation."""
    return all("annotations" in path for path, _ in differences(rendered.get("spec"), wanted.get("spec")))
