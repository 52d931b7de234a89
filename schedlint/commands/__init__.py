"""A module for each command: from a request to a typed result. Those that take long to import are not named here."""

from typing import BinaryIO

from schedlint.diagnostics.issue import InputError
from schedlint.project.request import Request

__all__ = ["Request", "has_staged_input", "read_standard_input", "staged_deleted_files", "write_file"]


def write_file(file: str, data: bytes) -> None:
    """The file has either its old content or the new. Raises InputError."""
    from schedlint.documents.edits import write_atomically

    write_atomically(file, data)


def read_standard_input(stream: BinaryIO) -> bytes:
    """Raises InputError."""
    from schedlint.documents.faults import NotRead
    from schedlint.documents.files import read_stream

    try:
        return read_stream(stream)
    except NotRead as fault:
        raise InputError(f"standard input {fault.message}") from None


def staged_deleted_files() -> tuple[str, ...]:
    from schedlint.project.git import staged_deletions

    return staged_deletions()


def has_staged_input() -> bool:
    from schedlint.project import git

    return git.has_staged_input()
