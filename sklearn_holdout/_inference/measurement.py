"""A metric's held-out value, with all that its interval and tests need."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .._data import FloatArray
from .design import Design
from .estimate import Estimate
from .scales import NO_CLAIM, Linear, Proportions, Scale
from .uncertainty import Uncertainty, critical_value

NO_INTERVAL = "no interval holds here"


@dataclass(frozen=True)
class Measurement:
    """One metric of one model.

    Attributes
    ----------
    value : float
        The metric, pooled within each repeat and averaged over repeats.
    fold_scores : ndarray of shape (n_splits,)
        The metric on each split's test rows; NaN where it is undefined.
    uncertainty : Uncertainty
        What is known of the value's variance.
    scale : Scale or None
        The shape of the interval; None if no interval holds for this metric.
    is_count : bool
        Whether the metric is the mean of terms that are 0 or 1.
    is_approximate : bool
        Whether the variance comes from resampling, and not from a formula.
    may_vanish : bool
        Whether the refitted model may well never predict the class, and so score 0.
    optimism : float
        By how much the value may exceed the truth, as a maximum over thresholds does.
    factor, offset : float
        The metric is ``factor`` times the one that ``uncertainty``, ``scale`` and
        ``optimism`` describe, plus ``offset``.
    """

    value: float
    fold_scores: FloatArray
    uncertainty: Uncertainty
    scale: Scale | None
    is_count: bool = False
    is_approximate: bool = False
    may_vanish: bool = False
    optimism: float = 0.0
    factor: float = 1.0
    offset: float = 0.0

    @classmethod
    def of_fold_scores(cls, design: Design, scores: FloatArray) -> "Measurement":
        """Measure a score that is known only split by split."""
        n_groups = min((c.n_distinct for c in design.clusterings), default=math.inf)
        uncertainty = Uncertainty(design, scores, effective_clusters=n_groups)
        return cls(float(scores.mean()), scores, uncertainty, Linear())

    @property
    def is_of_classes(self) -> bool:
        """Whether it is a class's precision, recall or the like, or a mean of those.

        They move with the model's threshold, and so vary much between models.
        """
        return isinstance(self.scale, Proportions) and not self.is_count

    @property
    def limits(self) -> list[float]:
        """The least and the greatest value that the metric can have."""
        assert self.scale is not None
        return self._rescale(self.scale.limits(self._unscaled_value))

    @property
    def _unscaled_value(self) -> float:
        return (self.value - self.offset) / self.factor

    def _rescale(self, ends: tuple[float, float]) -> list[float]:
        return sorted(self.factor * end + self.offset for end in ends)

    def rescaled(self, factor: float, offset: float = 0.0) -> "Measurement":
        """Measure ``factor * metric + offset``. The factor may be negative."""
        return replace(
            self,
            value=factor * self.value + offset,
            fold_scores=factor * self.fold_scores + offset,
            factor=factor * self.factor,
            offset=factor * self.offset + offset,
        )

    def estimate(self, confidence: float) -> Estimate:
        """Return the value with its interval, whose ends are NaN if none holds."""
        ends, uncertainty = NO_CLAIM, self.uncertainty
        if self.is_of_classes and uncertainty.blends_rows_and_folds:
            uncertainty = replace(uncertainty, is_volatile=True)
        if self.scale and uncertainty.df and math.isfinite(self.value):
            ends = self._ends(self.scale, uncertainty, confidence)
        if self.scale is None or math.isnan(ends[0]):
            return Estimate(self.value, *ends, confidence, NO_INTERVAL)
        low, high = self._rescale(ends)
        method = self.scale.name + uncertainty.describe()
        if uncertainty.blends_rows_and_folds:
            source = "a blend of the rows' and the folds' variance"
            method = self.scale.name + uncertainty.describe(source)
        if math.isinf(high - low):
            method += (
                "; the tail is too heavy for a worse end, so see the absolute error"
            )
        if self.is_approximate and not isinstance(self.scale, Linear):
            method = f"approximate {method}"
        return Estimate(self.value, low, high, confidence, method)

    def _ends(
        self, scale: Scale, uncertainty: Uncertainty, confidence: float
    ) -> tuple[float, float]:
        """Return the ends of the interval, before any rescaling."""
        value = self._unscaled_value
        low, high = scale.ends(value, uncertainty, confidence)
        if math.isnan(low):
            return NO_CLAIM
        least, most = scale.limits(value)
        if between_models := uncertainty.components.between_models:
            # The refitted model is one more like those of the splits. Its distance from
            # their mean is no count of rows, so it is added on a linear scale.
            margin = critical_value(confidence, uncertainty.df) * between_models**0.5
            fixed = scale.ends(value, uncertainty.of_fixed_model(), confidence)
            down, up = (math.hypot(end - value, margin) for end in fixed)
            low = max(least, min(low, value - down))
            high = min(most, max(high, value + up))
        low, high = scale.widen(value, (low, high), uncertainty.design, confidence)
        if self.optimism:
            low = max(least, low - self.optimism)
        return 0.0 if self.may_vanish else low, high


def defined_mean(values: FloatArray) -> float:
    """Average the values that are not NaN."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else math.nan
