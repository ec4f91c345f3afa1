"""Logistic regression with an L2 penalty."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ..._data import BoolArray, FloatArray
from .._moments import splits_with
from ..base import TOLERANCE, NotCovered, Shortcut, ShortcutResult, SplitData
from ..checks import anything, is_count, is_flag, is_non_negative, is_positive, one_of
from . import by_fold, leave_one_out
from .objective import DesignMatrix, count_outputs, probabilities, strength_of
from .optimum import NEAR


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    model, splits = models[0], data.splits
    if data.methods != {"predict"} and not data.allow_near_optimum:
        raise NotCovered("real values depend on where the model's solver stops")
    if model.class_weight and data.weights is not None:
        raise NotCovered("no shortcut for class_weight together with sample_weight")
    if any(m.C != "deprecated" and getattr(m, "alpha", 1) != 1 for m in models):
        raise NotCovered("both C and alpha are set")
    # Equal penalties are solved once, so that their candidates tie exactly.
    distinct = {strength_of(m): m for m in sorted(models, key=strength_of)}
    shape = len(splits.test_rows), count_outputs(data)
    scores = {strength: np.full(shape, np.nan) for strength in distinct}
    n_coefficients = shape[1] * (data.X.shape[1] + model.fit_intercept)
    reason, accuracies = NotCovered("no shortcut saves work on these folds"), {}
    if leave_one_out.applies(model, data, n_coefficients):
        design = DesignMatrix.of(model, data, None)
        for strength, candidate in distinct.items():
            try:
                full_fit = leave_one_out.FullFit(candidate, design, data)
            except NotCovered as error:
                reason = error
            else:
                scores[strength] = full_fit.held_out_scores()
                accuracies[strength] = full_fit.optimum.accuracy
    n_fits = sum(int(_undecided(values, data).sum()) for values in scores.values())
    if by_fold.applies(model, data, n_coefficients, n_fits):
        try:
            by_fold.fill_scores(list(distinct.values()), data, list(scores.values()))
        except NotCovered as error:
            reason = error
    results = {
        strength: _result(scores[strength], data, accuracies.get(strength, 0.0))
        for strength in distinct
    }
    if all(result.undecided.all() for result in results.values()):
        raise reason
    return [results[strength_of(m)] for m in models]


def _undecided(scores: FloatArray, data: SplitData) -> BoolArray:
    return splits_with(np.isnan(scores[:, 0]), data.splits)


def _result(scores: FloatArray, data: SplitData, accuracy: float) -> ShortcutResult:
    """``accuracy`` bounds the scores' distance from an optimum; 0 if none is used."""
    methods = data.all_methods if accuracy < np.inf else data.methods
    is_binary = data.n_classes == 2
    by_class = np.column_stack([np.zeros(len(scores)), scores]) if is_binary else scores
    responses: dict[str, np.ndarray] = {
        "predict": by_class.argmax(axis=1),
        "decision_function": scores[:, 0] if is_binary else scores,
    }
    if "predict_proba" in methods:
        shares = probabilities(scores.T.copy()).T
        responses["predict_proba"] = (
            np.hstack([1 - shares, shares]) if is_binary else shares
        )
    asked = {method: responses[method] for method in methods}
    # A fold's solver may stop further from its optimum than the full fit's.
    tolerance = 5 * NEAR if 0 < accuracy < np.inf else TOLERANCE
    return ShortcutResult(asked, _undecided(scores, data), tolerance)


SHORTCUT = Shortcut(
    "logistic regression",
    {
        "LogisticRegression": {
            "C": lambda value: is_positive(value) or one_of("deprecated")(value),
            "alpha": is_positive,
            "class_weight": one_of(None, "balanced"),
            "dual": one_of(False, "deprecated"),
            "fit_intercept": is_flag,
            "intercept_scaling": anything,
            # From scikit-learn 1.8, this chooses the penalty.
            "l1_ratio": lambda r: r is None or (is_non_negative(r) and r == 0),
            "max_iter": is_count,
            "multi_class": one_of("deprecated", "auto"),
            "n_jobs": anything,
            "penalty": one_of("deprecated", "l2"),
            "random_state": anything,
            "solver": one_of("auto", "lbfgs", "newton-cg", "newton-cholesky"),
            "tol": is_positive,
            "verbose": lambda level: isinstance(level, Integral) and level == 0,
            "warm_start": is_flag,
        }
    },
    _solve,
    varying=("C", "alpha"),
    accepts_weights=True,
    accepts_fills=True,
    ignores_sparsity=True,
)
