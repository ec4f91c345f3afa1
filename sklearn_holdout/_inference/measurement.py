"""A metric's held-out value, with all that its interval and tests need."""

import math
from dataclasses import dataclass

import numpy as np

from .._inputs import FloatArray
from .design import Design
from .estimate import Estimate
from .scales import NO_CLAIM, Linear, Scale
from .spread import Spread


@dataclass(frozen=True)
class Measurement:
    """``scale`` is None where no interval holds. ``is_count`` marks 0-or-1 terms."""

    value: float
    fold_scores: FloatArray
    spread: Spread
    scale: Scale | None
    is_count: bool = False
    is_approximate: bool = False

    @classmethod
    def of_fold_scores(cls, design: Design, scores: FloatArray) -> "Measurement":
        """Measure a score that is known only split by split."""
        n_groups = min((c.n_distinct for c in design.clusterings), default=math.inf)
        spread = Spread(design, scores, n_clusters=n_groups)
        return cls(float(scores.mean()), scores, spread, Linear())

    def estimate(self, confidence: float) -> Estimate:
        low, high = NO_CLAIM
        if self.scale and self.spread.freedom and math.isfinite(self.value):
            low, high = self.scale.ends(self.value, self.spread, confidence)
        if self.scale is None or math.isnan(low):
            return Estimate(self.value, low, high, confidence, "no interval holds here")
        method = self.scale.name + self.spread.method
        if self.is_approximate and not isinstance(self.scale, Linear):
            method = f"approximate {method}"
        return Estimate(self.value, low, high, confidence, method)


def defined_mean(values: FloatArray) -> float:
    """Average the values that are not NaN."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else math.nan
