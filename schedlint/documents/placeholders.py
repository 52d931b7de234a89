"""Text that another tool replaces before kubectl sees it: `${VAR}`, `{{ x }}` and `#{Name}#`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

PLACEHOLDER = r"\$?\{\{(?:(?!\{\{).){0,500}?\}\}|\$\{[^{}\n]{1,500}\}"
# Of Azure DevOps and Octopus. With `: ` inside, it is a flow mapping that was commented out.
HASH_TOKEN = r"#\{ ?[A-Za-z_](?:[^{}\n:#]|:(?! )){0,500}\}#?"
# Where YAML takes one for a comment, although a value or a key is due.
_BARE_TOKEN = rf"(?:(?:[:,\[{{]|^[ -]*-)[ \t]+|^ *(?={HASH_TOKEN}\S*:(?: |$)))(?P<token>{HASH_TOKEN})"
_TOKEN_DIRECTIVE = rf"^[ \t]*(?P<token>#\{{(?:if|unless|each) [^{{}}\n]+\}}|{HASH_TOKEN}(?<=#)[ \t]*$)"
_OTHER_PLACEHOLDER = r"\$\([A-Za-z_][\w.-]*\)|\$[A-Za-z_]|<%[^%\n]*%>|<path:[^<>\s]{1,500}>"
_VARIABLE = r"(?<!\$)\$\{([A-Za-z_]\w*)(?:(:?[=-])([^{}\n]*))?\}"
_NOT_SUBSTITUTED = (
    r"""(?m)(?:^ {0,4}|^ {0,2}[a-z]+: .*[{,] *)["']?kustomize\.toolkit\.fluxcd\.io/substitute["']?: *["']?disabled\b"""
)
_DIRECTIVE = r"^[ \t]*(?:\{[{#]|\$\{|%\{)|<%|\{%[-+ ]|\{\{-? *(?:if|range|with|end)\b"
# Scripts and alert texts have such syntax of their own.
_BLOCK_SCALAR = r"^(?P<indent> *)(?:- |[\w./-]+: +){1,9}[|>][-+\d]* *\n(?:(?P=indent) .*\n|\n)*"


class FluxVariables(dict[str, str]):
    """Flux writes each object out again before it substitutes, which drops the quotes of `"${VAR}"`.

    Where more variables come from the cluster, the default in `${VAR:=default}` proves nothing.
    """

    has_more = False

    @classmethod
    def of(cls, values: Mapping[str, str], has_more: bool) -> FluxVariables:
        variables = cls(values)
        variables.has_more = has_more
        return variables


def may_have_placeholder(text: str) -> bool:
    return "$" in text or "{{" in text or "<" in text or "#{" in text


@lru_cache(maxsize=4096)
def has_placeholder(text: str) -> bool:
    """Whether the final value of `text` is unknown. `$VAR`, `$(VAR)`, `<%= x %>` and `<path:...>` count too."""
    if not may_have_placeholder(text):
        return False
    return re.search(f"{PLACEHOLDER}|{HASH_TOKEN}|{_OTHER_PLACEHOLDER}", text) is not None


def find_directive(text: str) -> int | None:
    """Where a template (Go, Jinja, ERB, Terraform) generates structure, not just one value."""
    for match in re.finditer(f"(?m)(?P<block>{_BLOCK_SCALAR})|{_DIRECTIVE}", text):
        if match["block"] is None:
            return match.end() - len(match[0].lstrip())
    return None


def bare_tokens(text: str) -> list[int]:
    """Where a `#{Name}` stands for a value or a key, but reads as a comment."""
    return _tokens(_BARE_TOKEN, text)


def token_directives(text: str) -> list[int]:
    """Where a line that reads as a comment stands for structure: `#{if Name}`, or `#{Name}#` alone."""
    return _tokens(_TOKEN_DIRECTIVE, text)


def _tokens(pattern: str, text: str) -> list[int]:
    if "#{" not in text:
        return []
    matches = re.finditer(f"(?m){_BLOCK_SCALAR}|{pattern}|(?:^| )#(?!\\{{).*", text)
    return [match.start("token") for match in matches if match["token"]]


def unfilled(name: str) -> str:
    """The value of a variable that is set, but not known."""
    return f"${{{name}}}"


def _not_substituted(text: str) -> Iterator[range]:
    """The documents that Flux is told to leave alone."""
    for mark in re.finditer(_NOT_SUBSTITUTED, text) if "/substitute" in text else ():
        end = text.find("\n---", mark.end())
        yield range(text.rfind("\n---", 0, mark.start()) + 1, len(text) if end < 0 else end)


def substitutions(text: str, variables: Mapping[str, str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and value of each variable in `text` whose value is known."""
    is_flux = isinstance(variables, FluxVariables)
    has_more = isinstance(variables, FluxVariables) and variables.has_more
    spared = list(_not_substituted(text)) if is_flux else []
    for match in re.finditer(_VARIABLE, text):
        name, operator, default = match.groups()
        value = variables.get(name)
        if value == unfilled(name) or any(match.start() in document for document in spared):
            continue
        if operator and ((value is None and not has_more) or (value == "" and operator.startswith(":"))):
            value = default
        start, end = match.span()
        if is_flux and text[start - 2 : start] + text[end : end + 1] in (' ""', " ''"):
            start, end = start - 1, end + 1
        if value is not None:
            yield start, end, value
