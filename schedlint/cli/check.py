"""`schedlint check`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from schedlint.cli.main import complain
from schedlint.cli.options import PATH, complete_rules, input_options, peak_option, request_for, survive_option
from schedlint.cli.output import emit, progress_line, refuse_to_overwrite, wants_color
from schedlint.commands import Request, has_staged_input, staged_deleted_files, write_file
from schedlint.diagnostics.issue import SEVERITIES
from schedlint.diagnostics.paths import DEFAULT_BASELINE, STDIN
from schedlint.diagnostics.words import counted, plain
from schedlint.report.formats import FORMATS, render
from schedlint.workers import cores

if TYPE_CHECKING:
    from schedlint.commands.check import CheckResult
    from schedlint.commands.unsafe_fixes import FixPlan

_RULES: dict[str, Any] = {"multiple": True, "metavar": "RULE,...", "shell_complete": complete_rules}


@click.command("check", short_help="Report what will be refused, stay Pending or do nothing.")
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]... | -")
@input_options
@survive_option
@peak_option
@click.option("--select", help="Run only these rules.", **_RULES)
@click.option("--ignore", help="Do not run these rules.", **_RULES)
@click.option("--fail-on", type=click.Choice(SEVERITIES), help="The lowest severity that fails.  [default: warning]")
@click.option(
    "--fail-on-unchecked/--no-fail-on-unchecked",
    default=None,
    help="Also fail if anything that may make pods got no verdict.",
)
@click.option(
    "--since", metavar="REF", help="Judge the change from this branch, tag or commit; only what is new fails."
)
@click.option("--staged", is_flag=True, help="With --since, read what is staged in place of the working tree.")
@click.option("--format", "format_name", type=click.Choice(list(FORMATS)), default="text", show_default=True)
@click.option("--output", "-o", type=PATH, metavar="FILE", help="Write the report to a file.")
@click.option("--verbose", "-v", is_flag=True, help="Also show notes, repeats, skipped and unchecked input.")
@click.option("--baseline", type=PATH, metavar="FILE", help="Leave out the findings that this file records.")
@click.option(
    "--write-baseline",
    type=PATH,
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help=f"Record today's findings, and exit 0.  [default: the baseline in use, or {DEFAULT_BASELINE}]",
)
@click.option("--fix", is_flag=True, help="Make the safe edits, then report what is left.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, also make each finding's first checked fix.")
@click.option("--diff", is_flag=True, help="Print the edits in place of a report, and change nothing.")
@click.option(
    "--staged-deletions", is_flag=True, help="PATHs are a commit: mind what it deletes and what is beside them."
)
@click.option(
    "--jobs", "-j", type=click.IntRange(1), default=cores, metavar="N", help="Processes.  [default: all cores]"
)
@click.pass_context
def command(
    context: click.Context,
    /,
    paths: tuple[str, ...],
    format_name: str,
    output: str | None,
    verbose: bool,
    write_baseline: str | None,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    staged_deletions: bool,
    **inputs: Any,
) -> None:
    """Check manifests, kustomizations and charts: those below PATH, or piped to -.

    Exits with 0 when clean, 1 for findings at or above --fail-on or if nothing rendered, and 2 if it could not run.
    """
    if output in (*FORMATS, "yaml"):  # as -o means to kubectl
        raise click.UsageError(f"--output names a file, and --format the format; for a file, write ./{output}")
    if unsafe_fixes and not (fix or diff):
        raise click.UsageError("--unsafe-fixes needs --fix, or --diff to preview it")
    fix = fix and not (unsafe_fixes and diff)
    if diff and (fix or write_baseline is not None):
        raise click.UsageError("--diff changes nothing, so it goes with neither --fix nor --write-baseline")
    if (fix or diff) and STDIN in paths:
        raise click.UsageError("--fix and --diff need files, not standard input")
    if inputs["since"] is not None and (write_baseline is not None or staged_deletions):
        raise click.UsageError("--since goes with neither --write-baseline nor --staged-deletions")
    if inputs["staged"] and (inputs["since"] is None or fix or diff):
        raise click.UsageError("--staged needs --since, and goes with neither --fix nor --diff")
    if inputs["staged"] and inputs["since"] == "HEAD" and format_name == "text" and not has_staged_input():
        return
    request = request_for(paths, uses_baseline=write_baseline is None, wants_edits=fix or diff, **inputs)
    if staged_deletions:
        request = request._replace(deleted=staged_deleted_files(), is_commit=True)
        if not (request.paths or request.deleted):
            return
    result = _fix(request, unsafe_fixes) if fix else _run(request)
    report = result.report
    refuse_to_overwrite(output, result)
    if diff:
        status = _print_diff(request, result, output, unsafe_fixes)
    elif write_baseline is not None:
        status = _write_baseline(result, write_baseline)
    else:
        text = render(format_name, report, verbose=verbose, color=wants_color(output))
        emit(text, output, is_for_reading=format_name == "text")
        status = report.exit_status
    for error in report.internal_errors:
        complain(f"error: {error}" + (f"\n{error.traceback}" if verbose else ""))
    if report.internal_errors:
        complain("This is a bug in schedlint; please report it, with what --verbose prints.")
    context.exit(report.exit_status if report.internal_errors or report.nothing_rendered else status)


def _run(request: Request) -> CheckResult:
    from schedlint.commands.check import run_check

    with progress_line():
        if request.since is not None:
            from schedlint.commands.since.run import run_since

            return run_since(request)
        return run_check(request)


def _fix(request: Request, is_unsafe: bool) -> CheckResult:
    """An object that is no longer refused is simulated, so the check runs again."""
    from schedlint.commands.fix.safe import rewrites

    result = _run(request)
    while pending := rewrites(target.edits for target in result.targets):
        for rewrite in pending:
            write_file(rewrite.file, rewrite.after)
            complain(f"{rewrite.file}: quoted {counted(rewrite.edits, 'value')}")
        result = _run(request)
    if not is_unsafe:
        return result
    from schedlint.commands.unsafe_fixes import plan_fixes

    plan = plan_fixes(request, result, _run)
    for rewrite in plan.rewrites:
        write_file(rewrite.file, rewrite.after)
    _tell_of(plan)
    return _run(request) if plan.rewrites else result


def _print_diff(request: Request, result: CheckResult, output: str | None, is_unsafe: bool) -> int:
    from schedlint.commands.fix.safe import rewrites, unified_diff

    if is_unsafe:
        from schedlint.commands.unsafe_fixes import plan_fixes

        _tell_of(plan := plan_fixes(request, result, _run))
        pending = plan.rewrites
    else:
        pending = rewrites(target.edits for target in result.targets)
    emit("".join(line for rewrite in pending for line in unified_diff(rewrite)), output)
    complain(f"--fix{' --unsafe-fixes' if is_unsafe else ''} would change {counted(len(pending), 'file')}")
    return int(bool(pending))


def _tell_of(plan: FixPlan) -> None:
    from schedlint.report.fixes import fix_sentence

    for finding in plan.made:
        change = finding.changes[0]
        files = ", ".join(diff.file for diff in change.diffs)
        reminder = "; do the same in the cluster itself" if change.add_nodes else ""
        complain(plain(f"{files}: for {finding.object}, {fix_sentence(change)}{reminder}"))
    for finding, reason in plan.left:
        complain(plain(f"left {finding.rule} of {finding.object} in {finding.file}: {reason}"))


def _write_baseline(result: CheckResult, file: str | None) -> int:
    from schedlint.commands.write_baseline import write_baseline

    if not result.report.internal_errors:
        for message in write_baseline(file, *result):
            complain(message)
    return 0
