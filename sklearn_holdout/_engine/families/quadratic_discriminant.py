"""Quadratic discriminants: rows leave the mean and the scatter of their own class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from ..._inputs import FloatArray
from ..family import Answer, Family, NotCovered, Task, is_flag, is_non_negative, one_of
from ._batches import Batch, Classes, Columns, batches
from ._moments import EPSILON, LEAST_REMAINDER, row_blocks
from ._scores import (
    Scores,
    distance_errors,
    fixed_priors,
    is_sequence_or_none,
    train_priors,
)


class _Spread(NamedTuple):
    """A stack of covariances, in the units that the model sees."""

    # Maps offsets in the units of X to standard deviations.
    whitener: FloatArray
    log_determinant: FloatArray
    # At most the least eigenvalue.
    floor: FloatArray
    # The errors of the mean, in standard deviations, and of the spread.
    shift: FloatArray
    relative: FloatArray


@dataclass(frozen=True)
class _Problem:
    task: Task
    columns: Columns
    classes: Classes
    priors: FloatArray | None
    ridge: float
    tol: float

    def scatter(self, label: int) -> FloatArray:
        residuals = self.classes.residuals[self.task.y == label]
        return residuals.T @ residuals

    def factor(self, size: Any) -> Any:
        """Return what a class's scatter is multiplied by; NaN if rows are too few."""
        factor = (1 - self.ridge) / (size - _degrees_lost())
        return np.where(size > len(self.columns.mean), factor, np.nan)

    def spread(
        self, label: int, scatter: FloatArray, sizes: FloatArray, variances: FloatArray
    ) -> _Spread:
        """Factorise a class's scatters, given the squares of the scaler's scales."""
        factor = self.factor(sizes)[:, None]
        covariance = scatter * factor[..., None]
        np.einsum("sjj->sj", covariance)[:] += self.ridge * variances
        whitener = np.array([_inverse_factor(matrix) for matrix in covariance])
        precisions = np.einsum("sij,sij->sj", whitener, whitener)
        floor = np.maximum(self.ridge, 1 / (precisions * variances).sum(axis=1))
        if (is_low := floor < 10 * self.tol).any():
            low = whitener[is_low] * np.sqrt(variances[is_low, None])
            floor[is_low] = np.linalg.norm(low, 2, axis=(1, 2)) ** -2
        # Our scatter is rounded like that of all rows, a refit's like its square root.
        diagonal = factor * self.classes.squares[label] + self.ridge * variances
        relative = 2 * EPSILON * (diagonal * precisions).sum(axis=1)
        condition = (diagonal / variances).sum(axis=1) / floor
        pivots = np.square(np.einsum("sjj->sj", whitener))
        return _Spread(
            whitener,
            -np.log(pivots * variances).sum(axis=1),
            floor,
            np.sqrt(precisions @ np.square(self.columns.noise)),
            relative + 4 * self.task.epsilon * np.sqrt(condition),
        )

    def errors(self, spread: _Spread, squared: FloatArray, remainder: Any) -> Any:
        """Return the errors of scores; NaN where a refit might find the rank short."""
        shift, relative, floor = (
            values[:, None] for values in (spread.shift, spread.relative, spread.floor)
        )
        shift, relative = shift / np.sqrt(remainder), relative / remainder
        floor = np.maximum(floor * remainder, self.ridge)
        is_full = floor * (0.999 - 4 * (relative + shift)) > self.tol
        errors = distance_errors(
            squared + len(self.columns.mean), shift, relative, self.task
        )
        return np.where(is_full & (remainder > LEAST_REMAINDER), errors, np.nan)


@cache
def _degrees_lost() -> int:
    """Releases differ in what they divide the scatter by, so ask this one."""
    model = QuadraticDiscriminantAnalysis().fit([[0.0], [2.0]] * 2, [0, 0, 1, 1])
    return round(2 - 2 / model.scalings_[0].item())


def _inverse_factor(covariance: FloatArray) -> FloatArray:
    factor, failed = lapack.dpotrf(covariance, lower=True)
    if failed:
        return np.full_like(covariance, np.nan)
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


