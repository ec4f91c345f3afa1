"""The share of a target's variance that is explained."""

from dataclasses import dataclass

import numpy as np

from .._data import FloatArray
from .base import Metric, Outputs, ratio

# A variance this far below the mean square has lost too many digits to cancellation.
_LEAST_VARIANCE = 1e-6


@dataclass(frozen=True)
class Explained(Metric):
    """R², or explained variance, which forgives a constant error.

    The tally holds the weights, then the first two powers of the centred target and
    of the error. The value is NaN for a constant target.
    """

    forgives_bias: bool

    def tally(self, outputs: Outputs) -> FloatArray:
        target = outputs.truth - outputs.truth.mean()
        error = outputs.output - outputs.truth
        terms = (None, target, target * target, error, error * error)
        return np.array([outputs.total(term) for term in terms]).T

    def value(self, tally: FloatArray) -> FloatArray:
        size, target, target_squares, error, unexplained = np.moveaxis(tally, -1, 0)
        if self.forgives_bias:
            unexplained = _spread(size, error, unexplained)
        return 1 - ratio(unexplained, _spread(size, target, target_squares), np.nan)


def _spread(size: FloatArray, sums: FloatArray, squares: FloatArray) -> FloatArray:
    spread = squares - ratio(sums * sums, size, np.nan)
    return np.where(spread >= _LEAST_VARIANCE * squares, spread, np.nan)


FOR_REGRESSORS = (
    Explained("r2", True, forgives_bias=False),
    Explained("explained_variance", True, forgives_bias=True),
)
