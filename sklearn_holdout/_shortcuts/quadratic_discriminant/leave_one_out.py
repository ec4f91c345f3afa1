"""Each row takes a matrix of rank one from the scatter of its own class."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..._data import FloatArray
from .._moments import LEAST_REMAINDER, row_blocks
from .._scores import ClassScores, train_priors
from .covariances import Covariances, QuadraticFit, squared_lengths


class _Terms(NamedTuple):
    """Squared distances of rows, each under a spread that lacks some of its ridge."""

    squared: FloatArray
    # Of the log determinant.
    change: FloatArray | float = 0.0
    remainder: FloatArray | float = 1.0
    missing: FloatArray | float = 0.0
    change_error: FloatArray | float = 0.0


def score(fit: QuadraticFit, scores: ClassScores) -> None:
    data, classes, columns = fit.data, fit.classes, fit.columns
    n_rows, n_columns = data.X.shape
    # No split's variances exceed these, so ranks that are full here are full there.
    variances = columns.ceilings
    priors = train_priors(fit.priors, classes.sizes - np.eye(data.n_classes))
    # For rows of other classes, and for a class's own.
    by_class = [
        [
            fit.factorise(label, scatter[None], np.array([size]), variances[None])
            for size in (classes.sizes[label], classes.sizes[label] - 1)
        ]
        for label, scatter in enumerate(fit.scatters)
    ]
    for block in row_blocks(n_rows, n_columns // 4 + data.n_classes):
        X, y, lost = columns.centred[block], data.y[block], None
        values, errors = np.log(priors[y].T), np.empty((data.n_classes, len(y)))
        if data.scaling.rescales and (fit.ridge or "decision_function" in data.methods):
            lost = columns.lost(data.splits.test_rows[block])
            values += np.log1p(-lost).sum(axis=1) / 2
            values[:, lost.max(axis=1) > 1 - LEAST_REMAINDER] = np.nan
        for label, own in product(range(data.n_classes), (False, True)):
            rows, factorised = np.flatnonzero((y == label) == own), by_class[label][own]
            offsets = X[rows] - classes.means[label]
            if lost is None or not fit.ridge:
                terms = _Terms(squared_lengths(offsets, factorised)[0])
            else:
                terms = _with_less_ridge(
                    offsets, factorised, fit.ridge * variances, lost[rows]
                )
            size = classes.sizes[label] if own else None
            density, errors[label, rows] = _log_density(fit, factorised, terms, size)
            values[label, rows] += density
        scores.put(block, values, errors)


def _with_less_ridge(
    offsets: FloatArray, factorised: Covariances, ridge: FloatArray, lost: FloatArray
) -> _Terms:
    """Sum the Neumann series for the share of each column's ridge that a row takes.

    Behind a scaler, the ridge is a multiple of the variances, which every row changes.
    """
    precision, taken = factorised.whitener[0].T @ factorised.whitener[0], ridge * lost
    squared, solved = squared_lengths(offsets, factorised)[0], offsets @ precision
    for _ in range(2):
        pushed = taken * solved
        squared += np.einsum("ij,ij->i", pushed, solved)
        solved = pushed @ precision
        squared += (last := np.einsum("ij,ij->i", pushed, solved))
    second = np.einsum("ij,ij->i", taken @ np.square(precision), taken)
    # Each term is at most this share of the one before.
    rate = np.minimum(np.sqrt(second), lost.max(axis=1))
    tail = rate / (1 - rate)
    missing = (
        np.divide(last, squared, out=np.zeros_like(last), where=squared > 0) * tail
    )
    change = -taken @ precision.diagonal() - second / 2
    return _Terms(squared, change, 1 - rate, missing, second * tail / 3)


def _log_density(
    fit: QuadraticFit, factorised: Covariances, terms: _Terms, size: float | None
) -> tuple[FloatArray, FloatArray]:
    """Given its ``size``, rows first leave the class: an update of rank one."""
    squared, remainder = terms.squared, 1.0
    if size is not None:
        stretch = size / (size - 1)
        remainder = 1 - fit.factor(size - 1) * stretch * squared
        squared = stretch**2 * squared / remainder
    log_determinant = factorised.log_determinant + terms.change + np.log(remainder)
    errors = fit.errors(factorised, squared, remainder * terms.remainder, terms.missing)
    return -(squared + log_determinant) / 2, errors + terms.change_error
