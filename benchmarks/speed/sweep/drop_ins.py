"""The functions and searches, against the same call in scikit-learn."""

from functools import partial

import numpy as np
from lightgbm import LGBMClassifier
from sklearn import model_selection as theirs
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from xgboost import XGBRegressor

import sklearn_holdout as ours

from ...harness import Race
from .._column_steps import behind_columns
from ..selection import assert_close, same_arrays, same_call, scaled, search
from .reports import LOGISTIC, TREE

PENALTIES = [0.1, 10, 1_000]


def on_frame(data, name, **options):
    return same_call(name, LOGISTIC, lambda: (data.X, data.late), **options)


def grouped(data):
    cv = ours.GroupKFold()
    arguments = scaled(Ridge()), data.numbers, data.delay
    splits = list(cv.split(data.X, groups=data.plane))
    return Race(
        lambda: ours.cross_val_score(*arguments, groups=data.plane, cv=cv),
        lambda: theirs.cross_val_score(*arguments, cv=splits),
        assert_close,
    )


def in_time(data):
    arguments = scaled(Ridge()), data.numbers, data.delay
    splits = list(ours.TimeSeriesSplit().split(data.X, times=data.time))
    return Race(
        lambda: ours.cross_val_score(*arguments, times=data.time),
        lambda: theirs.cross_val_score(*arguments, cv=splits),
        assert_close,
    )


def nested(data):
    """The peer's inner folds ignore the groups, so its scores are only near ours."""
    inner = theirs.GridSearchCV(Ridge(), {"alpha": PENALTIES}, cv=3)
    arguments = inner, data.numbers, data.delay
    options = {"groups": data.plane, "cv": ours.GroupKFold(3)}
    return Race(
        lambda: ours.cross_val_score(*arguments, **options),
        lambda: theirs.cross_val_score(*arguments, **options),
        partial(assert_close, atol=0.05),
    )


def curve(data, name, **options):
    def table():
        return data.numbers, data.delay

    return same_arrays(name, scaled(Ridge()), table, **options)


def permuted(data):
    def table():
        return data.numbers, data.late

    options = {"n_permutations": 3, "cv": 3}
    return same_arrays("permutation_test_score", RidgeClassifier(), table, **options)


def searched(data, model, grid, target):
    return search(model, grid, lambda: (data.numbers, getattr(data, target)), cv=3)


def behind(step):
    return Pipeline([("step", step), ("model", GaussianNB())])


def encoded(data):
    model = behind_columns(Ridge()).set_params(columns__sparse_threshold=0)
    return search(model, {"model__alpha": PENALTIES}, lambda: (data.X, data.delay))


def race(data):
    grid = {"max_depth": [1, 2, 3, 4], "random_state": [0, 1]}

    def fit(library, **options):
        return library.GridSearchCV(TREE, grid, **options).fit(data.numbers, data.late)

    def check(raced, full):
        means = full.cv_results_["mean_test_score"]
        assert_close(raced.best_score_, means[raced.best_index_])

    return Race(partial(fit, ours, race=True), partial(fit, theirs), check)


def early_stopping(data):
    """The peer is the model's own validation split."""
    model = HistGradientBoostingClassifier(max_iter=10, random_state=0)
    own = HistGradientBoostingClassifier(
        **model.get_params() | {"early_stopping": True}
    )
    return Race(
        lambda: ours.WithValidation(model).fit(data.numbers, data.late).classes_,
        lambda: own.fit(data.numbers, data.late).classes_,
        np.testing.assert_array_equal,
    )


_SEARCHES = {
    "LightGBM's sizes": (
        LGBMClassifier(verbose=-1),
        {"n_estimators": [4, 8, 12]},
        "late",
    ),
    "XGBoost's sizes": (XGBRegressor(), {"n_estimators": [4, 8, 12]}, "delay"),
    "PLS": (PLSRegression(), {"n_components": [1, 2, 4]}, "delay"),
    "PCA": (behind(PCA()), {"step__n_components": [1, 2, 4]}, "late"),
    "SelectKBest": (behind(SelectKBest()), {"step__k": [1, 2, 4]}, "late"),
}
RACES = {
    "cross_val_score, columns": partial(on_frame, name="cross_val_score"),
    "cross_val_predict, columns": partial(
        on_frame, name="cross_val_predict", method="predict_proba"
    ),
    "cross_val_score, groups": grouped,
    "cross_val_score, times": in_time,
    "cross_val_score, a nested search": nested,
    "learning_curve": partial(curve, name="learning_curve"),
    "validation_curve": partial(
        curve, name="validation_curve", param_name="ridge__alpha", param_range=PENALTIES
    ),
    "permutation_test_score": permuted,
    "search, columns and ridge": encoded,
    **{
        f"search, {name}": partial(searched, model=model, grid=grid, target=target)
        for name, (model, grid, target) in _SEARCHES.items()
    },
    "search, race": race,
    "WithValidation": early_stopping,
}
