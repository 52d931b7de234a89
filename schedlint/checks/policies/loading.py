"""Users' policy files to rules. A mistake in one stops the run, since it could let anything pass."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from schedlint.api.kinds.registry import KINDS
from schedlint.checks.catalogue import Rule, builtin_rules, rule_from
from schedlint.diagnostics.issue import InputError
from schedlint.diagnostics.spelling import misspelling_of
from schedlint.diagnostics.words import quoted
from schedlint.documents.reader import read_documents
from schedlint.documents.schema_errors import validate
from schedlint.documents.typed_fields import Field
from schedlint.schemas import load_schema

_SUFFIXES = (".yaml", ".yml", ".json")


def load_policies(paths: Iterable[str | os.PathLike[str]]) -> list[Rule]:
    """The policies in these files and folders. Raises InputError."""
    rules: list[Rule] = []
    places: dict[str, Field] = {}
    for file in {os.path.realpath(file): file for path in paths for file in _files(Path(path))}.values():
        documents = read_documents(file)
        if not documents:
            raise InputError(f"{file}: the file holds no policy")
        for document in documents:
            validate(document, load_schema("policy"))
            root, rule = Field.root(document), rule_from(document.data, file=document.file)._replace(document=document)
            if rule.id in builtin_rules():
                raise root["id"].error(f"{quoted(rule.id)} is the id of a built-in rule; choose another")
            if rule.id in places:
                raise root["id"].error(f"{quoted(rule.id)} is also the id of the policy at {places[rule.id].place}")
            _refuse_faults(rule, root)
            places[rule.id] = root["id"]
            rules.append(rule)
    return rules


def selectors_in(root: Field) -> list[Field]:
    """A policy's `match`, and each of its exclusions."""
    exclude = root["match"]["exclude"]
    return [root["match"], *(exclude if isinstance(exclude.value, list) else [exclude])]


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    files = sorted(file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES and not file.is_dir())
    if not files:
        raise InputError(f"{path}: the folder holds no policy (no {', '.join(_SUFFIXES)} file)")
    yield from files


def _refuse_workload_fields(rule: Rule, root: Field) -> None:
    fields = [root[part] for part in ("schema", "placement", "require")]
    fields += (selector[part] for selector in selectors_in(root) for part in ("namespaces", "kinds", "minReplicas"))
    for field in filter(None, fields):
        raise field.error(f"this is about workloads, and the policy has `of: {rule.of}`", on_key=True)


def _refuse_faults(rule: Rule, root: Field) -> None:
    if not rule.is_declared:
        raise root["id"].error("the policy checks nothing; give it validations, a schema, placement or require")
    for kind in root["match"]["kinds"]:
        if meant := misspelling_of(kind.value, [known.name for known in KINDS if known.layouts]):
            raise kind.error(f"{quoted(kind.value)} would match nothing; did you mean {quoted(meant)}?")
    if not rule.validations:
        for field in filter(None, (root["of"], root["variables"])):
            raise field.error("this is for `validations`, and the policy has none", on_key=True)
    if rule.is_about_pools:
        _refuse_workload_fields(rule, root)
    if rule.validations:
        from schedlint.checks.policies.validations.program import refuse_faulty_expressions

        refuse_faulty_expressions(rule, root)
    if rule.schema:
        from schedlint.checks.policies.schema_faults import refuse_faulty_schema

        refuse_faulty_schema(root["schema"])
