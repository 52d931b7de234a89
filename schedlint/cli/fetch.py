"""`schedlint fetch`."""

from typing import Any

import click

from schedlint.cli.main import complain
from schedlint.cli.options import PATH, request_for, target_options
from schedlint.cli.output import progress_line
from schedlint.commands.fetch import DOWNLOADS_AT_ONCE, fetch, summary
from schedlint.workers import cores


@click.command("fetch", short_help="Download the remote charts and repositories that the targets need.")
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@target_options
@click.option(
    "--jobs", "-j", type=click.IntRange(1), default=DOWNLOADS_AT_ONCE, metavar="N", help="Downloads at once (8)."
)
def command(paths: tuple[str, ...], jobs: int, **inputs: Any) -> None:
    """Download remote charts, dependencies, bases and repositories to your cache, which `check` then reads offline.

    It runs helm and git with your credentials. The exit status is 1 if anything could not be fetched.
    """
    results = []
    with progress_line() as say:
        for fetched in fetch(request_for(paths, jobs=min(jobs, cores()), **inputs), jobs):
            say(str(fetched))
            results.append(fetched)
    complain(summary(results))
    click.get_current_context().exit(int(any(fetched.failure for fetched in results)))
