"""Where the model's own solver stops."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from sklearn import clone

from ..._data import FloatArray
from .._moments import EPSILON
from ..base import NotCovered
from .objective import DesignMatrix, uses_lbfgs

# A Newton solver that needs more is refitted anyway.
_MANY_ITERATIONS = 1000


def run_lbfgs(
    model: Any,
    design: DesignMatrix,
    watch: Callable[[FloatArray, float, FloatArray], object] | None = None,
    **options: int,
) -> OptimizeResult:
    """Run L-BFGS as ``LogisticRegression`` does, but without its checks and warnings.

    ``watch`` is shown each point, with its loss and gradient.
    """
    penalty, total = design.penalty(model), design.weights.sum()

    def mean_loss(point: FloatArray) -> tuple[float, FloatArray]:
        loss, gradient = design.loss_and_gradient(point.reshape(design.shape), penalty)
        loss, gradient = loss / total, gradient.ravel() / total
        if watch:
            watch(point.copy(), loss, gradient)
        return loss, gradient

    limits = {"ftol": 64 * EPSILON, "gtol": model.tol, "maxiter": model.max_iter}
    start = np.zeros(design.shape).ravel()
    limits |= {"maxls": 50, **options}
    return minimize(mean_loss, start, method="L-BFGS-B", jac=True, options=limits)


def stopping_point(model: Any, design: DesignMatrix) -> tuple[FloatArray, int]:
    """Return the coefficients at which the solver stops, and its iterations.

    Users hear of a solver that does not converge from their folds, not from here.
    """
    if not uses_lbfgs(model):
        patient = clone(model).set_params(
            max_iter=max(model.max_iter, _MANY_ITERATIONS)
        )
        return fit_coefficients(patient, design)
    result = run_lbfgs(model, design)
    if not result.success:
        raise NotCovered("the model's solver does not converge")
    return result.x.reshape(design.shape), result.nit


def fit_coefficients(model: Any, design: DesignMatrix) -> tuple[FloatArray, int]:
    """Fit for real, and return the coefficients and the number of iterations."""
    model = clone(model).set_params(class_weight=None)
    try:
        model.fit(design.columns[:, : design.n_penalised], design.y, design.weights)
    except (ValueError, Warning) as error:
        raise NotCovered("a real fit failed") from error
    coefficients = np.column_stack([model.coef_, model.intercept_])
    return coefficients[:, : design.shape[1]], int(model.n_iter_.max())
