"""Splits a file into documents as kubectl does, and reads each by itself, so that one fault spares the rest."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from schedlint.documents.faults import NotRead, Template, Unreadable, merge_conflict
from schedlint.documents.placeholders import find_directive, token_directives
from schedlint.documents.text import SourceText
from schedlint.documents.yaml.simple_yaml import NotSimple, build_simple
from schedlint.kube.refs import FieldPath

if TYPE_CHECKING:
    from schedlint.documents.yaml.positions import YamlNode
    from schedlint.documents.yaml.values import Built


_SPACE = re.compile(r"[ \t\n]*")
_ITEMS = "\nitems:\n"
_LIST = f"{_ITEMS}- "
_DEFINITION = "\nkind: CustomResourceDefinition\n"


class Parsed:
    """One document of a file. `yaml` is the text that the parser took, and None for JSON."""

    __slots__ = ("_root", "duplicates", "is_simple", "source", "start", "value", "yaml")

    def __init__(
        self,
        source: SourceText,
        start: int,
        yaml: str | None,
        value: Any,
        duplicates: Sequence[FieldPath],
        is_simple: bool = False,
    ) -> None:
        self.source = source
        self.start = start
        self.yaml = yaml
        self.value = value
        self.duplicates = duplicates
        self.is_simple = is_simple  # `yaml` has no escape, tag or mask that could hide a character
        self._root: YamlNode | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Parsed, (self.source, self.start, self.yaml, self.value, self.duplicates, self.is_simple)

    def root(self) -> YamlNode:
        if self._root is None:
            from schedlint.documents.yaml.positions import json_positions, yaml_positions

            if self.yaml is None:
                self._root = json_positions(self.source.text, self.start)
            else:
                self._root = yaml_positions(self.yaml, self.start)
        return self._root


def parse(source: SourceText, for_kubectl: bool = True) -> Iterator[Parsed | Unreadable]:
    """Each document that is not empty, or its fault. Files that kubectl never sees may use all of YAML's headers."""
    text = source.text
    start = yield from _json_documents(source)
    while start < len(text):
        if text.startswith("---", start):
            line_end = _find(text, "\n", start)
            rest = text[start + 3 : line_end].strip()
            if not rest or rest.startswith("#"):
                start = line_end + 1
                continue
            if for_kubectl:
                yield Unreadable("kubectl allows only a comment after ---", start, "move the rest to the next line")
                start = line_end + 1
                continue
        end = min(_find(text, "\n---", start) + 1, len(text))
        start += text.startswith("\ufeff", start)
        yield from _yaml_document(source, start, text[start:end], for_kubectl)
        start = end


def _find(text: str, wanted: str, start: int) -> int:
    found = text.find(wanted, start)
    return len(text) if found < 0 else found


def _skip_space(text: str, start: int) -> int:
    match = _SPACE.match(text, start)
    return match.end() if match else start


def _json_documents(source: SourceText) -> Generator[Parsed | Unreadable, None, int]:
    """Returns the offset from which the file is YAML."""
    text, done = source.text, 0
    while text.startswith("{", start := _skip_space(text, done)):
        from schedlint.documents.yaml.json_values import build_json

        try:
            value, duplicates, done = build_json(text, start)
        except NotRead as fault:
            yield fault
            return len(text)
        except Unreadable:
            break
        yield Parsed(source, start, None, value, duplicates)
    return done if start < len(text) else len(text)


def _yaml_document(source: SourceText, start: int, text: str, for_kubectl: bool) -> Iterator[Parsed | Unreadable]:
    # Other files go to their programs as they are, so a token there is the comment that it reads as.
    if for_kubectl and "#{" in text and (results := _with_tokens(source, start, text)):
        yield from results
        return
    try:
        value = _by_shortcut(text)
    except NotSimple:
        results = list(_any_yaml_document(source, start, text, for_kubectl))
        if not all(map(_is_mapping, results)) and (conflict := merge_conflict(text)):
            results = [Unreadable(conflict.message, start + conflict.offset, conflict.fix)]
        yield from results
    else:
        if value is not None:
            yield Parsed(source, start, text, value, (), is_simple=_LIST not in text)


