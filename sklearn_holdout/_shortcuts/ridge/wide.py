"""More columns than rows: solve with the kernel between rows, which is the smaller."""

import numpy as np
from scipy.linalg import lapack

from ..._data import FloatArray, IntArray
from .._columns import fit_scaling
from .._moments import centre, cholesky
from ..base import NotCovered
from .regression import LeastSquares, mean_squares, narrowness


def predict(
    regression: LeastSquares, alphas: FloatArray
) -> tuple[FloatArray, FloatArray]:
    data, columns = regression.data, regression.columns
    splits = data.splits
    if data.fills:
        raise NotCovered("no shortcut for more columns than rows of moving values")
    if regression.cutoff:
        raise NotCovered("no shortcut for an unpenalised fit of more columns than rows")
    if splits.n_rows > 2 * columns.shape[1]:
        raise NotCovered("the train sets are too small to share any work")
    values = np.empty((len(alphas), regression.targets.shape[1], len(splits.test_rows)))
    rounding = np.empty((len(alphas), len(splits.test_rows)))
    kernel = None if data.scaling.rescales else _kernel(regression, columns)
    if kernel is not None and splits.is_leave_one_out:
        for k, alpha in enumerate(alphas):
            fit = _DualFit(regression, kernel, np.arange(splits.n_rows), alpha)
            values[k] = regression.targets.T - fit.duals / fit.inverse_diagonal()
            rounding[k] = fit.condition + _offset_rounding(regression, fit, columns)
        return values, rounding
    whole = mean_squares(regression.targets, data.weights)
    for split in range(splits.n_splits):
        train, test, span = splits.train(split), splits.test(split), splits.span(split)
        scales: FloatArray | float = 1.0
        if data.scaling.rescales:
            centred, mean = centre(data.X[train])
            variance = np.einsum("ij,ij->j", centred, centred) / len(train)
            _, scales = fit_scaling(data, mean, variance, train)
            kernel = _kernel(regression, columns / scales)
        assert kernel is not None
        among, across = kernel[np.ix_(train, train)], kernel[np.ix_(train, test)]
        # The kernel's condition already shows how narrow the train columns are.
        loss = narrowness(whole, regression.targets[train].var(axis=0))
        for k, alpha in enumerate(alphas):
            fit = _DualFit(regression, among, train, alpha)
            values[k, :, span] = fit.duals @ across + fit.intercepts[:, None]
            offset = _offset_rounding(regression, fit, columns, scales)
            rounding[k, span] = (fit.condition + offset) * loss
    return values, rounding


def _kernel(regression: LeastSquares, columns: FloatArray) -> FloatArray:
    kernel = columns @ columns.T
    if regression.has_intercept:
        # Centring made the kernel singular; the intercept absorbs this cure.
        kernel += kernel.trace() / len(kernel) ** 2
    return kernel


class _DualFit:
    """Dual coefficients for some rows, with an intercept that is not penalised."""

    def __init__(
        self, regression: LeastSquares, kernel: FloatArray, rows: IntArray, alpha: float
    ) -> None:
        weights = regression.data.weights
        ridge = np.full(len(rows), alpha) if weights is None else alpha / weights[rows]
        self.rows = rows
        self._factor, self.condition = cholesky(kernel + np.diag(ridge))
        sides = np.column_stack([np.ones(len(rows)), regression.targets[rows]])
        solved = lapack.dpotrs(self._factor, sides, lower=True)[0].T
        self._ones = solved[0]
        self._share = 1 / self._ones.sum() if regression.has_intercept else 0.0
        self.intercepts = solved[1:].sum(axis=1) * self._share
        self.duals = solved[1:] - np.outer(self.intercepts, self._ones)

    def inverse_diagonal(self) -> FloatArray:
        inverse = lapack.dpotri(self._factor, lower=True)[0]
        return inverse.diagonal() - self._ones**2 * self._share


def _offset_rounding(
    regression: LeastSquares,
    fit: _DualFit,
    columns: FloatArray,
    scales: FloatArray | float = 1.0,
) -> float:
    if regression.data.scaling.is_centred.all():
        return 0.0
    duals = np.array([np.bincount(fit.rows, row, len(columns)) for row in fit.duals])
    return float(regression.offset_rounding((duals @ columns / scales**2)[None])[0])
