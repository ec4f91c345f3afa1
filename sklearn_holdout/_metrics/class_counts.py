"""Metrics of each class's hits, true rows and predicted rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .._data import BoolArray, FloatArray
from .base import Metric, Outputs, ratio

_Fraction = Callable[[FloatArray, FloatArray, FloatArray], tuple[FloatArray, ...]]

FRACTIONS: dict[str, _Fraction] = {
    "precision": lambda hits, true, predicted: (hits, predicted),
    "recall": lambda hits, true, predicted: (hits, true),
    "f1": lambda hits, true, predicted: (2 * hits, true + predicted),
    "jaccard": lambda hits, true, predicted: (hits, true + predicted - hits),
}


def count_classes(outputs: Outputs) -> FloatArray:
    """Return hits, true and predicted rows: shape (segments, 3, classes)."""
    first_cell = outputs.segments * np.intp(outputs.n_classes)
    n_cells = outputs.n_segments * outputs.n_classes
    true_cell, right = first_cell + outputs.truth, outputs.output == outputs.truth
    weights = outputs.weights
    counts = [
        np.bincount(true_cell, right if weights is None else right * weights, n_cells),
        np.bincount(true_cell, weights, n_cells),
        np.bincount(first_cell + outputs.output, weights, n_cells),
    ]
    by_kind = np.array(counts, dtype=np.float64).reshape(3, outputs.n_segments, -1)
    return by_kind.swapaxes(0, 1)


def _unpack(tally: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    return tally[..., 0, :], tally[..., 1, :], tally[..., 2, :]


@dataclass(frozen=True)
class ClassFraction(Metric):
    """Precision and its kin. As in scikit-learn, a class's 0/0 counts as 0."""

    fraction: str
    average: Literal["binary", "macro", "weighted", "balanced"]

    def tally(self, outputs: Outputs) -> FloatArray:
        counts = count_classes(outputs)
        return counts[..., [outputs.positive]] if self.average == "binary" else counts

    def value(self, tally: FloatArray) -> FloatArray:
        hits, true, predicted = _unpack(tally)
        above, below = FRACTIONS[self.fraction](hits, true, predicted)
        per_class = ratio(above, below, 0.0)
        if self.average == "binary":
            return per_class[..., 0]
        weights: np.ndarray = true
        if self.average != "weighted":
            weights = (true + predicted if self.average == "macro" else true) > 0
        return ratio((per_class * weights).sum(axis=-1), weights.sum(axis=-1), np.nan)

    def is_regular(self, tally: FloatArray) -> BoolArray:
        return np.all(tally[..., 1:, :] > 0, axis=(-2, -1))


@dataclass(frozen=True)
class Matthews(Metric):
    """The correlation between true and predicted labels."""

    def tally(self, outputs: Outputs) -> FloatArray:
        return count_classes(outputs)

    def value(self, tally: FloatArray) -> FloatArray:
        hits, true, predicted = _unpack(tally)
        size = true.sum(axis=-1)
        covariance = hits.sum(axis=-1) * size - np.vecdot(true, predicted)
        spreads = [size**2 - np.vecdot(side, side) for side in (true, predicted)]
        return ratio(covariance, np.sqrt(np.maximum(spreads[0] * spreads[1], 0)), 0.0)

    def is_regular(self, tally: FloatArray) -> BoolArray:
        return np.all(np.count_nonzero(tally[..., 1:, :], axis=-1) > 1, axis=-1)


FOR_CLASSIFIERS = (
    *(ClassFraction(name, True, name, "binary") for name in FRACTIONS),
    *(ClassFraction(f"{name}_macro", True, name, "macro") for name in FRACTIONS),
    *(ClassFraction(f"{name}_weighted", True, name, "weighted") for name in FRACTIONS),
    ClassFraction("balanced_accuracy", True, "recall", "balanced"),
    Matthews("matthews_corrcoef", True),
)
