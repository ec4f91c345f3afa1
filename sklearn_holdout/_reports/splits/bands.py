"""Binning the rows for the plot of a split summary, which keeps no row."""

import numpy as np

from ..._data import FloatArray, IntArray, Labels
from ..._render import Bands

_BINS = 400
_MOST_SPLITS = 25
_MOST_CLASSES = 100
_TICKS = 5


class BandCollector:
    """Lays the rows out by time, else by group, else as given, and bins each split."""

    def __init__(
        self, n_rows: int, groups: Labels | None, times: Labels | None
    ) -> None:
        self._groups, self._times = groups, times
        key = times or groups
        self._order = key.codes.argsort(kind="stable") if key else np.arange(n_rows)
        # Bins of one row and of two, side by side, would draw a false pattern.
        n_bins = n_rows if n_rows < 2 * _BINS else _BINS
        self._edges = np.arange(n_bins + 1) * n_rows // n_bins
        self._bins = np.empty(n_rows, dtype=np.intp)
        self._bins[self._order] = np.arange(n_bins).repeat(np.diff(self._edges))
        self._sides: list[FloatArray] = []

    def add(self, train: IntArray, test: IntArray) -> None:
        """Bin one more split, unless the plot is full."""
        if len(self._sides) < _MOST_SPLITS:
            sides = np.zeros(len(self._bins), dtype=np.intp)
            sides[train] = 1
            sides[test] += 2
            self._sides.append(self._shares(sides, 4)[1:])

    def bands(self, labels: Labels | None) -> Bands:
        """Return all that the plot needs."""
        classes = parity = None
        if labels is not None and len(labels.values) <= _MOST_CLASSES:
            classes = self._shares(labels.codes, len(labels.values))
        if self._groups is not None:
            codes = self._groups.codes[self._order]
            stretches = (np.diff(codes, prepend=codes[0]) != 0).cumsum()
            if stretches[-1] < len(self._edges) - 1:
                parity = stretches[self._edges[:-1]] % 2
        n_rows = len(self._bins)
        places = np.unique(np.arange(_TICKS) * n_rows // (_TICKS - 1))
        if self._times is None:
            label = "rows" if self._groups is None else "rows, ordered by group"
            texts = [f"{place:,}" for place in places]
        else:
            label = "rows, ordered by time"
            rows = self._order[np.minimum(places, n_rows - 1)]
            moments = format_times(self._times.values[self._times.codes[rows]])
            texts = [moment.replace("T", "\n") for moment in moments]
        ticks = tuple(zip(places.tolist(), texts, strict=True))
        return Bands(self._edges, np.array(self._sides), classes, parity, label, ticks)

    def _shares(self, codes: IntArray, n_codes: int) -> FloatArray:
        widths = np.diff(self._edges)
        cells = codes * len(widths) + self._bins
        counts = np.bincount(cells, minlength=n_codes * len(widths))
        return counts.reshape(n_codes, -1) / widths


def format_times(times: np.ndarray) -> list[str]:
    """Spell times without trailing zeros: a midnight is just its date."""
    if times.dtype.kind == "M":
        return np.datetime_as_string(times, unit="auto").tolist()
    return [f"{time:.10g}" if times.dtype.kind == "f" else str(time) for time in times]
