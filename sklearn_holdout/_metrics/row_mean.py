"""Metrics that are a mean over rows, or the root of one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np

from .._data import FloatArray
from .._inference import Design, Measurement
from .._inference.measurement import defined_mean
from .._inference.scales import Linear, Logarithmic, Proportions, Scale
from .influence import Linearised, SmoothMetric
from .metric import CLASSES
from .outputs import Outputs, ratio


@dataclass(frozen=True)
class RowMean(SmoothMetric):
    """The weighted mean of a term for each row.

    Attributes
    ----------
    terms : callable
        Maps ``Outputs`` to an array of shape (n,).
    scale : Scale or callable
        The shape of the interval, or a function of ``Outputs`` that gives it. Boolean
        terms are counted instead, and get Wilson's interval.
    """

    terms: Callable[[Outputs], np.ndarray]
    scale: Scale | Callable[[Outputs], Scale] = field(default_factory=Logarithmic)
    is_row_mean: bool = field(default=True, kw_only=True)

    def by_segment(self, outputs: Outputs) -> FloatArray:
        return ratio(outputs.total(self.terms(outputs)), outputs.total(), np.nan)

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        terms = self.terms(outputs)
        sums, sizes = outputs.total(terms), outputs.total()
        by_repeat = ratio(design.pool(sums), design.pool(sizes), np.nan)
        leverage = design.for_each_row(ratio(1, design.pool(sizes)))
        influence = (terms - design.for_each_row(by_repeat)) * leverage
        scale = self.scale(outputs) if callable(self.scale) else self.scale
        if is_count := terms.dtype == bool:
            size = sizes.sum() ** 2 / outputs.squared_weights().total().sum()
            size /= design.n_repeats * design.coverage
            scale = Proportions(*np.array([[defined_mean(by_repeat)], [1], [size]]))
        by_segment = ratio(sums, sizes, np.nan)
        return Linearised(by_segment, by_repeat, influence, leverage, scale, is_count)

    def measure(self, outputs: Outputs, design: Design) -> Measurement:
        found = super().measure(outputs, design)
        if design.has_one_row_tests and self.is_row_mean:
            return replace(found, fold_scores=self.terms(outputs).astype(np.float64))
        is_one_pass = design.n_repeats == 1 < design.n_splits
        if found.is_count and is_one_pass and _overpredicts_a_class(outputs):
            uncertainty = replace(found.uncertainty, is_volatile=True)
            return replace(found, uncertainty=uncertainty)
        return found


def _overpredicts_a_class(outputs: Outputs) -> bool:
    """Tell whether a class is predicted half as often again as it occurs.

    Resampled or weighted classes do that. The threshold is then far from the best for
    accuracy, which therefore moves with every change of the model.
    """
    if not outputs.n_classes or outputs.output.dtype.kind == "f":
        return False
    true, predicted = (
        np.bincount(labels, outputs.weights, outputs.n_classes)
        for labels in (outputs.truth, outputs.output)
    )
    return bool(np.any(predicted > 1.5 * true))


@dataclass(frozen=True)
class RootMean(RowMean):
    """The square root of a mean over rows."""

    is_row_mean: bool = field(default=False, kw_only=True)

    def by_segment(self, outputs: Outputs) -> FloatArray:
        return np.sqrt(super().by_segment(outputs))

    def linearise(self, outputs: Outputs, design: Design) -> Linearised:
        mean = super().linearise(outputs, design)
        root = np.sqrt(mean.by_repeat)
        return mean._replace(
            by_segment=np.sqrt(mean.by_segment),
            by_repeat=root,
            influence=mean.influence * design.for_each_row(ratio(0.5, root)),
        )


# For outputs that already are the rows' scores.
MEAN = RowMean("mean", attrgetter("output"), Linear(), targets=CLASSES)


def measure_mean(terms: FloatArray, scale: Scale, design: Design) -> Measurement:
    """Measure the mean of a term for each held-out prediction."""
    n_segments = len(design.repeat_of_segment)
    outputs = Outputs(terms, terms, design.segments, n_segments, design.weights)
    return replace(MEAN, scale=scale).measure(outputs, design)
