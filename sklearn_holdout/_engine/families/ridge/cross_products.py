"""Each train set's means and scatter, found by taking rows out of the whole."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...._inputs import FloatArray, IntArray
from ...folds import Folds
from .._moments import LEAST_REMAINDER, centre

# Enough rows to keep a matrix product at full speed, and few enough for the cache.
_BLOCK_ROWS = 1024


class Moments(NamedTuple):
    """The weight of some rows, their mean, and their centred cross-products."""

    size: float
    mean: FloatArray
    scatter: FloatArray


def train_moments(
    tables: Sequence[FloatArray], weights: FloatArray | None, folds: Folds
) -> Iterator[Moments]:
    """Yield each split's moments of the tables' columns, best given centred."""
    products = partial(_products, tables, weights)
    parts = _partition(folds, products, sum(table.shape[1] for table in tables))
    whole = np.sum(parts, axis=0) if parts else None
    for split in range(folds.n_splits):
        train, left_out = None, _few_left_out(folds, split)
        if left_out is not None:
            whole = products(np.arange(folds.n_rows)) if whole is None else whole
            part = parts[split] if split < len(parts) else products(left_out)
            train = _without(whole, part)
        yield train or _directly(tables, weights, folds.train(split))


def _few_left_out(folds: Folds, split: int) -> IntArray | None:
    rows = folds.left_out(split)
    return rows if rows is not None and 0 < 2 * len(rows) <= folds.n_rows else None


def _partition(
    folds: Folds, products: Callable[[IntArray], FloatArray], width: int
) -> list[FloatArray]:
    """Return the first splits' products if they add up to the whole's, else none."""
    parts, n_rows = [], 0
    # More of them would take more memory than the data.
    for split in range(min(folds.n_splits, folds.n_rows // width)):
        if n_rows >= folds.n_rows or (rows := _few_left_out(folds, split)) is None:
            break
        parts.append(rows)
        n_rows += len(rows)
    if n_rows != folds.n_rows or np.bincount(np.concatenate(parts)).max() > 1:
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
    rest = whole - part
    size, sums = rest[-1, -1], rest[-1, :-1]
    scatter = rest[:-1, :-1] - np.outer(sums, sums / size)
    if np.all(
        np.append(scatter.diagonal(), size) >= LEAST_REMAINDER * whole.diagonal()
    ):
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
