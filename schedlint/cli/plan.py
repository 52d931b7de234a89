"""`schedlint plan`: the fewest nodes that each pool needs."""

import json
from typing import Any

import click

from schedlint.cli.main import complain
from schedlint.cli.options import PATH, complete_rules, input_options, peak_option, request_for, survive_option
from schedlint.cli.output import emit, progress_line, refuse_to_overwrite, wants_color


@click.command("plan", short_help="Find the fewest nodes that each pool needs.")
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]... | -")
@input_options
@survive_option
@peak_option
@click.option("--pool", "pools", multiple=True, metavar="NAME", help="Plan only this pool, and keep the others.")
@click.option("--instance-type", "types", multiple=True, metavar="TYPE,...", help="Compare these types for the pool.")
@click.option(
    "--select", multiple=True, metavar="RULE,...", shell_complete=complete_rules, help="Mind only these rules."
)
@click.option("--ignore", multiple=True, metavar="RULE,...", shell_complete=complete_rules, help="Do not mind these.")
@click.option("--fail-on-unchecked/--no-fail-on-unchecked", default=None, help="Also fail if any pods are not counted.")
@click.option("--format", "format_name", type=click.Choice(["text", "json", "html"]), default="text", show_default=True)
@click.option("--output", "-o", type=PATH, metavar="FILE", help="Write here, not to standard output.")
@click.option("--verbose", "-v", is_flag=True, help="Show every cause and note.")
@click.option("--jobs", "-j", type=click.IntRange(1), default=1, metavar="N", help="Processes that read the files.")
@click.pass_context
def command(
    context: click.Context,
    /,
    paths: tuple[str, ...],
    pools: tuple[str, ...],
    types: tuple[str, ...],
    format_name: str,
    output: str | None,
    verbose: bool,
    **inputs: Any,
) -> None:
    """Find the fewest nodes of each pool at which everything fits, rolls, and survives what was asked.

    Exits with 0 if there is such a count, 1 if no count helps or a workload is refused, and 2 if it could not run.
    """
    from schedlint.commands.plan.run import plan

    with progress_line():
        names = [name.strip() for listed in types for name in listed.split(",")]
        view, result, status = plan(request_for(paths, **inputs), pools, names)
    refuse_to_overwrite(output, result)
    if format_name == "json":
        text = json.dumps(view, indent=2) + "\n"
    elif format_name == "html":
        from schedlint.report.plan.page import plan_page

        text = plan_page(view)
    else:
        from schedlint.report.plan.text import plan_text

        text = plan_text(view, verbose=verbose, color=wants_color(output))
    emit(text, output, is_for_reading=format_name == "text")
    for error in result.report.internal_errors:
        complain(f"error: {error}")
    context.exit(status)
