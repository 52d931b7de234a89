"""Lists the YAML and JSON files below a folder, less what .gitignore and the exclude patterns rule out."""

import os
import re
from collections.abc import Mapping, Sequence
from os.path import abspath, basename, isfile, join, normpath, realpath, relpath
from typing import Any, NamedTuple

from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import is_within, repository_root, resolve, upward
from schedlint.documents.files import readable_text
from schedlint.documents.manifests import BUILD_FILE_NAMES

_SUFFIXES = (".yaml", ".yml", ".json")
_NEVER_ENTERED = (".git", "node_modules")


class Patterns(NamedTuple):
    """Patterns in .gitignore's syntax, and the absolute folder that they are relative to."""

    folder: str
    spec: Any

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the absolute path is ruled out, False if it is let back in, None if no pattern matches."""
        inner = path[len(self.folder) :].lstrip(os.sep) if is_within(path, self.folder) else relpath(path, self.folder)
        included = self.spec.check_file(f"{inner}/" if is_folder else inner).include if inner else None
        return None if included is None else bool(included)


def exclude_patterns(globs: Sequence[str], folder: str) -> list[Patterns]:
    if not globs:
        return []
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(glob.removeprefix(".") if glob.startswith("./") else glob for glob in globs)
    except ValueError as error:
        raise InputError(f"exclude: {error}") from None
    return [Patterns(abspath(folder), spec)]


def _gitignore(folder: str) -> list[Patterns]:
    file = join(folder, ".gitignore")
    return ignore_patterns(readable_text(file), folder) if isfile(file) else []


def ignore_patterns(text: str, folder: str) -> list[Patterns]:
    if not text:
        return []
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.split("\n"):
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except (ValueError, re.error):
            continue  # git passes over a malformed line too
    return [Patterns(abspath(folder), GitIgnoreSpec(patterns))]


def rules_out(patterns: Sequence[Patterns], path: str, is_folder: bool) -> bool:
    for nearest in reversed(patterns):
        if (verdict := nearest.verdict(path, is_folder)) is not None:
            return bool(verdict)
    return False


def _is_read(name: str, folder: str) -> bool:
    if name.endswith(".gotmpl"):
        return name.startswith("helmfile") or folder.endswith("helmfile.d")
    return name.lower().endswith(_SUFFIXES) or name in BUILD_FILE_NAMES


class Listing:
    """`files` maps each real path to the path that is shown, so a file that is reached twice counts once."""

    def __init__(self, exclude: Sequence[Patterns] = ()) -> None:
        self.files: dict[str, str] = {}
        self.skipped: dict[str, str] = {}
        # Those with a kustomization or a chart, and those files. A file that is named by itself adds none.
        self.build_folders: dict[str, list[str]] = {}
        self.detours: set[str] = set()  # the names of links, and of folders that were passed over
        self._exclude = exclude

    def add_file(self, file: str) -> None:
        """A file that was named is taken whatever its suffix, and even if git ignores it."""
        if rules_out(self._exclude, abspath(file), is_folder=False):
            self.skipped[file] = "excluded by the configuration"
        else:
            self.files.setdefault(realpath(file), file)

    def add_folder(self, top: str) -> None:
        above = list(upward(top))[:0:-1] if repository_root(top) else []
        inherited = [patterns for folder in above for patterns in _gitignore(folder)]
        if rules_out(inherited, abspath(top), is_folder=True):
            inherited = []  # it was asked for by name, as build output often is
        # Each folder as it is shown, then its absolute and real paths, which end in a separator.
        pending = [(top, join(abspath(top), ""), join(realpath(top), ""), inherited)]
        is_plain = normpath(top) == top and os.pardir not in top
        while pending:
            folder, absolute, real, ignored = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(folder)}
            except OSError:
                self.files[realpath(folder)] = folder  # reading it gives the finding that says why
                continue
            ignored = ignored + _gitignore(folder) if ".gitignore" in entries else ignored
            shown = "" if folder == "." else folder if folder.endswith(os.sep) else folder + os.sep
            for name in reversed(self._add_entries(entries, folder, shown, absolute, real, ignored)):
                inner = shown + name if is_plain else resolve(folder, name)
                inner_absolute = f"{absolute}{name}{os.sep}" if is_plain else join(abspath(inner), "")
                pending.append((inner, inner_absolute, f"{real}{name}{os.sep}", ignored))

    def _add_entries(
        self,
        entries: Mapping[str, os.DirEntry[str]],
        folder: str,
        shown: str,
        absolute: str,
        real: str,
        ignored: Sequence[Patterns],
    ) -> list[str]:
        """Returns the names of the folders to enter."""
        folders, has_patterns = [], bool(ignored or self._exclude)
        for name in sorted(entries):
            entry = entries[name]
            is_link = entry.is_symlink()
            is_folder = os.path.isdir(entry) if is_link else entry.is_dir()
            is_left_out = name in _NEVER_ENTERED or not (is_folder or _is_read(name, folder))
            if has_patterns and not is_left_out:
                path = absolute + name
                is_left_out = rules_out(ignored, path, is_folder) or rules_out(self._exclude, path, is_folder)
            if is_link or (is_left_out and is_folder):
                self.detours.add(name)
            elif is_left_out and name in BUILD_FILE_NAMES:
                self.detours.add(basename(real[:-1]))
            if is_left_out:
                continue
            if name in BUILD_FILE_NAMES:
                self.build_folders.setdefault(folder, []).append(real + name)
            if is_folder and is_link:
                self.skipped[shown + name] = "a link to a folder, which is entered only when named"
            elif is_folder:
                folders.append(name)
            elif is_link and (isfile(entry) or not os.path.exists(entry)):
                self.files.setdefault(realpath(entry), shown + name)
            elif entry.is_file():
                self.files[real + name] = shown + name
            else:
                self.skipped[shown + name] = "not a regular file"
        return folders
