"""Sums of dense or sparse rows by class, and their smoothed logarithms.

An *estimate* is an array that has values at index 0 and their errors at index 1.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ..._data import FloatArray
from .._batches import Batch, batches, summing_matrix, train_sizes
from .._moments import EPSILON
from .._scores import fixed_priors, train_priors
from ..base import SplitData


class ClassCounts:
    """The weight of each class, and the sum of its rows of a non-negative ``X``."""

    def __init__(self, X: Any, model: Any, data: SplitData) -> None:
        self.X, self.data = X, data
        self.sizes = np.bincount(data.y, data.weights).astype(float)
        self.sums = _product(
            summing_matrix(data.y[None], data.n_classes, data.weights), X
        )
        # No split's sums exceed these, unless it repeats rows.
        self.most_on = self.sums
        self._priors = fixed_priors(model.class_prior, data)
        if self._priors is None and not model.fit_prior:
            self._priors = np.full(data.n_classes, 1 / data.n_classes)
        self._rounding = data.epsilon * 4
        self._sum_rounding = data.epsilon * (np.sqrt(len(data.y)) + 4)

    def batches(self) -> Iterator[Batch]:
        per_row = self.X.size // len(self.data.y) + 2 * self.data.n_classes
        return batches(self.data.splits, 2 * self.sums.size, per_row)

    def summing(self, batch: Batch) -> sparse.csc_array:
        """Return the matrix that sums ``batch.rows`` by split and class."""
        data = self.data
        weights = None if data.weights is None else data.weights[batch.rows]
        return summing_matrix(data.y[batch.rows], data.n_classes, weights)

    def train(self, batch: Batch) -> tuple[FloatArray, FloatArray]:
        """Return each split's class sizes, and its sums by class and column."""
        summing = self.summing(batch)
        sums = _product(summing, self.X[batch.rows.ravel()])
        sums = batch.train_sum(self.sums, sums.reshape(-1, *self.sums.shape))
        return train_sizes(batch, summing, self.sizes), sums

    def tested(self, batch: Batch) -> Any:
        return self.X[batch.tested.ravel()]

    def log_priors(self, sizes: FloatArray) -> FloatArray:
        """Return an estimate, given a row of class sizes for each split."""
        values = np.log(train_priors(self._priors, sizes))
        return np.stack([values, 2 * self._sum_rounding * self.sizes / sizes])

    def log(self, count: Any, whole: Any, smoothing: float) -> FloatArray:
        """Estimate the log of a smoothed count that is what is left of ``whole``."""
        smoothed = np.maximum(count, 0.0) + smoothing
        estimate = np.empty((2, *smoothed.shape))
        values, errors = estimate
        np.log(smoothed, out=values)
        np.divide(whole, smoothed, out=errors)
        errors *= self._sum_rounding
        errors += self._sum_rounding
        # A refit sums these over the columns, and so may lose a few more digits.
        errors += np.abs(values) * (self._rounding + EPSILON * self.X.shape[1] ** 0.5)
        return estimate


def difference(first: FloatArray, second: FloatArray) -> FloatArray:
    """Subtract estimates; their errors add up."""
    return np.stack([first[0] - second[0], first[1] + second[1]])


def weigh(tested: Any, slopes: FloatArray) -> FloatArray:
    """Multiply each split's rows with its slopes, an estimate by split, class, column.

    The result is an estimate by class, split and row.
    """
    _, n_splits, n_classes, n_columns = slopes.shape
    stacked = slopes.transpose(1, 3, 0, 2).reshape(n_splits, n_columns, 2 * n_classes)
    size = tested.shape[0] // n_splits
    if sparse.issparse(tested):
        # Each split gets columns of its own, so that one product serves them all.
        splits = np.repeat(np.arange(n_splits), np.diff(tested.indptr[::size]))
        apart = sparse.csr_array(
            (tested.data, tested.indices + n_columns * splits, tested.indptr),
            (n_splits * size, n_splits * n_columns),
        )
        products = apart @ stacked.reshape(-1, 2 * n_classes)
    else:
        products = tested.reshape(n_splits, size, n_columns) @ stacked
    return products.reshape(n_splits, size, 2, n_classes).transpose(2, 3, 0, 1)


def with_each_entry_once(X: Any) -> sparse.csr_array:
    X = sparse.csr_array(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _product(summing: sparse.csc_array, X: Any) -> FloatArray:
    if not sparse.issparse(X):
        return summing @ X
    # A sparse product would count its entries first, and store them one by one.
    lengths, n_columns = np.diff(X.indptr), X.shape[1]
    cells = np.repeat(summing.indices.astype(np.intp) * n_columns, lengths) + X.indices
    weights = np.repeat(summing.data, lengths) * X.data
    sums = np.bincount(cells, weights, summing.shape[0] * n_columns)
    return sums.astype(float, copy=False).reshape(-1, n_columns)
