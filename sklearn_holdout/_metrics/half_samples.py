"""Metrics of which only the values are known, and whose variance is resampled.

A random half's distance from the whole varies as the whole's from the truth does, even
for a median, where the jackknife fails (Shao and Wu, 1989).
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data import BoolArray, FloatArray, IntArray
from .._inference import Design, Measurement
from .._inference.measurement import defined_mean
from .._inference.scales import Scale
from .._inference.uncertainty import Uncertainty
from .metric import Metric
from .outputs import Outputs

_N_HALVES = 40


@dataclass(frozen=True)
class ResampledMetric(Metric):
    """Any function of some rows' outputs.

    Attributes
    ----------
    function : callable
        Maps ``Outputs``, whose segments it ignores, to a value or NaN.
    scale : Scale or None
        The shape of the interval; None if no interval holds.
    """

    function: Callable[[Outputs], float]
    scale: Scale | None

    @property
    def pools_segments(self) -> bool:
        """Whether a repeat's value is of all its rows, or the mean of its segments'."""
        return not self.is_ranking

    def by_segment(self, outputs: Outputs) -> FloatArray:
        pairs = zip(outputs.each_segment(), outputs.total() > 0, strict=True)
        return np.array(
            [self.function(x) if has_rows else np.nan for x, has_rows in pairs]
        )

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        return np.full(outputs.n_segments, np.nan)

    def measure(self, outputs: Outputs, design: Design) -> Measurement:
        starts = np.flatnonzero(np.diff(design.repeats)) + 1
        repeats = np.split(np.arange(len(design.rows)), starts)
        by_repeat = np.array([self._value(outputs.take(rows)) for rows in repeats])
        fold_scores = np.full(design.n_splits, np.nan)
        if design.n_splits == design.n_repeats:
            fold_scores = by_repeat
        elif not design.has_one_row_tests:
            fold_scores = self.fold_scores(outputs)
        # Every model gets the same halves, so that their differences are paired.
        rng = np.random.RandomState(0)

        def deviations(units: IntArray) -> FloatArray:
            gaps = np.full(_N_HALVES, np.nan)
            for draw in range(_N_HALVES):
                rows = repeats[repeat := draw % len(repeats)]
                half = self.half_sample(
                    outputs.take(rows), _draw_half(units[rows], rng)
                )
                with suppress(ValueError):
                    gaps[draw] = self._value(half) - by_repeat[repeat]
            is_defined = np.isfinite(gaps)
            factor = math.sqrt(min(1.0, design.coverage) / max(1, is_defined.sum()))
            return np.where(is_defined, gaps * factor, 0.0)

        units = [design.rows, *(each.codes for each in design.clusterings)]
        uncertainty = Uncertainty(
            design,
            fold_scores,
            tuple(map(deviations, units)) if self.scale else (),
            self.effective_share(outputs) * design.n_distinct_rows,
            min((each.n_distinct for each in design.clusterings), default=math.inf),
            _N_HALVES,
        )
        value = defined_mean(by_repeat)
        return Measurement(
            value, fold_scores, uncertainty, self.scale, is_approximate=True
        )

    def fold_scores(self, outputs: Outputs) -> FloatArray:
        """Return ``by_segment``, with NaN where the function refuses a fold's rows."""
        scores = np.full(outputs.n_segments, np.nan)
        for segment, rows in enumerate(outputs.each_segment()):
            with suppress(ValueError):
                (scores[segment],) = self.by_segment(rows.pooled())
        return scores

    def half_sample(self, outputs: Outputs, is_kept: BoolArray) -> Outputs:
        return outputs.take(is_kept)

    def _value(self, outputs: Outputs) -> float:
        """Return the value on rows of one repeat."""
        parts = outputs.pooled() if self.pools_segments else outputs
        return defined_mean(self.by_segment(parts))

    def effective_share(self, outputs: Outputs) -> float:
        """Return the share of the rows that, at equal weights, would say as much."""
        squares = outputs.squared_weights().total().sum()
        return outputs.total().sum() ** 2 / squares / len(outputs.truth)


def _draw_half(units: IntArray, rng: np.random.RandomState) -> np.ndarray:
    """Mark the rows of a random half of the units."""
    present = np.flatnonzero(np.bincount(units))
    is_kept = np.zeros(present[-1] + 1, dtype=bool)
    is_kept[rng.permutation(present)[: len(present) // 2]] = True
    return is_kept[units]


def apply(function: Callable[..., Any], outputs: Outputs, **keywords: Any) -> float:
    """Call a function of the true and the predicted target, such as scikit-learn's."""
    if outputs.weights is not None:
        keywords["sample_weight"] = outputs.weights
    return float(function(outputs.truth, outputs.output, **keywords))
