"""Leave-one-out is rebalanced for the models that its class shift decides."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, ShuffleSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import KFold, LeaveOneOut, compare_estimators, evaluate
from sklearn_holdout._data import factorize
from sklearn_holdout._reports.design import ClassShift
from sklearn_holdout._splitters.splits import draw_splits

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


@pytest.mark.parametrize(
    ("n_rows", "cv"),
    [
        (50, KFold(25, random_state=0)),
        (40, ShuffleSplit(40, test_size=1, random_state=0)),
        (40, ShuffleSplit(30, test_size=3, random_state=0)),
    ],
)
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_other_small_test_sets_shift_the_classes_too(n_rows, cv, class_weight):
    model = SVC(C=0.1, class_weight=class_weight)
    result = evaluate(model, *noise(n_rows, 0), cv=cv, scoring="accuracy")
    assert result.metrics["accuracy"].low < 0.5 < result.metrics["accuracy"].high
    assert is_rebalanced(result)


def test_a_sound_model_takes_no_extra_fit_on_unstratified_folds():
    Counting.calls.clear()
    evaluate(Counting(), *blobs(100, 100), cv=KFold(20, random_state=0))
    assert Counting.calls["fit"] == 20


def test_folds_that_cannot_be_rebalanced_get_no_claim():
    y = np.repeat([0, 1, 0, 1], [54, 6, 6, 54])
    halves = list(KFold(2).split(y)) * 2
    result = evaluate(DummyClassifier(), noise(120, 0)[0], y, cv=halves)
    assert np.isnan(result.metrics["accuracy"].high)
    assert "use a stratified splitter" in " ".join(str(result).split())


def test_sorted_classes_that_train_never_holds_get_no_claim():
    result = evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=KFold(3))
    assert np.isnan(result.metrics["accuracy"].high)
    assert "100% of the test rows are of a class" in " ".join(str(result).split())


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


def test_classes_too_rare_to_learn_leave_the_claim_standing():
    X, y = blobs(20, 20, *[1] * 15)
    result = evaluate(KNeighborsClassifier(), X, y, cv=5, scoring="accuracy")
    assert result.metrics["accuracy"].high < 0.9


@pytest.mark.parametrize("seed", range(4))
def test_an_unstable_model_that_does_not_lean_keeps_its_plain_value(seed):
    tree = DecisionTreeClassifier(random_state=0)
    result = evaluate(tree, *noise(40, seed), cv=LeaveOneOut(), scoring="accuracy")
    assert not is_rebalanced(result)


def test_rebalancing_drops_whole_groups():
    groups = np.arange(12).repeat(4)
    splits = draw_splits(LeaveOneGroupOut(), groups, None, groups=groups)
    shift = ClassShift.of(splits, factorize(groups % 2), factorize(groups))
    rebalanced = shift.rebalanced(seed=0)
    for split in range(12):
        kept = groups[rebalanced.train(split)]
        assert np.bincount(kept % 2).tolist() == [20, 20]
        assert len(set(kept) - {split}) == len(set(kept)) == 10
