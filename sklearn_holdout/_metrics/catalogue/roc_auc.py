"""The area under the ROC curve: the share of pairs that a segment ranks rightly."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn import metrics

from ..._data import BoolArray, FloatArray, IntArray
from ..._inference import Bounded, Design
from ..._inference.measurement import defined_mean
from ..._inference.scales import Areas
from ..half_samples import ResampledMetric, apply
from ..influence import ColumnMean, Linearised, SmoothMetric, average, mean_of_defined
from ..metric import BINARY, CLASSES, MULTILABEL, PROBABILITIES, SCORES
from ..outputs import Outputs, ratio


class _AreaUnderRoc(SmoothMetric):
    """Of two classes, or the mean over classes of each against the rest."""

    def by_segment(self, outputs: Outputs) -> FloatArray:
        return mean_of_defined([_area(outputs, *each) for each in _contests(outputs)])

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        return np.mean([_area(outputs, *each) for each in _contests(outputs)], axis=0)

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        parts = (_delong(outputs, *each, design) for each in _contests(outputs))
        return average(parts, design)


def _contests(outputs: Outputs) -> Iterator[tuple[BoolArray, FloatArray]]:
    """Yield the positive rows and the scores of each two-class problem."""
    truth, scores = outputs.truth, outputs.output
    for label in [1] if outputs.n_classes == 2 else range(outputs.n_classes):
        yield truth == label, scores if scores.ndim == 1 else scores[:, label]


def _area(outputs: Outputs, is_positive: BoolArray, scores: FloatArray) -> FloatArray:
    wins = outputs.total(_pairs_won(outputs, is_positive, scores) * is_positive)
    return ratio(wins, outputs.total(is_positive) * outputs.total(~is_positive), np.nan)


def _delong(
    outputs: Outputs, is_positive: BoolArray, scores: FloatArray, design: Design
) -> Linearised:
    """Return the components of DeLong, DeLong and Clarke-Pearson (1988)."""
    won = _pairs_won(outputs, is_positive, scores)
    sides = np.array([outputs.total(is_positive), outputs.total(~is_positive)])
    wins, pairs = outputs.total(won * is_positive), sides[0] * sides[1]
    wins = np.clip(wins, 0, pairs)  # Sums of weights round.
    by_segment = ratio(wins, pairs, np.nan)
    by_repeat = ratio(design.pool(wins), design.pool(pairs), np.nan)
    per_pair = ratio(1, design.pool(pairs))[design.repeat_of_segment]
    # A pair's two rows share its fold's distance from the pooled area.
    centres = np.nan_to_num((by_segment + by_repeat[design.repeat_of_segment]) / 2)
    segments = outputs.segments
    opponents = (sides * per_pair)[is_positive.view(np.uint8), segments]
    influence = won * per_pair[segments] - opponents * centres[segments]
    scale = None
    if n_repeats := np.isfinite(by_repeat).sum():
        squared = outputs.squared_weights()
        squares = np.array([squared.total(is_positive), squared.total(~is_positive)])
        by_rows = np.sum(squares * (sides[::-1] * per_pair) ** 2) / 2
        by_pairs = squares[0] * squares[1] @ per_pair**2
        sizes = n_repeats / design.coverage / np.array([[by_rows], [by_pairs]])
        scale = Areas(np.array([defined_mean(by_repeat)]), np.ones(1), *sizes)
    return Linearised(by_segment, by_repeat, influence, opponents / 2, scale)


def _pairs_won(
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
    if outputs.has_long_segments:
        return np.concatenate(
            [a + scores[a:b].argsort() for a, b in pairwise(outputs.bounds)]
        )
    order = scores.argsort()
    # Small integers are sorted by radix, in linear time.
    small = outputs.segments.astype(np.min_scalar_type(outputs.n_segments))
    return order[small[order].argsort(kind="stable")]


def _multiclass_area(contest: str, mean: str, outputs: Outputs) -> float:
    if not np.ptp(outputs.truth):
        return np.nan
    if outputs.n_classes == 2:
        return _AREA.by_segment(outputs.pooled())[0]
    if contest == "ovr" and len(np.unique(outputs.truth)) < outputs.n_classes:
        return np.nan
    labels = np.arange(outputs.n_classes)
    return apply(
        metrics.roc_auc_score, outputs, multi_class=contest, average=mean, labels=labels
    )


def _average_precision(outputs: Outputs) -> float:
    truth, scores = outputs.truth, outputs.output
    if (truth == truth[0]).all():
        return np.nan
    if outputs.n_classes == 2:
        sign = 1 if outputs.positive else -1
        scores = scores[:, outputs.positive] if scores.ndim == 2 else sign * scores
        truth = truth == outputs.positive
    else:
        truth = (
            truth if truth.ndim == 2 else truth[:, None] == np.arange(outputs.n_classes)
        )
        truth, scores = (x[:, truth.any(axis=0)] for x in (truth, scores))
    return metrics.average_precision_score(truth, scores, sample_weight=outputs.weights)


_OF_CLASSES: dict[str, Any] = {
    "targets": CLASSES,
    "methods": PROBABILITIES,
    "is_ranking": True,
}
_AREA = _AreaUnderRoc("roc_auc", targets=BINARY, methods=SCORES, is_ranking=True)
METRICS = (
    _AREA,
    ColumnMean.of(_AREA),
    _AreaUnderRoc("roc_auc_ovr", **_OF_CLASSES),
    *(
        ResampledMetric(
            f"roc_auc_{contest}_{mean}".removesuffix("_macro"),
            partial(_multiclass_area, contest, mean),
            Bounded(0.0, 1.0),
            takes_weights=contest == "ovr",
            **_OF_CLASSES,
        )
        for contest, mean in (
            ("ovr", "weighted"),
            ("ovo", "macro"),
            ("ovo", "weighted"),
        )
    ),
    ResampledMetric(
        "average_precision",
        _average_precision,
        Bounded(0.0, 1.0),
        targets=CLASSES + MULTILABEL,
        methods=SCORES,
        is_ranking=True,
    ),
)
