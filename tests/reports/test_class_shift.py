"""Leave-one-out is rebalanced for the models that its class shift decides."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from sklearn_holdout import KFold, LeaveOneOut, compare_estimators, evaluate

from .examples import Counting, blobs


def noise(n_rows, seed):
    return np.random.RandomState(seed).randn(n_rows, 20), np.arange(n_rows) % 2


def is_rebalanced(result):
    return "were rebalanced" in " ".join(str(result).split())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "model",
    [SVC(C=0.1, class_weight="balanced"), SVC(C=0.1), LogisticRegression(C=1e-4)],
)
@pytest.mark.parametrize("n_rows", [30, 40])
def test_noise_scores_a_half(model, seed, n_rows):
    X, y = noise(n_rows, seed)
    result = evaluate(model, X, y, cv=LeaveOneOut(), scoring="accuracy")
    assert result.metrics["accuracy"].low < 0.5 < result.metrics["accuracy"].high
    assert is_rebalanced(result)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("sizes", [[5] * 20, np.arange(20) // 2 + 3])
def test_noise_in_subjects_scores_a_half(sizes, seed):
    groups = np.arange(20).repeat(sizes)
    X, y = noise(len(groups), seed)[0], groups % 2
    result = evaluate(SVC(C=0.1), X, y, cv=LeaveOneGroupOut(), groups=groups)
    assert result.metrics["accuracy"].low < 0.5 < result.metrics["accuracy"].high
    assert is_rebalanced(result)
    assert_array_equal(result.predictions.split, groups)


def test_the_shift_is_found_whichever_splitter_leaves_out_each_row():
    cv = KFold(30, random_state=0)
    assert is_rebalanced(evaluate(DummyClassifier(), *blobs(10, 10, 10), cv=cv))


def test_only_the_model_that_needs_it_is_rebalanced():
    X, y = load_iris(return_X_y=True)
    models = [DummyClassifier(), GaussianNB(), KNeighborsClassifier()]
    result = compare_estimators(models, X, y, cv=LeaveOneOut(), scoring="accuracy")
    splitters = [LeaveOneOut(rebalance=True, random_state=0), *[LeaveOneOut()] * 2]
    for model, cv in zip(models, splitters, strict=True):
        report = result.evaluations[type(model).__name__.lower()]
        expected = cross_val_predict(model, X, y, cv=cv)
        assert_array_equal(report.predictions.y_pred, expected)
        assert is_rebalanced(report) == cv.rebalance


@pytest.mark.parametrize(("counts", "most"), [((4, 4), 16), ((60, 60), 122)])
def test_the_search_for_the_shift_takes_few_fits(counts, most):
    Counting.calls.clear()
    evaluate(Counting(), *blobs(*counts), cv=LeaveOneOut(), scoring="accuracy")
    assert sum(counts) < Counting.calls["fit"] <= most
