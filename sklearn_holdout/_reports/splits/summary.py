"""The result of ``describe_splits``."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._data import IntArray
from ..._data.messages import counted
from ..._render import Bands, Page, Table, draw_bands, shorten
from ..results.result import StorableResult
from .bands import format_times
from .storage import SIDES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SPLITS_SHOWN = 10
_MOST_CLASSES_SHOWN = 4


@dataclass(frozen=True, repr=False, eq=False)
class SplitSummary(StorableResult):
    """What each split holds, and what is wrong with the splits.

    In each array, the second axis is the side: 0 for train and 1 for test.

    Attributes
    ----------
    splitter : str
        The splitter's name.
    n_rows : int
        The number of rows that were split.
    sizes : ndarray of shape (n_splits, 2)
        The number of rows.
    classes : ndarray of shape (n_classes,) or None
        The sorted classes, or the columns of a multilabel ``y``. None if ``y`` is
        absent or continuous.
    class_counts : ndarray of shape (n_splits, 2, n_classes) or None
        The rows of each class.
    group_counts : ndarray of shape (n_splits, 2) or None
        The number of distinct groups.
    time_spans : ndarray of shape (n_splits, 2, 2) or None
        The first and the last time; NaN or NaT where a side is empty.

    Examples
    --------
    >>> from sklearn_holdout import KFold, describe_splits
    >>> summary = describe_splits(KFold(2), range(5))
    >>> summary.sizes.tolist(), summary.problems
    ([[2, 3], [3, 2]], [])
    """

    splitter: str
    n_rows: int
    sizes: IntArray
    classes: np.ndarray | None
    class_counts: IntArray | None
    group_counts: IntArray | None
    time_spans: np.ndarray | None
    _leaks: tuple[str, ...]
    _gaps: tuple[str, ...]
    _remarks: tuple[str, ...]
    # None in a summary that was stored.
    _bands: Bands | None

    @property
    def problems(self) -> list[str]:
        """A sentence for each leak, gap or doubtful name; empty if there is none."""
        return [*self._leaks, *self._gaps, *self._remarks]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the first 25 splits along the rows, above the classes and groups.

        Beyond 800 rows, each thin column stands for several rows and is filled in
        proportion. Groups too fine to see, and over 100 classes, get no band.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, in a new figure.

        Returns
        -------
        matplotlib Axes
        """
        if self._bands is None:
            raise ValueError(
                "plot needs the rows of each split, which a stored summary does not "
                "keep. Call describe_splits again."
            )
        title, drawn = self._title(), len(self._bands.sides)
        if drawn < len(self.sizes):
            title += f", the first {drawn} shown"
        names = [] if self.classes is None else self.classes.tolist()
        return draw_bands(ax, self._bands, names, title)

    def _title(self) -> str:
        splits = counted(len(self.sizes), "split")
        return f"{self.splitter}: {splits} of {self.n_rows:,} rows"

    def _page(self) -> Page:
        counts = {"rows": self.sizes, "groups": self.group_counts}
        columns = {
            f"{side} {name}": table[:, index]
            for name, table in counts.items()
            if table is not None
            for index, side in enumerate(SIDES)
        }
        tables = [self._table(list(columns), list(columns.values()), "{:,}".format)]
        notes = []
        if self.time_spans is not None:
            headers = [f"{side} times" for side in SIDES]
            spans = list(self.time_spans.swapaxes(0, 1))
            tables.append(self._table(headers, spans, _span_text, "l"))
        if self.classes is not None and self.class_counts is not None:
            rarest = self.class_counts[0].sum(axis=0).argsort(kind="stable")
            shown = np.sort(rarest[:_MOST_CLASSES_SHOWN])
            headers = [
                f"class {shorten(str(name), 10)}" for name in self.classes[shown]
            ]
            pairs = [self.class_counts[:, :, index] for index in shown]
            tables.append(self._table(headers, pairs, lambda n: f"{n[0]}/{n[1]}"))
            notes.append("Class counts are train/test.")
            if len(shown) < len(rarest):
                notes[0] += f" The rarest {len(shown)} of {len(rarest):,} are shown."
        if len(self.sizes) > _MOST_SPLITS_SHOWN:
            notes.append("to_frame() lists every split.")
        return Page(self._title(), tables, [*notes, *self.problems, self._verdict()])

    def _table(
        self,
        headers: list[str],
        columns: list[Any],
        spell: Callable[[Any], str],
        align: str = "r",
    ) -> Table:
        def row(split: int) -> list[str]:
            return [str(split), *(spell(column[split]) for column in columns)]

        last = len(self.sizes) - 1
        rows = [row(split) for split in range(min(last + 1, _MOST_SPLITS_SHOWN))]
        if last >= _MOST_SPLITS_SHOWN:
            rows[-2:] = [["...", *[""] * len(columns)], row(last)]
        return Table(["split", *headers], rows, "r" + align * len(columns))

    def _verdict(self) -> str:
        if self._leaks:
            return "These splits leak, so scores on them are likely to be too good."
        clean = "No row is on both sides"
        if self.time_spans is not None:
            clean = "Train always precedes test"
            if self.group_counts is not None:
                clean += " and shares no group with it"
        elif self.group_counts is not None:
            clean = "No group is on both sides"
        return clean + (
            ", but there are gaps." if self._gaps else ", and no gap was found."
        )

    def _records(self) -> list[dict[str, Any]]:
        columns: dict[str, Any] = {"split": range(len(self.sizes))}
        for index, side in enumerate(SIDES):
            columns[f"{side}_rows"] = self.sizes[:, index]
            if self.group_counts is not None:
                columns[f"{side}_groups"] = self.group_counts[:, index]
            if self.time_spans is not None:
                starts, ends = self.time_spans[:, index].T
                columns |= {f"{side}_start": starts, f"{side}_end": ends}
            if self.classes is not None and self.class_counts is not None:
                counts = zip(self.classes, self.class_counts[:, index].T, strict=True)
                columns |= {f"{side}_class_{name}": count for name, count in counts}
        rows = zip(*columns.values(), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _contents(self) -> dict[str, Any]:
        return {
            "splitter": self.splitter,
            "n_rows": self.n_rows,
            "classes": self.classes,
            "splits": self._records(),
            "problems": self.problems,
            "n_leaks": len(self._leaks),
        }


def _span_text(span: np.ndarray) -> str:
    return " to ".join(format_times(span)) if span[0] == span[0] else ""
