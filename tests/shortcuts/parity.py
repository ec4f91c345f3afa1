"""Awkward data, and the comparison of the engine with fits made one by one."""

import warnings

import numpy as np
import pandas as pd
from sklearn import clone, model_selection
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import _safe_indexing

from sklearn_holdout._engine import Candidate, CrossValidation, predict_held_out
from sklearn_holdout._splitters.splits import draw_splits

SPLITTERS = {
    "leave-one-out": model_selection.LeaveOneOut(),
    "k-fold": model_selection.KFold(4, shuffle=True, random_state=0),
    "shuffled": model_selection.ShuffleSplit(
        3, train_size=0.6, test_size=0.2, random_state=0
    ),
    "forward": model_selection.TimeSeriesSplit(3),
}


def _with_column(X, column):
    return np.column_stack([X, column])


def _spike(X, height):
    return np.where(np.arange(len(X)) == 3, height, 0.0)


AWKWARD = {
    "plain": lambda X, rng: X,
    "ties": lambda X, rng: X.round(),
    "integers": lambda X, rng: (3 * X).astype(int),
    "duplicate rows": lambda X, rng: X[rng.integers(len(X) // 2, size=len(X))],
    "constant column": lambda X, rng: _with_column(X, np.full(len(X), 0.1)),
    "collinear": lambda X, rng: _with_column(X, X[:, 0] - 2 * X[:, 1]),
    "nearly collinear": lambda X, rng: _with_column(
        X, X[:, 0] + 1e-6 * rng.normal(size=len(X))
    ),
    "vanishing column": lambda X, rng: _with_column(X, _spike(X, 1.0)),
    "outlier": lambda X, rng: (
        X + _spike(X, 1e7)[:, None] * (np.arange(X.shape[1]) == 0)
    ),
    "huge offset": lambda X, rng: X + 1e9 * (np.arange(X.shape[1]) == 1),
    "unequal scales": lambda X, rng: X * np.logspace(-3, 4, X.shape[1]),
    "wide": lambda X, rng: _with_column(X, rng.normal(size=(len(X), len(X) + 10))),
    "float32": lambda X, rng: X.astype(np.float32),
    "frame": lambda X, rng: pd.DataFrame(X, index=rng.permutation(len(X))).add_prefix(
        "x"
    ),
    "list": lambda X, rng: X.tolist(),
}


def make_data(kind="plain", n_classes=2, n_rows=30, n_columns=4, seed=0):
    """Return ``X`` of an awkward kind, and labels, or a target for no classes."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    if n_classes:
        y = rng.permutation(n_rows) % n_classes
        X += rng.normal(size=(n_classes, n_columns))[y]
    else:
        y = X @ rng.normal(size=n_columns) + rng.normal(size=n_rows) + 3
    return AWKWARD[kind](X, rng), y


def scaled(estimator, **options):
    return make_pipeline(StandardScaler(**options), estimator)


def assert_parity(
    estimators,
    X,
    y,
    cv,
    methods=("predict",),
    fit_params=None,
    is_faulty=False,
    **options,
):
    """Assert that the engine gives each estimator's own answers and failures.

    The check against a real fit would hide a faulty shortcut by refitting, so it must
    step in exactly if ``is_faulty``. Returns the engine's results. ``options`` go to
    the ``CrossValidation``.
    """
    estimators = estimators if isinstance(estimators, list) else [estimators]
    fit_params = fit_params or {}
    splits = draw_splits(cv, X, y)
    asked = tuple((method,) for method in methods)
    with warnings.catch_warnings(action="ignore"):
        results = predict_held_out(
            CrossValidation(X, y, splits, **options),
            [Candidate(estimator, asked, fit_params) for estimator in estimators],
        )
        for estimator, result in zip(estimators, results, strict=True):
            assert ("disagreed" in result.engine) == is_faulty, result.engine
            expected = [
                _refit(estimator, X, y, train, test, methods, fit_params)
                for train, test in cv.split(X, y)
            ]
            _assert_same(result, expected, methods)
    return results


def share_refitted(result):
    """Return the share of the splits that the engine really fitted."""
    fitted = [outcome for outcome in result.outcomes.values() if not outcome.shortcut]
    return len(fitted) / result.splits.n_splits


def _refit(estimator, X, y, train, test, methods, fit_params):
    params = {name: _safe_indexing(value, train) for name, value in fit_params.items()}
    try:
        fitted = clone(estimator).fit(
            _safe_indexing(X, train), _safe_indexing(y, train), **params
        )
        return {
            method: getattr(fitted, method)(_safe_indexing(X, test))
            for method in methods
        }
    except Exception:
        return None


def _assert_same(result, expected, methods):
    outcomes = [result.outcome(split) for split in range(len(expected))]
    assert [o.failure is not None for o in outcomes] == [e is None for e in expected]
    pairs = [(o.responses, e) for o, e in zip(outcomes, expected, strict=True) if e]
    for method in methods if pairs else ():
        ours, real = (
            np.concatenate([np.ravel(pair[side][method]) for pair in pairs])
            for side in (0, 1)
        )
        if real.dtype.kind == "f":
            scale = np.abs(real[np.isfinite(real)]).max(initial=0)
            np.testing.assert_allclose(
                ours, real, rtol=0, atol=1e-8 * scale, err_msg=result.engine
            )
        else:
            np.testing.assert_array_equal(ours, real, err_msg=result.engine)
