"""What keeps a policy from working, though its file loads and whatever the manifests hold."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from schedlint.api.kinds.registry import KINDS, kind_named
from schedlint.api.operators.descriptions import builtin_files
from schedlint.api.type_table import builtin_kinds
from schedlint.api.validation import names
from schedlint.checks.catalogue import Rule
from schedlint.checks.policies.loading import selectors_in
from schedlint.checks.policies.matching import NEGATION, as_list, kinds_named
from schedlint.diagnostics.spelling import misspelling_of
from schedlint.diagnostics.words import plural, quoted
from schedlint.documents.typed_fields import Field
from schedlint.kube.refs import FieldPath

_WILDCARD = r"\[[^]]+\]|[*?]"
_LIST_THEM = "list each value, and leave objects out with `match.exclude`"


class BlindSpot(NamedTuple):
    """A field of the policy's file, and why it does nothing."""

    path: FieldPath
    reason: str


def entries_of(field: Field) -> list[Field]:
    return list(field) if isinstance(field.value, list) else [field]


def blind_spots(policy: Rule) -> Iterator[BlindSpot]:
    """Those that the policy's file shows by itself."""
    assert policy.document
    root, kinds = Field.root(policy.document), kinds_named(policy.match)
    for selector in selectors_in(root):
        yield from _in_names(selector)
        yield from _in_labels(selector["labels"], is_negatable=True)
    yield from _all_excluded(policy.match)
    for part in ("neverOn", "onlyOn"):
        yield from _in_labels(root["placement"][part], is_negatable=False)
    for key, field in root["placement"]["minDomains"].entries():
        if fault := names.qualified_name(key):
            yield BlindSpot(field.path, f"no label has the key {quoted(key)}, since a key {fault}")
    needs_pods = policy.placement or policy.require or "container" in (policy.of, policy.schema.get("of"))
    needs_pods = needs_pods or policy.schema.get("of") == "pod" or "minReplicas" in policy.match
    if needs_pods and kinds and all(kind in builtin_kinds() and not kind_named(kind).layouts for kind in kinds):
        yield BlindSpot(("match", "kinds"), "it is about pods, and these kinds make none")
    if policy.schema:
        from schedlint.checks.policies.schema_fields import idle_parts

        yield from (BlindSpot(field.path, reason) for field, reason in idle_parts(root["schema"], kinds))
    if policy.validations:
        from schedlint.checks.policies.validations.program import missing_library

        if missing := missing_library(policy):
            yield BlindSpot(("validations",), f"{missing.reason}; {missing.remedy}")


def _all_excluded(match: Mapping[str, Any]) -> Iterator[BlindSpot]:
    for part in ("kinds", "namespaces", "names"):
        entries = match.get(part, ())
        excluded = [text.removeprefix(NEGATION) for text in entries if text.startswith(NEGATION)]
        for exclusion in as_list(match.get("exclude", [])):
            if exclusion.keys() == {part} and not any(text.startswith(NEGATION) for text in exclusion[part]):
                excluded += exclusion[part]
        wanted = [text for text in entries if not text.startswith(NEGATION)] or ["*"]
        if all(any(_covers(pattern, text) for pattern in excluded) for text in wanted):
            yield BlindSpot(("match", part if entries else "exclude"), f"it excludes all the {part} that it matches")


def _covers(pattern: str, other: str) -> bool:
    return pattern in ("*", other) or (not re.search(_WILDCARD, other) and fnmatchcase(other, pattern))


def _in_names(selector: Field) -> Iterator[BlindSpot]:
    patterns = {"namespaces": r"[a-z0-9]([a-z0-9-]*[a-z0-9])?", "names": r"[\w.:@#-]+"}
    for part, pattern in patterns.items():
        for field in selector[part]:
            text = field.value.removeprefix(NEGATION)
            is_regex = part == "names" and text.endswith(".*") and text[-3:-2] in ("-", "")
            if "[^" in text:
                yield BlindSpot(field.path, f"`[^...]` does not negate in {quoted(text)}; write `[!...]`")
            elif is_regex or not re.fullmatch(pattern, re.sub(_WILDCARD, "x", text)):
                reason = (
                    f"no {part[:-1]} can match {quoted(text)}; only `*`, `?`, `[...]` and a leading `!` are special"
                )
                yield BlindSpot(field.path, reason)
    for field in selector["kinds"]:
        text = field.value.removeprefix(NEGATION)
        if not re.fullmatch(r"[A-Z][A-Za-z0-9]*", text):
            meant = kind_meant(text)
            hint = f"did you mean {quoted(meant)}?" if meant else "list each kind by its name"
            yield BlindSpot(field.path, f"no kind is called {quoted(text)}; {hint}")


def _in_labels(declared: Field, *, is_negatable: bool) -> Iterator[BlindSpot]:
    for key, entry in declared.entries():
        if fault := names.qualified_name(key):
            yield BlindSpot(entry.path, f"no label has the key {quoted(key)}, since a key {fault}")
        for field in entries_of(entry):
            if names.label_value(field.value.removeprefix(NEGATION) if is_negatable else field.value):
                hint = _LIST_THEM if is_negatable else "list each value; `onlyOn` and `neverOn` are opposites"
                yield BlindSpot(field.path, f"no label can have the value {quoted(field.value)}; {hint}")


def _known_kinds() -> list[str]:
    return [*builtin_kinds(), *(kind.name for kind in KINDS), *(kind for _, kind in builtin_files())]


def kind_meant(text: str, others: Iterable[str] = ()) -> str | None:
    known = [*_known_kinds(), *others]
    spellings = {
        spelling.lower(): kind for kind in known for spelling in (kind, plural(kind), kind_named(kind).short_name)
    }
    word = next((word for word in re.split(r"[/.]", text.lower()) if word and word in spellings), "")
    return None if text in known else spellings[word] if word else misspelling_of(text, known)
