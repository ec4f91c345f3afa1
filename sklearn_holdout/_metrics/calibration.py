"""Whether predicted probabilities mean what they say (Van Calster et al., 2016)."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from .._data import BoolArray, FloatArray
from .._inference import Design, Measurement
from .._inference.scales import Linear, Logarithmic
from .influence import Linearised, design_effect
from .outputs import ratio

_EPS = np.finfo(float).eps
_MOST_STEPS = 100
_SUREST_SHARE = 0.05


class _Fit(NamedTuple):
    """A figure of one repeat. The arrays are as in ``Linearised``."""

    value: float
    influence: FloatArray
    leverage: FloatArray
    bias: float = 0.0

    @classmethod
    def undefined(cls, n_rows: int) -> "_Fit":
        return cls(np.nan, np.zeros(n_rows), np.zeros(n_rows))


def measure_calibration(
    probabilities: FloatArray, is_positive: BoolArray, design: Design
) -> dict[str, Measurement]:
    """Measure the calibration of the positive class's held-out probabilities.

    Both arrays have shape (n_predictions,). Each figure is computed on a repeat's
    pooled predictions, and is NaN where those leave it undefined.

    Returns
    -------
    dict of str to Measurement
        "slope" is the coefficient of the predicted log-odds in a logistic regression
        of the outcome; below 1, the predictions are too extreme. "intercept" is that
        of a regression whose slope is held at 1; below 0, they are too high.
        "observed_over_expected" is the positives over the sum of the probabilities.
    """
    p, y = np.asarray(probabilities, dtype=float), np.asarray(is_positive, dtype=float)
    weights = np.ones(len(p)) if design.weights is None else design.weights
    log_odds = _log_odds(p, weights)
    bounds = design.repeats.searchsorted(np.arange(design.n_repeats + 1))
    repeats = [slice(*ends) for ends in pairwise(bounds)]
    no_scores = np.full(len(design.repeat_of_segment), np.nan)
    measurements = {}
    for name, fit, x, scale in (
        ("slope", _slope, log_odds, Linear()),
        ("intercept", _intercept, log_odds, Linear()),
        ("observed_over_expected", _observed_over_expected, p, Logarithmic()),
    ):
        fits = (fit(x[at], y[at], weights[at]) for at in repeats)
        values, influence, leverage, bias = map(np.hstack, zip(*fits, strict=True))
        linearised = Linearised(no_scores, values, influence, leverage, scale)
        found = linearised.measure(design)
        if name == "slope":
            # On few rows, or few groups, the fitted slope is too steep.
            optimism = max(0.0, bias.mean()) * design_effect(found.uncertainty)
            found = replace(found, optimism=optimism)
        measurements[name] = found
    return measurements


def _log_odds(p: FloatArray, weights: FloatArray) -> FloatArray:
    """Read 0 and 1 as rounded: half as far from certainty as the surest other values.

    A forest's 0 means under one vote. Taken literally, one such miss decides the fit.
    """
    doubts = np.minimum(p, 1 - p)
    doubts = doubts[(doubts > 0) & (weights > 0)]
    if not len(doubts):
        return np.full(len(p), np.nan)
    least = np.quantile(doubts, _SUREST_SHARE, method="lower") / 2
    read = np.select([p == 0, p == 1], [least, 1 - least], p)
    return logit(np.clip(read, _EPS, 1 - _EPS))


def _slope(x: FloatArray, y: FloatArray, weights: FloatArray) -> _Fit:
    negatives, positives = (x[(y == side) & (weights > 0)] for side in (0, 1))
    if not (
        len(negatives)
        and len(positives)
        and negatives.max() > positives.min()
        and positives.max() > negatives.min()
    ):
        # Unless the classes overlap, no slope is likeliest.
        return _Fit.undefined(len(y))
    unit = x.std()
    columns = np.array([np.ones(len(x)), (x - x.mean()) / unit])
    fit = _regress(columns, 0.0, y, weights)
    return _Fit(fit.value / unit, fit.influence / unit, fit.leverage, fit.bias / unit)


def _intercept(x: FloatArray, y: FloatArray, weights: FloatArray) -> _Fit:
    if not (weights @ y and weights @ (1 - y)) or np.isnan(x[0]):
        return _Fit.undefined(len(y))
    return _regress(np.ones((1, len(x))), x, y, weights)


def _observed_over_expected(p: FloatArray, y: FloatArray, weights: FloatArray) -> _Fit:
    if not (expected := weights @ p):
        return _Fit.undefined(len(y))
    value = weights @ y / expected
    return _Fit(float(value), (y - value * p) / expected, p / expected)


def _regress(
    columns: FloatArray, offset: FloatArray | float, y: FloatArray, weights: FloatArray
) -> _Fit:
    """Return the last coefficient of a logistic regression, by Newton's method.

    A row's influence is the one-step change on deleting it (Pregibon, 1981). The bias
    is that of first order (Cordeiro and McCullagh, 1991).
    """
    coefficients, step = np.zeros((2, len(columns)))
    for _ in range(_MOST_STEPS):
        fitted = expit(coefficients @ columns + offset)
        gradient = columns @ (weights * (y - fitted))
        if gradient @ step < 0 and np.abs(step).max() > 0.5:
            step /= 2  # A long step has passed the optimum.
            coefficients -= step
            continue
        curvature = weights * fitted * (1 - fitted)
        inverse = np.linalg.pinv((columns * curvature) @ columns.T, hermitian=True)
        step = inverse @ gradient
        # Where nearly all fitted values are 0 or 1, a full step would be far too long.
        step /= max(1.0, np.abs(step).max() / 5)
        coefficients += step
        if np.abs(step).max() < 1e-6:
            slopes = inverse @ columns
            hat = fitted * (1 - fitted) * np.einsum("ij,ij->j", slopes, columns)
            influence = ratio(slopes[-1] * (y - fitted), 1 - weights * hat)
            bias = slopes[-1] @ (weights**2 * hat * (fitted - 0.5))
            return _Fit(coefficients[-1], influence, hat / len(columns), bias)
    return _Fit.undefined(len(y))
