"""`schedlint init`."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from os.path import lexists
from pathlib import Path

from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.paths import shown
from schedlint.documents.edits import write_atomically
from schedlint.project.config import CONFIG_NAMES, Config, find_config
from schedlint.project.loading import Loader
from schedlint.project.request import Request
from schedlint.project.targets.finder import find_targets
from schedlint.sources.discovery.environments import Environment, find_environments, fixture_folders
from schedlint.sources.source import Source
from schedlint.workers import cores

_INVENTORY = "schedlint-inventory.yaml"


def write_starters(*, cache: bool = True) -> Iterator[str]:
    """Yields what to tell the user. No file is ever overwritten."""
    for name in CONFIG_NAMES:
        if lexists(name):
            raise InputError(f"{name} exists already; nothing was written")
    if outer := find_config():
        yield f"note: from this folder down, the new configuration is used in place of {shown(outer)}"
    exclude = fixture_folders()
    environments = find_environments(exclude, _entry_points(exclude, cache))
    if lexists(_INVENTORY):
        yield f"kept {_INVENTORY}"
    else:
        write_atomically(_INVENTORY, _starter("inventory.yaml").encode())
        yield f"wrote {_INVENTORY}"
    write_atomically(CONFIG_NAMES[0], _config(environments, exclude).encode(errors="backslashreplace"))
    yield f"wrote {CONFIG_NAMES[0]}"
    yield from (f"  target {found.name}: {', '.join((*found.paths, *found.values))}" for found in environments)
    yield from (f"  excluded as test data: {pattern}" for pattern in exclude)
    yield f"Describe your nodes in {_INVENTORY}. Then run `schedlint fetch` for remote charts, and `schedlint check`."


def _entry_points(exclude: Sequence[str], cache: bool) -> list[Source]:
    """As a run with no configuration finds them. A folder with only HelmReleases is an app, not a cluster."""
    request = Request((os.curdir,), allow_remote=False, cache=cache, jobs=cores())
    config = Config(os.getcwd(), exclude=tuple(exclude))
    return [
        target.sources[0]
        for target in find_targets(request, config, Loader(request, config).reach).targets
        if any(source.deployer and source.deployer.data["kind"] != "HelmRelease" for source in target.reached)
    ]


def _starter(name: str) -> str:
    return (Path(__file__).with_name("starters") / name).read_text(encoding="utf-8")


def _config(environments: Sequence[Environment], exclude: Sequence[str]) -> str:
    """What was found takes the place of the starter's commented examples."""
    text = _starter("config.yaml")
    if environments:
        lines = ["# These were guessed from the layout. Give each its own `inventory` where their nodes differ."]
        lines.append("targets:")
        for environment in environments:
            lines += [f"  - name: {_scalar(environment.name)}", f"    paths: {_list(environment.paths)}"]
            lines += [f"    values: {_list(environment.values)}"] if environment.values else []
        text = re.sub(r"# targets:(\n#  .*)+", lambda _: "\n".join(lines), text)
    if exclude:
        text = re.sub(r"# exclude: .*", lambda _: f"exclude: {_list(exclude)}", text)
    return text


def _list(texts: Sequence[str]) -> str:
    return f"[{', '.join(map(_scalar, texts))}]"


def _scalar(text: str) -> str:
    is_word = re.fullmatch(r"(?i)y|n|yes|no|on|off|true|false|null", text)
    is_plain = re.fullmatch(r"[A-Za-z/][\w./-]*", text, re.ASCII) and not is_word
    return text if is_plain else json.dumps(text, ensure_ascii=False)
