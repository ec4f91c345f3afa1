"""A metric's held-out value, with all that its interval and tests need."""

import math
from dataclasses import dataclass

import numpy as np

from .._data import FloatArray
from .design import Design
from .estimate import Estimate
from .scales import NO_CLAIM, Linear, Scale
from .spread import Spread, quantile


@dataclass(frozen=True)
class Measurement:
    """``scale`` is None where no interval holds. ``is_count`` marks 0-or-1 terms."""

    value: float
    fold_scores: FloatArray
    spread: Spread
    scale: Scale | None
    is_count: bool = False
    is_approximate: bool = False
    # Whether the refitted model may well never predict the class, and so score 0.
    may_vanish: bool = False

    @classmethod
    def of_fold_scores(cls, design: Design, scores: FloatArray) -> "Measurement":
        """Measure a score that is known only split by split."""
        n_groups = min((c.n_distinct for c in design.clusterings), default=math.inf)
        spread = Spread(design, scores, n_clusters=n_groups)
        return cls(float(scores.mean()), scores, spread, Linear())

    def estimate(self, confidence: float) -> Estimate:
        low, high = NO_CLAIM
        if self.scale and self.spread.freedom and math.isfinite(self.value):
            low, high = self._ends(self.scale, confidence)
        if self.scale is None or math.isnan(low):
            return Estimate(self.value, low, high, confidence, "no interval holds here")
        method = self.scale.name + self.spread.method
        if self.is_approximate and not isinstance(self.scale, Linear):
            method = f"approximate {method}"
        return Estimate(self.value, low, high, confidence, method)

    def _ends(self, scale: Scale, confidence: float) -> tuple[float, float]:
        value, spread = self.value, self.spread
        low, high = scale.ends(value, spread, confidence)
        if spread.model_variance and not math.isnan(low):
            # The refitted model is one more like those of the splits. Its distance from
            # their mean is no count of rows, so it is added on a linear scale.
            drift = quantile(confidence, spread.freedom) * spread.model_variance**0.5
            near_low, near_high = scale.ends(value, spread.on_new_data(), confidence)
            least, most = scale.limits(value)
            low = max(least, min(low, value - math.hypot(value - near_low, drift)))
            high = min(most, max(high, value + math.hypot(near_high - value, drift)))
        return 0.0 if self.may_vanish else low, high


def defined_mean(values: FloatArray) -> float:
    """Average the values that are not NaN."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else math.nan
