"""Rows in the order of their scores, for the metrics that compare them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._data import BoolArray, FloatArray, IntArray
from .outputs import Outputs


def each_against_rest(outputs: Outputs) -> Iterator[tuple[BoolArray, FloatArray]]:
    """Yield each class's rows and its scores; of two classes, the positive one's."""
    truth, scores = outputs.truth, outputs.output
    for label in (
        [outputs.positive] if outputs.n_classes == 2 else range(outputs.n_classes)
    ):
        if scores.ndim == 2:
            yield truth == label, scores[:, label]
        else:
            yield truth == label, scores if label else -1.0 * scores


@dataclass(frozen=True)
class Thresholds:
    """The distinct scores of each segment in turn, from the highest down.

    Attributes
    ----------
    of_row : ndarray of shape (n,)
        Each row's threshold.
    segments : ndarray of shape (n_thresholds,)
        Each threshold's segment.
    n_segments : int
        How many segments there are.
    positives, negatives : ndarray of shape (n_thresholds,)
        The weight of each side's rows that have just that score.
    """

    of_row: IntArray
    segments: IntArray
    n_segments: int
    positives: FloatArray
    negatives: FloatArray

    @classmethod
    def of(
        cls, outputs: Outputs, is_positive: BoolArray, scores: FloatArray
    ) -> "Thresholds":
        scores, segments = np.negative(scores, dtype=float), outputs.segments
        order = _sort_within_segments(outputs, scores)
        scores, is_positive = scores[order], is_positive[order]
        is_new = np.ones(len(order), dtype=bool)
        is_new[1:] = (scores[1:] != scores[:-1]) | (segments[1:] != segments[:-1])
        of_row = np.empty(len(order), dtype=np.intp)
        of_row[order] = in_order = np.cumsum(is_new) - 1
        weights = 1.0 if outputs.weights is None else outputs.weights[order]
        positives, negatives = (
            np.bincount(in_order, x * weights).astype(float, copy=False)
            for x in (is_positive, ~is_positive)
        )
        return cls(of_row, segments[is_new], outputs.n_segments, positives, negatives)

    def total(self, values: FloatArray) -> FloatArray:
        """Sum over each segment's thresholds."""
        return np.bincount(self.segments, values, self.n_segments).astype(float)

    def at_or_above(self, values: FloatArray) -> FloatArray:
        """Sum, for each threshold, over those of its segment that are no lower."""
        running = np.cumsum(values)
        if self.n_segments > 1:
            before = np.append(0, running)[
                self.segments.searchsorted(np.arange(self.n_segments))
            ]
            running -= before[self.segments]
        return running

    def at_or_below(self, values: FloatArray) -> FloatArray:
        return self.total(values)[self.segments] - self.at_or_above(values) + values


def _sort_within_segments(outputs: Outputs, scores: FloatArray) -> IntArray:
    if outputs.has_long_segments:
        runs = pairwise(outputs.bounds)
        return np.concatenate([a + scores[a:b].argsort() for a, b in runs])
    order = scores.argsort()
    # Small integers are sorted by radix, in linear time.
    small = outputs.segments.astype(np.min_scalar_type(outputs.n_segments))
    return order[small[order].argsort(kind="stable")]
