"""How a checked fix is shown: one sentence, then its YAML."""

from collections.abc import Iterator

from schedlint.diagnostics.words import plain
from schedlint.kube.changes import Change, FileDiff

_FEW_LINES, _LONGEST_LINE = 8, 160


def fix_sentence(change: Change) -> str:
    """What to do, and what that gives up."""
    return f"{change.text} ({change.gives_up})" if change.gives_up else change.text


def fix_lines(change: Change, beside: str = "", *, in_full: bool = True, is_first: bool = True) -> list[str]:
    """The lines below the sentence, as plain text with no margin. The file `beside` is not named again.

    Unless `in_full`, a diff of more than a few lines is only mentioned, and so is a later fix's that fits no file.
    """
    named = len(change.diffs) > 1
    lines = [line for diff in change.diffs for line in _diff_lines(diff, named or diff.file != beside)]
    is_aside = not is_first and any(diff.caption for diff in change.diffs)
    if not in_full and (is_aside or len(lines) > _FEW_LINES):
        lines = ["--verbose shows the YAML"]
    return [plain(line) for line in (*lines, change.by_hand) if line]


def _diff_lines(diff: FileDiff, names_file: bool) -> Iterator[str]:
    if diff.caption or names_file:
        yield f"{diff.caption or diff.file}:"
    width = len(str(max((line.number for line in diff.lines), default=0)))
    # In a file that is one long line, the edit may be far to the right.
    column = diff.replacements[0].column if len(diff.replacements) == 1 and len(diff.lines) == 2 else 0
    start = column - _LONGEST_LINE // 2 if column > _LONGEST_LINE and diff.lines[0].sign == "-" else 0
    for line in diff.lines:
        number = f"{line.number:>{width}} " if line.number else ""
        yield f"{number}{'|' if line.sign == ' ' else line.sign} {_cut(line.text, start)}".rstrip()


def _cut(text: str, start: int) -> str:
    end = start + _LONGEST_LINE
    return ("..." if start else "") + text[start:end].replace("\t", "    ") + ("..." if len(text) > end else "")
