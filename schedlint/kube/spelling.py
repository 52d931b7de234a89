"""The name that a misspelt one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable

NEAR_MISS = 0.8
_LONGEST_NAME = 320


def nearest(word: str, choices: Iterable[str], cutoff: float = NEAR_MISS) -> str | None:
    """The most alike of the choices, ignoring case, if it is at least `cutoff` alike."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower()[:_LONGEST_NAME], by_lower, 1, cutoff)
    return by_lower[matches[0]] if matches else None