def _is_mapping(result: Parsed | Unreadable) -> bool:
    return isinstance(result, Parsed) and isinstance(result.value, dict)


def _with_tokens(source: SourceText, start: int, text: str) -> list[Parsed | Unreadable]:
    """The document with each `#{Name}` as text. Empty if it can be read only with them as comments."""
    from schedlint.documents.libyaml import mask_tokens

    if directives := token_directives(text):
        return [Template("a template, which has to be rendered first", start + directives[0])]
    results = list(_any_yaml_document(source, start, mask_tokens(text), for_kubectl=True))
    return results if all(map(_is_mapping, results)) else []


def _by_shortcut(text: str) -> Any:
    if _DEFINITION in text:
        raise NotSimple
    return build_list(text) if _LIST in text else build_simple(text)


def _any_yaml_document(source: SourceText, start: int, text: str, for_kubectl: bool) -> Iterator[Parsed | Unreadable]:
    if "%" in text and (header := re.match(r"(?:[ \t]*(?:#.*)?\n)*(?=%(YAML|TAG) )", text)):
        if for_kubectl:
            yield Unreadable(f"kubectl refuses a %{header[1]} directive", start + header.end(), "remove the line")
        return
    try:
        text, built = _build(text)
    except Unreadable as fault:
        # A new one, since the traceback would keep the parser's buffers alive.
        yield type(fault)(fault.message, start + fault.offset, fault.fix)
        return
    if built.value is not None:
        yield Parsed(source, start, text, built.value, built.duplicates)
    if built.ignored_from is not None:
        message = "the document ends before this line, and kubectl ignores the rest of it"
        yield NotRead(message, start + built.ignored_from, "correct the indentation, or start a new document with ---")


def _build(text: str) -> tuple[str, Built]:
    """The value, and the text that gave it, which has the same offsets."""
    from schedlint.documents import libyaml
    from schedlint.documents.yaml.values import build

    try:
        built = build(_without_schema(text))
        if built.ignored_from is None:
            return text, built
    except NotRead:
        raise
    except Unreadable:
        pass
    directive = find_directive(text)
    try:
        repaired = libyaml.repair(text if directive is not None else libyaml.mask_placeholders(text))
        built = build(repaired)
        if built.ignored_from is None or directive is None:
            return repaired, built
    except Unreadable:
        if directive is None:
            raise
    raise Template("a template, which has to be rendered first", directive)


def _without_schema(text: str) -> str:
    """A CustomResourceDefinition less its spec, which is large and has no bearing on scheduling."""
    if _DEFINITION not in text:
        return text
    from schedlint.documents.libyaml import check_syntax

    start = text.find("\nspec:\n")
    if start < 0 or check_syntax(text):
        return text
    end = re.compile(r"\n[^ \n#]").search(text, start + 1)
    return text[: start + 1] + (text[end.start() + 1 :] if end else "")


def build_list(text: str) -> dict[str, Any]:
    """A List as `kubectl get -o yaml` prints it, read item by item, so that one unusual item slows no other.

    Raises NotSimple unless this gives just what reading the whole text would.
    """
    start = text.index(_LIST) + len(_ITEMS)
    after = re.compile(r"\n(?=[A-Za-z])").search(text, start)
    end = after.end() if after else len(text)
    value = build_simple(text[:start] + text[end:])
    assert value
    items = value["items"] = []
    while start < end:
        stop = text.find("\n- ", start, end) + 1 or end
        items += list_items(text[start:stop])
        start = stop
    return value


def list_items(entries: str) -> list[Any]:
    """Some entries of a List, by themselves. Raises NotSimple if they may read otherwise in their place."""
    text = _ITEMS + entries
    try:
        value = build_simple(text)
    except NotSimple:
        value = _by_parser(text)
    if not value or len(value) > 1:
        raise NotSimple
    items: list[Any] = value["items"]
    return items


def _by_parser(text: str) -> Any:
    from schedlint.documents.yaml.values import build

    try:
        built = build(text)
    except Unreadable:
        raise NotSimple from None
    if built.duplicates or built.has_anchors or built.ignored_from is not None or "\n..." in text:
        raise NotSimple
    return built.value
