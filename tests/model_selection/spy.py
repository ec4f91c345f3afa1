"""Rows that know their group and time, a model that reports leaks, and every call."""

from functools import partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import Pipeline

import sklearn_holdout as ours
from sklearn_holdout import cross_val_score, cross_validate

RNG = np.random.default_rng(0)
N_ROWS = 60
# Each row holds its number, its group and its time, and the rows are in no order.
GROUPS = RNG.permutation(N_ROWS) % 12
YEARS = 1990 + RNG.permutation(N_ROWS) // 4
X = np.column_stack([np.arange(N_ROWS), GROUPS, YEARS]).astype(float)
y = RNG.normal(size=N_ROWS)


class Spy(RegressorMixin, BaseEstimator):
    """Notes, at each prediction for other rows, what they share with its train rows."""

    seen = None

    def __init__(self, knob=0):
        self.knob = knob

    def fit(self, X, y):
        self.train_ = np.asarray(X)
        return self

    def predict(self, X):
        test, train = np.asarray(X), self.train_
        if not np.isin(test[:, 0], train[:, 0]).all():
            shares_group = np.isin(test[:, 1], train[:, 1]).any()
            Spy.seen.append((shares_group, train[:, 2].max() >= test[:, 2].min()))
        return np.zeros(len(test))


def search(kind, **fixed):
    def fit(model, X, y, *, cv=None, params=None, **given):
        search = kind(model, [{}], cv=cv, error_score="raise", **fixed)
        return search.fit(X, y, **given, **(params or {}))

    return fit


CALLS = {
    "cross_validate": cross_validate,
    "cross_val_score": cross_val_score,
    "verbose": lambda *data, **options: cross_val_score(*data, verbose=1, **options),
    "learning_curve": partial(ours.learning_curve, train_sizes=[1.0]),
    "validation_curve": lambda model, *data, **options: ours.validation_curve(
        Pipeline([("model", model)]),
        *data,
        param_name="model",
        param_range=[model],
        error_score="raise",
        **options,
    ),
    "grid": search(ours.GridSearchCV),
    "verbose grid": search(ours.GridSearchCV, verbose=2),
    "randomized": search(ours.RandomizedSearchCV, n_iter=1),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
