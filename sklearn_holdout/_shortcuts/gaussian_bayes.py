"""Gaussian naive Bayes: rows leave the means and variances of their classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._data import FloatArray
from ._batches import Batch, ClassResiduals, TrainMoments, batches, require_saving
from ._columns import CentredColumns
from ._moments import EPSILON
from ._scores import (
    ClassScores,
    by_evidence,
    distance_errors,
    fixed_priors,
    train_priors,
)
from .base import Shortcut, ShortcutResult, SplitData
from .checks import is_non_negative, is_sequence_or_none

# A refit skips a class that weighs less than 1e-8.
_LEAST_WEIGHT = 1e-7


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    require_saving(data, len(models))
    columns = CentredColumns(data)
    classes = ClassResiduals.of(columns.centred, data)
    priors = fixed_priors(models[0].priors, data)
    all_scores = [ClassScores(data, by_evidence) for _ in models]
    for batch in batches(data.splits, classes.means.size, data.X.shape[1]):
        train = classes.train(batch)
        train.sizes[train.sizes < _LEAST_WEIGHT] = np.nan
        log_priors = np.log(train_priors(priors, train.sizes)).T[..., None]
        X, unit = columns.centred[batch.tested], _smoothing_unit(data, columns, batch)
        if "predict_proba" in data.methods:
            factors = columns.squared_scales(batch) / (2 * np.pi)
            log_priors = log_priors + np.log(factors).sum(axis=1, keepdims=True) / 2
        for model, scores in zip(models, all_scores, strict=True):
            smoothing = model.var_smoothing * unit
            values, errors = _log_densities(data, columns, classes, train, X, smoothing)
            scores.put(batch.span, values + log_priors, errors)
    return [scores.result() for scores in all_scores]


def _log_densities(
    data: SplitData,
    columns: CentredColumns,
    classes: ClassResiduals,
    train: TrainMoments,
    X: FloatArray,
    smoothing: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """Return the values and their errors by class, split and tested row."""
    values, errors = np.empty((2, data.n_classes, *X.shape[:2]))
    rounding = data.epsilon * (np.sqrt(len(data.y)) + 8)
    for label in range(data.n_classes):
        size, offsets = train.sizes[:, label, None], X - train.means[:, label, None]
        np.square(offsets, out=offsets)
        precisions = 1 / (train.squares[:, label] / size + smoothing)
        logs, squared = np.log(precisions), _weigh(offsets, precisions)
        values[label] = (logs.sum(axis=1, keepdims=True) - squared) / 2
        # How much a variance is rounded, for its size, when rows have left it.
        loss = 8 * EPSILON * classes.squares[label] / size * precisions
        shift = np.sqrt(precisions @ np.square(columns.noise))[:, None]
        errors[label] = (
            distance_errors(squared, shift, rounding, data)
            + _weigh(offsets, loss * precisions)
            + (loss + rounding * (np.abs(logs) + 2)).sum(axis=1, keepdims=True)
        )
    return values, errors


def _smoothing_unit(
    data: SplitData, columns: CentredColumns, batch: Batch
) -> FloatArray:
    """Return the largest variance that each split's model sees, in the units of X."""
    scales = columns.squared_scales(batch)
    if data.scaling.by_std.all():
        return scales * columns.varies.any()
    _, variances = columns.train(batch)
    largest = np.fmax.reduce(variances / scales, axis=1, keepdims=True)
    # A variance that all but vanished is unknown, and matters if it may be the largest.
    most = (columns.squares / scales).max(axis=1, keepdims=True)
    return np.where(largest * len(data.y) >= 0.01 * most, largest, np.nan) * scales


def _weigh(squares: FloatArray, weights: FloatArray) -> FloatArray:
    return np.einsum("sij,sj->si", squares, weights)


SHORTCUT = Shortcut(
    "Gaussian naive Bayes",
    {"GaussianNB": {"priors": is_sequence_or_none, "var_smoothing": is_non_negative}},
    _solve,
    varying=("var_smoothing",),
    accepts_weights=True,
)
