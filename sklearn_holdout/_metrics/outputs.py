"""What a metric is computed from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from .._data import FloatArray, IntArray
from .._inference import Design

# Segments longer than this are quicker to sum and to sort as slices.
_LONG_SEGMENT = 1000


@dataclass(frozen=True)
class Outputs:
    """One model's outputs beside the truth, cut into segments such as folds.

    Attributes
    ----------
    truth : ndarray of shape (n,) or (n, n_columns)
        The target. Labels are positions in ``classes``.
    output : ndarray of shape (n,) or (n, n_columns)
        Predictions like ``truth``, or a score for each class. Decision values of two
        classes are one column, for the second.
    segments : ndarray of shape (n,)
        Each row's segment, in ascending order.
    n_segments : int
        How many segments there are. Some may be empty.
    weights : ndarray of shape (n,) or None
        Each row's weight; None if all are equal.
    classes : ndarray of shape (n_classes,) or None
        The sorted labels; None unless each row has exactly one.
    positive : int
        The position of the positive one of two classes.
    costs : ndarray of shape (n_classes, n_classes) or None
        The cost of each true and predicted class.
    forecast : ndarray like ``output``, or None
        Forward in time, the baseline's outputs, for a metric that is relative to them.
    """

    truth: np.ndarray
    output: np.ndarray
    segments: IntArray
    n_segments: int
    weights: FloatArray | None = None
    classes: np.ndarray | None = None
    positive: int = 1
    costs: FloatArray | None = None
    forecast: np.ndarray | None = None

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    @property
    def is_positive_one(self) -> bool:
        """Whether the positive class is the label 1, as scikit-learn's scorers need."""
        return self.classes is not None and self.classes.tolist()[self.positive] == 1

    @property
    def bounds(self) -> IntArray:
        """Where each segment starts, and where the last one ends."""
        return self.segments.searchsorted(np.arange(self.n_segments + 1))

    @property
    def has_long_segments(self) -> bool:
        return len(self.segments) > _LONG_SEGMENT * self.n_segments

    def total(self, terms: np.ndarray | None = None) -> FloatArray:
        """Sum the weighted terms, or just the weights, over each segment."""
        if self.weights is not None:
            terms = self.weights if terms is None else terms * self.weights
        if self.has_long_segments:
            sizes = np.diff(bounds := self.bounds)
            if terms is None:
                return sizes.astype(np.float64)
            if sizes.all():
                return np.add.reduceat(terms, bounds[:-1], dtype=np.float64)
        sums = np.bincount(self.segments, terms, minlength=self.n_segments)
        return sums.astype(np.float64, copy=False)

    def class_totals(self, terms: np.ndarray | None = None) -> FloatArray:
        """Sum as ``total`` does, by true class: shape (n_segments, n_classes)."""
        if self.weights is not None:
            terms = self.weights if terms is None else terms * self.weights
        cells = self.segments * self.n_classes + self.truth
        sums = np.bincount(cells, terms, self.n_segments * self.n_classes)
        return sums.astype(np.float64).reshape(self.n_segments, -1)

    def take(self, rows: np.ndarray | slice) -> "Outputs":
        """Keep some rows, in ascending order, each in its segment."""
        return replace(
            self,
            truth=self.truth[rows],
            output=self.output[rows],
            segments=self.segments[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def pooled(self) -> "Outputs":
        """Return all the rows as one segment."""
        return replace(self, segments=np.zeros_like(self.segments), n_segments=1)

    def by_repeat(self, design: Design) -> "Outputs":
        """Return the rows with each of the design's repeats as one segment."""
        return replace(self, segments=design.repeats, n_segments=design.n_repeats)

    def each_segment(self) -> Iterator["Outputs"]:
        return (self.take(slice(*ends)) for ends in pairwise(self.bounds))

    def squared_weights(self) -> "Outputs":
        """Return the rows with the weights that an effective sample size needs."""
        return self if self.weights is None else replace(self, weights=self.weights**2)


def ratio(
    numerator: np.ndarray | float, denominator: np.ndarray, otherwise: float = 0.0
) -> FloatArray:
    """Divide, giving ``otherwise`` where the denominator is not positive."""
    result = np.full(np.broadcast(numerator, denominator).shape, float(otherwise))
    return np.divide(numerator, denominator, out=result, where=denominator > 0)
