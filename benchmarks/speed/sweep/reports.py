"""Reports on pipelines, against scikit-learn's scores on the same folds."""

from functools import partial

import numpy as np
from sklearn import clone, metrics, model_selection
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier

import sklearn_holdout as ours

from ...harness import Race
from .._column_steps import METRICS, behind_columns
from ..reports import LOSSES
from ..selection import assert_close

LOGISTIC = behind_columns(LogisticRegression())
TREE = DecisionTreeClassifier(max_depth=3, max_features=1, random_state=0)


def is_late(data):
    return (data.late == "yes").astype(int)


def classifier(data, design=None):
    """The peer is given its splits; our side draws and checks them."""
    y = is_late(data)
    cv, keywords = {
        None: (ours.StratifiedKFold(random_state=0), {}),
        "groups": (ours.StratifiedGroupKFold(random_state=0), {"groups": data.plane}),
        "times": (ours.TimeSeriesSplit(), {"times": data.time}),
    }[design]
    splits = list(cv.split(data.X, y, **keywords))
    return Race(
        lambda: ours.evaluate(LOGISTIC, data.X, y, cv=cv, **keywords).fold_scores,
        lambda: model_selection.cross_validate(
            LOGISTIC, data.X, y, cv=splits, scoring=METRICS
        ),
        lambda a, b: assert_close(a["accuracy"], b["test_accuracy"]),
    )


def regressor(data):
    model, cv = behind_columns(Ridge()), ours.KFold(random_state=0)
    arguments = model, data.X, data.delay
    return Race(
        lambda: ours.evaluate(*arguments, cv=cv).fold_scores,
        lambda: model_selection.cross_validate(*arguments, cv=cv, scoring=LOSSES),
        lambda a, b: assert_close(a["r2"], b["test_r2"], rtol=1e-3),
    )


def no_shortcut(data):
    arguments, cv = (TREE, data.numbers, is_late(data)), ours.KFold(random_state=0)
    return Race(
        lambda: ours.evaluate(*arguments, cv=cv).fold_scores,
        lambda: model_selection.cross_validate(*arguments, cv=cv, scoring=METRICS),
        lambda a, b: assert_close(a["accuracy"], b["test_accuracy"]),
    )


def prefit(data, scoring):
    y = is_late(data)
    model = behind_columns(LogisticRegression()).fit(data.X[:1_000], y[:1_000])
    return Race(
        lambda: ours.evaluate(model, data.X, y, cv="prefit", scoring=scoring).metrics,
        lambda: metrics.check_scoring(model, scoring)(model, data.X, y),
        lambda a, b: assert_close(a["accuracy"].value, b["accuracy"]),
    )


def winner(data):
    """The peer is the search alone, which gives no fair score."""
    search = model_selection.GridSearchCV(
        TREE,
        {"max_depth": [1, 2, 3], "min_samples_leaf": [1, 20]},
        cv=ours.StratifiedKFold(random_state=0),
        scoring="accuracy",
        refit=False,
    )
    arguments = data.numbers, data.late

    def check(selected, best):
        assert selected.low < best < selected.high

    return Race(
        lambda: ours.compare_estimators(search, *arguments).selected,
        lambda: clone(search).fit(*arguments).best_score_,
        check,
    )


def more_rows(data):
    arguments = behind_columns(Ridge()), data.X, data.delay
    options = {"cv": ours.KFold(random_state=0), "scoring": "r2"}

    def theirs():
        return model_selection.learning_curve(*arguments, **options)[2][-1]

    return Race(
        lambda: ours.evaluate_learning_curve(*arguments, **options).evaluations[-1],
        theirs,
        lambda a, b: assert_close(np.mean(a.fold_scores["r2"]), b.mean(), rtol=1e-3),
    )


RACES = {
    "evaluate, logistic": classifier,
    "evaluate, logistic, groups": partial(classifier, design="groups"),
    "evaluate, logistic, times": partial(classifier, design="times"),
    "evaluate, ridge": regressor,
    "evaluate, small tree": no_shortcut,
    "evaluate, prefit": partial(prefit, scoring=METRICS),
    "evaluate, prefit, accuracy alone": partial(prefit, scoring=["accuracy"]),
    "compare_estimators, a search": winner,
    "evaluate_learning_curve": more_rows,
}
