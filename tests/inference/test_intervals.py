"""Intervals against scipy's, and against the textbook formulas written out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import make_classification, make_regression
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_holdout import KFold, LeaveOneOut, evaluate, required_test_size


def first_column(X):
    return X[:, 0]


def on_test_set(predicted, y, name, **keywords):
    X = np.asarray(predicted)[:, None]
    result = evaluate(first_column, X, y, cv="prefit", scoring=name, **keywords)
    return result.metrics[name]


def wilson(hits, size, confidence=0.95):
    return stats.binomtest(hits, size).proportion_ci(confidence, "wilson")


def width(estimate):
    return estimate.high - estimate.low


@given(st.integers(0, 40), st.integers(0, 40), st.sampled_from([0.8, 0.95, 0.99]))
def test_accuracy_on_one_test_set_has_wilsons_interval(n_right, n_wrong, confidence):
    size = n_right + n_wrong + 2
    y = np.arange(size) % 2
    predicted = np.where(np.arange(size) < n_wrong, 1 - y, y)
    found = on_test_set(predicted, y, "accuracy", confidence=confidence)
    expected = wilson(n_right + 2, size, confidence)
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "size"), [("precision", 30 + 6), ("recall", 30 + 11), ("f1", 30 + 6 + 11)]
)
def test_a_classs_figures_rest_on_their_own_rows(name, size):
    y, predicted = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [30, 6, 11, 200], axis=1)
    expected = np.array(wilson(30, size))
    if name == "f1":
        expected = 2 * expected / (1 + expected)
    found = on_test_set(predicted, y, name)
    assert (found.low, found.high) == pytest.approx(expected, abs=2e-3)


def test_copies_of_a_row_add_nothing_once_they_are_a_group():
    rng = np.random.RandomState(0)
    y = rng.randint(2, size=200)
    predicted = np.where(rng.rand(200) < 0.2, 1 - y, y)
    copies = predicted.repeat(25), y.repeat(25), "accuracy"
    once = width(on_test_set(predicted, y, "accuracy"))
    grouped = on_test_set(*copies, groups=np.arange(200).repeat(25))
    assert width(grouped) == pytest.approx(once, rel=0.03)
    assert width(on_test_set(*copies)) == pytest.approx(once / 5, rel=0.03)


def test_no_error_in_a_few_groups_says_no_more_than_their_number():
    y = np.arange(1000) % 2
    found = on_test_set(y, y, "accuracy", groups=np.arange(1000) // 50)
    assert found.low == pytest.approx(wilson(20, 20).low, abs=0.03)


def test_uneven_weights_count_as_fewer_rows():
    y = np.arange(400) % 2
    predicted = np.where(np.arange(400) % 5 == 0, 1 - y, y)
    weights = np.repeat([1, 1e-9], [100, 300])
    found = on_test_set(predicted, y, "accuracy", sample_weight=weights)
    assert (found.low, found.high) == pytest.approx(wilson(80, 100), abs=2e-3)


def test_an_opaque_score_has_nadeau_and_bengios_interval():
    def score(model, X, y):
        return model.score(X, y)

    X, y = make_regression(120, 4, noise=30, random_state=0)
    result = evaluate(Ridge(), X, y, cv=KFold(6), scoring=score)
    scores, found = result.fold_scores["score"], result.metrics["score"]
    error = np.sqrt(scores.var(ddof=1) * (1 / 6 + 1 / 5))
    expected = stats.t.interval(0.95, 5, scores.mean(), error)
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_repeats_never_make_an_interval_narrower_than_the_rows_allow(seed):
    X, y = make_classification(150, random_state=seed)
    cv = KFold(n_repeats=20, random_state=0)
    found = evaluate(GaussianNB(), X, y, cv=cv).metrics["accuracy"]
    assert width(found) >= width(wilson(round(150 * found.value), 150))


def test_leave_one_out_counts_a_third_of_the_rows():
    X, y = make_classification(600, random_state=0)
    found = evaluate(GaussianNB(), X, y, cv=LeaveOneOut()).metrics["accuracy"]
    expected = wilson(round(200 * found.value), 200)
    assert width(found) == pytest.approx(width(expected), rel=0.02)


@pytest.mark.parametrize("priors", [None, [0.5, 0.5]])
def test_one_pass_is_wider_for_a_model_that_overpredicts_a_class(priors):
    X, y = make_classification(600, weights=[0.9], class_sep=0.7, random_state=0)
    found = evaluate(GaussianNB(priors=priors), X, y, cv=5).metrics
    assert ("blend" if priors is None else "corrected") in found["accuracy"].method
    assert "corrected" in found["recall"].method


def test_a_class_that_whole_folds_ignore_may_score_zero():
    X, y = make_classification(400, weights=[0.93], class_sep=0.8, random_state=3)
    result = evaluate(DecisionTreeClassifier(max_depth=1, random_state=0), X, y, cv=5)
    said = np.bincount(result.predictions.split, result.predictions.y_pred)
    assert said.any()
    assert not said.all()
    assert result.metrics["recall"].low == result.metrics["precision"].low == 0


@given(st.floats(0.02, 0.3), st.floats(0, 1), st.sampled_from([0.9, 0.95]))
def test_required_test_size_is_the_least_that_suffices(margin, accuracy, confidence):
    def half_width(size):
        z = stats.norm.ppf((1 + confidence) / 2)
        spread = np.sqrt(accuracy * (1 - accuracy) * size + z**2 / 4)
        return z * spread / (size + z**2)

    size = required_test_size(margin, accuracy=accuracy, confidence=confidence)
    assert half_width(size) - 1e-12 <= margin <= half_width(size - 1) + 1e-12


@pytest.mark.parametrize(
    "keywords", [{"margin": 2}, {"accuracy": 90}, {"confidence": 95}, {"margin": 1e-99}]
)
def test_required_test_size_names_a_bad_argument(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        required_test_size(**{"margin": 0.02} | keywords)


@pytest.mark.parametrize("seed", range(10))
def test_a_perfect_area_stays_inside_its_interval_whatever_the_weights(seed):
    X, y = np.arange(40.0)[:, None], np.arange(40) > 19
    weights = np.random.RandomState(seed).rand(40)
    result = evaluate(GaussianNB().fit(X, y), X, y, cv="prefit", sample_weight=weights)
    area = result.metrics["roc_auc"]
    assert area.low < area.value <= area.high <= 1
