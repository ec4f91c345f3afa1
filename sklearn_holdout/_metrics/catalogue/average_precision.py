"""Average precision: the mean over positive rows of the precision at their scores."""

import numpy as np

from ..._data import BoolArray, FloatArray
from ..._inference import Bounded, Design
from ..influence import (
    ColumnMean,
    Linearised,
    SmoothMetric,
    average,
    mean_of_defined,
    mean_over_segments,
)
from ..metric import CLASSES, SCORES
from ..outputs import Outputs, ratio
from ..ranks import Thresholds, each_against_rest


class _AveragePrecision(SmoothMetric):
    """Of the positive class, or the mean over more classes. Folds weigh the same."""

    def by_segment(self, outputs: Outputs) -> FloatArray:
        ranks = (Thresholds.of(outputs, *each) for each in each_against_rest(outputs))
        return mean_of_defined([_mean(each, _curve(each)[0]) for each in ranks])

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        return np.where(outputs.is_positive_one, self.by_segment(outputs), np.nan)

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        parts = (_linearise(outputs, *x, design) for x in each_against_rest(outputs))
        return average(parts, design)


def _curve(ranks: Thresholds) -> tuple[FloatArray, FloatArray]:
    """Return the precision at each threshold, and the weight predicted positive."""
    predicted = ranks.at_or_above(ranks.positives + ranks.negatives)
    return np.minimum(
        ratio(ranks.at_or_above(ranks.positives), predicted), 1
    ), predicted


def _mean(ranks: Thresholds, values: FloatArray) -> FloatArray:
    """Average over each segment's positive rows; NaN if it lacks a side."""
    positives = ranks.total(ranks.positives) * (ranks.total(ranks.negatives) > 0)
    return ratio(ranks.total(ranks.positives * values), positives, np.nan)


def _linearise(
    outputs: Outputs, is_positive: BoolArray, scores: FloatArray, design: Design
) -> Linearised:
    ranks = Thresholds.of(outputs, is_positive, scores)
    precision, predicted = _curve(ranks)
    by_segment = _mean(ranks, precision)
    # A row changes the precision of each positive row that scores no higher.
    per_row = ratio(ranks.positives, predicted)
    of_any = -ranks.at_or_below(per_row * precision)
    of_positive = ranks.at_or_below(per_row) + precision - by_segment[ranks.segments]
    at, share = ranks.of_row, ratio(1, ranks.total(ranks.positives))[outputs.segments]
    influence = (of_any[at] + is_positive * of_positive[at]) * share
    found = mean_over_segments(
        by_segment, influence, is_positive * share, Bounded(0.0, 1.0), design
    )
    # A positive row counts towards its own precision, which flatters a small fold.
    own = np.ones(len(at)) if outputs.weights is None else outputs.weights
    rows = np.flatnonzero(is_positive)
    own, at, segments = own[rows], at[rows], outputs.segments[rows]
    others = predicted[at] - own
    excess = np.where(
        others > 1e-9 * own,
        ratio(own * (1 - precision[at]), others),
        1 - np.nan_to_num(by_segment)[segments],
    )
    n_repeats = max(1, np.isfinite(found.by_repeat).sum())
    optimism = excess @ (own * found.leverage[rows]) / n_repeats
    return found._replace(optimism=float(optimism))


_METRIC = _AveragePrecision(
    "average_precision",
    targets=CLASSES,
    methods=SCORES,
    is_ranking=True,
    averages_classes=True,
)
METRICS = (_METRIC, ColumnMean.of(_METRIC))
