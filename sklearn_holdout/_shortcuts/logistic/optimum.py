"""The optimum on all rows, and how near to it the model's solver gets."""

from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from ..._data import FloatArray
from .._moments import EPSILON
from ..base import NotCovered, SplitData
from .objective import DesignMatrix, probabilities, uses_lbfgs
from .solver import stopping_point

# The optimum gives real values only if the solver stops this close to it.
NEAR = 0.01
_MOST_STEPS = 30
_TOO_FAR = "the model's solver stops far from its optimum"


class Optimum(NamedTuple):
    coefficients: FloatArray
    penalty: FloatArray
    # The inverse Hessian, by output, column, output and column.
    inverse: FloatArray
    # No entry of the gradient is larger where a solver stops, on these or similar rows.
    last_gradient: float
    # How far scores may lie from those of a fold's optimum.
    accuracy: float


def find_optimum(model: Any, design: DesignMatrix, data: SplitData) -> Optimum:
    """Raise ``NotCovered`` unless fits on similar rows would stop near theirs."""
    if model.tol < np.sqrt(data.epsilon) / 4:
        raise NotCovered("rounding decides whether the model's solver reaches tol")
    stopped, n_iterations = stopping_point(model, design)
    penalty = design.penalty(model)
    # Adding the same to all classes' coefficients changes no probability.
    n_outputs = design.shape[0]
    centring = np.eye(n_outputs) - (n_outputs > 1) / n_outputs
    coefficients, hessian = _polish(design, centring @ stopped, penalty)
    inverse = np.linalg.inv(hessian)
    # Other rows may take longer, and much longer if L-BFGS was lucky on these.
    condition = np.linalg.norm(hessian, 1) * np.linalg.norm(inverse, 1)
    unlucky = np.sqrt(condition) / 10 if uses_lbfgs(model) else 0
    if model.max_iter < max(1.5 * n_iterations + 3, unlucky):
        raise NotCovered("the model's solver may not converge within max_iter")
    loss, gradient = design.loss_and_gradient(stopped, penalty)
    total = design.weights.sum()
    # A solver also stops once the loss falls by little more than rounding.
    least_fall = max(1e5 * EPSILON * max(loss, total), 9 * data.epsilon * loss)
    last_gradient = max(model.tol * total, np.sqrt(least_fall * hessian.trace()))
    if not np.abs(gradient).max() <= last_gradient:
        raise NotCovered(_TOO_FAR)
    return Optimum(
        coefficients,
        penalty,
        np.tensordot(centring, inverse.reshape(design.shape * 2), 1),
        last_gradient,
        _accuracy(stopped @ design.columns.T, coefficients @ design.columns.T, data),
    )


def _polish(
    design: DesignMatrix, coefficients: FloatArray, penalty: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the optimum and its Hessian, by Newton steps."""
    for _ in range(_MOST_STEPS):
        hessian = design.hessian(coefficients, penalty)
        _, gradient = design.loss_and_gradient(coefficients, penalty)
        factor = linalg.cho_factor(hessian, check_finite=False)
        step = linalg.cho_solve(factor, gradient.ravel(), check_finite=False)
        step = step.reshape(design.shape)
        move = np.abs(step @ design.columns.T).max()
        coefficients = coefficients - step / max(1, move / 2)
        if move < 0.01:
            return coefficients, hessian
    raise NotCovered(_TOO_FAR)


def _accuracy(stopped: FloatArray, optimal: FloatArray, data: SplitData) -> float:
    """Raise ``NotCovered`` if real values are needed and the optimum's will not do."""
    if data.all_methods == {"predict"}:
        return np.inf
    gap, spread = np.abs(stopped - optimal).max(), optimal.std(axis=1).max()
    is_near = gap <= 5 * NEAR * spread
    if "decision_function" in data.methods:
        is_near &= gap <= NEAR * np.abs(optimal).max()
    gaps = probabilities(stopped) - probabilities(optimal)
    if is_near and np.abs(gaps).max() <= NEAR and data.allow_near_optimum:
        # Probabilities that no metric needs are not worth further Newton steps.
        return (2 * NEAR if data.methods == {"predict"} else NEAR / 10) * min(spread, 1)
    if data.methods == {"predict"}:
        return np.inf
    raise NotCovered(_TOO_FAR)
