"""Each split's column statistics, and the origins and scales that follow from them."""

from functools import cached_property

import numpy as np

from .._data import FloatArray, IntArray
from ._batches import Batch
from ._moments import EPSILON, LEAST_REMAINDER, centre
from .base import NotCovered, SplitData

# A scaler takes a range below ten times the rounding error of 1 for none.
_LEAST_SPREAD = 1e3


def fit_scaling(
    data: SplitData,
    mean: FloatArray,
    variance: FloatArray,
    rows: IntArray | slice = slice(None),
) -> tuple[FloatArray, FloatArray]:
    """Return the origins and scales of a fit on these rows, given their moments.

    A constant column must come with a variance of exactly 0.
    """
    scaling, low = data.scaling, 0.0
    n_rows = len(data.X)
    if np.any(scaling.by_std & np.isinf(variance)):
        raise NotCovered("a column's variance overflows")
    # Around this bound, rounding decides whether a scaler calls a column constant.
    is_doubtful = scaling.by_std & (variance <= (1e3 * n_rows * mean * EPSILON) ** 2)
    spreads = np.where(scaling.by_std, np.sqrt(variance), 0.0)
    if scaling.by_extremes.any():
        X = data.X[rows]
        low = X.min(axis=0)
        extents = scaling.spreads(low, X.max(axis=0))
        spreads = np.where(scaling.by_extremes, extents, spreads)
        least = _LEAST_SPREAD * data.epsilon * (1 + np.abs(mean))
        is_doubtful |= scaling.by_extremes & (spreads <= least)
    if np.any(is_doubtful & (spreads > 0)):
        raise NotCovered("a column is constant but for rounding")
    scales = np.where(spreads > 0, spreads, 1.0) / scaling.width
    return scaling.origins(mean, low, scales), scales


