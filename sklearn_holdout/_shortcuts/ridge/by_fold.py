"""Any folds: take each fold out of the cross-products, and solve for every penalty."""

import numpy as np
from scipy.linalg import lapack

from ..._data import FloatArray, IntArray
from .._columns import fit_scaling
from .._moments import cholesky, row_blocks
from .cross_products import CrossProducts, Moments
from .regression import LeastSquares, narrowness


def predict(
    regression: LeastSquares, alphas: FloatArray
) -> tuple[FloatArray, FloatArray]:
    data, columns = regression.data, regression.columns
    splits, width = data.splits, columns.shape[1]
    values = np.empty((len(alphas), regression.targets.shape[1], len(splits.test_rows)))
    rounding = np.empty((len(alphas), splits.n_splits))
    tables = columns, regression.targets
    kept: IntArray = np.arange(width)
    if regression.cutoff:
        kept = regression.spanning_columns(regression.gram())
    # The scaler is fitted without the weights.
    unweighted = None
    if data.scaling.rescales and data.weights is not None:
        unweighted = CrossProducts([columns], None, splits)
    sums = CrossProducts(tables, data.weights, splits)
    whole = sums.mean_squares()
    for split in range(splits.n_splits):
        train = sums.train(split)
        scales: FloatArray = np.ones(width)
        if data.scaling.rescales:
            size, mean, scatter = unweighted.train(split) if unweighted else train
            mean = mean[:width] + regression.column_mean
            variance = scatter.diagonal()[:width] / size
            rows = splits.train(split) if data.scaling.by_extremes.any() else slice(0)
            _, scales = fit_scaling(data, mean, variance, rows)
        if not regression.has_intercept:
            squares = train.scatter + train.size * np.outer(train.mean, train.mean)
            train = Moments(train.size, 0 * train.mean, squares)
        coefficients, rounding[:, split] = _fit(regression, train, scales, kept, alphas)
        held = np.tile(train.scatter.diagonal(), (len(alphas), 1))
        held[:, :width] += np.outer(alphas, scales**2)
        rounding[:, split] *= narrowness(whole, held / train.size)
        flat, rows = coefficients.reshape(-1, width), splits.test(split)
        products = _multiply(flat, columns, rows) - flat @ train.mean[:width, None]
        predicted = products.reshape(*values.shape[:2], -1) + train.mean[width:, None]
        values[..., splits.span(split)] = predicted
    return values, np.repeat(rounding, splits.test_sizes, axis=1)


def _multiply(coefficients: FloatArray, X: FloatArray, rows: IntArray) -> FloatArray:
    """Return ``coefficients @ X[rows].T``."""
    if 2 * len(rows) > len(X):
        return (coefficients @ X.T).take(rows, axis=1)
    blocks = (
        X.take(rows[block], axis=0) for block in row_blocks(len(rows), X.shape[1])
    )
    return np.hstack([coefficients @ block.T for block in blocks])


def _fit(
    regression: LeastSquares,
    train: Moments,
    scales: FloatArray,
    kept: IntArray,
    alphas: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    width = len(scales)
    gram, products = train.scatter[np.ix_(kept, kept)], train.scatter[kept, width:]
    # A scaler only changes how much each column is penalised.
    penalty = np.diag(scales[kept] ** 2)
    coefficients = np.zeros((len(alphas), products.shape[1], width))
    conditions = np.empty(len(alphas))
    condition = np.inf
    for k, alpha in enumerate(alphas):
        # Penalties ascend, so once one is well conditioned the rest are.
        if condition > 1e3:
            factor, condition = cholesky(gram + alpha * penalty)
        else:
            factor, _ = lapack.dpotrf(gram + alpha * penalty, lower=True)
        coefficients[k][:, kept] = lapack.dpotrs(factor, products, lower=True)[0].T
        conditions[k] = condition
    if regression.cutoff and condition < np.inf:
        as_fitted = train.scatter[:width, :width] / scales / scales[:, None]
        if not regression.room_above_cutoff(as_fitted, len(kept)) > 1:
            conditions[:] = np.inf
    return coefficients, conditions + regression.offset_rounding(coefficients)
