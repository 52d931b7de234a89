"""Wording that every layer needs."""

from __future__ import annotations


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def plain(text: str) -> str:
    """One line, in which control characters, bidi marks and whatever else is invisible are spelt as escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
