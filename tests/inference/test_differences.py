"""Paired tests against scipy's, and the set of models that may be best."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import StratifiedKFold, compare_estimators
from sklearn_holdout._inference import confidence_set


class Column(ClassifierMixin, BaseEstimator):
    def __init__(self, index):
        self.index = index

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return X[:, self.index]

    def predict(self, X):
        return (X[:, self.index] > 0).astype(int)


def between_columns(X, y, scoring):
    models = {index: Column(index).fit(X, y) for index in (0, 1)}
    result = compare_estimators(models, X, y, cv="prefit", scoring=scoring)
    return result.difference(0, 1)


@given(st.integers(0, 15), st.integers(1, 15))
def test_accuracy_on_one_test_set_has_the_exact_mcnemar_test(only_first, only_second):
    right = np.repeat([[1, -1], [-1, 1], [1, 1]], [only_first, only_second, 50], axis=0)
    y = np.arange(len(right)) % 2
    gap = between_columns(right * (2 * y - 1)[:, None], y, "accuracy")
    expected = stats.binomtest(only_first, only_first + only_second).pvalue
    assert gap.p_value == pytest.approx(expected)
    assert gap.low < (only_first - only_second) / len(y) < gap.high


def test_auc_on_one_test_set_has_delongs_test():
    rng = np.random.RandomState(0)
    y = rng.randint(2, size=2000)
    X = rng.randn(2000, 2) + rng.randn(2000, 1) + np.outer(y, [1, 0.85])
    first, second = (X[y == 1][:, None] > X[y == 0]).transpose(2, 0, 1)
    gaps = first.astype(int) - second
    sides = gaps.mean(axis=0), gaps.mean(axis=1)
    error = np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))
    gap = between_columns(X, y, "roc_auc")
    expected = stats.norm.interval(0.95, gaps.mean(), error)
    assert (gap.low, gap.high) == pytest.approx(expected, abs=3e-4)


@pytest.mark.parametrize(("metric", "ratio"), [("accuracy", 1 / 9), ("recall", 1 / 4)])
def test_many_folds_do_not_sharpen_a_test(metric, ratio):
    X, y = make_classification(400, flip_y=0, random_state=0)
    models = {"a": GaussianNB(), "b": DecisionTreeClassifier(random_state=0)}
    result = compare_estimators(models, X, y, cv=StratifiedKFold(20))
    gaps = np.subtract(*(result.evaluations[name].fold_scores[metric] for name in "ab"))
    error = np.sqrt(gaps.var(ddof=1) * (1 / 20 + ratio))
    gap = result.difference("a", "b", metric)
    expected = stats.t.interval(0.95, 19, gaps.mean(), error)
    assert (gap.low, gap.high) == pytest.approx(expected)


def test_repeats_tell_nothing_new_about_models_that_learn_nothing():
    rng = np.random.RandomState(0)
    y = rng.randint(2, size=1000)
    X = rng.randn(1000, 2) + np.outer(y - 0.5, [1, 0.8])
    repeated = compare_estimators({0: Column(0), 1: Column(1)}, X, y).difference(0, 1)
    once = between_columns(X, y, "accuracy")
    assert repeated.value == pytest.approx(once.value)
    assert 1 < (repeated.high - repeated.low) / (once.high - once.low) < 1.07


@pytest.mark.parametrize(
    ("p_values", "expected"),
    [
        ({}, [0, 1, 2]),
        ({(0, 2): 0.02}, [0, 1, 2]),
        ({(0, 2): 0.01}, [0, 1]),
        ({(1, 2): 0.01}, [0, 1]),
        ({(0, 2): 0.01, (0, 1): 0.04}, [0]),
    ],
)
def test_the_confidence_set_allows_for_the_pairs_still_in_it(p_values, expected):
    def p_value(*pair):
        return p_values.get(pair, np.nan)

    assert confidence_set(range(3), p_value, 0.95) == expected
