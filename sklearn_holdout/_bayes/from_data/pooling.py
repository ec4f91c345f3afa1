"""The panel's predictions become one calibrated probability for each class."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ..._data import FloatArray, IntArray
from .splits import Split

# Rows times classes: ample for a few weights.
_MOST_CELLS = 100_000
_LEAST_ROWS = 2_000
# Draws the weights towards a plain average, which matters on few rows.
_PENALTY = 2.0


def pool_predictions(
    predictions: FloatArray, y: IntArray, splits: list[Split]
) -> FloatArray:
    """Pool ``[model][row][class]`` log-probabilities, weighted on the other folds."""
    n_rows = max(_LEAST_ROWS, _MOST_CELLS // predictions.shape[2])
    pooled = np.empty(predictions.shape[1:])
    for train, test in splits:
        rows = train[:n_rows]
        parameters = _fit_pool(predictions[:, rows].astype(np.float64, "C"), y[rows])
        pooled[test] = _apply_pool(parameters, predictions[:, test])
    return pooled


def _apply_pool(parameters: FloatArray, predictions: FloatArray) -> FloatArray:
    weights, offsets = np.split(parameters, [len(predictions)])
    return softmax(np.tensordot(weights, predictions, axes=1) + offsets, axis=1)


def _fit_pool(predictions: FloatArray, y: IntArray) -> FloatArray:
    """Return a weight for each model, none negative, and an offset for each class."""
    n_models, n_rows, n_classes = predictions.shape
    start = np.r_[np.full(n_models, 1 / n_models), np.zeros(n_classes)]
    rows = np.arange(n_rows)

    def loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        errors = _apply_pool(parameters, predictions)
        value = -np.log(errors[rows, y] + 1e-300).sum()
        errors[rows, y] -= 1
        slope = np.r_[np.tensordot(predictions, errors), errors.sum(axis=0)]
        shift = parameters - start
        return value + _PENALTY * shift @ shift / 2, slope + _PENALTY * shift

    bounds = [(0, None)] * n_models + [(None, None)] * n_classes
    options = {"maxiter": 60, "ftol": 1e-6}
    return minimize(loss, start, jac=True, bounds=bounds, options=options).x
