"""Least squares and the linear discriminant, from one inverse for each train set."""

from typing import Any

import numpy as np

from ..._data import FloatArray, IntArray
from .._columns import CentredColumns
from .._moments import EPSILON, LEAST_REMAINDER
from .._scores import ClassScores, distance_errors, fixed_priors, train_priors
from ..base import NotCovered, ShortcutResult, SplitData
from ..linear_discriminant.whitened import degrees_lost_per_class
from ..ridge import to_result
from ..ridge.regression import LeastSquares, narrowness


class LinearColumns:
    """Centred columns that give a model the predictions that all of X would.

    Attributes
    ----------
    values : ndarray of shape (n_rows, n_columns)
    variances, offsets, by_std : ndarray of shape (n_columns,)
        The variances over all rows, how far from zero a refit sees each column, and
        whether a scaler divides it by its standard deviation.
    noise : float
        How far a refit's class means may be off, in standard deviations.
    least_scatter : float
        An unpenalised fit keeps every direction with a larger sum of squares.
    """

    def __init__(self, model: Any, data: SplitData) -> None:
        self.model, self.alpha = model, float(getattr(model, "alpha", 0))
        self.is_discriminant = hasattr(model, "shrinkage")
        if data.scaling.by_extremes.any() or not getattr(model, "fit_intercept", True):
            raise NotCovered("no shortcut without an intercept, or for this scaler")
        if self.is_discriminant and model.solver != "svd":
            raise NotCovered(f"no shortcut for solver={model.solver!r}")
        columns, (n_rows, width) = CentredColumns(data), data.X.shape
        if width > n_rows and (not self.alpha or data.scaling.rescales):
            raise NotCovered("no shortcut for more columns than rows")
        kept: IntArray = np.flatnonzero(columns.varies)
        if not len(kept):
            raise NotCovered("every column is constant")
        spreads = np.sqrt(np.where(columns.varies, columns.squares / n_rows, 1))
        self.noise = np.linalg.norm((columns.noise / spreads)[kept])
        if not self.alpha:
            columns.require_exact_constants()
            units = spreads if self.is_discriminant else columns.scales
            cutoff = max(model.tol, n_rows * data.epsilon)
            X, none = columns.centred / units, np.empty(0)
            seen = LeastSquares(data, True, X, columns.mean / units, none, none, cutoff)
            kept = seen.spanning_columns(gram := seen.gram())
            self.least_scatter = 2 * cutoff**2 * gram.trace()
        self.values = columns.centred.take(kept, axis=1)
        self.offsets = (np.abs(columns.mean) * ~data.scaling.is_centred)[kept]
        self.by_std = (data.scaling.by_std & columns.varies)[kept]
        if len(kept) > n_rows:
            # Ridge is the same on any orthonormal axes that span the rows.
            self.values = np.asarray(np.linalg.qr(self.values.T, mode="r")).T
            self.offsets = np.full(n_rows, np.linalg.norm(self.offsets))
            self.by_std = self.by_std[:n_rows]
        self.variances = np.square(self.values).mean(axis=0)


