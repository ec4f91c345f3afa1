"""Partial least squares finds its components one by one, so smaller models are nested.

The coefficients are a sum with one term for each component.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

import numpy as np

from .._data import FloatArray
from .base import NestedModels, NotCovered
from .checks import is_count, unchecked

# Up to this condition number, rounding moves a prediction by 1e-10 of its scale.
_MOST_CONDITION = 1e6


def _read(model: Any, method: str, X: Any, sizes: Sequence[int]) -> Iterator[Any]:
    if method != "predict":
        raise NotCovered(f"no shortcut for {method}")
    spreads = np.linalg.norm(model.x_scores_, axis=0)
    condition = np.linalg.cond(model.x_loadings_.T @ model.x_weights_)
    if not condition * spreads.max() < _MOST_CONDITION * spreads.min():
        raise NotCovered("the last components are rounding noise")
    # All sizes pose as the targets of one model, which checks and centres X once.
    stacked, units = copy(model), _units(model)
    stacked.coef_ = np.vstack([_standardised(model, size) * units for size in sizes])
    stacked.intercept_ = np.tile(model.intercept_, len(sizes))
    predictions = stacked.predict(X)
    if predictions.ndim == 1:
        return iter(predictions.reshape(-1, len(sizes)).T)
    return iter(np.hsplit(predictions, len(sizes)))


def _standardised(model: Any, size: int) -> FloatArray:
    """Return the coefficients on standardised data, of shape (n_targets, n_columns)."""
    return np.dot(model.x_rotations_[:, :size], model.y_loadings_[:, :size].T).T


def _units(model: Any) -> FloatArray:
    """Return each target's scale over each column's, which are not public."""
    standardised = _standardised(model, model.n_components)
    is_zero = standardised == 0
    if np.any(is_zero & model.x_rotations_.any(axis=1)):
        raise NotCovered("a column's terms cancel")
    return model.coef_ / np.where(is_zero, 1.0, standardised)


SHORTCUT = NestedModels(
    "fewer components are read off the most",
    {
        "PLSRegression": {
            "n_components": is_count,
            **unchecked("copy max_iter scale tol"),
        }
    },
    _read,
    varying=("n_components",),
)
