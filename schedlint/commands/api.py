"""`schedlint.check`."""

import os
from collections.abc import Iterable

from schedlint.commands.check import run_check
from schedlint.commands.result import Report
from schedlint.diagnostics.issue import SEVERITIES, InputError, Severity
from schedlint.diagnostics.paths import STDIN
from schedlint.documents.files import StrPath
from schedlint.project.request import Request


def check(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    text: str | bytes | None = None,
    inventory: StrPath | Iterable[StrPath] = (),
    config: StrPath | None = None,
    targets: str | Iterable[str] = (),
    namespace: str | None = None,
    kubernetes_version: str | None = None,
    survive: str | Iterable[str] = (),
    peak: bool | None = None,
    select: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    fail_on: Severity | None = None,
    fail_on_unchecked: bool | None = None,
    baseline: StrPath | None = None,
    allow_remote: bool | None = None,
    since: str | None = None,
    jobs: int = 1,
    cache: bool = True,
) -> Report:
    """Check manifests as `schedlint check` does. Each argument is the option of that name.

    `text` holds manifests, as standard input would. With neither it nor `paths`, the working directory is checked.
    None leaves `peak`, `fail_on_unchecked` and `allow_remote` to the configuration, and False overrides it.
    `cache=False` is `--no-cache`.
    `jobs` above 1 forks the process, and `since` changes its working directory for a while, so neither suits threads.
    Raises InputError where the command could not run.
    """
    if fail_on not in (None, *SEVERITIES):
        raise InputError(f"fail_on: expected one of {', '.join(SEVERITIES)}, found {fail_on!r}")
    request = Request(
        paths=_strings(paths) if text is None else (*_strings(paths), STDIN),
        stdin=text.encode(errors="replace") if isinstance(text, str) else text or b"",
        inventory=_strings(inventory),
        config=None if config is None else os.fspath(config),
        targets=_strings(targets),
        namespace=namespace,
        kubernetes_version=kubernetes_version,
        survive=_strings(survive),
        peak=peak,
        select=_strings(select),
        ignore=_strings(ignore),
        fail_on=fail_on,
        fail_on_unchecked=fail_on_unchecked,
        baseline=None if baseline is None else os.fspath(baseline),
        allow_remote=allow_remote,
        since=since,
        jobs=jobs,
        cache=cache,
    )
    if since is not None:
        from schedlint.commands.since.run import run_since

        return run_since(request).report
    return run_check(request).report


def _strings(value: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    return (os.fspath(value),) if isinstance(value, str | os.PathLike) else tuple(os.fspath(path) for path in value)
