"""A title, tables and sentences, as 80-column text or as plain HTML."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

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
    if len(text) <= width:
        return text
    tail = (width - 2) // 2
    return f"{text[: width - 2 - tail]}..{text[len(text) - tail :]}"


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
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        wrappable = [index for index, side in enumerate(self.align) if side == "l"]
        words = [
            max(_NARROWEST_COLUMN, 0, *map(len, " ".join(column).split()))
            for column in zip(*lines, strict=True)
        ]
        for _ in range(sum(widths) + _COLUMN_GAP * (len(widths) - 1) - _WIDTH):
            # Breaking between words reads better than breaking a name.
            roomy = [index for index in wrappable if widths[index] > words[index]]
            chosen = max(wrappable, key=widths.__getitem__, default=None)
            if roomy:
                chosen = min(
                    roomy, key=lambda i: sum(len(row[i]) >= widths[i] for row in lines)
                )
            if chosen is None or widths[chosen] <= _NARROWEST_COLUMN:
                break
            widths[chosen] -= 1
        wrapped = [
            [textwrap.fill(c, max(w, 1)) for c, w in zip(row, widths, strict=True)]
            for row in lines
        ]
        # Headers go in as a row, since tabulate pads real ones.
        return self._tabulate(wrapped, (), "plain")

    def html(self) -> str:
        return self._tabulate(self.rows, self.headers, "html")

    def _tabulate(
        self, rows: Sequence[Sequence[str]], headers: Sequence[str], style: str
    ) -> str:
        sides = ["left" if side == "l" else "right" for side in self.align]
        return str(
            tabulate(rows, headers, style, colalign=sides, disable_numparse=True)
        )


@dataclass(frozen=True)
class Page:
    """What a result shows: a title, tables, then notes that end with the verdict."""

    title: str
    tables: Sequence[Table]
    notes: Sequence[str]

    def text(self) -> str:
        title, *notes = (
            textwrap.fill(_printable(sentence), _WIDTH)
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
