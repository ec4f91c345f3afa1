"""Where the model's own solver stops."""

import warnings
from typing import Any

import numpy as np
from sklearn import clone
from sklearn.exceptions import ConvergenceWarning

from ..._data import FloatArray
from .._moments import EPSILON
from ..base import NotCovered
from .objective import Design


def fit_coefficients(
    model: Any, design: Design, epsilon: float
) -> tuple[FloatArray, int]:
    """Fit for real, and return the coefficients and the number of iterations."""
    X = design.columns[:, : design.n_penalised]
    X = X.astype(np.float32) if epsilon > EPSILON else X
    model = clone(model).set_params(class_weight=None)
    # Users hear of any trouble from the fits on their folds.
    with warnings.catch_warnings(action="ignore"):
        warnings.simplefilter("error", ConvergenceWarning)
        try:
            model.fit(X, design.y, sample_weight=design.weights)
        except ConvergenceWarning as warning:
            raise NotCovered("the model's solver does not converge") from warning
        except ValueError as error:
            raise NotCovered("a real fit failed") from error
    coefficients = np.column_stack([model.coef_, model.intercept_])
    return coefficients[:, : design.shape[1]].astype(float), int(model.n_iter_.max())
