"""Paired tests against scipy's, and the set of models that may be best."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import LeaveOneOut, StratifiedKFold, compare_estimators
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
    first, second = (np.array([only_first, only_second]) + 1) / (len(y) + 2)
    error = np.sqrt((first + second - (first - second) ** 2) / (len(y) + 2))
    bonett_price = stats.norm.interval(0.95, first - second, error)
    assert (gap.low, gap.high) == pytest.approx(bonett_price)


def two_scores(n_positive, n_negative, rng):
    """Return correlated scores, labels, and DeLong's estimate and standard error."""
    y = np.repeat([1, 0], [n_positive, n_negative])
    X = rng.randn(len(y), 2) + rng.randn(len(y), 1) + np.outer(y, [1, 0.6])
    X = X.round(1)
    gaps = np.sign(X[y == 1][:, None] - X[y == 0]) @ [0.5, -0.5]
    sides = gaps.mean(axis=0), gaps.mean(axis=1)
    error = np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))
    return X, y, gaps.mean(), error


@pytest.mark.parametrize("sizes", [(38, 112), (30, 30), (900, 38)])
def test_auc_on_one_test_set_has_delongs_test(sizes):
    X, y, value, error = two_scores(*sizes, np.random.RandomState(0))
    gap = between_columns(X, y, "roc_auc")
    assert (gap.low, gap.high) == pytest.approx(stats.norm.interval(0.95, value, error))
    assert gap.p_value == pytest.approx(2 * stats.norm.sf(abs(value) / error))
    assert gap.method == "DeLong's test"


def test_delongs_test_is_widened_for_a_class_of_few_rows():
    X, y, value, error = two_scores(4, 100, np.random.RandomState(0))
    gap = between_columns(X, y, "roc_auc")
    low, high = stats.t.interval(0.95, 3, value, error)
    assert 1 < (gap.high - gap.low) / (high - low) < 2


def test_a_perfect_area_beats_a_constant_score():
    y = np.arange(100) % 2
    assert between_columns(np.c_[y, np.ones(100)], y, "roc_auc").low > 0.4


def test_two_areas_have_no_test_on_one_positive_row():
    X, y = np.random.RandomState(0).randn(50, 2), np.arange(50) == 0
    assert np.isnan(between_columns(X, y.astype(int), "roc_auc").p_value)


def test_leave_one_out_tells_a_good_model_from_a_constant():
    X, y = load_breast_cancer(return_X_y=True)
    models = {"lda": LinearDiscriminantAnalysis(), "constant": DummyClassifier()}
    result = compare_estimators(models, X, y, cv=LeaveOneOut(), scoring="accuracy")
    gap = result.difference("lda", "constant")
    shares = np.array([545, 357]) / 569
    error = np.sqrt(3 * shares * (1 - shares) / 569).sum()
    assert gap.value == pytest.approx(shares[0] - shares[1])
    assert gap.high - gap.value == pytest.approx(1.96 * error, rel=0.02)
    assert list(result.tied_with_best) == ["lda"]


@pytest.mark.parametrize(("metric", "ratio"), [("accuracy", 1 / 9), ("recall", 1 / 2)])
def test_many_folds_do_not_sharpen_a_test(metric, ratio):
    X, y = make_classification(400, flip_y=0, random_state=0)
    models = {"a": GaussianNB(), "b": DecisionTreeClassifier(random_state=0)}
    result = compare_estimators(models, X, y, cv=StratifiedKFold(20))
    gaps = np.subtract(*(result.evaluations[name].fold_scores[metric] for name in "ab"))
    error = np.sqrt(gaps.var(ddof=1) * (1 / 20 + ratio))
    gap = result.difference("a", "b", metric)
    expected = stats.t.interval(0.95, 19, gaps.mean(), error)
    assert (gap.low, gap.high) == pytest.approx(expected)


def test_four_disagreements_over_repeats_are_no_difference():
    y = np.arange(200) % 2
    X = np.c_[y, y] - 0.5
    X[:4, 1] *= -1
    X += np.random.RandomState(0).uniform(-0.1, 0.1, X.shape)
    result = compare_estimators({0: Column(0), 1: Column(1)}, X, y)
    assert result.difference(0, 1).p_value > 0.08


def test_repeats_tell_nothing_new_about_models_that_learn_nothing():
    rng = np.random.RandomState(0)
    y = rng.randint(2, size=1000)
    X = rng.randn(1000, 2) + np.outer(y - 0.5, [1, 0.8])
    repeated = compare_estimators({0: Column(0), 1: Column(1)}, X, y).difference(0, 1)
    once = between_columns(X, y, "accuracy")
    assert repeated.value == pytest.approx(once.value)
    assert repeated.high - repeated.low == pytest.approx(once.high - once.low, rel=0.01)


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
