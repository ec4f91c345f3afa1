"""Support vector machines: libsvm solves each ``C`` on a kernel that they share.

Even where no coefficient is at its bound, a larger ``C`` is solved again: it has the
same optimum, but the solver may stop at another point near it.
"""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from sklearn import config_context

from ..._data import FloatArray
from .._ties import splits_with_ties
from ..base import (
    TOLERANCE,
    NotCovered,
    Shortcut,
    ShortcutResult,
    SplitData,
    anything,
    is_flag,
    is_non_negative,
    is_positive,
    one_of,
)
from .kernel import RadialKernel

# With fewer candidates, the real fit that checks the shortcut could undo its gain.
_LEAST_CANDIDATES = 3
# Beyond this relative error, too many of a kernel's values would be computed again.
_MOST_ERROR = 3e-11
# libsvm computes only the support vectors' rows of a kernel. A whole kernel costs about
# as much here as this share of its rows does there.
_COST_OF_KERNEL = 0.4


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    train, test = data.splits.train(0), data.splits.test(0)
    X = np.ascontiguousarray(data.X[np.concatenate([train, test])])
    by_gamma = defaultdict(list)
    for position in np.argsort([model.C for model in models]):
        by_gamma[_gamma(models[position], X[: len(train)])].append(position)
    if len(models) < max(_LEAST_CANDIDATES, 2 * len(by_gamma)):
        raise NotCovered("too few candidates share a kernel")
    kernel, results, share_of_rows = RadialKernel(X, len(train)), {}, 0.0
    for gamma, positions in sorted(by_gamma.items()):
        values, error = None, kernel.error(gamma)
        for n_done, position in enumerate(positions):
            saving = (len(positions) - n_done) * share_of_rows
            if values is None and saving > _COST_OF_KERNEL and error < _MOST_ERROR:
                values = kernel.values(gamma)
            model = copy(models[position])
            if values is not None:
                model.kernel = "precomputed"
            rows = X if values is None else values
            results[position] = _run(model, rows, error, data)
            share_of_rows = len(model.support_) / len(train)
    return [results[position] for position in range(len(models))]


def _gamma(model: Any, X: FloatArray) -> float:
    if model.gamma == "scale":
        variance = X.var()
        return 1.0 / (X.shape[1] * variance) if variance else 1.0
    return 1.0 / X.shape[1] if model.gamma == "auto" else float(model.gamma)


def _run(model: Any, rows: FloatArray, error: float, data: SplitData) -> ShortcutResult:
    """Fit on the train rows and respond on the rest. ``error`` is the kernel's."""
    train = data.splits.train(0)
    weights = None if data.weights is None else data.weights[train]
    tested = rows[len(train) :]
    with config_context(assume_finite=True):
        try:
            model.fit(rows[: len(train)], data.y[train], sample_weight=weights)
            responses = {name: getattr(model, name)(tested) for name in data.methods}
        except ValueError as failure:
            raise NotCovered("a real fit failed") from failure
        is_sure = model.kernel != "precomputed" or _is_sure(
            model, tested, responses, error, data
        )
    return ShortcutResult(responses, np.array([not is_sure]))


def _is_sure(
    model: Any,
    tested: FloatArray,
    responses: dict[str, np.ndarray],
    error: float,
    data: SplitData,
) -> bool:
    """Tell whether the rounding of the test rows' kernel leaves the responses alone."""
    error *= np.abs(model.dual_coef_).sum() + np.abs(model.intercept_).max()
    if not data.n_classes:
        return error <= TOLERANCE * np.abs(responses["predict"]).max()
    margins = responses.get("decision_function") if data.n_classes == 2 else None
    if margins is None:
        model.decision_function_shape = "ovo"
        margins = model.decision_function(tested)
    margins = np.abs(margins)
    return margins.min() > error and (
        "decision_function" not in responses
        or (
            error <= TOLERANCE * margins.max()
            and not splits_with_ties(responses, data)[0]
        )
    )


_SHARED = {
    "C": is_positive,
    "gamma": lambda value: one_of("scale", "auto")(value) or is_positive(value),
    "kernel": one_of("rbf"),
    "verbose": lambda value: value == 0,
    **dict.fromkeys(["cache_size", "coef0", "degree", "max_iter", "tol"], anything),
    "shrinking": is_flag,
}

SHORTCUT = Shortcut(
    "one kernel for each gamma",
    {
        "SVC": {
            **_SHARED,
            "break_ties": one_of(False),
            "class_weight": one_of(None, "balanced"),
            "decision_function_shape": one_of("ovr", "ovo"),
            "probability": one_of(False, "deprecated"),
            "random_state": lambda value: value is None or is_non_negative(value),
        },
        "SVR": {**_SHARED, "epsilon": is_non_negative},
    },
    _solve,
    varying=("C", "gamma", "epsilon"),
    accepts_weights=True,
    by_fold=True,
    holds_kernel=True,
)
