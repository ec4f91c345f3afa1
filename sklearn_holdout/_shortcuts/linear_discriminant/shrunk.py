"""The ``lsqr`` and ``eigen`` solvers, whose covariance is shrunk toward a sphere.

All is done in the units that the model sees, and from its origin, since both matter.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._data import FloatArray
from .._batches import Batch, ClassResiduals, batches
from .._columns import CentredColumns
from .._moments import LEAST_REMAINDER
from .._scores import ClassScores, train_priors
from ..base import NotCovered, ShortcutResult, SplitData

# Below this shrinkage, the ridge alone says too little about the least eigenvalue.
_LEAST_SHRINKAGE = 1e-3
_LARGEST_CONDITION = 1e12


class _Coefficients(NamedTuple):
    # By split, class and column.
    coefficients: FloatArray
    # At most the least eigenvalue of each split's covariance.
    floor: FloatArray


def solve(shrinkages: Sequence[float], data: SplitData) -> list[ShortcutResult]:
    columns, n_columns = CentredColumns(data), data.X.shape[1]
    if data.fills:
        raise NotCovered("no shortcut for a shrunk covariance of moving values")
    classes = ClassResiduals.of(columns.centred, data)
    scatter, spectrum = classes.residuals.T @ classes.residuals, None
    squares, per_split = scatter.diagonal(), classes.means.size + n_columns**2
    if data.splits.is_leave_one_out and not data.scaling.rescales:
        spectrum, axes = np.linalg.eigh(scatter)
        classes = classes.times(axes)
        per_split = classes.means.size
    # Where a scaler puts the origin is rounded too.
    noise = columns.noise + data.epsilon * np.sqrt(len(data.y)) * np.abs(columns.mean)
    all_scores = [ClassScores(data) for _ in shrinkages]
    for batch in batches(data.splits, per_split, n_columns + data.n_classes):
        sizes, means, _ = train = classes.train(batch)
        # A refit warns of a class of one row.
        priors = train_priors(None, np.where(sizes > 1.5, sizes, np.nan))
        n_rows, scales = sizes.sum(axis=1), np.sqrt(columns.squared_scales(batch))
        origin = columns.centred_origins(batch, scales)[:, None]
        origin = origin if spectrum is None else origin @ axes
        means = (means - origin) / scales[:, None]
        X = (classes.rows(batch.tested) - origin) / scales[:, None]
        # Rounding errors are those of all rows, and of the split's if it repeats some.
        trace = ((squares + train.squares.sum(axis=1)) / scales**2).sum(axis=1) / n_rows
        if spectrum is None:
            divisors = n_rows[:, None, None] * scales[:, None] * scales[..., None]
            covariances = classes.pooled_scatter(batch, train, scatter) / divisors
            solutions = _factorise(covariances, means, shrinkages)
        else:
            solutions = _downdate(spectrum, classes, batch, means, shrinkages)
        shift = np.linalg.norm(noise / scales, axis=1)
        spread = 4 * data.epsilon * trace + shift * np.sqrt(trace / n_rows)
        reach = _lengths(means)[..., None] + _lengths(X)[:, None]
        for (coefficients, floor), scores in zip(solutions, all_scores, strict=True):
            constants = (
                np.log(priors) - np.einsum("skj,skj->sk", coefficients, means) / 2
            )
            values = coefficients @ X.mT + constants[..., None]
            floor = np.where(floor * _LARGEST_CONDITION > trace, floor, np.nan)
            slopes = spread[:, None] * _lengths(coefficients) + shift[:, None]
            errors = (slopes / floor[:, None])[..., None] * reach + 16 * data.epsilon
            scores.put(batch.span, values.swapaxes(0, 1), errors.swapaxes(0, 1))
    return [scores.result() for scores in all_scores]


def _factorise(
    covariances: FloatArray, means: FloatArray, shrinkages: Sequence[float]
) -> Iterator[_Coefficients]:
    n_columns = means.shape[2]
    traces = np.einsum("sjj->s", covariances)
    covariances[~np.isfinite(traces)] = 0
    least = np.zeros_like(traces)
    if min(shrinkages) < _LEAST_SHRINKAGE:
        least = np.linalg.eigvalsh(covariances)[:, 0]
    for shrinkage in shrinkages:
        ridge = shrinkage * traces / n_columns
        floor = (1 - shrinkage) * least + ridge
        shrunk = (1 - shrinkage) * covariances
        np.einsum("sjj->sj", shrunk)[:] += ridge[:, None]
        # A singular covariance is refitted, but must not spoil its batch.
        shrunk[~(floor * _LARGEST_CONDITION > traces.clip(0))] = np.eye(n_columns)
        yield _Coefficients(np.linalg.solve(shrunk, means.mT).mT, floor)


def _downdate(
    spectrum: FloatArray,
    classes: ClassResiduals,
    batch: Batch,
    means: FloatArray,
    shrinkages: Sequence[float],
) -> Iterator[_Coefficients]:
    """On the axes of all rows' scatter, a row leaves a diagonal less rank one."""
    n_rows, sizes = len(classes.y) - 1, classes.sizes[classes.y[batch.rows]]
    taken = classes.residuals[batch.rows[:, 0]] * np.sqrt(sizes / (sizes - 1) / n_rows)
    spectrum = spectrum / n_rows
    mean_variance = (spectrum - np.square(taken)).mean(axis=1)
    for shrinkage in shrinkages:
        ridge = shrinkage * mean_variance
        diagonal = (1 - shrinkage) * spectrum + ridge[:, None]
        solved = (1 - shrinkage) * taken / diagonal
        remainder = 1 - np.einsum("sj,sj->s", solved, taken)
        along = means @ (taken / diagonal / remainder[:, None])[..., None]
        floor = np.maximum(ridge, diagonal[:, 0] * remainder)
        floor[~((remainder > LEAST_REMAINDER) & (diagonal[:, 0] > 0))] = np.nan
        yield _Coefficients(means / diagonal[:, None] + along * solved[:, None], floor)


def _lengths(vectors: FloatArray) -> FloatArray:
    return np.sqrt(np.einsum("sij,sij->si", vectors, vectors))
