"""The largest gap between the two classes' distributions of scores."""

from dataclasses import replace

import numpy as np

from ..._data import FloatArray, IntArray
from ..._inference import Bounded, Design, Measurement
from ..influence import Linearised, SmoothMetric, design_effect, mean_over_segments
from ..metric import BINARY, SCORES
from ..outputs import Outputs, ratio
from ..ranks import Thresholds, each_against_rest


class _KolmogorovSmirnov(SmoothMetric):
    """The two-sample statistic within each fold. Folds weigh the same."""

    def by_segment(self, outputs: Outputs) -> FloatArray:
        (contest,) = each_against_rest(outputs)
        return np.abs(_widest_gap(Thresholds.of(outputs, *contest))[0])

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        ((is_positive, scores),) = each_against_rest(outputs)
        ranks = Thresholds.of(outputs, is_positive, scores)
        gaps, widest = _widest_gap(ranks)
        # The threshold is at an optimum, so a row's influence on it adds nothing.
        is_above = ranks.of_row <= widest[outputs.segments]
        cell = outputs.segments, outputs.truth
        sizes = outputs.class_totals()
        rates = ratio(outputs.class_totals(is_above), sizes)
        per_row = ratio(1, sizes)[cell]
        signs = np.where(is_positive, 1, -1) * np.sign(gaps)[outputs.segments]
        influence = signs * (is_above - rates[cell]) * per_row
        return mean_over_segments(
            np.abs(gaps), influence, per_row / 2, Bounded(0.0, 1.0), design
        )

    def measure(self, outputs: Outputs, design: Design) -> Measurement:
        found = super().measure(outputs, design)
        if np.isnan(found.value):
            return found
        totals = outputs.class_totals()
        squares = outputs.squared_weights().class_totals()
        noise = ratio(squares, totals**2, np.nan).sum(axis=1)
        noise = noise[np.isfinite(noise)] * design_effect(found.uncertainty)
        return replace(found, optimism=_optimism(found.value, noise))


def _widest_gap(ranks: Thresholds) -> tuple[FloatArray, IntArray]:
    """Return each segment's widest gap of true over false positive rate, and where."""
    hit, false_alarm = (
        ratio(ranks.at_or_above(side), ranks.total(side)[ranks.segments])
        for side in (ranks.positives, ranks.negatives)
    )
    sizes = np.abs(gaps := hit - false_alarm)
    largest = np.zeros(ranks.n_segments)
    np.maximum.at(largest, ranks.segments, sizes)
    widest = np.zeros(ranks.n_segments, dtype=np.intp)
    at = np.flatnonzero(sizes == largest[ranks.segments])
    widest[ranks.segments[at]] = at
    has_both = ranks.total(ranks.positives) * ranks.total(ranks.negatives) > 0
    return np.where(has_both, np.clip(gaps[widest], -1, 1), np.nan), widest


def _optimism(value: float, noise: FloatArray) -> float:
    """Return the bias of the least true gap that would give this value on average.

    ``noise`` is 1 / positives + 1 / negatives in each fold. With no true gap, the bias
    is the mean of Kolmogorov's distribution. With one, it is the mean maximum of a
    Brownian motion less a parabola (Daniels and Skyrme, 1985), here the parabola of
    that height over the unit interval.
    """
    truth = 0.0
    for _ in range(20):
        near_peak = 0.5 * np.cbrt(noise**2 / max(truth, 1e-12))
        truth = max(0.0, value - np.minimum(0.87 * np.sqrt(noise), near_peak).mean())
    return value - truth


METRICS = (_KolmogorovSmirnov("ks", targets=BINARY, methods=SCORES, is_ranking=True),)
