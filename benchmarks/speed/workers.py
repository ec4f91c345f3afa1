"""Two workers against one, on slow fits. The workers are already running."""

from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from sklearn_holdout import GridSearchCV, compare_estimators, cross_val_score

from ..harness import Case, Race

FOREST = RandomForestClassifier(60, random_state=0)


def scores(X, y, n_jobs):
    return cross_val_score(FOREST, X, y, cv=10, n_jobs=n_jobs)


def search(X, y, n_jobs):
    grid = {"max_depth": [6, 9, 12, None]}
    fitted = GridSearchCV(FOREST, grid, refit=False, n_jobs=n_jobs).fit(X, y)
    return fitted.cv_results_["mean_test_score"]


def comparison(X, y, n_jobs):
    models = [FOREST, GradientBoostingClassifier(n_estimators=30, random_state=0)]
    found = compare_estimators(models, X, y, cv=5, n_jobs=n_jobs)
    return [model.fold_scores["roc_auc"] for model in found.evaluations.values()]


def race(call):
    X, y = make_classification(2_000, random_state=0)
    return Race(partial(call, X, y, 2), partial(call, X, y, 1), np.testing.assert_equal)


def cases():
    for call in (scores, search, comparison):
        yield Case(f"n_jobs=2 against 1: {call.__name__}", 1.6, partial(race, call))
