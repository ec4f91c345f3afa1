"""The ``svd`` solver: rows leave the class means and the pooled scatter.

The model is the same under any invertible map of the columns, so a scaler changes
nothing, and all is done where the pooled scatter of all rows is the identity.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ..._data import FloatArray
from .._batches import Batch, ClassResiduals, batches
from .._columns import CentredColumns
from .._moments import EPSILON, LEAST_REMAINDER, row_blocks
from .._scores import ClassScores, distance_errors, fixed_priors, train_priors
from ..base import NotCovered, ShortcutResult, SplitData

# Below this, an eigenvalue of a correlation matrix may be a rounded zero.
_NULL_EIGENVALUE = 1e-11


@dataclass(frozen=True)
class _Whitened:
    data: SplitData
    classes: ClassResiduals
    # Of shape (n_columns, rank). It maps the columns to those of ``classes``.
    basis: FloatArray
    priors: FloatArray | None
    tol: float
    # With less of the scatter left in some direction, a refit might drop it.
    least_remainder: float
    # The errors of the means, in standard deviations, and of the spread.
    shift: float
    relative: float

    def degrees_of_freedom(self, n_rows: Any) -> Any:
        return n_rows - degrees_lost_per_class() * self.data.n_classes

    def errors(self, squared: FloatArray, remainder: FloatArray) -> FloatArray:
        """Every score involves every mean, so the farthest sets the error."""
        remainder = np.where(remainder > self.least_remainder, remainder, np.nan)
        shift, relative = self.shift / np.sqrt(remainder), self.relative / remainder
        return distance_errors(squared, shift, relative, self.data)


@cache
def degrees_lost_per_class() -> int:
    """Releases differ in what they divide the scatter by, so ask this one."""
    model = LinearDiscriminantAnalysis().fit([[0.0], [2.0], [4.0], [6.0]], [0, 0, 1, 1])
    return round((4 - model.coef_.item()) / 2)


def solve(model: Any, data: SplitData) -> ShortcutResult:
    whitened, scores = _whiten(model, data), ClassScores(data)
    if data.splits.is_leave_one_out and not data.fills:
        _leave_one_out(whitened, scores)
    else:
        width = whitened.basis.shape[1] + data.n_classes
        train_sets = _with_fills(whitened) if data.fills else _without_fills(whitened)
        for batch in batches(data.splits, width * width, width):
            _score_batch(whitened, batch, train_sets(batch), scores)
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
    if fills := data.fills:
        moved = axes[np.cumsum(columns.varies)[fills.columns] - 1][:, ~kept]
        noise += np.sqrt(n_rows) * (np.abs(fills.changes) @ abs(moved)).max(initial=0)
    if model.tol < 100 * (data.epsilon if kept.all() else noise):
        raise NotCovered("the columns are nearly collinear")
    basis = np.zeros((len(columns.varies), np.count_nonzero(kept)))
    basis[columns.varies] = axes[:, kept] / np.sqrt(spectrum[kept])
    classes = classes.times(basis[columns.varies])
    condition = spectrum[-1] / least
    if condition > 100:
        # A second pass wins back the digits that the cross-products lost.
        factor = np.linalg.cholesky(classes.residuals.T @ classes.residuals)
        correction = np.linalg.inv(factor).T
        classes, basis = classes.times(correction), basis @ correction
    return _Whitened(
        data,
        classes,
        basis,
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


class _TrainScatters(NamedTuple):
    """A batch's whitened train sets. Each array has the splits on its first axis."""

    sizes: FloatArray
    means: FloatArray
    scatter: FloatArray
    tested: FloatArray


def _downdate(
    classes: ClassResiduals, whole: FloatArray, batch: Batch
) -> _TrainScatters:
    train = classes.train(batch)
    scatter = classes.pooled_scatter(batch, train, whole)
    return _TrainScatters(train.sizes, train.means, scatter, classes.rows(batch.tested))


def _without_fills(whitened: _Whitened) -> Callable[[Batch], _TrainScatters]:
    return partial(_downdate, whitened.classes, np.eye(whitened.basis.shape[1]))


def _with_fills(whitened: _Whitened) -> Callable[[Batch], _TrainScatters]:
    """Take each row out of the columns and the flags of their gaps, then fill."""
    data, fills, rank = whitened.data, whitened.data.fills, whitened.basis.shape[1]
    assert fills is not None
    rows = whitened.classes.rows(data.splits.test_rows)
    classes = ClassResiduals.of(np.hstack([rows, fills.gaps]), data)
    whole = classes.residuals.T @ classes.residuals

    def train_sets(batch: Batch) -> _TrainScatters:
        sizes, means, scatter, tested = _downdate(classes, whole, batch)
        moves = fills.changes[batch.rows[:, 0], :, None] * whitened.basis[fills.columns]

        def fill(values: FloatArray) -> FloatArray:
            return values[..., :rank] + values[..., rank:] @ moves

        return _TrainScatters(sizes, fill(means), fill(fill(scatter).mT), fill(tested))

    return train_sets


def _score_batch(
    whitened: _Whitened, batch: Batch, train: _TrainScatters, scores: ClassScores
) -> None:
    classes, (sizes, means, scatter, X) = whitened.classes, train
    n_classes, rank = classes.means.shape
    is_whole = np.isfinite(sizes).all(axis=1)
    sizes[~is_whole], means[~is_whole] = classes.sizes, classes.means
    # Above the rounding error, this keeps a singular scatter from spoiling the batch.
    inverse = np.linalg.inv(scatter + 16 * EPSILON * np.eye(rank))
    remainder = 1 / (1 + np.linalg.norm(inverse - np.eye(rank), axis=(1, 2)))
    if not batch.are_left_out or whitened.data.fills:
        # Repeated rows and new fills can add to a spread that a refit divides by.
        remainder /= np.maximum(np.abs(scatter).sum(axis=1).max(axis=1), 1)
    inverse *= whitened.degrees_of_freedom(sizes.sum(axis=1))[:, None, None]
    priors = train_priors(whitened.priors, sizes)
    middle = priors[:, None] @ means
    means -= middle
    X = X - middle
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
