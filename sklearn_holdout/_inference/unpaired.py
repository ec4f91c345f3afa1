"""The difference between two sets of rows, such as subgroups, under one model."""

import math

import numpy as np
from scipy.optimize import brentq

from .estimate import Estimate
from .measurement import Measurement

_LEAST_P_VALUE = 1e-12


def unpaired_difference(
    first: Measurement, second: Measurement, confidence: float
) -> Estimate:
    """Return the first value minus the second, with an interval and a p-value.

    The two intervals are joined by Zou and Donner's (2008) method of variance estimates
    recovery, so the result follows the design as they do. The p-value is one minus the
    level at which the interval just reaches 0.
    """
    gap, correlation = first.value - second.value, _correlation(first, second)

    def join(x: float, y: float) -> float:
        return math.sqrt(x * x + y * y - 2 * correlation * x * y)

    def margins(level: float) -> tuple[float, float]:
        a, b = first.estimate(level), second.estimate(level)
        return (
            join(a.value - a.low, b.high - b.value),
            join(a.high - a.value, b.value - b.low),
        )

    def clearance(log_p: float) -> float:
        margin = margins(-math.expm1(log_p))[gap < 0]
        return abs(gap) - margin if math.isfinite(margin) else -1.0

    least, most = math.log(_LEAST_P_VALUE), math.log(0.999)
    if clearance(most) <= 0:
        p_value = 1.0
    elif clearance(least) >= 0:
        p_value = _LEAST_P_VALUE
    else:
        p_value = math.exp(brentq(clearance, least, most, xtol=1e-4))
    down, up = margins(confidence)
    method = f"two intervals joined (MOVER), each a {first.estimate(confidence).method}"
    return Estimate(gap, gap - down, gap + up, confidence, method, p_value)


def _correlation(first: Measurement, second: Measurement) -> float:
    """Estimate how the two values vary together through shared groups or times.

    Only a negative correlation counts. A positive one would narrow the interval, on the
    strength of a noisy estimate.
    """
    pair = first.uncertainty, second.uncertainty
    if any(each.n_resamples < math.inf or not each.deviations for each in pair):
        return 0.0
    least = 0.0
    for kind in ("groups", "times"):
        codes = [getattr(each.design, kind) for each in pair]
        if codes[0] is not None:
            size = max(each.max() for each in codes) + 1
            a, b = (
                np.bincount(clusters, each.deviations[0], size)
                for clusters, each in zip(codes, pair, strict=True)
            )
            least = min(least, float(a @ b) / (math.sqrt((a @ a) * (b @ b)) or 1.0))
    return least