class CentredColumns:
    """Dense columns, centred on all rows, and how each split's model sees them.

    Attributes
    ----------
    centred : ndarray of shape (n_rows, n_columns)
    mean, squares, varies : ndarray of shape (n_columns,)
        The means, the sums of squares around them, and whether those are above 0.
    origins, scales : ndarray of shape (n_columns,)
        Those of a fit on all rows.
    offset : ndarray of shape (n_columns,)
        Where that fit's model sees the mean of each column, in the units of X.
    noise : ndarray of shape (n_columns,)
        How far a refit's class means may be off.
    """

    def __init__(
        self, data: SplitData, centred: tuple[FloatArray, FloatArray] | None = None
    ) -> None:
        self._data, scaling, n_rows = data, data.scaling, len(data.X)
        self.centred, self.mean = centred or centre(data.X)
        self.squares = np.einsum("ij,ij->j", self.centred, self.centred)
        self.varies = self.squares > 0
        variance = self.squares / n_rows
        self.origins, self.scales = fit_scaling(data, self.mean, variance)
        self.offset = self.mean - self.origins
        size = np.abs(self.offset) + np.abs(self.origins) * scaling.rounds_at_origin
        # Rounding errors of a long sum mostly cancel, but those of float32 can pile up.
        growth = np.sqrt(n_rows) + (n_rows / 8 if data.epsilon > EPSILON else 0)
        self.noise = data.epsilon * growth * (size + np.sqrt(variance))
        self._by_std = scaling.by_std & self.varies
        self._by_extremes = scaling.by_extremes & self.varies

    def require_exact_constants(self, seen: FloatArray | None = None) -> None:
        """For models to which it matters whether rounding turns a 0 into something."""
        constants = (self.offset / self.scales if seen is None else seen)[~self.varies]
        largest_exact = 1 / (self._data.epsilon * len(self.centred))
        if np.any((constants != np.rint(constants)) | (abs(constants) > largest_exact)):
            raise NotCovered("rounding decides how a constant column is treated")

    def train(self, batch: Batch) -> tuple[FloatArray, FloatArray]:
        """Return each split's centred means and variances; NaN if one vanishes."""
        n_rows = batch.rows.shape[1]
        size = len(self.centred) - n_rows if batch.are_left_out else n_rows
        values = self.centred.take(batch.rows, axis=0)
        sums = batch.train_sum(np.zeros(()), np.einsum("sij->sj", values))
        squares = np.einsum("sij,sij->sj", values, values)
        squares = batch.train_sum(self.squares, squares)
        if fills := self._data.fills:
            # A row that leaves with a gap moves no fill, so all gaps are in train.
            changes, (counts, totals) = fills.changes[batch.rows[:, 0]], self._gap_sums
            sums[:, fills.columns] += changes * counts
            squares[:, fills.columns] += changes * (2 * totals + changes * counts)
        squares -= sums * sums / size
        squares[squares < LEAST_REMAINDER * self.squares] = np.nan
        return sums / size, squares / size

    def squared_scales(self, batch: Batch) -> FloatArray:
        """Return the squares of each split's scales; NaN where one all but vanishes."""
        squared = np.tile(np.square(self.scales), (len(batch.rows), 1))
        if self._by_std.any():
            squared = np.where(self._by_std, self.train(batch)[1], squared)
        if self._by_extremes.any():
            scaling = self._data.scaling
            left = np.square(scaling.spreads(*self._extremes(batch)) / scaling.width)
            left[left < LEAST_REMAINDER * squared] = np.nan
            squared = np.where(self._by_extremes, left, squared)
        return squared

    def centred_origins(self, batch: Batch, scales: FloatArray) -> FloatArray:
        """Return each split's origins, less the means of all rows, given its scales."""
        scaling = self._data.scaling
        low = self._extremes(batch)[0] if scaling.by_range.any() else 0.0
        origins = scaling.origins(0 * scales, low, scales) - self.mean
        if scaling.by_mean.any():
            origins = np.where(scaling.by_mean, self.train(batch)[0], origins)
        return origins

    @cached_property
    def ceilings(self) -> FloatArray:
        """The squared scales that no split of leave-one-out exceeds, if fills stay."""
        n_rows = len(self.centred)
        return np.square(self.scales) * np.where(self._by_std, n_rows / (n_rows - 1), 1)

    def lost(self, rows: IntArray) -> FloatArray:
        """Return the share of each ceiling that leaves with each of these rows."""
        if self._data.fills or self._by_extremes.any():
            batch = Batch(rows, rows[:, None], rows[:, None], True)
            lost = np.nan_to_num(1 - self.squared_scales(batch) / self.ceilings, nan=1)
            return lost if self._data.fills else np.maximum(lost, 0)
        n_rows = len(self.centred)
        shares = np.where(self._by_std, n_rows / (n_rows - 1) / self.squares, 0)
        return np.square(self.centred.take(rows, axis=0)) * shares

    @cached_property
    def _gap_sums(self) -> tuple[FloatArray, FloatArray]:
        """The number of gaps in each filled column, and the sum of their values."""
        fills = self._data.fills
        assert fills is not None
        filled = self.centred[:, fills.columns]
        return fills.gaps.sum(axis=0), np.einsum("ij,ij->j", fills.gaps, filled)

    @cached_property
    def _two_most_extreme(self) -> list[FloatArray]:
        """The two lowest values that were observed, and the two highest, negated."""
        found = []
        for X in (self._data.X.copy(), -self._data.X):
            if fills := self._data.fills:
                observed = X[:, fills.columns]
                X[:, fills.columns] = np.where(fills.gaps, np.inf, observed)
            found.append(np.partition(X, 1, axis=0)[:2].copy())
        return found

    def _extremes(self, batch: Batch) -> tuple[FloatArray, FloatArray]:
        """Return each split's lowest and highest train values."""
        X = self._data.X
        if batch.are_left_out and batch.rows.shape[1] == 1:
            values, (lows, highs) = X[batch.rows[:, 0]], self._two_most_extreme
            if fills := self._data.fills:
                # A gap that is filled with an extreme value takes none away.
                gaps = fills.gaps[batch.rows[:, 0]]
                values[:, fills.columns] += np.where(gaps, np.nan, 0)
            low = np.where(values == lows[0], lows[1], lows[0])
            return low, -np.where(-values == highs[0], highs[1], highs[0])
        trains = (
            np.delete(X, rows, axis=0) if batch.are_left_out else X[rows]
            for rows in batch.rows
        )
        ends = np.array([(train.min(axis=0), train.max(axis=0)) for train in trains])
        return ends[:, 0], ends[:, 1]
