"""The report for people."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from unicodedata import category, east_asian_width

from schedlint.commands.result import Report
from schedlint.diagnostics.finding import Finding, Position
from schedlint.diagnostics.issue import SEVERITIES
from schedlint.diagnostics.words import plain
from schedlint.report.formats import Options
from schedlint.report.repeats import Repeated, folded
from schedlint.report.summary import caveats, counts_by_rule, totals
from schedlint.report.unchecked import listed
from schedlint.report.wording import YAML, place, remarks, targets_of

_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "good": "1;32", "frame": "1;34", "bold": "1"}


def width(text: str) -> int:
    """The cells that plain text takes."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(char) in "WF") for char in text if category(char) not in ("Mn", "Me"))


def paint(text: str, style: str, color: bool) -> str:
    """`style` is a severity, `good`, `frame`, `bold` or empty."""
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if color and text and style else text


_LONGEST_LINE = 140
_LEAD_IN = 40
_CUT = "..."


def render(report: Report, options: Options) -> str:
    """A terminal shows the end of it, so what matters most comes last."""
    shown = report.distinct(notes=options.verbose)
    lines: list[str] = []
    if options.verbose and report.skipped:
        lines += (*(plain(f"skipped {file}: {reason}") for file, reason in report.skipped), "")
    if report.unchecked and options.verbose and not report.fails_as_unchecked:
        lines += (*listed(report.unchecked), "")
    if report.comparison and report.comparison.cured:
        cured = dict.fromkeys(plain(f"{old.severity}[{old.rule}]: {old.headline}") for old in report.comparison.cured)
        lines += (*(f"{paint('cured', 'good', options.color)} {line}" for line in cured), "")
    for repeated in folded(sorted(shown, key=_gravity), options.verbose):
        lines += finding_lines(repeated.first, report, options.color, long_diffs=options.verbose)
        lines += (*_other_places(repeated, options.color), "")
    if report.unchecked and report.fails_as_unchecked:
        lines += (*listed(report.unchecked), "")
    lines += caveats(report, options.verbose)
    lines += counts_by_rule(shown)
    lines.append(paint(totals(report, shown, options.verbose), "bold", options.color))
    return "\n".join(lines) + "\n"


def _gravity(finding: Finding) -> tuple[bool, int]:
    return finding.status != "existing", -SEVERITIES.index(finding.severity)


def finding_lines(finding: Finding, report: Report, color: bool, *, long_diffs: bool = True) -> Iterator[str]:
    title = paint(f"{finding.severity}[{plain(finding.rule)}]", finding.severity, color)
    yield title + paint(f": {plain(finding.headline)}", "bold", color)
    positions = finding.positions.get()
    targets = " ".join(targets_of(finding, report))
    yield from _snippet(positions, finding.severity, f" (in {targets})" if targets else "", color)
    margin = " " * _gutter_width(positions)
    for heading, text in remarks(finding, long_diffs=long_diffs):
        if heading == YAML:
            yield f"{margin}     {text}"
            continue
        label = paint(f"{heading}: ", "good" if heading.startswith("fix") else "bold", color) if heading else ""
        yield f"{margin} {paint('=', 'frame', color)} {label}{plain(text)}"


def _other_places(repeated: Repeated, color: bool) -> Iterator[str]:
    start = f"{' ' * _gutter_width(repeated.first.positions.get())} {paint('=', 'frame', color)} "
    places = [f"{place(other.position)} {other.object or ''}".rstrip() for other in repeated.named]
    if repeated.rest:  # a list that is cut short takes one line; objects tell apart those that share a place
        first = repeated.first.position[:3]
        names = (
            one.object if one.object and one.position[:3] == first else place(one.position) for one in repeated.named
        )
        places = [f"{', '.join(map(str, names))} and {repeated.rest}"]
    for text in places:
        yield f"{start}{paint('also: ', 'bold', color)}{plain(text)}"


def _gutter_width(positions: Sequence[Position]) -> int:
    return max(2, *(len(str(position.line)) for position in positions))


def _snippet(positions: Sequence[Position], severity: str, aside: str, color: bool) -> Iterator[str]:
    """Source lines with carets. The first position is the primary one, and its file comes first."""
    margin = " " * _gutter_width(positions)
    bar = paint(f"{margin} |", "frame", color)
    by_file: dict[str, list[Position]] = {}
    for position in dict.fromkeys(positions):
        by_file.setdefault(position.file, []).append(position)
    for index, in_file in enumerate(by_file.values()):
        yield f"{margin}{paint('-->', 'frame', color)} {plain(place(in_file[0]) + ('' if index else aside))}"
        to_show = sorted(position for position in in_file if position.text.strip() or position.label)
        for (line, text), marks in groupby(to_show, lambda position: (position.line, _excerpt(position)[0])):
            yield f"{paint(f'{line:>{len(margin)}} |', 'frame', color)} {text}".rstrip()
            for position in marks:
                _, offset, length = _excerpt(position)
                mark = f"{'^' * length} {plain(position.label)}".rstrip()
                yield f"{bar} {' ' * offset}{paint(mark, severity if position == positions[0] else 'frame', color)}"


def _excerpt(position: Position) -> tuple[str, int, int]:
    """The line as it is shown, and the carets' offset and length in cells. A long line is cut around them."""
    text = position.text.rstrip()
    start = min(max(position.column - 1, 0), len(text))
    end = max(start, position.end_column - 1) if position.end_line == position.line else len(text)
    left = start - _LEAD_IN if len(text) > _LONGEST_LINE and min(end, len(text)) > _LONGEST_LINE else 0
    left = left if left > len(_CUT) else 0
    right = left + _LONGEST_LINE
    end = min(end, right)
    before = (_CUT if left else "") + _shown(text[left:start])
    marked = _shown(text[start:end])
    after = _shown(text[end:right]) + (_CUT if len(text) > right else "")
    return before + marked + after, width(before), max(1, width(marked))


def _shown(text: str) -> str:
    return plain(text.replace("\t", "    "))
