"""Nearest centroids: rows leave the means of their classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data import BoolArray, FloatArray
from ._batches import Batch, ClassResiduals, TrainMoments, batches, require_saving
from ._columns import CentredColumns
from ._moments import EPSILON, LEAST_REMAINDER
from ._scores import (
    ClassScores,
    by_log_odds,
    distance_errors,
    fixed_priors,
    train_priors,
)
from .base import NotCovered, Shortcut, ShortcutResult, SplitData
from .checks import is_positive, is_sequence_or_none, one_of, or_none


@dataclass(frozen=True)
class _TrainSets:
    """A batch of train sets. All is in the units of X."""

    data: SplitData
    columns: CentredColumns
    batch: Batch
    train: TrainMoments
    # Within the classes, and those that the scaler divides by.
    variances: FloatArray
    squared_scales: FloatArray

    def centroids(self, threshold: float | None) -> FloatArray:
        """Return the class means, each moved toward the mean of all rows."""
        sizes, means, _ = self.train
        if threshold is None:
            return means
        n_rows, scales = sizes.sum(axis=1, keepdims=True), np.sqrt(self.squared_scales)
        spreads = np.sqrt(self.variances) * self.columns.varies
        typical = np.median(spreads / scales, axis=1, keepdims=True)
        spreads += np.where(typical > 0, typical, np.nan) * scales
        most = threshold * np.sqrt(1 / sizes - 1 / n_rows)[..., None] * spreads[:, None]
        return means - np.clip(means - (sizes / n_rows)[:, None] @ means, -most, most)

    def score(
        self,
        centroids: FloatArray,
        variances: FloatArray,
        priors: FloatArray,
        scores: ClassScores,
    ) -> None:
        data, columns, precisions = self.data, self.columns, 1 / variances
        X = columns.centred[self.batch.tested]
        lengths = np.einsum("sij,sij,sj->si", X, X, precisions)
        weighted = centroids * precisions[:, None]
        squared = np.einsum("skj,skj->ks", weighted, centroids)[..., None] + lengths
        squared -= 2 * (weighted @ X.mT).swapaxes(0, 1)
        loss = EPSILON * (columns.squares * precisions).max(axis=1) / len(data.y)
        relative = 8 * loss + data.epsilon * np.sqrt(len(data.y))
        shift = np.sqrt(precisions @ np.square(columns.noise))
        # The expanded square cancels for rows far from the origin, here and in a refit.
        reach = lengths + (precisions @ np.square(columns.offset))[:, None]
        errors = 32 * EPSILON * reach + distance_errors(
            np.abs(squared), 2 * shift[:, None], relative[:, None], data
        )
        scores.put(self.batch.span, 2 * np.log(priors.T)[..., None] - squared, errors)


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    """Given equal priors, labels follow plain distances; all else standardised ones."""
    require_saving(data, len(models))
    columns = CentredColumns(data)
    classes = ClassResiduals.of(columns.centred, data)
    fixed, within = _fixed_priors(models[0].priors, data), classes.squares.sum(axis=0)
    if not within.any() or np.any(columns.varies & (within == 0)):
        raise NotCovered("a column is constant within the classes")
    real_methods = data.methods - {"predict"}
    if real_methods or fixed is None or not _is_uniform(fixed[None], 0.5).item():
        columns.require_exact_constants()
    pairs = [
        [
            ClassScores(data, by_log_odds, m)
            for m in (data.methods - real_methods, real_methods)
        ]
        for _ in models
    ]
    for batch in batches(data.splits, classes.means.size, len(within) + data.n_classes):
        train = classes.train(batch)
        squares = train.squares.sum(axis=1)
        # A refit warns of a spread that vanishes.
        has_spread = (squares >= LEAST_REMAINDER * within).all(axis=1, keepdims=True)
        priors = np.where(has_spread, train_priors(fixed, train.sizes), np.nan)
        degrees = train.sizes.sum(axis=1, keepdims=True) - data.n_classes
        variances = np.where(columns.varies, squares / degrees, 1.0)
        scales = columns.squared_scales(batch)
        train_sets = _TrainSets(data, columns, batch, train, variances, scales)
        is_uniform = _is_uniform(priors, 0.99)[:, None]
        is_unclear = is_uniform != _is_uniform(priors, 1.01)[:, None]
        label_variances = np.where(is_uniform, scales, variances)
        label_priors = np.where(is_unclear, np.nan, np.where(is_uniform, 1.0, priors))
        for model, (labels, values) in zip(models, pairs, strict=True):
            centroids = train_sets.centroids(model.shrink_threshold)
            if labels.methods:
                train_sets.score(centroids, label_variances, label_priors, labels)
            if data.all_methods != {"predict"}:
                train_sets.score(centroids, variances, priors, values)
    return [_join(labels, values) for labels, values in pairs]


def _join(labels: ClassScores, values: ClassScores) -> ShortcutResult:
    """The probabilities are those of ``values``, which overwrite the others."""
    results = labels.result(), values.result()
    needed = [r for r, s in zip(results, (labels, values), strict=True) if s.methods]
    return ShortcutResult(
        results[0].responses | results[1].responses,
        np.any([result.undecided for result in needed], axis=0),
    )


def _fixed_priors(priors: Any, data: SplitData) -> FloatArray | None:
    if not isinstance(priors, str):
        return fixed_priors(priors, data)
    return np.full(data.n_classes, 1 / data.n_classes) if priors == "uniform" else None


def _is_uniform(priors: FloatArray, leniency: float) -> BoolArray:
    """Apply ``np.isclose``, as a refit does, with its bounds times ``leniency``."""
    share = 1 / priors.shape[1]
    return (np.abs(priors - share) <= leniency * (1e-8 + 1e-5 * share)).all(axis=1)


def _are_priors(value: Any) -> bool:
    is_named = one_of("empirical", "uniform")(value)
    return is_named or (value is not None and is_sequence_or_none(value))


SHORTCUT = Shortcut(
    "nearest centroid",
    {
        "NearestCentroid": {
            "metric": one_of("euclidean"),
            "priors": _are_priors,
            "shrink_threshold": or_none(is_positive),
        }
    },
    _solve,
    varying=("shrink_threshold",),
)
