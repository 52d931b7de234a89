"""pre-commit passes a hook no file that the commit deletes, though its loss may strand a pod."""

from __future__ import annotations

import os
import subprocess

from schedlint.kube.problem import InputError

_COMMAND = ("git", "diff", "--cached", "--name-only", "--relative", "--no-renames", "--diff-filter=D", "-z")
_SUFFIXES = (".yaml", ".yml", ".json", ".tpl", "Kustomization")


def staged_deletions() -> tuple[str, ...]:
    try:
        done = subprocess.run(_COMMAND, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except OSError as error:
        raise InputError(f"--staged-deletions: git could not be run: {error.strerror}") from None
    if done.returncode:
        raise InputError("--staged-deletions: git could not list the staged files; is this a repository?")
    return tuple(file for file in os.fsdecode(done.stdout).split("\0") if file.endswith(_SUFFIXES))