def _solve(models: Sequence[Any], task: Task) -> list[Answer]:
    model, n_columns = models[0], task.X.shape[1]
    if np.bincount(task.y).min() <= n_columns:
        raise NotCovered("a class has too few rows to estimate its covariance")
    columns = Columns(task)
    problem = _Problem(
        task,
        columns,
        Classes.of(columns.centred, task),
        fixed_priors(model.priors, task),
        float(model.reg_param),
        model.tol,
    )
    scores = Scores(task)
    scatters = [problem.scatter(label) for label in range(task.n_classes)]
    # Behind a scaler, the ridge of every class changes with every row.
    if task.folds.is_leave_one_out and not (task.scaler.with_std and problem.ridge):
        _leave_one_out(problem, scatters, scores)
    else:
        for batch in batches(task.folds, n_columns * n_columns, n_columns):
            _score_batch(problem, scatters, batch, scores)
    return [scores.answer()] * len(models)


def _leave_one_out(
    problem: _Problem, scatters: list[FloatArray], scores: Scores
) -> None:
    """Each row takes a matrix of rank one from its scatter (Sherman and Morrison)."""
    task, classes, columns = problem.task, problem.classes, problem.columns
    n_rows, n_columns = task.X.shape
    # No split's variances exceed these, so ranks that are full here are full there.
    growth = n_rows / (n_rows - 1) if task.scaler.with_std else 1
    variances = growth * np.square(columns.scales)[None]
    priors = train_priors(problem.priors, classes.sizes - np.eye(task.n_classes))
    for label, size in enumerate(classes.sizes):
        other, own = (
            problem.spread(label, scatters[label][None], np.array([n]), variances)
            for n in (size, size - 1)
        )
        for block in row_blocks(n_rows, n_columns):
            offsets = columns.centred[block] - classes.means[label]
            squared = _squared_lengths(offsets, other)
            values = -(squared + other.log_determinant) / 2
            scores.put((label, block), values, problem.errors(other, squared, 1.0))
        members, stretch = np.flatnonzero(task.y == label), size / (size - 1)
        length = stretch * _squared_lengths(classes.residuals[members], own)
        remainder = 1 - problem.factor(size - 1) * length
        squared = stretch * length / remainder
        values = -(squared + own.log_determinant + np.log(remainder)) / 2
        scores.put((label, members), values, problem.errors(own, squared, remainder))
        scores.values[label] += np.log(priors[:, label])[task.y]
    if (
        task.scaler.with_std
        and task.n_classes > 2
        and "decision_function" in task.methods
    ):
        for batch in batches(task.folds, 0, n_columns):
            change = np.log(columns.squared_scales(batch) / variances).sum(axis=1)
            scores.values[:, batch.span] += change / 2


def _squared_lengths(offsets: FloatArray, spread: _Spread) -> FloatArray:
    whitened = offsets @ spread.whitener.mT
    return np.einsum("sij,sij->si", whitened, whitened)


def _score_batch(
    problem: _Problem, scatters: list[FloatArray], batch: Batch, scores: Scores
) -> None:
    classes, columns = problem.classes, problem.columns
    sizes, means, _ = classes.train(batch)
    log_priors = np.log(train_priors(problem.priors, sizes))
    variances, X = columns.squared_scales(batch), columns.centred[batch.tested]
    labels = classes.y[batch.rows]
    for label, whole in enumerate(scatters):
        is_member = labels == label
        used = is_member.any(axis=0)
        residuals = classes.residuals[batch.rows[:, used]] * is_member[:, used, None]
        size, mean = sizes[:, label], means[:, label, None]
        shift = mean - classes.means[label]
        scatter = batch.train_sum(whole, residuals.mT @ residuals)
        scatter -= shift.mT * (size[:, None, None] * shift)
        spread = problem.spread(label, scatter, size, variances)
        squared = _squared_lengths(X - mean, spread)
        constant = log_priors[:, label] - spread.log_determinant / 2
        errors = problem.errors(spread, squared, 1.0)
        scores.put((label, batch.span), constant[:, None] - squared / 2, errors)


FAMILY = Family(
    "quadratic discriminant",
    {
        QuadraticDiscriminantAnalysis: {
            "covariance_estimator": one_of(None),
            "priors": is_sequence_or_none,
            "reg_param": lambda value: is_non_negative(value) and value <= 1,
            "shrinkage": one_of(None),
            "solver": one_of("svd"),
            "store_covariance": is_flag,
            "tol": is_non_negative,
        }
    },
    _solve,
)
