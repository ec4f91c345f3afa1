"""Binning the rows for the plot of a split summary, which keeps no row."""

import numpy as np

from ..._data import FloatArray, IntArray, Labels
from ..._render import Bands
from ..._splitters.splits import Splits

_BINS = 400
_MOST_SPLITS = 25
_MOST_CLASSES = 100
_TICKS = 5


def bin_splits(
    splits: Splits, classes: Labels | None, groups: Labels | None, times: Labels | None
) -> Bands:
    """Lay the rows out by time, else by group, else as given, and bin each split."""
    n_rows, key = splits.n_rows, times or groups
    order = key.codes.argsort(kind="stable") if key else np.arange(n_rows)
    # Bins of one row and of two, side by side, would draw a false pattern.
    n_bins = n_rows if n_rows < 2 * _BINS else _BINS
    edges = np.arange(n_bins + 1) * n_rows // n_bins
    bins = np.empty(n_rows, dtype=np.intp)
    bins[order] = np.arange(n_bins).repeat(np.diff(edges))

    def shares(codes: IntArray, n_codes: int) -> FloatArray:
        counts = np.bincount(codes * n_bins + bins, minlength=n_codes * n_bins)
        return counts.reshape(n_codes, n_bins) / np.diff(edges)

    drawn = range(min(splits.n_splits, _MOST_SPLITS))
    sides = np.array([shares(_side_of_rows(splits, split), 4)[1:] for split in drawn])
    class_shares = parity = None
    if classes is not None and len(classes.values) <= _MOST_CLASSES:
        class_shares = shares(classes.codes, len(classes.values))
    if groups is not None:
        codes = groups.codes[order]
        stretches = (np.diff(codes, prepend=codes[0]) != 0).cumsum()
        if stretches[-1] < n_bins:
            parity = stretches[edges[:-1]] % 2
    return Bands(edges, sides, class_shares, parity, *_axis(order, groups, times))


def _side_of_rows(splits: Splits, split: int) -> IntArray:
    """Return 0 for each row that is unused, 1 in train, 2 in test and 3 in both."""
    sides = np.zeros(splits.n_rows, dtype=np.intp)
    sides[splits.train(split)] = 1
    sides[splits.test(split)] += 2
    return sides


def _axis(
    order: IntArray, groups: Labels | None, times: Labels | None
) -> tuple[str, tuple[tuple[int, str], ...]]:
    """Return the label of the axis of rows, and its ticks' places and texts."""
    places = np.unique(np.arange(_TICKS) * len(order) // (_TICKS - 1))
    if times is None:
        label = "rows" if groups is None else "rows, ordered by group"
        texts = [f"{place:,}" for place in places]
    else:
        label = "rows, ordered by time"
        rows = order[np.minimum(places, len(order) - 1)]
        moments = format_times(times.values[times.codes[rows]])
        texts = [moment.replace("T", "\n") for moment in moments]
    return label, tuple(zip(places.tolist(), texts, strict=True))


def format_times(times: np.ndarray) -> list[str]:
    """Spell times without trailing zeros: a midnight is just its date."""
    if times.dtype.kind == "M":
        return np.datetime_as_string(times, unit="auto").tolist()
    return [f"{time:.10g}" if times.dtype.kind == "f" else str(time) for time in times]
