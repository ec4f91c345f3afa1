"""Average precision: the mean over positive rows of the precision at their scores."""

import numpy as np

from ..._data import BoolArray, FloatArray
from ..._inference import Bounded, Design
from ..influence import ColumnMean, Linearised, SmoothMetric, average, mean_of_defined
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
    is_defined = np.isfinite(by_segment)
    n_defined = design.pool(is_defined.astype(float))
    by_repeat = ratio(design.pool(np.nan_to_num(by_segment)), n_defined, np.nan)
    repeat = design.repeat_of_segment
    share = ratio(is_defined, ranks.total(ranks.positives) * n_defined[repeat])
    # A row changes the precision of each positive row that scores no higher.
    per_row = ratio(ranks.positives, predicted)
    of_any = -ranks.at_or_below(per_row * precision)
    of_positive = ranks.at_or_below(per_row) + precision
    of_positive -= np.nan_to_num(by_repeat)[repeat][ranks.segments]
    at, share = ranks.of_row, share[outputs.segments]
    influence = (of_any[at] + is_positive * of_positive[at]) * share
    return Linearised(
        by_segment, by_repeat, influence, is_positive * share, Bounded(0.0, 1.0)
    )


_METRIC = _AveragePrecision(
    "average_precision",
    targets=CLASSES,
    methods=SCORES,
    is_ranking=True,
    averages_classes=True,
)
METRICS = (_METRIC, ColumnMean.of(_METRIC))
