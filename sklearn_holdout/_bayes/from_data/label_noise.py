"""Softmax models in which a share of the labels is drawn at random.

A plain softmax must blur a sharp boundary to allow for wrong labels far from it. With
the share as one more parameter, it need not. Arrays have the classes on the first axis.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import softmax

from ..._data import FloatArray, IntArray

# The share of random labels is fitted in per cent, a scale like that of the weights.
_FIRST_PERCENT, _MOST_PERCENT = 3.0, 90.0


def noisy_softmax(scores: FloatArray, noise: float) -> FloatArray:
    """Return the probability of each label, given scores and a share of random ones."""
    return (1 - noise) * softmax(scores, axis=0) + noise / len(scores)


def fit_noisy_softmax(
    score: Callable[[FloatArray], FloatArray],
    transpose: Callable[[FloatArray], FloatArray],
    y: IntArray,
    centre: FloatArray,
    penalty: FloatArray | float,
    least: FloatArray | float = -np.inf,
) -> tuple[FloatArray, float]:
    """Return the weights and the share of random labels of most penalised likelihood.

    ``score`` is a linear map from the weights to (n_classes, n_rows) scores, and
    ``transpose`` is its transpose. The ridge ``penalty`` draws the weights towards
    ``centre``, and none may fall below ``least``. The search need not converge, since
    every model is judged on held-out rows.
    """
    rows = np.arange(len(y))

    def loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        weights, noise = parameters[:-1], parameters[-1] / 100
        residuals = softmax(score(weights), axis=0)
        own, chance = residuals[y, rows], 1 / len(residuals)
        likelihoods = (1 - noise) * own + noise * chance + 1e-12
        residuals[y, rows] -= 1
        residuals *= (1 - noise) * own / likelihoods
        shrinkage = penalty * (weights - centre)
        by_noise = ((own - chance) / likelihoods).sum() / 100
        value = shrinkage @ (weights - centre) / 2 - np.log(likelihoods).sum()
        return value, np.append(transpose(residuals) + shrinkage, by_noise)

    lower = np.append(np.broadcast_to(least, len(centre)), 0)
    bounds = Bounds(lower, np.append(np.full(len(centre), np.inf), _MOST_PERCENT))
    start, options = np.append(centre, _FIRST_PERCENT), {"maxiter": 50, "ftol": 1e-6}
    fitted = minimize(loss, start, jac=True, bounds=bounds, options=options).x
    return fitted[:-1], fitted[-1] / 100
