"""Kernel ridge: one kernel serves every penalty, and one inverse every left-out row.

Weights are folded in by scaling the kernel and the target by their roots. Beside the
target, columns of random signs are fitted: the size of their predictions shows how much
the model magnifies rounding errors.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.linalg import cho_solve
from sklearn.metrics.pairwise import pairwise_kernels

from .._data import BoolArray, FloatArray, IntArray
from ._moments import EPSILON, splits_with
from .base import TOLERANCE, NotCovered, Shortcut, ShortcutResult, SplitData
from .checks import is_count, is_non_negative, is_positive, one_of, or_none

_N_PROBES = 4
# An eigendecomposition costs about as much as this many Cholesky factors.
_MOST_FACTORS = 10
# With fewer penalties, the real fit that checks the shortcut would undo its gain.
_LEAST_PENALTIES = 3


class _Kernel:
    """A model's weighted kernel between sets of rows, and the rounding of its values.

    Attributes
    ----------
    roots : ndarray of shape (n_rows,)
        The square roots of the weights.
    targets : ndarray of shape (n_rows, 1 + n_probes)
        The weighted target, and the random signs.
    """

    def __init__(self, model: Any, data: SplitData) -> None:
        self._model, self._data = model, data
        n_rows, n_columns = data.X.shape
        self.roots = np.ones(n_rows) if data.weights is None else np.sqrt(data.weights)
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (n_rows, _N_PROBES))
        self.targets = np.column_stack([self.roots * data.y, signs])
        self._roundings = float(model.degree) if "poly" in model.kernel else 1.0
        if model.kernel == "rbf":
            # Squared distances are differences of squared lengths.
            gamma = model.gamma or 1 / n_columns
            self._roundings += 4 * gamma * np.vecdot(data.X, data.X).max()

    def __call__(self, rows: IntArray, others: IntArray | None = None) -> FloatArray:
        X, model = self._data.X, self._model
        values = pairwise_kernels(
            X[rows],
            None if others is None else X[others],
            metric=model.kernel,
            filter_params=True,
            gamma=model.gamma,
            degree=model.degree,
            coef0=model.coef0,
        )
        if self._data.weights is not None:
            values *= self.roots[rows, None]
            values *= self.roots[rows if others is None else others]
        return values

    def errors(self, size: float, duals: FloatArray, fitted: FloatArray) -> FloatArray:
        """Estimate the errors of weighted predictions, given the kernel's top value.

        To first order, a change E of the kernel moves a prediction h'y by h'Ec, where c
        holds the dual coefficients. The probes' predictions have the size of h.
        """
        change = 4 * EPSILON * size * (self._roundings + np.sqrt(len(duals)))
        reach = 1 + np.abs(fitted[:, 1:]).max(axis=1)
        return change * np.linalg.norm(duals[:, 0]) * reach


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    splits = data.splits
    # Equal penalties are solved once, so that their candidates tie exactly.
    alphas, alpha_of_model = np.unique(
        [float(model.alpha) for model in models], return_inverse=True
    )
    if len(alphas) < _LEAST_PENALTIES and not splits.is_leave_one_out:
        raise NotCovered("too few penalties share a kernel")
    kernel, parts = _Kernel(models[0], data), []
    if splits.is_leave_one_out:
        parts.append(_leave_one_out(kernel, alphas) / kernel.roots)
    for split in range(0 if parts else splits.n_splits):
        train, test = splits.train(split), splits.test(split)
        parts.append(_one_split(kernel, alphas, train, test) / kernel.roots[test])
        if split == 0:
            lost = [_inexact(values, errors, data).any() for values, errors in parts[0]]
            if np.mean(lost) > 0.5:
                raise NotCovered("the kernel is too ill-conditioned for most penalties")
    results = [
        ShortcutResult(
            {"predict": values}, splits_with(_inexact(values, errors, data), splits)
        )
        for values, errors in np.concatenate(parts, axis=2)
    ]
    return [results[k] for k in alpha_of_model]


def _inexact(values: FloatArray, errors: FloatArray, data: SplitData) -> BoolArray:
    """Flag predictions to refit. One wild prediction does not excuse the others."""
    sizes = np.abs(values)
    scale = sizes.max(where=errors <= TOLERANCE * sizes, initial=0.0)
    return ~(errors <= TOLERANCE * np.maximum(sizes, min(scale, np.abs(data.y).max())))


def _leave_one_out(kernel: _Kernel, alphas: FloatArray) -> FloatArray:
    """Return weighted predictions and their errors, of shape (n_alphas, 2, n_rows).

    A row's residual without it is its dual coefficient over its diagonal entry of the
    inverse (Rasmussen and Williams, 2006, equation 5.12).
    """
    matrix = kernel(np.arange(len(kernel.roots)))
    size, (spectrum, axes) = matrix.diagonal().max(), np.linalg.eigh(matrix)
    squares, rotated = np.square(axes, out=matrix), axes.T @ kernel.targets
    results = []
    for alpha in alphas:
        inverse = _reciprocals(spectrum, alpha)
        duals = axes @ (inverse[:, None] * rotated)
        residuals = duals / (squares @ inverse)[:, None]
        fitted = kernel.targets - residuals
        # The target is subtracted here, at the penalty's size, and not in a refit.
        errors = kernel.errors(size + alpha, duals, fitted)
        # A row that the others cannot predict has larger coefficients without it.
        errors *= 1 + np.abs(fitted[:, 1:]).max(axis=1) * (
            np.abs(duals[:, 0]) / (np.linalg.norm(duals[:, 0]) or 1.0)
        )
        results.append([fitted[:, 0], errors])
    return np.array(results)


def _one_split(
    kernel: _Kernel, alphas: FloatArray, train: IntArray, test: IntArray
) -> FloatArray:
    """Return weighted predictions and their errors, of shape (n_alphas, 2, n_test)."""
    matrix, across = kernel(train), kernel(test, train)
    size, results = max(matrix.diagonal().max(), np.abs(across).max()), []
    for duals in _dual_coefficients(matrix, kernel.targets[train], alphas):
        fitted = across @ duals
        results.append([fitted[:, 0], kernel.errors(size, duals, fitted)])
    return np.array(results)


def _dual_coefficients(
    matrix: FloatArray, targets: FloatArray, alphas: FloatArray
) -> Iterator[FloatArray]:
    if len(alphas) > _MOST_FACTORS:
        spectrum, axes = np.linalg.eigh(matrix)
        rotated = axes.T @ targets
        for alpha in alphas:
            yield axes @ (_reciprocals(spectrum, alpha)[:, None] * rotated)
        return
    diagonal = matrix.diagonal().copy()
    for alpha in alphas:
        np.fill_diagonal(matrix, diagonal + alpha)
        try:
            factor = np.linalg.cholesky(matrix.T)
        except np.linalg.LinAlgError:
            yield np.full_like(targets, np.nan)
        else:
            yield cho_solve((factor.T, False), targets, check_finite=False)


def _reciprocals(spectrum: FloatArray, alpha: float) -> FloatArray:
    """Return the inverse's eigenvalues, or NaN if a refit may find it singular."""
    is_definite = spectrum[0] + alpha > 1e3 * EPSILON * spectrum[-1]
    return 1 / (spectrum + (alpha if is_definite else np.nan))


SHORTCUT = Shortcut(
    "kernel ridge",
    {
        "KernelRidge": {
            "alpha": is_positive,
            "coef0": is_non_negative,
            "degree": is_count,
            "gamma": or_none(is_positive),
            "kernel": one_of(
                "cosine", "laplacian", "linear", "poly", "polynomial", "rbf"
            ),
            "kernel_params": one_of(None),
        }
    },
    _solve,
    varying=("alpha",),
    accepts_weights=True,
    accepts_scaling=False,
    holds_kernel=True,
)
