"""Builds one document's value from parser events. This is a hot loop, so it keeps no positions."""

from collections.abc import Callable
from typing import Any, NamedTuple

from schedlint.documents.faults import MAX_ALIAS_VALUES, MAX_NESTING, NotRead, Unreadable, too_deep
from schedlint.documents.libyaml import (
    AliasEvent,
    CParser,
    MappingStartEvent,
    ScalarEvent,
    SequenceStartEvent,
    StreamEndEvent,
    YAMLError,
    fault_of,
    unmask,
)
from schedlint.documents.yaml import scalars
from schedlint.documents.yaml.scalars import Memo
from schedlint.kube.refs import FieldPath

MERGE = object()
_KEYS: Memo[str] = Memo(scalars.plain_key)
_VALUES: Memo[scalars.Scalar] = Memo(scalars.plain_value)


class Built(NamedTuple):
    """`ignored_from` is the offset of further text, which kubectl drops without a word."""

    value: Any
    duplicates: list[FieldPath]
    ignored_from: int | None = None
    has_anchors: bool = False


def build(text: str) -> Built:
    """The first document of `text`. Raises Unreadable."""
    builder = _Builder(CParser(text).get_event)
    try:
        builder.next_event()
        if type(builder.next_event()) is StreamEndEvent:
            return Built(None, [])
        value = builder.node(builder.next_event())
        end = builder.next_event().end_mark.index
    except YAMLError as error:
        raise fault_of(error, text) from None
    try:
        is_whole = type(builder.next_event()) is StreamEndEvent
    except YAMLError:
        is_whole = False
    ignored_from = None if is_whole else len(text) - len(text[end:].lstrip())
    return Built(value, builder.duplicates, ignored_from, has_anchors=bool(builder.anchors))


def key_of(event: Any) -> Any:
    """The key that a scalar event stands for, or MERGE."""
    text = unmask(event.value)
    try:
        if event.ctag is not None:
            return MERGE if event.tag.endswith(":merge") else scalars.tagged_key(event.tag, text)
        if event.style:
            return text
        return MERGE if text == "<<" else _KEYS[text]
    except ValueError as error:
        raise Unreadable(str(error), event.start_mark.index, "quote the key") from None


def _value_of(event: Any) -> scalars.Scalar:
    text = unmask(event.value)
    try:
        if event.ctag is not None:
            return scalars.tagged_value(event.tag, text)
        return text if event.style else _VALUES[text]
    except ValueError as error:
        raise Unreadable(str(error), event.start_mark.index, "quote the value") from None


class _Builder:
    __slots__ = ("aliased", "anchors", "duplicates", "measures", "next_event", "path")

    def __init__(self, next_event: Callable[[], Any]) -> None:
        self.next_event = next_event
        self.path: list[Any] = []
        self.duplicates: list[FieldPath] = []
        self.anchors: dict[str, Any] = {}
        self.measures: dict[int, tuple[int, int, Any]] = {}
        self.aliased = 0

    def node(self, event: Any) -> Any:
        kind = type(event)
        if kind is AliasEvent:
            return self._alias(event)
        if len(self.path) >= MAX_NESTING:
            raise too_deep(event.start_mark.index)
        if event.anchor:
            self.anchors[event.anchor] = self  # marks a node that is still open
        value: Any
        if kind is ScalarEvent:
            value = _value_of(event)
        elif kind is MappingStartEvent:
            value = self._mapping()
        else:
            value = self._sequence()
        if event.anchor and self.anchors[event.anchor] is self:
            self.anchors[event.anchor] = value
        return value

    def _sequence(self) -> list[Any]:
        items: list[Any] = []
        while type(event := self.next_event()) in (MappingStartEvent, ScalarEvent, SequenceStartEvent, AliasEvent):
            self.path.append(len(items))
            items.append(self.node(event))
            self.path.pop()
        return items

    def _mapping(self) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: set[str] = set()
        next_event, path = self.next_event, self.path
        while type(event := next_event()) in (ScalarEvent, MappingStartEvent, SequenceStartEvent, AliasEvent):
            key = key_of(event) if type(event) is ScalarEvent and not event.anchor else self._unusual_key(event)
            event = next_event()
            if key is MERGE:
                inherited = self._inherited(event)
                merged |= inherited.keys() - mapping.keys()
                mapping.update(inherited)
                continue
            if key in mapping:
                if key not in merged:
                    self.duplicates.append((*path, key))
                merged.discard(key)
            if type(event) is ScalarEvent and not event.anchor:
                mapping[key] = _value_of(event)
            else:
                path.append(key)
                mapping[key] = self.node(event)
                path.pop()
        return mapping

    def _unusual_key(self, event: Any) -> Any:
        if type(event) is ScalarEvent:
            self.node(event)
            return key_of(event)
        value = self._alias(event) if type(event) is AliasEvent else None
        if value is None or isinstance(value, dict | list):
            raise Unreadable("a key must be a string, a number or a boolean", event.start_mark.index)
        return value if isinstance(value, str) else scalars.plain_key(str(value))

    def _inherited(self, event: Any) -> dict[str, Any]:
        self.path.append("<<")
        value = self.node(event)
        self.path.pop()
        inherited: dict[str, Any] = {}
        for source in reversed(value) if type(event) is SequenceStartEvent else [value]:
            if not isinstance(source, dict):
                raise Unreadable("<< needs a mapping or a list of mappings", event.start_mark.index)
            inherited.update(source)
        return inherited

    def _alias(self, event: Any) -> Any:
        offset = event.start_mark.index
        if event.anchor not in self.anchors:
            fix = "define the anchor earlier in the same document, or quote a value that starts with *"
            raise Unreadable("an alias names no anchor of this document", offset, fix)
        value = self.anchors[event.anchor]
        if value is self:
            raise Unreadable("an anchor's value contains itself", offset)
        size, depth = self._measure(value)
        self.aliased += size
        if self.aliased > MAX_ALIAS_VALUES:
            raise NotRead(f"aliases expand to more than the limit of {MAX_ALIAS_VALUES:,} values", offset)
        if len(self.path) + depth > MAX_NESTING:
            raise too_deep(offset)
        return value

    def _measure(self, value: Any) -> tuple[int, int]:
        """The size and depth of a value if its aliases were copied out, which they never are."""
        if not isinstance(value, dict | list):
            return 1, 0
        if id(value) not in self.measures:
            sizes, depths = [1], [0]
            for child in value.values() if isinstance(value, dict) else value:
                size, depth = self._measure(child)
                sizes.append(size)
                depths.append(depth)
            # The value is held so that its id stays its own.
            self.measures[id(value)] = sum(sizes), 1 + max(depths), value
        return self.measures[id(value)][:2]
