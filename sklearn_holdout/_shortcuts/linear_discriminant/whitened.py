"""The ``svd`` solver: rows leave the class means and the pooled scatter.

The model is the same under any invertible map of the columns, so a scaler changes
nothing, and all is done where the pooled scatter of all rows is the identity.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ..._data import FloatArray
from .._batches import Batch, CentredColumns, ClassResiduals, batches
from .._moments import EPSILON, LEAST_REMAINDER, row_blocks
from .._scores import ClassScores, distance_errors, fixed_priors, train_priors
from ..base import NotCovered, ShortcutResult, SplitData

# Below this, an eigenvalue of a correlation matrix may be a rounded zero.
_NULL_EIGENVALUE = 1e-11


@dataclass(frozen=True)
class _Whitened:
    data: SplitData
    classes: ClassResiduals
    priors: FloatArray | None
    tol: float
    # With less of the scatter left in some direction, a refit might drop it.
    least_remainder: float
    # The errors of the means, in standard deviations, and of the spread.
    shift: float
    relative: float

    def degrees_of_freedom(self, n_rows: Any) -> Any:
        return n_rows - _degrees_lost_per_class() * self.data.n_classes

    def errors(self, squared: FloatArray, remainder: FloatArray) -> FloatArray:
        """Every score involves every mean, so the farthest sets the error."""
        remainder = np.where(remainder > self.least_remainder, remainder, np.nan)
        shift, relative = self.shift / np.sqrt(remainder), self.relative / remainder
        return distance_errors(squared, shift, relative, self.data)


@cache
def _degrees_lost_per_class() -> int:
    """Releases differ in what they divide the scatter by, so ask this one."""
    model = LinearDiscriminantAnalysis().fit([[0.0], [2.0], [4.0], [6.0]], [0, 0, 1, 1])
    return round((4 - model.coef_.item()) / 2)


def solve(model: Any, data: SplitData) -> ShortcutResult:
    whitened, scores = _whiten(model, data), ClassScores(data)
    if data.splits.is_leave_one_out:
        _leave_one_out(whitened, scores)
    else:
        rank = whitened.classes.means.shape[1]
        width = rank + data.n_classes
        for batch in batches(data.splits, width * width, width):
            _score_batch(whitened, batch, scores)
    return scores.result()


def _whiten(model: Any, data: SplitData) -> _Whitened:
    n_rows = len(data.y)
    if data.X.shape[1] >= n_rows:
        raise NotCovered("too few rows to estimate the covariance")
    columns = CentredColumns(data)
    columns.require_exact_constants()
    X = columns.centred if columns.varies.all() else columns.centred[:, columns.varies]
    if not 0 < X.shape[1] < data.splits.train_sizes.max() - data.n_classes:
        raise NotCovered("too few rows to estimate the covariance")
    classes = ClassResiduals.of(X, data)
    scatter = classes.residuals.T @ classes.residuals
    root = np.sqrt(scatter.diagonal())
    if not root.all():
        raise NotCovered("a column is constant within the classes")
    spectrum, axes = np.linalg.eigh(scatter / root / root[:, None])
    axes /= root[:, None]
    kept = spectrum > _NULL_EIGENVALUE
    least = spectrum[kept][0]
    noise = np.sqrt(n_rows) * np.linalg.norm(columns.noise[columns.varies] / root)
    # A refit drops directions without spread. That is harmless if no row lies in them.
    noise += np.sqrt(n_rows) * np.abs(X @ axes[:, ~kept]).max(initial=0)
    if model.tol < 100 * (data.epsilon if kept.all() else noise):
        raise NotCovered("the columns are nearly collinear")
    classes = classes.times(axes[:, kept] / np.sqrt(spectrum[kept]))
    condition = spectrum[-1] / least
    if condition > 100:
        # A second pass wins back the digits that the cross-products lost.
        factor = np.linalg.cholesky(classes.residuals.T @ classes.residuals)
        classes = classes.times(np.linalg.inv(factor).T)
    return _Whitened(
        data,
        classes,
        fixed_priors(model.priors, data),
        model.tol,
        max(LEAST_REMAINDER, 2 * model.tol**2 / least),
        noise / np.sqrt(least),
        4 * data.epsilon * np.sqrt(condition) + 100 * EPSILON,
    )


def _leave_one_out(whitened: _Whitened, scores: ClassScores) -> None:
    """Each row takes a matrix of rank one from the scatter (Sherman and Morrison)."""
    data, classes = whitened.data, whitened.classes
    means, sizes = classes.means, classes.sizes
    if data.n_classes**2 > max(data.X.size, 10_000):
        raise NotCovered("too many classes")
    # These have a row for each class that the row left out may have.
    priors = train_priors(whitened.priors, sizes - np.eye(len(sizes)))
    between = np.array([np.square(means - mean).sum(axis=1) for mean in means])
    from_centre = np.square(means - priors @ means).sum(axis=1)
    log_priors, spread = np.log(priors), _singular_range(whitened)
    degrees = whitened.degrees_of_freedom(len(data.y) - 1)
    for block in row_blocks(len(data.y), data.n_classes):
        y, residuals = data.y[block], classes.residuals[block]
        own = y, np.arange(len(y))
        length = np.einsum("ij,ij->i", residuals, residuals)
        stretch = (sizes / (sizes - 1))[y]
        remainder = 1 - stretch * length
        # The products of each residual with the row's offsets from the means.
        along = means @ residuals.T
        along = along[own] - along + length
        squared = between.take(y, axis=1) + 2 * along - length
        along[own], squared[own] = stretch * length, stretch**2 * length
        squared = degrees * np.abs(squared + stretch / remainder * along**2)
        values = log_priors.T.take(y, axis=1) - squared / 2
        errors = whitened.errors(squared.max(axis=0), remainder)
        if data.n_classes > 2:
            # Scores are measured from the mean of the means, weighed by the priors.
            own_share = 1 + priors[y, y] * (stretch - 1)
            along = np.einsum("ki,ik->i", along, priors[y])
            squared = from_centre[y] + own_share * (2 * along - own_share * length)
            values += degrees / 2 * (squared + stretch / remainder * along**2)
            move = np.sqrt(priors[y, y] * length) * (stretch - 1)
            ratio = (spread[0] - move) / (spread[1] + move) * np.sqrt(remainder)
            errors[~(ratio > 2 * whitened.tol)] = np.nan
        scores.put(block, values, errors)


def _singular_range(whitened: _Whitened) -> tuple[float, float]:
    """A refit drops the axes along which the means differ comparatively little."""
    means = whitened.classes.means
    (priors,) = train_priors(whitened.priors, whitened.classes.sizes[None])
    centred = np.sqrt(priors)[:, None] * (means - priors @ means)
    singular = np.linalg.svd(centred, compute_uv=False)[: len(means) - 1]
    return singular[-1], singular[0]


def _score_batch(whitened: _Whitened, batch: Batch, scores: ClassScores) -> None:
    classes = whitened.classes
    n_classes, rank = classes.means.shape
    sizes, means, _ = train = classes.train(batch)
    scatter = classes.pooled_scatter(batch, train, np.eye(rank))
    is_whole = np.isfinite(sizes).all(axis=1)
    sizes[~is_whole], means[~is_whole] = classes.sizes, classes.means
    # Above the rounding error, this keeps a singular scatter from spoiling the batch.
    inverse = np.linalg.inv(scatter + 16 * EPSILON * np.eye(rank))
    remainder = 1 / (1 + np.linalg.norm(inverse - np.eye(rank), axis=(1, 2)))
    if not batch.are_left_out:
        # Repeated rows can add to a column's spread, which a refit divides by.
        remainder /= np.maximum(np.abs(scatter).sum(axis=1).max(axis=1), 1)
    inverse *= whitened.degrees_of_freedom(sizes.sum(axis=1))[:, None, None]
    priors = train_priors(whitened.priors, sizes)
    middle = priors[:, None] @ means
    means -= middle
    X = classes.rows(batch.tested) - middle
    coefficients = means @ inverse
    lengths = np.einsum("skj,skj->sk", coefficients, means)
    values = coefficients @ X.mT + (np.log(priors) - lengths / 2)[..., None]
    if n_classes > 2:
        root = np.sqrt(priors)[..., None]
        spectrum = np.linalg.eigvalsh((root * coefficients) @ (root * means).mT)
        least = spectrum[:, -min(n_classes - 1, rank)]
        is_whole &= least > (2 * whitened.tol**2 + 1e-12) * spectrum[:, -1]
    squared = np.einsum("sij,sij->si", X @ inverse, X) + lengths.max(axis=1)[:, None]
    errors = whitened.errors(squared, (is_whole * remainder)[:, None])
    scores.put(batch.span, values.swapaxes(0, 1), errors)
