"""Where each field of a document is. Built by a second parse, only for documents that have a finding."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from schedlint.documents.libyaml import AliasEvent, CParser, MappingStartEvent, ScalarEvent, SequenceStartEvent, unmask
from schedlint.documents.yaml.values import MERGE, key_of
from schedlint.kube.refs import FieldPath

_NODE_EVENTS = (ScalarEvent, MappingStartEvent, SequenceStartEvent, AliasEvent)
_JSON_TOKEN = r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\]]|[^\s,:{}\[\]"]+'


class YamlNode:
    """A value's offsets in the file. A scalar has `text`; a collection has `children`, and a mapping `keys` too."""

    __slots__ = ("children", "end", "is_aliased", "is_flow", "is_plain", "keys", "start", "text")

    def __init__(self, start: int, end: int, text: str | None = None, is_plain: bool = False) -> None:
        self.start = start
        self.end = end
        self.text = text
        self.is_plain = is_plain
        self.is_aliased = self.is_flow = False
        self.children: dict[str | int, YamlNode] = {}
        self.keys: dict[str | int, YamlNode] = {}

    def trail(self, path: FieldPath) -> list[YamlNode]:
        """This node, then one for each step of `path` as far as the steps exist."""
        nodes = [self]
        for step in path:
            if step not in nodes[-1].children:
                break
            nodes.append(nodes[-1].children[step])
        return nodes


def yaml_positions(text: str, shift: int) -> YamlNode:
    """For text that `values.build` accepted, which begins at offset `shift` of its file."""
    next_event = CParser(text).get_event
    next_event()
    next_event()
    return _yaml_node(next_event(), next_event, shift, {})


def _yaml_node(event: Any, next_event: Callable[[], Any], shift: int, anchors: dict[str, YamlNode]) -> YamlNode:
    if type(event) is AliasEvent:
        anchors[event.anchor].is_aliased = True
        return anchors[event.anchor]
    node = YamlNode(event.start_mark.index + shift, event.end_mark.index + shift)
    if event.anchor:
        anchors[event.anchor] = node
    if type(event) is ScalarEvent:
        node.text = unmask(event.value)
        node.is_plain = not event.style and event.ctag is None
        if node.is_plain and event.anchor and "\n" not in node.text:
            node.start = node.end - len(event.value)
        return node
    while type(inner := next_event()) in _NODE_EVENTS:
        child = _yaml_node(inner, next_event, shift, anchors)
        if type(event) is SequenceStartEvent:
            node.children[len(node.children)] = child
        else:
            key = key_of(inner) if type(inner) is ScalarEvent else child.text
            key_node, child = child, _yaml_node(next_event(), next_event, shift, anchors)
            _put(node, key, key_node, child)
        node.end = max(node.end, child.end)
    if event.flow_style:
        node.end, node.is_flow = inner.end_mark.index + shift, True
    return node


def _put(mapping: YamlNode, key: Any, key_node: YamlNode, value: YamlNode) -> None:
    if key is not MERGE:
        mapping.keys[key], mapping.children[key] = key_node, value
        return
    for source in [value] if value.keys else reversed(value.children.values()):
        for child in source.children.values():
            child.is_aliased |= source.is_aliased
        mapping.keys.update(source.keys)
        mapping.children.update(source.children)


def json_positions(text: str, start: int) -> YamlNode:
    """For the valid JSON value at `start`."""
    tokens = re.compile(_JSON_TOKEN).finditer(text, start)
    return _json_node(next(tokens), tokens)


def _json_node(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> YamlNode:
    if token[0].startswith('"'):
        return YamlNode(*token.span(), json.loads(token[0]))
    if token[0] not in "{[":
        return YamlNode(*token.span(), token[0], is_plain=True)
    node = YamlNode(*token.span())
    while (inner := next(tokens))[0] not in "}]":
        child = _json_node(inner, tokens)
        if token[0] == "[":
            node.children[len(node.children)] = child
        else:
            _put(node, child.text, child, _json_node(next(tokens), tokens))
    node.end, node.is_flow = inner.end(), True
    return node
