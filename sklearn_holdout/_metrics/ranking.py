"""The area under the ROC curve, as a count of pairs within each segment."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._data import BoolArray, FloatArray, IntArray
from .base import Metric, Outputs, ratio


def pairs_won(
    outputs: Outputs, is_positive: BoolArray, scores: FloatArray
) -> FloatArray:
    """Weigh, for each row, the other class's rows that it is ranked rightly against.

    Only rows of the same segment are compared, and a tie counts half.
    """
    scores = np.ascontiguousarray(scores)
    order = _sort_within_segments(outputs, scores)
    segments, scores = outputs.segments, scores[order]
    positive = is_positive[order]
    starts_tie = np.ones(len(order), dtype=bool)
    starts_tie[1:] = (scores[1:] != scores[:-1]) | (segments[1:] != segments[:-1])
    tie = np.cumsum(starts_tie) - 1
    segment_of_tie = segments[starts_tie]
    weights = 1.0 if outputs.weights is None else outputs.weights[order]

    def weight_below(members: BoolArray) -> tuple[np.ndarray, np.ndarray]:
        in_tie = np.bincount(tie, members * weights)
        in_segment = np.bincount(segment_of_tie, in_tie, outputs.n_segments)
        before_segment = np.cumsum(in_segment) - in_segment
        below = np.cumsum(in_tie) - in_tie / 2 - before_segment[segment_of_tie]
        return below[tie], in_segment[segments]

    negatives_below, _ = weight_below(~positive)
    positives_below, all_positives = weight_below(positive)
    won = np.empty(len(order))
    won[order] = np.where(positive, negatives_below, all_positives - positives_below)
    return won


def _sort_within_segments(outputs: Outputs, scores: FloatArray) -> IntArray:
    if (bounds := outputs.long_runs()) is not None:
        return np.concatenate([a + scores[a:b].argsort() for a, b in pairwise(bounds)])
    order = scores.argsort()
    # Small integers are sorted by radix, in linear time.
    small = outputs.segments.astype(np.min_scalar_type(outputs.n_segments))
    return order[small[order].argsort(kind="stable")]


@dataclass(frozen=True)
class AreaUnderRoc(Metric):
    """Of two classes, or the mean over classes of each against the rest.

    The tally holds the pairs ranked rightly, then all pairs: shape (segments, 2,
    contests). Unlike other tallies, it compares no rows across segments.
    """

    def contests(self, outputs: Outputs) -> list[tuple[BoolArray, FloatArray]]:
        """List the positive rows and the scores of each two-class problem."""
        truth, scores = outputs.truth, outputs.output
        if outputs.n_classes == 2:
            return [(truth == 1, scores if scores.ndim == 1 else scores[:, 1])]
        return [(truth == k, scores[:, k]) for k in range(outputs.n_classes)]

    def tally(self, outputs: Outputs) -> FloatArray:
        counts = [
            (
                outputs.total(pairs_won(outputs, positive, scores) * positive),
                outputs.total(positive) * outputs.total(~positive),
            )
            for positive, scores in self.contests(outputs)
        ]
        return np.array(counts).T

    def value(self, tally: FloatArray) -> FloatArray:
        return ratio(tally[..., 0, :], tally[..., 1, :], np.nan).mean(axis=-1)


FOR_CLASSIFIERS = (AreaUnderRoc("roc_auc", True), AreaUnderRoc("roc_auc_ovr", True))
