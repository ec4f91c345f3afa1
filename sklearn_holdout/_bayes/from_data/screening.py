"""Which columns bear on the label, judged on the training rows alone."""

from typing import Any

import numpy as np
from scipy.special import chdtrc

from ..._data import BoolArray, FloatArray, IntArray, as_array
from .scaling import class_sums

_MOST_COLUMNS = 64
_COMPONENTS = 20
_MOST_ROWS = 20_000
_BINS = (3, 6)
# The expected number of idle columns that pass each kind of test.
_FALSE_ALARMS = 0.2


def shortlist(X: Any, y: IntArray, seed: int) -> FloatArray:
    """Return a few dense columns: all, or the best and the principal components."""
    if X.shape[1] <= _MOST_COLUMNS:
        return as_array(X)
    from sklearn.utils.extmath import randomized_svd

    train, y = X[: min(len(y), _MOST_ROWS)], y[:_MOST_ROWS]
    ranking = np.argsort(-_separation(train, y), kind="stable")
    best = np.sort(ranking[: _MOST_COLUMNS - _COMPONENTS])
    _, lengths, axes = randomized_svd(train, _COMPONENTS, n_iter=3, random_state=seed)
    unit = np.sqrt(np.mean(lengths**2) / len(y)) or 1.0
    return np.column_stack([as_array(X[:, best]), X @ axes.T / unit])


def find_relevant(X: FloatArray, y: IntArray) -> BoolArray:
    """Mark the columns that tell classes apart, alone or beside one other column."""
    X, y = X[:_MOST_ROWS], y[:_MOST_ROWS]
    level = _FALSE_ALARMS / X.shape[1]
    degrees = len(np.unique(y)) - 1
    relevant = chdtrc(degrees, _separation(X, y)) < level
    for n_bins in _BINS:
        p_values = _conditional_p_values(X, y, n_bins)
        relevant |= p_values[0] < level / len(_BINS)
        # Sparse cells make the far tail heavier than chi-square's.
        relevant |= p_values[1:].min(axis=0) < level / (20 * X.shape[1])
    return relevant


def _separation(X: Any, y: IntArray) -> FloatArray:
    """Return a chi-square statistic for each column's class means."""
    sums = class_sums(X, y)
    mean = sums.sum(axis=0) / len(y)
    sizes = np.maximum(np.bincount(y), 1)[:, None]
    between = (sums**2 / sizes).sum(axis=0) - len(y) * mean**2
    variance = (X * X).sum(axis=0) / len(y) - mean**2
    return between.clip(0) / np.maximum(variance, 1e-9)


def _conditional_p_values(X: FloatArray, y: IntArray, n_bins: int) -> FloatArray:
    """Test each column against the label, within the bins of each given column.

    The result is ``[given][tested]``. The first given column is a constant.
    """
    edges = np.quantile(X, np.arange(1, n_bins) / n_bins, axis=0)
    # Values tied at the top need a bin of their own too.
    edges = np.minimum(edges, np.nextafter(X.max(axis=0), -np.inf))
    bins = np.pad((X[:, None] > edges).sum(axis=1), [(0, 0), (1, 0)])
    cells = np.eye(n_bins, dtype=np.float32)[bins].reshape(len(X), -1)
    shape = (bins.shape[1], n_bins) * 2
    totals, squares, n_classes = np.zeros(shape), np.zeros(shape), 0
    for label in np.unique(y):
        rows = cells[y == label]
        counts = (rows.T @ rows).reshape(shape).astype(np.float64)
        in_stratum = counts.sum(axis=3, keepdims=True)
        totals += counts
        squares += counts**2 / np.maximum(in_stratum, 1)
        n_classes += in_stratum[..., 0] > 0
    pearson = totals.sum(axis=3) * ((squares / np.maximum(totals, 1)).sum(axis=3) - 1)
    degrees = ((totals > 0).sum(axis=3) - 1) * (n_classes - 1) * (n_classes > 0)
    p_values = chdtrc(degrees.sum(axis=1).clip(1), pearson.sum(axis=1).clip(0))
    return p_values[:, 1:]
