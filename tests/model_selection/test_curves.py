import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import (
    LogisticRegression,
    Ridge,
    RidgeClassifier,
    SGDRegressor,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import sklearn_holdout as ours
from sklearn_holdout._model_selection import candidates

from ..shortcuts.parity import make_data, scaled
from .oracle import both, counting_fits, same_scores
from .spy import YEARS

ALPHAS = {"param_name": "alpha", "param_range": [0.1, 1, 10, 100]}


def assert_same_curve(name, *args, **options):
    found, expected = both(lambda library: getattr(library, name)(*args, **options))
    assert len(found) == len(expected)
    for position, (table, other) in enumerate(zip(found, expected, strict=True)):
        assert (table.shape, table.dtype) == (other.shape, other.dtype)
        if position < 3:
            np.testing.assert_allclose(table, other, rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize(
    ("model", "n_classes", "options"),
    [
        (Ridge(), 0, {"return_times": True}),
        (Ridge(), 0, {"shuffle": True, "random_state": 3}),
        (Ridge(), 0, {"train_sizes": [30, 8, 8], "cv": model_selection.KFold(3)}),
        (Ridge(), 0, {"params": {"sample_weight": np.arange(1.0, 61)}}),
        (Ridge(), 0, {"scoring": lambda model, X, y: model.coef_[0] + len(y)}),
        (Ridge(), 0, {"verbose": 1, "shuffle": True, "random_state": 0}),
        (scaled(LinearDiscriminantAnalysis()), 3, {"train_sizes": [0.5, 1.0]}),
        (RidgeClassifier(), 2, {"scoring": "roc_auc", "train_sizes": [0.3, 1.0]}),
        (DecisionTreeClassifier(random_state=0), 3, {"scoring": "f1_macro"}),
        (LogisticRegression(), 2, {"train_sizes": [1, 20], "error_score": -1}),
        (SGDRegressor(random_state=0), 0, {"exploit_incremental_learning": True}),
    ],
)
def test_a_learning_curve_agrees(model, n_classes, options):
    X, y = make_data(n_classes=n_classes, n_rows=60)
    assert_same_curve("learning_curve", model, X, y, **{"cv": 2} | options)


@pytest.mark.parametrize(
    ("model", "n_classes", "options"),
    [
        (Ridge(), 0, ALPHAS),
        (Ridge(), 0, {**ALPHAS, "verbose": 1}),
        (Ridge(), 0, {**ALPHAS, "param_range": np.array([-1, 1])}),
        (RidgeClassifier(), 3, {**ALPHAS, "scoring": "balanced_accuracy"}),
        (
            KNeighborsClassifier(),
            2,
            {"param_name": "n_neighbors", "param_range": range(1, 6)},
        ),
    ],
)
def test_a_validation_curve_agrees(model, n_classes, options):
    X, y = make_data(n_classes=n_classes, n_rows=60)
    X, y = pd.DataFrame(X), y.tolist()
    assert_same_curve("validation_curve", model, X, y, cv=3, **options)


def test_a_curve_forward_in_time_takes_the_earliest_rows_first():
    X, y = make_data(n_classes=0, n_rows=60)
    splits = list(ours.TimeSeriesSplit(2).split(X, times=YEARS))
    np.testing.assert_allclose(
        ours.learning_curve(Ridge(), X, y, cv=2, times=YEARS)[1:],
        model_selection.learning_curve(Ridge(), X, y, cv=splits)[1:],
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda *data: ours.learning_curve(*data, train_sizes=[0.5, 0.7, 1.0]),
        lambda *data: ours.validation_curve(*data, **ALPHAS),
        lambda *data: ours.cross_validate(*data, return_train_score=True),
        lambda model, *data: ours.GridSearchCV(
            model, {"alpha": [1, 2]}, return_train_score=True, refit=False
        ).fit(*data),
    ],
)
def test_train_scores_keep_the_shortcut(call):
    with counting_fits(Ridge) as fits:
        call(Ridge(), *make_data(n_classes=0, n_rows=60))
    assert len(fits) == 1


def test_train_rows_too_many_to_keep_are_scored_fit_by_fit(monkeypatch):
    monkeypatch.setattr(candidates, "_BATCH_VALUES", 100)
    with counting_fits(Ridge) as fits:
        same_scores(Ridge(), *make_data(n_classes=0), return_train_score=True)
    assert len(fits) == 10


@pytest.mark.parametrize("scoring", [None, lambda model, X, y: model.score(X, y)])
def test_train_scores_are_of_the_rows_as_given(scoring):
    X, y = make_data(n_classes=0)
    options = {"return_train_score": True, "scoring": scoring, "engine": "refit"}
    np.testing.assert_allclose(
        ours.cross_validate(Ridge(copy_X=False), X + 9, y, **options)["train_score"],
        ours.cross_validate(Ridge(), X + 9, y, **options)["train_score"],
    )


def test_a_model_may_know_its_train_rows_by_identity():
    class Remembers(Ridge):
        def fit(self, X, y):
            self.rows_ = X
            return self

        def score(self, X, y):
            return float(X is self.rows_)

    assert_same_curve("validation_curve", Remembers(), *make_data(), **ALPHAS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"train_sizes": [0, 5]}, r"train_sizes.*\(0, 24\].*\[0, 5\]"),
        ({"train_sizes": [25]}, "train_sizes"),
        ({"train_sizes": [0.5, 1.5]}, "train_sizes"),
        ({"train_sizes": 5}, "train_sizes must list"),
        ({"train_sizes": []}, "train_sizes must list"),
        ({"shuffle": "yes"}, "shuffle"),
        ({"scoring": ["r2"]}, "one name or scorer"),
        ({"scoring": lambda model, X, y: {"a": 1}}, "got a dict"),
        ({"cv": ours.LeaveOneOut()}, "folds of one row"),
        ({**ALPHAS, "param_range": []}, "param_range"),
        ({**ALPHAS, "param_name": ["alpha"]}, "param_name"),
        ({**ALPHAS, "param_name": "beta"}, "beta"),
    ],
)
def test_bad_arguments_are_named(options, message):
    curve = ours.validation_curve if "param_name" in options else ours.learning_curve
    with pytest.raises((TypeError, ValueError), match=message):
        curve(Ridge(), *make_data(n_classes=0), **options)
