"""What action.yml runs: perhaps a fetch, then one check, written as a log, annotations, a job summary and SARIF."""

import os
import sys
import traceback
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import cast

from schedlint.commands import Request, write_file
from schedlint.commands.api import check
from schedlint.commands.fetch import cache_folder, fetch, summary
from schedlint.commands.result import Report
from schedlint.diagnostics.issue import InputError, Severity
from schedlint.diagnostics.words import plain
from schedlint.report import github, markdown
from schedlint.report.formats import Options, render
from schedlint.workers import cores

_COULD_NOT_RUN = 2


def main(step: str = "check") -> int:
    try:
        return {"cache": _name_cache, "fetch": _fetch, "check": _run}[step]()
    except InputError as error:
        reason = str(error)
    except Exception:  # Python's own status for this, 1, would read as "there are findings"
        reason = f"{traceback.format_exc()}This is a bug in schedlint; please report it."
    _annotate_error(reason)
    _append("GITHUB_STEP_SUMMARY", markdown.could_not_run(reason))
    return _COULD_NOT_RUN


def _name_cache() -> int:
    _append("GITHUB_OUTPUT", f"cache={cache_folder()}\n")
    return 0


def _fetch() -> int:
    """What could not be fetched is a warning here, and unchecked in the report."""
    if not _switch("fetch"):
        return 0
    request = Request(
        tuple(_lines("paths")),
        config=_input("config"),
        inventory=tuple(_lines("inventory")),
        targets=tuple(_lines("target")),
        namespace=_input("namespace"),
        kubernetes_version=_input("kubernetes-version"),
        jobs=cores(),
        cache=False,  # the folder is saved for other jobs next, and a render may hold a Secret's data
    )
    results = []
    for fetched in fetch(request):
        results.append(fetched)
        line = plain(str(fetched))
        warning = github.command("warning", line, {"title": "schedlint"})
        _print(f"{warning}\n" if fetched.failure else _without_commands(f"{line}\n"))
    _print(f"{summary(results)}\n")
    _append("GITHUB_OUTPUT", f"fetched={sum(fetched.is_new for fetched in results)}\n")
    return 0


def _run() -> int:
    verbose, sarif_file = bool(_switch("verbose")), _input("sarif-file")
    if sarif_file and not sarif_file.endswith((".sarif", ".sarif.json")):
        raise InputError(f"sarif-file: {sarif_file} must end in .sarif or .sarif.json")
    report = _check()
    _print(_without_commands(render("text", report, verbose=verbose, color=not os.environ.get("NO_COLOR"))))
    _print(render("github", report, verbose=verbose))
    for error in report.internal_errors:
        _annotate_error(str(error))
    _append("GITHUB_STEP_SUMMARY", markdown.render(report, Options(verbose)))
    counts = Counter(finding.severity for finding in report.distinct(notes=False))
    _append("GITHUB_OUTPUT", f"errors={counts['error']}\nwarnings={counts['warning']}\n")
    if sarif_file:
        write_file(sarif_file, render("sarif", report, verbose=verbose).encode())
    return report.exit_status


def _check() -> Report:
    return check(
        _lines("paths"),
        inventory=_lines("inventory"),
        config=_input("config"),
        targets=_lines("target"),
        namespace=_input("namespace"),
        kubernetes_version=_input("kubernetes-version"),
        survive=_lines("survive"),
        peak=_switch("peak"),
        select=_lines("select"),
        ignore=_lines("ignore"),
        fail_on=cast("Severity | None", _input("fail-on")),
        fail_on_unchecked=_switch("fail-on-unchecked"),
        baseline=_input("baseline"),
        allow_remote=_switch("allow-remote"),
        since=_input("since"),
        jobs=cores(),
    )


def _input(name: str) -> str | None:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip() or None


def _lines(name: str) -> list[str]:
    return [line.strip() for line in (_input(name) or "").splitlines() if line.strip()]


def _switch(name: str) -> bool | None:
    """None for an input that is not set, which leaves it to the configuration."""
    if (value := _input(name)) is None:
        return None
    if value.lower() not in ("true", "false"):
        raise InputError(f"{name}: expected true or false, found {value}")
    return value.lower() == "true"


def _without_commands(text: str) -> str:
    """The runner obeys `##[name]` anywhere in a line. No text can hold its own hash, and so end the pause."""
    token = sha256(text.encode()).hexdigest()
    return f"::stop-commands::{token}\n{text}::{token}::\n"


def _annotate_error(message: str) -> None:
    _print(github.command("error", "\n".join(map(plain, message.splitlines())), {"title": "schedlint"}) + "\n")


def _print(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _append(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with Path(file).open("ab") as stream:
            stream.write(text.encode())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
