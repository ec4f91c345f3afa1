"""The correlation of true and predicted labels (Matthews, 1975; Gorodkin, 2004)."""

import numpy as np

from ..._data import FloatArray
from ..._inference import Bounded, Design
from ..class_counts import chain_rule, confusion_counts
from ..influence import Linearised, SmoothMetric
from ..metric import CLASSES
from ..outputs import Outputs, ratio


class _Matthews(SmoothMetric):
    def by_segment(self, outputs: Outputs) -> FloatArray:
        return _correlation(*confusion_counts(outputs))

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        counts = confusion_counts(outputs)
        varies = (np.count_nonzero(counts[1:], axis=2) > 1).all(axis=0)
        return np.where(varies, _correlation(*counts), np.nan)

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        counts = confusion_counts(outputs)
        hits, true, predicted = map(design.pool, counts)
        by_repeat = _correlation(hits, true, predicted)
        size, n_right = true.sum(axis=1)[:, None], hits.sum(axis=1)[:, None]
        by_true, by_predicted = (
            ratio(1, _variance(x))[:, None] for x in (true, predicted)
        )
        norm, value = np.sqrt(by_true * by_predicted), by_repeat[:, None]
        slopes = np.broadcast_arrays(
            norm * size,
            norm * (n_right - predicted) - value * by_true * (size - true),
            -norm * true - value * by_predicted * (size - predicted),
        )
        balanced = ratio(1, true * np.count_nonzero(true, axis=1, keepdims=True))
        return Linearised(
            _correlation(*counts),
            by_repeat,
            chain_rule(np.array(slopes), outputs, design),
            balanced[design.repeats, outputs.truth],
            Bounded(-1, 1),
        )


def _correlation(
    hits: FloatArray, true: FloatArray, predicted: FloatArray
) -> FloatArray:
    covariance = hits.sum(axis=1) * true.sum(axis=1) - np.vecdot(true, predicted)
    return ratio(
        covariance, np.sqrt(np.maximum(_variance(true) * _variance(predicted), 0))
    )


def _variance(counts: FloatArray) -> FloatArray:
    """Return the variance of one-hot labels, times the square of their number."""
    return counts.sum(axis=1) ** 2 - np.vecdot(counts, counts)


METRICS = (_Matthews("matthews_corrcoef", targets=CLASSES),)
