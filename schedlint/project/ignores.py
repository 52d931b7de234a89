"""Ignores: in the configuration, in annotations and in comments. Each remembers whether it hid anything."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from os.path import abspath
from typing import TYPE_CHECKING, NamedTuple

from schedlint.api.reader import Manifest
from schedlint.diagnostics.finding import Finding, Position
from schedlint.diagnostics.issue import Issue
from schedlint.documents.document import DocumentStream
from schedlint.documents.fields import dig
from schedlint.documents.text import Span
from schedlint.kube.refs import ObjectRef
from schedlint.project.config import Config, IgnoreConfig
from schedlint.project.findings import position
from schedlint.project.loading import LoadedTarget
from schedlint.sources.discovery.walk import exclude_patterns, rules_out

if TYPE_CHECKING:
    from schedlint.documents.comments import IgnoreComment

ANNOTATION = "schedlint/ignore"
_ANNOTATION_PATH = ("metadata", "annotations", ANNOTATION)
# Under these outcomes, workloads that share a finding compete, and any of them may be the one that fails.
_SHARED_FAILURES = ("rejected", "pending", "no-failover")


class Ignore(NamedTuple):
    """One rule that one comment, annotation or entry names. `rule` is empty where it names none."""

    rule: str
    position: Position
    object: ObjectRef | None = None


class Ignores:
    """Those that apply in one target."""

    def __init__(self, loaded: LoadedTarget, config: Config) -> None:
        self._loaded, self._config = loaded, config
        self._configured: dict[str, list[tuple[IgnoreConfig, Callable[[str], bool]]]] = defaultdict(list)
        for entry in config.ignore:
            if fnmatchcase(loaded.target.name, entry.target):
                self._configured[entry.rule].append((entry, _file_matcher(entry.file, config.root)))
        self.used: set[Ignore] = set()

    def hides(self, issue: Issue, parties: Sequence[Manifest], outcome: str) -> bool:
        """An ignore on one of several workloads that fail together does not speak for the others."""
        found = [list(self._on(party, issue)) for party in parties]
        self.used.update(ignore for ignores in found for ignore in ignores)
        of_workloads = [ignores for party, ignores in zip(parties, found, strict=True) if party.is_workload]
        of_others = [ignores for party, ignores in zip(parties, found, strict=True) if not party.is_workload]
        if any(of_others) or (found[0] and outcome not in _SHARED_FAILURES):
            return True
        return bool(of_workloads) and all(of_workloads)

    def hides_broken(self, rule: str, span: Span) -> bool:
        comments = (comment for comment in self._comments.get((span.file, rule), ()) if comment[0].covers(span))
        found = [*self._in_config(rule, None, span.file), *(ignore for _, ignore in comments)]
        self.used.update(found)
        return bool(found)

    def written_in_manifests(self) -> Iterator[tuple[Ignore, bool]]:
        """Each comment and annotation, and whether it is in a kustomization or chart."""
        loose = {stream.file for stream in self._loaded.streams if stream.text}
        for (file, _), comments in self._comments.items():
            yield from ((ignore, file not in loose) for _, ignore in comments)
        for manifest in self._loaded.manifests:
            for ignore in _annotated(manifest):
                yield ignore, manifest.document.rendered

    def _on(self, party: Manifest, issue: Issue) -> Iterator[Ignore]:
        yield from self._in_config(issue.rule, party.ref, party.document.file)
        yield from (ignore for ignore in _annotated(party) if ignore.rule == issue.rule)
        if issue.rule not in self._commented_rules:
            return
        locations = [location for location in (issue.at, *issue.also) if location.ref == party.ref] or [issue.at]
        for span in (party.document.locate(location.path, location.on_key) for location in locations):
            comments = self._comments.get((span.file, issue.rule), ())
            yield from (ignore for comment, ignore in comments if comment.covers(span))
        # A patch may have set the field, in another file than the one whose heading has the comment.
        top = party.document.locate(("kind",))
        comments = self._comments.get((top.file, issue.rule), ())
        yield from (ignore for comment, ignore in comments if comment.is_for_document and comment.covers(top))

    def _in_config(self, rule: str, ref: ObjectRef | None, file: str) -> Iterator[Ignore]:
        for entry, has_file in self._configured.get(rule, ()):
            if (fnmatchcase(ref.id, entry.object) if ref else entry.object == "*") and has_file(file):
                yield configured(entry, self._config)

    @cached_property
    def _comments(self) -> dict[tuple[str, str], list[tuple[IgnoreComment, Ignore]]]:
        """By file and rule."""
        found = defaultdict(list)
        for comments, lines_of in _comments_of(self._loaded):
            for comment in comments:
                for rule in comment.rules or ("",):
                    found[comment.span.file, rule].append((comment, Ignore(rule, position(comment.span, lines_of))))
        return dict(found)

    @cached_property
    def _commented_rules(self) -> set[str]:
        return {rule for _, rule in self._comments}


def configured(entry: IgnoreConfig, config: Config) -> Ignore:
    assert config.document
    return Ignore(entry.rule, position(config.document.locate(entry.path), config.document.lines))


def configured_for_file(finding: Finding, config: Config) -> set[Ignore]:
    """The entries of the configuration that hide a finding about a file which no target reads as a manifest."""
    return {
        configured(entry, config)
        for entry in config.ignore
        if entry.rule == finding.rule
        and (fnmatchcase(finding.object.id, entry.object) if finding.object else entry.object == "*")
        and fnmatchcase(finding.target, entry.target)
        and _file_matcher(entry.file, config.root)(finding.file)
    }


def ignores_outside_manifests(finding: Finding, config: Config) -> set[Ignore]:
    """The same, and the comments in its file, such as an inventory or a policy."""
    from schedlint.documents.comments import read_ignore_comments

    span, lines_of = Span(*finding.position[:5]), DocumentStream(finding.file).lines
    return configured_for_file(finding, config) | {
        Ignore(finding.rule, position(comment.span, lines_of))
        for comment in read_ignore_comments(finding.file)
        if finding.rule in comment.rules and comment.covers(span)
    }


def _file_matcher(pattern: str, root: str) -> Callable[[str], bool]:
    if not pattern:
        return lambda _: True
    patterns = exclude_patterns([pattern], root)
    return lambda file: rules_out(patterns, abspath(file), is_folder=False)


def _annotated(manifest: Manifest) -> list[Ignore]:
    document = manifest.document
    if (value := dig(document.data, *_ANNOTATION_PATH)) is None:
        return []
    at = position(document.locate(_ANNOTATION_PATH), document.lines)
    rules = value.replace(",", " ").split() if isinstance(value, str) else []
    return [Ignore(rule, at, manifest.ref) for rule in rules or [""]]


def _comments_of(loaded: LoadedTarget) -> Iterator[tuple[Iterable[IgnoreComment], Callable[[str], Sequence[str]]]]:
    texts = {stream.file: stream.text for stream in loaded.streams if stream.text}
    unread = {stream.file for stream in loaded.streams if stream.skipped}.union(texts)
    others = [file for source in loaded.sources for file in source.inputs if file not in unread]
    marked = [text for text in texts.values() if "schedlint:" in text.written]
    if marked or others:
        from schedlint.documents.comments import ignore_comments, read_ignore_comments

        yield from ((ignore_comments(text), DocumentStream(text.file, text=text).lines) for text in marked)
        yield from ((read_ignore_comments(file), DocumentStream(file).lines) for file in dict.fromkeys(others))
