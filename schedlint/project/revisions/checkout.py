"""A revision in a temporary folder, where a run finds every file under the name that it has in the working tree."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os.path import abspath, basename, dirname, isabs, isdir, join, lexists, realpath, relpath
from pathlib import Path

from schedlint.diagnostics.paths import absolute, is_within
from schedlint.documents.files import readable_text
from schedlint.progress import Phase
from schedlint.project.changed_files import copy_of
from schedlint.project.config import Config
from schedlint.project.git import export
from schedlint.project.request import Request
from schedlint.sources.gitops.folders import remote_names


class RevisionCopy:
    """`files` are the revision's, from the root; None if git cannot give them. No revision is the index."""

    def __init__(self, repository: str, revision: str | None, folder: str) -> None:
        self._repository, self._folder = repository, folder
        self.root, self._start = copy_of(repository, folder), copy_of(os.curdir, folder)
        with Phase("copying files from git"):
            self.files = export(repository, revision, Path(self.root))
        if self.files is not None:
            remotes = "".join(f"url = {name}\n" for name in remote_names(repository))
            Path(self.root, ".git", "config").write_text(remotes, encoding="utf-8")
            self._lend_chart_dependencies(self.files)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Makes the copy of the working directory the working directory."""
        outer = Path.cwd()
        if self._has_room_for(self._start):
            Path(self._start).mkdir(parents=True, exist_ok=True)
        os.chdir(self._start)
        try:
            yield
        finally:
            os.chdir(outer)

    def path_of(self, shown: str) -> str:
        return join(self._start, shown)

    def lend_settings(self, request: Request, config: Config) -> None:
        """Settings that the revision lacks are as they are today: a capture that git ignores, or a first config."""
        inventories = (file for target in (config.defaults, *config.targets) for file in target.inventory)
        own = (config.file, config.baseline, request.baseline, *config.policies, *config.mirrors.values())
        outside = (
            path
            for target in config.targets
            for path in (*target.paths, *target.values)
            if not is_within(absolute(path), self._repository)
        )
        self.lend(filter(None, (*request.inventory, *inventories, *own, *outside)))

    def lend(self, paths: Iterable[str]) -> None:
        for path in paths:
            if self._has_room_for(copy := copy_of(path, self._folder)):
                Path(copy).parent.mkdir(parents=True, exist_ok=True)
                Path(copy).symlink_to(abspath(path))

    def _has_room_for(self, copy: str) -> bool:
        """A link among its folders may lead out of the copy."""
        return not lexists(copy) and is_within(realpath(copy), self._folder)

    def _lend_chart_dependencies(self, files: Iterable[str]) -> None:
        """Git mostly ignores the archives that `helm dependency build` downloads. They hold while the lock does."""
        for chart in (dirname(file) for file in files if basename(file) == "Chart.yaml"):
            today, copy = join(self._repository, chart), join(self.root, chart)
            is_same = readable_text(join(today, "Chart.lock")) == readable_text(join(copy, "Chart.lock"))
            if is_same and isdir(join(today, "charts")) and not any(Path(copy, "charts").glob("*.tgz")):
                for archive in Path(today, "charts").glob("*.tgz"):
                    if not archive.is_symlink() and self._has_room_for(lent := join(copy, "charts", archive.name)):
                        Path(lent).parent.mkdir(exist_ok=True)
                        shutil.copyfile(archive, lent)


def portable(request: Request, repository: str) -> Request:
    """The request with the repository's files named from the working directory, so that it holds in a checkout."""

    def named(path: str) -> str:
        return relpath(absolute(path)) if isabs(path) and is_within(absolute(path), repository) else path

    return request._replace(
        paths=tuple(map(named, request.paths)),
        inventory=tuple(map(named, request.inventory)),
        config=request.config and named(request.config),
        baseline=request.baseline and named(request.baseline),
    )
