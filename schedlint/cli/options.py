"""Options that several commands share."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from schedlint.commands import Request, read_standard_input
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import STDIN

_Command = TypeVar("_Command", bound=Callable[..., Any])

# Whether a path exists, and can be read, is for the command to say.
PATH = click.Path(readable=False, allow_dash=True)


def complete_rules(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """Completes the last of a list of rule ids."""
    from schedlint.commands.rules import rule_ids

    done, comma, last = typed.rpartition(",")
    return [done + comma + rule for rule in sorted(rule_ids()) if rule.startswith(last)]


def _complete_targets(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    from schedlint.commands.check import configured_targets

    return [name for name in configured_targets() if name.startswith(typed)]


inventory_option = click.option(
    "--inventory", "-i", multiple=True, type=PATH, metavar="FILE", help="The cluster. Several files are merged."
)
config_option = click.option(
    "--config", type=PATH, metavar="FILE", help="The configuration, in place of the nearest .schedlint.yaml."
)
survive_option = click.option(
    "--survive", multiple=True, metavar="node|zone|KEY", help="Also lose each node, zone or other domain."
)
peak_option = click.option("--peak/--no-peak", default=None, help="Put every autoscaler at its maximum.")
cache_option = click.option(
    "--cache/--no-cache", default=True, help="Keep what Helm and Kustomize print for later runs (the default), or not."
)
_TARGET_OPTIONS = (
    inventory_option,
    config_option,
    click.option(
        "--target", "targets", multiple=True, metavar="NAME", shell_complete=_complete_targets, help="Only this target."
    ),
    click.option("--namespace", "-n", metavar="NAME", help="The namespace of objects that name none."),
    click.option("--kubernetes-version", metavar="VERSION", help="Such as 1.34, in place of the inventory's."),
    cache_option,
)
_remote_option = click.option(
    "--allow-remote/--no-allow-remote",
    default=None,
    help="Fetch the remote charts and bases that the cache lacks, or forbid it whatever the configuration says.",
)


def input_options(command: _Command) -> _Command:
    """Options named as the fields of `Request`: take them as `**inputs`, and pass them to `request_for`."""
    return target_options(_remote_option(command))


def target_options(command: _Command) -> _Command:
    for option in reversed(_TARGET_OPTIONS):
        command = option(command)
    return command


def request_for(paths: Iterable[str], **inputs: Any) -> Request:
    paths = tuple(paths)
    return Request(paths, stdin=_standard_input() if STDIN in paths else b"", **inputs)


def _standard_input() -> bytes:
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return read_standard_input(sys.stdin.buffer)
