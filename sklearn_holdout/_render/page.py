"""A title, tables and sentences, as 80-column text or as plain HTML."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from unicodedata import east_asian_width

from tabulate import tabulate

_WIDTH = 80
_COLUMN_GAP = 2
_NARROWEST_COLUMN = 6
# No colours are set, so the page's theme shows through. Only numbers have a style.
_STYLE = """<style>
.sklearn-holdout table {color: inherit; border-collapse: collapse; margin: 1em 0}
.sklearn-holdout :is(td, th) {padding: 0.2em 0.6em; text-align: left}
.sklearn-holdout th {border-bottom: 1px solid}
.sklearn-holdout td[style] {white-space: nowrap}
</style>"""


def shorten(text: str, width: int) -> str:
    """Fit text on one line, keeping both ends: names often differ only at the end."""
    text = _printable(text)
    short, kept = text, min(len(text), width - 2)
    while _columns(short) > width and kept >= 0:
        short = f"{text[: kept - kept // 2]}..{text[len(text) - kept // 2 :]}"
        kept -= 1
    return short


def _columns(text: str) -> int:
    """Count a terminal's columns, of which an East Asian letter takes two."""
    return sum(1 + (east_asian_width(char) in "WF") for char in text)


def _wrap(text: str, width: int) -> list[str]:
    """Break lines between words. A word that is too long loses its middle."""
    text = " ".join(shorten(word, width) for word in text.split(" "))
    for letters in range(max(width, 1), 0, -1):
        lines = textwrap.wrap(
            text, letters, break_long_words=False, break_on_hyphens=False
        ) or [""]
        if max(map(_columns, lines)) <= width:
            break
    return lines


def _pad(cells: Sequence[str], side: str) -> list[str]:
    width = max(map(_columns, cells))
    justify = str.ljust if side == "l" else str.rjust
    return [justify(cell, width + len(cell) - _columns(cell)) for cell in cells]


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


@dataclass(frozen=True)
class Table:
    """Formatted cells. ``align`` has an ``l`` or an ``r`` for each column.

    Where the text would be too wide, the ``l`` columns are wrapped, in few rows.
    """

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str

    def text(self) -> str:
        lines = [[_printable(c) for c in row] for row in (self.headers, *self.rows)]
        widths = [max(map(_columns, column)) for column in zip(*lines, strict=True)]
        wrappable = [index for index, side in enumerate(self.align) if side == "l"]
        words = [
            max(_NARROWEST_COLUMN, 0, *map(_columns, " ".join(column).split()))
            for column in zip(*lines, strict=True)
        ]
        for _ in range(sum(widths) + _COLUMN_GAP * (len(widths) - 1) - _WIDTH):
            # Breaking between words reads better than breaking a name.
            roomy = [index for index in wrappable if widths[index] > words[index]]
            chosen = max(wrappable, key=widths.__getitem__, default=None)
            if roomy:
                chosen = min(
                    roomy,
                    key=lambda i: sum(_columns(row[i]) >= widths[i] for row in lines),
                )
            if chosen is None or widths[chosen] <= _NARROWEST_COLUMN:
                break
            widths[chosen] -= 1
        wrapped = [
            line
            for row in lines
            for line in zip_longest(*map(_wrap, row, widths), fillvalue="")
        ]
        # tabulate measures wide letters rightly only with a further package.
        padded = map(_pad, zip(*wrapped, strict=True), self.align)
        gap = " " * _COLUMN_GAP
        return "\n".join(gap.join(row).rstrip() for row in zip(*padded, strict=True))

    def html(self) -> str:
        sides = ["left" if side == "l" else "right" for side in self.align]
        return str(
            tabulate(
                self.rows, self.headers, "html", colalign=sides, disable_numparse=True
            )
        )


@dataclass(frozen=True)
class Page:
    """What a result shows: a title, tables, then notes that end with the verdict."""

    title: str
    tables: Sequence[Table]
    notes: Sequence[str]

    def text(self) -> str:
        title, *notes = (
            "\n".join(_wrap(_printable(sentence), _WIDTH))
            for sentence in (self.title, *self.notes)
        )
        tables = [table.text() for table in self.tables]
        return "\n\n".join([title, *tables, "\n".join(notes)]).rstrip()

    def html(self) -> str:
        # The last two classes keep MathJax from reading a dollar sign in a name.
        return "\n".join(
            [
                '<div class="sklearn-holdout tex2jax_ignore mathjax_ignore">',
                _STYLE,
                f"<p><strong>{html.escape(self.title)}</strong></p>",
                *(table.html() for table in self.tables),
                *(f"<p>{html.escape(note)}</p>" for note in self.notes),
                "</div>",
            ]
        )
