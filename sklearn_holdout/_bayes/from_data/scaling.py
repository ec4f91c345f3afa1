"""Finite columns on one scale, by rules learned from the training rows alone."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from ..._data import FloatArray, IntArray, as_array
from .features import Features

# Kurtosis within classes; that of a normal column is 3.
_HEAVY_TAILS = 6.0
# How far beyond the training range an infinite or outlying value is placed.
_MARGIN = 0.1


def scale_features(features: Features, y: IntArray) -> Any:
    """Scale all rows by the first ``len(y)``, and drop columns that those cannot use.

    The result is sparse if there are counts.
    """
    numbers = _scale_numbers(features.numbers, y)
    counts = _scale_counts(features.counts, len(y))
    if not counts.shape[1]:
        return numbers
    return sparse.hstack([sparse.csr_array(numbers), counts], format="csr")


def additive_basis(X: FloatArray, n_train: int) -> FloatArray:
    """Add each column's ranks, so that a linear model can bend along every column.

    The result is turned to its principal axes. That changes no ridge model, but makes
    the columns uncorrelated, so that one is quick to fit.
    """
    varied = [column for column in X.T if len(np.unique(column[:n_train])) > 2]
    basis = np.column_stack([X, *(12**0.5 * _ranks(x, n_train) for x in varied)])
    basis -= basis[:n_train].mean(axis=0)
    return basis @ np.linalg.eigh(basis[:n_train].T @ basis[:n_train])[1]


def class_sums(X: Any, y: IntArray) -> FloatArray:
    """Add up the rows of each class, for dense or sparse ``X``."""
    return as_array(sparse.csr_array((np.ones(len(y)), (y, np.arange(len(y))))) @ X)


def _scale_counts(counts: sparse.csr_array, n_train: int) -> sparse.csr_array:
    train = counts[:n_train]
    # A value seen once, such as an identifier, says nothing about other rows.
    seen, rows_with = np.unique(train.indices, return_counts=True)
    counts = counts[:, seen[rows_with > 1]]
    if counts.shape[1]:
        largest = abs(counts[:n_train]).max(axis=0).toarray().ravel()
        counts.data = 2 * np.clip(counts.data / largest[counts.indices], -1, 1)
    return counts


def _scale_numbers(numbers: FloatArray, y: IntArray) -> FloatArray:
    n_train = len(y)
    missing = np.isnan(numbers)
    flags = missing[:, missing[:n_train].any(axis=0)]
    X = np.column_stack([_to_unit_range(numbers, n_train), flags])
    X = X[:, np.ptp(X[:n_train], axis=0) > 0]
    is_heavy = _kurtosis(X[:n_train], y) > _HEAVY_TAILS
    scaled = (X - X[:n_train].mean(axis=0)) / X[:n_train].std(axis=0)
    for column in np.flatnonzero(is_heavy):
        scaled[:, column] = ndtri(_ranks(X[:, column], n_train))
    return scaled


def _to_unit_range(numbers: FloatArray, n_train: int) -> FloatArray:
    """Put each column's median at 0 and its range at 1; missing values become 0."""
    train = numbers[:n_train]
    is_finite = np.isfinite(train)
    # Halved, so that no difference overflows.
    ordered = np.sort(np.where(is_finite, train, np.inf), axis=0) / 2
    last = np.maximum(is_finite.sum(axis=0) - 1, 0)
    picks = np.take_along_axis(ordered, np.stack([0 * last, last // 2, last]), axis=0)
    least, median, most = np.where(np.isfinite(picks), picks, 0)
    span = np.where(most > least, most - least, 1)
    with np.errstate(over="ignore"):
        X = (numbers / 2 - median) / span
    X[np.isnan(X)] = 0
    return X.clip((least - median) / span - _MARGIN, (most - median) / span + _MARGIN)


def _kurtosis(X: FloatArray, y: IntArray) -> FloatArray:
    sizes = np.bincount(y)[:, None]
    squares = (X - (class_sums(X, y) / sizes)[y]) ** 2
    variances = class_sums(squares, y) / sizes
    return np.mean((squares / np.maximum(variances, 1e-300)[y]) ** 2, axis=0)


def _ranks(column: FloatArray, n_train: int) -> FloatArray:
    """Return the share of training rows below each value, a tie counting as half."""
    values, counts = np.unique(column[:n_train], return_counts=True)
    return np.interp(column, values, (np.cumsum(counts) - counts / 2) / n_train)
