"""Given only some of a target's files, a run reports what involves them."""

from __future__ import annotations

from functools import cache
from os.path import realpath

from schedlint.engine.entries import Entry
from schedlint.engine.loading import Loaded
from schedlint.engine.targets import EMPTY


class Focus:
    """A file that gives no object of its own, such as a patch or a values file, may bear on any: all is reported."""

    def __init__(self, loaded: Loaded) -> None:
        self._real = cache(realpath)
        self._files = loaded.target.focus
        if self._files is not None:
            accounted = {entry.document.file for entry in loaded.entries}
            accounted.update(source.file for source in loaded.sources if source.source)
            loose = {file for unit in loaded.target.units if unit.kind == "files" for file in unit.files}
            accounted.update(each.file for each in loaded.sources if each.file in loose and each.skipped != EMPTY)
            if not self._files <= set(map(self._real, accounted)):
                self._files = None

    def has_file(self, file: str) -> bool:
        return self._files is None or self._real(file) in self._files

    def has(self, entry: Entry) -> bool:
        return self.has_file(entry.document.file)
