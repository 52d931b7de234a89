"""`schedlint explain`: why a workload lands where it does, or nowhere."""

from typing import Any

import click

from schedlint.cli.options import PATH, input_options, request_for
from schedlint.cli.output import emit, progress_line, wants_color


@click.command("explain")
@click.argument("workload", metavar="KIND/NAME")
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@input_options
@click.option("--format", "format_name", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--verbose", "-v", is_flag=True, help="Also show the pod as admitted, every node and every score.")
def command(workload: str, paths: tuple[str, ...], format_name: str, verbose: bool, **inputs: Any) -> None:
    """Explain where a workload's pods land, or why they don't.

    Name it as kubectl does, such as deploy/web, or as KIND/NAMESPACE/NAME.
    """
    from schedlint.commands.explain.workload import explain
    from schedlint.report.views.formats import render_explanation

    with progress_line():
        view, answer = explain(request_for(paths, **inputs), workload)
    text = render_explanation(format_name, view, answer, verbose=verbose, color=wants_color())
    emit(text, is_for_reading=format_name == "text")