class PermutedLinear:
    """Train sets with their penalised scatters inverted.

    ``train`` and ``test`` have a row of positions for each permutation, or one for all.
    """

    def __init__(self, columns: LinearColumns, train: IntArray, test: IntArray) -> None:
        self._columns, n_train = columns, train.shape[1]
        self._train = X = columns.values.take(train, axis=0)
        self._mean = mean = np.full((1, n_train), 1 / n_train) @ X
        self._tested = (columns.values.take(test, axis=0) - mean).mT
        scatter = X.mT @ X - n_train * mean.mT * mean
        diagonal = np.einsum("sjj->sj", scatter)
        # A scaler only changes how much each column is penalised.
        diagonal += columns.alpha * np.where(columns.by_std, diagonal / n_train, 1)
        self._variances = diagonal / n_train
        root = np.sqrt(diagonal)
        divisors = root[:, None] * root[..., None]
        unit = scatter / divisors
        # Above the rounding error, this keeps a singular one from spoiling the rest.
        inverse = np.linalg.inv(unit + 16 * EPSILON * np.eye(X.shape[2]))
        self._inverse = inverse / divisors
        # At most the least eigenvalue of ``unit``.
        self._least = 1 / np.abs(inverse).sum(axis=1).max(axis=1)
        self._condition = np.abs(unit).sum(axis=1).max(axis=1) / self._least
        if columns.alpha and X.shape[2] >= n_train:
            # A refit solves with the kernel between rows.
            penalties = columns.alpha * np.where(columns.by_std, self._variances, 1)
            self._condition += (diagonal / penalties).sum(axis=1)
        self._narrowness = narrowness(columns.variances, self._variances)
        self._condition *= self._narrowness

    def solve(self, targets: np.ndarray, data: SplitData) -> ShortcutResult:
        """``targets`` has shape (n_permutations, n_train)."""
        targets = targets[:, None]
        if data.n_classes:
            targets = (targets == np.arange(data.n_classes)[:, None]).astype(float)
        if self._columns.is_discriminant:
            return self._discriminate(targets, data)
        if data.n_classes:
            targets = 2 * targets[:, int(data.n_classes == 2) :] - 1
        return self._regress(targets, data)

    def _regress(self, targets: FloatArray, data: SplitData) -> ShortcutResult:
        columns, means = self._columns, targets.mean(axis=2, keepdims=True)
        targets = targets - means
        products = _times(targets, self._train)
        products -= targets.sum(axis=2, keepdims=True) * self._mean
        coefficients = _times(products, self._inverse)
        values = _times(coefficients, self._tested) + means
        scale = 1.0 if data.n_classes else float(np.abs(targets).mean())
        offsets = (np.abs(coefficients) @ columns.offsets).max(axis=1)
        rounding = self._condition + 4 * offsets / (scale or 1.0)
        if not columns.alpha:
            seen = np.where(columns.by_std, 1, self._variances).min(axis=1)
            is_whole = self._least * seen * targets.shape[2] > columns.least_scatter
            rounding = np.where(is_whole, rounding, np.inf)
        by_target = values.swapaxes(0, 1).reshape(values.shape[1], -1)
        return to_result(by_target, rounding.repeat(values.shape[2]), scale, data)

    def _discriminate(self, members: FloatArray, data: SplitData) -> ShortcutResult:
        """The class means leave the total scatter by Woodbury's identity."""
        model, (_, n_classes, n_train) = self._columns.model, members.shape
        sizes = members.sum(axis=2).clip(1)
        priors = train_priors(fixed_priors(model.priors, data), sizes)
        root = np.sqrt(sizes)[..., None]
        means = _times(members, self._train) / sizes[..., None] - self._mean
        solved = _times(root * means, self._inverse)
        between = solved @ (root * means).mT
        stretch = np.linalg.inv((1 + 16 * EPSILON) * np.eye(n_classes) - between)
        # At most the share of the scatter that stays within classes, in any direction.
        remainder = 1 / np.linalg.norm(stretch, axis=(1, 2))
        degrees = n_train - degrees_lost_per_class() * n_classes
        coefficients = degrees * (stretch @ solved) / root
        middle = priors[:, None] @ means
        coefficients -= priors[:, None] @ coefficients
        means -= middle
        lengths = np.einsum("skj,skj->sk", coefficients, means)
        constants = np.log(priors) - lengths / 2 - (coefficients @ middle.mT)[..., 0]
        values = _times(coefficients, self._tested) + constants[..., None]
        least = self._least * remainder
        is_whole = (least > 2 * model.tol**2) & (remainder > LEAST_REMAINDER)
        if n_classes > 2:
            # A refit drops the axes along which the means differ comparatively little.
            root = np.sqrt(priors)[..., None]
            spread = np.nan_to_num((root * coefficients) @ (root * means).mT)
            spectrum = np.linalg.eigvalsh(spread)
            smallest = spectrum[:, -min(n_classes - 1, means.shape[2])]
            is_whole &= smallest > (2 * model.tol**2 + 1e-12) * spectrum[:, -1]
        shift = self._columns.noise * np.sqrt(self._narrowness / least)
        relative = 4 * data.epsilon * self._condition**0.5 + EPSILON * self._condition
        reach = np.einsum("sji,sji->si", self._inverse @ self._tested, self._tested)
        squared = degrees * reach.max(axis=1) / remainder + lengths.max(axis=1)
        errors = distance_errors(squared, shift, relative / remainder, data)
        scores = ClassScores(data)
        errors = np.where(is_whole, errors, np.nan)[:, None]
        scores.put(slice(None), values.swapaxes(0, 1), errors)
        return scores.result()


def _times(rows: FloatArray, matrices: FloatArray) -> FloatArray:
    """Return ``rows @ matrices``, as a single product if there is a single matrix."""
    products = rows.reshape(len(matrices), -1, rows.shape[2]) @ matrices
    return products.reshape(*rows.shape[:2], -1)
