"""The rules: those that ship in `rules/`, and users' policies, which have the same form."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from schedlint.diagnostics.issue import Severity
from schedlint.diagnostics.spelling import likely_meant
from schedlint.documents.document import Document
from schedlint.documents.reader import read_documents
from schedlint.kube.refs import NOTHING

POLICY = "policy"
CANNOT_WORK = "ineffective"  # the outcome of a policy's finding about itself
OUTCOMES = (
    "rejected", "pending", "rollout-stalls", "scale-stalls", "drain-blocks", "no-failover", "ineffective", "risky",
    POLICY,
)  # fmt: skip
_AS_DECLARED = ("match", "schema", "placement", "require", "of", "variables", "validations")


class Examples(NamedTuple):
    """Manifests as text. The rule must report on `failing`, and must not on `passing`."""

    failing: str = ""
    passing: str = ""
    inventory: str = ""
    survive: tuple[str, ...] = ()


class Rule(NamedTuple):
    """`match` to `validations` are as declared, and empty for a rule whose logic is a check.

    An `opt_in` rule runs only when asked for. `file` and `document` are set for a user's policy.
    """

    id: str
    severity: Severity
    outcome: str
    summary: str
    why: str = ""
    fix: str = ""
    examples: Examples = Examples()
    opt_in: bool = False
    match: Mapping[str, Any] = NOTHING
    schema: Mapping[str, Any] = NOTHING
    placement: Mapping[str, Any] = NOTHING
    require: Mapping[str, Any] = NOTHING
    of: str = "object"
    variables: Sequence[Mapping[str, str]] = ()
    validations: Sequence[Mapping[str, str]] = ()
    file: str = ""
    document: Document | None = None

    @property
    def is_about_pools(self) -> bool:
        return self.of in ("pool", "cluster")

    @property
    def is_declared(self) -> bool:
        return bool(self.schema or self.placement or self.require or self.validations)


def rule_from(data: Mapping[str, Any], *, opt_in: bool = False, file: str = "") -> Rule:
    examples = data.get("examples", {})
    return Rule(
        id=data["id"],
        severity=data.get("severity", "warning"),
        outcome=data.get("outcome", POLICY),
        summary=data["summary"].strip(),
        examples=Examples(**{**examples, "survive": tuple(examples.get("survive", ()))}),
        opt_in=opt_in,
        file=file,
        **{field: data[field].strip() for field in ("why", "fix") if field in data},
        **{field: data[field] for field in _AS_DECLARED if field in data},
    )


class BuiltinRules(Mapping[str, Rule]):
    """Ids come from the file names, so that a file is read only when its rule is looked up."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.opt_in = _ids_in(folder / "opt-in")
        self._rules: dict[str, Rule | None] = dict.fromkeys((*_ids_in(folder), *self.opt_in))

    def __getitem__(self, rule_id: str) -> Rule:
        rule = self._rules[rule_id]
        if rule is None:
            opt_in = rule_id in self.opt_in
            folder = self._folder / "opt-in" if opt_in else self._folder
            rule = self._rules[rule_id] = rule_from(read_documents(folder / f"{rule_id}.yaml")[0].data, opt_in=opt_in)
        return rule

    def __contains__(self, rule_id: object) -> bool:
        return rule_id in self._rules

    def __iter__(self) -> Iterator[str]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)


def _ids_in(folder: Path) -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in folder.iterdir() if file.suffix == ".yaml"))


@cache
def builtin_rules() -> BuiltinRules:
    package = Path(__file__).parent.parent
    in_wheel = package / "rules"
    return BuiltinRules(in_wheel if in_wheel.is_dir() else package.parent / "rules")


def no_such_rule(rule_id: str, known: Iterable[str]) -> str:
    meant = likely_meant(rule_id, known)
    hint = f'did you mean "{meant}"?' if meant else "`schedlint rules` lists them"
    return f'there is no rule "{rule_id}"; {hint}'
