"""What a run is asked for. Each field is an option of `schedlint check`, and overrides the configuration."""

from collections.abc import Mapping
from typing import NamedTuple

from schedlint.diagnostics.issue import Severity
from schedlint.kube.refs import NOTHING


class Request(NamedTuple):
    """What a command is given."""

    paths: tuple[str, ...] = ()
    config: str | None = None
    inventory: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    namespace: str | None = None
    kubernetes_version: str | None = None
    allow_remote: bool | None = None
    cache: bool = True  # whether the render cache is read and written
    survive: tuple[str, ...] = ()
    peak: bool | None = None
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    fail_on: Severity | None = None
    fail_on_unchecked: bool | None = None
    baseline: str | None = None
    since: str | None = None
    staged: bool = False  # with `since`: the index is read in place of the working tree
    uses_baseline: bool = True
    wants_edits: bool = False  # for --fix and --diff
    unsaved: Mapping[str, bytes] = NOTHING  # by real path, what plain files and inventories are taken to hold
    jobs: int = 1
    stdin: bytes = b""  # what the path `-` stands for
    deleted: tuple[str, ...] = ()  # files that are known to be gone
    is_commit: bool = False  # whether the paths are only what changed, and not all that is applied
