"""The name that a misspelt one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable

from schedlint.kube.words import quoted

NEAR_MISS, _ALIKE = 0.8, 0.6
_LONGEST_NAME = 320


def nearest(word: str, choices: Iterable[str], cutoff: float = NEAR_MISS) -> str | None:
    """The most alike of the choices, ignoring case, if it is at least `cutoff` alike."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower()[:_LONGEST_NAME], by_lower, 1, cutoff)
    return by_lower[matches[0]] if matches else None


def likely_meant(word: object, choices: Iterable[str]) -> str | None:
    """For a name that is known to be wrong, so that a loose likeness is worth a hint."""
    return nearest(str(word), choices, _ALIKE)


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The end of a message about a wrong name: the nearest right one, or else all of them."""
    choices = list(choices)
    if match := likely_meant(word, choices):
        return f"; did you mean {quoted(match)}?"
    return f"; expected one of {', '.join(choices)}" if choices else ""
