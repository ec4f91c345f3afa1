"""Counts of the values above a threshold that a scaler moves with every split."""

from typing import Any

import numpy as np

from ..._data import FloatArray
from .._batches import Batch, batches, train_sizes
from .._columns import CentredColumns
from .._moments import EPSILON
from ..base import NotCovered, SplitData
from .counts import ClassCounts


class MovingThresholds(ClassCounts):
    """Values above every threshold are counted once; those in between are sorted."""

    def __init__(self, model: Any, data: SplitData) -> None:
        self._columns = columns = CentredColumns(data)
        columns.require_exact_constants(columns.mean)
        self._binarize, (n_rows, n_columns) = float(model.binarize), data.X.shape
        self.data = data
        # How far a refit's threshold may be off.
        reach = np.abs(columns.mean) + columns.scales * (1 + self._binarize)
        # The scaler sums in float64 whatever it is given.
        rounding = 16 * EPSILON * np.sqrt(n_rows) + 4 * data.epsilon
        self._noise = rounding * reach * columns.varies
        low, high = np.full(n_columns, np.inf), np.full(n_columns, -np.inf)
        for batch in batches(data.splits, n_columns, n_columns):
            thresholds = self._thresholds(batch)
            low = np.fmin(low, np.fmin.reduce(thresholds) - self._noise)
            high = np.fmax(high, np.fmax.reduce(thresholds) + self._noise)
        is_above = columns.centred > high
        super().__init__(is_above.astype(float), model, data)
        self.most_on = self.sizes[:, None]
        rows, column = np.nonzero((columns.centred > low) & ~is_above)
        if len(rows) * data.n_classes > max(2 * data.X.size, 1_000_000):
            raise NotCovered("the splits' thresholds lie too far apart")
        # Complex numbers sort by column, then by value, so one search serves all.
        keys = column + 1j * columns.centred[rows, column]
        order = keys.argsort()
        self._keys, rows = keys[order], rows[order]
        self._ends = np.bincount(column, minlength=n_columns).cumsum()
        weights = np.zeros((len(rows) + 1, data.n_classes))
        weights[np.arange(len(rows)) + 1, data.y[rows]] = (
            1 if data.weights is None else data.weights[rows]
        )
        self._cumulative = weights.cumsum(axis=0)

    def _thresholds(self, batch: Batch) -> FloatArray:
        scales = np.sqrt(self._columns.squared_scales(batch))
        origins = self._columns.centred_origins(batch, scales)
        return origins + self._binarize * scales

    def train(self, batch: Batch) -> tuple[FloatArray, FloatArray]:
        thresholds, summing = self._thresholds(batch), self.summing(batch)
        column = np.arange(len(self._ends))
        below, above = (
            self._keys.searchsorted(column + 1j * (thresholds + noise), side="right")
            for noise in (-self._noise, self._noise)
        )
        whole = self.sums + (self._cumulative[self._ends] - self._cumulative[above]).mT
        is_on = self._columns.centred[batch.rows] > thresholds[:, None]
        sums = (summing @ is_on.reshape(-1, len(column))).reshape(whole.shape)
        sizes = train_sizes(batch, summing, self.sizes)
        # Rounding decides on which side a value so close to the threshold lies.
        sizes[((below != above) | np.isnan(thresholds)).any(axis=1)] = np.nan
        return sizes, batch.train_sum(whole, sums)

    def tested(self, batch: Batch) -> FloatArray:
        is_on = self._columns.centred[batch.tested] > self._thresholds(batch)[:, None]
        return is_on.reshape(batch.tested.size, -1).astype(float)
