"""Allowing for the rare huge error that a sample usually lacks."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .._data import FloatArray
from .design import Design
from .scales import Logarithmic

# The t interval already allows for a loss of this many times the mean.
_ORDINARY_LOSS = 50
_FEWEST_IN_TAIL = 3
# The logarithm of a share beyond which a larger one would say nothing more.
_LARGEST_LOG_SHARE = 50.0


@dataclass(frozen=True, kw_only=True)
class SquaredErrors(Logarithmic):
    """For the mean squared error, its root, or R² if ``perfect`` is 1.

    The worse end moves as if the sample had one more row, with a rare loss.

    Attributes
    ----------
    losses : ndarray of shape (n_predictions,)
        The squared errors, in any unit.
    is_root : bool
        Whether the metric is the root of their mean.
    """

    name = "t interval on a log scale, widened for the errors' tail"
    losses: FloatArray = field(repr=False)
    is_root: bool = False

    def of_mean(self, scales: list[Self]) -> Self:
        return replace(self, losses=np.mean([each.losses for each in scales], axis=0))

    def widen(
        self, value: float, ends: tuple[float, float], design: Design, confidence: float
    ) -> tuple[float, float]:
        low, high = ends
        share, is_too_heavy = _rare_loss(_by_row(self.losses, design), confidence)
        if self.perfect:
            # The row is as far from the mean as from its prediction, so R² tends to 0.
            return min(low, low / (1 + share * (1 - value))), high
        if is_too_heavy:
            return low, math.inf
        if self.is_root:
            return low, math.hypot(high, value * math.sqrt(share))
        return low, high + value * share


def _by_row(losses: FloatArray, design: Design) -> FloatArray:
    """Return each row's mean weighted loss, leaving out those that are 0."""
    if design.weights is not None:
        losses = losses * design.weights
    if design.n_distinct_rows < len(design.rows):
        counts = np.maximum(1, np.bincount(design.rows))
        losses = np.bincount(design.rows, losses) / counts
    return losses[losses > 0]


def _rare_loss(losses: FloatArray, confidence: float) -> tuple[float, bool]:
    """Return a rare loss as a share of the total, and whether the tail is too heavy.

    A Pareto tail is fitted to the largest √n losses (Hill, 1975). The rare loss is the
    one that a share ``1 - confidence`` of such samples would exceed (Weissman, 1978).
    """
    n_tail = math.isqrt(len(losses))
    if n_tail < _FEWEST_IN_TAIL:
        return 0.0, False
    largest = np.partition(losses, -n_tail - 1)[-n_tail - 1 :]
    logs = np.log(largest) - math.log(losses.sum())
    index = float(logs[1:].mean() - logs[0])
    log_share = logs[0] + index * math.log(n_tail / (1 - confidence))
    share = math.exp(min(log_share, _LARGEST_LOG_SHARE)) - _ORDINARY_LOSS / len(losses)
    # From an index of 1 the tail has no mean. It must be a standard error above that.
    return max(0.0, share), index * (1 - n_tail**-0.5) > 1
