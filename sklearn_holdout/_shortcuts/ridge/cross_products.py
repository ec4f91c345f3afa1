"""Each train set's means and scatter, found by taking rows out of the whole."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..._data import FloatArray, IntArray
from ..._splitters.splits import Splits
from .._moments import LEAST_REMAINDER, centre
from .regression import mean_squares

# Enough rows to keep a matrix product at full speed, and few enough for the cache.
_BLOCK_ROWS = 1024
# Train rows that lie further off centre, so that less than this is left, are recentred.
_LEAST_SHARE_CENTRED = 0.1


class Moments(NamedTuple):
    """The weight of some rows, their mean, and their centred cross-products."""

    size: float
    mean: FloatArray
    scatter: FloatArray


class CrossProducts:
    """The sums over all rows of the tables' columns, which are best given centred."""

    def __init__(
        self, tables: Sequence[FloatArray], weights: FloatArray | None, splits: Splits
    ) -> None:
        self._tables, self._weights, self._splits = tables, weights, splits
        self._products = partial(_products, tables, weights)
        width = sum(table.shape[1] for table in tables)
        self._parts = _partition(splits, self._products, width)
        # The latest train rows that were summed one by one, and their products.
        self._latest: tuple[IntArray, FloatArray] = np.zeros(0, np.intp), np.zeros(())

    @cached_property
    def _whole(self) -> FloatArray:
        return np.sum(
            self._parts or [self._products(np.arange(self._splits.n_rows))], 0
        )

    def train(self, split: int) -> Moments:
        train = None
        if split < len(self._parts):
            train = _without(self._whole, self._parts[split])
        elif (left_out := _few_left_out(self._splits, split)) is not None:
            train = _without(self._whole, self._products(left_out))
        else:
            train = self._extend(self._splits.train(split))
        return train or _directly(
            self._tables, self._weights, self._splits.train(split)
        )

    def _extend(self, rows: IntArray) -> Moments | None:
        """Sum these rows. Curves and growing windows only add to the latest ones."""
        summed, products = self._latest
        if not np.array_equal(rows[: len(summed)], summed):
            summed, products = rows[:0], np.zeros(())
        products = products + self._products(rows[len(summed) :])
        self._latest = rows, products
        return _moments(products, _LEAST_SHARE_CENTRED * products.diagonal())

    def mean_squares(self) -> FloatArray:
        """Return each column's over all rows; weighted or not, whichever is larger."""
        if self._parts and self._weights is None:
            return self._whole.diagonal()[:-1] / self._splits.n_rows
        return np.concatenate([mean_squares(t, self._weights) for t in self._tables])


def _few_left_out(splits: Splits, split: int) -> IntArray | None:
    rows = splits.left_out(split)
    return rows if rows is not None and 0 < 2 * len(rows) <= splits.n_rows else None


def _partition(
    splits: Splits, products: Callable[[IntArray], FloatArray], width: int
) -> list[FloatArray]:
    """Return the first splits' products if they add up to the whole's, else none."""
    parts, n_rows = [], 0
    # More of them would take more memory than the data.
    for split in range(min(splits.n_splits, splits.n_rows // width)):
        if n_rows >= splits.n_rows or (rows := _few_left_out(splits, split)) is None:
            break
        parts.append(rows)
        n_rows += len(rows)
    if n_rows != splits.n_rows or np.bincount(np.concatenate(parts)).max() > 1:
        return []
    return list(map(products, parts))


def _products(
    tables: Sequence[FloatArray], weights: FloatArray | None, rows: IntArray
) -> FloatArray:
    """Return the cross-products of the columns and a last one of ones."""
    total = np.zeros(())
    for start in range(0, len(rows), _BLOCK_ROWS):
        some = rows[start : start + _BLOCK_ROWS]
        columns = [table.take(some, axis=0) for table in tables]
        block = np.hstack([*columns, np.ones((len(some), 1))])
        if weights is not None:
            block *= np.sqrt(weights[some, None])
        total = total + block.T @ block
    return total


def _without(whole: FloatArray, part: FloatArray) -> Moments | None:
    """Take a part out of the whole; None if too much cancels."""
    return _moments(whole - part, LEAST_REMAINDER * whole.diagonal())


def _moments(products: FloatArray, least: FloatArray) -> Moments | None:
    """Centre cross-products; None if their diagonal falls below ``least``."""
    size, sums = products[-1, -1], products[-1, :-1]
    scatter = products[:-1, :-1] - np.outer(sums, sums / size)
    if np.all(np.append(scatter.diagonal(), size) >= least):
        return Moments(size, sums / size, scatter)
    return None


def _directly(
    tables: Sequence[FloatArray], weights: FloatArray | None, rows: IntArray
) -> Moments:
    weights = None if weights is None else weights[rows]
    centred, mean = centre(np.hstack([table[rows] for table in tables]), weights)
    if weights is None:
        return Moments(len(rows), mean, centred.T @ centred)
    centred *= np.sqrt(weights)[:, None]
    return Moments(weights.sum(), mean, centred.T @ centred)
