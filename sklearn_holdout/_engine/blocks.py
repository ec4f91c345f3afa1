"""Blocks of columns, and what imputers and encoders make of them given train rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._data import BoolArray, FloatArray, IntArray
from .._shortcuts import Scaler
from .._shortcuts.base import NotCovered

# Of a column's mean to its spread. Beyond it, the rounding of a mean fill matters.
_MOST_OFFSET = 1e3


class LeaveOneOutEffects(NamedTuple):
    """What leaving out each row does to a block's columns.

    Attributes
    ----------
    is_irregular : ndarray of shape (n_rows,)
        The rows without which the columns, or the category that fills gaps, change.
    changes : ndarray of shape (n_rows, n_columns) or None
        How far the number that fills each column's gaps moves.
    """

    is_irregular: BoolArray
    changes: FloatArray | None = None


@dataclass(frozen=True)
class Numbers:
    """Numeric columns, whose gaps a ``SimpleImputer`` may fill.

    Attributes
    ----------
    values : ndarray of shape (n_rows, n_columns)
        NaN marks the gaps.
    fill : str, float or None
        "mean", "median", "most_frequent" or a constant; None if there are no gaps.
    """

    values: FloatArray
    epsilon: float
    fill: str | float | None = None
    scaler: Scaler = Scaler()  # noqa: RUF009

    @cached_property
    def gaps(self) -> BoolArray:
        return np.isnan(self.values)

    def encode(self, train: IntArray, tested: IntArray) -> FloatArray:
        if self.fill is None:
            return self.values
        filled = self.values.copy()
        for column in np.flatnonzero(self.gaps.any(axis=0)):
            observed = self.values[train[~self.gaps[train, column]], column]
            filled[self.gaps[:, column], column] = self._statistic(observed)
        return filled

    def leave_one_out(self) -> LeaveOneOutEffects:
        is_irregular, changes = np.zeros(len(self.values), dtype=bool), None
        if self.fill is not None:
            changes = np.zeros_like(self.values)
            for column in np.flatnonzero(self.gaps.any(axis=0)):
                rows = np.flatnonzero(~self.gaps[:, column])
                observed = self.values[rows, column]
                if len(rows) == 1:
                    is_irregular[rows] = True
                elif isinstance(self.fill, str):
                    changes[rows, column] = _CHANGES[self.fill](observed)
                    # Without a lone other value, rounding decides what a mean adds.
                    is_irregular[rows] |= _is_lone_exception(observed)
        return LeaveOneOutEffects(is_irregular, changes)

    def _statistic(self, observed: FloatArray) -> float:
        if not len(observed):
            raise NotCovered("a column has no value in the train rows")
        if self.fill == "median":
            return float(np.median(observed))
        if self.fill == "most_frequent":
            values, counts = np.unique(observed, return_counts=True)
            return values[counts.argmax()]
        if self.fill == "mean":
            mean, spread = observed.mean(), observed.std()
            if abs(mean) > _MOST_OFFSET * spread and (spread or not mean.is_integer()):
                raise NotCovered("rounding decides the mean that fills a column")
            return mean
        assert isinstance(self.fill, float)
        return self.fill


@dataclass(frozen=True)
class Categories:
    """One column that a ``OneHotEncoder`` encodes, after any imputer.

    Attributes
    ----------
    codes : ndarray of shape (n_rows,)
        Positions in the encoder's order of categories; -1 for a gap to be filled with
        the most frequent one.
    was_observed : ndarray of shape (n_rows,) or None
        The rows that had a value, if there is an imputer and a gap.
    drop, is_sparse
        The encoder's ``drop`` and ``sparse_output``.
    ignores_unknown : bool
        Whether a new category is encoded as zeros, with no error and no warning.
    """

    codes: IntArray
    was_observed: BoolArray | None
    drop: str | None
    is_sparse: bool
    ignores_unknown: bool
    scaler: Scaler = Scaler()  # noqa: RUF009

    def encode(self, train: IntArray, tested: IntArray) -> BoolArray:
        if self.was_observed is not None and not self.was_observed[train].any():
            raise NotCovered("a column has no value in the train rows")
        counts = self._count(train)
        codes = np.where(self.codes < 0, counts.argmax(), self.codes)
        if not (self.ignores_unknown or counts[codes[tested]].all()):
            raise NotCovered("a test row has a category that no train row has")
        known = np.flatnonzero(counts)
        if self.drop == "first" or (self.drop == "if_binary" and len(known) == 2):
            known = known[1:]
        return codes[:, None] == known

    def leave_one_out(self) -> LeaveOneOutEffects:
        counts = self._count(slice(None))
        is_irregular = (self.codes >= 0) & (counts[self.codes] == 1)
        if self.was_observed is not None and np.count_nonzero(self.was_observed) == 1:
            is_irregular |= self.was_observed
        if self.codes.min() < 0 and _mode_without_one(counts) != counts.argmax():
            is_irregular |= self.codes == counts.argmax()
        return LeaveOneOutEffects(is_irregular)

    def _count(self, rows: IntArray | slice) -> IntArray:
        return np.bincount(self.codes[rows] + 1, minlength=self.codes.max() + 2)[1:]


@dataclass(frozen=True)
class GapFlags:
    """An imputer's ``add_indicator``: a column for each that has a gap in train.

    ``gaps`` has the shape (n_rows, n_columns).
    """

    gaps: BoolArray
    scaler: Scaler = Scaler()  # noqa: RUF009

    def encode(self, train: IntArray, tested: IntArray) -> BoolArray:
        return self.gaps[:, self.gaps[train].any(axis=0)]

    def leave_one_out(self) -> LeaveOneOutEffects:
        lone_gaps = self.gaps[:, self.gaps.sum(axis=0) == 1]
        return LeaveOneOutEffects(lone_gaps.sum(axis=1) > 0)


Block = Numbers | Categories | GapFlags


def _mode_without_one(counts: IntArray) -> np.intp:
    """Return the most frequent code, the lowest of equals, less one row of the mode."""
    return (counts - (np.arange(len(counts)) == counts.argmax())).argmax()


def _is_lone_exception(observed: FloatArray) -> BoolArray:
    """Tell the rows without which the others are, or all but are, constant."""
    deviations, n_rows = observed - observed.mean(), len(observed)
    squares = deviations @ deviations
    return squares - deviations**2 * n_rows / (n_rows - 1) < 1e-4 * squares


def _mean_changes(observed: FloatArray) -> FloatArray:
    return (observed.mean() - observed) / (len(observed) - 1)


def _median_changes(observed: FloatArray) -> FloatArray:
    """Without a value at or below the k-th, the k-th is the next one up."""
    ordered = np.sort(observed)
    middle = [
        np.where(observed <= ordered[k], ordered[k + 1], ordered[k])
        for k in ((len(observed) - 2) // 2, (len(observed) - 1) // 2)
    ]
    return (middle[0] + middle[1]) / 2 - np.median(ordered)


def _mode_changes(observed: FloatArray) -> FloatArray:
    values, counts = np.unique(observed, return_counts=True)
    mode = values[counts.argmax()]
    return np.where(observed == mode, values[_mode_without_one(counts)] - mode, 0.0)


_CHANGES = {
    "mean": _mean_changes,
    "median": _median_changes,
    "most_frequent": _mode_changes,
}
