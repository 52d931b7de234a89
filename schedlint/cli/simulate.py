"""`schedlint simulate`: where every pod lands, also after maintenance, a loss or a change of scale."""

from typing import Any

import click

from schedlint.cli.options import PATH, input_options, peak_option, request_for
from schedlint.cli.output import emit, progress_line, refuse_to_overwrite, wants_color


@click.command("simulate")
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@input_options
@peak_option
@click.option("--scale", multiple=True, metavar="KIND/NAME=N", help="Apply this workload with N replicas.")
@click.option("--taint", multiple=True, metavar="POOL=KEY=VALUE:EFFECT", help="Then taint this pool's nodes.")
@click.option(
    "--lose", multiple=True, metavar="NODES", help="Then lose these: a node's name, pool=NAME, zone=NAME or KEY=VALUE."
)
@click.option("--drain", multiple=True, metavar="NODES", help="Then drain these, as kubectl drain does.")
@click.option("--remove", multiple=True, metavar="POOL", help="Then drain and delete this pool.")
@click.option("--upgrade", multiple=True, metavar="POOL", help="Then replace this pool's nodes in turn.")
@click.option(
    "--surge", type=click.IntRange(0), metavar="N", help="The extra nodes that an upgrade has at a time.  [default: 1]"
)
@click.option("--fail-on-pending", is_flag=True, help="Exit with 1 if a pod is left without a node, or a drain hangs.")
@click.option("--format", "format_name", type=click.Choice(["text", "json", "html"]), default="text", show_default=True)
@click.option("--output", "-o", type=PATH, metavar="FILE", help="Write here, not to standard output.")
@click.option("--verbose", "-v", is_flag=True, help="Show every node and every workload.")
def command(
    paths: tuple[str, ...],
    scale: tuple[str, ...],
    taint: tuple[str, ...],
    lose: tuple[str, ...],
    drain: tuple[str, ...],
    remove: tuple[str, ...],
    upgrade: tuple[str, ...],
    surge: int | None,
    fail_on_pending: bool,
    format_name: str,
    output: str | None,
    verbose: bool,
    **inputs: Any,
) -> None:
    """Show where every pod lands and how full each node is.

    With an inventory and no manifests, it shows the inventory's own workloads. The what-ifs can be repeated and
    combined. Exits with 2 if it could not run, and else with 0 unless --fail-on-pending is given.
    """
    from schedlint.commands.simulate.overview import leaves_pending, simulate
    from schedlint.commands.simulate.what_ifs import WhatIfs
    from schedlint.report.views.formats import render_simulation

    if surge is not None and not upgrade:
        raise click.UsageError("--surge needs --upgrade")
    what_ifs = WhatIfs(scale, taint, lose, drain, remove, upgrade, 1 if surge is None else surge)
    with progress_line():
        view, result = simulate(request_for(paths, **inputs), what_ifs)
    refuse_to_overwrite(output, result)
    text = render_simulation(format_name, view, verbose=verbose, color=wants_color(output))
    emit(text, output, is_for_reading=format_name == "text")
    if fail_on_pending and leaves_pending(view):
        click.get_current_context().exit(1)
