"""`schedlint init`."""

import click

from schedlint.cli.main import complain
from schedlint.cli.options import cache_option
from schedlint.commands.init import write_starters


@click.command("init", short_help="Write a starter configuration and inventory.")
@cache_option
def command(cache: bool) -> None:
    """Write a commented .schedlint.yaml and schedlint-inventory.yaml here. No file is ever overwritten.

    The configuration has a target for each cluster or environment that the repository's layout shows.
    """
    for message in write_starters(cache=cache):
        complain(message)
