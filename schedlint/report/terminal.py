"""Text for a terminal: made harmless, measured and coloured."""

from __future__ import annotations

from unicodedata import category, east_asian_width

_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "good": "1;32", "frame": "1;34", "bold": "1"}


def width(text: str) -> int:
    """The cells that plain text takes."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(char) in "WF") for char in text if category(char) not in ("Mn", "Me"))


def paint(text: str, style: str, color: bool) -> str:
    """`style` is a severity, `good`, `frame`, `bold` or empty."""
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if color and text and style else text
