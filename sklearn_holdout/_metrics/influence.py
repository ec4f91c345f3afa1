"""Metrics that know each row's influence, from which all their variances follow.

A row's influence is the derivative of the metric by the row's weight: the
infinitesimal jackknife (Efron and Tibshirani, 1993, chapter 21).
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from .._data import FloatArray
from .._inference import Design, Measurement
from .._inference.measurement import defined_mean
from .._inference.scales import Areas, Scale
from .._inference.uncertainty import Uncertainty
from .metric import MULTILABEL, MULTIOUTPUT, Metric
from .outputs import Outputs, ratio


class Linearised(NamedTuple):
    """A metric's values, and their derivatives by the rows' weights.

    Attributes
    ----------
    by_segment : ndarray of shape (n_segments,)
        The value on each segment.
    by_repeat : ndarray of shape (n_repeats,)
        The value on each repeat's pooled segments.
    influence : ndarray of shape (n_predictions,)
        The derivative of its repeat's value by each row's weight.
    leverage : ndarray that broadcasts to (n_predictions,)
        Each row's share of its repeat's denominator, for a unit of weight.
    scale, is_count, may_vanish, optimism
        As in ``Measurement``.
    """

    by_segment: FloatArray
    by_repeat: FloatArray
    influence: FloatArray
    leverage: FloatArray
    scale: Scale | None
    is_count: bool = False
    may_vanish: bool = False
    optimism: float = 0.0

    def measure(self, design: Design) -> Measurement:
        influence = self.influence
        leverage = np.broadcast_to(self.leverage, len(design.rows))
        if np.isnan(self.by_repeat).any():
            is_defined = np.isfinite(self.by_repeat)[design.repeats]
            influence, leverage = np.where(is_defined, (influence, leverage), 0.0)
        if design.weights is not None:
            influence, leverage = influence * design.weights, leverage * design.weights
        no_scores = np.full(design.n_splits, np.nan)
        return Measurement(
            defined_mean(self.by_repeat),
            no_scores if design.has_one_row_tests else self.by_segment,
            Uncertainty.of_influence(
                design, self.by_repeat, influence, np.ascontiguousarray(leverage)
            ),
            self.scale,
            self.is_count,
            may_vanish=self.may_vanish,
            optimism=self.optimism,
        )


class SmoothMetric(Metric):
    """A metric that has a derivative by each row's weight."""

    @abstractmethod
    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        """Differentiate each repeat's value by the weight of each of its rows."""

    def measure(self, outputs: Outputs, design: Design) -> Measurement:
        return self.linearise(outputs, design).measure(design)


@dataclass(frozen=True)
class ColumnMean(SmoothMetric):
    """The mean of a metric over the columns of a target that has several."""

    metric: SmoothMetric

    @classmethod
    def of(cls, metric: SmoothMetric, **changes: Any) -> "ColumnMean":
        """Declare it like ``metric``, for numbers or labels in several columns."""
        declared = {each.name: getattr(metric, each.name) for each in fields(Metric)}
        declared["targets"] = MULTIOUTPUT if metric.is_of_numbers else MULTILABEL
        return cls(metric=metric, **declared | changes)

    def by_segment(self, outputs: Outputs) -> FloatArray:
        return mean_of_defined(list(map(self.metric.by_segment, _columns(outputs))))

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        parts = (self.metric.linearise(each, design) for each in _columns(outputs))
        return average(parts, design)


def _columns(outputs: Outputs) -> Iterator[Outputs]:
    for column in range(outputs.truth.shape[1]):
        yield replace(
            outputs,
            truth=outputs.truth[:, column],
            output=outputs.output[:, column],
            forecast=None if outputs.forecast is None else outputs.forecast[:, column],
            classes=np.arange(2),
        )


def average(
    parts: Iterable[Linearised],
    design: Design,
    weights: tuple[FloatArray, FloatArray] | None = None,
) -> Linearised:
    """Return the mean of several metrics, leaving out those that are undefined.

    ``weights`` are the parts' in each segment and in each repeat. They broadcast to
    (n_parts, n_segments) and (n_parts, n_repeats), and count as fixed.
    """
    in_segment, in_repeat = weights or (1.0, 1.0)
    influence, leverage = np.zeros((2, len(design.rows)))
    by_segment, by_repeat, optimism, scales = [], [], [], list[Scale]()
    for index, part in enumerate(parts):
        weight = weights[1][index] if weights else np.ones(1)
        influence += np.nan_to_num(part.influence) * design.for_each_row(weight)
        leverage += part.leverage * design.for_each_row(weight)
        by_segment.append(part.by_segment)
        by_repeat.append(part.by_repeat)
        optimism.append(part.optimism)
        if isinstance(part.scale, Areas):
            scales.append(replace(part.scale, weights=weight.mean(keepdims=True)))
        elif part.scale:
            scales.append(part.scale)
    share = design.for_each_row(
        ratio(1, (np.isfinite(by_repeat) * in_repeat).sum(axis=0))
    )
    return Linearised(
        mean_of_defined(by_segment, in_segment),
        mean_of_defined(by_repeat, in_repeat),
        influence * share,
        leverage * share,
        scales[0].of_mean(scales) if scales else None,
        optimism=float(np.mean(optimism)),
    )


def mean_over_segments(
    by_segment: FloatArray,
    influence: FloatArray,
    leverage: FloatArray,
    scale: Scale,
    design: Design,
) -> Linearised:
    """Average a repeat's segments, given each row's bearing on its own segment."""
    is_defined = np.isfinite(by_segment)
    n_defined = design.pool(is_defined.astype(np.float64))
    by_repeat = ratio(design.pool(np.nan_to_num(by_segment)), n_defined, np.nan)
    repeat, segments = design.repeat_of_segment, design.segments
    share = ratio(is_defined, n_defined[repeat])[segments]
    # A segment's rows share its distance from the mean.
    gaps = np.nan_to_num(by_segment - by_repeat[repeat])[segments]
    influence = (np.nan_to_num(influence) + leverage * gaps) * share
    return Linearised(by_segment, by_repeat, influence, leverage * share, scale)


def mean_of_defined(
    values: list[FloatArray], weights: FloatArray | float = 1.0
) -> FloatArray:
    """Average over the first axis, leaving out NaN."""
    total = (np.isfinite(values) * weights).sum(axis=0)
    return ratio(np.nansum(np.multiply(values, weights), axis=0), total, np.nan)


def design_effect(uncertainty: Uncertainty) -> float:
    """Return by what factor groups or times raise the variance (Kish, 1965)."""
    if not uncertainty.row_variance:
        return 1.0
    return max(float(x @ x) for x in uncertainty.deviations) / uncertainty.row_variance
