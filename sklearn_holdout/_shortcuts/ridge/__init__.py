"""Ridge and ordinary least squares."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._data import FloatArray
from .._moments import choose_labels, splits_with
from .._ties import require_distinct_rows, splits_with_ties
from ..base import TOLERANCE, NotCovered, Shortcut, ShortcutResult, SplitData
from ..checks import anything, is_flag, is_non_negative, is_positive, one_of
from . import by_fold, leave_one_out, moving_fills, wide
from .regression import LeastSquares


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    if data.scaling.shifts and not models[0].fit_intercept:
        raise NotCovered("no shortcut for a scaler that shifts without an intercept")
    require_distinct_rows(data.X, data)
    # Equal penalties are solved once, so that their candidates tie exactly.
    alphas, alpha_of_model = np.unique(
        [float(getattr(model, "alpha", 0)) for model in models], return_inverse=True
    )
    regression = LeastSquares.of(models[0], data)
    if data.X.shape[1] >= data.splits.train_sizes.min():
        solver = wide.predict
    elif data.fills:
        solver = moving_fills.predict
    else:
        solver = (
            leave_one_out.predict if data.splits.is_leave_one_out else by_fold.predict
        )
    values, rounding = solver(regression, alphas)
    scale = regression.target_scale
    results = [
        to_result(values[k] + regression.target_mean[:, None], rounding[k], scale, data)
        for k in range(len(alphas))
    ]
    return [results[k] for k in alpha_of_model]


def to_result(
    values: FloatArray, rounding: FloatArray, scale: float, data: SplitData
) -> ShortcutResult:
    """``rounding`` is how many of a refit's rounding errors each value may be off."""
    scores = values[0] if len(values) == 1 else values.T
    error = rounding * data.epsilon
    undecided = ~(error <= TOLERANCE)
    responses: dict[str, np.ndarray] = {"predict": scores}
    if data.n_classes:
        labels, close = choose_labels(scores, scale * np.maximum(10 * error, TOLERANCE))
        responses = {"predict": labels, "decision_function": scores}
        undecided = close if data.methods == {"predict"} else close | undecided
    asked = {method: responses[method] for method in data.methods}
    undecided = splits_with(undecided, data.splits)
    return ShortcutResult(asked, undecided | splits_with_ties(asked, data))


_SHARED = {
    "copy_X": is_flag,
    "fit_intercept": is_flag,
    "positive": one_of(False),
    "tol": is_non_negative,
}
_RIDGE = {
    **_SHARED,
    "alpha": is_positive,
    "max_iter": anything,
    "random_state": anything,
    "solver": one_of("auto", "cholesky", "svd"),
}

SHORTCUT = Shortcut(
    "least squares",
    {
        "LinearRegression": {**_SHARED, "n_jobs": anything},
        "Ridge": _RIDGE,
        "RidgeClassifier": {**_RIDGE, "class_weight": one_of(None)},
    },
    _solve,
    varying=("alpha",),
    accepts_weights=True,
    accepts_fills=True,
    permutations="linear",
)
