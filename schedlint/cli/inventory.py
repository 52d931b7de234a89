"""`schedlint inventory`: show an inventory as it was understood, or capture one."""

import json

import click

from schedlint.cli.main import complain
from schedlint.cli.options import PATH, config_option, inventory_option
from schedlint.cli.output import progress_line


@click.group("inventory")
def command() -> None:
    """Show an inventory, or capture one from a cluster."""


@command.command()
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
@inventory_option
@config_option
@click.option("--target", metavar="NAME", help="The inventory of this configured target.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--verbose", "-v", is_flag=True, help="Show every group of nodes and every label.")
def show(
    files: tuple[str, ...], inventory: tuple[str, ...], config: str | None, target: str | None, form: str, verbose: bool
) -> None:
    """Show an inventory as it was understood. With no file, each one that the configuration names."""
    from schedlint.commands.inventory import show_inventories

    with progress_line():
        summaries = show_inventories((*inventory, *files), config, target)
    if form == "json":
        click.echo(json.dumps({"version": 1, "inventories": summaries}, indent=2))
    else:
        from schedlint.report.views.inventory_text import inventory_text

        click.echo("\n".join(inventory_text(summary, verbose) for summary in summaries), nl=False)


@command.command()
@click.option("--context", metavar="NAME", help="The kubeconfig context, in place of the current one.")
@click.option("--kubeconfig", type=PATH, metavar="FILE", help="Passed on to kubectl.")
@click.option("--output", "-o", type=PATH, default="-", metavar="FILE", help="Write here, not to standard output.")
@click.option(
    "--timeout", type=click.FloatRange(0, 86400, min_open=True), default=120, show_default=True, metavar="SECONDS",
    help="The limit for each run of kubectl.",
)  # fmt: skip
def capture(context: str | None, kubeconfig: str | None, output: str, timeout: float) -> None:
    """Write an inventory of a live cluster, through kubectl. It only reads."""
    from schedlint.commands.inventory import capture_inventory

    with progress_line():
        captured = capture_inventory(context, kubeconfig, timeout, None if output == "-" else output)
    for warning in captured.warnings:
        complain(f"warning: {warning}")
    if output == "-":
        click.echo(captured.text, nl=False)
    else:
        complain(f"wrote {output}")
