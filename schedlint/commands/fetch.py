"""`schedlint fetch`: downloads what the targets need, then what that needs, until nothing is left."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from schedlint.commands.check import run_options
from schedlint.progress import tracked
from schedlint.project.request import Request
from schedlint.sources.programs import RenderError
from schedlint.sources.remote.address import Remote
from schedlint.sources.remote.cache import cache_folder, cached
from schedlint.sources.remote.download import download
from schedlint.workers import run_jobs

__all__ = ["DOWNLOADS_AT_ONCE", "Fetched", "cache_folder", "fetch", "summary"]

# Downloads wait for the network, so the number of cores is no guide.
DOWNLOADS_AT_ONCE = 8


class Fetched(NamedTuple):
    """What became of one chart, repository or file."""

    label: str
    version: str = ""  # that a range or a branch gave
    is_new: bool = False  # whether the cache gives something else for it than before
    failure: str = ""

    def __str__(self) -> str:
        if self.failure:
            return f"could not fetch {self.label}: {self.failure}"
        return f"{'fetched' if self.is_new else 'up to date:'} {self.label}" + (self.version and f" -> {self.version}")


def fetch(request: Request, at_once: int = DOWNLOADS_AT_ONCE) -> Iterator[Fetched]:
    """Each is given once, when it is done. Raises InputError."""
    seen: set[tuple[str, str, str]] = set()
    has_news = True
    while has_news:
        wanted = {(remote.kind, remote.address, remote.version): remote for remote in _wanted(request)}
        remotes = [remote for key, remote in sorted(wanted.items()) if key not in seen]
        seen.update(wanted)
        has_news, downloads = False, run_jobs(partial(_fetch_one, remotes), len(remotes), at_once)
        for fetched in tracked("fetching", downloads, len(remotes)):
            has_news = has_news or fetched.is_new
            yield fetched


def _wanted(request: Request) -> Iterator[Remote]:
    """All that rendering asks for, with what is at hand so far."""
    options = run_options(request._replace(allow_remote=False, uses_baseline=False))
    targets, loader = options.target_set.targets, options.loader

    def asked_for(index: int) -> list[Remote]:
        loader.load(targets[index])
        return list(loader.wanted)

    for remotes in tracked("reading targets", run_jobs(asked_for, len(targets), request.jobs), len(targets)):
        yield from remotes


def _fetch_one(remotes: Sequence[Remote], index: int) -> Fetched:
    remote = remotes[index]
    before = cached(remote)
    try:
        copy = before if before and remote.is_pinned else download(remote)
    except RenderError as error:
        return Fetched(remote.label, failure=error.message + ("; the earlier copy stays" if before else ""))
    return Fetched(
        remote.label, "" if remote.is_pinned or remote.version == copy.version else copy.version, copy != before
    )


def summary(results: Sequence[Fetched]) -> str:
    if not results:
        return "nothing to fetch"
    new, failed = sum(fetched.is_new for fetched in results), sum(bool(fetched.failure) for fetched in results)
    return f"{new} fetched, {len(results) - new - failed} up to date, {failed} failed; the cache is {cache_folder()}"
