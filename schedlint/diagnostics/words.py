"""Wording that every layer needs."""

from collections.abc import Callable, Iterable, Mapping

from schedlint.kube.selectors import Labels

_LONGEST_QUOTE = 80
_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def spelt(number: int) -> str:
    """A small number as a word, so that it stands apart from the amounts in a sentence."""
    return _SMALL_NUMBERS[number] if 0 <= number < len(_SMALL_NUMBERS) else f"{number:,}"


def sentence(text: str) -> str:
    """For text that starts with an ordinary word, not with a name."""
    return f"{text[:1].upper()}{text[1:]}."


def plural(name: str) -> str:
    """That of a kind, as definitions usually spell it."""
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("s", "x", "ch", "sh")) else f"{name}s"


def plain(text: str) -> str:
    """One line, in which control characters, bidi marks and whatever else is invisible are spelt as escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: object) -> str:
    shown = str(text)
    return f'"{plain(shown[:_LONGEST_QUOTE])}{"..." if len(shown) > _LONGEST_QUOTE else ""}"'


def some(things: Iterable[object], most: int = 3) -> str:
    """The first few by name, and the rest as a number. A single one left over is named too."""
    names = list(map(str, things))
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most:,} more"


MOST_LISTED = 4


def listed(names: Iterable[object], total: int | None = None) -> str:
    every = list(names)
    rest = (len(every) if total is None else total) - len(every[:MOST_LISTED])
    return ", ".join(map(str, every[:MOST_LISTED])) + (f" and {rest} more" if rest else "")


def in_prose(names: Iterable[object], joint: str = "and", total: int | None = None) -> str:
    """Such as `a, b and c`. A long list ends in the number of the rest."""
    every = list(names)
    if len(every) > MOST_LISTED or len(every) < 2:
        return listed(every, total)
    return f"{listed(every[:-1])} {joint} {every[-1]}"


def labels_text(labels: Labels) -> str:
    return ", ".join(f"{key}={value}" for key, value in labels.items()) or "no labels"


def tallied(counts: Mapping[str, int], most: int = 3) -> str:
    return some((name if count == 1 else f"{name} ({count:,})" for name, count in counts.items()), most)


def span(values: Iterable[int], spell: Callable[[int], str] = str) -> str:
    every = list(values)
    least, most = spell(min(every)), spell(max(every))
    return least if least == most else f"{least} to {most}"
