"""Gaussian naive Bayes: rows leave the means and variances of their classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.naive_bayes import GaussianNB

from ..._inputs import FloatArray
from ..family import Answer, Family, Task, is_non_negative
from ._batches import Batch, Classes, Columns, batches
from ._moments import EPSILON
from ._scores import (
    Scores,
    distance_errors,
    fixed_priors,
    is_sequence_or_none,
    train_priors,
)

# A refit skips a class that weighs less than 1e-8.
_LEAST_WEIGHT = 1e-7


def _solve(models: Sequence[Any], task: Task) -> list[Answer]:
    columns = Columns(task)
    classes = Classes.of(columns.centred, task)
    priors = fixed_priors(models[0].priors, task)
    all_scores = [Scores(task) for _ in models]
    n_columns = task.X.shape[1]
    for batch in batches(task.folds, classes.means.size, n_columns):
        sizes, means, squares = classes.train(batch)
        sizes[sizes < _LEAST_WEIGHT] = np.nan
        log_priors = np.log(train_priors(priors, sizes))
        X, unit = columns.centred[batch.tested], _smoothing_unit(task, columns, batch)
        for label in range(task.n_classes):
            size, offsets = sizes[:, label, None], X - means[:, label, None]
            np.square(offsets, out=offsets)
            for model, scores in zip(models, all_scores, strict=True):
                precisions = 1 / (squares[:, label] / size + model.var_smoothing * unit)
                logs = np.log(precisions)
                # How much a variance is rounded, for its size, when rows have left it.
                loss = 8 * EPSILON * classes.squares[label] / size * precisions
                squared = _weigh(offsets, precisions)
                shift = np.sqrt(precisions @ np.square(columns.noise))[:, None]
                rounding = task.epsilon * (np.sqrt(len(task.y)) + 8)
                errors = distance_errors(squared, shift, rounding, task)
                errors += _weigh(offsets, loss * precisions)
                errors += (loss + rounding * (np.abs(logs) + 2)).sum(axis=1)[:, None]
                constant = log_priors[:, label] + logs.sum(axis=1) / 2
                scores.put((label, batch.span), constant[:, None] - squared / 2, errors)
    return [scores.answer() for scores in all_scores]


def _smoothing_unit(task: Task, columns: Columns, batch: Batch) -> FloatArray:
    """Return the largest variance that each split's model sees, in the units of X."""
    if task.scaler.with_std:
        return columns.squared_scales(batch) * columns.varies.any()
    _, variances = columns.train(batch)
    largest = np.fmax.reduce(variances, axis=1, keepdims=True)
    # A variance that all but vanished is unknown, and matters if it may be the largest.
    is_known = largest * len(task.y) > 0.01 * columns.squares.max()
    return np.where(is_known, largest, np.nan)


def _weigh(squares: FloatArray, weights: FloatArray) -> FloatArray:
    return np.einsum("sij,sj->si", squares, weights)


FAMILY = Family(
    "Gaussian naive Bayes",
    {GaussianNB: {"priors": is_sequence_or_none, "var_smoothing": is_non_negative}},
    _solve,
    varying=("var_smoothing",),
    accepts_weights=True,
)
