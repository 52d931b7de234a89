"""Bounds on input, and why some text gave no value. Messages never quote a value, since it may be a Secret's."""

import re

# Each is well above real use. docs/limits.md lists them.
MAX_FILE_BYTES = 2**30
MAX_INVENTORY_BYTES = 4 * 2**30
MAX_PIPE_BYTES_KEPT = 64 * 2**20
MAX_NESTING = 200
MAX_ALIAS_VALUES = 500_000
MAX_RENDERED_BYTES = 256 * 2**20
MAX_APPS = 10_000
MAX_APP_DEPTH = 10
RENDER_SECONDS = 60.0
FETCH_SECONDS = 300.0
MAX_FETCHED_BYTES = 256 * 2**20
MAX_ARCHIVE_FILES = 50_000


class Unreadable(Exception):
    """Text that kubectl refuses too. `offset` counts characters."""

    def __init__(self, message: str, offset: int = 0, fix: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.fix = fix


class NotRead(Unreadable):
    """Text that was not read, although kubectl may accept it."""


class Template(NotRead):
    """Text that another program has to render first."""


def merge_conflict(text: str) -> Unreadable | None:
    """The first marker that git left in the text."""
    marker = re.search(r"(?m)^(?:<{7}|>{7}|\|{7})(?: |$)", text) or re.search(r"(?m)^={7}$", text)
    if marker is None:
        return None
    return Unreadable("a merge conflict's marker is not YAML", marker.start(), "resolve the conflict")


def too_large(limit: int) -> NotRead:
    return NotRead(f"is larger than the limit of {limit // 2**30} GiB for a file")


def too_deep(offset: int) -> NotRead:
    return NotRead(f"values are nested deeper than the limit of {MAX_NESTING} levels", offset)
