"""Which files and lines differ between a checkout and the working directory."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from filecmp import cmp
from os.path import basename, join, lexists, relpath

from schedlint.documents.files import readable_text
from schedlint.project.revisions.checkout import RevisionCopy

_LEAST_LIKENESS = 0.5  # git's own threshold for a rename
_MOST_PAIRS = 250_000


class RevisionDiff:
    """`renamed` gives the earlier name of each of today's `files` that seems to have been moved."""

    def __init__(self, base: RevisionCopy, repository: str, files: Iterable[str]) -> None:
        self._base, self._same = base, dict[str, bool]()
        self.gone = {relpath(path) for file in base.files or () if not lexists(path := join(repository, file))}
        added = [file for file in dict.fromkeys(files) if self.gone and not lexists(base.path_of(file))]
        self.renamed = self._renames(added) if added else {}

    def is_same(self, file: str) -> bool:
        if file not in self._same:
            try:
                self._same[file] = cmp(file, self._base.path_of(file), shallow=False)  # False unless both are files
            except (OSError, ValueError):
                self._same[file] = False
        return self._same[file]

    def hunks(self, file: str) -> list[range]:
        """The runs of lines that the change touched, counted from 1. A deletion touches the line above it."""
        if self.is_same(file):
            return []
        old = readable_text(self._base.path_of(self.renamed.get(file, file))).splitlines()
        steps = SequenceMatcher(None, old, readable_text(file).splitlines()).get_opcodes()
        return [
            range(start + 1, end + 1) if end > start else range(max(start, 1), max(start, 1) + 1)
            for tag, _, _, start, end in steps
            if tag != "equal"
        ]

    def _renames(self, added: list[str]) -> dict[str, str]:
        """Git is not asked, since it sees only what is staged, and would run the repository's filters for the rest."""
        old = {file: frozenset(readable_text(self._base.path_of(file)).splitlines()) for file in sorted(self.gone)}
        new = {file: frozenset(readable_text(file).splitlines()) for file in added}
        by_text = {(basename(file), lines): file for file, lines in old.items()}
        renamed = {file: by_text.pop(key) for file, lines in new.items() if (key := (basename(file), lines)) in by_text}
        left, taken = [file for file in new if file not in renamed and new[file]], set(renamed.values())
        if len(left) * (len(old) - len(taken)) > _MOST_PAIRS:
            return renamed
        pairs = (
            (len(new[file] & lines) / max(len(new[file]), len(lines)), file, earlier)
            for earlier, lines in old.items()
            if earlier not in taken
            for file in left
        )
        for _, file, earlier in sorted((pair for pair in pairs if pair[0] >= _LEAST_LIKENESS), reverse=True):
            if file not in renamed and earlier not in taken:
                renamed[file] = earlier
                taken.add(earlier)
        return renamed
