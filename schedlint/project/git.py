"""What git knows of a repository's files.

No text of the repository becomes an argument. The commands run no hook, filter or file monitor, and fetch nothing.
"""

import os
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from shlex import quote
from tempfile import TemporaryFile
from typing import IO

from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import is_within
from schedlint.diagnostics.words import quoted
from schedlint.sources.programs import GIT_HOOK_VARIABLES

_PATTERNS = ("*.yaml", "*.yml", "*.json", "*.tpl", "*Kustomization")
_LINK, _SUBMODULE = b"120000", b"160000"
_UNSHALLOW = (
    "this clone is shallow, so run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "
    "or give actions/checkout `fetch-depth: 0`"
)


def staged_deletions() -> tuple[str, ...]:
    """pre-commit tells a hook nothing of what a commit deletes, though its loss may strand a pod."""
    return _staged("--staged-deletions", "--relative", "--diff-filter=D", "--", *_PATTERNS)


def has_staged_input() -> bool:
    """Whether the staged commit touches a file that may be read, anywhere in the repository."""
    return bool(_staged("--staged", "--", *(f":/{pattern}" for pattern in _PATTERNS)))


def _staged(option: str, *arguments: str) -> tuple[str, ...]:
    try:
        names = _git(os.environ, ["diff", "--cached", "--name-only", "--no-renames", "-z", *arguments])
    except OSError as error:
        raise InputError(f"{option}: git could not be run: {error.strerror}") from None
    except subprocess.CalledProcessError:
        raise InputError(f"{option}: git could not list the staged files; is this a repository?") from None
    return tuple(filter(None, os.fsdecode(names).split("\0")))


def base_commit(repository: str, ref: str) -> str | None:
    """The commit that `ref` names, or for a branch its merge base with HEAD. None for what precedes a first commit."""

    def ask(*arguments: str) -> str:
        try:
            return os.fsdecode(_git(_outside_hook(), ["-C", repository, *arguments])).strip()
        except OSError as error:
            raise InputError(f"--since: git could not be run: {error.strerror}") from None
        except subprocess.CalledProcessError:
            return ""

    def resolved(name: str, *options: str) -> str:
        return ask("rev-parse", "--verify", "--quiet", *options, "--end-of-options", name)

    if not ref or ref.startswith(("-", "^")) or not ref.isprintable():
        raise InputError(f"--since: {quoted(ref)} is not a branch, tag or commit")
    if not (shallow := ask("rev-parse", "--is-shallow-repository")):
        raise InputError(f"--since: git cannot read the repository {repository}; `git status` there says why")
    if not (commit := resolved(f"{ref}^{{commit}}")):
        is_before_first = ref in ("HEAD^", "HEAD^1", "HEAD~", "HEAD~1") and shallow == "false"
        if ref in ("HEAD", "0" * 40) or is_before_first:  # forges give zeros for what precedes a first push
            return None
        if resolved(f"origin/{ref}^{{commit}}"):
            raise InputError(f'--since: git does not know {quoted(ref)}; did you mean "origin/{ref}"?')
        name = ref.removeprefix("origin/")
        wanted = name if name == ref else f"{name}:refs/remotes/{ref}"
        remedy = _UNSHALLOW if shallow == "true" else f"check its spelling, or run `git fetch origin {quote(wanted)}`"
        raise InputError(f"--since: git does not know {quoted(ref)}; {remedy}")
    if not resolved(ref, "--symbolic-full-name").startswith(("refs/heads/", "refs/remotes/")):
        return commit
    if not (base := ask("merge-base", commit, "HEAD")):
        remedy = _UNSHALLOW if shallow == "true" else f"to compare with its last commit, give {commit[:12]}"
        raise InputError(f"--since: {quoted(ref)} and HEAD have no commit in common; {remedy}")
    return base


def export(
    repository: str, revision: str | None, folder: Path, is_wanted: Callable[[str], bool] | None = None
) -> list[str] | None:
    """Writes a revision below `folder` as it is stored, and names its regular files. None if git cannot give them.

    No revision means the index. `is_wanted` is asked with each regular file's path in the working tree; without it,
    links and the submodules that are checked out are written too. The working tree and the index are not touched.
    """
    try:
        entries = _entries(repository, revision)
        if is_wanted:
            entries = [
                (mode, blob, path)
                for mode, blob, path in entries
                if mode.startswith(b"100") and is_wanted(os.path.join(repository, path))
            ]
        # With all folders made first, no link can take a folder's place, and lead a later file out of the export.
        for parent in {".git", *(path if mode == _SUBMODULE else os.path.dirname(path) for mode, _, path in entries)}:
            (folder / parent).mkdir(parents=True, exist_ok=True)  # Flux's and Argo CD's paths start beside .git
        files = _write(repository, [entry for entry in entries if entry[0] != _SUBMODULE], folder)
        for mode, commit, path in entries:
            if mode == _SUBMODULE and Path(repository, path, ".git").exists():
                if any((folder / path).iterdir()):
                    return None
                if (inner := export(os.path.join(repository, path), commit.decode(), folder / path)) is None:
                    return None
                files += (f"{path}/{file}" for file in inner)
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
    return files


def _entries(repository: str, revision: str | None) -> list[tuple[bytes, bytes, str]]:
    """Each file's mode, object and path, without the names that git itself would not check out."""
    if revision is None:  # a hook is told which index is being committed
        listing = _git(os.environ, ["-C", repository, "ls-files", "--stage", "-z"])
    else:
        listing = _git(_outside_hook(), ["-C", repository, "ls-tree", "-r", "-z", "--end-of-options", revision])
    entries = []
    for line in listing.split(b"\0")[:-1]:
        head, name = line.split(b"\t", 1)
        fields, path = head.split(), os.fsdecode(name)
        if {"", "..", ".git"}.isdisjoint(path.replace(os.sep, "/").split("/")):
            entries.append((fields[0], fields[1 if revision is None else 2], path))
    return entries


def _write(repository: str, entries: list[tuple[bytes, bytes, str]], folder: Path) -> list[str]:
    """Nothing is written twice, and so nothing through a link."""
    files = []
    with TemporaryFile() as blobs:
        wanted = b"".join(blob + b"\n" for _, blob, _ in entries)
        _git(_outside_hook(), ["-C", repository, "cat-file", "--batch"], wanted, blobs)
        blobs.seek(0)
        for mode, _, path in entries:
            _, _, size = blobs.readline().split()  # a ValueError for a blob that a partial clone lacks
            data = blobs.read(int(size) + 1)[:-1]
            if mode == _LINK:
                aim = os.path.normpath(os.path.join(repository, os.path.dirname(path), os.fsdecode(data)))
                is_inside = is_within(aim, repository)
                (folder / path).symlink_to(folder / os.path.relpath(aim, repository) if is_inside else aim)
            else:
                with open(os.path.join(folder, path), "xb") as file:
                    file.write(data)
                files.append(path)
    return files


def _outside_hook() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in GIT_HOOK_VARIABLES}


def _git(
    environment: Mapping[str, str], arguments: list[str], stdin: bytes = b"", stdout: IO[bytes] | int = subprocess.PIPE
) -> bytes:
    command = ["git", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", *arguments]
    offline = {**environment, "GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
    return subprocess.run(
        command, input=stdin, stdout=stdout, stderr=subprocess.DEVNULL, env=offline, check=True
    ).stdout
