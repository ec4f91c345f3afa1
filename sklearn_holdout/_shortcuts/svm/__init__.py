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

from ..._data import FloatArray, IntArray
from .._ties import splits_with_ties
from ..base import TOLERANCE, NotCovered, Shortcut, ShortcutResult, SplitData
from ..checks import (
    is_flag,
    is_non_negative,
    is_positive,
    is_zero,
    one_of,
    or_none,
    unchecked,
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
    variance, by_gamma = np.ascontiguousarray(data.X[train]).var(), defaultdict(list)
    for position in np.argsort([model.C for model in models]):
        by_gamma[_gamma(models[position], data.X.shape[1], variance)].append(position)
    if len(models) < max(_LEAST_CANDIDATES, 2 * len(by_gamma)):
        raise NotCovered("too few candidates share a kernel")
    if data.n_classes:
        # libsvm takes the rows in this order, and so reads the kernel without jumps.
        train = train[np.argsort(data.y[train], kind="stable")]
    X = np.ascontiguousarray(data.X[np.concatenate([train, test])])
    kernel, results, share_of_rows = RadialKernel(X, len(train)), {}, 0.0
    for gamma, positions in sorted(by_gamma.items()):
        values, error = None, kernel.error(gamma)
        for n_done, position in enumerate(positions):
            saving = (len(positions) - n_done) * share_of_rows
            if values is None and saving > _COST_OF_KERNEL and error < _MOST_ERROR:
                values = kernel.values(gamma)
            model = copy(models[position])
            model.gamma = gamma
            model.kernel = "rbf" if values is None else "precomputed"
            rows = X if values is None else values
            with config_context(assume_finite=True):
                _fit(model, rows[: len(train)], train, data)
                results[position] = _respond(model, rows[len(train) :], error, data)
            share_of_rows = len(model.support_) / len(train)
    return [results[position] for position in range(len(models))]


def _gamma(model: Any, n_columns: int, variance: float) -> float:
    if model.gamma == "scale":
        return 1.0 / (n_columns * variance) if variance else 1.0
    return 1.0 / n_columns if model.gamma == "auto" else float(model.gamma)


def _fit(model: Any, X: FloatArray, train: IntArray, data: SplitData) -> None:
    weights = None if data.weights is None else data.weights[train]
    try:
        model.fit(X, data.y[train], sample_weight=weights)
    except ValueError as error:
        raise NotCovered("a real fit failed") from error


def _respond(
    model: Any, X: FloatArray, error: float, data: SplitData
) -> ShortcutResult:
    """Predict the test rows. If ``X`` is their kernel, it may be off by ``error``."""
    if model.kernel != "precomputed":
        responses = {name: getattr(model, name)(X) for name in data.methods}
        return ShortcutResult(responses, np.array([False]))
    error *= np.abs(model.dual_coef_).sum() + np.abs(model.intercept_).max()
    if not data.n_classes:
        values = model.predict(X)
        is_sure = error <= TOLERANCE * np.abs(values).max()
        return ShortcutResult({"predict": values}, np.array([not is_sure]))
    pairwise = copy(model)
    pairwise.decision_function_shape = "ovo"
    margins, responses = pairwise.decision_function(X), {}
    is_sure = np.abs(margins).min() > error
    if "predict" in data.methods:
        responses["predict"] = _vote(margins, data.n_classes)
    if "decision_function" in data.methods:
        values = margins if data.n_classes == 2 else model.decision_function(X)
        responses["decision_function"] = values
        is_sure &= error <= TOLERANCE * np.abs(margins).max()
        is_sure &= not splits_with_ties(responses, data)[0]
    return ShortcutResult(responses, np.array([not is_sure]))


def _vote(margins: FloatArray, n_classes: int) -> IntArray:
    """Return the first class that wins the most pairs, as libsvm does."""
    if n_classes == 2:
        return (margins > 0).astype(np.intp)
    first, second = (np.eye(n_classes)[side] for side in np.triu_indices(n_classes, 1))
    return ((margins > 0) @ first + (margins <= 0) @ second).argmax(axis=1)


_SHARED = {
    "C": is_positive,
    "gamma": lambda value: one_of("scale", "auto")(value) or is_positive(value),
    "kernel": one_of("rbf"),
    "verbose": is_zero,
    **unchecked("cache_size coef0 degree max_iter tol"),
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
            "random_state": or_none(is_non_negative),
        },
        "SVR": {**_SHARED, "epsilon": is_non_negative},
    },
    _solve,
    varying=("C", "gamma", "epsilon"),
    accepts_weights=True,
    by_fold=True,
    holds_kernel=True,
)
